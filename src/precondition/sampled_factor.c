#include "precondition/sampled_factor.h"

#include "backends/device_matrix.h"
#include "core/symmetric.h"
#include "core/vector.h"

/* An eigenvalue below the first of these hides under the ridge. Below the second, as a share of the
 * largest, it is lost in the rounding of C' C. */
static const double UNDER_RIDGE = 0.05;
static const double UNDER_ROUNDING = 1e-6;

typedef struct sample {
    int64_t count;
    int64_t *rows;
    double *roots;  /* of their costs */
    double *square; /* C' C, then V, then what C is multiplied by */
    double *values;
    matrix strip; /* C' */
    matrix mixture;
    pool pool;
} sample;

static plssvm_status decompose(factor *factor, sample *sample, bool *found) {
    device *device = factor->kernel->device;
    const int64_t count = sample->count;
    for (int64_t i = 0; i < count; i++) {
        const int64_t first = i * factor->size / count;
        const int64_t choices = (i + 1) * factor->size / count - first;
        const int64_t position =
            first + (int64_t)(random_uniform(&factor->random) * (double)choices);
        sample->rows[i] = factor->rows[position];
        sample->roots[i] = sqrt(factor->costs[position]);
    }
    TRY(matrix_create(device, factor->type, count, factor->size, &sample->strip));
    TRY(kernel_matrix_block(factor->kernel, sample->rows, factor->rows, &sample->strip));
    TRY(monitor_check(device->monitor));
    TRY(device->ops->gram(device, &sample->strip, true, factor->costs, REAL_DOUBLE,
                          sample->square));
    *found = true;
    for (int64_t j = 0; j < count; j++)
        for (int64_t i = j; i < count; i++) {
            sample->square[i + j * count] *= sample->roots[i] * sample->roots[j];
            *found &= isfinite(sample->square[i + j * count]) != 0;
        }
    return *found ? symmetric_eigen(device->monitor, device->threads, count, sample->square,
                                    sample->values, found)
                  : PLSSVM_OK;
}

static plssvm_status build(factor *factor, sample *sample) {
    device *device = factor->kernel->device;
    const int64_t count = sample->count;
    const double stretch = (double)factor->size / (double)count;
    double *values = sample->values;
    for (int64_t j = 0; j < count; j++)
        values[j] = sqrt(stretch * fmax(values[j], 0));
    const double least = fmax(UNDER_RIDGE, UNDER_ROUNDING * values[count - 1]);
    int64_t first = 0;
    while (first < count && values[first] < least)
        first++;
    for (int64_t j = first; j < count; j++)
        for (int64_t i = 0; i < count; i++)
            sample->square[i + j * count] *= sample->roots[i] * sqrt(stretch / values[j]);

    const double rest = first > 0 ? least : values[0];
    const double largest_cost = factor->costs[earliest_largest(factor->size, factor->costs)];
    for (int64_t i = 0; i < factor->size; i++) /* a row without a cost may get one later */
        factor->residual_diagonal[i] =
            rest / (factor->costs[i] > 0 ? factor->costs[i] : largest_cost);
    factor->trace = rest * (double)factor->size;
    factor->exhausted = first > count / 2;
    distributed_matrix *columns = &factor->columns;
    columns->columns = count - first;
    if (columns->columns == 0)
        return PLSSVM_OK;
    matrix whole = distributed_matrix_local(columns);
    TRY(buffer_create(device, matrix_bytes(&whole), &whole.data));
    columns->data = whole.data;
    TRY(matrix_create(device, columns->type, count, columns->columns, &sample->mixture));
    TRY(matrix_upload(device, &sample->mixture, sample->square + first * count));
    return device->ops->multiply(device, 1, &sample->strip, true, &sample->mixture, false, 0,
                                 &whole);
}

plssvm_status factor_sample(factor *factor, int64_t count) {
    device *device = factor->kernel->device;
    factor_free(factor);
    factor->exhausted = true;
    sample sample = {.count = count, .pool = {.monitor = device->monitor}};
    sample.rows = TAKE(&sample.pool, int64_t, count);
    sample.roots = TAKE(&sample.pool, double, count);
    sample.values = TAKE(&sample.pool, double, count);
    sample.square = TAKE(&sample.pool, double, count *count);
    bool found = false;
    plssvm_status status;
    TRY_OR_CLEAN(sample.pool.status);
    TRY_OR_CLEAN(decompose(factor, &sample, &found));
    if (found)
        status = build(factor, &sample);
cleanup:
    device->ops->release(device, sample.strip.data);
    device->ops->release(device, sample.mixture.data);
    pool_free(&sample.pool);
    return status;
}
