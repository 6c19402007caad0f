/* Minimizes a loss of loss.h for one right side, in rounds. Each runs Newton's method on a working
 * set, and then scores the other rows. The result's residual is computed for all the rows, with K
 * in double. Where rounding has left it too large, the next round goes on from those true scores,
 * as in iterative refinement. */
#ifndef PLSSVM_SOLVE_DECOMPOSITION_H
#define PLSSVM_SOLVE_DECOMPOSITION_H

#include "solve/loss.h"
#include "solve/system.h"

typedef struct loss_problem {
    const kernel_matrix *kernel;
    device_group *group; /* the kernel's, or NULL */
    loss_function loss;
    const double *costs; /* by row of K */
    const target_matrix *targets;
    const linear_system *system;
    int64_t column; /* counted from the system's first */
    /* The part of the whole job's progress that this one covers. */
    double progress_before;
    double progress_share;
} loss_problem;

/* Writes the coefficients in the order of the system's rows. The statistics must start from {0}.
 * Several threads may call this at once, if they have no group and `systems_at_once` says so. */
plssvm_status minimize_loss(const loss_problem *problem, const solver_settings *settings,
                            solver_statistics *statistics, double *alpha, double *bias);

#endif
