#include "kernel/kernel_matrix.h"

#include "kernel/input_validation.h"
#include "kernel/narrow.h"
#include "kernel/precomputed.h"

#include <stdlib.h>

/* Whether the rows' values are read from the data set, through `order`. */
static bool reads_dataset(const kernel_matrix *kernel) {
    return kernel_is_precomputed(kernel->space.kernel) || kernel->rows.borrowed;
}

static const csr *source_of(const kernel_matrix *kernel) {
    return reads_dataset(kernel) ? &kernel->dataset->rows : &kernel->rows;
}

static plssvm_status take_rows(kernel_matrix *kernel, kernel_params params) {
    const csr *all = &kernel->dataset->rows;
    if (kernel_is_precomputed(params.kernel))
        return precomputed_serials(kernel, &kernel->rows);
    if (kernel->size < all->rows)
        return csr_select(kernel->monitor, kernel->device->threads, all, kernel->order,
                          kernel->size, &kernel->rows);
    kernel->rows = (csr){all->rows, all->starts, all->indices, all->values, .borrowed = true};
    return PLSSVM_OK;
}

static plssvm_status find_norms(kernel_matrix *kernel) {
    pool *pool = &kernel->space.pool;
    double *of_source = TAKE(pool, double, source_of(kernel)->rows);
    kernel->norms = reads_dataset(kernel) ? TAKE(pool, double, kernel->size) : of_source;
    TRY(pool->status);
    TRY(feature_space_norms(&kernel->space, kernel->device->threads, source_of(kernel), of_source,
                            &kernel->largest_norm));
    for (int64_t row = 0; reads_dataset(kernel) && row < kernel->size; row++)
        kernel->norms[row] = of_source[kernel->order[row]];
    return PLSSVM_OK;
}

plssvm_status kernel_matrix_start(kernel_matrix *kernel, kernel_params params, double accuracy) {
    monitor *monitor = kernel->monitor = kernel->device->monitor;
    const feature_space *space = &kernel->space;
    TRY(take_rows(kernel, params));
    TRY(feature_space_create(monitor, params, &kernel->rows, true, &kernel->space));
    TRY(validate_rows(monitor, space, kernel->dataset, kernel->order, kernel->size));
    TRY(find_norms(kernel));
    packing *in_float = &kernel->in_float.packing;
    packing *in_double = &kernel->in_double.packing;
    *in_float = packing_choose(kernel->device, space, REAL_FLOAT, kernel->largest_norm, accuracy);
    *in_double = packing_choose(kernel->device, space, REAL_DOUBLE, kernel->largest_norm, accuracy);
    in_float->group = in_double->group = kernel->group;
    in_double->symmetrizes = kernel_is_precomputed(params.kernel);
    return refuse_overflow(monitor, space, kernel->largest_norm);
}

void kernel_matrix_free(kernel_matrix *kernel) {
    packing_free_rows(&kernel->in_float.packing, &kernel->in_float.rows);
    packing_free_rows(&kernel->in_double.packing, &kernel->in_double.rows);
    feature_space_free(&kernel->space);
    csr_free(&kernel->rows);
}

plssvm_status kernel_matrix_pack(kernel_matrix *kernel, real_type type) {
    packed_rows *packed = type == REAL_FLOAT ? &kernel->in_float : &kernel->in_double;
    if (!packed->ready)
        TRY(pack_rows(&packed->packing, source_of(kernel),
                      reads_dataset(kernel) ? kernel->order : NULL, kernel->size, &packed->rows));
    packed->ready = true;
    return PLSSVM_OK;
}

plssvm_status kernel_matrix_block(const kernel_matrix *kernel, const int64_t *rows,
                                  const int64_t *columns, const matrix *block) {
    const packed_rows *packed = packed_in(kernel, block->type);
    return kernel->device->ops->kernel_block(kernel->device, &packed->packing.kernel, &packed->rows,
                                             rows, columns, block);
}

kernel_part kernel_matrix_part(const kernel_matrix *kernel, real_type type, const int64_t *rows,
                               const int64_t *columns, int64_t column_count) {
    const packed_rows *packed = packed_in(kernel, type);
    return (kernel_part){packed->packing.kernel, &packed->rows, rows, columns, column_count};
}

plssvm_status kernel_matrix_square(const kernel_matrix *kernel, int64_t size, const int64_t *rows,
                                   double *square) {
    return packing_kernel_square(&kernel->in_double.packing, &kernel->in_double.rows, size, rows,
                                 square);
}

void kernel_matrix_dense_row(const kernel_matrix *kernel, int64_t row, double *dense) {
    const feature_space *space = &kernel->space;
    const csr *rows = source_of(kernel);
    row = reads_dataset(kernel) ? kernel->order[row] : row;
    const double *full = full_row(&space->columns, rows, row);
    for (int64_t feature = 0; feature < space->features; feature++)
        dense[feature] = (full ? full[feature] : 0) - space->centre[feature];
    for (int64_t entry = rows->starts[row]; !full && entry < rows->starts[row + 1]; entry++)
        dense[feature_of(space, rows->indices[entry])] += rows->values[entry];
}

static plssvm_status build_forest(pool *pool, matrix_ranges of, row_forest *forest) {
    const listed_rows rows = {&of.kernel->dataset->rows, of.kernel->order, of.kernel->size};
    return row_forest_build(pool, &of.kernel->space, rows, of.ranges, of.count, forest);
}

plssvm_status kernel_matrix_skip_far_tiles(pool *pool, matrix_ranges rows, matrix_ranges columns,
                                           product_plan *plan) {
    if (!kernel_is_narrow(rows.kernel))
        return PLSSVM_OK;
    row_forest left;
    TRY(build_forest(pool, rows, &left));
    row_forest right = left;
    if (!plan->symmetric)
        TRY(build_forest(pool, columns, &right));
    return skip_far_tiles(pool, &rows.kernel->space, rows.kernel->reach, &left, &right, plan);
}

plssvm_status kernel_matrix_select(const kernel_matrix *kernel, const int64_t *rows, int64_t count,
                                   csr *selection) {
    int64_t *list = memory_resize(kernel->monitor, NULL, count, sizeof *list);
    if (!list)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        list[i] = kernel->rows.borrowed ? kernel->order[rows[i]] : rows[i];
    const plssvm_status status =
        csr_select(kernel->monitor, kernel->device->threads, &kernel->rows, list, count, selection);
    free(list);
    return status;
}
