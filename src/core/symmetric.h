/* Symmetric matrices that need not be definite, laid out as in cholesky.h. LAPACK does each of
 * these in one piece, on one thread. */
#ifndef PLSSVM_CORE_SYMMETRIC_H
#define PLSSVM_CORE_SYMMETRIC_H

#include "core/monitor.h"

/* Replaces the matrix by its pivoted L D L' factors, which are of no use unless `*regular`. */
plssvm_status symmetric_factor(monitor *monitor, int64_t size, double *square, int *pivots,
                               bool *regular);

/* Replaces `vector` by the inverse times it. */
plssvm_status symmetric_solve(monitor *monitor, int64_t size, const double *factors,
                              const int *pivots, double *vector);

/* Replaces the matrix by its eigenvectors, for ascending `values`, unless `*found` is false. */
plssvm_status symmetric_eigen(monitor *monitor, int64_t size, double *square, double *values,
                              bool *found);

#endif
