/* The host's part in the preconditioners of backends/factor_stack.h: it draws the pivots and
 * chooses the rank as it does for a single factor, and projects the results as preconditioner.h
 * does. */
#ifndef PLSSVM_PRECONDITION_STACKED_FACTORS_H
#define PLSSVM_PRECONDITION_STACKED_FACTORS_H

#include "kernel/kernel_operator.h"
#include "precondition/rank_policy.h"
#include "precondition/woodbury.h"

/* Set the first group of fields, and call stacked_factors_start(). */
typedef struct stacked_factors {
    const kernel_matrix *kernel;
    real_type type;
    const vector_layout *layout; /* of different pairs */
    const double *costs;         /* by row of K */
    uint64_t seed;

    factor_stack stack;
    stacked_pair *pairs;  /* a copy on the host */
    woodbury *inverses;   /* what the host knows of each; their factors have no data */
    double *iterations;   /* that each is expected to take */
    double *inverse_ones; /* the unprojected inverses times (1, ..., 1) */
    pool pool;
} stacked_factors;

/* Whether the device has such factors, and the systems are many and small. */
bool stacked_factors_suit(const kernel_matrix *kernel, const vector_layout *layout);

/* The budget is that of all the pairs. If it has no room for them, the rank stays 0, and there is
 * nothing to apply. Free them after a failure too. */
plssvm_status stacked_factors_start(stacked_factors *factors, const rank_budget *budget,
                                    double reduction);

static inline int64_t stacked_rank(const stacked_factors *factors) {
    return (int64_t)factors->stack.block_count * STACK_BLOCK;
}

int64_t stacked_bytes(const stacked_factors *factors);

/* For the active pairs; the others' parts of `out` are those of `in`. */
plssvm_status stacked_factors_apply(const stacked_factors *factors, const bool *active,
                                    const double *in, double *out);

/* Accepts factors that are all zeros. */
void stacked_factors_free(stacked_factors *factors);

#endif
