/* Projected conjugate gradients for one system, a step at a time: the caller forms K times the
 * direction, for many systems at once. Every direction sums to zero, so alpha does, and the bias
 * is whatever mean the residual had.
 *
 * Conjugate gradients minimise an energy, and their residual rises and falls. The system's trial
 * solution is the blend of the iterates so far with the smallest residual. It never gets worse, and
 * reaches the goal some iterations earlier. */
#ifndef PLSSVM_SVM_CONJUGATE_GRADIENTS_H
#define PLSSVM_SVM_CONJUGATE_GRADIENTS_H

#include "svm/preconditioner.h"

typedef struct conjugate_gradients {
    linear_system *system;
    const preconditioner *inverse;
    bool definite_kernel;
    solution iterate;
    double *direction;
    double energy; /* residual . preconditioned residual */
} conjugate_gradients;

/* Starts from the system's trial solution. Both functions set `broke_down` where rounding has made
 * a quantity that must be positive fail to be; the direction is then zero. */
plssvm_status conjugate_gradients_start(conjugate_gradients *state);

/* `image` is K times the direction, and is overwritten. At `goal` it prepares no next step. */
plssvm_status conjugate_gradients_step(conjugate_gradients *state, double *image, double goal);

#endif
