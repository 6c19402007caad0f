/* svm-predict: predicts the rows of a LIBSVM data file, and scores them if they have labels. */
#include "command_line.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { TEST_FILE, MODEL_FILE, OUTPUT_FILE };

static const flag NO_FLAGS[] = {{0}};

static const command PREDICT_COMMAND = {
    .usage = "[options] test_file model_file output_file",
    .summary = "Writes one prediction a line, and prints the score if the rows have labels.\n"
               "The test file may be gzipped; - is standard input.",
    .flags = NO_FLAGS,
    .fewest_files = 3,
    .most_files = 3,
};

static void print_accuracy(FILE *stream, int64_t rows, const double *predicted,
                           const double *labels) {
    int64_t correct = 0;
    for (int64_t row = 0; row < rows; row++)
        correct += predicted[row] == labels[row];
    fprintf(stream, "Accuracy = %g%% (%" PRId64 "/%" PRId64 ") (classification)\n",
            (double)correct / (double)rows * 100, correct, rows);
}

static void warn_of_odd_labels(program *program, int64_t rows, const double *labels) {
    int64_t row = 0;
    while (row < rows && labels[row] == floor(labels[row]))
        row++;
    if (row < rows)
        complain(program,
                 "warning: the label of row %" PRId64
                 " reads as %g, which is not a class; such rows count as wrong",
                 row + 1, labels[row]);
}

static void print_errors(FILE *stream, int64_t rows, const double *predicted,
                         const double *targets) {
    double predicted_mean = 0;
    double target_mean = 0;
    for (int64_t row = 0; row < rows; row++) {
        predicted_mean += predicted[row] / (double)rows;
        target_mean += targets[row] / (double)rows;
    }
    double errors = 0;
    double covariance = 0;
    double predicted_variance = 0;
    double target_variance = 0;
    for (int64_t row = 0; row < rows; row++) {
        const double prediction = predicted[row] - predicted_mean;
        const double target = targets[row] - target_mean;
        errors += (predicted[row] - targets[row]) * (predicted[row] - targets[row]);
        covariance += prediction * target;
        predicted_variance += prediction * prediction;
        target_variance += target * target;
    }
    fprintf(stream, "Mean squared error = %g (regression)\n", errors / (double)rows);
    fprintf(stream, "Squared correlation coefficient = %g (regression)\n",
            covariance / predicted_variance * (covariance / target_variance));
}

static bool write_predictions(program *program, const char *path, int64_t rows,
                              const double *predicted) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool printed = stream != NULL;
    for (int64_t row = 0; printed && row < rows; row++)
        printed = fprintf(stream, "%.17g\n", predicted[row]) > 0;
    printed = stream && fclose(stream) == 0 && printed;
    const bool written = printed ? write_output(program, path, text, size)
                                 : complain(program, "out of memory while writing %s", path);
    free(text);
    return written;
}

static bool predict(program *program, const plssvm_model *model, const plssvm_dataset *data,
                    const char *path) {
    const int64_t rows = plssvm_dataset_rows(data);
    const double *labels = plssvm_dataset_labels(data);
    plssvm_predict_options options = plssvm_predict_defaults();
    options.precision = program->precision;
    double *predicted = malloc((size_t)rows * sizeof *predicted);
    if (!predicted)
        return complain(program, "out of memory for %" PRId64 " predictions", rows);
    const bool success =
        succeeded(program, plssvm_predict(program->context, model, data, &options, predicted)) &&
        write_predictions(program, path, rows, predicted);
    const bool classes = plssvm_model_describe(model)->task == PLSSVM_TASK_CLASSIFICATION;
    if (success && labels && classes)
        warn_of_odd_labels(program, rows, labels);
    if (success && labels && !program->quiet) {
        if (classes)
            print_accuracy(stream_beside(path), rows, predicted, labels);
        else
            print_errors(stream_beside(path), rows, predicted, labels);
    }
    free(predicted);
    return success;
}

int main(int count, char **words) {
    (void)count;
    program program = program_named("svm-predict");
    const char *files[MAX_FILES] = {0};
    const parse_result parsed = parse_command_line(&program, &PREDICT_COMMAND, words, NULL, files);
    if (parsed != PARSE_RUN)
        return program_finish(&program, parsed == PARSE_DONE);

    plssvm_model *model = NULL;
    plssvm_dataset *data = NULL;
    const bool success =
        program_start(&program) &&
        check_output(&program, files[OUTPUT_FILE],
                     (const char *[]){files[TEST_FILE], files[MODEL_FILE], NULL}) &&
        succeeded(&program, plssvm_model_load(program.context, files[MODEL_FILE], &model)) &&
        succeeded(&program, plssvm_dataset_read(program.context, files[TEST_FILE], &data)) &&
        predict(&program, model, data, files[OUTPUT_FILE]);
    plssvm_dataset_free(data);
    plssvm_model_free(model);
    return program_finish(&program, success);
}
