#include "solve/loss_schedule.h"

#include "core/parallel.h"
#include "core/vector.h"
#include "solve/decomposition.h"

#include <stdlib.h>

typedef struct side {
    linear_system system;
    int64_t column;
    bool solved;
} side;

typedef struct schedule {
    loss_problem problem; /* but for its system and column */
    solver_settings settings;
    solver_statistics *statistics;
    solution_sink take;
    void *shared;
    side *sides;
    int64_t count;
    int64_t largest; /* of their sizes */

    pthread_mutex_t lock; /* guards the statistics, the sink and the rest */
    bool *kept;           /* by row of K */
} schedule;

static void add_statistics(solver_statistics *total, const solver_statistics *part) {
    plssvm_train_report *report = &total->report;
    const plssvm_train_report *more = &part->report;
    report->precision =
        more->precision == PLSSVM_PRECISION_DOUBLE ? more->precision : report->precision;
    report->rank = larger(report->rank, more->rank);
    report->iterations = larger(report->iterations, more->iterations);
    report->newton_steps = larger(report->newton_steps, more->newton_steps);
    report->refinements = larger(report->refinements, more->refinements);
    report->residual = fmax(report->residual, more->residual);
    report->stored_bytes = larger(report->stored_bytes, more->stored_bytes);
    report->most_stored_bytes = larger(report->most_stored_bytes, more->most_stored_bytes);
    total->tile_entries += part->tile_entries;
    total->stored_entries += part->stored_entries;
    if (total->tile_entries > 0)
        report->stored_fraction = total->stored_entries / total->tile_entries;
    total->shortfall = fmax(total->shortfall, part->shortfall);
}

/* The lock must be held. */
static plssvm_status hand_over(schedule *job, side *side, const double *alpha, double bias) {
    const row_subset *rows = &side->system.rows;
    for (int64_t i = 0; i < rows->size; i++)
        job->kept[subset_row(rows, i)] |= alpha[i] != 0;
    TRY(job->take(job->shared, &side->system, side->column, alpha, bias));
    side->solved = true;
    return PLSSVM_OK;
}

static plssvm_status solve_side(void *shared, int64_t index, int thread) {
    (void)thread;
    schedule *job = shared;
    side *side = &job->sides[index];
    if (side->solved)
        return PLSSVM_OK;
    loss_problem problem = job->problem;
    problem.system = &side->system;
    problem.column = side->column;
    problem.progress_share = 1 / (double)job->count;
    problem.progress_before = (double)index * problem.progress_share;
    double *alpha =
        memory_resize(problem.kernel->monitor, NULL, side->system.rows.size, sizeof *alpha);
    if (!alpha)
        return PLSSVM_ERROR_MEMORY;
    solver_statistics statistics = {0};
    double bias;
    plssvm_status status = minimize_loss(&problem, &job->settings, &statistics, alpha, &bias);
    pthread_mutex_lock(&job->lock);
    if (status != PLSSVM_ERROR_MEMORY) /* after which the side may be solved again */
        add_statistics(job->statistics, &statistics);
    count_memory(job->statistics, statistics.report.working_bytes * job->settings.systems_at_once);
    if (status == PLSSVM_OK) {
        note_iterations(job->statistics, side->system.number + side->column,
                        statistics.report.iterations);
        status = hand_over(job, side, alpha, bias);
    }
    pthread_mutex_unlock(&job->lock);
    free(alpha);
    return status;
}

static plssvm_status list_sides(schedule *job, const system_list *list, pool *pool) {
    for (linear_system next = {0}; next_system(list, &next);) {
        job->count += next.columns.count;
        job->largest = larger(job->largest, next.rows.size);
    }
    side *side = job->sides = TAKE(pool, struct side, job->count);
    job->kept = TAKE(pool, bool, job->problem.kernel->size);
    TRY(pool->status);
    for (linear_system next = {0}; next_system(list, &next);)
        for (int64_t column = 0; column < next.columns.count; column++)
            *side++ = (struct side){next, .column = column};
    return PLSSVM_OK;
}

/* Threads share the memory equally. If that is too little for one of them, the sides that are left
 * get all of it in turn. */
static plssvm_status solve_sides(schedule *job) {
    const kernel_matrix *kernel = job->problem.kernel;
    const solver_settings whole = job->settings;
    /* Each side would have its own copy of a table; and only one thread may use a group, which
     * systems that are many and small therefore do without. */
    const bool in_turn = kernel_is_precomputed(kernel->space.kernel) ||
                         group_for_rows(kernel->group, kernel->device, job->largest);
    const int threads = in_turn ? 1 : threads_for_jobs(kernel->device, job->count);
    job->problem.group = threads > 1 ? NULL : kernel->group;
    if (threads > 1) {
        job->settings.systems_at_once = smaller(threads, job->count);
        job->settings.memory /= job->settings.systems_at_once;
        const plssvm_status status =
            parallel_for(kernel->monitor, threads, job->count, solve_side, job);
        if (status != PLSSVM_ERROR_MEMORY)
            return status;
        monitor_recover(kernel->monitor);
        job->settings = whole;
    }
    for (int64_t index = 0; index < job->count; index++)
        TRY(solve_side(job, index, 0));
    return PLSSVM_OK;
}

plssvm_status minimize_all(const kernel_matrix *kernel, loss_function loss, const system_list *list,
                           const double *costs, const target_matrix *targets,
                           solver_settings settings, solver_statistics *statistics,
                           solution_sink take, void *shared) {
    schedule job = {{kernel, .loss = loss, .costs = costs, .targets = targets},
                    settings,
                    statistics,
                    take,
                    shared,
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    job.settings.systems_at_once = 1;
    statistics->report.strategy = "newton";
    statistics->report.verified = "residual";
    pool pool = {.monitor = kernel->monitor};
    plssvm_status status;
    TRY_OR_CLEAN(list_sides(&job, list, &pool));
    TRY_OR_CLEAN(prepare_settings(kernel, job.largest, &pool, &job.settings));
    monitor_phase(kernel->monitor, PLSSVM_PHASE_SOLVING);
    monitor_hold(kernel->monitor, 0);
    TRY_OR_CLEAN(solve_sides(&job));
    statistics->report.rows_kept = count_true(kernel->size, job.kept);
cleanup:
    monitor_release(kernel->monitor);
    pool_free(&pool);
    return status;
}
