#include "kernel/row_pairs.h"

static inline double term(bool radial, kernel_metric metric, double x, double y) {
    if (!radial)
        return x * y;
    if (metric == METRIC_CHI)
        return x + y > 0 ? (x - y) * ((x - y) / (x + y)) : 0;
    return norm_term(metric, x - y);
}

static bool is_consecutive(sparse_row x) {
    return x.count > 0 && x.indices[x.count - 1] - x.indices[0] == x.count - 1;
}

static inline __attribute__((always_inline)) double sum_terms(bool radial, kernel_metric metric,
                                                              sparse_row x, sparse_row y) {
    double total = 0;
    if (x.count == y.count && is_consecutive(x) && is_consecutive(y) && *x.indices == *y.indices) {
#pragma omp simd reduction(+ : total)
        for (int64_t i = 0; i < x.count; i++)
            total += term(radial, metric, x.values[i], y.values[i]);
        return total;
    }
    int64_t i = 0;
    int64_t j = 0;
    while (i < x.count &&
           j < y.count) { /* products in place of branches, which would be guessed wrong */
        const bool in_x = x.indices[i] <= y.indices[j];
        const bool in_y = y.indices[j] <= x.indices[i];
        total += term(radial, metric, in_x * x.values[i], in_y * y.values[j]);
        i += in_x;
        j += in_y;
    }
    for (; i < x.count; i++)
        total += term(radial, metric, x.values[i], 0);
    for (; j < y.count; j++)
        total += term(radial, metric, 0, y.values[j]);
    return total;
}

double row_distance(kernel_metric metric, sparse_row x, sparse_row y) {
    return metric == METRIC_SQUARES ? sum_terms(true, METRIC_SQUARES, x, y)
                                    : sum_terms(true, metric, x, y);
}

feature_space space_of_kernel(kernel_params params) {
    const kernel_descriptor *descriptor = kernel_describe(params.kernel);
    return (feature_space){params.kernel,
                           descriptor->traits & RADIAL,
                           descriptor->metric,
                           kernel_has_degree(params.kernel) ? (int32_t)params.degree : 1,
                           kernel_has_gamma(params.kernel) ? params.gamma : 1,
                           .coef0 = kernel_has_coef0(params.kernel) ? params.coef0 : 0};
}

double row_kernel(const feature_space *space, sparse_row x, sparse_row y) {
    return kernel_describe(space->kernel)
        ->value(space, space->radial ? row_distance(space->metric, x, y)
                                     : sum_terms(false, METRIC_SQUARES, x, y));
}
