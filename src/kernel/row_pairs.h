/* Distances and kernel values of two rows at a time, on the host, for jobs that need few of them.
 */
#ifndef PLSSVM_KERNEL_ROW_PAIRS_H
#define PLSSVM_KERNEL_ROW_PAIRS_H

#include "kernel/feature_space.h"

typedef struct sparse_row {
    const int32_t *indices;
    const double *values;
    int64_t count;
} sparse_row;

static inline sparse_row row_of(const csr *rows, int64_t row) {
    const int64_t first = rows->starts[row];
    return (sparse_row){rows->indices + first, rows->values + first, rows->starts[row + 1] - first};
}

/* In METRIC_SQUARES it is |x - y|^2. */
double row_distance(kernel_metric metric, sparse_row x, sparse_row y);

/* A space without features, which serves only the next function, and a descriptor's `value`. */
feature_space space_of_kernel(kernel_params params);

/* The kernel must not be precomputed. */
double row_kernel(const feature_space *space, sparse_row x, sparse_row y);

#endif
