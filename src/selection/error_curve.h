/* The leave-one-out error of a training, for one gamma and many costs. */
#ifndef PLSSVM_SELECTION_ERROR_CURVE_H
#define PLSSVM_SELECTION_ERROR_CURVE_H

#include "selection/curve_plan.h"

typedef struct error_curve {
    verdict verdicts[CURVE_COSTS]; /* with the rows' terms, if the plan has few rows */
    double freedoms[CURVE_COSTS];  /* the effective parameters of all the systems */
    double residual_share;         /* the largest share of K's trace that a factor left */
    double
        least_eigenvalue; /* of any system at the cost 1, if that is negative and may be flipped */
} error_curve;

/* The first curve makes the plan, in whose pool it lives. The parameters are as that needs them. */
plssvm_status error_curve_find(const train_params *params, curve_plan *plan, error_curve *curve);

#endif
