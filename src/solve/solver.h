/* Solves some systems exactly, and can solve them again after their costs or targets have changed.
 *
 * Small systems are factorized. Others get conjugate gradients within iterative refinement, and are
 * factorized after all if that proves quicker. The stored tiles of K and the preconditioners'
 * factors outlive a solve, so a later one is cheaper. */
#ifndef PLSSVM_SOLVE_SOLVER_H
#define PLSSVM_SOLVE_SOLVER_H

#include "solve/system.h"

typedef struct solver solver;

/* The systems are some of the list's, and are either all small or all not, as direct_suits() says.
 * The matrix, the list and the statistics must outlive the solver. Free it after a failure too. */
plssvm_status solver_create(kernel_matrix *kernel, const system_list *list,
                            const linear_system *systems, int64_t count,
                            const solver_settings *settings, solver_statistics *statistics,
                            solver **result);
void solver_free(solver *solver);

/* By row of K; they must last until they are set again. A row of cost 0 is inactive, and gets the
 * coefficient 0. Each system needs an active row. Only a single system's may be set again. */
void solver_set_costs(solver *solver, const double *costs);

/* The tolerance, and the limit of the iterations or 0, are for this solve. If the statistics come
 * back `indefinite`, there is no solution, though this has not failed. */
plssvm_status solver_solve(solver *solver, const target_matrix *targets, double tolerance,
                           int64_t max_iterations);

/* Writes a right side's coefficients, in the order of its system's rows, and returns its bias. The
 * right sides of all the solver's systems are numbered from 0. */
double solver_solution(const solver *solver, int64_t side, double *alpha);

/* How many iterations that solution took. */
int64_t solver_iterations(const solver *solver, int64_t side);

/* Writes its K alpha + b, at the inactive rows too. Only a solver `for_newton` knows these. */
void solver_scores(const solver *solver, int64_t side, double *scores);

/* out = K in, as the next solve would multiply. The solver must have one side, and all K's rows. */
plssvm_status solver_multiply(solver *solver, const double *in, double *out);

/* The memory that it may use, which is less than it was given if some was not there. */
int64_t solver_memory(const solver *solver);

#endif
