/* svm-predict: predicts with a LIBSVM model file. */
#include "common/prediction.h"
#include "common/shared_flags.h"
#include "svm/prediction_page.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct svm_prediction {
    prediction job;
    plssvm_error_bars *bars;
    prediction_sample *sample;
} svm_prediction;

static bool set_interval(const argument *argument, void *settings) {
    double *level = &((prediction *)settings)->level;
    return (is_number(argument->value, level) && *level > 0 && *level < 1) ||
           refuse_value(argument, "a share between 0 and 1, such as 0.9");
}

static bool set_deviation(const argument *argument, void *settings) {
    (void)argument;
    return ((prediction *)settings)->shows_deviations = true;
}

static bool set_html(const argument *argument, void *settings) {
    ((prediction *)settings)->other_output = output_path(argument->value);
    return true;
}

static const flag PREDICT_FLAGS[] = {
    {"-b", "0|1", "write each class's probability too; the model must have them (0)",
     set_probabilities},
    {"--decision-values", NULL, "write the scores too: one for each pair of classes, or class",
     set_decision_values},
    {"--interval", "LEVEL",
     "write the ends of a regression's intervals too; it needs svm-train -b 1", set_interval},
    {"--deviation", NULL, "write the Gaussian process's deviation too; likewise", set_deviation},
    {"--metrics", NULL,
     "print the confusion matrix, precision, recall, F1 and AUC; or RMSE, MAE and R2", set_metrics},
    {"--html", "FILE", "draw the predictions against the labels", set_html},
    {0},
};

static const command PREDICT_COMMAND = {
    .purpose = "predict with a support vector machine",
    .usage = "[options] test_file model_file output_file",
    .summary = "Writes one prediction a line, and prints the score if the rows have labels.\n"
               "The test file may be CSV, TSV or ARFF, and gzipped; - is standard input.\n"
               "An output whose name ends in .csv is a table with a header.",
    .flags = PREDICT_FLAGS,
    .computes = true,
    .reads_rows = true,
    .fewest_files = 3,
    .most_files = 3,
};

static plssvm_status predict(const prediction *job, const plssvm_dataset *piece) {
    plssvm_context *context = job->program->context;
    const plssvm_error_bars *bars = ((const svm_prediction *)job)->bars;
    plssvm_status status =
        job->info->scheme == PLSSVM_SCHEME_TARGETS
            ? plssvm_predictor_dataset(job->predictor, piece, NULL, job->predictions, NULL)
            : plssvm_predictor_dataset(job->predictor, piece, job->predictions, job->scores,
                                       job->probabilities);
    if (status == PLSSVM_OK && job->half_widths)
        status = plssvm_error_bars_intervals(context, bars, piece, job->level, job->half_widths);
    if (status == PLSSVM_OK && job->deviations)
        status = plssvm_error_bars_deviations(context, bars, piece, job->deviations);
    return status;
}

static bool sample_piece(const prediction *job, const plssvm_dataset *piece) {
    return prediction_sample_add(((const svm_prediction *)job)->sample, job, piece);
}

static bool write_page(const prediction *job, const plssvm_metrics_summary *summary) {
    const svm_prediction *svm = (const svm_prediction *)job;
    memory_text text;
    if (memory_text_open(&text))
        print_prediction_page(text.stream, job, summary, svm->sample);
    return write_printed(job->program, job->other_output, &text);
}

static bool prepare_page(prediction *job) {
    if (!job->other_output)
        return true;
    job->observe = sample_piece;
    job->finish = write_page;
    return check_output(job->program, job->other_output,
                        (const char *[]){job->files[TEST_FILE], job->files[MODEL_FILE],
                                         job->files[OUTPUT_FILE], NULL});
}

static bool prepare_error_bars(svm_prediction *svm, const plssvm_model *model) {
    const prediction *job = &svm->job;
    program *program = job->program;
    const char *flag = job->level > 0 ? "--interval" : "--deviation";
    if (job->level == 0 && !job->shows_deviations)
        return true;
    if (job->info->task != PLSSVM_TASK_REGRESSION)
        return complain(program, "%s: %s is no regression", flag, job->files[MODEL_FILE]);
    if (!job->info->error_bars)
        return complain(program, "%s: %s has no error bars; train it with -b 1", flag,
                        job->files[MODEL_FILE]);
    return succeeded(program, plssvm_error_bars_create(program->context, model, NULL, &svm->bars));
}

/* Whether another program can read the output before it is complete. */
static bool is_stream(const char *path) {
    struct stat file;
    return strcmp(path, output_path("-")) == 0 ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
}

static bool run(svm_prediction *svm, const plssvm_model *model) {
    prediction *job = &svm->job;
    program *program = job->program;
    job->info = plssvm_model_describe(model);
    job->schema = plssvm_model_schema(model);
    job->predict = predict;
    job->prompt = is_stream(job->files[OUTPUT_FILE]);
    if (program->probabilities && !job->info->probabilities)
        return complain(program, "-b 1: %s has no probabilities; train it with -b 1",
                        job->files[MODEL_FILE]);
    if (!prepare_error_bars(svm, model))
        return false;
    plssvm_predict_options options = plssvm_predict_defaults();
    options.precision = program->precision;
    plssvm_predictor *predictor;
    if (!succeeded(program, plssvm_predictor_create(program->context, model, &options, &predictor)))
        return false;
    job->predictor = predictor;
    const bool success =
        succeeded(program, plssvm_metrics_create(program->context, model, prediction_detail(job),
                                                 &job->metrics)) &&
        prediction_run(job);
    plssvm_predictor_free(predictor);
    return success;
}

int main(int count, char **words) {
    (void)count;
    program program = program_named("svm-predict");
    prediction_sample sample = {0};
    svm_prediction svm = {.job = {.program = &program}, .sample = &sample};
    prediction *job = &svm.job;
    const parse_result parsed =
        parse_command_line(&program, &PREDICT_COMMAND, words, &svm, job->files);
    if (parsed != PARSE_RUN)
        return program_finish(&program, parsed == PARSE_DONE);
    plssvm_model *model = NULL;
    const bool success =
        prediction_start(job) && prepare_page(job) &&
        succeeded(&program, plssvm_model_load(program.context, job->files[MODEL_FILE], &model)) &&
        run(&svm, model);
    prediction_free(job);
    free(sample.rows);
    plssvm_error_bars_free(svm.bars);
    plssvm_model_free(model);
    return program_finish(&program, success);
}
