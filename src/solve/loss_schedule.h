/* Minimizes a loss of loss.h for each right side of a list of systems. Each has rows of its own
 * that matter, so they share no work. Threads take one each where there are many; otherwise each in
 * turn gets all the threads and devices. */
#ifndef PLSSVM_SOLVE_LOSS_SCHEDULE_H
#define PLSSVM_SOLVE_LOSS_SCHEDULE_H

#include "solve/loss.h"
#include "solve/schedule.h"

/* As solve_all(). `take` is called by any thread, but by one at a time. A kernel that proves not to
 * be definite is refused. */
plssvm_status minimize_all(const kernel_matrix *kernel, loss_function loss, const system_list *list,
                           const double *costs, const target_matrix *targets,
                           solver_settings settings, solver_statistics *statistics,
                           solution_sink take, void *shared);

#endif
