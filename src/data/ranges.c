#include "data/ranges.h"

#include "context/context.h"
#include "table/conform.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void plssvm_scale_options_init(plssvm_scale_options *options, size_t size) {
    const plssvm_scale_options defaults = {.lower = -1, .upper = 1};
    options_export(options, size, &defaults, sizeof defaults);
}

plssvm_status ranges_create(monitor *monitor, plssvm_ranges **ranges) {
    *ranges = calloc(1, sizeof **ranges);
    if (!*ranges)
        return OUT_OF_MEMORY(monitor, sizeof **ranges);
    (*ranges)->features.pool.monitor = monitor;
    return PLSSVM_OK;
}

static plssvm_status refuse_labels(monitor *monitor, const plssvm_dataset *dataset) {
    return FAIL(monitor, PLSSVM_ERROR_DATA, "%s has %s labels, so they cannot be scaled",
                dataset->name, dataset->labels ? "text" : "no");
}

static bool is_too_wide(interval from, interval to) {
    return !isfinite((to.high - to.low) * (from.high - from.low));
}

static plssvm_status refuse_feature(monitor *monitor, const plssvm_ranges *ranges, int64_t column,
                                    const plssvm_dataset *dataset) {
    return FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                "%s: feature %d overflows, scaled from the range %g to %g", dataset->name,
                ranges->features.columns.indices[column], ranges->features.extremes[column].low,
                ranges->features.extremes[column].high);
}

/* Ranges that are of no use must not get as far as replacing a file. */
static plssvm_status check_measured(monitor *monitor, const plssvm_ranges *ranges,
                                    const plssvm_dataset *dataset) {
    if (ranges->scales_labels && is_too_wide(ranges->label_extremes, ranges->label_bounds))
        return FAIL(monitor, PLSSVM_ERROR_NUMERICAL, "%s: the labels' range overflows",
                    dataset->name);
    for (int64_t column = 0; column < ranges->features.columns.count; column++)
        if (is_too_wide(ranges->features.extremes[column], ranges->features.bounds))
            return refuse_feature(monitor, ranges, column, dataset);
    const double fill = (double)ranges->features.filled_count * (double)dataset->rows.rows /
                        (double)larger(csr_nonzeros(&dataset->rows), 1);
    if (fill >= 3)
        monitor_warn(monitor,
                     "scaling fills in the zeros of %s, which gets about %.0f times the entries. "
                     "If no feature is negative, a lower bound of 0 (-l 0) keeps it sparse",
                     dataset->name, fill);
    return PLSSVM_OK;
}

static plssvm_status measure(monitor *monitor, const plssvm_dataset *dataset,
                             const plssvm_scale_options *options, plssvm_ranges *ranges) {
    ranges->features.bounds = (interval){options->lower, options->upper};
    ranges->label_bounds = (interval){options->label_lower, options->label_upper};
    ranges->scales_labels = options->label_lower != 0 || options->label_upper != 0;
    const double width = options->upper - options->lower;
    const double label_width =
        ranges->scales_labels ? options->label_upper - options->label_lower : 1;
    if (!(width > 0 && label_width > 0 && isfinite(width + label_width)))
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "a lower bound must be below its upper bound, by a finite amount");
    if (ranges->scales_labels && (!dataset->labels || dataset->names.count > 0))
        return refuse_labels(monitor, dataset);
    interval *labels = &ranges->label_extremes;
    *labels = (interval){INFINITY, -INFINITY};
    for (int64_t row = 0; ranges->scales_labels && row < dataset->rows.rows; row++)
        *labels = (interval){fmin(labels->low, dataset->labels[row]),
                             fmax(labels->high, dataset->labels[row])};

    const csr *rows = &dataset->rows;
    TRY(columns_of_rows(&ranges->features.pool, rows, &ranges->features.columns));
    TRY(columns_extremes(&ranges->features.pool, &ranges->features.columns, rows,
                         &ranges->features.extremes));
    TRY(scaler_complete(monitor, &ranges->features));
    TRY(dataset_schema(monitor, dataset, &ranges->schema));
    return check_measured(monitor, ranges, dataset);
}

plssvm_status plssvm_ranges_measure(plssvm_context *context, const plssvm_dataset *dataset,
                                    const plssvm_scale_options *given, plssvm_ranges **ranges) {
    CLEAR_RESULT(ranges);
    BEGIN_CALL(context, dataset && ranges);
    plssvm_scale_options options = plssvm_scale_defaults();
    TRY(options_import(&context->monitor, given, &options, sizeof options));
    TRY(ranges_create(&context->monitor, ranges));
    const plssvm_status status = measure(&context->monitor, dataset, &options, *ranges);
    if (status != PLSSVM_OK) {
        plssvm_ranges_free(*ranges);
        *ranges = NULL;
    }
    return status;
}

static bool overflows(double value, interval from, interval to) {
    return is_too_wide(from, to) || !isfinite(rescale(value, from, to));
}

static plssvm_status check_labels(monitor *monitor, const plssvm_ranges *ranges,
                                  const plssvm_dataset *dataset) {
    if (!ranges->scales_labels || !dataset->labels)
        return PLSSVM_OK;
    if (dataset->names.count > 0)
        return refuse_labels(monitor, dataset);
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        if (overflows(dataset->labels[row], ranges->label_extremes, ranges->label_bounds))
            return FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                        "%s: row %" PRId64 ": the label overflows, scaled from the range %g to %g",
                        dataset->name, row_number(dataset, row), ranges->label_extremes.low,
                        ranges->label_extremes.high);
    return PLSSVM_OK;
}

/* Scaling is monotonic, so the extremes of the data set's own columns speak for all its values. */
static plssvm_status check_features(const plssvm_ranges *ranges, const plssvm_dataset *dataset,
                                    pool *pool) {
    column_list current;
    interval *extremes;
    TRY(columns_of_rows(pool, &dataset->rows, &current));
    TRY(columns_extremes(pool, &current, &dataset->rows, &extremes));
    int64_t unknown = 0;
    int32_t first_unknown = 0;
    for (int64_t i = 0; i < current.count; i++)
        if (column_of(&ranges->features.columns, current.indices[i]) < 0 && unknown++ == 0)
            first_unknown = current.indices[i];
    for (int64_t column = 0; column < ranges->features.columns.count; column++) {
        const int64_t i = column_of(&current, ranges->features.columns.indices[column]);
        const interval met = i < 0 ? (interval){0, 0} : extremes[i];
        const interval from = ranges->features.extremes[column];
        if (from.low < from.high && (overflows(met.low, from, ranges->features.bounds) ||
                                     overflows(met.high, from, ranges->features.bounds)))
            return refuse_feature(pool->monitor, ranges, column, dataset);
    }
    if (unknown > 0)
        monitor_warn(pool->monitor,
                     "%s: feature %d was not seen to vary when the ranges were measured, and is "
                     "dropped (%" PRId64 " in all)",
                     dataset->name, first_unknown, unknown);
    return PLSSVM_OK;
}

plssvm_status ranges_check(monitor *monitor, const plssvm_ranges *ranges,
                           const plssvm_dataset *dataset) {
    if (ranges->scales_labels)
        TRY(refuse_targets(monitor, dataset, "the scaling of labels"));
    TRY(check_labels(monitor, ranges, dataset));
    pool pool = {.monitor = monitor};
    const plssvm_status status = check_features(ranges, dataset, &pool);
    pool_free(&pool);
    return status;
}

static plssvm_status make_scaled(monitor *monitor, const plssvm_ranges *ranges,
                                 const plssvm_dataset *dataset, plssvm_dataset **result) {
    TRY(ranges_check(monitor, ranges, dataset));
    TRY(dataset_like(monitor, dataset, NULL, dataset->rows.rows, result));
    plssvm_dataset *scaled = *result;
    TRY(scaler_apply(monitor, &ranges->features, dataset, &scaled->rows));
    scaled->features = larger(scaled->features, csr_last_index(&scaled->rows));
    if (!scaled->labels || !ranges->scales_labels)
        return PLSSVM_OK;
    scaled->odd_label[0] = '\0';
    for (int64_t row = 0; row < scaled->rows.rows; row++) {
        scaled->labels[row] = scaled_label(ranges, scaled->labels[row]);
        dataset_note_label(scaled, row);
    }
    return PLSSVM_OK;
}

plssvm_status plssvm_ranges_apply(plssvm_context *context, const plssvm_ranges *ranges,
                                  const plssvm_dataset *dataset, plssvm_dataset **scaled) {
    CLEAR_RESULT(scaled);
    BEGIN_CALL(context, ranges && dataset && scaled);
    plssvm_dataset view;
    plssvm_status status = dataset_conform(context, dataset, ranges->schema, &view);
    if (status == PLSSVM_OK)
        status = make_scaled(&context->monitor, ranges, &view, scaled);
    csr_free(&view.rows);
    if (status != PLSSVM_OK) {
        plssvm_dataset_free(*scaled);
        *scaled = NULL;
    }
    return status;
}

const plssvm_schema *plssvm_ranges_schema(const plssvm_ranges *ranges) {
    return ranges->schema;
}

void plssvm_ranges_free(plssvm_ranges *ranges) {
    if (!ranges)
        return;
    scaler_free(&ranges->features);
    schema_release(ranges->schema);
    free(ranges);
}
