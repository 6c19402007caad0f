/* Projected, preconditioned conjugate gradients for one right side, a step at a time. The caller
 * multiplies K by the direction, so that it can do that for many right sides at once. Every
 * direction sums to zero, so alpha keeps its sum, and the bias is the mean that the residual had.
 *
 * The residual of conjugate gradients rises and falls. So the candidate is not the last iterate,
 * but comes from minimal residual smoothing: after each step it moves towards the iterate as far as
 * makes its residual smallest. It never gets worse, and reaches the goal some iterations sooner. */
#ifndef PLSSVM_SOLVE_CG_H
#define PLSSVM_SOLVE_CG_H

#include "solve/right_side.h"

/* Set the first group of fields, and call cg_start(). */
typedef struct cg_state {
    right_side *side; /* its candidate is the first guess, and the result */
    /* Must be positive definite on residuals, and give results that sum to zero. */
    plssvm_status (*precondition)(const void *preconditioner, const double *in, double *out);
    const void *preconditioner;
    double goal;
    int64_t last_iteration;
    double least_eigenvalue; /* of K relative to D, below which it stops; or -INFINITY */
    double *direction;       /* the caller gives the space for this, and for the iterate */
    solution iterate;

    double energy; /* residual . preconditioned residual */
} cg_state;

/* This and each step set the right side's `stop`. */
plssvm_status cg_start(cg_state *cg);

/* A step has two halves, between which the caller may precondition many iterates' residuals at
 * once. The first moves along the direction; `image` is K times that, and is overwritten. The
 * second finds the next direction. */
void cg_advance(cg_state *cg, double *image);
plssvm_status cg_turn(cg_state *cg, double *workspace);

#endif
