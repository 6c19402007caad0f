/* svm-predict: predicts the rows of a data file a piece at a time, and scores them if they have
 * labels. */
#include "scores.h"
#include "shared_flags.h"

#include <stdlib.h>

enum { TEST_FILE, MODEL_FILE, OUTPUT_FILE };

/* A piece must repay sending the model to the device again, so a large model gets larger ones. */
enum {
    PIECE_ROWS = 1 << 17,
    PIECE_RESULTS = 1 << 21,
    PIECE_NONZEROS = 1 << 21,
    NONZEROS_PER_VECTOR = 128,
};

typedef struct predict_job {
    bool decision_values;
    bool by_class;

    program *program;
    const plssvm_model *model;
    const plssvm_model_info *info;
    plssvm_reader *reader;
    plssvm_output *output; /* NULL until the first piece is written */
    plssvm_metrics *metrics;

    /* Of a piece. The last two are NULL unless they are needed. */
    double *predictions;
    double *scores;
    double *probabilities;
} predict_job;

static bool set_decision_values(const argument *argument, void *settings) {
    (void)argument;
    return ((predict_job *)settings)->decision_values = true;
}

static bool set_metrics(const argument *argument, void *settings) {
    (void)argument;
    return ((predict_job *)settings)->by_class = true;
}

static const flag PREDICT_FLAGS[] = {
    {"-b", "0|1", "write each class's probability too; the model must have them (0)",
     set_probabilities},
    {"--decision-values", NULL, "write the scores too: one for each pair of classes, or class",
     set_decision_values},
    {"--metrics", NULL, "print the confusion matrix, precision, recall, F1 and AUC", set_metrics},
    {0},
};

static const command PREDICT_COMMAND = {
    .usage = "[options] test_file model_file output_file",
    .summary = "Writes one prediction a line, and prints the score if the rows have labels.\n"
               "The test file may be ARFF, and gzipped; - is standard input.",
    .flags = PREDICT_FLAGS,
    .computes = true,
    .fewest_files = 3,
    .most_files = 3,
};

static void print_heading(FILE *stream, const predict_job *job) {
    char room[LABEL_SIZE];
    if (job->probabilities && job->info->task == PLSSVM_TASK_NOVELTY) {
        fputs("label normal outlier\n", stream);
        return;
    }
    fputs("labels", stream);
    for (int64_t index = 0; index < job->info->classes; index++)
        fprintf(stream, " %s", label_text(job->info, index, room));
    fputc('\n', stream);
}

static void print_rows(FILE *stream, const predict_job *job, int64_t rows) {
    const plssvm_model_info *info = job->info;
    const bool shows_scores = job->decision_values && info->classes > 0;
    const double *values = shows_scores ? job->scores : job->probabilities;
    const int64_t width = shows_scores ? info->scores : info->classes;
    char room[LABEL_SIZE];
    if (values && !job->output)
        print_heading(stream, job);
    for (int64_t row = 0; row < rows; row++) {
        int64_t index = 0;
        while (index < info->classes && info->labels[index] != job->predictions[row])
            index++;
        if (info->classes > 0)
            fputs(label_text(info, index, room), stream);
        else
            fprintf(stream, "%.17g", job->predictions[row]);
        for (int64_t i = 0; values && i < width; i++)
            fprintf(stream, " %g", values[row * width + i]);
        fputc('\n', stream);
    }
}

static bool write_piece(predict_job *job, const char *path, int64_t rows) {
    program *program = job->program;
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    bool printed = stream != NULL;
    if (printed) {
        print_rows(stream, job, rows);
        printed = !ferror(stream);
        printed &= fclose(stream) == 0;
    }
    progress_bar_erase(&program->bar);
    defer_signals();
    const bool written =
        (printed || complain(program, "out of memory while writing %s", path)) &&
        (job->output ||
         succeeded(program, plssvm_output_open(program->context, path, &job->output))) &&
        succeeded(program, plssvm_output_write(program->context, job->output, text, size));
    free(text);
    return written;
}

static bool predict_pieces(predict_job *job, const char *path) {
    program *program = job->program;
    plssvm_context *context = program->context;
    plssvm_predict_options options = plssvm_predict_defaults();
    options.precision = program->precision;
    for (bool success = true; success;) {
        plssvm_dataset *piece = NULL;
        if (!succeeded(program, plssvm_reader_next(context, job->reader, &piece)))
            break;
        if (!piece)
            return succeeded(program, plssvm_output_commit(context, job->output));
        success = succeeded(program, plssvm_predict_all(context, job->model, piece, &options,
                                                        job->predictions, job->scores,
                                                        job->probabilities)) &&
                  succeeded(program, plssvm_metrics_add(context, job->metrics, piece,
                                                        job->predictions, job->scores)) &&
                  write_piece(job, path, plssvm_dataset_rows(piece));
        plssvm_dataset_free(piece);
    }
    return false;
}

static bool prepare(predict_job *job, const char *const *files) {
    program *program = job->program;
    const plssvm_model_info *info = job->info = plssvm_model_describe(job->model);
    if (program->probabilities && !info->probabilities)
        return complain(program, "-b 1: %s has no probabilities; train it with -b 1",
                        files[MODEL_FILE]);
    const bool scores = job->decision_values || job->by_class;
    const bool probabilities = program->probabilities && info->classes > 0;
    const int64_t results = 1 + scores * info->scores + probabilities * info->classes;

    plssvm_reader_options options = plssvm_reader_defaults();
    const int64_t rows = PIECE_RESULTS / results + 1;
    const int64_t nonzeros = NONZEROS_PER_VECTOR * info->vectors;
    options.piece_rows = rows < PIECE_ROWS ? rows : PIECE_ROWS;
    options.piece_nonzeros = nonzeros > PIECE_NONZEROS ? nonzeros : PIECE_NONZEROS;
    options.labels = info->names ? PLSSVM_LABELS_TEXT : program->labels;

    job->predictions = malloc((size_t)(options.piece_rows * results) * sizeof(double));
    if (!job->predictions)
        return complain(program, "out of memory for the predictions");
    job->scores = scores ? job->predictions + options.piece_rows : NULL;
    job->probabilities =
        probabilities ? job->predictions + options.piece_rows * (results - info->classes) : NULL;
    const plssvm_detail detail = job->by_class ? PLSSVM_DETAIL_CLASSES : PLSSVM_DETAIL_TOTALS;
    return succeeded(program,
                     plssvm_metrics_create(program->context, job->model, detail, &job->metrics)) &&
           succeeded(program, plssvm_reader_open(program->context, files[TEST_FILE], &options,
                                                 &job->reader));
}

static bool print_results(const predict_job *job, FILE *stream) {
    program *program = job->program;
    const plssvm_model_info *info = job->info;
    const plssvm_metrics_summary *summary;
    if (!succeeded(program, plssvm_metrics_summarize(program->context, job->metrics, &summary)))
        return false;
    progress_bar_erase(&program->bar);
    /* These are LIBSVM's lines, which scripts may look for. */
    if (program->probabilities && info->classes == 0 && !program->quiet)
        fprintf(stream,
                "Prob. model for test data: target value = predicted value + z,\n"
                "z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=%g\n",
                info->error_scale);
    if (summary->rows > 0 && (!program->quiet || job->by_class))
        print_score(stream, info->task, summary);
    if (summary->rows > 0 && summary->classes > 0)
        print_classes(stream, info, summary);
    if (summary->rows == 0 && job->by_class)
        complain(program, "warning: --metrics has nothing to show, since the rows have no labels");
    return true;
}

int main(int count, char **words) {
    (void)count;
    program program = program_named("svm-predict");
    predict_job job = {.program = &program};
    const char *files[MAX_FILES] = {0};
    const parse_result parsed = parse_command_line(&program, &PREDICT_COMMAND, words, &job, files);
    if (parsed != PARSE_RUN)
        return program_finish(&program, parsed == PARSE_DONE);
    if (program.probabilities && job.decision_values)
        return program_finish(
            &program,
            complain(&program, "-b 1 and --decision-values fill the same columns; choose one"));

    files[OUTPUT_FILE] = output_path(files[OUTPUT_FILE]);
    plssvm_model *model = NULL;
    bool success =
        program_start(&program) &&
        check_output(&program, files[OUTPUT_FILE],
                     (const char *[]){files[TEST_FILE], files[MODEL_FILE], NULL}) &&
        succeeded(&program, plssvm_model_load(program.context, files[MODEL_FILE], &model));
    job.model = model;
    success = success && prepare(&job, files) && predict_pieces(&job, files[OUTPUT_FILE]) &&
              print_results(&job, stream_beside(files[OUTPUT_FILE]));
    plssvm_output_free(job.output);
    plssvm_reader_free(job.reader);
    plssvm_metrics_free(job.metrics);
    plssvm_model_free(model);
    free(job.predictions);
    return program_finish(&program, success);
}
