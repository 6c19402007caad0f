/* nn-train: trains a neural network on a data file. */
#include "common/training_files.h"
#include "nn/loss_page.h"
#include "nn/nn_flags.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const command TRAIN_COMMAND = {
    .purpose = "train a small neural network",
    .usage = "[options] training_file [model_file]",
    .summary =
        "Trains a neural network, and writes it for nn-predict. The training file may be\n"
        "LIBSVM's, CSV, TSV or ARFF, and gzipped; - is standard input. The model's default name "
        "is\n"
        "the training file's, without its folder, plus .network.\n\n"
        "Layers are separated by commas: dense:UNITS, weighting:UNITS, bias, relu, tanh, sigmoid,\n"
        "exp, softmax, normalize, layernorm, dropout:SHARE, embedding:WORDS:LENGTH. With --steps "
        "or\n"
        "--shape: conv:FILTERS:SIZE, maxpool:SIZE, avgpool:SIZE, max, mean. With --steps: "
        "lstm:UNITS,\n"
        "gru:UNITS, recurrent:UNITS, delays:LONGEST, last. Branches go side by side as in\n"
        "split,conv:8:2,max,branch,conv:8:3,max,join; add in place of join sums them.\n\n"
        "Settings follow a layer, as in lstm:48:bidirectional:name=memory; others are reverse,\n"
        "peepholes, frozen, stride=, padding=, clip=, init=, scale=, taps=, optimizer=, rate=, "
        "decay=.",
    .flags = NN_FLAGS,
    .computes = true,
    .reads_rows = true,
    .fewest_files = 1,
    .most_files = 2,
};

typedef struct training_job {
    program *program;
    nn_settings settings;
    const char *data_path;
    const char *model_path;
    FILE *stream;
    plssvm_nn *network;
    epoch_losses *losses; /* for the page */
    bool out_of_memory;
} training_job;

static double mean_of(plssvm_nn_score score) {
    return score.count > 0 ? score.sum / (double)score.count : NAN;
}

static void print_losses(FILE *stream, const plssvm_nn_score *scores) {
    const bool trained = scores[PLSSVM_NN_TRAINING].count > 0;
    if (trained)
        fprintf(stream, "loss %.4g", mean_of(scores[PLSSVM_NN_TRAINING]));
    if (scores[PLSSVM_NN_VALIDATION].count > 0)
        fprintf(stream, "%svalidation %.4g", trained ? ", " : "",
                mean_of(scores[PLSSVM_NN_VALIDATION]));
}

static bool keep_losses(training_job *job, const plssvm_nn_report *report) {
    epoch_losses *losses = realloc(job->losses, (size_t)report->epochs * sizeof *losses);
    job->out_of_memory = !losses;
    if (!losses)
        return false;
    losses[report->epochs - 1] = (epoch_losses){mean_of(report->latest[PLSSVM_NN_TRAINING]),
                                                mean_of(report->latest[PLSSVM_NN_VALIDATION])};
    job->losses = losses;
    return true;
}

static bool end_epoch(const plssvm_nn_report *report, void *user_data) {
    training_job *job = user_data;
    if (!job->program->quiet) {
        progress_bar_erase(&job->program->bar);
        fprintf(job->stream, "Epoch %" PRId64 ": ", report->epochs);
        print_losses(job->stream, report->latest);
        fprintf(job->stream, ", %.3f s\n", report->seconds);
        fflush(job->stream);
    }
    return !job->settings.html_path || keep_losses(job, report);
}

static void print_summary(const training_job *job) {
    const plssvm_nn_report *report = plssvm_nn_last_report(job->network);
    fprintf(job->stream,
            "Trained on %s: %" PRId64 " parameters, epoch %" PRId64 " of %" PRId64 " kept, ",
            report->device, plssvm_nn_describe(job->network)->parameters, report->best_epoch,
            report->epochs);
    print_losses(job->stream, report->best);
    if (report->verified_examples > 0)
        fprintf(job->stream, ", %" PRId64 " examples checked on the CPU",
                report->verified_examples);
    fprintf(job->stream, ", %.2f s\n", seconds_now() - job->program->started);
}

/* Builds the layers on so many inputs, unless the image says how many there are. */
static plssvm_status try_layers(plssvm_context *context, const plssvm_nn_fit_options *fit,
                                int64_t inputs) {
    plssvm_nn_options options = plssvm_nn_defaults();
    options.inputs = fit->height > 0 ? fit->height * fit->width * fit->channels : inputs;
    options.sequences = fit->steps != 0;
    options.height = fit->height;
    options.width = fit->width;
    plssvm_nn *network = NULL;
    plssvm_status status = plssvm_nn_create(context, &options, &network);
    if (status == PLSSVM_OK)
        status = plssvm_nn_add_text(context, network, fit->layers);
    plssvm_nn_free(network);
    return status;
}

/* Finds a mistake in --layers before the data is read, when the number of inputs is unknown. An
 * error whose message is the same for one input as for two does not depend on that number. */
static bool check_layers(program *program, const plssvm_nn_fit_options *fit) {
    if (try_layers(program->context, fit, 1) == PLSSVM_OK)
        return true;
    char first[1024];
    snprintf(first, sizeof first, "%s", plssvm_last_error(program->context));
    const plssvm_status status = try_layers(program->context, fit, 2);
    return strcmp(first, plssvm_last_error(program->context)) != 0 || succeeded(program, status);
}

static bool freeze_layer(const argument *item, void *network) {
    plssvm_context *context = item->program->context;
    int64_t layer;
    if (!succeeded(item->program, plssvm_nn_find(context, network, item->value, &layer)))
        return false;
    const plssvm_nn_layer_info *info = plssvm_nn_describe_layer(network, layer);
    return info->parameters > 0
               ? succeeded(item->program, plssvm_nn_freeze(context, network, layer, true))
               : complain(item->program, "--freeze: layer %" PRId64 " (%s) has no parameters",
                          layer + 1, plssvm_nn_kind_name(info->kind));
}

static bool freeze_only(program *program, plssvm_nn *network, const char *list) {
    const plssvm_nn_layer_info *info;
    for (int64_t layer = 0; (info = plssvm_nn_describe_layer(network, layer)); layer++)
        if (info->frozen &&
            !succeeded(program, plssvm_nn_freeze(program->context, network, layer, false)))
            return false;
    return strcmp(list, "none") == 0 ||
           read_list(&(argument){program, "--freeze", list, NULL}, freeze_layer, network);
}

/* The rows are then read as nn-predict would read them. */
static bool load_network(training_job *job) {
    program *program = job->program;
    nn_settings *settings = &job->settings;
    if (!succeeded(program, plssvm_nn_load(program->context, settings->from_path, &job->network)))
        return false;
    const plssvm_model_info *predicts = plssvm_nn_describe(job->network)->predicts;
    if (!predicts)
        return complain(program, "%s was built through the C API for arrays, and knows no labels",
                        settings->from_path);
    settings->fit.task = predicts->task;
    program->reading.schema = plssvm_nn_schema(job->network);
    program->reading.labels = predicts->names ? PLSSVM_LABELS_TEXT : program->reading.labels;
    return !settings->frozen || freeze_only(program, job->network, settings->frozen);
}

static bool check_flags(program *program, const nn_settings *settings) {
    if (settings->from_path && settings->building_flag)
        return complain(program, "%s is for a new network; with --from, the saved one settles that",
                        settings->building_flag);
    if (settings->frozen && !settings->from_path)
        return complain(program, "--freeze needs --from; in a new network, write a layer as in "
                                 "embedding:5000:64:frozen");
    return !settings->has_share || !settings->validation_path ||
           complain(
               program,
               "--validation and --validation-file both choose the rows to validate; give one");
}

static bool read_and_train(training_job *job) {
    program *program = job->program;
    nn_settings *settings = &job->settings;
    plssvm_nn_fit_options *fit = &settings->fit;
    plssvm_nn_train_options *training = &settings->training;
    plssvm_dataset *data = NULL;
    plssvm_dataset *validation = NULL;
    if (fit->steps != 0 || fit->height > 0)
        program->reading.columns = fit->steps == PLSSVM_NN_STEPS_AUTO ? PLSSVM_COLUMNS_OPEN_ENDED
                                                                      : PLSSVM_COLUMNS_CONSECUTIVE;
    bool success =
        read_training_data(program, job->data_path, settings->weights_path, fit->task, &data) &&
        (!settings->validation_path ||
         read_validation_data(program, settings->validation_path, fit->task, data, &validation));
    fit->validation_set = validation;
    fit->class_weights = settings->class_weights;
    training->precision = program->precision;
    training->optimizer = &settings->optimizer;
    training->on_epoch = end_epoch;
    training->user_data = job;
    success = success &&
              succeeded(program,
                        job->network
                            ? plssvm_nn_refit(program->context, job->network, data, fit, training)
                            : plssvm_nn_fit(program->context, data, fit, training, &job->network));
    plssvm_dataset_free(data);
    plssvm_dataset_free(validation);
    return success && (!job->out_of_memory || complain(program, "out of memory for the losses"));
}

static bool write_page(const training_job *job) {
    memory_text text;
    if (memory_text_open(&text))
        print_loss_page(text.stream, job->data_path, job->network, job->losses);
    return write_printed(job->program, job->settings.html_path, &text);
}

static bool save(const training_job *job) {
    program *program = job->program;
    progress_bar_erase(&program->bar);
    plssvm_output *output = open_output(program, job->model_path);
    if (!output || !succeeded(program, plssvm_nn_write(program->context, job->network, output)) ||
        (job->settings.html_path && !write_page(job)))
        return false;
    progress_bar_erase(&program->bar);
    if (!program->quiet)
        print_summary(job);
    return commit_outputs(program);
}

/* The new network may replace the one that it goes on from, but the page may not. */
static bool train(training_job *job) {
    program *program = job->program;
    const nn_settings *settings = &job->settings;
    job->stream = STREAM_BESIDE(job->model_path, settings->html_path);
    return check_flags(program, settings) && program_start(program) &&
           (settings->from_path ? load_network(job) : check_layers(program, &settings->fit)) &&
           check_outputs(program, 1,
                         (const char *[MAX_FILES]){settings->html_path, settings->from_path}) &&
           check_outputs(program, 2,
                         (const char *[MAX_FILES]){settings->html_path, job->model_path,
                                                   job->data_path, settings->weights_path,
                                                   settings->validation_path,
                                                   settings->fit.vectors_path}) &&
           read_and_train(job) && save(job);
}

int main(int count, char **words) {
    program program = program_named("nn-train");
    training_job job = {&program, .settings = {plssvm_nn_fit_defaults(), plssvm_nn_train_defaults(),
                                               plssvm_nn_optimizer_of(PLSSVM_NN_ADAM),
                                               .class_weights = calloc(
                                                   (size_t)count, sizeof(plssvm_class_weight))}};
    if (!job.settings.class_weights)
        return program_finish(&program, complain(&program, "out of memory"));
    const char *files[2] = {0};
    const parse_result parsed =
        parse_command_line(&program, &TRAIN_COMMAND, words, &job.settings, files);
    char buffer[PATH_MAX];
    if (parsed == PARSE_RUN) {
        job.data_path = files[0];
        job.model_path =
            files[1] ? output_path(files[1]) : default_model_path(files[0], ".network", buffer);
    }
    const bool success = parsed == PARSE_RUN ? train(&job) : parsed == PARSE_DONE;
    plssvm_nn_free(job.network);
    free(job.losses);
    free(job.settings.class_weights);
    return program_finish(&program, success);
}
