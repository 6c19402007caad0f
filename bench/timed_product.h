/* A symmetric RBF product of random rows in float, for timing on any device. */
#ifndef PLSSVM_BENCH_TIMED_PRODUCT_H
#define PLSSVM_BENCH_TIMED_PRODUCT_H

#include "backends/device.h"
#include "core/memory.h"

typedef struct timed_product {
    device *device;
    device_rows rows;
    product_block block;
    product_term term;
    kernel_product *product;
    double *vectors;
    pool pool;
} timed_product;

/* With `stored`, it fails unless all the tiles fit. Free it after a failure too. */
plssvm_status timed_product_create(device *device, int64_t rows, int64_t features, bool stored,
                                   timed_product *timed);
void timed_product_free(timed_product *timed);

plssvm_status timed_product_run(timed_product *timed, double *seconds);

/* Of the triangle. */
static inline double timed_product_entries(const timed_product *timed) {
    return (double)timed->rows.count * (double)(timed->rows.count + 1) / 2;
}

enum { ROUNDS = 9 };

/* Sorts the times. */
double median(double seconds[ROUNDS]);

#endif
