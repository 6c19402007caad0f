#include "selection/calibration.h"

#include "core/parallel.h"
#include "selection/folds.h"
#include "selection/sigmoid_fit.h"
#include "svm/predictor.h"

#include <math.h>
#include <stdlib.h>

enum { FOLDS = 5 };

/* As in LIBSVM, errors beyond this many standard deviations do not count towards their scale. */
static const double OUTLIER = 5;

typedef struct calibration {
    const train_params *params;
    plssvm_model *model;
    row_classes classes;
    int64_t *class_of_row; /* or -1 */

    /* For each row of the data set, the scores that its coefficients would add to. */
    double *held_out;

    const fold *fold;
    int64_t *in_fold; /* each class's position in the fold's model, or -1 */
    pool pool;
} calibration;

/* A class of one row cannot be held out, nor judged. Such scores stay at their targets. */
static void start_at_targets(const calibration *job) {
    const plssvm_model *model = job->model;
    const bool pairs = model->info.scheme == PLSSVM_SCHEME_ONE_VS_ONE;
    for (int64_t row = 0; row < job->params->dataset->rows.rows; row++)
        job->class_of_row[row] = -1;
    for (int64_t c = 0; c < job->classes.range_count; c++)
        for (int64_t i = 0; i < job->classes.ranges[c].count; i++) {
            const int64_t row = job->classes.order[job->classes.ranges[c].first + i];
            job->class_of_row[row] = c;
            for (int64_t column = 0; column < model->width; column++)
                job->held_out[row * model->width + column] =
                    model->info.classes == 0              ? job->params->dataset->labels[row]
                    : (pairs ? column >= c : column == c) ? 1
                                                          : -1;
        }
}

static void take_scores(void *shared, int64_t position, const double *scores) {
    const calibration *job = shared;
    const plssvm_model_info *info = &job->fold->model->info;
    const int64_t row = job->fold->rows[position];
    const int64_t c = job->class_of_row[row];
    const int64_t width = job->model->width;
    double *kept = job->held_out + row * width;
    if (info->classes == 0)
        kept[0] = scores[0];
    if (info->classes == 0 || c < 0 || job->in_fold[c] < 0)
        return;
    const bool pairs = info->scheme == PLSSVM_SCHEME_ONE_VS_ONE;
    for (int64_t column = 0; column < width; column++) {
        const int64_t other = column + (pairs && column >= c);
        const int64_t a = job->in_fold[smaller(c, other)];
        const int64_t b = job->in_fold[larger(c, other)];
        if (job->in_fold[other] < 0)
            continue;
        kept[column] = !pairs  ? scores[job->in_fold[other]]
                       : a < b ? scores[pair_index(info->classes, a, b)]
                               : -scores[pair_index(info->classes, b, a)];
    }
}

static plssvm_status score_fold(void *shared, fold *fold) {
    calibration *job = shared;
    job->fold = fold;
    for (int64_t c = 0; c < job->model->info.classes; c++)
        job->in_fold[c] = model_class_of(&fold->model->info, job->model->labels[c]);
    const prediction_request request = {
        .precision = job->params->options.precision, .take_scores = take_scores, .shared = job};
    return predict_rows(job->params->context, fold->model, fold->held_out, &request);
}

/* Class weights move the scores, but probabilities are to describe the data, so they do not count.
 */
static int64_t gather(const calibration *job, int64_t c, int64_t column, bool positive,
                      scored_row *rows) {
    const span group = job->classes.ranges[c];
    for (int64_t i = 0; i < group.count; i++) {
        const int64_t row = job->classes.order[group.first + i];
        rows[i] = (scored_row){job->held_out[row * job->model->width + column],
                               row_weight(job->params->dataset, row), positive};
    }
    return group.count;
}

/* Fits the sigmoids of a class against each later one, or against all. */
static plssvm_status fit_class(void *shared, int64_t c, int thread) {
    (void)thread;
    const calibration *job = shared;
    plssvm_model *model = job->model;
    monitor *monitor = job->pool.monitor;
    const bool pairs = model->info.scheme == PLSSVM_SCHEME_ONE_VS_ONE;
    scored_row *rows = memory_resize(monitor, NULL, job->classes.rows, sizeof *rows);
    if (!rows)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t column = c; column < (pairs ? model->width : c + 1); column++) {
        int64_t count = gather(job, c, column, true, rows);
        if (pairs)
            count += gather(job, column + 1, c, false, rows + count);
        for (int64_t other = 0; !pairs && other < model->info.classes; other++)
            count += other == c ? 0 : gather(job, other, column, false, rows + count);
        const sigmoid fitted = sigmoid_fit(monitor, rows, count);
        model->slopes[score_of_column(model, c, column)] = fitted.slope;
        model->offsets[score_of_column(model, c, column)] = fitted.offset;
    }
    free(rows);
    return monitor_check(monitor);
}

/* The weighted mean of those errors that are at most `limit`. */
static double mean_error(const calibration *job, double limit) {
    const train_params *params = job->params;
    double weight = 0;
    double mean = 0;
    for (int64_t row = 0; row < params->dataset->rows.rows; row++) {
        const double error = fabs(params->dataset->labels[row] - job->held_out[row]);
        if (params->weights[row] == 0 || error > limit)
            continue;
        weight += params->weights[row];
        mean += (error - mean) * (params->weights[row] / weight);
    }
    return mean;
}

static plssvm_status run(calibration *job) {
    plssvm_model *model = job->model;
    monitor *monitor = job->pool.monitor;
    const int64_t rows = job->params->dataset->rows.rows;
    job->class_of_row = TAKE(&job->pool, int64_t, rows);
    job->held_out = TAKE(&job->pool, double, rows * model->width);
    job->in_fold = TAKE(&job->pool, int64_t, model->info.classes);
    TRY(job->pool.status);
    TRY(params_sort_rows(job->params, &job->pool, &job->classes));
    start_at_targets(job);
    if (model->info.scores > 0 && groups_taking_part(job->params) > 1)
        TRY(for_each_fold(job->params, FOLDS, true, score_fold, job));

    if (model->info.classes == 0) {
        model->info.probabilities = true;
        model->info.error_scale = mean_error(job, OUTLIER * M_SQRT2 * mean_error(job, INFINITY));
        return PLSSVM_OK;
    }
    TRY(model_add_probabilities(monitor, model));
    return parallel_for(monitor, job->params->context->options.threads, model->info.classes,
                        fit_class, job);
}

plssvm_status calibrate(const train_params *given, plssvm_model *model) {
    train_params quiet = *given;
    quiet.advises = false;
    calibration job = {
        .params = &quiet, .model = model, .pool = {.monitor = &given->context->monitor}};
    const plssvm_status status = run(&job);
    pool_free(&job.pool);
    return status;
}
