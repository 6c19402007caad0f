#include "svm/factor.h"

#include "backends/device_matrix.h"
#include "core/cholesky.h"
#include "core/vector.h"

#include <math.h>

/* A candidate is dropped if the others in its block leave less than this of what was unexplained.
 * Its column would extrapolate from a tiny difference, and magnify the rounding of K. */
static const double LEAST_NOVELTY = 0.03;

/* One block of pivots, as it is worked out. */
typedef struct block {
    int64_t count;
    int64_t *places; /* within the factor */
    int64_t *rows;   /* within the problem */
    double *square;  /* the unexplained part of K at the pivots, and then its inverse factor */
    matrix known;    /* F at the pivots */
    matrix corner;   /* `square` on the device */
    matrix strip;    /* the unexplained part of K's rows at the pivots */
    pool pool;
} block;

/* A pivot no larger than this would add nothing but rounding error. */
static double noise(const factor *factor, int64_t place) {
    const feature_space *space = &factor->problem->space;
    const embedding *embedding = &factor->embedded->embedding;
    const double norm = embedding->kernel.form == KERNEL_EXP2_DISTANCE
                            ? 0
                            : factor->problem->norms[factor->rows[place]];
    const double roundoff = embedding->type == REAL_FLOAT ? FLOAT_ROUNDOFF : DOUBLE_ROUNDOFF;
    return roundoff * (4 * row_rounding(space, norm) + 8 * column_rounding(space, norm)) *
           column_rounding(space, norm);
}

void factor_start(factor *factor) {
    const problem *problem = factor->problem;
    /* An odd number of cache lines keeps the columns from meeting in one set of the cache. */
    const int64_t stride = round_up(factor->size, 16) | 16;
    factor->columns = (matrix){factor->embedded->rows.type, factor->size, 0, stride, NULL};

    for (int64_t i = 0; i < factor->size; i++)
        factor->unexplained[i] = kernel_diagonal(&problem->space, problem->norms[factor->rows[i]]);
    factor->trace = dot(factor->size, factor->costs, factor->unexplained);
}

static double chance_of(const factor *factor, int64_t place) {
    if (!factor->interest)
        return factor->costs[place] * factor->unexplained[place];
    return factor->unexplained[place] > noise(factor, place) ? factor->interest[place] : 0;
}

/* Draws rows in proportion to their chances, at even steps from one random start. */
static void draw_candidates(factor *factor, int64_t wanted, block *block) {
    double total = factor->interest ? 0 : factor->trace;
    for (int64_t i = 0; factor->interest && i < factor->size; i++)
        total += chance_of(factor, i);
    const double step = total / (double)wanted;
    double until_next = step * random_uniform(&factor->random);
    block->count = 0;
    for (int64_t i = 0; i < factor->size && block->count < wanted; i++) {
        until_next -= chance_of(factor, i);
        if (until_next >= 0)
            continue;
        until_next = step - fmod(-until_next, step);
        if (factor->unexplained[i] > noise(factor, i)) {
            block->places[block->count] = i;
            block->rows[block->count++] = factor->rows[i];
        }
    }
}

/* out = K - F F', at the block's rows and either all the columns or, `square`, the same ones. */
static plssvm_status form_unexplained(const factor *factor, block *block, bool square,
                                      const matrix *out) {
    device *device = factor->problem->device;
    const embedded_rows *embedded = factor->embedded;
    TRY(device->ops->kernel_block(device, &embedded->embedding.kernel, &embedded->rows, block->rows,
                                  square ? NULL : factor->rows, out));
    if (factor->columns.columns == 0)
        return PLSSVM_OK;
    block->known.rows = block->known.stride = block->count;
    TRY(device->ops->gather_rows(device, &factor->columns, block->places, &block->known));
    return device->ops->multiply(device, -1, &block->known, false,
                                 square ? &block->known : &factor->columns, true, 1, out);
}

/* Drops the candidates that depend on the others, and leaves the inverse of their Cholesky
 * factor in `square`. Pivoting works in units of each row's threshold, so it stops at 1. */
static plssvm_status choose_pivots(const factor *factor, block *block) {
    const int64_t size = block->count;
    double *square = block->square;
    double *scales = TAKE(&block->pool, double, size);
    int64_t *order = TAKE(&block->pool, int64_t, size);
    int64_t *candidates = TAKE(&block->pool, int64_t, size);
    TRY(block->pool.status);
    for (int64_t i = 0; i < size; i++) {
        candidates[i] = block->places[i];
        const double redundant = LEAST_NOVELTY * factor->unexplained[candidates[i]];
        scales[i] = 1 / sqrt(fmax(noise(factor, candidates[i]), redundant));
    }
    for (int64_t j = 0; j < size; j++)
        for (int64_t i = j; i < size; i++)
            square[i + j * size] = square[i + j * size] * scales[i] * scales[j];

    TRY(cholesky_pivot_and_invert(factor->problem->monitor, size, square, order, &block->count));
    for (int64_t j = 0; j < block->count; j++) {
        block->places[j] = candidates[order[j]];
        block->rows[j] = factor->rows[block->places[j]];
        for (int64_t i = 0; i < block->count; i++)
            square[i + j * block->count] = i < j ? 0 : square[i + j * size] * scales[order[j]];
    }
    return PLSSVM_OK;
}

/* Memory that the budget counted on may have gone to another program. That only ends the growth. */
static plssvm_status make_room(factor *factor, block *block) {
    device *device = factor->problem->device;
    matrix *columns = &factor->columns;
    const int64_t kept = matrix_bytes(columns);
    block->strip = (matrix){columns->type, block->count, factor->size, block->count, NULL};
    plssvm_status status =
        device->ops->resize(device, &block->strip.data, 0, matrix_bytes(&block->strip));
    if (status == PLSSVM_OK)
        status = device->ops->resize(device, &columns->data, kept,
                                     kept + block->count * columns->stride * columns->type);
    if (status != PLSSVM_ERROR_MEMORY)
        return status;
    block->count = 0;
    return PLSSVM_OK;
}

/* The new columns are strip' L^-T, where L L' is the unexplained part of K at the pivots. */
static plssvm_status append_columns(factor *factor, block *block) {
    device *device = factor->problem->device;
    block->corner.rows = block->corner.columns = block->corner.stride = block->count;
    TRY(matrix_upload(device, &block->corner, block->square));

    TRY(form_unexplained(factor, block, false, &block->strip));
    TRY(monitor_check(device->monitor));

    matrix *columns = &factor->columns;
    const matrix added =
        matrix_part(columns, (span){0, factor->size}, (span){columns->columns, block->count});
    for (int64_t i = 0; factor->pivots && i < block->count; i++)
        factor->pivots[columns->columns + i] = block->rows[i];
    columns->columns += block->count;
    TRY(device->ops->multiply(device, 1, &block->strip, true, &block->corner, true, 0, &added));

    double *explained = TAKE(&block->pool, double, factor->size);
    TRY(block->pool.status);
    TRY(device->ops->row_norms(device, &added, explained));
    for (int64_t i = 0; i < factor->size; i++)
        factor->unexplained[i] = fmax(factor->unexplained[i] - explained[i], 0);
    for (int64_t i = 0; i < block->count; i++)
        factor->unexplained[block->places[i]] = 0;
    factor->trace = dot(factor->size, factor->costs, factor->unexplained);
    return monitor_check(device->monitor);
}

static plssvm_status grow(factor *factor, int64_t count, block *block) {
    device *device = factor->problem->device;
    const real_type type = factor->columns.type;
    block->places = TAKE(&block->pool, int64_t, count);
    block->rows = TAKE(&block->pool, int64_t, count);
    block->square = TAKE(&block->pool, double, count *count);
    TRY(block->pool.status);
    if (factor->trace > 0 && isfinite(factor->trace))
        draw_candidates(factor, count, block);
    if (block->count > 0) {
        TRY(matrix_create(device, type, block->count, factor->columns.columns, &block->known));
        TRY(matrix_create(device, type, block->count, block->count, &block->corner));
        TRY(device->ops->upload(device, block->corner.data, block->square,
                                matrix_bytes(&block->corner)));
        TRY(form_unexplained(factor, block, true, &block->corner));
        TRY(matrix_download(device, &block->corner, block->square));
        TRY(choose_pivots(factor, block));
    }
    if (block->count > 0)
        TRY(make_room(factor, block));
    factor->exhausted = block->count == 0;
    return factor->exhausted ? PLSSVM_OK : append_columns(factor, block);
}

plssvm_status factor_grow(factor *factor, int64_t count) {
    device *device = factor->problem->device;
    block block = {.pool = {.monitor = device->monitor}};
    const plssvm_status status = grow(factor, count, &block);
    device->ops->release(device, block.known.data);
    device->ops->release(device, block.corner.data);
    device->ops->release(device, block.strip.data);
    pool_free(&block.pool);
    return status;
}

void factor_free(factor *factor) {
    if (factor->columns.data)
        factor->problem->device->ops->release(factor->problem->device, factor->columns.data);
    factor->columns.data = NULL;
}
