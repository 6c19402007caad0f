/* A sparse inverse Cholesky factor G of K + D, which is Vecchia's approximation: with the rows in
 * random order, each is conditioned on its few nearest earlier rows, and G'G is then close to the
 * inverse. It suits kernels of a distance in few dimensions, where K is nearly sparse and no factor
 * of low rank can hold it. The host builds it, and the device applies it. */
#ifndef PLSSVM_PRECONDITION_VECCHIA_H
#define PLSSVM_PRECONDITION_VECCHIA_H

#include "core/random.h"
#include "kernel/kernel_matrix.h"

enum { MOST_NEIGHBOURS = 48 };

/* Set the first group of fields, and call vecchia_build(). */
typedef struct vecchia {
    const kernel_matrix *kernel; /* which has_few_dimensions() */
    int64_t size;
    const int64_t *rows; /* of K */
    const double *costs; /* a row of cost 0 has no entries */
    random_stream random;
    int neighbours;

    device_rows factor;
} vecchia;

/* Replaces any earlier factor. The struct must not move after that. Free it after a failure too. */
plssvm_status vecchia_build(vecchia *inverse);

/* out = G'G in. `workspace` is as long as they are. */
plssvm_status vecchia_apply(const vecchia *inverse, const double *in, double *out,
                            double *workspace);

/* The rank at which a low-rank factor would begin to help: the inverse of the share of K's trace
 * that a random pivot takes, which is the mean squared entry. It is estimated from random pairs of
 * rows, and may be infinite. */
double effective_rank(const kernel_matrix *kernel, int64_t size, const int64_t *rows);

/* What it would take to build one and to apply it, in the device's operations; and its memory. */
double vecchia_building_cost(const kernel_matrix *kernel, int64_t size, int neighbours);
double vecchia_applying_cost(const kernel_matrix *kernel, int64_t size, int neighbours);
int64_t vecchia_bytes(const kernel_matrix *kernel, int64_t size, int neighbours);

void vecchia_free(vecchia *inverse);

#endif
