/* Makes a product's plan from rectangles of another plan's blocks. */
#ifndef PLSSVM_BACKENDS_PLAN_BUILDER_H
#define PLSSVM_BACKENDS_PLAN_BUILDER_H

#include "backends/device.h"

/* Without its two arrays, it only counts what they would hold. */
typedef struct plan_builder {
    const product_plan *whole;
    product_block *blocks;
    product_term *terms;
    int64_t block_count;
    int64_t term_count;
} plan_builder;

/* `rows` and `columns` are relative to the block's first row and column. */
static inline void plan_builder_add(plan_builder *parts, const product_block *block, span rows,
                                    span columns) {
    if (rows.count == 0 || columns.count == 0)
        return;
    if (parts->blocks)
        parts->blocks[parts->block_count] =
            (product_block){{block->rows.first + rows.first, rows.count},
                            {block->columns.first + columns.first, columns.count},
                            {parts->term_count, block->terms.count}};
    for (int64_t index = 0; parts->blocks && index < block->terms.count; index++) {
        product_term term = parts->whole->terms[block->terms.first + index];
        term.row_offset += rows.first;
        term.column_offset += columns.first;
        parts->terms[parts->term_count + index] = term;
    }
    parts->block_count++;
    parts->term_count += block->terms.count;
}

static inline void plan_builder_finish(const plan_builder *parts, product_plan *plan) {
    plan->blocks = parts->blocks;
    plan->block_count = parts->block_count;
    plan->terms = parts->terms;
    plan->term_count = parts->term_count;
}

#endif
