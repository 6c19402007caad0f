/* The public calls for a regression's deviations and intervals. */
#include "core/vector.h"
#include "svm/posterior.h"
#include "svm/predictor.h"
#include "table/conform.h"

#include <plssvm_c/error_bars.h>

#include <inttypes.h>
#include <stdlib.h>

struct plssvm_error_bars {
    const plssvm_model *model;
    const error_model *errors; /* the model's, or `derived` */
    error_model derived;
    posterior process;
};

/* A vector's target is its score plus its coefficient over its cost. */
static plssvm_status find_amplitudes(plssvm_context *context, const plssvm_model *model,
                                     const double *costs, double *amplitudes) {
    const int64_t width = model->width;
    plssvm_model unscaled = *model;
    unscaled.info.scaling = PLSSVM_SCALING_NONE;
    unscaled.schema = NULL;
    const plssvm_dataset vectors = {.rows = model->vectors, .name = "the model's vectors"};
    double *targets =
        memory_resize(&context->monitor, NULL, model->vectors.rows * width, sizeof *targets);
    const plssvm_status status =
        targets ? predict_rows(context, &unscaled, &vectors,
                               &(prediction_request){PLSSVM_PRECISION_DOUBLE, .scores = targets})
                : PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; status == PLSSVM_OK && i < model->vectors.rows * width; i++)
        targets[i] += model->coefficients[i] / costs[i / width];
    for (int64_t target = 0; status == PLSSVM_OK && target < width; target++)
        amplitudes[target] = likeliest_amplitude(model, target, targets + target, width);
    free(targets);
    return status;
}

static plssvm_status derive(plssvm_context *context, const plssvm_model *model, const double *costs,
                            error_model *derived) {
    monitor *monitor = &context->monitor;
    if (!costs || model->vectors.rows == 0 || !kernel_is_formed(model->info.kernel))
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "the model has no error bars; train it with probabilities (-b 1)");
    for (int64_t i = 0; i < model->vectors.rows; i++)
        if (!(costs[i] >= 1e-100 && costs[i] <= 1e100))
            return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "each cost must be from 1e-100 to 1e100");
    TRY(draw_basis(monitor, &model->vectors, costs, 0, derived));
    derived->amplitudes = memory_resize(monitor, NULL, model->width, sizeof(double));
    return derived->amplitudes ? find_amplitudes(context, model, costs, derived->amplitudes)
                               : PLSSVM_ERROR_MEMORY;
}

static plssvm_status start(plssvm_context *context, const double *costs, plssvm_error_bars *bars) {
    const plssvm_model *model = bars->model;
    const kernel_params kernel = KERNEL_PARAMS(&model->info);
    if (model->info.task != PLSSVM_TASK_REGRESSION)
        return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT, "only a regression has error bars");
    if (!model->info.error_bars)
        TRY(derive(context, model, costs, &bars->derived));
    bars->errors = model->info.error_bars ? &model->error_model : &bars->derived;
    if (bars->errors->basis.rows == 0 || !has_posterior(kernel))
        return PLSSVM_OK;
    TRY(posterior_create(context, kernel, &bars->errors->basis, bars->errors->costs,
                         &bars->process));
    return bars->process.sound ? PLSSVM_OK
                               : FAIL(&context->monitor, PLSSVM_ERROR_NUMERICAL,
                                      "the model is too ill-conditioned for error bars; scale the "
                                      "features, or lower %s",
                                      cost_name(&context->monitor));
}

plssvm_status plssvm_error_bars_create(plssvm_context *context, const plssvm_model *model,
                                       const double *costs, plssvm_error_bars **result) {
    CLEAR_RESULT(result);
    BEGIN_CALL(context, model && result);
    plssvm_error_bars *bars = calloc(1, sizeof *bars);
    if (!bars)
        return OUT_OF_MEMORY(&context->monitor, sizeof *bars);
    bars->model = model;
    const plssvm_status status = start(context, costs, bars);
    if (status == PLSSVM_OK)
        *result = bars;
    else
        plssvm_error_bars_free(bars);
    return status;
}

/* Leaves a variance for each row at the start of `results`; zeros if there is no process. */
static plssvm_status find_variances(plssvm_context *context, const plssvm_error_bars *bars,
                                    const plssvm_dataset *dataset, double *results) {
    const int64_t rows = dataset->rows.rows;
    memset(results, 0, (size_t)rows * sizeof *results);
    if (!bars->process.sound)
        return PLSSVM_OK;
    plssvm_dataset view;
    csr scaled = {0};
    plssvm_status status;
    monitor_phase(&context->monitor, PLSSVM_PHASE_PREDICTING);
    TRY_OR_CLEAN(dataset_conform(context, dataset, bars->model->schema, &view));
    if (model_scales(bars->model))
        TRY_OR_CLEAN(scaler_apply(&context->monitor, &bars->model->scaler, &view, &scaled));
    TRY_OR_CLEAN(posterior_variances(context, &bars->process, scaled.starts ? &scaled : &view.rows,
                                     NULL, rows, results));
    if (!all_finite(rows, results))
        status = FAIL(&context->monitor, PLSSVM_ERROR_NUMERICAL,
                      "%s: a deviation overflows; scale the features", dataset->name);
cleanup:
    csr_free(&scaled);
    csr_free(&view.rows);
    return status;
}

plssvm_status plssvm_error_bars_deviations(plssvm_context *context, const plssvm_error_bars *bars,
                                           const plssvm_dataset *dataset, double *deviations) {
    BEGIN_CALL(context, bars && dataset && deviations);
    const int64_t width = bars->model->width;
    if (!bars->process.sound)
        return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT,
                    "the model has no deviations: its kernel is precomputed, not definite, or too "
                    "ill-conditioned");
    TRY(find_variances(context, bars, dataset, deviations));
    for (int64_t i = dataset->rows.rows * width - 1; i >= 0; i--)
        deviations[i] = sqrt(bars->errors->amplitudes[i % width]) * sqrt(deviations[i / width]);
    return PLSSVM_OK;
}

plssvm_status plssvm_error_bars_intervals(plssvm_context *context, const plssvm_error_bars *bars,
                                          const plssvm_dataset *dataset, double level,
                                          double *half_widths) {
    BEGIN_CALL(context, bars && dataset && half_widths);
    monitor *monitor = &context->monitor;
    const error_model *errors = bars->errors;
    const int64_t width = bars->model->width;
    if (!(level > 0 && level < 1))
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "an interval's level must lie between 0 and 1, as 0.9 does");
    if (!bars->model->info.error_bars)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "the model has no intervals; train it with probabilities (-b 1)");
    /* A new row's error is as likely to take any place among the held-out ones. */
    const int64_t place =
        larger((int64_t)ceil(level * (double)(errors->error_count + 1) - 1e-9), 1);
    if (place > errors->error_count)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "the model has %" PRId64 " held-out errors, which support no level above %g",
                    errors->error_count,
                    floor(1e4 * (double)errors->error_count / (double)(errors->error_count + 1)) /
                        1e4);
    TRY(find_variances(context, bars, dataset, half_widths));
    for (int64_t i = dataset->rows.rows * width - 1; i >= 0; i--)
        half_widths[i] = errors->errors[i % width * errors->error_count + place - 1] *
                         sqrt(half_widths[i / width] + errors->noise);
    return PLSSVM_OK;
}

void plssvm_error_bars_free(plssvm_error_bars *bars) {
    if (!bars)
        return;
    pool_free(&bars->process.pool);
    error_model_free(&bars->derived);
    free(bars);
}
