#include "selection/huber_threshold.h"

#include "core/sort.h"
#include "core/vector.h"
#include "selection/folds.h"
#include "svm/predictor.h"

#include <float.h>

/* The median magnitude of a normal error is 0.6745 standard deviations. */
static const double THRESHOLD_PER_MEDIAN = 1.345 / 0.6745;

/* The errors depend on the threshold, so it is found again until it changes by less than this
 * factor. The median of so many errors is good to 5%, and further folds are skipped. */
static const double SETTLED = 1.25;
enum { FOLDS = 5, MOST_PASSES = 5, ENOUGH_ERRORS = 500 };

typedef struct weighted_value {
    double value; /* first, for compare_doubles() */
    double weight;
} weighted_value;

typedef struct error_list {
    const train_params *params;
    weighted_value *errors;
    int64_t count;
    double *predictions;
} error_list;

/* Of a list that is not empty. */
static plssvm_status weighted_median(const error_list *list, double *median) {
    TRY(sort_items(&list->params->context->monitor, list->errors, list->count, sizeof *list->errors,
                   compare_doubles));
    double left = 0;
    for (int64_t i = 0; i < list->count; i++)
        left += list->errors[i].weight / 2;
    const weighted_value *at = list->errors;
    for (; left > at->weight && at < list->errors + list->count - 1; at++)
        left -= at->weight;
    *median = at->value;
    return PLSSVM_OK;
}

/* Errors of exactly 0, as where most targets are equal, say nothing of the others' scale. */
static void add_error(error_list *list, int64_t row, double prediction) {
    const double error = fabs(list->params->dataset->labels[row] - prediction);
    if (list->params->weights[row] > 0 && error > 0)
        list->errors[list->count++] = (weighted_value){error, list->params->weights[row]};
}

static plssvm_status list_errors_of_median(error_list *list) {
    const plssvm_dataset *dataset = list->params->dataset;
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        if (list->params->weights[row] > 0)
            list->errors[list->count++] =
                (weighted_value){dataset->labels[row], list->params->weights[row]};
    double median;
    TRY(weighted_median(list, &median));
    list->count = 0;
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        add_error(list, row, median);
    return PLSSVM_OK;
}

static plssvm_status list_errors_of_fold(void *shared, fold *fold) {
    error_list *list = shared;
    const prediction_request request = {.precision = fold->params->options.precision,
                                        .labels = list->predictions};
    TRY(predict_rows(fold->params->context, fold->model, fold->held_out, &request));
    for (int64_t i = 0; i < fold->held_out->rows.rows; i++)
        add_error(list, fold->rows[i], list->predictions[i]);
    fold->is_enough = list->count >= ENOUGH_ERRORS;
    return PLSSVM_OK;
}

/* It starts from the errors of a constant, which no outlier can move far. */
static plssvm_status search(error_list *list, double *threshold) {
    *threshold = 1; /* any will do for equal targets */
    TRY(list_errors_of_median(list));
    for (int pass = 0; list->count > 0; pass++) {
        const double last = *threshold;
        TRY(weighted_median(list, threshold));
        *threshold = fmin(THRESHOLD_PER_MEDIAN * *threshold, DBL_MAX);
        const bool settled = pass > 0 && SETTLED * *threshold > last && *threshold < SETTLED * last;
        if (settled || pass == MOST_PASSES || groups_taking_part(list->params) < 2)
            break;
        train_params trial = *list->params;
        trial.advises = false;
        trial.options.huber_threshold = *threshold;
        trial.options.tolerance = fmax(trial.options.tolerance, plssvm_train_defaults().tolerance);
        list->count = 0;
        TRY(for_each_fold(&trial, FOLDS, false, list_errors_of_fold, list));
    }
    return PLSSVM_OK;
}

plssvm_status resolve_huber_threshold(train_params *params) {
    if (!lacks_huber_threshold(&params->options))
        return PLSSVM_OK;
    const int64_t rows = params->dataset->rows.rows;
    pool pool = {.monitor = &params->context->monitor};
    error_list list = {params, TAKE(&pool, weighted_value, rows), 0, TAKE(&pool, double, rows)};
    const plssvm_status status =
        pool.status != PLSSVM_OK ? pool.status : search(&list, &params->options.huber_threshold);
    pool_free(&pool);
    return status;
}
