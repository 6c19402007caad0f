/* svm-predict: predicts with a LIBSVM model file. */
#include "common/prediction.h"
#include "common/shared_flags.h"

#include <string.h>
#include <sys/stat.h>

static const flag PREDICT_FLAGS[] = {
    {"-b", "0|1", "write each class's probability too; the model must have them (0)",
     set_probabilities},
    {"--decision-values", NULL, "write the scores too: one for each pair of classes, or class",
     set_decision_values},
    {"--metrics", NULL, "print the confusion matrix, precision, recall, F1 and AUC", set_metrics},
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
    return plssvm_predictor_dataset(job->predictor, piece, job->predictions, job->scores,
                                    job->probabilities);
}

/* Whether another program can read the output before it is complete. */
static bool is_stream(const char *path) {
    struct stat file;
    return strcmp(path, output_path("-")) == 0 ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
}

static bool run(prediction *job, const plssvm_model *model) {
    program *program = job->program;
    job->info = plssvm_model_describe(model);
    job->schema = plssvm_model_schema(model);
    job->predict = predict;
    job->prompt = is_stream(job->files[OUTPUT_FILE]);
    if (program->probabilities && !job->info->probabilities)
        return complain(program, "-b 1: %s has no probabilities; train it with -b 1",
                        job->files[MODEL_FILE]);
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
    prediction job = {.program = &program};
    const parse_result parsed =
        parse_command_line(&program, &PREDICT_COMMAND, words, &job, job.files);
    if (parsed != PARSE_RUN)
        return program_finish(&program, parsed == PARSE_DONE);
    plssvm_model *model = NULL;
    const bool success =
        prediction_start(&job) &&
        succeeded(&program, plssvm_model_load(program.context, job.files[MODEL_FILE], &model)) &&
        run(&job, model);
    prediction_free(&job);
    plssvm_model_free(model);
    return program_finish(&program, success);
}
