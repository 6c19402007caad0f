#include "timed_product.h"

#include "backends/device_matrix.h"
#include "core/random.h"
#include "svm/embedding.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

static plssvm_status send_random_rows(timed_product *timed) {
    device *device = timed->device;
    device_rows *rows = &timed->rows;
    const int64_t count = rows->count * rows->stride;
    float *values = TAKE(&timed->pool, float, count);
    float *offsets = TAKE(&timed->pool, float, rows->count);
    TRY(timed->pool.status);
    random_stream random = {1};
    for (int64_t row = 0; row < rows->count; row++)
        for (int64_t feature = 0; feature < rows->features; feature++) {
            const float value =
                (float)((random_uniform(&random) - 0.5) * 4 / sqrt((double)rows->features));
            values[row * rows->stride + feature] = value;
            offsets[row] -= value * value / 2;
        }
    TRY(buffer_send(device, values, count * REAL_FLOAT, &rows->values));
    return buffer_send(device, offsets, rows->count * REAL_FLOAT, &rows->offsets);
}

plssvm_status timed_product_create(device *device, int64_t rows, int64_t features, bool stored,
                                   timed_product *timed) {
    *timed = (timed_product){
        .device = device,
        .rows = {.type = REAL_FLOAT,
                 .count = rows,
                 .features = features,
                 .stride = round_up(features, ROW_ALIGNMENT)},
        .block = {{0, rows}, {0, rows}, {0, 1}},
        .pool = {.monitor = device->monitor},
    };
    const product_plan plan = {
        .kernel = {.form = KERNEL_EXP2_DOT},
        .left = &timed->rows,
        .right = &timed->rows,
        .symmetric = true,
        .blocks = &timed->block,
        .block_count = 1,
        .terms = &timed->term,
        .term_count = 1,
        .in_length = rows,
        .out_length = rows,
    };
    timed->vectors = TAKE(&timed->pool, double, 2 * rows);
    TRY(send_random_rows(timed));
    for (int64_t row = 0; row < rows; row++)
        timed->vectors[row] = sin((double)row);
    TRY(device->ops->adopt_rows(device, &plan.kernel, &timed->rows));
    TRY(device->ops->product_create(device, &plan, &timed->product));
    double fraction = 1;
    if (stored)
        device->ops->product_store(timed->product, &(int64_t){INT64_MAX}, &fraction);
    if (fraction < 1)
        return FAIL(device->monitor, PLSSVM_ERROR_MEMORY, "the tiles do not fit");
    return timed_product_run(timed, &(double){0});
}

void timed_product_free(timed_product *timed) {
    if (!timed->device)
        return;
    timed->device->ops->product_free(timed->product);
    device_rows_free(timed->device, &timed->rows);
    pool_free(&timed->pool);
}

plssvm_status timed_product_run(timed_product *timed, double *seconds) {
    const double began = omp_get_wtime();
    TRY(timed->device->ops->product_apply(timed->product, NULL, timed->vectors,
                                          timed->vectors + timed->rows.count));
    *seconds = omp_get_wtime() - began;
    return PLSSVM_OK;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double seconds[ROUNDS]) {
    qsort(seconds, ROUNDS, sizeof(double), compare);
    return seconds[ROUNDS / 2];
}
