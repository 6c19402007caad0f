/* The diagonal blocks of K, one for each class, stored once for all the pairs of classes. Pairs can
 * then be solved a few at a time, in little memory, without forming these blocks again. */
#ifndef PLSSVM_KERNEL_STORED_DIAGONAL_H
#define PLSSVM_KERNEL_STORED_DIAGONAL_H

#include "kernel/kernel_operator.h"

/* Its product has a vector for each class and each other class. It must not move. */
struct stored_diagonal {
    vector_layout layout;
    kernel_operator product;
    bool *active;
    double *in;
    double *out;
    stored_tiles stored;
    pool pool;
};

/* What it takes on each device, its vectors included. */
double stored_diagonal_bytes(const kernel_matrix *kernel, real_type type, const span *classes,
                             int64_t count);

/* Free it after a failure too. */
plssvm_status stored_diagonal_start(kernel_matrix *kernel, real_type type, const span *classes,
                                    int64_t count, stored_diagonal *diagonal);

/* Adds the blocks' products to `out`, for the active vectors of a layout of different pairs. */
plssvm_status stored_diagonal_add(stored_diagonal *diagonal, const vector_layout *pairs,
                                  const bool *active, const double *in, double *out);

/* Accepts one that is all zeros. */
void stored_diagonal_free(stored_diagonal *diagonal);

#endif
