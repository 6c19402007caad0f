/* The coordinates that a model's kernel is computed in, and the kernel's rounding error there.
 *
 * Columns that no vector uses are dropped. For the kernels that a shift does not change, full
 * columns are centred: that shrinks the norms, and with them the rounding. */
#ifndef PLSSVM_SVM_FEATURE_SPACE_H
#define PLSSVM_SVM_FEATURE_SPACE_H

#include "backends/device.h"
#include "core/columns.h"
#include "core/dataset.h"
#include "core/model.h"

#include <math.h>

typedef struct feature_space {
    plssvm_kernel kernel;
    bool radial; /* it is exp(-gamma * distance) */
    kernel_metric metric;
    int32_t degree;
    double gamma; /* 1 for the linear kernel */
    double coef0;

    int64_t features;
    column_list columns; /* a precomputed kernel has only their indices: the vectors' serials */
    double *centre;      /* 0 where a column is not centred */
    int32_t *centred;    /* the features with a centre, ascending */
    int64_t centred_count;
    double row_length; /* the mean number of non-zeros */

    pool pool;
} feature_space;

/* Centring changes a linear kernel's values, which only training can make up for; so it must be
 * asked for. Free the space after a failure too. */
plssvm_status feature_space_create(monitor *monitor, const plssvm_model *model, bool centre_linear,
                                   feature_space *space);
void feature_space_free(feature_space *space);

/* The feature that has this index, or -1. */
static inline int64_t feature_of(const feature_space *space, int32_t index) {
    return column_of(&space->columns, index);
}

/* What a value adds to its row's norm, which is the row's distance from zero. */
static inline double norm_term(kernel_metric metric, double value) {
    return metric == METRIC_SQUARES ? value * value : fabs(value);
}

/* gamma times each row's distance from the centre; or for a precomputed kernel, its largest entry.
 * Returns the largest. It may be infinite. */
double feature_space_norms(const feature_space *space, int threads, const csr *rows, double *norms);

/* Fails at a row, of those listed or of all, where the kernel is not defined. */
plssvm_status refuse_unfit_rows(monitor *monitor, const feature_space *space,
                                const plssvm_dataset *dataset, const int64_t *list, int64_t count);

/* k(x, x) for a row of this norm. For a kernel that is not definite, it is a bound: no entry
 * is larger than the geometric mean of its row's and its column's. */
double kernel_diagonal(const feature_space *space, double norm);

/* Whether every K is known to be positive semidefinite. */
bool kernel_is_definite(const feature_space *space);

/* An entry k(x, y) that is formed from a dot product is typically off by at most
 * unit roundoff * row_rounding(x) * column_rounding(y). */
double row_rounding(const feature_space *space, double norm);
double column_rounding(const feature_space *space, double norm);

#define FLOAT_ROUNDOFF 0x1p-24
#define DOUBLE_ROUNDOFF 0x1p-53

/* Fails if kernel values of rows up to this norm overflow a double. */
plssvm_status refuse_overflow(monitor *monitor, const feature_space *space, double largest_norm);

/* Whether such rows' kernel values, and sums of them, stay within a float's range. */
bool fits_float(const feature_space *space, double largest_norm);

/* Fails because float was asked for where it does not fit. */
plssvm_status refuse_float(monitor *monitor);

#endif
