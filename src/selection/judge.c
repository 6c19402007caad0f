#include "selection/judge.h"

#include "core/sort.h"
#include "core/vector.h"

#include <float.h>

/* A share of wrong rows varies by about 1 / sqrt(rows). The hinge loss counts this many times that.
 */
static const double HINGE_SHARE = 10;

/* A row that is wrong by more than this margin counts no more. */
static const double LARGEST_HINGE = 2;

const char *plssvm_metric_name(plssvm_metric metric) {
    static const char *const names[] = {"auto", "accuracy",      "balanced-accuracy",
                                        "auc",  "squared-error", "absolute-error"};
    return (unsigned)metric < LENGTH(names) ? names[metric] : NULL;
}

static bool is_for_regression(plssvm_metric metric) {
    return metric >= PLSSVM_METRIC_SQUARED_ERROR;
}

static double size_of(plssvm_metric metric, double residual) {
    return metric == PLSSVM_METRIC_SQUARED_ERROR ? residual * residual : fabs(residual);
}

static void measure_target(const train_params *params, const row_classes *rows, int64_t target,
                           double all, judge *judge) {
    double mean = 0;
    double largest = DBL_MIN;
    for (const int64_t *row = rows->order; row < rows->order + rows->rows; row++)
        mean += params->weights[*row] / all * params_target(params, *row, target);
    for (const int64_t *row = rows->order; row < rows->order + rows->rows; row++)
        largest = fmax(largest, fabs(params_target(params, *row, target) - mean));
    double relative = 0;
    for (const int64_t *row = rows->order; row < rows->order + rows->rows; row++)
        relative += params->weights[*row] / all *
                    size_of(judge->metric, (params_target(params, *row, target) - mean) / largest);
    const double spread =
        largest * (judge->metric == PLSSVM_METRIC_SQUARED_ERROR ? sqrt(relative) : relative);
    judge->spreads[target] = spread > 0 ? spread : 1;
    judge->constant_error +=
        (judge->multilabel ? (1 - fabs(mean)) / 2 : size_of(judge->metric, spread)) /
        (double)judge->sides;
}

static double weight_of(const train_params *params, const row_classes *rows, span range) {
    double total = 0;
    for (int64_t i = range.first; i < range.first + range.count; i++)
        total += params->weights[rows->order[i]];
    return total;
}

plssvm_status judge_create(pool *pool, const train_params *params, plssvm_metric metric,
                           judge *judge) {
    const bool regression = params->options.task == PLSSVM_TASK_REGRESSION && !params->multilabel;
    if (metric == PLSSVM_METRIC_AUTO)
        metric = !regression                                 ? PLSSVM_METRIC_ACCURACY
                 : params->options.loss == PLSSVM_LOSS_HUBER ? PLSSVM_METRIC_ABSOLUTE_ERROR
                                                             : PLSSVM_METRIC_SQUARED_ERROR;
    if (!plssvm_metric_name(metric))
        return FAIL(pool->monitor, PLSSVM_ERROR_ARGUMENT, "metric is not one of its enumerators");
    if (is_for_regression(metric) != regression ||
        (params->multilabel && metric != PLSSVM_METRIC_ACCURACY))
        return FAIL(pool->monitor, PLSSVM_ERROR_ARGUMENT, "the metric %s is not for %s",
                    plssvm_metric_name(metric),
                    regression           ? "a regression"
                    : params->multilabel ? "several labels"
                                         : "classes");
    row_classes rows;
    TRY(params_sort_rows(params, pool, &rows));
    const int64_t targets = rows.count > 0 ? 0 : target_count(params->dataset);
    *judge = (struct judge){metric,
                            params->multilabel,
                            rows.count,
                            rows.count > 0 ? rows.count - 1 : targets,
                            TAKE(pool, double, targets),
                            .monitor = pool->monitor};
    TRY(pool->status);
    const double all = weight_of(params, &rows, (span){0, rows.rows});
    for (int64_t target = 0; target < targets; target++)
        measure_target(params, &rows, target, all, judge);
    double heaviest = 0;
    for (int64_t c = 0; c < rows.count; c++)
        heaviest = fmax(heaviest, weight_of(params, &rows, rows.ranges[c]) / all);
    if (rows.count > 0)
        judge->constant_error = 1 - (metric == PLSSVM_METRIC_AUC        ? 0.5
                                     : metric == PLSSVM_METRIC_ACCURACY ? heaviest
                                                                        : 1 / (double)rows.count);
    return PLSSVM_OK;
}

/* Adds for each row the share of the other class that is ranked on the wrong side of it. The terms
 * are rounded so coarsely that their sums are exact. */
static plssvm_status add_misplacements(const judge *judge, side_residuals side, row_loss *losses) {
    pool pool = {.monitor = judge->monitor};
    keyed_index *ranked = TAKE(&pool, keyed_index, side.count);
    TRY(pool.status);
    double totals[2] = {0};
    double below[2] = {0};
    for (int64_t i = 0; i < side.count; i++) {
        const double score = side.targets[i] - side.residuals[i];
        ranked[i] = (keyed_index){isnan(score) ? -side.targets[i] * INFINITY : score, i};
        totals[side.targets[i] > 0] += side.weights[i];
    }
    const plssvm_status status =
        sort_items(pool.monitor, ranked, side.count, sizeof *ranked, compare_doubles);
    for (int64_t first = 0, end = 0; totals[0] > 0 && totals[1] > 0 && first < side.count;
         first = end) {
        double tied[2] = {0};
        for (; end < side.count && ranked[end].key == ranked[first].key; end++)
            tied[side.targets[ranked[end].index] > 0] += side.weights[ranked[end].index];
        for (int64_t at = first; at < end; at++) {
            const bool other = side.targets[ranked[at].index] < 0;
            const double beaten = (below[other] + tied[other] / 2) / totals[other];
            losses[side.positions[ranked[at].index]].error +=
                0x1p-40 * round(0x1p40 * (other ? beaten : 1 - beaten) / (double)judge->sides);
        }
        below[0] += tied[0];
        below[1] += tied[1];
    }
    pool_free(&pool);
    return status;
}

plssvm_status judge_side(const judge *judge, side_residuals side, row_loss *losses) {
    const double share = 1 / (double)judge->sides;
    for (int64_t i = 0; i < side.count; i++) {
        row_loss *loss = &losses[side.positions[i]];
        const double residual = side.residuals[i];
        const double shortfall = isnan(residual) ? INFINITY : residual * side.targets[i];
        const double hinge = fmin(fmax(shortfall, 0), LARGEST_HINGE);
        if (is_for_regression(judge->metric)) {
            loss->error += isnan(residual) ? INFINITY : share * size_of(judge->metric, residual);
            loss->smooth +=
                isnan(residual)
                    ? INFINITY
                    : share * size_of(judge->metric, residual / judge->spreads[side.column]);
        } else if (judge->multilabel) {
            loss->error += share * (shortfall >= 1);
            loss->smooth = sqrt(loss->smooth * loss->smooth + share * hinge * hinge);
        } else {
            loss->smooth = fmax(loss->smooth, hinge);
            loss->error = judge->metric == PLSSVM_METRIC_AUC ? loss->error : loss->smooth >= 1;
        }
    }
    return judge->metric == PLSSVM_METRIC_AUC ? add_misplacements(judge, side, losses) : PLSSVM_OK;
}

plssvm_status judge_shares(const judge *judge, int64_t count, const int64_t *classes,
                           double *weights) {
    if (judge->metric == PLSSVM_METRIC_BALANCED_ACCURACY || judge->metric == PLSSVM_METRIC_AUC) {
        pool pool = {.monitor = judge->monitor};
        double *totals = TAKE(&pool, double, judge->classes);
        TRY(pool.status);
        for (int64_t i = 0; i < count; i++)
            totals[classes[i]] += weights[i];
        for (int64_t i = 0; i < count; i++)
            weights[i] = weights[i] > 0 ? weights[i] / totals[classes[i]] : 0;
        pool_free(&pool);
    }
    scale_vector(count, 1 / sum(count, weights), weights);
    return PLSSVM_OK;
}

void judge_rows(const judge *judge, int64_t count, const double *shares, const row_loss *losses,
                verdict *result) {
    /* Pairs of rows tie far less often than rows do. */
    const double hinge_weight =
        (judge->metric == PLSSVM_METRIC_AUC ? 0.01 : 1) * HINGE_SHARE / sqrt((double)count);
    result->error = result->criterion = 0;
    for (int64_t i = 0; i < count; i++) {
        const row_loss loss = shares[i] > 0 ? losses[i] : (row_loss){0};
        const double term = is_for_regression(judge->metric)
                                ? loss.smooth
                                : loss.error + hinge_weight * loss.smooth * loss.smooth;
        result->error += shares[i] * loss.error;
        result->criterion += shares[i] * term;
        if (result->by_row)
            result->by_row[i] = (float)fmin(term, FLT_MAX);
    }
}

double paired_noise(int64_t count, const double *shares, const verdict *a, const verdict *b) {
    double variance = 0;
    for (int64_t i = 0; i < count; i++) {
        const double deviation =
            shares[i] * ((double)a->by_row[i] - b->by_row[i] - (a->criterion - b->criterion));
        variance += deviation * deviation;
    }
    return sqrt(variance);
}
