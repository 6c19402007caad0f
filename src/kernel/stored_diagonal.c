#include "kernel/stored_diagonal.h"

#include "core/vector.h"

double stored_diagonal_bytes(const kernel_matrix *kernel, real_type type, const span *classes,
                             int64_t count) {
    enum { PADDING_ROWS = 512 }; /* a triangle is stored in whole tiles */
    double entries = 0;
    for (int64_t c = 0; c < count; c++)
        entries += (double)classes[c].count * (double)(classes[c].count + PADDING_ROWS) / 2;
    return entries * (double)type / group_size(kernel->group) +
           2 * (double)kernel->size * (double)(count - 1) * REAL_DOUBLE;
}

plssvm_status stored_diagonal_start(kernel_matrix *kernel, real_type type, const span *classes,
                                    int64_t count, stored_diagonal *diagonal) {
    pool *pool = &diagonal->pool;
    vector_layout *layout = &diagonal->layout;
    const int64_t vectors = count * (count - 1);
    *diagonal = (stored_diagonal){.product = {kernel, type, .layout = layout},
                                  .pool = {.monitor = kernel->monitor}};
    *layout = (vector_layout){classes, count, vectors, TAKE(pool, const row_subset *, vectors),
                              .offsets = TAKE(pool, int64_t, vectors)};
    row_subset *subsets = TAKE(pool, row_subset, count);
    diagonal->active = TAKE(pool, bool, vectors);
    diagonal->in = TAKE(pool, double, kernel->size *(count - 1));
    diagonal->out = TAKE(pool, double, kernel->size *(count - 1));
    TRY(pool->status);
    for (int64_t vector = 0; vector < vectors; vector++) {
        const int64_t c = vector / (count - 1);
        subsets[c] = (row_subset){1, {c}, {classes[c]}, classes[c].count};
        layout->subsets[vector] = &subsets[c];
        layout->offsets[vector] = layout->length;
        layout->length += classes[c].count;
        diagonal->active[vector] = true;
    }
    TRY(kernel_matrix_pack(kernel, type));
    TRY(kernel_operator_start(&diagonal->product, diagonal->active));
    return distributed_product_store(&diagonal->product.tiles,
                                     (int64_t)stored_diagonal_bytes(kernel, type, classes, count),
                                     &diagonal->stored);
}

/* The vector for one of a pair's two classes. */
static int64_t vector_of(const stored_diagonal *diagonal, const row_subset *pair, int part) {
    return pair->classes[part] * (diagonal->layout.class_count - 1) + pair->classes[1 - part] -
           (part == 0);
}

plssvm_status stored_diagonal_add(stored_diagonal *diagonal, const vector_layout *pairs,
                                  const bool *active, const double *in, double *out) {
    const int64_t *offsets = diagonal->layout.offsets;
    memset(diagonal->active, 0, (size_t)diagonal->layout.count);
    memset(diagonal->in, 0, (size_t)diagonal->layout.length * sizeof(double));
    for (int64_t index = 0; index < pairs->count; index++)
        for (int part = 0; active[index] && part < 2; part++) {
            const row_subset *pair = pairs->subsets[index];
            diagonal->active[vector_of(diagonal, pair, part)] = true;
            copy_vector(pair->ranges[part].count,
                        in + pairs->offsets[index] + part * pair->ranges[0].count,
                        diagonal->in + offsets[vector_of(diagonal, pair, part)]);
        }
    TRY(distributed_product_apply(&diagonal->product.tiles, diagonal->active, diagonal->in,
                                  diagonal->out));
    for (int64_t index = 0; index < pairs->count; index++)
        for (int part = 0; active[index] && part < 2; part++) {
            const row_subset *pair = pairs->subsets[index];
            add_scaled(pair->ranges[part].count, 1,
                       diagonal->out + offsets[vector_of(diagonal, pair, part)],
                       out + pairs->offsets[index] + part * pair->ranges[0].count);
        }
    return PLSSVM_OK;
}

void stored_diagonal_free(stored_diagonal *diagonal) {
    kernel_operator_free(&diagonal->product);
    pool_free(&diagonal->pool);
}
