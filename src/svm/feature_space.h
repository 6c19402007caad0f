/* The coordinates that a model's kernel is computed in, and the kernel's rounding error there.
 *
 * Columns that no vector uses are dropped. For RBF and the linear kernel, which a shift does not
 * change, full columns are centred: that shrinks the norms, and with them the rounding. */
#ifndef PLSSVM_SVM_FEATURE_SPACE_H
#define PLSSVM_SVM_FEATURE_SPACE_H

#include "core/model.h"

typedef struct feature_space {
    plssvm_kernel kernel;
    int32_t degree;
    double gamma; /* 1 for the linear kernel */
    double coef0;

    int64_t features;
    int32_t *indices; /* each feature's index in files, ascending */
    double *centre;   /* 0 where a column is not centred */
    int32_t *centred; /* the features with a centre, ascending */
    int64_t centred_count;
    double row_length; /* the mean number of non-zeros */

    int32_t *table; /* feature + 1 by index, or 0; NULL if the indices are too far apart for one */
    int64_t table_size;
    pool pool;
} feature_space;

/* Centring changes a linear kernel's values, which only training can make up for; so it must be
 * asked for. Free the space after a failure too. */
plssvm_status feature_space_create(monitor *monitor, const plssvm_model *model, bool centre_linear,
                                   feature_space *space);
void feature_space_free(feature_space *space);

int64_t feature_search(const feature_space *space, int32_t index);

/* The feature that has this index, or -1. */
static inline int64_t feature_of(const feature_space *space, int32_t index) {
    if (!space->table)
        return feature_search(space, index);
    return index < space->table_size ? space->table[index] - 1 : -1;
}

/* gamma |x - centre|^2 for each row; returns the largest. It may be infinite. */
double feature_space_norms(const feature_space *space, int threads, const csr *rows, double *norms);

/* k(x, x) for a row of this norm. For a polynomial with a negative coef0, it is a bound: no entry
 * is larger than the geometric mean of its row's and its column's. */
double kernel_diagonal(const feature_space *space, double norm);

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
