#include "selection/calibration.h"

#include "core/parallel.h"
#include "selection/conformal.h"
#include "selection/sigmoid_fit.h"

#include <math.h>
#include <stdlib.h>

enum { FOLDS = 5 };

/* As in LIBSVM, errors beyond this many standard deviations do not count towards their scale. */
static const double OUTLIER = 5;

typedef struct calibration {
    const train_params *params;
    plssvm_model *model;
    held_out_scores held;
    conformal conformal; /* for a regression */
    pool pool;
} calibration;

static plssvm_status score_fold(void *shared, fold *fold) {
    calibration *job = shared;
    TRY(held_out_add(&job->held, fold));
    return job->model->info.classes == 0 ? conformal_add(&job->conformal, &job->held, fold)
                                         : PLSSVM_OK;
}

/* Class weights move the scores, but probabilities are to describe the data, so they do not count.
 */
static int64_t gather(const calibration *job, int64_t c, int64_t column, bool positive,
                      scored_row *rows) {
    const held_out_scores *held = &job->held;
    const span group = held->classes.ranges[c];
    int64_t count = 0;
    for (int64_t i = 0; i < group.count; i++) {
        const int64_t row = held->classes.order[group.first + i];
        if (held->scored[row] || !job->params->options.ordered)
            rows[count++] = (scored_row){held->scores[row * held->width + column],
                                         row_weight(job->params->dataset, row), positive};
    }
    return count;
}

/* Fits the sigmoids of a class against each later one, or against all. */
static plssvm_status fit_class(void *shared, int64_t c, int thread) {
    (void)thread;
    const calibration *job = shared;
    plssvm_model *model = job->model;
    monitor *monitor = job->pool.monitor;
    const bool pairs = model->info.scheme == PLSSVM_SCHEME_ONE_VS_ONE;
    scored_row *rows = memory_resize(monitor, NULL, job->held.classes.rows, sizeof *rows);
    if (!rows)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t column = c; column < (pairs ? model->width : c + 1); column++) {
        int64_t count = gather(job, c, column, true, rows);
        if (pairs)
            count += gather(job, column + 1, c, false, rows + count);
        for (int64_t other = 0; !pairs && other < model->info.classes; other++)
            count += other == c ? 0 : gather(job, other, column, false, rows + count);
        const sigmoid fitted = sigmoid_fit(monitor, rows, count);
        model->slopes[score_of_column(model, c, column)] = fitted.slope;
        model->offsets[score_of_column(model, c, column)] = fitted.offset;
    }
    free(rows);
    return monitor_check(monitor);
}

/* The weighted mean of those errors that are at most `limit`. */
static double mean_error(const calibration *job, double limit) {
    const train_params *params = job->params;
    double weight = 0;
    double mean = 0;
    for (int64_t i = 0; i < params->dataset->rows.rows * job->held.width; i++) {
        const int64_t row = i / job->held.width;
        const double error = fabs(held_out_residual(&job->held, row, i % job->held.width));
        if (!job->held.scored[row] || error > limit)
            continue;
        weight += params->weights[row];
        mean += (error - mean) * (params->weights[row] / weight);
    }
    return mean;
}

static plssvm_status run(calibration *job) {
    plssvm_model *model = job->model;
    monitor *monitor = job->pool.monitor;
    TRY(held_out_start(&job->pool, job->params, &job->held));
    if (model->info.classes == 0)
        TRY(conformal_start(job->params, model, &job->conformal));
    if (model->info.scores > 0 && groups_taking_part(job->params) > 1)
        TRY(for_each_fold(job->params, FOLDS, true, score_fold, job));

    if (model->info.classes == 0) {
        model->info.probabilities = true;
        model->info.error_scale = mean_error(job, OUTLIER * M_SQRT2 * mean_error(job, INFINITY));
        return conformal_finish(&job->conformal, &job->held);
    }
    TRY(model_add_probabilities(monitor, model));
    return parallel_for(monitor, job->params->context->options.threads, model->info.classes,
                        fit_class, job);
}

plssvm_status calibrate(const train_params *given, plssvm_model *model) {
    train_params quiet = *given;
    quiet.advises = false;
    /* Then the rows' order does not matter, and a weight of 2 is the same as a copy of the row. */
    quiet.folds_by_features = model->info.classes > 0;
    calibration job = {
        .params = &quiet, .model = model, .pool = {.monitor = &given->context->monitor}};
    const plssvm_status status = run(&job);
    conformal_free(&job.conformal);
    pool_free(&job.pool);
    return status;
}
