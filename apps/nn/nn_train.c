/* nn-train: trains a neural network on a data file. */
#include "common/training_files.h"
#include "nn/nn_flags.h"

#include <inttypes.h>

static const command TRAIN_COMMAND = {
    .purpose = "train a small neural network",
    .usage = "[options] training_file [model_file]",
    .summary =
        "Trains a neural network, and writes it for nn-predict. The training file may be\n"
        "LIBSVM's, CSV, TSV or ARFF, and gzipped; - is standard input. The model's default name "
        "is\n"
        "the training file's, without its folder, plus .network.\n\n"
        "Layers are separated by commas: dense:UNITS, weighting:UNITS, bias, relu, tanh, sigmoid,\n"
        "softmax, dropout:SHARE; and with --steps, lstm:UNITS, recurrent:UNITS, delays:LONGEST,\n"
        "last, mean. Settings follow a layer, as in lstm:48:peepholes:clip=1:name=memory; others\n"
        "are frozen, init=, scale=, taps=, optimizer=, rate= and decay=.",
    .flags = NN_FLAGS,
    .computes = true,
    .reads_rows = true,
    .fewest_files = 1,
    .most_files = 2,
};

typedef struct epoch_printer {
    program *program;
    FILE *stream;
} epoch_printer;

static void print_losses(FILE *stream, const plssvm_nn_score *scores) {
    const plssvm_nn_score *training = &scores[PLSSVM_NN_TRAINING];
    const plssvm_nn_score *validation = &scores[PLSSVM_NN_VALIDATION];
    fprintf(stream, "loss %.4g", training->sum / (double)training->count);
    if (validation->count > 0)
        fprintf(stream, ", validation %.4g", validation->sum / (double)validation->count);
}

static bool print_epoch(const plssvm_nn_report *report, void *user_data) {
    const epoch_printer *printer = user_data;
    progress_bar_erase(&printer->program->bar);
    fprintf(printer->stream, "Epoch %" PRId64 ": ", report->epochs);
    print_losses(printer->stream, report->latest);
    fprintf(printer->stream, ", %.3f s\n", report->seconds);
    fflush(printer->stream);
    return true;
}

static void print_summary(const epoch_printer *printer, const plssvm_nn *network) {
    const plssvm_nn_report *report = plssvm_nn_last_report(network);
    progress_bar_erase(&printer->program->bar);
    fprintf(printer->stream,
            "Trained on %s: %" PRId64 " parameters, epoch %" PRId64 " of %" PRId64 " kept, ",
            report->device, plssvm_nn_describe(network)->parameters, report->best_epoch,
            report->epochs);
    print_losses(printer->stream, report->best);
    if (report->verified_examples > 0)
        fprintf(printer->stream, ", %" PRId64 " examples checked on the CPU",
                report->verified_examples);
    fprintf(printer->stream, ", %.2f s\n", seconds_now() - printer->program->started);
}

/* A slip in --layers shows on a network of one input, before the data is read. */
static bool check_layers(program *program, const plssvm_nn_fit_options *fit) {
    plssvm_nn_options options = plssvm_nn_defaults();
    options.inputs = 1;
    options.sequences = fit->steps > 0;
    plssvm_nn *network = NULL;
    const bool valid =
        succeeded(program, plssvm_nn_create(program->context, &options, &network)) &&
        succeeded(program, plssvm_nn_add_text(program->context, network, fit->layers));
    plssvm_nn_free(network);
    return valid;
}

static bool train(program *program, nn_settings settings, const char *data_path,
                  const char *model_path) {
    epoch_printer printer = {program, STREAM_BESIDE(model_path)};
    settings.training.precision = program->precision;
    settings.training.optimizer = &settings.optimizer;
    settings.training.on_epoch = program->quiet ? NULL : print_epoch;
    settings.training.user_data = &printer;
    plssvm_dataset *data = NULL;
    plssvm_nn *network = NULL;
    bool success =
        check_layers(program, &settings.fit) &&
        check_output(program, model_path,
                     (const char *[]){data_path, settings.weights_path, NULL}) &&
        read_training_data(program, data_path, settings.weights_path, settings.fit.task, &data) &&
        succeeded(program, plssvm_nn_fit(program->context, data, &settings.fit, &settings.training,
                                         &network));
    plssvm_dataset_free(data);
    if (success) {
        progress_bar_erase(&program->bar);
        defer_signals();
        success = succeeded(program, plssvm_nn_save(program->context, network, model_path));
    }
    if (success && !program->quiet)
        print_summary(&printer, network);
    plssvm_nn_free(network);
    return success;
}

int main(int count, char **words) {
    (void)count;
    program program = program_named("nn-train");
    nn_settings settings = {plssvm_nn_fit_defaults(), plssvm_nn_train_defaults(),
                            plssvm_nn_optimizer_of(PLSSVM_NN_ADAM), NULL};
    const char *files[2] = {0};
    const parse_result parsed =
        parse_command_line(&program, &TRAIN_COMMAND, words, &settings, files);
    if (parsed != PARSE_RUN)
        return program_finish(&program, parsed == PARSE_DONE);
    char buffer[PATH_MAX];
    const char *model_path =
        files[1] ? output_path(files[1]) : default_model_path(files[0], ".network", buffer);
    return program_finish(&program, program_start(&program) &&
                                        train(&program, settings, files[0], model_path));
}
