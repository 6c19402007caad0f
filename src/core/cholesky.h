/* Dense symmetric matrices on the host: packed, column-major, in double, by their lower triangle.
 */
#ifndef PLSSVM_CORE_CHOLESKY_H
#define PLSSVM_CORE_CHOLESKY_H

#include "core/monitor.h"

/* Replaces the matrix by its Cholesky factor, unless `*definite` comes back false. What lies
 * above the diagonal is left alone. */
plssvm_status cholesky_factor(monitor *monitor, int threads, int64_t size, double *square,
                              bool *definite);

/* Replaces `vector` by (L L')^-1 times it. */
void cholesky_solve(int64_t size, const double *factor, double *vector);

/* The same for several vectors, in one pass over the factor. */
void cholesky_solve_several(int64_t size, const double *factor, int count, double *const *vectors);

/* out -= A x */
void subtract_symmetric_product(int64_t size, const double *square, const double *x, double *out);

/* Pivoted Cholesky, which stops once no remaining diagonal entry exceeds 1. Sets `*rank`, lists the
 * pivots in `order`, and leaves the inverse of their factor in the leading lower triangle. */
plssvm_status cholesky_pivot_and_invert(monitor *monitor, int64_t size, double *square,
                                        int64_t *order, int64_t *rank);

#endif
