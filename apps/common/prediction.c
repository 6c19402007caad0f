#include "common/prediction.h"

#include "common/prediction_file.h"
#include "common/scores.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each piece takes a pass over all the vectors, so a large model gets larger pieces. */
enum { NONZEROS_PER_VECTOR = 128 };

bool set_decision_values(const argument *argument, void *settings) {
    (void)argument;
    return ((prediction *)settings)->decision_values = true;
}

bool set_metrics(const argument *argument, void *settings) {
    (void)argument;
    return ((prediction *)settings)->shows_metrics = true;
}

bool prediction_start(prediction *job) {
    program *program = job->program;
    const char **files = job->files;
    if (program->probabilities && job->decision_values)
        return complain(program, "-b 1 and --decision-values fill the same columns; choose one");
    files[OUTPUT_FILE] = output_path(files[OUTPUT_FILE]);
    return program_start(program) &&
           check_output(program, files[OUTPUT_FILE],
                        (const char *[]){files[TEST_FILE], files[MODEL_FILE], NULL});
}

int64_t prediction_open_rows(prediction *job, int64_t results) {
    program *program = job->program;
    plssvm_reader_options options = program->reading;
    const int64_t rows = PIECE_RESULTS / results + 1;
    const int64_t nonzeros = NONZEROS_PER_VECTOR * job->info->vectors;
    options.piece_rows = rows < PIECE_ROWS ? rows : PIECE_ROWS;
    options.piece_nonzeros = nonzeros > PIECE_NONZEROS ? nonzeros : PIECE_NONZEROS;
    options.prompt = job->prompt;
    options.schema = job->schema;
    if (job->info->names)
        options.labels = PLSSVM_LABELS_TEXT;
    else if (job->info->classes == 0 && options.labels == PLSSVM_LABELS_AUTO)
        options.labels = PLSSVM_LABELS_QUANTITIES;
    const plssvm_status status =
        plssvm_reader_open(program->context, job->files[TEST_FILE], &options, &job->reader);
    return succeeded(program, status) ? options.piece_rows : 0;
}

bool prediction_open_output(prediction *job) {
    progress_bar_erase(&job->program->bar);
    if (!job->output)
        job->output = open_output(job->program, job->files[OUTPUT_FILE]);
    return job->output != NULL;
}

static bool write_piece(prediction *job, int64_t rows) {
    program *program = job->program;
    memory_text text;
    if (memory_text_open(&text))
        print_predictions(text.stream, job, rows);
    const bool written =
        memory_text_close(program, &text, job->files[OUTPUT_FILE]) && prediction_open_output(job) &&
        succeeded(program,
                  plssvm_output_write(program->context, job->output, text.bytes, text.size));
    memory_text_free(&text);
    return written;
}

static bool predict_pieces(prediction *job) {
    program *program = job->program;
    plssvm_context *context = program->context;
    for (bool success = true; success;) {
        plssvm_dataset *piece = NULL;
        if (!succeeded(program, plssvm_reader_next(context, job->reader, &piece)))
            break;
        if (!piece)
            return true;
        success = succeeded(program, job->predict(job, piece)) &&
                  succeeded(program, plssvm_metrics_add(context, job->metrics, piece,
                                                        job->predictions, job->scores)) &&
                  (!job->observe || job->observe(job, piece)) &&
                  write_piece(job, plssvm_dataset_rows(piece));
        plssvm_dataset_free(piece);
    }
    return false;
}

static bool prepare(prediction *job) {
    const plssvm_model_info *info = job->info;
    const int64_t targets = target_count(info);
    const bool scores =
        info->classes > 0 && (job->decision_values || job->shows_metrics || job->finish);
    const struct {
        double **array;
        int64_t width;
    } parts[] = {{&job->predictions, targets},
                 {&job->half_widths, job->level > 0 ? targets : 0},
                 {&job->deviations, job->shows_deviations ? targets : 0},
                 {&job->scores, scores ? info->scores : 0},
                 {&job->probabilities, job->program->probabilities ? info->classes : 0}};
    enum { PARTS = sizeof parts / sizeof parts[0] };
    int64_t results = 0;
    for (int i = 0; i < PARTS; i++)
        results += parts[i].width;
    const int64_t rows = prediction_open_rows(job, results);
    if (rows == 0)
        return false;
    double *next = malloc((size_t)(rows * results) * sizeof(double));
    if (!next)
        return complain(job->program, "out of memory for the predictions");
    job->predictions = next;
    for (int i = 1; i < PARTS; i++) {
        next += rows * parts[i - 1].width;
        *parts[i].array = parts[i].width > 0 ? next : NULL;
    }
    return true;
}

static bool print_results(const prediction *job, FILE *stream) {
    program *program = job->program;
    const plssvm_model_info *info = job->info;
    const plssvm_metrics_summary *summary;
    if (!succeeded(program, plssvm_metrics_summarize(program->context, job->metrics, &summary)))
        return false;
    progress_bar_erase(&program->bar);
    /* These are LIBSVM's lines, which scripts may look for. */
    if (program->probabilities && info->classes == 0 && target_count(info) == 1 && !program->quiet)
        fprintf(stream,
                "Prob. model for test data: target value = predicted value + z,\n"
                "z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma=%g\n",
                info->error_scale);
    if (summary->rows > 0 && (!program->quiet || job->shows_metrics))
        print_score(stream, info->task, summary);
    if (summary->rows > 0 && job->shows_metrics && info->classes > 0)
        print_classes(stream, info, summary);
    else if (summary->rows > 0 && job->shows_metrics)
        print_targets(stream, info, job->schema, summary);
    if (summary->rows == 0 && (job->shows_metrics || job->other_output))
        complain(program, "warning: %s has nothing to show, since %s",
                 job->shows_metrics ? "--metrics" : "--html",
                 target_count(info) > 1 ? "no row has all of its labels"
                                        : "the rows have no labels");
    const int64_t checked = plssvm_context_verification(program->context)->rows;
    if (checked > 0 && !program->quiet)
        fprintf(stderr, "%" PRId64 " rows checked on the CPU\n", checked);
    return !job->finish || job->finish(job, summary);
}

bool prediction_run(prediction *job) {
    return prepare(job) && predict_pieces(job) &&
           print_results(job, STREAM_BESIDE(job->other_output, job->files[OUTPUT_FILE])) &&
           commit_outputs(job->program);
}

void prediction_free(prediction *job) {
    plssvm_reader_free(job->reader);
    plssvm_metrics_free(job->metrics);
    free(job->predictions);
}
