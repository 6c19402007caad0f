/* A fitted network's predictions and features for a data set. */
#include "core/vector.h"
#include "metrics/metrics.h"
#include "nn/encoding.h"
#include "nn/evaluate.h"
#include "table/conform.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static plssvm_status run_features(plssvm_context *context, pool *pool, const plssvm_nn *network,
                                  const plssvm_dataset *dataset,
                                  const plssvm_nn_pass_options *options, double **outputs,
                                  int64_t *width) {
    monitor *monitor = &context->monitor;
    plssvm_nn_data data = plssvm_nn_data_of(dataset->rows.rows, NULL);
    TRY(encoding_measure(pool, network->encoding, (const plssvm_dataset *[2]){dataset}, &data));
    examples examples = {.network = network, .dataset = dataset, .layers = options->layers};
    TRY(examples_complete(monitor, &data, &examples));
    *width = examples.outputs * padded_rows(&examples);
    if (*width > MAX_INDEX)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "the layer has %" PRId64 " outputs for a row, and the limit is %d", *width,
                    MAX_INDEX);
    *outputs = memory_resize(monitor, NULL, data.examples * *width, sizeof(double));
    return *outputs ? find_outputs(context, &examples, options, *outputs) : PLSSVM_ERROR_MEMORY;
}

/* Makes an array of `*width` outputs for each row. Free it after a failure too. */
static plssvm_status run_rows(plssvm_context *context, const plssvm_nn *network,
                              const plssvm_dataset *dataset, const plssvm_nn_pass_options *options,
                              double **outputs, int64_t *width) {
    plssvm_dataset view;
    pool pool = {.monitor = &context->monitor};
    plssvm_status status = dataset_conform(context, dataset, network->encoding->schema, &view);
    if (status == PLSSVM_OK)
        status = run_features(context, &pool, network, &view, options, outputs, width);
    csr_free(&view.rows);
    pool_free(&pool);
    return status;
}

const plssvm_schema *plssvm_nn_schema(const plssvm_nn *network) {
    return network->encoding ? network->encoding->schema : NULL;
}

static void softmax(int64_t count, const double *scores, double *probabilities) {
    const double largest = scores[earliest_largest(count, scores)];
    for (int64_t i = 0; i < count; i++)
        probabilities[i] = exp(scores[i] - largest);
    scale_vector(count, 1 / sum(count, probabilities), probabilities);
}

/* For a regression, this also unscales the output in place. */
static double prediction_of(const encoding *encoding, double *outputs) {
    const plssvm_model_info *info = &encoding->predicts;
    const scaling label = encoding->label;
    if (info->classes > 0)
        return info->labels[earliest_largest(info->classes, outputs)];
    return *outputs = label.centre + (label.gain > 0 ? *outputs / label.gain : 0);
}

plssvm_status plssvm_nn_predict(plssvm_context *context, const plssvm_nn *network,
                                const plssvm_dataset *dataset, const plssvm_nn_pass_options *given,
                                double *predictions, double *scores, double *probabilities) {
    BEGIN_CALL(context, network && dataset);
    monitor *monitor = &context->monitor;
    plssvm_nn_pass_options options;
    TRY(import_pass_options(monitor, network, given, &options));
    TRY(require_fitted(monitor, network));
    if (options.layers != network->info.layers)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "a prediction is that of all the layers");
    if (probabilities && !network->info.predicts->probabilities)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "a regression network has no probabilities");
    double *outputs = NULL;
    int64_t width = 0;
    plssvm_status status = run_rows(context, network, dataset, &options, &outputs, &width);
    for (int64_t row = 0; status == PLSSVM_OK && row < dataset->rows.rows; row++) {
        double *row_outputs = outputs + row * width;
        const double prediction = prediction_of(network->encoding, row_outputs);
        if (!isfinite(prediction))
            status = FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                          "%s: the prediction for row %" PRId64 " overflows", dataset->name,
                          row_number(dataset, row));
        if (predictions)
            predictions[row] = prediction;
        if (scores)
            copy_vector(width, row_outputs, scores + row * width);
        if (probabilities)
            softmax(width, row_outputs, probabilities + row * width);
    }
    free(outputs);
    return status;
}

plssvm_status plssvm_nn_metrics_create(plssvm_context *context, const plssvm_nn *network,
                                       plssvm_detail detail, plssvm_metrics **metrics) {
    CLEAR_RESULT(metrics);
    BEGIN_CALL(context, network && metrics);
    TRY(require_fitted(&context->monitor, network));
    return metrics_create(&context->monitor, network->info.predicts, &network->encoding->names,
                          network->encoding->schema, detail, metrics);
}

plssvm_status plssvm_nn_features(plssvm_context *context, const plssvm_nn *network,
                                 const plssvm_dataset *dataset, const plssvm_nn_pass_options *given,
                                 plssvm_dataset **features) {
    CLEAR_RESULT(features);
    BEGIN_CALL(context, network && dataset && features);
    monitor *monitor = &context->monitor;
    plssvm_nn_pass_options options;
    TRY(import_pass_options(monitor, network, given, &options));
    TRY(require_fitted(monitor, network));
    double *outputs = NULL;
    int64_t width = 0;
    plssvm_status status;
    TRY_OR_CLEAN(run_rows(context, network, dataset, &options, &outputs, &width));
    TRY_OR_CLEAN(dataset_like(monitor, dataset, NULL, dataset->rows.rows, features));
    TRY_OR_CLEAN(dataset_set_dense(monitor, *features, dataset->rows.rows, width, outputs));
cleanup:
    if (status != PLSSVM_OK) {
        plssvm_dataset_free(*features);
        *features = NULL;
    }
    free(outputs);
    return status;
}
