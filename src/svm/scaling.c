#include "svm/scaling.h"

#include <stdlib.h>

static plssvm_status fit_rule(const train_params *params, scaler *scaler) {
    monitor *monitor = &params->context->monitor;
    const plssvm_dataset *dataset = params->dataset;
    const csr *rows = &dataset->rows;
    int64_t *list = memory_resize(monitor, NULL, rows->rows, sizeof *list);
    if (!list)
        return PLSSVM_ERROR_MEMORY;
    weighted_rows fitted = {list, 0, dataset->weights};
    for (int64_t row = 0; row < rows->rows; row++)
        if (params->weights[row] > 0)
            list[fitted.count++] = row;
    const scaling_rule rule = {params->options.scaling, .keeps_sparse = true,
                               .schema = dataset->schema};
    const plssvm_status status = scaler_fit(monitor, scaler, rule, rows, fitted);
    free(list);
    return status;
}

static plssvm_status fit_scaler(const train_params *params, scaler *scaler) {
    monitor *monitor = &params->context->monitor;
    const plssvm_train_options *options = &params->options;
    const csr *rows = &params->dataset->rows;
    TRY(scaler_start(monitor, scaler, rows->indices, csr_nonzeros(rows)));
    scaler->nonnegative = kernel_describe(options->kernel)->traits & NONNEGATIVE;
    if (options->scaling != PLSSVM_SCALING_NONE)
        TRY(fit_rule(params, scaler));
    for (int64_t i = 0; i < options->feature_scale_count; i++) {
        const int64_t column =
            column_of(&scaler->columns, (int32_t)options->feature_scales[i].index);
        if (column >= 0)
            scaler->scalings[column].gain *= options->feature_scales[i].scale;
    }
    return scaler_complete(monitor, scaler);
}

plssvm_status scale_params(const train_params *given, scaled_params *scaled) {
    monitor *monitor = &given->context->monitor;
    *scaled = (scaled_params){.params = *given};
    if (!scales_rows(&given->options))
        return PLSSVM_OK;
    TRY(fit_scaler(given, &scaled->scaler));
    scaled->dataset = *given->dataset;
    scaled->dataset.rows = (csr){0};
    TRY(scaler_apply(monitor, &scaled->scaler, given->dataset, &scaled->dataset.rows));
    scaled->params.dataset = &scaled->dataset;
    scaled->params.options.scaling = PLSSVM_SCALING_NONE;
    scaled->params.options.feature_scale_count = 0;
    scaled->params.is_scaled = true;
    return resolve_gamma(monitor, &scaled->dataset, &scaled->params.options);
}

void scaled_params_free(scaled_params *scaled) {
    csr_free(&scaled->dataset.rows);
    scaler_free(&scaled->scaler);
}
