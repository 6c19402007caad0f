#include "svm/repeats.h"

#include "core/random.h"
#include "core/vector.h"

#include <stdlib.h>

static void mix(random_stream *hash, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *hash = random_stream_of(hash->state, bits);
}

static double hash_of(const recipe *recipe, int64_t row) {
    const csr *rows = &recipe->dataset->rows;
    const int32_t first_index = recipe->options.kernel == PLSSVM_KERNEL_PRECOMPUTED;
    random_stream hash = {0};
    mix(&hash, recipe->dataset->labels[row]);
    for (int64_t at = rows->starts[row]; at < rows->starts[row + 1]; at++)
        if (rows->indices[at] >= first_index && rows->values[at] != 0) {
            mix(&hash, rows->indices[at]);
            mix(&hash, rows->values[at]);
        }
    return random_uniform(&hash);
}

plssvm_status count_repeats(const recipe *recipe, int64_t *repeats) {
    pool pool = {.monitor = &recipe->context->monitor};
    double *hashes = TAKE(&pool, double, recipe->dataset->rows.rows);
    TRY(pool.status);
    int64_t count = 0;
    for (int64_t row = 0; row < recipe->dataset->rows.rows; row++)
        if (recipe->weights[row] > 0)
            hashes[count++] = hash_of(recipe, row);
    qsort(hashes, (size_t)count, sizeof *hashes, compare_doubles);
    *repeats = 0;
    for (int64_t i = 1; i < count; i++)
        *repeats += hashes[i] == hashes[i - 1];
    pool_free(&pool);
    return PLSSVM_OK;
}
