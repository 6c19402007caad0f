/* Vectors of doubles on the host. */
#ifndef PLSSVM_CORE_VECTOR_H
#define PLSSVM_CORE_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline double dot(int64_t length, const double *x, const double *y) {
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int64_t i = 0; i < length; i++)
        total += x[i] * y[i];
    return total;
}

static inline double sum(int64_t length, const double *x) {
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int64_t i = 0; i < length; i++)
        total += x[i];
    return total;
}

/* y += factor * x */
static inline void add_scaled(int64_t length, double factor, const double *x, double *y) {
    for (int64_t i = 0; i < length; i++)
        y[i] += factor * x[i];
}

static inline void scale_vector(int64_t length, double factor, double *x) {
    for (int64_t i = 0; i < length; i++)
        x[i] *= factor;
}

/* For qsort(). */
static inline int compare_doubles(const void *a, const void *b) {
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

static inline int compare_integers(const void *a, const void *b) {
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static inline void copy_vector(int64_t length, const double *from, double *to) {
    memcpy(to, from, (size_t)length * sizeof(double));
}

/* Subtracts the weighted mean, and returns it. */
static inline double remove_mean(int64_t length, const double *weights, double *x) {
    const double mean = dot(length, weights, x) / sum(length, weights);
    for (int64_t i = 0; i < length; i++)
        x[i] -= mean;
    return mean;
}

/* Subtracts the multiple of `along` that leaves a sum of zero. */
static inline void project_to_zero_sum(int64_t length, const double *along, double *x) {
    add_scaled(length, -sum(length, x) / sum(length, along), along, x);
}

static inline int64_t earliest_largest(int64_t count, const double *values) {
    int64_t winner = 0;
    for (int64_t other = 1; other < count; other++)
        if (values[other] > values[winner])
            winner = other;
    return winner;
}

static inline int64_t count_true(int64_t length, const bool *flags) {
    int64_t count = 0;
    for (int64_t i = 0; i < length; i++)
        count += flags[i];
    return count;
}

static inline bool all_finite(int64_t length, const double *x) {
    for (int64_t i = 0; i < length; i++)
        if (!isfinite(x[i]))
            return false;
    return true;
}

#endif
