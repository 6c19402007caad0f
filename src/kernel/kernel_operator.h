/* The product of K with several vectors at once, each of which covers the rows of one class or two.
 *
 * A class's diagonal block is formed once, and serves all the vectors that cover the class. The
 * linear kernel forms nothing: its product is X (X' v). */
#ifndef PLSSVM_KERNEL_KERNEL_OPERATOR_H
#define PLSSVM_KERNEL_KERNEL_OPERATOR_H

#include "kernel/kernel_matrix.h"
#include "parallel/distributed_product.h"

/* The rows of one class, or of two. K's rows are sorted by class. */
typedef struct row_subset {
    int count;
    int64_t classes[2];
    span ranges[2];
    int64_t size;
} row_subset;

/* The row of K that is a subset's i-th. */
static inline int64_t subset_row(const row_subset *subset, int64_t i) {
    const span *ranges = subset->ranges;
    return i < ranges[0].count ? ranges[0].first + i : ranges[1].first + i - ranges[0].count;
}

/* Vectors that lie one after another in an array. */
typedef struct vector_layout {
    const span *classes;
    int64_t class_count;
    int64_t count;
    const row_subset **subsets; /* by vector */
    int64_t *offsets;           /* by vector */
    int64_t length;
} vector_layout;

/* Some rows of each class, for a product that yields only those rows. */
typedef struct row_sample {
    device_rows packed;
    int64_t *rows;    /* of K */
    span *classes;    /* within `rows` */
    int64_t *offsets; /* where each vector's result begins */
    int64_t length;
} row_sample;

enum { JOBS_PER_THREAD = 2 };

/* How many threads should each take one of `count` jobs that use the device. With too few jobs it
 * is one, so that each job in turn gets all the threads. A GPU's threads mostly wait for it, and
 * one small job cannot fill it, so there fewer jobs suffice. */
static inline int threads_for_jobs(const device *device, int64_t count) {
    const int64_t enough = device->host_memory ? JOBS_PER_THREAD * (int64_t)device->threads
                                               : larger(device->threads / 8, 2);
    return count >= enough ? device->threads : 1;
}

typedef struct stored_diagonal stored_diagonal;

/* Set the first group of fields, and call kernel_operator_start(). */
typedef struct kernel_operator {
    const kernel_matrix *kernel;
    real_type type;
    const vector_layout *layout;
    const row_sample *sample;  /* NULL for all rows */
    stored_diagonal *diagonal; /* NULL, or it multiplies the diagonal blocks of these pairs */

    distributed_product tiles; /* unless the kernel is linear */
    double entries;            /* that each device forms for one product */
    double diagonal_entries;   /* that it reads from those */
    double skipped;            /* that it leaves out, of a narrow kernel */
    double terms;              /* products of an entry and a vector's element, likewise */
    pool pool;
} kernel_operator;

static inline bool forms_tiles(const kernel_operator *product) {
    return product->tiles.device != NULL;
}

/* Plans for the vectors that are `chosen`. Free the operator after a failure too. */
plssvm_status kernel_operator_start(kernel_operator *product, const bool *chosen);

/* out = K in, for those of the chosen vectors that are `active`. */
plssvm_status kernel_operator_apply(kernel_operator *product, const bool *active, const double *in,
                                    double *out);

void kernel_operator_free(kernel_operator *product);

#endif
