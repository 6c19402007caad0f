#include "data/scaler.h"

#include <inttypes.h>
#include <math.h>

enum { ROWS_PER_CHECK = 1 << 12 };

plssvm_status scaler_start(monitor *monitor, scaler *scaler, const int32_t *indices,
                           int64_t count) {
    scaler->pool.monitor = monitor;
    columns_list(&scaler->pool, indices, count, &scaler->columns);
    scaler->scalings = TAKE(&scaler->pool, scaling, scaler->columns.count);
    scaler->pool.monitor = NULL; /* the scaler may outlive the context */
    TRY(monitor_status(monitor));
    for (int64_t column = 0; column < scaler->columns.count; column++)
        scaler->scalings[column].gain = 1;
    return PLSSVM_OK;
}

plssvm_status scaler_complete(monitor *monitor, scaler *scaler) {
    scaler->pool.monitor = monitor;
    scaler->filled = TAKE(&scaler->pool, int32_t, scaler->columns.count);
    scaler->pool.monitor = NULL;
    TRY(scaler->pool.status);
    scaler->filled_count = 0;
    for (int64_t column = 0; column < scaler->columns.count; column++)
        if (scaled_value(scaler, column, 0) != 0)
            scaler->filled[scaler->filled_count++] = (int32_t)column;
    return PLSSVM_OK;
}

/* How many values there are, and their weight. */
typedef struct tally {
    int64_t count;
    double weight;
} tally;

/* The statistics of a column's non-zeros. Sums are in units of the largest, to avoid overflow. */
typedef struct statistics {
    tally nonzeros;
    double low;
    double high;
    double sum;
    double squares; /* about the mean */
} statistics;

typedef enum statistics_pass { FIND_RANGE, FIND_MEAN, FIND_SPREAD, PASSES } statistics_pass;

static double unit_of(const statistics *column) {
    return column->high > -column->low ? column->high : -column->low;
}

static double weight_at(weighted_rows rows, int64_t position) {
    return rows.weights ? rows.weights[rows.list[position]] : 1;
}

static int64_t runs_of(scaling_rule rule, int64_t row) {
    return larger(rule.runs, 1) * (rule.lengths ? rule.lengths[row] : 1);
}

static tally tally_of(scaling_rule rule, weighted_rows rows) {
    tally all = {0};
    for (int64_t i = 0; i < rows.count; i++) {
        all.count += runs_of(rule, rows.list[i]);
        all.weight += weight_at(rows, i) * (double)runs_of(rule, rows.list[i]);
    }
    return all;
}

static void count_value(statistics *column, statistics_pass pass, double value, double weight,
                        tally all) {
    if (pass == FIND_RANGE) {
        const bool first = column->nonzeros.count++ == 0;
        column->low = first || value < column->low ? value : column->low;
        column->high = first || value > column->high ? value : column->high;
        column->nonzeros.weight += weight;
    } else if (pass == FIND_MEAN) {
        column->sum += weight * (value / unit_of(column));
    } else {
        const double deviation = value / unit_of(column) - column->sum / all.weight;
        column->squares += weight * deviation * deviation;
    }
}

static scaling scaling_of(scaling_rule rule, bool nonnegative, const statistics *column,
                          tally all) {
    const bool full = column->nonzeros.count == all.count;
    const double low = full ? column->low : fmin(column->low, 0);
    const double high = full ? column->high : fmax(column->high, 0);
    if (low == high)
        return (scaling){high, 0};
    const bool stays = rule.keeps_sparse && 2 * column->nonzeros.weight < all.weight;
    if (rule.kind == PLSSVM_SCALING_RANGE)
        return (scaling){stays && !nonnegative ? 0 : low, 0.5 / (high / 2 - low / 2)};
    const double mean = column->sum / all.weight;
    const double zeros = full ? 0 : fmax(all.weight - column->nonzeros.weight, 0);
    const double weight = rule.spares_rare ? column->nonzeros.weight : all.weight;
    const double gain = sqrt(weight / (column->squares + zeros * mean * mean)) / unit_of(column);
    return (scaling){nonnegative ? fmin(low, 0) : stays ? 0 : mean * unit_of(column), gain};
}

/* A spread too small to invert counts as none. */
static scaling finite_scaling(scaling map) {
    return (scaling){map.centre, isfinite(map.gain) ? map.gain : 0};
}

static bool is_indicator(const plssvm_schema *schema, int32_t index) {
    const int64_t column = schema_column_of(schema, index);
    return column >= 0 && schema->columns[column].role != ROLE_NUMBER;
}

static void count_row(const column_list *list, scaling_rule rule, const csr *matrix, int64_t row,
                      statistics_pass pass, double weight, tally all, statistics *columns) {
    for (int64_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++) {
        const int32_t index = matrix->indices[entry];
        if (rule.runs && index - list->indices[0] >= runs_of(rule, row) * list->count)
            break;
        const int64_t column =
            rule.runs ? (index - list->indices[0]) % list->count : column_of(list, index);
        count_value(&columns[column], pass, matrix->values[entry], weight, all);
    }
}

plssvm_status scaler_fit(monitor *monitor, scaler *scaler, scaling_rule rule, const csr *matrix,
                         weighted_rows rows) {
    const tally all = tally_of(rule, rows);
    const statistics_pass passes = rule.kind == PLSSVM_SCALING_RANGE ? FIND_MEAN : PASSES;
    pool pool = {.monitor = monitor};
    statistics *columns = TAKE(&pool, statistics, scaler->columns.count);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    for (statistics_pass pass = 0; pass < passes; pass++)
        for (int64_t i = 0; i < rows.count; i++) {
            count_row(&scaler->columns, rule, matrix, rows.list[i], pass, weight_at(rows, i), all,
                      columns);
            if (i % ROWS_PER_CHECK == 0)
                TRY_OR_CLEAN(monitor_check(monitor));
        }
    for (int64_t column = 0; column < scaler->columns.count; column++)
        scaler->scalings[column] =
            is_indicator(rule.schema, scaler->columns.indices[column])
                ? (scaling){0, columns[column].nonzeros.count > 0}
                : finite_scaling(scaling_of(rule, scaler->nonnegative, &columns[column], all));
    status = scaler_complete(monitor, scaler);
cleanup:
    pool_free(&pool);
    return status;
}

scaling scaling_of_values(scaling_rule rule, const double *values, weighted_rows rows) {
    const tally all = tally_of(rule, rows);
    statistics column = {0};
    for (statistics_pass pass = 0; pass < PASSES; pass++)
        for (int64_t i = 0; i < rows.count; i++)
            if (values[rows.list[i]] != 0)
                count_value(&column, pass, values[rows.list[i]], weight_at(rows, i), all);
    return finite_scaling(scaling_of(rule, false, &column, all));
}

plssvm_status scaler_apply_into(monitor *monitor, const scaler *scaler,
                                const plssvm_dataset *dataset, csr *scaled) {
    const csr *rows = &dataset->rows;
    for (int64_t row = 0, entry = 0; row < rows->rows; scaled->starts[++row] = entry) {
        for (scaled_row at = scaled_row_of(scaler, rows, row); scaled_row_next(&at); entry++) {
            if (!isfinite(at.value))
                return FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                            "%s: row %" PRId64 ": %s overflows when it is scaled", dataset->name,
                            row_number(dataset, row), name_feature(dataset, at.index).letters);
            scaled->indices[entry] = at.index;
            scaled->values[entry] = at.value;
        }
        if ((row + 1) % ROWS_PER_CHECK == 0)
            TRY(monitor_check(monitor));
    }
    return PLSSVM_OK;
}

plssvm_status scaler_apply(monitor *monitor, const scaler *scaler, const plssvm_dataset *dataset,
                           csr *scaled) {
    const csr *rows = &dataset->rows;
    const int64_t most = smaller(csr_nonzeros(rows) + rows->rows * scaler->filled_count,
                                 rows->rows * scaler->columns.count);
    TRY(csr_allocate(monitor, rows->rows, most, scaled));
    return scaler_apply_into(monitor, scaler, dataset, scaled);
}
