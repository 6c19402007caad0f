/* Solves a whole list of systems, a batch at a time.
 *
 * A large batch forms each class's diagonal block once for all its pairs. But small batches take
 * turns in one piece of memory, so that tiles can be stored which would not all fit. Where forming
 * is dear, the diagonal blocks are stored beside that, for all the batches. */
#ifndef PLSSVM_SOLVE_SCHEDULE_H
#define PLSSVM_SOLVE_SCHEDULE_H

#include "solve/system.h"

/* Gets the solution of right side `column` of a system, counted from its first. */
typedef plssvm_status (*solution_sink)(void *shared, const linear_system *system, int64_t column,
                                       const double *alpha, double bias);

/* `costs` are by row of K. It ends early if the statistics become `indefinite`. */
plssvm_status solve_all(kernel_matrix *kernel, const system_list *list, const double *costs,
                        const target_matrix *targets, solver_settings settings,
                        solver_statistics *statistics, solution_sink take, void *shared);

#endif
