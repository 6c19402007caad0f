/* Newton's method for a loss of loss.h, on a fixed set of rows.
 *
 * Each step fixes the coefficients of the inactive rows at cost * psi, and solves an LS-SVM on the
 * active ones, only as closely as the step needs. One solver, with its stored tiles and its factor,
 * serves all the steps. It solves for the change of the coefficients, so the rounding of K adds
 * errors only in proportion to that change. */
#ifndef PLSSVM_SOLVE_NEWTON_H
#define PLSSVM_SOLVE_NEWTON_H

#include "solve/loss.h"
#include "solve/system.h"

/* What it keeps beside its solver, for each row. */
enum { NEWTON_ROW_BYTES = 6 * sizeof(double) };

/* Real data at costs up to a million has taken at most a few hundred steps on one working set. */
enum { MOST_NEWTON_STEPS = 1000 };

typedef enum newton_stop {
    NEWTON_CONVERGED,
    NEWTON_STALLED,      /* rounding left no way on */
    NEWTON_OUT_OF_STEPS, /* it took MOST_NEWTON_STEPS */
    NEWTON_AT_LIMIT,     /* of the iterations, which the report sums over all steps */
} newton_stop;

/* Improves the model, whose rows are the kernel's, until its optimality error is at most the
 * settings' tolerance, and its signs are right. */
plssvm_status newton_solve(kernel_matrix *kernel, const loss_rows *rows,
                           const solver_settings *settings, solver_statistics *statistics,
                           scored_model *model, newton_stop *stop);

#endif
