/* From a data set to a trained network. */
#include "core/random.h"
#include "core/vector.h"
#include "data/classes.h"
#include "nn/encoding.h"
#include "nn/layer_text.h"
#include "nn/train.h"

#include <string.h>

void plssvm_nn_fit_options_init(plssvm_nn_fit_options *options, size_t size) {
    const plssvm_nn_fit_options defaults = {
        .standardize = 1, .layers = "dense:64,relu", .first_index = -1, .validation = 0.1};
    options_export(options, size, &defaults, sizeof defaults);
}

static const char *fault_of(const plssvm_nn_fit_options *options) {
    if ((unsigned)options->task > PLSSVM_TASK_REGRESSION)
        return "task must be classification or regression";
    if ((unsigned)options->standardize > 1 || !options->layers)
        return "standardize is not 0 or 1, or layers is NULL";
    if (options->steps < 0 || options->steps > MAX_WIDTH || options->step_features < 0 ||
        options->step_features > MAX_WIDTH)
        return "the steps, and the features of a step, must be from 0 to 16777216";
    if (options->first_index < -1 || options->first_index > 1)
        return "the first index must be 0 or 1, or -1";
    if ((options->step_features > 0 || options->first_index >= 0) && options->steps == 0)
        return "the features of a step, or its first index, are given, and the steps are not";
    return options->validation >= 0 && options->validation < 1
               ? NULL
               : "the share for validation must be at least 0, and below 1";
}

typedef struct fit_job {
    plssvm_context *context;
    const plssvm_dataset *dataset;
    plssvm_nn_fit_options options;
    training_options training;
    row_classes classes;
    encoding *encoding;
    plssvm_nn *network;
    pool pool;
} fit_job;

static bool looks_across_steps(const plssvm_nn *network) {
    for (int64_t index = 0; index < network->info.layers; index++) {
        const layer_kind *kind = network->layers[index]->kind;
        if (kind->needs_sequences && kind != &last_kind)
            return true;
    }
    return false;
}

static bool has_name(const plssvm_nn *network, const char *name) {
    for (int64_t index = 0; index < network->info.layers; index++)
        if (strcmp(network->layers[index]->name, name) == 0)
            return true;
    return false;
}

static plssvm_status add_layers(const fit_job *job, int64_t outputs) {
    monitor *monitor = &job->context->monitor;
    plssvm_nn *network = job->network;
    TRY(append_layers(job->context, network, job->options.layers, strlen(job->options.layers)));
    if (job->options.steps > 1 && !looks_across_steps(network))
        monitor_warn(monitor, "the network sees only the last step of each row; add lstm, "
                              "recurrent, delays or mean to its layers");
    if (network->info.layers > 0 &&
        network->layers[network->info.layers - 1]->kind == &softmax_kind)
        monitor_warn(monitor, "the output layer is added after these layers, so a softmax at their "
                              "end only hinders it; give the hidden layers alone");
    const plssvm_nn_layer last = plssvm_nn_layer_of(PLSSVM_NN_LAST, 0);
    if (network->info.gives_sequences)
        TRY(network_append(monitor, network, &last));
    plssvm_nn_layer output = plssvm_nn_layer_of(PLSSVM_NN_DENSE, outputs);
    output.name = has_name(network, "output") ? NULL : "output";
    TRY(network_append(monitor, network, &output));
    return network_initialize(monitor, network, 0, NULL);
}

static plssvm_status build(fit_job *job) {
    monitor *monitor = &job->context->monitor;
    const plssvm_nn_fit_options *options = &job->options;
    const plssvm_dataset *dataset = job->dataset;
    TRY(encoding_create(monitor, options->steps, &job->encoding));
    encoding *encoding = job->encoding;
    TRY(sort_rows_by_class(&job->pool, dataset, dataset->weights, options->task, false,
                           &job->classes));
    const row_classes *found = &job->classes;
    if (found->rows == 0)
        return FAIL(monitor, PLSSVM_ERROR_DATA, "every row of %s has the weight 0", dataset->name);
    if (found->count == 1)
        monitor_warn(monitor, "%s has only one class, which the network will always predict",
                     dataset->name);
    warn_of_numbers_as_classes(monitor, dataset, found);
    encoding->predicts.classes = found->count;
    copy_vector(found->count, found->labels, encoding->labels);
    TRY(name_classes(monitor, dataset, found, &encoding->names));
    TRY(encoding_fit(monitor, encoding, dataset, job->classes.order, found->rows, options));
    const plssvm_nn_options shape = {.inputs = encoding->inputs.columns.count,
                                     .sequences = options->steps > 0,
                                     .loss = found->count ? PLSSVM_NN_LOSS_SOFTMAX
                                                          : PLSSVM_NN_LOSS_SQUARED,
                                     .seed = job->training.given.seed};
    TRY(network_create(monitor, &shape, &job->network));
    TRY(add_layers(job, larger(found->count, 1)));
    network_adopt(job->network, &job->encoding);
    return PLSSVM_OK;
}

/* Sets the targets, and holds out a share of each class, but never the whole of one. */
static plssvm_status describe_rows(fit_job *job, plssvm_nn_data *data) {
    enum { STREAM = 0x686f6c64 }; /* an arbitrary stream that training does not use */
    const encoding *encoding = job->network->encoding;
    const bool classifies = encoding->predicts.classes > 0;
    int32_t *classes = TAKE(&job->pool, int32_t, data->examples);
    double *targets = TAKE(&job->pool, double, data->examples);
    bool *training = TAKE(&job->pool, bool, data->examples);
    bool *validation = TAKE(&job->pool, bool, data->examples);
    TRY(job->pool.status);
    random_stream random = random_stream_of(job->training.given.seed, STREAM);
    for (int32_t group = 0; group < job->classes.range_count; group++) {
        const int64_t count = job->classes.ranges[group].count;
        int64_t *rows = job->classes.order + job->classes.ranges[group].first;
        random_shuffle(&random, count, rows);
        for (int64_t i = 0; i < count; i++) {
            validation[rows[i]] =
                i < count - 1 && (double)i + 0.5 <= job->options.validation * (double)count;
            training[rows[i]] = !validation[rows[i]];
            classes[rows[i]] = group;
            targets[rows[i]] =
                (job->dataset->labels[rows[i]] - encoding->label.centre) * encoding->label.gain;
        }
    }
    data->steps = larger(encoding->steps, 1);
    data->classes = classifies ? classes : NULL;
    data->targets = classifies ? NULL : targets;
    data->weights = job->dataset->weights;
    data->masks[PLSSVM_NN_TRAINING] = training;
    data->masks[PLSSVM_NN_VALIDATION] = validation;
    return PLSSVM_OK;
}

plssvm_status plssvm_nn_fit(plssvm_context *context, const plssvm_dataset *dataset,
                            const plssvm_nn_fit_options *options,
                            const plssvm_nn_train_options *training, plssvm_nn **network) {
    CLEAR_RESULT(network);
    BEGIN_CALL(context, dataset && network);
    monitor *monitor = &context->monitor;
    fit_job job = {context, dataset, plssvm_nn_fit_defaults(), .pool = {.monitor = monitor}};
    TRY(options_import(monitor, options, &job.options, sizeof job.options));
    TRY(import_training_options(monitor, training, &job.training));
    const char *fault = fault_of(&job.options);
    if (fault)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "%s", fault);
    TRY(refuse_targets(monitor, dataset, "a network"));
    TRY(check_labels(monitor, dataset, job.options.task));

    plssvm_nn_data data = plssvm_nn_data_of(dataset->rows.rows, NULL);
    plssvm_status status;
    TRY_OR_CLEAN(build(&job));
    TRY_OR_CLEAN(describe_rows(&job, &data));
    TRY_OR_CLEAN(train_network(context, job.network, &data, dataset, &job.training));
    *network = job.network;
    job.network = NULL;
cleanup:
    plssvm_nn_free(job.network);
    encoding_free(job.encoding);
    pool_free(&job.pool);
    return status;
}
