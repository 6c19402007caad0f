/* Prediction: scores in float, again in double where float is in doubt, and then votes. */
#include "core/context.h"
#include "core/dataset.h"
#include "svm/score_error.h"

#include <plssvm_c/predict.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* How far a score that the caller sees may be off, as a share of the scores' range. */
static const double SCORE_ACCURACY = 1e-4;

/* The error allowed in an RBF entry in double. */
static const double ENTRY_ACCURACY = 1e-12;

/* A job this small takes milliseconds, so it might as well have double's digits. */
static const double SMALL_JOB_OPERATIONS = 2e8;

/* Rows are scored a chunk at a time, to bound the memory. */
enum { CHUNK_BYTES = 128 << 20, CHUNK_ROWS = 1 << 17 };

typedef struct prediction {
    monitor *monitor;
    const plssvm_model *model;
    const plssvm_dataset *dataset;
    plssvm_precision precision;
    int threads;
    double *labels; /* one of these two is wanted */
    double *values;

    feature_space space;
    double *norms;
    double *vector_norms;
    scorer in_float;
    scorer in_double;
    score_errors errors;

    int64_t *list; /* the rows of the chunk */
    int64_t count;
    double *scores;
    double *allowed; /* the error that each score may have */
    int32_t *votes;  /* two counts for each class */
    pool pool;
} prediction;

void plssvm_predict_options_init(plssvm_predict_options *options, size_t size) {
    const plssvm_predict_options defaults = {0};
    options_export(options, size, &defaults, sizeof defaults);
}

/* How far a float score may be off, at a row with this row_rounding(). */
static double error_of(const prediction *job, int64_t score, double rounding) {
    return rounding * job->errors.spreads[score] + job->errors.floors[score];
}

/* Counts the votes of row i of the chunk, and returns the winner: the earliest with the most. With
 * a `rounding`, a score within its error of zero may go either way; if that could change the
 * winner, this returns -1. */
static int64_t elect(const prediction *job, int64_t i, double rounding) {
    const int64_t classes = job->model->info.classes;
    int32_t *certain = job->votes;
    int32_t *possible = job->votes + classes;
    memset(job->votes, 0, 2 * (size_t)classes * sizeof(int32_t));
    for (int64_t first = 0, score = 0; first < classes; first++)
        for (int64_t second = first + 1; second < classes; second++, score++) {
            const double value = job->scores[score * job->count + i];
            if (rounding > 0 && !(fabs(value) > error_of(job, score, rounding))) {
                possible[first]++;
                possible[second]++;
            } else {
                certain[value > 0 ? first : second]++;
            }
        }
    int64_t winner = 0;
    for (int64_t other = 1; other < classes; other++)
        if (certain[other] > certain[winner])
            winner = other;
    for (int64_t other = 0; other < classes; other++)
        if (other != winner &&
            certain[other] + possible[other] + (other < winner) > certain[winner])
            return -1;
    return winner;
}

static bool shows_scores(const prediction *job) {
    return job->values || job->model->info.classes == 0;
}

static void find_allowed_errors(prediction *job) {
    for (int64_t score = 0; score < job->model->info.scores; score++) {
        const double *values = job->scores + score * job->count;
        double lowest = INFINITY;
        double highest = -INFINITY;
        for (int64_t i = 0; i < job->count; i++) {
            const double error =
                error_of(job, score, row_rounding(&job->space, job->norms[job->list[i]]));
            lowest = fmin(lowest, values[i] + error);
            highest = fmax(highest, values[i] - error);
        }
        job->allowed[score] = SCORE_ACCURACY * (highest - lowest);
    }
}

static bool is_in_doubt(const prediction *job, int64_t i) {
    const double rounding = row_rounding(&job->space, job->norms[job->list[i]]);
    for (int64_t score = 0; shows_scores(job) && score < job->model->info.scores; score++)
        if (!(error_of(job, score, rounding) <= job->allowed[score]))
            return true;
    return job->model->info.classes > 0 && (!(rounding > 0) || elect(job, i, rounding) < 0);
}

/* Writes the result for row i of the chunk. */
static plssvm_status deliver(const prediction *job, int64_t i) {
    const plssvm_model_info *info = &job->model->info;
    const int64_t row = job->list[i];
    for (int64_t score = 0; score < info->scores; score++) {
        const double value = job->scores[score * job->count + i];
        if (!isfinite(value))
            return FAIL(job->monitor, PLSSVM_ERROR_NUMERICAL,
                        "%s: the score of row %" PRId64 " overflows; scale the features",
                        job->dataset->name, row + 1);
        if (job->values)
            job->values[row * info->scores + score] = value;
    }
    if (job->labels)
        job->labels[row] = info->classes ? info->labels[elect(job, i, 0)] : job->scores[i];
    return PLSSVM_OK;
}

/* Delivers the listed rows; with `doubting`, only those that float settles, and the rest stay. */
static plssvm_status score_list(prediction *job, scorer *scorer, bool doubting) {
    TRY(scorer_run(scorer, &job->dataset->rows, job->list, job->count, job->scores));
    if (doubting && shows_scores(job))
        find_allowed_errors(job);
    int64_t left = 0;
    for (int64_t i = 0; i < job->count; i++)
        if (doubting && is_in_doubt(job, i))
            job->list[left++] = job->list[i];
        else
            TRY(deliver(job, i));
    job->count = left;
    return PLSSVM_OK;
}

static plssvm_status score_chunks(prediction *job, int64_t most_rows) {
    const int64_t rows = job->dataset->rows.rows;
    const int64_t chunk_rows = divide_up(rows, divide_up(rows, most_rows));
    job->list = TAKE(&job->pool, int64_t, chunk_rows);
    job->scores = TAKE(&job->pool, double, chunk_rows * job->model->info.scores);
    TRY(job->pool.status);
    monitor_phase(job->monitor, PLSSVM_PHASE_PREDICTING);
    monitor_step(job->monitor, 0, 0);
    if (job->precision == PLSSVM_PRECISION_AUTO)
        TRY(score_errors_find(&job->in_float, &job->in_double, job->vector_norms, most_rows,
                              &job->errors));
    for (int64_t first = 0; first < rows; first += chunk_rows) {
        job->count = smaller(chunk_rows, rows - first);
        for (int64_t i = 0; i < job->count; i++)
            job->list[i] = first + i;
        const double end = (double)(first + job->count) / (double)rows;
        monitor_step(job->monitor, (double)first / (double)rows, end);
        if (job->precision != PLSSVM_PRECISION_DOUBLE) {
            TRY(score_list(job, &job->in_float, job->precision == PLSSVM_PRECISION_AUTO));
            monitor_step(job->monitor, end, end);
        }
        if (job->count > 0)
            TRY(score_list(job, &job->in_double, false));
    }
    return PLSSVM_OK;
}

/* Finds the norms of the vectors and the rows, and from them the precision to start in. */
static plssvm_status measure(prediction *job, double operations, double *largest_norm) {
    const plssvm_model *model = job->model;
    const csr *rows = &job->dataset->rows;
    pool *pool = &job->pool;
    job->vector_norms = TAKE(pool, double, model->vectors.rows);
    job->norms = TAKE(pool, double, rows->rows);
    job->errors.spreads = TAKE(pool, double, model->info.scores);
    job->errors.floors = TAKE(pool, double, model->info.scores);
    job->allowed = TAKE(pool, double, model->info.scores);
    job->votes = TAKE(pool, int32_t, 2 * model->info.classes);
    TRY(pool->status);
    TRY(feature_space_create(job->monitor, model, false, &job->space));
    if (model->info.kernel == PLSSVM_KERNEL_LINEAR) { /* one pass over the rows: double is free */
        job->precision = PLSSVM_PRECISION_DOUBLE;
        return PLSSVM_OK;
    }
    *largest_norm =
        fmax(feature_space_norms(&job->space, job->threads, &model->vectors, job->vector_norms),
             feature_space_norms(&job->space, job->threads, rows, job->norms));
    TRY(refuse_overflow(job->monitor, &job->space, *largest_norm));
    const bool fits = fits_float(&job->space, *largest_norm);
    if (job->precision == PLSSVM_PRECISION_FLOAT)
        return fits ? PLSSVM_OK : refuse_float(job->monitor);
    if (!fits || operations < SMALL_JOB_OPERATIONS)
        job->precision = PLSSVM_PRECISION_DOUBLE;
    return PLSSVM_OK;
}

static plssvm_status predict(plssvm_context *context, prediction *job) {
    const plssvm_model *model = job->model;
    const csr *rows = &job->dataset->rows;
    const double operations =
        model->info.kernel == PLSSVM_KERNEL_LINEAR
            ? 0
            : (double)rows->rows * (3 * (double)csr_nonzeros(&model->vectors) +
                                    (double)model->vectors.rows * (30 + 2 * (double)model->width));
    double largest_norm = 0;
    TRY(measure(job, operations, &largest_norm));
    device *device;
    TRY(context_device(context, operations, &device));
    job->in_float = job->in_double = (scorer){.model = model};
    job->in_float.embedding =
        embedding_choose(device, &job->space, REAL_FLOAT, largest_norm, ENTRY_ACCURACY);
    job->in_double.embedding =
        embedding_choose(device, &job->space, REAL_DOUBLE, largest_norm, ENTRY_ACCURACY);

    const int64_t embedded_bytes = embedding_row_bytes(&job->in_float.embedding) +
                                   embedding_row_bytes(&job->in_double.embedding);
    int64_t budget;
    TRY(context_memory_budget(context, device, model->vectors.rows * embedded_bytes, &budget));
    /* A score is held once on the host, and in three words while a GPU sums it. */
    const int64_t row_bytes = embedded_bytes + (device->host_memory ? 1 : 3) * model->info.scores *
                                                   (int64_t)sizeof(double);
    const int64_t most_rows =
        larger(smaller(smaller(budget, CHUNK_BYTES) / row_bytes, CHUNK_ROWS), 1);
    return score_chunks(job, most_rows);
}

static plssvm_status run(plssvm_context *context, const plssvm_predict_options *given,
                         prediction job) {
    job.monitor = job.pool.monitor = &context->monitor;
    job.threads = context->options.threads;
    plssvm_predict_options options = plssvm_predict_defaults();
    TRY(options_import(job.monitor, given, &options, sizeof options));
    if ((unsigned)options.precision > PLSSVM_PRECISION_DOUBLE || options.reserved != 0)
        return FAIL(job.monitor, PLSSVM_ERROR_ARGUMENT,
                    "precision is not one of its enumerators, or reserved is not 0");
    job.precision = options.precision;
    if (job.model->info.classes == 1) {
        for (int64_t row = 0; job.labels && row < job.dataset->rows.rows; row++)
            job.labels[row] = job.model->labels[0];
        return PLSSVM_OK;
    }
    const plssvm_status status = predict(context, &job);
    scorer_free(&job.in_float);
    scorer_free(&job.in_double);
    feature_space_free(&job.space);
    pool_free(&job.pool);
    return status;
}

plssvm_status plssvm_predict(plssvm_context *context, const plssvm_model *model,
                             const plssvm_dataset *dataset, const plssvm_predict_options *options,
                             double *predictions) {
    BEGIN_CALL(context, model && dataset && predictions);
    return run(context, options,
               (prediction){.model = model, .dataset = dataset, .labels = predictions});
}

plssvm_status plssvm_decision_values(plssvm_context *context, const plssvm_model *model,
                                     const plssvm_dataset *dataset,
                                     const plssvm_predict_options *options, double *scores) {
    BEGIN_CALL(context, model && dataset && (scores || model->info.scores == 0));
    return run(context, options,
               (prediction){.model = model, .dataset = dataset, .values = scores});
}
