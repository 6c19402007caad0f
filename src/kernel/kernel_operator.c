#include "kernel/kernel_operator.h"

#include "core/parallel.h"
#include "core/vector.h"
#include "kernel/stored_diagonal.h"

/* A plan under construction. */
typedef struct planner {
    const vector_layout *layout;
    const bool *chosen;
    const span *result_classes;
    const int64_t *result_offsets;
    product_block *blocks;
    product_term *terms;
} planner;

/* The term by which one of a vector's two classes adds to one class of its result. */
static product_term term_of(const planner *planner, int64_t vector, int to, int from) {
    const row_subset *subset = planner->layout->subsets[vector];
    return (product_term){
        .row_offset = planner->result_offsets[vector] +
                      to * planner->result_classes[subset->classes[0]].count,
        .column_offset = planner->layout->offsets[vector] + from * subset->ranges[0].count,
        .vector = vector,
    };
}

/* Block c is the diagonal block of class c. Returns how many terms they have. */
static int64_t plan_diagonal_blocks(const planner *planner) {
    const vector_layout *layout = planner->layout;
    product_block *blocks = planner->blocks;
    for (int64_t vector = 0; vector < layout->count; vector++)
        for (int i = 0; planner->chosen[vector] && i < layout->subsets[vector]->count; i++)
            blocks[layout->subsets[vector]->classes[i]].terms.count++;
    int64_t terms = 0;
    for (int64_t c = 0; c < layout->class_count; c++) {
        const int64_t count = blocks[c].terms.count;
        blocks[c] = (product_block){planner->result_classes[c], layout->classes[c], {terms, 0}};
        terms += count;
    }
    for (int64_t vector = 0; vector < layout->count; vector++)
        for (int i = 0; planner->chosen[vector] && i < layout->subsets[vector]->count; i++) {
            span *filled = &blocks[layout->subsets[vector]->classes[i]].terms;
            planner->terms[filled->first + filled->count++] = term_of(planner, vector, i, i);
        }
    return terms;
}

static void plan_blocks_between_classes(const planner *planner, product_plan *plan) {
    for (int64_t vector = 0; vector < planner->layout->count; vector++) {
        const row_subset *subset = planner->layout->subsets[vector];
        /* In a symmetric product, a block serves as its transpose too. It is quicker with the
         * smaller class as its rows. */
        const int smaller_class = subset->ranges[1].count < subset->ranges[0].count;
        for (int to = 0; planner->chosen[vector] && subset->count == 2 && to < 2; to++) {
            if (plan->symmetric && to != smaller_class)
                continue;
            planner->blocks[plan->block_count++] =
                (product_block){planner->result_classes[subset->classes[to]],
                                subset->ranges[1 - to],
                                {plan->term_count, 1}};
            planner->terms[plan->term_count++] = term_of(planner, vector, to, 1 - to);
        }
    }
}

plssvm_status kernel_operator_start(kernel_operator *product, const bool *chosen) {
    const kernel_matrix *kernel = product->kernel;
    const vector_layout *layout = product->layout;
    const row_sample *sample = product->sample;
    if (kernel_is_linear(kernel->space.kernel))
        return PLSSVM_OK;
    product->pool.monitor = kernel->monitor;
    const planner planner = {
        .layout = layout,
        .chosen = chosen,
        .result_classes = sample ? sample->classes : layout->classes,
        .result_offsets = sample ? sample->offsets : layout->offsets,
        .blocks = TAKE(&product->pool, product_block, layout->class_count + 2 * layout->count),
        .terms = TAKE(&product->pool, product_term, 4 * layout->count),
    };
    TRY(product->pool.status);
    const packed_rows *packed = packed_in(kernel, product->type);
    product_plan plan = {
        .kernel = packed->packing.kernel,
        .left = sample ? &sample->packed : &packed->rows,
        .right = &packed->rows,
        .symmetric = !sample,
        .blocks = planner.blocks,
        .block_count = layout->class_count,
        .terms = planner.terms,
        .term_count = plan_diagonal_blocks(&planner),
        .in_length = layout->length,
        .out_length = sample ? sample->length : layout->length,
    };
    for (int64_t c = 0; product->diagonal && c < layout->class_count; c++) {
        product->diagonal_entries +=
            block_entries(&plan, &plan.blocks[c]) / group_size(kernel->group);
        planner.blocks[c].terms.count = 0;
    }
    plan_blocks_between_classes(&planner, &plan);
    for (int64_t index = 0; index < plan.block_count; index++)
        product->skipped += block_entries(&plan, &plan.blocks[index]) / group_size(kernel->group);
    const matrix_ranges classes = {kernel, layout->classes, layout->class_count};
    if (!sample)
        TRY(kernel_matrix_skip_far_tiles(&product->pool, classes, classes, &plan));
    for (const product_block *block = plan.blocks; block < plan.blocks + plan.block_count;
         block++) {
        const double entries = block_entries(&plan, block) / group_size(kernel->group);
        product->entries += entries;
        product->skipped -= entries;
        product->terms += entries * (double)block->terms.count * (1 + plan.symmetric);
    }
    return distributed_product_create(kernel->group, kernel->device, &plan, &product->tiles);
}

typedef struct linear_product {
    const kernel_operator *product;
    const bool *active;
    const double *in;
    double *out;
} linear_product;

/* out = X (X' in) over a subset's rows. `weights` has space for two vectors of features. */
static plssvm_status multiply_by_rows(device *device, const device_rows *rows,
                                      const row_subset *subset, const double *in, double *weights,
                                      double *out) {
    const int64_t second = subset->ranges[0].count;
    for (int i = 0; i < subset->count; i++)
        TRY(device->ops->sparse_vector(device, rows, subset->ranges[i], true, in + i * second,
                                       weights + i * rows->features));
    if (subset->count == 2)
        add_scaled(rows->features, 1, weights + rows->features, weights);
    for (int i = 0; i < subset->count; i++)
        TRY(device->ops->sparse_vector(device, rows, subset->ranges[i], false, weights,
                                       out + i * second));
    return monitor_check(device->monitor);
}

static plssvm_status apply_linear(void *shared, int64_t vector, int thread) {
    (void)thread;
    const linear_product *job = shared;
    const kernel_operator *product = job->product;
    if (!job->active[vector])
        return PLSSVM_OK;
    const device_rows *rows = &packed_in(product->kernel, product->type)->rows;
    const int64_t offset = product->layout->offsets[vector];
    pool pool = {.monitor = product->kernel->monitor};
    double *weights = TAKE(&pool, double, 2 * rows->features);
    TRY(pool.status);
    const plssvm_status status =
        multiply_by_rows(product->kernel->device, rows, product->layout->subsets[vector],
                         job->in + offset, weights, job->out + offset);
    pool_free(&pool);
    return status;
}

plssvm_status kernel_operator_apply(kernel_operator *product, const bool *active, const double *in,
                                    double *out) {
    if (forms_tiles(product)) {
        TRY(distributed_product_apply(&product->tiles, active, in, out));
        return product->diagonal
                   ? stored_diagonal_add(product->diagonal, product->layout, active, in, out)
                   : PLSSVM_OK;
    }
    const device *device = product->kernel->device;
    const int64_t count = product->layout->count;
    return parallel_for(device->monitor, threads_for_jobs(device, count_true(count, active)), count,
                        apply_linear, &(linear_product){product, active, in, out});
}

void kernel_operator_free(kernel_operator *product) {
    distributed_product_free(&product->tiles);
    pool_free(&product->pool);
}
