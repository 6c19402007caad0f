/* svm-train: trains an LS-SVM on a LIBSVM data file, and writes a LIBSVM model file. */
#include "train_flags.h"
#include "train_report.h"

#include <limits.h>
#include <string.h>

static const command TRAIN_COMMAND = {
    .usage = "[options] training_file [model_file]",
    .summary = "Trains a least-squares SVM, and writes a model that LIBSVM can read too.\n"
               "The training file may be gzipped; - is standard input. The model's default name\n"
               "is the training file's, without its folder, plus .model.",
    .flags = TRAIN_FLAGS,
    .fewest_files = 1,
    .most_files = 2,
};

static bool check_report(program *program, const char *path, const char *data_path,
                         const char *model_path) {
    return !path || check_output(program, path, (const char *[]){data_path, model_path, NULL});
}

static bool read_and_train(program *program, const char *data_path, train_run *run,
                           plssvm_model **model) {
    plssvm_dataset *data = NULL;
    const double began = seconds_now();
    if (!succeeded(program, plssvm_dataset_read(program->context, data_path, &data)))
        return false;
    run->seconds_reading = seconds_now() - began;
    run->rows = plssvm_dataset_rows(data);
    run->features = plssvm_dataset_features(data);
    run->nonzeros = plssvm_dataset_nonzeros(data);
    const bool trained =
        succeeded(program, plssvm_train(program->context, data, run->options, model));
    plssvm_dataset_free(data);
    run->model = *model;
    return trained;
}

static bool save(program *program, const char *model_path, train_run *run) {
    const double began = seconds_now();
    progress_bar_erase(&program->bar);
    defer_signals();
    const bool saved =
        succeeded(program, plssvm_model_save(program->context, run->model, model_path));
    progress_bar_erase(&program->bar);
    run->seconds_writing = seconds_now() - began;
    run->seconds_total = seconds_now() - program->started;
    return saved;
}

static bool train(program *program, train_settings *settings, const char *data_path,
                  const char *model_path) {
    train_run run = {.options = &settings->options};
    plssvm_model *model = NULL;
    /* The report is checked twice: a link may turn out to name the model only once that exists. */
    const bool success =
        settle_train_settings(program, settings) && program_start(program) &&
        check_output(program, model_path, (const char *[]){data_path, NULL}) &&
        check_report(program, settings->report_path, data_path, model_path) &&
        read_and_train(program, data_path, &run, &model) && save(program, model_path, &run) &&
        check_report(program, settings->report_path, data_path, model_path) &&
        (!settings->report_path || write_report(program, settings->report_path, &run));
    if (success && !program->quiet)
        print_summary(stream_beside(model_path) == stdout ? stream_beside(settings->report_path)
                                                          : stderr,
                      &run);
    plssvm_model_free(model);
    return success;
}

int main(int count, char **words) {
    (void)count;
    program program = program_named("svm-train");
    train_settings settings = {.options = plssvm_train_defaults()};
    const char *files[MAX_FILES] = {0};
    const parse_result parsed =
        parse_command_line(&program, &TRAIN_COMMAND, words, &settings, files);
    if (parsed != PARSE_RUN)
        return program_finish(&program, parsed == PARSE_DONE);

    char default_path[PATH_MAX];
    const char *slash = strrchr(files[0], '/');
    snprintf(default_path, sizeof default_path, "%s.model", slash ? slash + 1 : files[0]);
    return program_finish(&program,
                          train(&program, &settings, files[0], files[1] ? files[1] : default_path));
}
