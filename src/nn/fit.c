/* From a data set to a trained network. */
#include "nn/fit.h"

#include "nn/layer_text.h"
#include "nn/word_vectors.h"

#include <string.h>

void plssvm_nn_fit_options_init(plssvm_nn_fit_options *options, size_t size) {
    const plssvm_nn_fit_options defaults = {
        .standardize = 1, .layers = "dense:64,relu", .first_index = -1, .validation = 0.1};
    options_export(options, size, &defaults, sizeof defaults);
}

static const char *fault_of_shape(const plssvm_nn_fit_options *options) {
    const bool image = options->height || options->width || options->channels;
    if (options->steps < PLSSVM_NN_STEPS_AUTO || options->steps > MAX_WIDTH ||
        options->step_features < 0 || options->step_features > MAX_WIDTH)
        return "the steps, and the features of a step, must be from 0 to 16777216";
    if (image &&
        (smaller(options->height, options->width) < 1 || options->channels < 0 ||
         (double)options->height * (double)options->width * (double)larger(options->channels, 1) >
             MAX_WIDTH))
        return "an image needs a height and a width, and has at most 16777216 values";
    if (options->first_index < -1 || options->first_index > 1)
        return "the first index must be 0 or 1, or -1";
    if (image && options->step_features > 0)
        return "the image's shape gives the features of a step, so they cannot be given too";
    return (options->step_features > 0 || options->first_index >= 0) && options->steps == 0 &&
                   !image
               ? "the features of a step, or its first index, are given, and the steps are not"
               : NULL;
}

static const char *fault_of(const plssvm_nn_fit_options *options) {
    if ((unsigned)options->task > PLSSVM_TASK_REGRESSION)
        return "task must be classification or regression";
    if ((unsigned)options->standardize > 1 || (uint64_t)options->incremental > 1 ||
        !options->layers)
        return "standardize or incremental is not 0 or 1, or layers is NULL";
    if (!(options->validation >= 0 && options->validation < 1))
        return "the share for validation must be at least 0, and below 1";
    if (options->class_weight_count < 0 ||
        (options->class_weight_count > 0 && !options->class_weights))
        return "class_weight_count is negative, or class_weights is NULL";
    if ((uint64_t)options->classes > (options->task == PLSSVM_TASK_REGRESSION ? 0 : MAX_CLASSES))
        return "classes must be from 0 to 4096, and 0 for a regression";
    return options->vectors && options->vectors_path ? "vectors and vectors_path are both given"
                                                     : fault_of_shape(options);
}

plssvm_status fit_job_start(fit_job *job, const plssvm_nn_fit_options *options,
                            const plssvm_nn_train_options *training) {
    monitor *monitor = job->pool.monitor;
    job->options = plssvm_nn_fit_defaults();
    TRY(options_import(monitor, options, &job->options, sizeof job->options));
    TRY(import_training_options(monitor, training, &job->training));
    const char *fault = fault_of(&job->options);
    return fault ? FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "%s", fault) : PLSSVM_OK;
}

static bool looks_across_steps(const plssvm_nn *network) {
    for (int64_t index = 0; index < network->info.layers; index++) {
        const layer *layer = network->layers[index];
        const bool ends_steps = layer->in.sequence && !layer->out.sequence;
        if ((layer->kind->needs == NEEDS_SEQUENCES || ends_steps) &&
            !is_kind(layer, PLSSVM_NN_LAST))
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

static plssvm_status add_layers(const fit_job *job, plssvm_nn *network, int64_t outputs) {
    monitor *monitor = job->pool.monitor;
    const int64_t steps = job->options.steps;
    TRY(append_layers(job->context, network, job->options.layers, strlen(job->options.layers)));
    if (open_branch(network))
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, UNCLOSED_SPLIT);
    const bool leaves_one_step = steps > 0 && network->info.gives_sequences &&
                                 plssvm_nn_output_steps(network, 0, steps) == 1;
    if (steps != 0 && steps != 1 && !leaves_one_step && !looks_across_steps(network))
        monitor_warn(monitor,
                     "the network sees only the last step of each row, or its last window; add "
                     "max, mean, lstm, gru, recurrent or delays to its layers");
    if (network->info.layers > 0 &&
        is_kind(network->layers[network->info.layers - 1], PLSSVM_NN_SOFTMAX))
        monitor_warn(monitor, "the output layer is added after these layers, so a softmax at their "
                              "end only hinders it; give the hidden layers alone");
    const plssvm_nn_layer last = plssvm_nn_layer_of(PLSSVM_NN_LAST, 0);
    if (network->info.gives_sequences)
        TRY(network_append(monitor, network, &last));
    plssvm_nn_layer output = plssvm_nn_layer_of(PLSSVM_NN_DENSE, outputs);
    output.name = has_name(network, "output") ? NULL : "output";
    TRY(network_append(monitor, network, &output));
    TRY(network_initialize(monitor, network, 0, NULL));
    return set_word_vectors(job->context, network, &job->options);
}

static plssvm_status set_classes(const fit_job *job, const labelled_rows *rows,
                                 encoding *encoding) {
    monitor *monitor = job->pool.monitor;
    const row_classes *found = &rows->classes;
    encoding->predicts.classes = job->options.classes ? job->options.classes : found->count;
    for (int64_t index = 0; index < encoding->predicts.classes; index++)
        encoding->labels[index] = job->options.classes ? (double)index : found->labels[index];
    if (job->options.classes)
        return PLSSVM_OK;
    if (found->count == 1)
        monitor_warn(monitor, "%s has only one class, which the network will always predict",
                     rows->dataset->name);
    warn_of_numbers_as_classes(monitor, rows->dataset, found);
    return name_classes(monitor, rows->dataset, found, &encoding->names);
}

/* The numbers of words stay as they are. */
static plssvm_status set_scalings(fit_job *job, const labelled_rows *rows, const plssvm_nn *network,
                                  encoding *encoding) {
    const weighted_rows fitted = {rows->classes.order, rows->classes.rows, NULL};
    if (job->options.task == PLSSVM_TASK_REGRESSION)
        encoding->label =
            scaling_of_values((scaling_rule){PLSSVM_SCALING_STANDARD, .spares_rare = true},
                              rows->dataset->labels, fitted);
    if (job->options.standardize && !network->words)
        TRY(encoding_standardize(&job->pool, encoding, rows->dataset, fitted));
    if (!job->options.incremental)
        return PLSSVM_OK;
    if (job->options.task == PLSSVM_TASK_REGRESSION && encoding->label.gain == 0)
        monitor_warn(job->pool.monitor,
                     "the first rows fix the scaling, and their targets do not vary; unless later "
                     "ones vary by about 1, begin with more rows");
    encoding->label.gain += encoding->label.gain == 0;
    for (int64_t column = 0; column < encoding->inputs.columns.count; column++)
        encoding->inputs.scalings[column].gain += encoding->inputs.scalings[column].gain == 0;
    return PLSSVM_OK;
}

/* Free both after a failure too. */
static plssvm_status build(fit_job *job, const labelled_rows *rows, encoding **encoding,
                           plssvm_nn **network) {
    monitor *monitor = job->pool.monitor;
    const plssvm_nn_fit_options *options = &job->options;
    TRY(encoding_create(monitor, options->steps, options->height * options->width, encoding));
    TRY(set_classes(job, rows, *encoding));
    TRY(encoding_choose(monitor, *encoding, rows->dataset, options));
    const int64_t classes = (*encoding)->predicts.classes;
    const plssvm_nn_options shape = {.inputs = step_width(*encoding),
                                     .sequences = options->steps != 0,
                                     .loss =
                                         classes ? PLSSVM_NN_LOSS_SOFTMAX : PLSSVM_NN_LOSS_SQUARED,
                                     .seed = job->training.given.seed,
                                     .height = options->height,
                                     .width = options->width};
    TRY(network_create(monitor, &shape, network));
    TRY(add_layers(job, *network, larger(classes, 1)));
    TRY(set_scalings(job, rows, *network, *encoding));
    network_adopt(*network, encoding);
    return PLSSVM_OK;
}

plssvm_status plssvm_nn_fit(plssvm_context *context, const plssvm_dataset *dataset,
                            const plssvm_nn_fit_options *options,
                            const plssvm_nn_train_options *training, plssvm_nn **network) {
    CLEAR_RESULT(network);
    BEGIN_CALL(context, dataset && network);
    fit_job job = {context, .pool = {.monitor = &context->monitor}};
    labelled_rows rows;
    encoding *encoding = NULL;
    plssvm_nn *made = NULL;
    plssvm_status status;
    TRY_OR_CLEAN(fit_job_start(&job, options, training));
    TRY_OR_CLEAN(label_rows(&job, dataset, job.options.task, true, &rows));
    TRY_OR_CLEAN(build(&job, &rows, &encoding, &made));
    TRY_OR_CLEAN(train_on_rows(&job, made, &rows));
    *network = made;
    made = NULL;
cleanup:
    plssvm_nn_free(made);
    encoding_free(encoding);
    pool_free(&job.pool);
    return status;
}
