/* The Gaussian process whose mean is an LS-SVM: its covariance is the kernel, its noise D, and its
 * bias has a flat prior. With H = K + D, its variance at x, for an amplitude of 1, is
 *
 *     k(x, x) - k' H^-1 k + (1 - 1' H^-1 k)^2 / 1' H^-1 1.
 *
 * It is computed on the host, whatever the backend. */
#ifndef PLSSVM_SVM_POSTERIOR_H
#define PLSSVM_SVM_POSTERIOR_H

#include "context/context.h"
#include "data/model.h"
#include "kernel/row_pairs.h"

typedef struct posterior {
    feature_space space;
    const csr *basis;
    bool sound; /* if not, rounding has left H without a factor, and nothing else may be asked */
    double *factor; /* L, where H = L L' */
    double *ones;   /* L^-1 1 */
    pool pool;
} posterior;

/* Whether a kernel is a covariance, which the host can compute. */
bool has_posterior(kernel_params kernel);

/* The basis must have a row, and outlive the result. Free its pool after a failure too. */
plssvm_status posterior_create(plssvm_context *context, kernel_params kernel, const csr *basis,
                               const double *costs, posterior *result);

/* At the listed rows, or without a list, the first `count`. */
plssvm_status posterior_variances(plssvm_context *context, const posterior *process,
                                  const csr *rows, const int64_t *list, int64_t count,
                                  double *variances);

/* Replaces each column of targets, one for each row of the basis, by their leave-one-out residuals.
 */
plssvm_status posterior_leave_one_out(plssvm_context *context, const posterior *process,
                                      int64_t columns, double *targets);

/* Gives an empty error model its basis, costs and noise: all the rows that have a cost, or a sample
 * of LARGEST_BASIS. Free it after a failure too. */
plssvm_status draw_basis(monitor *monitor, const csr *rows, const double *costs, uint64_t seed,
                         error_model *model);

/* The amplitude of greatest likelihood, y' alpha / (n - 1), of a model whose vectors are all its
 * training rows. The targets go by vector, and are `stride` apart. */
double likeliest_amplitude(const plssvm_model *model, int64_t target, const double *targets,
                           int64_t stride);

#endif
