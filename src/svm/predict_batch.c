#include "svm/predict_batch.h"

#include "core/parallel.h"
#include "core/vector.h"
#include "svm/results.h"
#include "svm/verify_scores.h"

/* With scores as accurate as a caller may see them, probabilities this far apart are in order. */
static const double PROBABILITY_MARGIN = 0.005;

/* A job this small takes milliseconds, so it is done in double from the start. */
static const double SMALL_JOB_OPERATIONS = 2e8;

/* Roughly what a CPU's tile spends on each non-zero of a vector, and on each kernel value. */
enum { NONZERO_OPERATIONS = 3, ENTRY_OPERATIONS = 30 };

/* Rows are scored a chunk at a time, to bound the memory. */
enum { CHUNK_BYTES = 128 << 20, CHUNK_ROWS = 1 << 17 };

typedef struct row_list {
    int64_t *rows;
    int64_t count;
} row_list;

typedef struct batch_prediction {
    plssvm_predictor *predictor;
    const plssvm_dataset *dataset;
    const double *norms;
    const prediction_request *request;
    device_scorers *scorers;
    verifier *verifier; /* NULL on the CPU, and for a call that is not checked */
    double float_limit; /* rows whose row_rounding() is at most this start in float; 0 for none */

    /* The chunk, and which of its rows wait to be scored in each way. */
    span chunk;
    row_list for_float;
    row_list for_double;
    row_list alone;
    double *scores;
    pool pool;
} batch_prediction;

double prediction_operations(const plssvm_model *model, int64_t rows) {
    if (!kernel_is_formed(model->info.kernel))
        return 0;
    return (double)rows *
           (NONZERO_OPERATIONS * (double)csr_nonzeros(&model->vectors) +
            (double)model->vectors.rows * (ENTRY_OPERATIONS + 2 * (double)model->width));
}

static void append(row_list *list, int64_t row) {
    list->rows[list->count++] = row;
}

static double rounding_of(const batch_prediction *job, int64_t row) {
    return row_rounding(&job->predictor->space, job->norms[row]);
}

/* Copies the scores of the i-th of `count` rows that a scorer has scored to the workspace. */
static void load_scores(const batch_prediction *job, int64_t i, int64_t count) {
    for (int64_t score = 0; score < job->predictor->model->info.scores; score++)
        job->predictor->scores[score] = job->scores[score * count + i];
}

/* Scores the rows, and has the host check a GPU. `errors` and `within` are verify_scores()'s. */
static plssvm_status score_list(const batch_prediction *job, scorer *scorer, const row_list *list,
                                const score_errors *errors, bool *within) {
    const scored_rows rows = {scorer,      &job->dataset->rows, list->rows,
                              list->count, job->scores,         job->norms};
    *within = true;
    TRY(scorer_run(scorer, rows.source, list->rows, list->count, job->scores));
    return job->verifier ? verify_scores(job->verifier, &rows, errors, within) : PLSSVM_OK;
}

static bool write_if_float_suffices(const batch_prediction *job, int64_t row) {
    const plssvm_predictor *predictor = job->predictor;
    const int64_t scores = predictor->model->info.scores;
    const double rounding = rounding_of(job, row);
    for (int64_t score = 0; score < scores; score++)
        predictor->errors[score] = float_score_error(&job->scorers->errors, score, rounding);
    return all_finite(scores, predictor->scores) &&
           results_write_if_certain(predictor, job->request, row, predictor->errors,
                                    PROBABILITY_MARGIN);
}

static plssvm_status score_in_float(batch_prediction *job) {
    device_scorers *scorers = job->scorers;
    const row_list *list = &job->for_float;
    const bool is_final = job->predictor->precision == PLSSVM_PRECISION_FLOAT;
    bool within;
    TRY(score_list(job, &scorers->in_float, list, is_final ? NULL : &scorers->errors, &within));
    for (int64_t i = 0; i < list->count; i++) {
        load_scores(job, i, list->count);
        if (is_final)
            TRY(results_write(job->predictor, job->request, job->dataset, list->rows[i]));
        else if (!within || !write_if_float_suffices(job, list->rows[i]))
            append(&job->for_double, list->rows[i]);
    }
    return PLSSVM_OK;
}

/* The magnitudes, which are `stride` apart, are as for double_score_error(). */
static bool write_unless_tied(const batch_prediction *job, int64_t row, const double *magnitudes,
                              int64_t stride) {
    const plssvm_predictor *predictor = job->predictor;
    const plssvm_model *model = predictor->model;
    if (!job->request->labels)
        return results_write_if_certain(predictor, job->request, row, NULL, 0);
    const double unit_error = double_score_error(model, rounding_of(job, row));
    double margin = 0;
    for (int64_t score = 0; score < model->info.scores; score++) {
        predictor->errors[score] =
            unit_error * magnitudes[score * stride] +
            (predictor->prepared->reach > 0 ? job->scorers->errors.floors[score] : 0);
        if (job->request->probabilities && model->slopes)
            margin += fabs(model->slopes[score]) * predictor->errors[score];
    }
    return results_write_if_certain(predictor, job->request, row, predictor->errors, margin);
}

/* Where a radial kernel's values are tiny, as for unscaled rows, so are the scores and their
 * errors, and every row can look like a tie. One more product finds the true size of the terms.
 * The rows' scores are the first of the `count` in the batch's array. */
static plssvm_status rule_out_false_ties(batch_prediction *job, const row_list *ties,
                                         int64_t count) {
    const prepared_model *prepared = job->predictor->prepared;
    const plssvm_model *model = prepared->model;
    pool pool = {.monitor = job->pool.monitor};
    double *sizes = TAKE(&pool, double, model->vectors.rows * model->width);
    double *magnitudes = TAKE(&pool, double, ties->count * model->info.scores);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    for (int64_t i = 0; i < model->vectors.rows * model->width; i++)
        sizes[i] = fabs(prepared->coefficients[i]);
    TRY_OR_CLEAN(scorer_sum(&job->scorers->in_double, sizes, &job->dataset->rows, ties->rows,
                            ties->count, magnitudes));
    for (int64_t i = 0; i < ties->count; i++) {
        load_scores(job, i, count);
        if (!write_unless_tied(job, ties->rows[i], magnitudes + i, ties->count))
            append(&job->alone, ties->rows[i]);
    }
cleanup:
    pool_free(&pool);
    return status;
}

static plssvm_status score_in_double(batch_prediction *job) {
    const plssvm_predictor *predictor = job->predictor;
    const row_list list = job->for_double;
    row_list ties = {list.rows, 0}; /* they and their scores move to the front */
    bool within;
    TRY(score_list(job, &job->scorers->in_double, &list, NULL, &within));
    for (int64_t i = 0; i < list.count; i++) {
        load_scores(job, i, list.count);
        TRY(results_check(predictor, job->dataset, list.rows[i]));
        if (write_unless_tied(job, list.rows[i], job->scorers->errors.magnitudes, 1))
            continue;
        for (int64_t score = 0; score < predictor->model->info.scores; score++)
            job->scores[score * list.count + ties.count] = predictor->scores[score];
        append(predictor->space.radial ? &ties : &job->alone, list.rows[i]);
    }
    return ties.count > 0 ? rule_out_false_ties(job, &ties, list.count) : PLSSVM_OK;
}

static plssvm_status score_alone(batch_prediction *job) {
    plssvm_predictor *predictor = job->predictor;
    TRY(row_scorer_start(&predictor->row_scorer, predictor->prepared, predictor->context->host,
                         &predictor->space));
    for (int64_t i = 0; i < job->alone.count; i++) {
        const int64_t row = job->alone.rows[i];
        row_scorer_run(&predictor->row_scorer, &job->dataset->rows, row, job->norms[row],
                       predictor->scores);
        TRY(results_write(predictor, job->request, job->dataset, row));
        TRY(monitor_check(job->pool.monitor));
    }
    return PLSSVM_OK;
}

static bool starts_in_float(const batch_prediction *job, int64_t row) {
    return job->float_limit > 0 && fits_float(&job->predictor->space, job->norms[row]) &&
           rounding_of(job, row) <= job->float_limit;
}

/* Says which of the chunk's rows, counted from its start, the next step accounts for. */
static void begin_step(const batch_prediction *job, int64_t from, int64_t to) {
    const double rows = (double)job->dataset->rows.rows;
    monitor_step(job->pool.monitor, (double)(job->chunk.first + from) / rows,
                 (double)(job->chunk.first + to) / rows);
}

static plssvm_status score_by_kernel(batch_prediction *job) {
    const plssvm_predictor *predictor = job->predictor;
    job->for_float.count = job->for_double.count = job->alone.count = 0;
    for (int64_t row = job->chunk.first; row < job->chunk.first + job->chunk.count; row++)
        if (is_out_of_reach(predictor->prepared, job->norms[row]))
            append(&job->alone, row);
        else if (starts_in_float(job, row))
            append(&job->for_float, row);
        else
            append(&job->for_double, row);
    begin_step(job, 0, job->for_float.count);
    if (job->for_float.count > 0)
        TRY(score_in_float(job));
    begin_step(job, job->for_float.count, job->chunk.count);
    if (job->for_double.count > 0)
        TRY(score_in_double(job));
    return job->alone.count > 0 ? score_alone(job) : PLSSVM_OK;
}

static void weigh_rows(void *shared, span part) {
    const batch_prediction *job = shared;
    const plssvm_predictor *predictor = job->predictor;
    for (int64_t i = part.first; i < part.first + part.count; i++)
        linear_weights_score(&predictor->prepared->weights, predictor->model, &predictor->space,
                             &job->dataset->rows, job->chunk.first + i,
                             job->scores + i * predictor->model->info.scores);
}

/* The host reads the rows where they are, since sending them to a GPU would take longer. */
static plssvm_status score_by_weights(batch_prediction *job) {
    const plssvm_predictor *predictor = job->predictor;
    const int64_t scores = predictor->model->info.scores;
    const int64_t *starts = job->dataset->rows.starts + job->chunk.first;
    begin_step(job, 0, job->chunk.count);
    TRY(parallel_pass(job->pool.monitor, predictor->context->options.threads, job->chunk.count,
                      (starts[job->chunk.count] - starts[0]) * scores, weigh_rows, job));
    for (int64_t i = 0; i < job->chunk.count; i++) {
        copy_vector(scores, job->scores + i * scores, predictor->scores);
        TRY(results_write(predictor, job->request, job->dataset, job->chunk.first + i));
    }
    return monitor_poll(job->pool.monitor, 1);
}

static plssvm_status score_chunks(batch_prediction *job) {
    const plssvm_predictor *predictor = job->predictor;
    const int64_t rows = job->dataset->rows.rows;
    const int64_t chunks = divide_up(rows, job->scorers->most_rows);
    const int64_t chunk_rows = divide_up(rows, chunks);
    job->for_float.rows = TAKE(&job->pool, int64_t, chunk_rows);
    job->for_double.rows = TAKE(&job->pool, int64_t, chunk_rows);
    job->alone.rows = TAKE(&job->pool, int64_t, chunk_rows);
    job->scores = TAKE(&job->pool, double, chunk_rows * predictor->model->info.scores);
    TRY(job->pool.status);
    for (int64_t index = 0; index < chunks; index++) {
        job->chunk = piece_of(rows, chunk_rows, index);
        TRY(predictor->prepared->weights.values ? score_by_weights(job) : score_by_kernel(job));
    }
    return PLSSVM_OK;
}

static plssvm_status start_scorers(plssvm_predictor *predictor, device *device,
                                   device_scorers *scorers) {
    plssvm_context *context = predictor->context;
    prepared_model *prepared = predictor->prepared;
    const plssvm_model *model = predictor->model;
    int64_t packed_bytes = 0;
    scorers->pool.monitor = &context->monitor;
    if (!prepared->weights.values) {
        scorers->in_float =
            (scorer){prepared, .packing = prepared_model_packing(prepared, device,
                                                                 &predictor->space, REAL_FLOAT)};
        scorers->in_double =
            (scorer){prepared, .packing = prepared_model_packing(prepared, device,
                                                                 &predictor->space, REAL_DOUBLE)};
        scorers->in_float.packing.group = scorers->in_double.packing.group = context->group;
        packed_bytes = packing_row_bytes(&scorers->in_float.packing) +
                       packing_row_bytes(&scorers->in_double.packing);
        TRY(score_errors_estimate(&scorers->pool, prepared, &scorers->errors));
    }
    const int64_t vector_bytes =
        kernel_is_precomputed(model->info.kernel) ? 0 : model->vectors.rows * packed_bytes;
    int64_t budget;
    TRY(context_memory_budget(context, context->group, device, vector_bytes, &budget));
    /* A score is held once on the host, and in three words while a GPU sums it. */
    const int64_t row_bytes =
        packed_bytes + (device->host_memory ? 1 : 3) * model->info.scores * (int64_t)sizeof(double);
    scorers->most_rows = larger(smaller(smaller(budget, CHUNK_BYTES) / row_bytes, CHUNK_ROWS), 1);
    return PLSSVM_OK;
}

static bool shows_scores(const batch_prediction *job) {
    const prediction_request *request = job->request;
    return request->scores || request->probabilities || request->take_scores ||
           job->predictor->model->info.classes == 0;
}

/* Chooses which rows start in float, and whether the host checks this call. */
static plssvm_status plan_batch(batch_prediction *job, device *device) {
    const plssvm_predictor *predictor = job->predictor;
    const csr *rows = &job->dataset->rows;
    device_scorers *scorers = job->scorers;
    job->verifier = context_verifier(predictor->context, predictor->context->group, device);
    if (job->verifier && !scores_are_due(job->verifier, &scorers->in_float, rows))
        job->verifier = NULL;
    job->float_limit = predictor->precision == PLSSVM_PRECISION_FLOAT ? INFINITY : 0;
    if (predictor->precision != PLSSVM_PRECISION_AUTO ||
        !fits_float(&predictor->space, predictor->prepared->largest_norm) ||
        prediction_operations(predictor->model, rows->rows) < SMALL_JOB_OPERATIONS)
        return PLSSVM_OK;
    if (!scorers->errors.probed)
        TRY(score_errors_probe(&scorers->in_float, &scorers->in_double, scorers->most_rows,
                               &scorers->errors));
    job->float_limit = shows_scores(job) ? scorers->errors.rounding_limit : INFINITY;
    return PLSSVM_OK;
}

plssvm_status predict_batch(plssvm_predictor *predictor, device *device,
                            const plssvm_dataset *dataset, const double *norms,
                            const prediction_request *request) {
    plssvm_context *context = predictor->context;
    device_scorers *scorers =
        device == context->host && !context->group ? &predictor->on_host : &predictor->on_devices;
    batch_prediction job = {predictor, dataset, norms,
                            request,   scorers, .pool = {.monitor = &context->monitor}};
    plssvm_status status;
    if (scorers->most_rows == 0)
        TRY_OR_CLEAN(start_scorers(predictor, device, scorers));
    monitor_phase(&context->monitor, PLSSVM_PHASE_PREDICTING);
    monitor_step(&context->monitor, 0, 0);
    if (!predictor->prepared->weights.values)
        TRY_OR_CLEAN(plan_batch(&job, device));
    TRY_OR_CLEAN(score_chunks(&job));
cleanup:
    if (status != PLSSVM_OK) /* the devices may be left with only a part of the vectors */
        device_scorers_free(scorers);
    pool_free(&job.pool);
    return status;
}

void device_scorers_free(device_scorers *scorers) {
    scorer_free(&scorers->in_float);
    scorer_free(&scorers->in_double);
    pool_free(&scorers->pool);
    *scorers = (device_scorers){0};
}
