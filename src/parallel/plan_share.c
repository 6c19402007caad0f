#include "parallel/plan_share.h"

#include "backends/plan_builder.h"

#include <math.h>

/* Bands begin at multiples of this, as every backend's largest tiles do. */
enum { BAND_UNIT = 128 };

/* A triangle's rows from r on hold the share (1 - r / length)^2 of its entries. */
static int64_t band_start(int64_t length, bool triangle, int64_t band, int64_t bands) {
    const double before = (double)band / (double)bands;
    const double start = (double)length * (triangle ? 1 - sqrt(1 - before) : before);
    return band == bands ? length : smaller(llround(start / BAND_UNIT) * BAND_UNIT, length);
}

/* A triangle's band is a smaller triangle, and the rectangle beside it. */
static void add_band(plan_builder *share, const product_block *block, int64_t band, int64_t bands) {
    const bool triangle = is_triangle(share->whole, block);
    const int64_t length = larger(block->rows.count, block->columns.count);
    const int64_t first = band_start(length, triangle, band, bands);
    const int64_t end = band_start(length, triangle, band + 1, bands);
    const span range = {first, end - first};
    if (triangle) {
        plan_builder_add(share, block, range, range);
        plan_builder_add(share, block, range, (span){end, length - end});
    } else if (length == block->rows.count) {
        plan_builder_add(share, block, range, (span){0, block->columns.count});
    } else {
        plan_builder_add(share, block, (span){0, block->rows.count}, range);
    }
}

plssvm_status plan_share(pool *pool, int rank, int size, product_plan *plan) {
    int64_t terms = 0;
    for (int64_t index = 0; index < plan->block_count; index++)
        terms += plan->blocks[index].terms.count;
    plan_builder share = {plan, .blocks = TAKE(pool, product_block, 2 * plan->block_count),
                          .terms = TAKE(pool, product_term, 2 * terms)};
    TRY(pool->status);
    int64_t next = 0; /* the rank that gets the next band */
    for (const product_block *block = plan->blocks; block < plan->blocks + plan->block_count;
         block++) {
        if (block->terms.count == 0)
            continue;
        const int64_t length = larger(block->rows.count, block->columns.count);
        const int64_t bands = smaller(divide_up(length, BAND_UNIT), size);
        const int64_t band = (rank - next + size) % size;
        if (band < bands)
            add_band(&share, block, band, bands);
        /* Rounding enlarges the same band in similar blocks, so shift by one rank each time. */
        next = (next + (bands == size ? 1 : bands)) % size;
    }
    plan_builder_finish(&share, plan);
    return PLSSVM_OK;
}
