/* A low-rank factor, K ~ F F', by randomly pivoted Cholesky, a block of pivots at a time. */
#ifndef PLSSVM_PRECONDITION_PIVOTED_CHOLESKY_H
#define PLSSVM_PRECONDITION_PIVOTED_CHOLESKY_H

#include "core/random.h"
#include "kernel/kernel_matrix.h"

/* Set the first group of fields, and call factor_start(). */
typedef struct factor {
    const kernel_matrix *kernel;
    real_type type;
    int64_t size;
    const int64_t *rows; /* of K */
    const double *costs;
    double *residual_diagonal; /* of K - F F'; the caller gives the space */
    random_stream random;
    /* Pivots are drawn in proportion to this; or if it is NULL, to cost * residual diagonal. */
    const double *pivot_weights;
    int64_t *pivots; /* if not NULL, gets the row of K that each column was made from */
    /* A preconditioner's errors only slow the solve down, so a GPU's work on it is not verified. */
    bool only_preconditions;

    distributed_matrix columns; /* F, whose `columns` is the rank */
    double trace;               /* the sum of cost * residual diagonal */
    bool exhausted;             /* the residual is only rounding error */
    double *squared_norms;      /* of F's rows, kept only for verifying */
} factor;

/* One block of pivots, as it is worked out. */
typedef struct pivot_block {
    int64_t count;
    int64_t *positions; /* within the factor */
    int64_t *rows;      /* of K */
    double *square;     /* K - F F' at the pivots, and then the inverse of its Cholesky factor */
    double *known;      /* F at the pivots */
    pool pool;
} pivot_block;

/* The devices that share a factor of so many rows, or NULL. Sampled factors are not shared. */
static inline device_group *factor_group(const kernel_matrix *kernel, int64_t size) {
    return kernel_is_definite(&kernel->space) ? group_for_rows(kernel->group, kernel->device, size)
                                              : NULL;
}

/* Starts at rank 0. From then on, the factor must not move. */
void factor_start(factor *factor);

/* Adds up to `count` columns: fewer where pivots depend on each other. */
plssvm_status factor_grow(factor *factor, int64_t count);

/* The host's steps of that, for those who form the columns in another way. The first draws up to
 * `wanted` rows by their weights. A candidate is dropped if the others leave no more of its
 * diagonal entry than the second says. The third takes the squared norms of the rows' new
 * entries. */
void factor_draw_candidates(factor *factor, int64_t wanted, pivot_block *block);
double factor_least_pivot(const factor *factor, int64_t position);
void factor_take_squares(factor *factor, const double *gained);

void factor_free(factor *factor);

#endif
