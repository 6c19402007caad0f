/* One low-rank factor of all of K, for all the pairs of classes.
 *
 * Where one class has most of the rows, each of its pairs would factor nearly the same matrix. Here
 * a pair takes its two classes' rows of the one factor, and its capacitance matrix is the sum of
 * theirs. woodbury.h has the formula. */
#ifndef PLSSVM_PRECONDITION_COMMON_FACTOR_H
#define PLSSVM_PRECONDITION_COMMON_FACTOR_H

#include "kernel/kernel_operator.h"
#include "precondition/rank_policy.h"
#include "precondition/woodbury.h"

/* It must not move. */
typedef struct common_factor {
    woodbury whole;    /* without a capacitance matrix */
    double *squares;   /* F' E^-1 F, for each class */
    double iterations; /* that it is expected to take */
    pool pool;
} common_factor;

/* Whether one would save work, for the vectors of this layout. */
bool common_factor_suits(const kernel_matrix *kernel, const vector_layout *layout);

/* `costs` are by row of K. Free it after a failure too. */
plssvm_status common_factor_start(common_factor *common, const kernel_matrix *kernel,
                                  real_type type, const vector_layout *layout, const double *costs,
                                  uint64_t seed, rank_budget budget, double reduction);

/* Writes the Cholesky factor of a pair's capacitance matrix, unless that is not `*definite`. */
plssvm_status common_factor_capacitance(const common_factor *common, const row_subset *pair,
                                        double *capacitance, bool *definite);

/* As woodbury_apply(). `workspace` is twice as long as the rank. */
plssvm_status common_factor_apply(const common_factor *common, const row_subset *pair,
                                  const double *capacitance, const double *in, double *out,
                                  double *workspace);

static inline int64_t common_factor_rank(const common_factor *common) {
    return common->whole.factor.columns.columns;
}

/* Accepts one that is all zeros. */
void common_factor_free(common_factor *common);

#endif
