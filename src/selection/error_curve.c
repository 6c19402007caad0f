#include "selection/error_curve.h"

#include "core/parallel.h"
#include "core/vector.h"
#include "selection/leave_one_out.h"

#include <stdlib.h>

/* The noise of an error over more rows than this is too small to matter. */
enum { MOST_KEPT_ROWS = 8192 };

/* A system's rows within one part of the plan. */
typedef struct part_system {
    const stratified_sample *part;
    int64_t first_position; /* of the part */
    linear_system system;
    int64_t size;
} part_system;

typedef struct curve_job {
    curve_plan *plan;
    training_set set;
    part_system *systems;
    int64_t system_count;

    pthread_mutex_t lock; /* of the rest */
    row_loss *losses;     /* by cost, and then by row of the plan */
    error_curve *curve;
} curve_job;

/* A weight includes how many rows each stands for, but the mean of those numbers is 1: a sample is
 * a smaller problem, and not a heavier one. */
typedef struct system_rows {
    int64_t *positions; /* within the plan */
    int64_t *rows;
    int64_t *groups;
    double *weights;
    double *shares;
    double *targets;
    double *residuals;
} system_rows;

static void list_rows(const curve_job *job, const part_system *of, const system_rows *listed) {
    const curve_plan *plan = job->plan;
    const double kept = plan->local ? 1 : (double)plan->rows / (double)plan->all_rows;
    for (int64_t range = 0, i = 0; range < of->system.rows.count; range++) {
        const span drawn = of->part->ranges[of->system.rows.classes[range]];
        for (int64_t at = drawn.first; at < drawn.first + drawn.count; at++, i++) {
            const int64_t row = listed->rows[i] = of->part->rows[at];
            listed->positions[i] = of->first_position + at;
            listed->groups[i] = plan->groups ? plan->groups[row] : row;
            listed->weights[i] = job->set.costs[row] * of->part->multiplicities[at] * kept;
            listed->shares[i] = plan->shares[listed->positions[i]];
        }
    }
}

static void note_spectrum(curve_job *job, const closed_form *form) {
    const spectrum *spectrum = form->spectrum;
    const double diagonal =
        mean_diagonal(&job->set.kernel, spectrum->size, spectrum->rows, spectrum->weights);
    error_curve *curve = job->curve;
    pthread_mutex_lock(&job->lock);
    curve->least_eigenvalue =
        fmin(curve->least_eigenvalue, spectrum->may_flip ? spectrum->values[0] : 0);
    curve->residual_share =
        fmax(curve->residual_share, diagonal > 0 ? spectrum->residual_diagonal / diagonal : 0);
    for (int64_t c = 0; c < CURVE_COSTS;
         c++) /* rounded, so that the order of the sum does not matter */
        curve->freedoms[c] += 0x1p-20 * round(0x1p20 * closed_form_freedom(form, c));
    pthread_mutex_unlock(&job->lock);
}

static plssvm_status judge_column(curve_job *job, const closed_form *form,
                                  const system_rows *listed, int64_t column) {
    const training_set *set = &job->set;
    const int64_t size = form->spectrum->size;
    for (int64_t i = 0; i < size; i++)
        listed->targets[i] = target_at(&set->scaled_targets, listed->rows[i], column);
    TRY(closed_form_residuals(form, listed->targets, listed->residuals));
    scale_vector(size * CURVE_COSTS, set->target_units[column], listed->residuals);
    for (int64_t i = 0; i < size; i++)
        listed->targets[i] = target_at(&set->targets, listed->rows[i], column);
    plssvm_status status = PLSSVM_OK;
    pthread_mutex_lock(&job->lock);
    for (int64_t c = 0; status == PLSSVM_OK && c < CURVE_COSTS; c++) {
        const side_residuals side = {column,
                                     size,
                                     listed->positions,
                                     listed->shares,
                                     listed->targets,
                                     listed->residuals + c * size};
        status = judge_side(job->plan->judge, side, job->losses + c * job->plan->rows);
    }
    pthread_mutex_unlock(&job->lock);
    return status;
}

static plssvm_status judge_system(void *shared, int64_t index, int thread) {
    (void)thread;
    curve_job *job = shared;
    const training_set *set = &job->set;
    const part_system *of = &job->systems[index];
    const int64_t size = of->size;
    spectrum spectrum = {size, .most_rank = planned_rank(set, size),
                         .pool = {.monitor = set->pool.monitor}};
    pool *pool = &spectrum.pool;
    const system_rows listed = {TAKE(pool, int64_t, size),
                                TAKE(pool, int64_t, size),
                                TAKE(pool, int64_t, size),
                                TAKE(pool, double, size),
                                TAKE(pool, double, size),
                                TAKE(pool, double, size),
                                TAKE(pool, double, size *CURVE_COSTS)};
    closed_form form = {set->params->context->host, &spectrum, job->plan->costs, CURVE_COSTS,
                        .groups = listed.groups};
    plssvm_status status;
    TRY_OR_CLEAN(pool->status);
    list_rows(job, of, &listed);
    spectrum.rows = listed.rows;
    spectrum.weights = listed.weights;
    TRY_OR_CLEAN(spectrum_find(&set->kernel, set->settings.seed, &spectrum));
    TRY_OR_CLEAN(closed_form_start(&form));
    note_spectrum(job, &form);
    for (int64_t column = 0; column < of->system.columns.count; column++)
        TRY_OR_CLEAN(judge_column(job, &form, &listed, of->system.columns.first + column));
    status = monitor_poll(pool->monitor, (double)(index + 1) / (double)job->system_count);
cleanup:
    pool_free(pool);
    return status;
}

/* Where a block lacks one class of a pair, the other's rows win it. */
static plssvm_status list_systems(curve_job *job) {
    const curve_plan *plan = job->plan;
    for (int64_t part = 0, position = 0, capacity = 0; part < plan->part_count;
         position += plan->parts[part++].count)
        for (linear_system system = {0}; next_system(&job->set.systems, &system);) {
            const span *ranges = plan->parts[part].ranges;
            const int64_t first = ranges[system.rows.classes[0]].count;
            const int64_t second =
                system.rows.count == 2 ? ranges[system.rows.classes[1]].count : 0;
            if (first == 0 || (system.rows.count == 2 && second == 0))
                continue;
            TRY(memory_reserve(job->set.pool.monitor, &job->systems, &capacity,
                               job->system_count + 1, sizeof *job->systems));
            job->systems[job->system_count++] =
                (part_system){&plan->parts[part], position, system, first + second};
        }
    return PLSSVM_OK;
}

/* Half of an eigendecomposition runs on one thread, so systems that are many get one each. */
static plssvm_status judge_systems(curve_job *job) {
    const training_set *set = &job->set;
    const int threads = set->kernel.device->threads;
    TRY(list_systems(job));
    if (threads * job->plan->bytes <= (double)set->settings.memory && job->system_count >= threads)
        return parallel_for(set->pool.monitor, threads, job->system_count, judge_system, job);
    for (int64_t index = 0; index < job->system_count; index++)
        TRY(judge_system(job, index, 0));
    return PLSSVM_OK;
}

static plssvm_status find_curve(const train_params *params, curve_job *job) {
    training_set *set = &job->set;
    curve_plan *plan = job->plan;
    TRY(training_set_create(params, NULL, set));
    if (set->classes.count == 1 || set->classes.rows < 3)
        return FAIL(set->pool.monitor, PLSSVM_ERROR_DATA, "%s has %s, so there is nothing to tune",
                    params->dataset->name,
                    set->classes.count == 1 ? "only one class" : "fewer than three rows");
    if (plan->all_rows == 0)
        TRY(curve_plan_make(set, plan));
    job->losses = TAKE(&set->pool, row_loss, plan->rows * CURVE_COSTS);
    float *terms =
        plan->rows <= MOST_KEPT_ROWS ? TAKE(&plan->pool, float, plan->rows *CURVE_COSTS) : NULL;
    TRY(monitor_status(set->pool.monitor));
    TRY(kernel_matrix_pack(&set->kernel, REAL_DOUBLE));
    TRY(judge_systems(job));
    for (int64_t c = 0; c < CURVE_COSTS; c++) {
        verdict *result = &job->curve->verdicts[c];
        *result = (verdict){INFINITY, INFINITY, terms ? terms + c * plan->rows : NULL};
        if (plan->rows > 0)
            judge_rows(plan->judge, plan->rows, plan->shares, job->losses + c * plan->rows, result);
    }
    return PLSSVM_OK;
}

static plssvm_status find_once(const train_params *params, curve_plan *plan, error_curve *curve) {
    curve_job job = {plan, .lock = PTHREAD_MUTEX_INITIALIZER, .curve = curve};
    *curve = (error_curve){0};
    const plssvm_status status = find_curve(params, &job);
    free(job.systems);
    training_set_free(&job.set);
    return status;
}

plssvm_status error_curve_find(const train_params *params, curve_plan *plan, error_curve *curve) {
    const plssvm_status status = find_once(params, plan, curve);
    return context_falls_back(params->context, status) ? find_once(params, plan, curve) : status;
}
