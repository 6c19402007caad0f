/* Work with some listed rows of a kernel matrix, whose cost does not depend on the other rows. */
#ifndef PLSSVM_KERNEL_SUBMATRIX_H
#define PLSSVM_KERNEL_SUBMATRIX_H

#include "kernel/kernel_matrix.h"

/* Makes the kernel matrix of those rows, which packs them for itself. `group` is the whole's, or
 * NULL. The whole must outlive it. Free it with kernel_matrix_free(), after a failure too. */
plssvm_status kernel_submatrix(const kernel_matrix *whole, device_group *group, const int64_t *rows,
                               int64_t count, kernel_matrix *part);

/* out = K in, verified. */
plssvm_status kernel_multiply(kernel_matrix *kernel, real_type type, const double *in, double *out);

typedef struct listed_block {
    const int64_t *rows;
    int64_t row_count;
    const int64_t *columns;
    int64_t column_count;
} listed_block;

/* The same for a block of K, whose kernel must be formed. `in` goes by the listed columns, and
 * `out` by the listed rows. */
plssvm_status kernel_multiply_block(const kernel_matrix *kernel, device_group *group,
                                    real_type type, listed_block block, const double *in,
                                    double *out);

#endif
