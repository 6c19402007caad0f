#include "kernel/submatrix.h"

#include "core/parallel.h"
#include "kernel/verify_kernel.h"

/* A block's rows are packed in pieces of this size. The host's are still in its cache when they are
 * read; a GPU's must be enough to fill it. */
enum { HOST_PIECE_BYTES = 4 << 20, GPU_PIECE_BYTES = 256 << 20 };

plssvm_status kernel_submatrix(const kernel_matrix *whole, device_group *group, const int64_t *rows,
                               int64_t count, kernel_matrix *part) {
    *part = *whole;
    part->group = group;
    part->size = count;
    part->rows = whole->dataset->rows;
    part->rows.borrowed = true;
    part->in_float = (packed_rows){.packing = whole->in_float.packing};
    part->in_double = (packed_rows){.packing = whole->in_double.packing};
    part->in_float.packing.space = part->in_double.packing.space = &part->space;
    part->in_float.packing.group = part->in_double.packing.group = group;

    pool *pool = &part->space.pool;
    *pool = (struct pool){.monitor = whole->monitor};
    const bool table = kernel_is_precomputed(whole->space.kernel);
    int64_t *order = TAKE(pool, int64_t, count);
    int32_t *serials = TAKE(pool, int32_t, table ? count : 0);
    part->order = order;
    part->norms = TAKE(pool, double, count);
    TRY(pool->status);
    for (int64_t i = 0; i < count; i++) {
        order[i] = whole->order[rows[i]];
        part->norms[i] = whole->norms[rows[i]];
        if (table)
            serials[i] = whole->space.columns.indices[rows[i]];
    }
    if (table) {
        part->space.features = part->space.columns.count = count;
        part->space.columns.indices = serials;
    }
    return PLSSVM_OK;
}

plssvm_status kernel_multiply(kernel_matrix *kernel, real_type type, const double *in,
                              double *out) {
    const row_subset all = {1, .ranges = {{0, kernel->size}}, .size = kernel->size};
    const vector_layout layout = {all.ranges,    1,           1, &(const row_subset *){&all},
                                  &(int64_t){0}, kernel->size};
    const bool chosen = true;
    kernel_operator product = {kernel, type, .layout = &layout};
    plssvm_status status;
    TRY_OR_CLEAN(kernel_matrix_pack(kernel, type));
    TRY_OR_CLEAN(kernel_operator_start(&product, &chosen));
    TRY_OR_CLEAN(kernel_operator_apply(&product, &chosen, in, out));
    status = verify_operator(&product, &chosen, in, out);
cleanup:
    kernel_operator_free(&product);
    return status;
}

static plssvm_status multiply_piece(const kernel_matrix *kernel, const kernel_matrix *columns,
                                    real_type type, const int64_t *rows, int64_t count,
                                    const double *in, double *out) {
    kernel_matrix piece;
    product_plan plan = {
        .kernel = packed_in(columns, type)->packing.kernel,
        .left = &packed_in(&piece, type)->rows,
        .right = &packed_in(columns, type)->rows,
        .blocks = &(product_block){{0, count}, {0, columns->size}, {0, 1}},
        .block_count = 1,
        .terms = &(product_term){0},
        .term_count = 1,
        .in_length = columns->size,
        .out_length = count,
    };
    plssvm_status status;
    TRY_OR_CLEAN(kernel_submatrix(kernel, columns->group, rows, count, &piece));
    TRY_OR_CLEAN(kernel_matrix_pack(&piece, type));
    TRY_OR_CLEAN(kernel_matrix_skip_far_tiles(
        &piece.space.pool, (matrix_ranges){&piece, &plan.blocks->rows, 1},
        (matrix_ranges){columns, &plan.blocks->columns, 1}, &plan));
    status = distributed_product_once(columns->group, kernel->device, &plan, in, out);
cleanup:
    kernel_matrix_free(&piece);
    return status;
}

plssvm_status kernel_multiply_block(const kernel_matrix *kernel, device_group *group,
                                    real_type type, listed_block block, const double *in,
                                    double *out) {
    const int64_t bytes = kernel->device->host_memory
                              ? (int64_t)HOST_PIECE_BYTES * team_size(kernel->device->threads)
                              : GPU_PIECE_BYTES;
    const int64_t height =
        round_up(bytes / packing_row_bytes(&packed_in(kernel, type)->packing) + 1, ROW_RUN);
    kernel_matrix columns;
    plssvm_status status;
    TRY_OR_CLEAN(kernel_submatrix(kernel, group, block.columns, block.column_count, &columns));
    TRY_OR_CLEAN(kernel_matrix_pack(&columns, type));
    for (int64_t first = 0; first < block.row_count; first += height)
        TRY_OR_CLEAN(multiply_piece(kernel, &columns, type, block.rows + first,
                                    smaller(height, block.row_count - first), in, out + first));
    status =
        verify_block_product(kernel, &(block_product){type, block.rows, block.row_count,
                                                      block.columns, block.column_count, in, out});
cleanup:
    kernel_matrix_free(&columns);
    return status;
}
