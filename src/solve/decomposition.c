#include "solve/decomposition.h"

#include "core/vector.h"
#include "kernel/submatrix.h"
#include "solve/batch.h"
#include "solve/newton.h"
#include "solve/refinement.h"
#include "solve/working_set.h"

#include <inttypes.h>

/* The next round's new rows will change the solution anyway, so a round only reduces its members'
 * error by the first factor, or by the second once the sample has all the rows. Where that comes
 * within the third of the tolerance, it aims for the last share of the tolerance instead, which
 * leaves the rest for the other rows and for rounding. */
static const double SAMPLE_REDUCTION = 0.1;
static const double REDUCTION = 0.03;
static const double WITHIN_REACH = 10;
static const double GOAL_MARGIN = 0.6;

/* After so many rounds without a lower error, no row leaves the working set, which rules out
 * cycles; and the scores are checked, in case rounding is the cause. */
enum { PATIENCE = 4 };
static const double CLEARLY_LOWER = 0.9;

/* A check that differs from the round's own error by this factor shows that rounding matters. */
static const double MISMATCH = 2;

/* So many checks may fail for want of precision, with little gain, before the solve does. */
enum { MOST_SETBACKS = 3 };

typedef struct decomposition {
    const loss_problem *problem;
    working_set set;
    solver_settings settings; /* whose precision is raised if float proves too little */
    solver_statistics *statistics;
    real_type scored_in;  /* the rows outside the working set */
    double least_error;   /* of any round that had all the rows */
    int64_t idle_rounds;  /* since that one */
    double checked_error; /* the least of any check */
    int64_t setbacks;
    pool pool;
} decomposition;

static plssvm_status solve_members(decomposition *job, newton_stop *stop) {
    working_set *set = &job->set;
    const double tolerance = job->settings.tolerance;
    const double goal = (set->share < 1 ? SAMPLE_REDUCTION : REDUCTION) *
                        optimality_error(&set->members.rows, &set->members.model);
    const bool is_last = set->has_all || goal < WITHIN_REACH * tolerance;
    const int64_t count = set->members.rows.size;
    const int64_t bytes =
        set->all.size * SYSTEM_ROW_BYTES + count * (WORKING_ROW_BYTES + NEWTON_ROW_BYTES);
    TRY(require_working_memory(job->pool.monitor, &job->settings, bytes + count * BATCH_ROW_BYTES));
    solver_settings settings = job->settings;
    settings.tolerance = is_last ? GOAL_MARGIN * tolerance : goal;
    settings.memory -= bytes;
    settings.partition = set->members.partition;

    plssvm_train_report *report = &job->statistics->report;
    const int64_t most_bytes = report->working_bytes;
    report->working_bytes = 0;
    TRY(newton_solve(&set->members.kernel, &set->members.rows, &settings, job->statistics,
                     &set->members.model, stop));
    report->working_bytes = larger(most_bytes, bytes + report->working_bytes);
    working_set_publish(set);
    return PLSSVM_OK;
}

/* What rounding K to float may add to a score: `typical` if the errors are independent, and
 * `largest` if they all add up. */
typedef struct score_error {
    double typical;
    double largest;
} score_error;

static score_error error_in_float(const working_set *set) {
    const double SAFETY = 4;
    const kernel_matrix *kernel = &set->members.kernel;
    double magnitudes = 0;
    double squares = 0;
    for (int64_t i = 0; i < kernel->size; i++) {
        const double term =
            set->members.model.alpha[i] * column_rounding(&kernel->space, kernel->norms[i]);
        magnitudes += fabs(term);
        squares += term * term;
    }
    const double rounding = FLOAT_ROUNDOFF * row_rounding(&kernel->space, kernel->largest_norm);
    return (score_error){rounding * sqrt(squares), SAFETY * rounding * magnitudes};
}

/* Float will do unless its errors would pass for those of the model. The estimate of them was ten
 * to a hundred times too high on a9a, ijcnn1 and shuttle. */
static plssvm_status score_others(decomposition *job) {
    const double OVERESTIMATE = 10;
    working_set *set = &job->set;
    if (set->has_all)
        return PLSSVM_OK;
    const double noise = error_in_float(set).typical *
                         sqrt((double)set->members.rows.size / set->all.plain_norm) / OVERESTIMATE;
    const double error = optimality_error(&set->members.rows, &set->members.model);
    const bool in_float = job->settings.precision != PLSSVM_PRECISION_DOUBLE &&
                          float_serves(set->kernel, WORST_FLOAT_EXPONENT) &&
                          noise <= fmax(error, job->settings.tolerance);
    job->scored_in = in_float ? REAL_FLOAT : REAL_DOUBLE;
    return working_set_score_others(set, job->scored_in, INFINITY);
}

/* Rounding in steps that were far larger than the result can leave alpha with a sum. */
static void restore_sum(int64_t size, double *alpha) {
    double magnitudes = 0;
    for (int64_t i = 0; i < size; i++)
        magnitudes += fabs(alpha[i]);
    const double excess = magnitudes > 0 ? sum(size, alpha) / magnitudes : 0;
    for (int64_t i = 0; i < size; i++)
        alpha[i] -= excess * fabs(alpha[i]);
}

/* Makes every score that counts the true one. A row that is further from having a loss than float
 * could have moved it adds exactly nothing to the residual. */
static plssvm_status check_scores(decomposition *job) {
    working_set *set = &job->set;
    scored_model *model = &set->members.model;
    monitor_phase(job->pool.monitor, PLSSVM_PHASE_CHECKING);
    restore_sum(set->members.rows.size, model->alpha);
    TRY(kernel_multiply(&set->members.kernel, REAL_DOUBLE, model->alpha, model->scores));
    for (int64_t i = 0; i < set->members.rows.size; i++)
        model->scores[i] += model->bias;
    working_set_publish(set);
    return job->scored_in == REAL_FLOAT
               ? working_set_score_others(set, REAL_DOUBLE, error_in_float(set).largest)
               : PLSSVM_OK;
}

/* After a round that rounding has spoiled: goes on in double if float gains too little. Returns
 * whether another round may help. */
static bool try_again(decomposition *job, double error, newton_stop stop) {
    const bool is_last = job->settings.precision != PLSSVM_PRECISION_AUTO;
    const bool gains = stop == NEWTON_CONVERGED && job->checked_error > least_gain(is_last) * error;
    job->checked_error = fmin(job->checked_error, error);
    job->statistics->report.refinements++;
    if (!gains && !is_last)
        job->settings.precision = PLSSVM_PRECISION_DOUBLE;
    job->setbacks += !gains && is_last;
    return job->setbacks < MOST_SETBACKS && isfinite(error);
}

/* A GPU that has gone wrong may have left coefficients of zero, whose check proves nothing. So it
 * must pass one with other input, before rounding is blamed. */
static plssvm_status give_up(decomposition *job, double error, newton_stop stop) {
    working_set *set = &job->set;
    if (set->kernel->verifier)
        TRY(kernel_multiply(&set->members.kernel, REAL_DOUBLE, set->members.rows.costs,
                            set->members.model.scores));
    if (stop == NEWTON_OUT_OF_STEPS && error > job->settings.acceptable)
        return FAIL(job->pool.monitor, PLSSVM_ERROR_NUMERICAL,
                    "the residual is still %.3g after %" PRId64 " of Newton's steps, and "
                    "%s is %g; a lower %s needs fewer steps",
                    error, job->statistics->report.newton_steps, tolerance_name(job->pool.monitor),
                    job->settings.tolerance, worded(job->pool.monitor, "cost", "C"));
    const bool in_float = job->settings.precision == PLSSVM_PRECISION_FLOAT;
    return fall_short(job->pool.monitor, &job->settings, job->statistics,
                      in_float ? REAL_FLOAT : REAL_DOUBLE, error);
}

static plssvm_status run_round(decomposition *job, newton_stop *stop) {
    working_set *set = &job->set;
    TRY(working_set_choose(set, job->idle_rounds >= PATIENCE));
    TRY(solve_members(job, stop));
    working_set_grow_sample(set);
    if (*stop != NEWTON_CONVERGED) /* it may be the last round, so all the rows need scores */
        set->share = 1;
    return score_others(job);
}

static void note_progress(decomposition *job, double error) {
    const bool lower = error < CLEARLY_LOWER * job->least_error;
    job->idle_rounds = lower ? 0 : job->idle_rounds + 1;
    job->least_error = lower ? error : job->least_error;
    const double done = fmin(fmax(log(error) / log(job->settings.tolerance), 0), 1);
    monitor_hold(job->pool.monitor,
                 job->problem->progress_before + job->problem->progress_share * done);
}

/* After a round that has scored all the rows. They are checked if it seems to be the last, and from
 * time to time while there is no progress. */
static plssvm_status judge_round(decomposition *job, newton_stop stop, bool *done) {
    working_set *set = &job->set;
    const double tolerance = job->settings.tolerance;
    const double estimate = optimality_error(&set->all, &set->model);
    note_progress(job, estimate);
    const bool seems_last =
        stop != NEWTON_CONVERGED ||
        (estimate <= tolerance && signs_are_right(&set->all, &set->model, tolerance, NULL));
    if (!seems_last && (job->idle_rounds == 0 || job->idle_rounds % PATIENCE != 0))
        return PLSSVM_OK;

    TRY(check_scores(job));
    const double error = job->statistics->report.residual =
        optimality_error(&set->all, &set->model);
    *done = (seems_last && error <= tolerance) || stop == NEWTON_AT_LIMIT;
    const bool as_estimated = error < MISMATCH * estimate && estimate < MISMATCH * error;
    if (*done || (!seems_last && as_estimated) || try_again(job, error, stop))
        return PLSSVM_OK;
    *done = true;
    return give_up(job, error, stop);
}

static plssvm_status take_rows(const loss_problem *problem, decomposition *job) {
    const row_subset *subset = &problem->system->rows;
    loss_rows *all = &job->set.all;
    *all = (loss_rows){problem->loss, subset->size, TAKE(&job->pool, double, subset->size),
                       .costs = TAKE(&job->pool, double, subset->size)};
    job->set.model.scores = TAKE(&job->pool, double, subset->size);
    TRY(job->pool.status);
    for (int64_t i = 0; i < subset->size; i++) {
        all->targets[i] = target_at(problem->targets, subset_row(subset, i),
                                    problem->system->columns.first + problem->column);
        all->costs[i] = problem->costs[subset_row(subset, i)];
    }
    return PLSSVM_OK;
}

plssvm_status minimize_loss(const loss_problem *problem, const solver_settings *settings,
                            solver_statistics *statistics, double *alpha, double *bias) {
    decomposition job = {problem,
                         {problem->kernel, problem->group, &problem->system->rows,
                          settings->partition, .model = {.alpha = alpha}},
                         *settings,
                         statistics,
                         REAL_DOUBLE,
                         .least_error = INFINITY,
                         .checked_error = INFINITY,
                         .pool = {.monitor = problem->kernel->monitor}};
    working_set *set = &job.set;
    const uint64_t stream = (uint64_t)(problem->system->number + problem->column);
    double shift;
    double unit;
    plssvm_status status;
    TRY_OR_CLEAN(take_rows(problem, &job));
    set->model.bias = loss_normalize(&set->all, &shift, &unit);
    for (int64_t i = 0; i < set->all.size; i++) {
        alpha[i] = 0;
        set->model.scores[i] = set->model.bias;
    }
    TRY_OR_CLEAN(working_set_start(set, random_stream_of(~settings->seed, stream)));
    for (bool done = set->all.plain_norm == 0; !done;) {
        newton_stop stop;
        TRY_OR_CLEAN(run_round(&job, &stop));
        if (set->share == 1)
            TRY_OR_CLEAN(judge_round(&job, stop, &done));
    }
    scale_vector(set->all.size, unit, alpha);
    *bias = shift + unit * set->model.bias;
cleanup:
    working_set_free(set);
    pool_free(&job.pool);
    return status;
}
