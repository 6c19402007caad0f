/* Linear weights by conjugate gradients on the normal equations of ridge.h, on the host and without
 * forming their matrix.
 *
 * A few large columns give the rows' kernel eigenvalues so far apart that double cannot solve for
 * its coefficients. These equations have a row for each column, so scaling undoes that. */
#ifndef PLSSVM_SOLVE_PRIMAL_CG_H
#define PLSSVM_SOLVE_PRIMAL_CG_H

#include "solve/system.h"

/* Whether some columns are too large for a solve for the rows' coefficients, and those are few.
 * With many, this method would be no better conditioned. `squares` is space for each feature. */
bool has_few_large_columns(const kernel_matrix *kernel, const double *costs, double *squares);

/* Finds the weights of the centred features, and the bias, for right side `column` of the system,
 * counted from its first. */
plssvm_status primal_cg_solve(const kernel_matrix *kernel, const linear_system *system,
                              const double *costs, const target_matrix *targets, int64_t column,
                              const solver_settings *settings, solver_statistics *statistics,
                              double *weights, double *bias);

#endif
