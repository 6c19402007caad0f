#include "precondition/pivoted_cholesky.h"

#include "backends/device_matrix.h"
#include "core/cholesky.h"
#include "core/vector.h"
#include "precondition/verify_factor.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A candidate is dropped if the others in its block leave less than this share of its residual.
 * Its column would extrapolate from a tiny difference, and magnify the rounding of K. */
static const double LEAST_RESIDUAL_SHARE = 0.03;

/* A pivot no larger than this would add nothing but rounding error. */
static double rounding_level(const factor *factor, int64_t position) {
    const feature_space *space = &factor->kernel->space;
    const packing *packing = &packed_in(factor->kernel, factor->type)->packing;
    const double norm = packing->kernel.form == KERNEL_EXP2_DISTANCE
                            ? 0
                            : factor->kernel->norms[factor->rows[position]];
    const double roundoff = packing->type == REAL_FLOAT ? FLOAT_ROUNDOFF : DOUBLE_ROUNDOFF;
    const double underflow = packing->type == REAL_FLOAT ? FLT_MIN : DBL_MIN;
    return roundoff * (4 * row_rounding(space, norm) + 8 * column_rounding(space, norm)) *
               column_rounding(space, norm) +
           underflow;
}

void factor_start(factor *factor) {
    const kernel_matrix *kernel = factor->kernel;
    factor->columns = (distributed_matrix){factor_group(kernel, factor->size), kernel->device,
                                           factor->type, .rows = factor->size};
    for (int64_t i = 0; i < factor->size; i++)
        factor->residual_diagonal[i] = kernel_matrix_diagonal(kernel, factor->rows[i]);
    factor->trace = dot(factor->size, factor->costs, factor->residual_diagonal);
}

static double pivot_weight(const factor *factor, int64_t position) {
    if (!factor->pivot_weights)
        return factor->costs[position] * factor->residual_diagonal[position];
    return factor->residual_diagonal[position] > rounding_level(factor, position)
               ? factor->pivot_weights[position]
               : 0;
}

double factor_least_pivot(const factor *factor, int64_t position) {
    return fmax(rounding_level(factor, position),
                LEAST_RESIDUAL_SHARE * factor->residual_diagonal[position]);
}

void factor_take_squares(factor *factor, const double *gained) {
    for (int64_t i = 0; i < factor->size; i++)
        factor->residual_diagonal[i] = fmax(factor->residual_diagonal[i] - gained[i], 0);
    factor->trace = dot(factor->size, factor->costs, factor->residual_diagonal);
}

/* By systematic sampling: at even steps from one random start. */
void factor_draw_candidates(factor *factor, int64_t wanted, pivot_block *block) {
    block->count = 0;
    if (!(factor->trace > 0 && isfinite(factor->trace)))
        return;
    double total = factor->pivot_weights ? 0 : factor->trace;
    for (int64_t i = 0; factor->pivot_weights && i < factor->size; i++)
        total += pivot_weight(factor, i);
    const double step = total / (double)wanted;
    double until_next = step * random_uniform(&factor->random);
    for (int64_t i = 0; i < factor->size && block->count < wanted; i++) {
        until_next -= pivot_weight(factor, i);
        if (until_next >= 0)
            continue;
        until_next = step - fmod(-until_next, step);
        if (factor->residual_diagonal[i] > rounding_level(factor, i)) {
            block->positions[block->count] = i;
            block->rows[block->count++] = factor->rows[i];
        }
    }
}

/* Leaves K - F F' at the candidates in `square`. `on_device` gets that block, and those rows of F.
 */
static plssvm_status form_residual(const factor *factor, const pivot_block *block,
                                   matrix on_device[2]) {
    device *device = factor->kernel->device;
    const distributed_matrix *columns = &factor->columns;
    matrix *corner = &on_device[0];
    matrix *known = &on_device[1];
    TRY(matrix_create(device, columns->type, block->count, block->count, corner));
    /* Zeros, since only one triangle is formed. */
    TRY(device->ops->upload(device, corner->data, block->square, matrix_bytes(corner)));
    TRY(kernel_matrix_block(factor->kernel, block->rows, NULL, corner));
    if (columns->columns > 0) {
        TRY(distributed_matrix_gather(columns, block->positions, block->count, block->known));
        TRY(matrix_create(device, columns->type, block->count, columns->columns, known));
        TRY(matrix_write(device, known, block->known, block->count));
        TRY(device->ops->multiply(device, -1, known, false, known, true, 1, corner));
    }
    return matrix_download(device, corner, block->square);
}

/* Drops the candidates that depend on the others, and leaves the inverse of their Cholesky
 * factor in `square`. Pivoting works in units of each row's threshold, so it stops at 1. */
static plssvm_status choose_pivots(const factor *factor, pivot_block *block) {
    const int64_t size = block->count;
    double *square = block->square;
    double *scales = TAKE(&block->pool, double, size);
    int64_t *order = TAKE(&block->pool, int64_t, size);
    int64_t *candidates = TAKE(&block->pool, int64_t, size);
    double *column = TAKE(&block->pool, double, size);
    TRY(block->pool.status);
    for (int64_t i = 0; i < size; i++) {
        candidates[i] = block->positions[i];
        scales[i] = 1 / sqrt(factor_least_pivot(factor, candidates[i]));
    }
    for (int64_t j = 0; j < size; j++)
        for (int64_t i = j; i < size; i++)
            square[i + j * size] = square[i + j * size] * scales[i] * scales[j];

    TRY(cholesky_pivot_and_invert(factor->kernel->monitor, size, square, order, &block->count));
    for (int64_t j = 0; j < block->count; j++) {
        block->positions[j] = candidates[order[j]];
        block->rows[j] = factor->rows[block->positions[j]];
        for (int64_t i = 0; i < block->count; i++)
            square[i + j * block->count] = i < j ? 0 : square[i + j * size] * scales[order[j]];
    }
    for (int64_t j = 0; j < factor->columns.columns; j++) {
        copy_vector(size, block->known + j * size, column);
        for (int64_t i = 0; i < block->count; i++)
            block->known[i + j * block->count] = column[order[i]];
    }
    return PLSSVM_OK;
}

/* The new columns are those of K - F F' at the pivots times L^-T, where L L' is their square block.
 */
static plssvm_status append_columns(factor *factor, pivot_block *block) {
    const kernel_part part =
        kernel_matrix_part(factor->kernel, factor->type, factor->rows, block->rows, block->count);
    const int64_t rank = factor->columns.columns;
    double *gained = TAKE(&block->pool, double, factor->size + 1);
    TRY(block->pool.status);
    TRY(distributed_matrix_extend(&factor->columns, &part, block->known, block->square, gained));
    if (factor->columns.columns == rank)
        return FAIL(factor->kernel->monitor, PLSSVM_ERROR_MEMORY,
                    "out of memory for a factor of rank %" PRId64, rank + block->count);
    for (int64_t i = 0; factor->pivots && i < block->count; i++)
        factor->pivots[rank + i] = block->rows[i];
    for (int64_t i = 0; i < block->count; i++)
        factor->residual_diagonal[block->positions[i]] = 0;
    factor_take_squares(factor, gained);
    if (factor->squared_norms)
        add_scaled(factor->size, 1, gained, factor->squared_norms);
    TRY(verify_new_columns(factor, block));
    return monitor_check(factor->kernel->monitor);
}

plssvm_status factor_grow(factor *factor, int64_t count) {
    device *device = factor->kernel->device;
    if (factor_is_verified(factor) && !factor->squared_norms) {
        factor->squared_norms = calloc((size_t)factor->size, sizeof(double));
        if (!factor->squared_norms)
            return OUT_OF_MEMORY(device->monitor, factor->size * REAL_DOUBLE);
    }
    const int64_t rank = factor->columns.columns;
    matrix on_device[2] = {0};
    pivot_block block = {.pool = {.monitor = device->monitor}};
    block.positions = TAKE(&block.pool, int64_t, count);
    block.rows = TAKE(&block.pool, int64_t, count);
    block.square = TAKE(&block.pool, double, count *count);
    block.known = TAKE(&block.pool, double, count *rank);
    plssvm_status status;
    TRY_OR_CLEAN(block.pool.status);
    factor_draw_candidates(factor, count, &block);
    if (block.count > 0) {
        TRY_OR_CLEAN(form_residual(factor, &block, on_device));
        TRY_OR_CLEAN(verify_candidates(factor, &block));
        TRY_OR_CLEAN(choose_pivots(factor, &block));
    }
    if (block.count > 0)
        TRY_OR_CLEAN(append_columns(factor, &block));
    factor->exhausted = factor->columns.columns == rank;
cleanup:
    device->ops->release(device, on_device[0].data);
    device->ops->release(device, on_device[1].data);
    pool_free(&block.pool);
    return status;
}

void factor_free(factor *factor) {
    distributed_matrix_free(&factor->columns);
    free(factor->squared_norms);
    factor->squared_norms = NULL;
}
