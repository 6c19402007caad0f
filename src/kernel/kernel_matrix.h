/* The kernel matrix K of some rows of a data set, on a device. It is never formed as a whole. It
 * offers its diagonal and any block; kernel_operator.h has its product with vectors. */
#ifndef PLSSVM_KERNEL_KERNEL_MATRIX_H
#define PLSSVM_KERNEL_KERNEL_MATRIX_H

#include "context/verifier.h"
#include "data/dataset.h"
#include "kernel/packed_rows.h"
#include "parallel/distributed_matrix.h"

/* The rows on the device, in one precision. */
typedef struct packed_rows {
    packing packing;
    device_rows rows;
    bool ready;
} packed_rows;

/* Set the first group of fields, and call kernel_matrix_start(). It must not move after that. */
typedef struct kernel_matrix {
    device *device;
    device_group *group; /* NULL for one device */
    verifier *verifier;  /* NULL on the CPU */
    const plssvm_dataset *dataset;
    const int64_t *order; /* row i of K is row order[i] of the data set */
    int64_t size;
    double reach; /* as from narrow_reach(), if the rows are sorted in space; otherwise 0 */

    monitor *monitor;
    /* If some rows are left out, a copy of the others in K's order; for a precomputed kernel, only
     * their serial numbers. If it is `borrowed`, it is the data set's, in that order. */
    csr rows;
    feature_space space;
    double *norms; /* as from feature_space_norms() */
    double largest_norm;
    packed_rows in_float;
    packed_rows in_double;
} kernel_matrix;

/* Checks the rows, finds their norms, and chooses how to pack them. `accuracy` is the error that a
 * radial kernel's entry may have in double. Free the matrix after a failure too. */
plssvm_status kernel_matrix_start(kernel_matrix *kernel, kernel_params params, double accuracy);
void kernel_matrix_free(kernel_matrix *kernel);

static inline const packed_rows *packed_in(const kernel_matrix *kernel, real_type type) {
    return type == REAL_FLOAT ? &kernel->in_float : &kernel->in_double;
}

/* Sends the rows to the devices in a precision, unless they are there. Blocks and products in that
 * precision need this first. */
plssvm_status kernel_matrix_pack(kernel_matrix *kernel, real_type type);

static inline bool kernel_is_narrow(const kernel_matrix *kernel) {
    return kernel->reach > 0;
}

/* K(row, row); for a kernel that need not be definite, a bound on it. */
static inline double kernel_matrix_diagonal(const kernel_matrix *kernel, int64_t row) {
    return kernel_diagonal(&kernel->space, kernel->norms[row]);
}

/* How far rounding may move the entries around K(row, row), in units of the roundoff. */
static inline double kernel_matrix_rounding(const kernel_matrix *kernel, int64_t row) {
    return row_rounding(&kernel->space, kernel->norms[row]) *
           column_rounding(&kernel->space, kernel->norms[row]);
}

/* Whether the entries fit a float, and a radial kernel's exponents are rounded by at most `error`.
 */
static inline bool float_serves(const kernel_matrix *kernel, double error) {
    const feature_space *space = &kernel->space;
    return fits_float(space, kernel->largest_norm) &&
           !(space->radial && FLOAT_ROUNDOFF * row_rounding(space, kernel->largest_norm) > error);
}

/* Fills a matrix on the device with K at the listed rows and columns, in the matrix's precision.
 * Without `columns`, it is the lower triangle at those rows. */
plssvm_status kernel_matrix_block(const kernel_matrix *kernel, const int64_t *rows,
                                  const int64_t *columns, const matrix *block);

/* Describes such a block to a matrix whose rows are distributed. */
kernel_part kernel_matrix_part(const kernel_matrix *kernel, real_type type, const int64_t *rows,
                               const int64_t *columns, int64_t column_count);

/* The lower triangle at the listed rows, in double and on the host. */
plssvm_status kernel_matrix_square(const kernel_matrix *kernel, int64_t size, const int64_t *rows,
                                   double *square);

/* Writes all the features of a row, less the centre. */
void kernel_matrix_dense_row(const kernel_matrix *kernel, int64_t row, double *dense);

/* The same as skip_far_tiles(), for a plan whose rows are those of one matrix, in the ranges
 * `rows`, and whose columns are likewise another's. It does nothing unless they are narrow. */
typedef struct matrix_ranges {
    const kernel_matrix *kernel;
    const span *ranges;
    int64_t count;
} matrix_ranges;

plssvm_status kernel_matrix_skip_far_tiles(pool *pool, matrix_ranges rows, matrix_ranges columns,
                                           product_plan *plan);

/* Copies the listed rows as a model holds them. Free them after a failure too. */
plssvm_status kernel_matrix_select(const kernel_matrix *kernel, const int64_t *rows, int64_t count,
                                   csr *selection);

#endif
