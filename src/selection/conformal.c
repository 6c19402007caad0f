#include "selection/conformal.h"

#include "core/sort.h"
#include "core/vector.h"
#include "svm/posterior.h"

#include <float.h>

/* So many errors fix the coverage of a 90% interval to within half a point. */
enum { MOST_ERRORS = 5000 };

/* The final process has more rows than a fold's, and so smaller variances. At a high cost the true
 * errors do not shrink with them. So the noise is at least this many times the folds' mean
 * variance. */
static const double LEAST_NOISE = 4;

static plssvm_status draw_for(const conformal *job, const train_params *params,
                              error_model *model) {
    for (int64_t row = 0; row < job->rows.rows; row++)
        job->costs[row] = params->options.cost * params->weights[row];
    return draw_basis(job->pool.monitor, &job->rows, job->costs, params->options.seed, model);
}

plssvm_status conformal_start(const train_params *params, plssvm_model *model, conformal *job) {
    monitor *monitor = &params->context->monitor;
    const int64_t rows = params->dataset->rows.rows;
    *job = (conformal){params, model, .deviates = has_posterior(KERNEL_PARAMS(&model->info)),
                       .pool = {.monitor = monitor}};
    job->costs = TAKE(&job->pool, double, rows);
    job->listed = TAKE(&job->pool, int64_t, smaller(rows, MOST_ERRORS));
    job->variances = TAKE(&job->pool, double, smaller(rows, MOST_ERRORS));
    TRY(job->pool.status);
    if (model_scales(model))
        return scaler_apply(monitor, &model->scaler, params->dataset, &job->rows);
    job->rows = params->dataset->rows;
    job->rows.borrowed = true;
    return PLSSVM_OK;
}

plssvm_status conformal_add(conformal *job, const held_out_scores *held, const fold *fold) {
    const int64_t first = job->count;
    const int64_t rows = fold->held_out->rows.rows;
    const int64_t wanted = smaller(rows, MOST_ERRORS - first);
    for (int64_t i = 0; i < wanted; i++)
        if (held->scored[fold->rows[i * rows / wanted]])
            job->listed[job->count++] = fold->rows[i * rows / wanted];
    if (!job->deviates || job->count == first)
        return PLSSVM_OK;
    plssvm_context *context = job->params->context;
    error_model of_fold = {0};
    posterior process = {0};
    plssvm_status status;
    TRY_OR_CLEAN(draw_for(job, fold->params, &of_fold));
    TRY_OR_CLEAN(posterior_create(context, KERNEL_PARAMS(&job->model->info), &of_fold.basis,
                                  of_fold.costs, &process));
    if (process.sound)
        TRY_OR_CLEAN(posterior_variances(context, &process, &job->rows, job->listed + first,
                                         job->count - first, job->variances + first));
    job->deviates = process.sound && all_finite(job->count, job->variances);
cleanup:
    pool_free(&process.pool);
    error_model_free(&of_fold);
    return status;
}

/* The likeliest amplitude needs every row's coefficient. Without those, the mean square of the
 * ratios estimates the same. */
static double find_amplitude(const conformal *job, const held_out_scores *held, int64_t target,
                             const double *ratios) {
    const plssvm_model *model = job->model;
    const row_classes *rows = &held->classes;
    if (job->params->options.loss != PLSSVM_LOSS_SQUARED || model->report.landmarks > 0 ||
        kernel_is_linear(model->info.kernel))
        return dot(job->count, ratios, ratios) / (double)larger(job->count, 1);
    for (int64_t i = 0; i < rows->rows; i++)
        job->costs[i] = params_target(job->params, rows->order[i], target);
    return likeliest_amplitude(model, target, job->costs, 1);
}

plssvm_status conformal_finish(conformal *job, const held_out_scores *held) {
    monitor *monitor = job->pool.monitor;
    error_model *bars = &job->model->error_model;
    bars->noise = 1;
    if (job->deviates) {
        TRY(draw_for(job, job->params, bars));
        bars->noise = fmax(bars->noise, LEAST_NOISE * sum(job->count, job->variances) /
                                            (double)larger(job->count, 1));
    }
    bars->error_count = job->count;
    bars->errors = memory_resize(monitor, NULL, job->count * held->width, sizeof(double));
    bars->amplitudes = memory_resize(monitor, NULL, held->width, sizeof(double));
    TRY(monitor_status(monitor));
    for (int64_t target = 0; target < held->width; target++) {
        double *ratios = bars->errors + target * job->count;
        for (int64_t i = 0; i < job->count; i++)
            ratios[i] = fmin(fabs(held_out_residual(held, job->listed[i], target)) /
                                 sqrt((job->deviates ? job->variances[i] : 0) + bars->noise),
                             DBL_MAX);
        bars->amplitudes[target] = fmin(find_amplitude(job, held, target, ratios), DBL_MAX);
        TRY(sort_items(monitor, ratios, job->count, sizeof *ratios, compare_doubles));
    }
    job->model->info.error_bars = true;
    return PLSSVM_OK;
}

void conformal_free(conformal *job) {
    csr_free(&job->rows);
    pool_free(&job->pool);
}
