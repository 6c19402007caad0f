/* How large a preconditioner's factor should be: it grows while the products that it saves cost
 * more than it does. Costs are in the device's operations. */
#ifndef PLSSVM_PRECONDITION_RANK_POLICY_H
#define PLSSVM_PRECONDITION_RANK_POLICY_H

#include "precondition/pivoted_cholesky.h"

/* What a product with K costs, and the memory that there is. */
typedef struct rank_budget {
    double recomputed;
    double stored;   /* with as many tiles stored as fit */
    double storing;  /* once, to get there */
    double bytes;    /* for F, its capacitance matrix, and the block being added */
    double vectors;  /* that F is applied to, for each product */
    bool skips_most; /* a product leaves out most of the tiles */
} rank_budget;

static inline rank_budget budget_share(const rank_budget *whole, double of_products,
                                       double of_bytes) {
    return (rank_budget){of_products * whole->recomputed,
                         of_products * whole->stored,
                         of_products * whole->storing,
                         of_bytes * whole->bytes,
                         whole->vectors,
                         whole->skips_most};
}

/* With the products stored or recomputed, whichever is cheaper for so many. */
static inline double products_cost(const rank_budget *budget, double count) {
    return fmin(count * budget->recomputed, budget->storing + count * budget->stored);
}

/* The iterations that a factor is expected to take. They are taken to go on falling as the power
 * `decay` of the rank. */
typedef struct rank_estimate {
    double iterations;
    double decay;
} rank_estimate;

/* Call this after each block, with the factor's trace before it. */
void rank_estimate_update(rank_estimate *estimate, const factor *factor, double trace_before,
                          int64_t added, double reduction);

bool rank_block_repays(const factor *factor, const rank_budget *budget, int64_t block,
                       rank_estimate estimate);

/* Whether a preconditioner that cannot grow has proved so much slower than `expected` that it
 * should give way to a factor of the system's own. */
static inline bool is_far_slower(double spent, double remaining, double expected) {
    return fmin(spent, remaining) > 4 * (2 + expected);
}

/* Grows a new factor to its best rank for reducing the residual `reduction` times, and estimates
 * the iterations that will take. */
plssvm_status rank_choose(factor *factor, const rank_budget *budget, double reduction,
                          double *iterations);

/* Whether `spent` iterations have cost more than doubling the rank does, and the `remaining` ones
 * would too. */
bool rank_should_double(const factor *factor, const rank_budget *budget, double spent,
                        double remaining);

/* Grows the factor to twice its rank, or as far as the memory and the pivots go. */
plssvm_status rank_double(factor *factor, const rank_budget *budget);

/* The cost of making the factor as it is, and of so many iterations with it. */
double rank_work(const factor *factor, const rank_budget *budget, double iterations);

/* The bytes of one device's rows of a factor, and of its capacitance matrix. */
int64_t rank_bytes(const factor *factor, int64_t rank);

#endif
