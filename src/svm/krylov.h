/* Projected Krylov methods for one system, a step at a time: the caller forms K times the
 * direction, for many systems at once. Every direction sums to zero, so alpha does, and the bias
 * is whatever mean the residual had.
 *
 * Neither method minimises the plain residual, which rises and falls. The system's trial solution
 * is the blend of the iterates so far with the smallest residual. It never gets worse, and reaches
 * the goal some iterations earlier. */
#ifndef PLSSVM_SVM_KRYLOV_H
#define PLSSVM_SVM_KRYLOV_H

#include "svm/preconditioner.h"

/* The Lanczos process of MINRES, and the rotations that make its tridiagonal matrix a triangle. */
typedef struct lanczos {
    double *basis[2];  /* the last two vectors, before preconditioning; the newer first */
    double *steps[2];  /* the last two directions in which alpha moved, */
    double *images[2]; /* and K + D times those */
    double coupling;   /* the last off-diagonal entry */
    double cosine;
    double sine;
    double above[2];  /* the next column's entries above the diagonal, rotated; the lower first */
    double remaining; /* the norm of the residual, as the preconditioner measures it */
} lanczos;

typedef struct krylov {
    linear_system *system;
    const preconditioner *inverse;
    double *direction;
    double *room; /* the method's vectors */
    solution iterate;
    double energy; /* residual . preconditioned residual; for MINRES, at the start */
    lanczos lanczos;
} krylov;

typedef struct krylov_method {
    const char *name;
    int vectors; /* as long as the system, in `room` */

    /* Starts from the system's trial solution. This and a step set the system's `broke_down` where
     * rounding leaves no way on; the direction is then zero. */
    plssvm_status (*start)(krylov *state);

    /* `image` is K times the direction, and is overwritten. At `goal` it prepares no next step. */
    plssvm_status (*step)(krylov *state, double *image, double goal);
} krylov_method;

extern const krylov_method CONJUGATE_GRADIENTS; /* for a definite kernel */
extern const krylov_method MINRES;

/* For the methods. The iterate takes the first two vectors of the room, and becomes the trial; the
 * direction becomes its preconditioned residual. */
plssvm_status krylov_begin(krylov *state);

/* Moves the iterate's alpha by `length` times `step`, whose product with K + D is `image`, and
 * blends it into the trial. */
void krylov_move(krylov *state, double length, const double *step, const double *image);

plssvm_status krylov_break_down(krylov *state);

#endif
