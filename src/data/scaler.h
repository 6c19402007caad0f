/* An affine map for each feature. Models, networks and svm-scale's ranges each hold one. */
#ifndef PLSSVM_DATA_SCALER_H
#define PLSSVM_DATA_SCALER_H

#include "core/columns.h"
#include "data/dataset.h"

#include <plssvm_c/model.h>

/* A value becomes (value - centre) * gain. */
typedef struct scaling {
    double centre;
    double gain;
} scaling;

/* Start from {0}. Features that it lacks are dropped. */
typedef struct scaler {
    column_list columns;
    scaling *scalings; /* by column */
    bool nonnegative;  /* a result below 0 becomes 0 */

    /* If there are `extremes`, they are mapped to the bounds by rescale(), in place of scalings. */
    interval *extremes;
    interval bounds;

    int32_t *filled; /* the columns whose zero is zero no longer, ascending */
    int64_t filled_count;
    pool pool;
} scaler;

/* Lists the features, which may repeat and come in any order. They start with the identity. */
plssvm_status scaler_start(monitor *monitor, scaler *scaler, const int32_t *indices, int64_t count);

/* Finds the filled columns, once all else is set. */
plssvm_status scaler_complete(monitor *monitor, scaler *scaler);

static inline void scaler_free(scaler *scaler) {
    pool_free(&scaler->pool);
}

typedef struct scaling_rule {
    plssvm_scaling kind; /* standard or range */
    bool keeps_sparse;   /* a feature that is zero in most rows is not moved */
    bool spares_rare; /* squares are averaged over the non-zeros, so a rare feature stays small */
    int64_t runs;     /* if not 0, a row is so many runs of the columns, which are consecutive, */
    const int64_t *lengths;      /* times its entry here, unless this is NULL */
    const plssvm_schema *schema; /* if not NULL, its indicators stay as they are */
} scaling_rule;

/* The rows to fit to. */
typedef struct weighted_rows {
    const int64_t *list;
    int64_t count;
    const double *weights; /* by row of the matrix; or NULL */
} weighted_rows;

/* Sets the scalings of a started scaler, and completes it. A constant feature gets the gain 0. */
plssvm_status scaler_fit(monitor *monitor, scaler *scaler, scaling_rule rule, const csr *matrix,
                         weighted_rows rows);

/* The scaling that such a fit would give to one column with these values. */
scaling scaling_of_values(scaling_rule rule, const double *values, weighted_rows rows);

/* Makes the data set's scaled rows. Free them after a failure too. */
plssvm_status scaler_apply(monitor *monitor, const scaler *scaler, const plssvm_dataset *dataset,
                           csr *scaled);

/* The same into a matrix that has space for them. */
plssvm_status scaler_apply_into(monitor *monitor, const scaler *scaler,
                                const plssvm_dataset *dataset, csr *scaled);

/* The operations are LIBSVM's, in its order, so that the bits are too. */
static inline double rescale(double value, interval from, interval to) {
    if (value == from.low || value == from.high)
        return value == from.low ? to.low : to.high;
    return to.low + (to.high - to.low) * (value - from.low) / (from.high - from.low);
}

static inline double scaled_value(const scaler *scaler, int64_t column, double value) {
    if (scaler->extremes) {
        const interval from = scaler->extremes[column];
        return from.low < from.high ? rescale(value, from, scaler->bounds) : 0;
    }
    const scaling map = scaler->scalings[column];
    const double scaled = (value - map.centre) * map.gain;
    return scaler->nonnegative && scaled < 0 ? 0 : scaled;
}

/* Steps through the non-zeros of a scaled row. */
typedef struct scaled_row {
    const scaler *scaler;
    const csr *rows;
    int64_t entry;
    int64_t end;
    int64_t filled;
    int32_t index;
    double value;
} scaled_row;

static inline scaled_row scaled_row_of(const scaler *scaler, const csr *rows, int64_t row) {
    return (scaled_row){scaler, rows, rows->starts[row], rows->starts[row + 1], 0, 0, 0};
}

/* Sets `index` and `value`, or returns false at the end. */
static inline bool scaled_row_next(scaled_row *row) {
    const scaler *scaler = row->scaler;
    while (row->entry < row->end || row->filled < scaler->filled_count) {
        const int64_t given = row->entry < row->end ? row->rows->indices[row->entry] : INT64_MAX;
        const int64_t filled = row->filled < scaler->filled_count
                                   ? scaler->columns.indices[scaler->filled[row->filled]]
                                   : INT64_MAX;
        row->index = (int32_t)smaller(given, filled);
        const double value = given <= filled ? row->rows->values[row->entry++] : 0;
        const int64_t column = filled <= given ? scaler->filled[row->filled++]
                                               : column_of(&scaler->columns, row->index);
        row->value = column < 0 ? 0 : scaled_value(scaler, column, value);
        if (row->value != 0)
            return true;
    }
    return false;
}

#endif
