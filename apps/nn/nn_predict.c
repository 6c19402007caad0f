/* nn-predict: predicts with a network that nn-train made, or writes a layer's outputs. */
#include "common/prediction.h"
#include "common/shared_flags.h"

typedef struct network_job {
    prediction prediction;
    const char *features; /* the layer, or NULL */
} network_job;

static bool set_features(const argument *argument, void *settings) {
    return (((network_job *)settings)->features = argument->value) != NULL;
}

static const flag PREDICT_FLAGS[] = {
    {"-b", "0|1", "write each class's probability too (0)", set_probabilities},
    {"--decision-values", NULL, "write the network's outputs too: one for each class",
     set_decision_values},
    {"--metrics", NULL, "print the confusion matrix, precision, recall, F1 and AUC", set_metrics},
    {"--features", "LAYER",
     "write instead that layer's outputs as a data file; a name, a kind, or a number from 1",
     set_features},
    {0},
};

static const command PREDICT_COMMAND = {
    .purpose = "predict with a neural network",
    .usage = "[options] test_file model_file output_file",
    .summary = "Writes a network's predictions, one a line, and prints the score if the rows have\n"
               "labels. The test file may be a table, and gzipped; - is standard input.",
    .flags = PREDICT_FLAGS,
    .computes = true,
    .reads_rows = true,
    .fewest_files = 3,
    .most_files = 3,
};

static plssvm_nn_pass_options pass_options(const program *program, int64_t layers) {
    plssvm_nn_pass_options options = plssvm_nn_pass_defaults();
    options.precision = program->precision;
    options.layers = layers;
    return options;
}

static plssvm_status predict(const prediction *job, const plssvm_dataset *piece) {
    const plssvm_nn_pass_options options = pass_options(job->program, 0);
    return plssvm_nn_predict(job->program->context, job->model, piece, &options, job->predictions,
                             job->scores, job->probabilities);
}

/* Where rows have any length, this sizes the pieces that are read. */
enum { GUESSED_STEPS = 256 };

static bool write_features(prediction *job, const char *name) {
    program *program = job->program;
    plssvm_context *context = program->context;
    int64_t layer;
    if (program->probabilities || job->decision_values || job->shows_metrics)
        return complain(program, "--features writes no predictions, so it takes no -b 1, "
                                 "--decision-values or --metrics");
    if (!succeeded(program, plssvm_nn_find(context, job->model, name, &layer)))
        return false;
    const plssvm_nn_pass_options options = pass_options(program, layer + 1);
    const plssvm_nn_layer_info *info = plssvm_nn_describe_layer(job->model, layer);
    const int64_t given = plssvm_nn_describe(job->model)->steps;
    const int64_t steps = plssvm_nn_output_steps(
        job->model, layer + 1, given == PLSSVM_NN_STEPS_AUTO ? GUESSED_STEPS : given);
    const bool exact = program->precision == PLSSVM_PRECISION_DOUBLE;
    for (bool success = prediction_open_rows(job, steps * info->outputs) > 0; success;) {
        plssvm_dataset *piece = NULL;
        plssvm_dataset *features = NULL;
        if (!succeeded(program, plssvm_reader_next(context, job->reader, &piece)))
            break;
        if (!piece)
            return commit_outputs(program);
        success = succeeded(program,
                            plssvm_nn_features(context, job->model, piece, &options, &features)) &&
                  prediction_open_output(job) &&
                  succeeded(program, plssvm_dataset_print(context, features, exact, job->output));
        plssvm_dataset_free(features);
        plssvm_dataset_free(piece);
    }
    return false;
}

static bool run(prediction *job, const plssvm_nn *network, const char *features) {
    program *program = job->program;
    job->model = network;
    job->info = plssvm_nn_describe(network)->predicts;
    job->schema = plssvm_nn_schema(network);
    job->predict = predict;
    if (!job->info)
        return complain(program, "%s was built through the C API for arrays, and knows no labels",
                        job->files[MODEL_FILE]);
    if (features)
        return write_features(job, features);
    if (program->probabilities && !job->info->probabilities)
        return complain(program, "-b 1: %s is a regression, and has no probabilities",
                        job->files[MODEL_FILE]);
    return succeeded(program, plssvm_nn_metrics_create(program->context, network,
                                                       prediction_detail(job), &job->metrics)) &&
           prediction_run(job);
}

int main(int count, char **words) {
    (void)count;
    program program = program_named("nn-predict");
    network_job settings = {.prediction = {.program = &program}};
    prediction *job = &settings.prediction;
    const parse_result parsed =
        parse_command_line(&program, &PREDICT_COMMAND, words, &settings, job->files);
    if (parsed != PARSE_RUN)
        return program_finish(&program, parsed == PARSE_DONE);
    plssvm_nn *network = NULL;
    const bool success =
        prediction_start(job) &&
        succeeded(&program, plssvm_nn_load(program.context, job->files[MODEL_FILE], &network)) &&
        run(job, network, settings.features);
    prediction_free(job);
    plssvm_nn_free(network);
    return program_finish(&program, success);
}
