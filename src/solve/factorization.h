/* One system's K + D on the host, factorized once for all its right sides and their refinement. */
#ifndef PLSSVM_SOLVE_FACTORIZATION_H
#define PLSSVM_SOLVE_FACTORIZATION_H

#include "solve/batch.h"

typedef struct factorization {
    const batch *batch;
    int64_t size; /* it has only the active rows */
    double *costs;
    bool sound;      /* if not, rounding has left the matrix without factors */
    bool indefinite; /* its eigenvalues need flipping, and it is too large for that */

    /* A Cholesky factor, with K kept above its diagonal; or eigenvectors. */
    double *square;
    double *diagonal; /* of K */

    /* Cholesky's factor is that of H = K + D; or if the kernel need not be definite, of the same
     * with K centred. */
    double *for_ones; /* H^-1 (1, ..., 1) */

    double *values; /* NULL, unless the eigenvalues are flipped (indefinite.h) */
    double noise;   /* an eigenvalue down to minus this is a rounded zero */
    pool pool;
} factorization;

/* Free the pool after a failure too. */
plssvm_status factorization_create(const batch *batch, const batch_system *system,
                                   factorization *factors);

/* Sides that share each pass over the matrix, which is larger than the cache. */
enum { BUNDLE_SIDES = 5 };

typedef struct side_bundle {
    int count;
    right_side *sides[BUNDLE_SIDES];
} side_bundle;

/* Sets the candidates of some of the system's sides. Several threads may do so at once. */
plssvm_status factorization_solve(const factorization *factors, side_bundle bundle);

#endif
