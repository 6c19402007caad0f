#include "metrics/metrics.h"

#include "context/context.h"
#include "core/sort.h"
#include "core/vector.h"
#include "data/class_names.h"
#include "data/dataset.h"
#include "data/model.h"
#include "table/conform.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* For each row of a class, how far its scores favour that class over each other one. */
typedef struct margins {
    double *values;
    int64_t rows;
    int64_t capacity;
} margins;

/* Running means, and sums of products about them. */
typedef struct moments {
    double predicted_mean;
    double target_mean;
    double predicted_squares;
    double target_squares;
    double products;
    double error_squares;
    double error_sizes;
    int64_t right; /* for one of several labels */
} moments;

enum { PRECISION, RECALL, F1, AUC, FIGURES };

struct plssvm_metrics {
    const plssvm_model_info *model; /* NULL if labels are compared as they are */
    const name_table *names;
    const plssvm_schema *schema;
    plssvm_metrics_summary summary;
    moments *moments; /* by target, once there are rows */
    plssvm_target_errors *by_target;
    bool warned;
    int64_t *confusion;
    margins *margins;
    double *figures[FIGURES];
    pool pool;
};

plssvm_status metrics_create(monitor *monitor, const plssvm_model_info *model,
                             const name_table *names, const plssvm_schema *schema,
                             plssvm_detail detail, plssvm_metrics **result) {
    if ((unsigned)detail > PLSSVM_DETAIL_CLASSES)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "detail is not one of its enumerators");
    plssvm_metrics *metrics = calloc(1, sizeof *metrics);
    if (!metrics)
        return OUT_OF_MEMORY(monitor, sizeof *metrics);
    const int64_t classes = detail == PLSSVM_DETAIL_CLASSES ? model->classes : 0;
    pool *pool = &metrics->pool;
    pool->monitor = monitor;
    metrics->model = model;
    metrics->names = names;
    metrics->schema = schema;
    metrics->confusion = TAKE(pool, int64_t, (classes + 1) * classes);
    metrics->margins = TAKE(pool, margins, classes);
    for (int figure = 0; figure < FIGURES; figure++)
        metrics->figures[figure] = TAKE(pool, double, classes);
    pool->monitor = NULL; /* the metrics may outlive the context */
    if (pool->status != PLSSVM_OK) {
        plssvm_metrics_free(metrics);
        return PLSSVM_ERROR_MEMORY;
    }
    metrics->summary = (plssvm_metrics_summary){.classes = classes,
                                                .confusion = metrics->confusion,
                                                .precision = metrics->figures[PRECISION],
                                                .recall = metrics->figures[RECALL],
                                                .f1 = metrics->figures[F1],
                                                .auc = metrics->figures[AUC]};
    *result = metrics;
    return PLSSVM_OK;
}

plssvm_status plssvm_metrics_create(plssvm_context *context, const plssvm_model *model,
                                    plssvm_detail detail, plssvm_metrics **result) {
    CLEAR_RESULT(result);
    BEGIN_CALL(context, result && (model || detail == PLSSVM_DETAIL_TOTALS));
    return metrics_create(&context->monitor, model ? &model->info : NULL,
                          model ? &model->names : NULL, model ? model->schema : NULL, detail,
                          result);
}

/* Welford's update, where `rows` includes the new row. */
static void add_moments(moments *sums, double rows, double predicted, double target) {
    const double predicted_step = predicted - sums->predicted_mean;
    const double target_step = target - sums->target_mean;
    sums->predicted_mean += predicted_step / rows;
    sums->target_mean += target_step / rows;
    sums->predicted_squares += predicted_step * (predicted - sums->predicted_mean);
    sums->target_squares += target_step * (target - sums->target_mean);
    sums->products += predicted_step * (target - sums->target_mean);
    sums->error_sizes += fabs(predicted - target);
    sums->right += (predicted > 0) == (target > 0);
    sums->error_squares += (predicted - target) * (predicted - target);
}

static void warn_of_odd_label(monitor *monitor, plssvm_metrics *metrics,
                              const plssvm_dataset *dataset, int64_t row, double label) {
    const plssvm_model_info *model = metrics->model;
    if (metrics->warned || !model || model->classes == 0 || label == floor(label))
        return;
    metrics->warned = true;
    char number[32];
    snprintf(number, sizeof number, "%g", dataset->labels[row]);
    const char *name = plssvm_dataset_label_name(dataset, dataset->labels[row]);
    monitor_warn(monitor,
                 "the label of row %" PRId64
                 " reads as %.40s, which is not a class; such rows count as wrong",
                 row_number(dataset, row), name ? name : number);
}

static plssvm_status add_by_class(monitor *monitor, plssvm_metrics *metrics, double label,
                                  double predicted, const double *scores) {
    const plssvm_model_info *model = metrics->model;
    const int64_t classes = model->classes;
    const int64_t truth = model_class_of(model, label);
    const int64_t chosen = model_class_of(model, predicted);
    if (chosen < 0)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "the prediction %g is not one of the model's labels", predicted);
    metrics->confusion[(truth < 0 ? classes : truth) * classes + chosen]++;
    if (truth < 0)
        return PLSSVM_OK;
    margins *kept = &metrics->margins[truth];
    TRY(memory_reserve(monitor, &kept->values, &kept->capacity, (kept->rows + 1) * (classes - 1),
                       sizeof(double)));
    double *values = kept->values + kept->rows++ * (classes - 1);
    for (int64_t other = 0; other < classes; other++)
        if (other != truth)
            *values++ = model->scheme == PLSSVM_SCHEME_ONE_VS_ALL ? scores[truth] - scores[other]
                        : truth < other ? scores[pair_index(classes, truth, other)]
                                        : -scores[pair_index(classes, other, truth)];
    return PLSSVM_OK;
}

static plssvm_status check_targets(monitor *monitor, const plssvm_metrics *metrics,
                                   const plssvm_dataset *dataset) {
    const plssvm_model_info *model = metrics->model;
    const int64_t needed = !model               ? metrics->summary.targets
                           : model->classes > 0 ? 1
                                                : model->scores;
    return needed == 0 || needed == target_count(dataset)
               ? PLSSVM_OK
               : FAIL(monitor, PLSSVM_ERROR_DATA,
                      "%s has %" PRId64 " labels for each row, and there should be %" PRId64,
                      dataset->name, target_count(dataset), needed);
}

static plssvm_status start_targets(monitor *monitor, plssvm_metrics *metrics,
                                   const plssvm_dataset *dataset) {
    TRY(check_targets(monitor, metrics, dataset));
    if (metrics->summary.targets > 0)
        return PLSSVM_OK;
    metrics->pool = (pool){monitor, .newest = metrics->pool.newest};
    metrics->moments = TAKE(&metrics->pool, moments, target_count(dataset));
    metrics->summary.by_target = metrics->by_target =
        TAKE(&metrics->pool, plssvm_target_errors, target_count(dataset));
    metrics->pool.monitor = NULL;
    TRY(metrics->pool.status);
    metrics->summary.targets = target_count(dataset);
    return PLSSVM_OK;
}

static void add_targets(plssvm_metrics *metrics, const plssvm_dataset *dataset, int64_t row,
                        const double *values) {
    plssvm_metrics_summary *summary = &metrics->summary;
    bool all_right = true;
    summary->rows++;
    for (int64_t target = 0; target < summary->targets; target++) {
        const double label = label_at(dataset, row, target);
        add_moments(&metrics->moments[target], (double)summary->rows, values[target], label);
        all_right &= (values[target] > 0) == (label > 0);
    }
    summary->correct += all_right;
}

plssvm_status plssvm_metrics_truths(plssvm_context *context, const plssvm_metrics *metrics,
                                    const plssvm_dataset *dataset, double *labels) {
    BEGIN_CALL(context, metrics && metrics->model && dataset && labels);
    const plssvm_model_info *model = metrics->model;
    const int64_t targets = model->classes > 0 ? 1 : model->scores;
    bool labelled;
    TRY(dataset_has_labels_for(&context->monitor, dataset, metrics->schema, &labelled));
    if (labelled)
        TRY(check_targets(&context->monitor, metrics, dataset));
    for (int64_t i = 0; i < dataset->rows.rows * targets; i++) {
        const int64_t row = i / targets;
        const bool counts = labelled && !(dataset->weights && dataset->weights[row] == 0);
        labels[i] = !counts       ? NAN
                    : targets > 1 ? label_at(dataset, row, i % targets)
                                  : label_in_model(metrics->model, metrics->names, dataset, row,
                                                   context->c_locale);
        labels[i] = model->classes > 0 && model_class_of(model, labels[i]) < 0 ? NAN : labels[i];
    }
    return PLSSVM_OK;
}

plssvm_status plssvm_metrics_add(plssvm_context *context, plssvm_metrics *metrics,
                                 const plssvm_dataset *dataset, const double *predictions,
                                 const double *scores) {
    BEGIN_CALL(context,
               metrics && dataset && predictions && (scores || metrics->summary.classes == 0));
    monitor *monitor = &context->monitor;
    const plssvm_model_info *model = metrics->model;
    plssvm_metrics_summary *summary = &metrics->summary;
    bool labelled;
    TRY(dataset_has_labels_for(monitor, dataset, metrics->schema, &labelled));
    if (labelled && model && model->classes == 0 && dataset->names.count > 0)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s: the labels are text, such as '%.40s', and the model is a regression",
                    dataset->name, dataset->names.names[0]);
    const int64_t targets = target_count(dataset);
    if (labelled)
        TRY(start_targets(monitor, metrics, dataset));
    for (int64_t row = 0; labelled && row < dataset->rows.rows; row++) {
        if ((dataset->weights && dataset->weights[row] == 0) || isnan(predictions[row * targets]))
            continue;
        if (targets > 1) {
            add_targets(metrics, dataset, row, predictions + row * targets);
            continue;
        }
        const double label =
            label_in_model(metrics->model, metrics->names, dataset, row, context->c_locale);
        warn_of_odd_label(monitor, metrics, dataset, row, label);
        summary->rows++;
        summary->correct += predictions[row] == label;
        add_moments(metrics->moments, (double)summary->rows, predictions[row], label);
        if (model && summary->classes > 0)
            TRY(add_by_class(monitor, metrics, label, predictions[row],
                             scores + row * model->scores));
    }
    return PLSSVM_OK;
}

/* Copies out one column of a class's margins, times `sign`, in ascending order. */
static plssvm_status sort_column(monitor *monitor, const margins *kept, int64_t width,
                                 int64_t column, double sign, double *sorted) {
    for (int64_t row = 0; row < kept->rows; row++)
        sorted[row] = sign * kept->values[row * width + column];
    return sort_items(monitor, sorted, kept->rows, sizeof *sorted, compare_doubles);
}

/* The AUC of classes a < b, which both have rows, by the Mann-Whitney count. A tie counts half. */
static plssvm_status pair_auc(monitor *monitor, const plssvm_metrics *metrics, int64_t a, int64_t b,
                              double *workspace, double *auc) {
    const margins *first = &metrics->margins[a];
    const margins *second = &metrics->margins[b];
    double *others = workspace + first->rows;
    TRY(sort_column(monitor, first, metrics->summary.classes - 1, b - 1, 1, workspace));
    TRY(sort_column(monitor, second, metrics->summary.classes - 1, a, -1, others));
    double wins = 0;
    for (int64_t row = 0, below = 0, not_above = 0; row < first->rows; row++) {
        while (below < second->rows && others[below] < workspace[row])
            below++;
        while (not_above < second->rows && others[not_above] <= workspace[row])
            not_above++;
        wins += (double)(below + not_above) / 2;
    }
    *auc = wins / (double)first->rows / (double)second->rows;
    return monitor_check(monitor);
}

static double ratio(double part, double whole) {
    return whole != 0 ? part / whole : NAN;
}

static plssvm_status summarize_classes(monitor *monitor, plssvm_metrics *metrics,
                                       double *workspace) {
    const int64_t classes = metrics->summary.classes;
    double *const *figures = metrics->figures;
    int64_t present = 0;
    for (int64_t index = 0; index < classes; index++) {
        present += metrics->margins[index].rows > 0;
        figures[AUC][index] = 0;
    }
    for (int64_t index = 0; index < classes; index++) {
        const double right = (double)metrics->confusion[index * classes + index];
        const double rows = (double)metrics->margins[index].rows;
        double chosen = 0;
        for (int64_t truth = 0; truth <= classes; truth++)
            chosen += (double)metrics->confusion[truth * classes + index];
        figures[PRECISION][index] = ratio(right, chosen);
        figures[RECALL][index] = ratio(right, rows);
        figures[F1][index] = ratio(2 * right, chosen + rows);
        for (int64_t other = index + 1; rows > 0 && other < classes; other++) {
            double auc = 0;
            if (metrics->margins[other].rows > 0)
                TRY(pair_auc(monitor, metrics, index, other, workspace, &auc));
            figures[AUC][index] += auc;
            figures[AUC][other] += auc;
        }
        figures[AUC][index] = ratio(figures[AUC][index], rows > 0 ? (double)present - 1 : 0);
    }
    return PLSSVM_OK;
}

static void summarize_targets(plssvm_metrics *metrics) {
    plssvm_metrics_summary *summary = &metrics->summary;
    const double rows = (double)summary->rows;
    summary->mean_squared_error = summary->squared_correlation = summary->targets > 0 ? 0 : NAN;
    for (int64_t target = 0; target < summary->targets; target++) {
        const moments *sums = &metrics->moments[target];
        const plssvm_target_errors errors = metrics->by_target[target] =
            (plssvm_target_errors){ratio(sums->error_squares, rows), ratio(sums->error_sizes, rows),
                                   1 - ratio(sums->error_squares, sums->target_squares),
                                   ratio(sums->products, sums->predicted_squares) *
                                       ratio(sums->products, sums->target_squares),
                                   ratio((double)sums->right, rows)};
        summary->mean_squared_error += errors.mean_squared_error / (double)summary->targets;
        summary->squared_correlation += errors.squared_correlation / (double)summary->targets;
    }
}

plssvm_status plssvm_metrics_summarize(plssvm_context *context, plssvm_metrics *metrics,
                                       const plssvm_metrics_summary **result) {
    CLEAR_RESULT(result);
    BEGIN_CALL(context, metrics && result);
    plssvm_metrics_summary *summary = &metrics->summary;
    summarize_targets(metrics);
    double *workspace = memory_resize(&context->monitor, NULL, summary->classes ? summary->rows : 0,
                                      sizeof *workspace);
    if (!workspace)
        return PLSSVM_ERROR_MEMORY;
    const plssvm_status status = summarize_classes(&context->monitor, metrics, workspace);
    free(workspace);
    TRY(status);
    *result = summary;
    return PLSSVM_OK;
}

void plssvm_metrics_free(plssvm_metrics *metrics) {
    if (!metrics)
        return;
    for (int64_t index = 0; index < metrics->summary.classes; index++)
        free(metrics->margins[index].values);
    pool_free(&metrics->pool);
    free(metrics);
}
