/* svm-train: trains an LS-SVM on a data file, and writes a LIBSVM model file. */
#include "common/scores.h"
#include "common/training_files.h"
#include "svm/train_flags.h"
#include "svm/train_report.h"

#include <math.h>
#include <stdlib.h>

static const command TRAIN_COMMAND = {
    .purpose = "train a least-squares support vector machine",
    .usage = "[options] training_file [model_file]",
    .summary =
        "Trains a least-squares SVM, and writes its model. The training file may be LIBSVM's,\n"
        "CSV, TSV or ARFF, and gzipped; - is standard input. The model's default name\n"
        "is the training file's, without its folder, plus .model.",
    .flags = TRAIN_FLAGS,
    .shared_flags = MODEL_FLAGS,
    .computes = true,
    .reads_rows = true,
    .fewest_files = 1,
    .most_files = 2,
};

/* A row that a table left out gets a line too, so that the lines match the file's. */
static void print_residuals(FILE *stream, const plssvm_dataset *data, const double *residuals) {
    const int64_t rows = plssvm_dataset_rows(data);
    const int64_t targets = plssvm_dataset_targets(data);
    for (int64_t line = 0, row = 0; line < plssvm_dataset_table_row(data, rows); line++) {
        const bool kept = plssvm_dataset_table_row(data, row) == line;
        for (int64_t target = 0; target < targets; target++)
            fprintf(stream, "%.9g%c", kept ? residuals[row * targets + target] : NAN,
                    target + 1 < targets ? ' ' : '\n');
        row += kept;
    }
}

static bool write_residuals(program *program, const train_settings *settings,
                            const plssvm_dataset *data, const plssvm_model *model) {
    double *residuals = calloc((size_t)(plssvm_dataset_rows(data) * plssvm_dataset_targets(data)),
                               sizeof *residuals);
    if (!residuals)
        return complain(program, "out of memory for the residuals");
    plssvm_train_options options = settings->options;
    options.huber_threshold = plssvm_model_report(model)->huber_threshold;
    bool success =
        succeeded(program, plssvm_residuals(program->context, data, &options, residuals));
    if (success) {
        memory_text text;
        if (memory_text_open(&text))
            print_residuals(text.stream, data, residuals);
        success = write_printed(program, settings->residuals_path, &text);
    }
    free(residuals);
    return success;
}

static bool read_and_train(program *program, const train_settings *settings, const char *data_path,
                           train_run *run, plssvm_model **model) {
    plssvm_dataset *data = NULL;
    const double began = seconds_now();
    if (!read_rows_to_train(program, settings, data_path, &data)) {
        plssvm_dataset_free(data);
        return false;
    }
    run->seconds_reading = seconds_now() - began;
    run->rows = plssvm_dataset_rows(data);
    run->features = plssvm_dataset_features(data);
    run->nonzeros = plssvm_dataset_nonzeros(data);
    const bool trained =
        succeeded(program, plssvm_train(program->context, data, run->options, model)) &&
        (!settings->residuals_path || write_residuals(program, settings, data, *model));
    plssvm_dataset_free(data);
    run->model = *model;
    return trained;
}

static bool save(program *program, const train_settings *settings, const char *model_path,
                 train_run *run) {
    const char *report_path = settings->report_path;
    const double began = seconds_now();
    if (!write_model(program, run->model, model_path))
        return false;
    run->seconds_writing = seconds_now() - began;
    run->seconds_total = seconds_now() - program->started;
    if (report_path && !write_report(program, report_path, run))
        return false;
    if (!program->quiet)
        print_summary(STREAM_BESIDE(model_path, settings->residuals_path, report_path), run);
    return commit_outputs(program);
}

static bool train(program *program, const train_settings *settings, const char *data_path,
                  const char *model_path) {
    train_run run = {.options = &settings->options};
    plssvm_model *model = NULL;
    const bool success =
        check_outputs(program, 3,
                      (const char *[MAX_FILES]){settings->residuals_path, settings->report_path,
                                                model_path, data_path, settings->weights_path,
                                                settings->groups_path}) &&
        read_and_train(program, settings, data_path, &run, &model) &&
        save(program, settings, model_path, &run);
    if (success)
        note_if_libsvm_cannot_read(program, model);
    plssvm_model_free(model);
    return success;
}

static bool cross_validate(program *program, const train_settings *settings,
                           const plssvm_dataset *data) {
    plssvm_context *context = program->context;
    double *predictions = malloc(
        (size_t)(plssvm_dataset_rows(data) * plssvm_dataset_targets(data)) * sizeof *predictions);
    if (!predictions)
        return complain(program, "out of memory for the predictions");
    plssvm_metrics *metrics = NULL;
    const plssvm_metrics_summary *summary = NULL;
    const plssvm_status status =
        plssvm_cross_validate(context, data, &settings->options, settings->folds, predictions);
    const bool success =
        succeeded(program, status) &&
        succeeded(program, plssvm_metrics_create(context, NULL, PLSSVM_DETAIL_TOTALS, &metrics)) &&
        succeeded(program, plssvm_metrics_add(context, metrics, data, predictions, NULL)) &&
        succeeded(program, plssvm_metrics_summarize(context, metrics, &summary));
    progress_bar_erase(&program->bar);
    /* A search such as svm-grid needs a score of every setting, or it stops. */
    if (success || status == PLSSVM_ERROR_NUMERICAL)
        print_validation(stdout, settings->options.task, summary);
    plssvm_metrics_free(metrics);
    free(predictions);
    return success;
}

static bool run(program *program, train_settings *settings, const char *data_path,
                const char *model_path) {
    if (!settle_train_settings(program, settings) || !program_start(program))
        return false;
    if (settings->folds == 0) {
        char default_path[PATH_MAX];
        return train(program, settings, data_path,
                     model_path ? model_path
                                : default_model_path(data_path, ".model", default_path));
    }
    if (settings->residuals_path)
        return complain(program,
                        "-v trains no model, so it writes no --residuals; run each on its own");
    if (model_path || settings->report_path)
        complain(program, "warning: -v writes no %s",
                 !model_path             ? "report"
                 : settings->report_path ? "model and no report"
                                         : "model");
    plssvm_dataset *data = NULL;
    const bool success = read_rows_to_train(program, settings, data_path, &data) &&
                         cross_validate(program, settings, data);
    plssvm_dataset_free(data);
    return success;
}

int main(int count, char **words) {
    program program = program_named("svm-train");
    train_settings settings = train_settings_for(count);
    if (!settings.class_weights)
        return program_finish(&program, complain(&program, "out of memory"));
    const char *files[2] = {0};
    const parse_result parsed =
        parse_command_line(&program, &TRAIN_COMMAND, words, &settings, files);
    const bool success = parsed == PARSE_RUN
                             ? run(&program, &settings, files[0], output_path(files[1]))
                             : parsed == PARSE_DONE;
    free(settings.class_weights);
    return program_finish(&program, success);
}
