#include "precondition/stacked_factors.h"

#include "backends/device_matrix.h"
#include "core/vector.h"

/* Fewer pairs than there are streams are built side by side as they are. One block of threads takes
 * a pair, so a larger one is better off with the whole card. */
enum { FEWEST_PAIRS = 9, MOST_ROWS = 4096 };

bool stacked_factors_suit(const kernel_matrix *kernel, const vector_layout *layout) {
    bool suit = kernel->device->ops->stack_apply && layout->class_count > 2 &&
                layout->count >= FEWEST_PAIRS && kernel_is_definite(&kernel->space) &&
                !kernel_is_narrow(kernel);
    for (int64_t index = 0; suit && index < layout->count; index++)
        suit = layout->subsets[index]->size <= MOST_ROWS;
    return suit;
}

static int64_t bytes_at(const stacked_factors *factors, int64_t rank) {
    return rank *
           (factors->layout->length * factors->type + factors->layout->count * rank * REAL_DOUBLE);
}

int64_t stacked_bytes(const stacked_factors *factors) {
    return factors->layout ? bytes_at(factors, stacked_rank(factors)) : 0;
}

/* A block is laid out class by class, with the matrices of a class's pairs side by side. So one
 * block of K fills them all. */
typedef struct growth {
    stacked_factors *factors;
    span *slots;          /* by class: the range of its pairs in the list below */
    int64_t (*placed)[2]; /* by pair: where each of its classes has it in that list */
    int64_t *corners;     /* by class */
    int64_t *pivot_rows;  /* of K: STACK_BLOCK for each entry of that list */
    int64_t *all_rows;    /* 0, 1, ... */
    stack_pivot *pivots;
    double *gained;
    rank_estimate *estimates;
    pool pool;
} growth;

static void lay_out_block(growth *job) {
    const vector_layout *layout = job->factors->layout;
    for (int64_t index = 0; index < layout->count; index++)
        for (int part = 0; part < 2; part++)
            job->placed[index][part] = job->slots[layout->subsets[index]->classes[part]].count++;
    for (int64_t c = 1; c < layout->class_count; c++) {
        const span before = job->slots[c - 1];
        job->slots[c].first = before.first + before.count;
        job->corners[c] =
            job->corners[c - 1] + before.count * STACK_BLOCK * layout->classes[c - 1].count;
    }
    for (int64_t index = 0; index < layout->count; index++) {
        stacked_pair *pair = &job->factors->pairs[index];
        pair->first = layout->offsets[index];
        for (int part = 0; part < 2; part++) {
            const int64_t c = layout->subsets[index]->classes[part];
            pair->rows[part] = layout->classes[c].count;
            pair->corners[part] =
                job->corners[c] + job->placed[index][part] * STACK_BLOCK * pair->rows[part];
            job->placed[index][part] += job->slots[c].first;
        }
    }
}

static plssvm_status start_factors(stacked_factors *factors) {
    const vector_layout *layout = factors->layout;
    pool *pool = &factors->pool;
    int64_t *rows = TAKE(pool, int64_t, layout->length);
    double *costs = TAKE(pool, double, layout->length);
    double *diagonals = TAKE(pool, double, layout->length);
    factors->pairs = TAKE(pool, stacked_pair, layout->count);
    factors->inverses = TAKE(pool, woodbury, layout->count);
    factors->iterations = TAKE(pool, double, layout->count);
    factors->inverse_ones = TAKE(pool, double, layout->length);
    TRY(pool->status);
    for (int64_t index = 0; index < layout->count; index++) {
        const row_subset *subset = layout->subsets[index];
        const int64_t first = layout->offsets[index];
        for (int64_t i = 0; i < subset->size; i++) {
            rows[first + i] = subset_row(subset, i);
            costs[first + i] = factors->costs[rows[first + i]];
        }
        factor *factor = &factors->inverses[index].factor;
        *factor = (struct factor){factors->kernel,
                                  factors->type,
                                  subset->size,
                                  rows + first,
                                  costs + first,
                                  diagonals + first,
                                  random_stream_of(factors->seed, (uint64_t)index),
                                  .only_preconditions = true};
        factor_start(factor);
    }
    return PLSSVM_OK;
}

static void draw_pivots(growth *job, int64_t index) {
    factor *factor = &job->factors->inverses[index].factor;
    int64_t positions[STACK_BLOCK];
    int64_t rows[STACK_BLOCK];
    pivot_block block = {0, positions, .rows = rows};
    factor_draw_candidates(factor, STACK_BLOCK, &block);
    for (int64_t j = 0; j < STACK_BLOCK; j++) {
        job->pivots[index * STACK_BLOCK + j] =
            j < block.count ? (stack_pivot){positions[j], factor_least_pivot(factor, positions[j])}
                            : (stack_pivot){.row = -1};
        for (int part = 0; part < 2; part++)
            job->pivot_rows[job->placed[index][part] * STACK_BLOCK + j] =
                j < block.count ? rows[j] : factor->rows[0];
    }
}

static plssvm_status add_block(growth *job) {
    stacked_factors *factors = job->factors;
    const vector_layout *layout = factors->layout;
    device *device = factors->kernel->device;
    void **data = &factors->stack.blocks[factors->stack.block_count++];
    TRY(buffer_create(device, layout->length * STACK_BLOCK * factors->type, data));
    for (int64_t index = 0; index < layout->count; index++)
        draw_pivots(job, index);
    for (int64_t c = 0; c < layout->class_count; c++) {
        const span rows = layout->classes[c];
        const matrix block = {factors->type, rows.count, job->slots[c].count * STACK_BLOCK,
                              rows.count, (char *)*data + job->corners[c] * factors->type};
        if (block.columns > 0)
            TRY(kernel_matrix_block(factors->kernel, job->all_rows + rows.first,
                                    job->pivot_rows + job->slots[c].first * STACK_BLOCK, &block));
    }
    TRY(device->ops->stack_eliminate(device, &factors->stack, job->pivots, job->gained));
    return monitor_check(device->monitor);
}

/* Takes note of the new block, and returns whether most of the pairs would gain from another. */
static bool should_grow(growth *job, const rank_budget *budget, double reduction) {
    stacked_factors *factors = job->factors;
    const vector_layout *layout = factors->layout;
    int64_t votes = 0;
    for (int64_t index = 0; index < layout->count; index++) {
        factor *factor = &factors->inverses[index].factor;
        const double trace = factor->trace;
        factor->columns.columns += STACK_BLOCK;
        factor_take_squares(factor, job->gained + layout->offsets[index]);
        rank_estimate_update(&job->estimates[index], factor, trace, STACK_BLOCK, reduction);
        factors->iterations[index] = job->estimates[index].iterations;
        const double share = (double)factor->size / (double)layout->length;
        rank_budget own = budget_share(budget, share, share);
        own.vectors = 1;
        votes += rank_block_repays(factor, &own, STACK_BLOCK, job->estimates[index]);
    }
    return 2 * votes > layout->count;
}

static plssvm_status grow(growth *job, const rank_budget *budget, double reduction) {
    stacked_factors *factors = job->factors;
    const vector_layout *layout = factors->layout;
    pool *pool = &job->pool;
    job->slots = TAKE(pool, span, layout->class_count);
    job->placed = pool_take(pool, layout->count, sizeof *job->placed);
    job->corners = TAKE(pool, int64_t, layout->class_count);
    job->pivot_rows = TAKE(pool, int64_t, 2 * layout->count * STACK_BLOCK);
    job->all_rows = TAKE(pool, int64_t, factors->kernel->size);
    job->pivots = TAKE(pool, stack_pivot, layout->count * STACK_BLOCK);
    job->gained = TAKE(pool, double, layout->length);
    job->estimates = TAKE(pool, rank_estimate, layout->count);
    TRY(pool->status);
    for (int64_t row = 0; row < factors->kernel->size; row++)
        job->all_rows[row] = row;
    lay_out_block(job);
    TRY(buffer_send(factors->kernel->device, factors->pairs,
                    layout->count * (int64_t)sizeof(stacked_pair), (void **)&factors->stack.pairs));
    while (factors->stack.block_count < MOST_STACK_BLOCKS &&
           (double)bytes_at(factors, stacked_rank(factors) + STACK_BLOCK) <= budget->bytes) {
        TRY(add_block(job));
        if (!should_grow(job, budget, reduction))
            break;
    }
    return PLSSVM_OK;
}

static plssvm_status factorize(stacked_factors *factors, pool *pool) {
    const vector_layout *layout = factors->layout;
    device *device = factors->kernel->device;
    factor_stack *stack = &factors->stack;
    double *vector = TAKE(pool, double, layout->length);
    bool *all = TAKE(pool, bool, layout->count);
    TRY(pool->status);
    for (int64_t index = 0; index < layout->count; index++) {
        factors->inverses[index].inverse_diagonal = vector + layout->offsets[index];
        woodbury_set_diagonal(&factors->inverses[index]);
        all[index] = true;
    }
    TRY(buffer_send(device, vector, layout->length * REAL_DOUBLE,
                    (void **)&stack->inverse_diagonal));
    TRY(buffer_create(device,
                      layout->count * stacked_rank(factors) * stacked_rank(factors) * REAL_DOUBLE,
                      (void **)&stack->squares));
    TRY(device->ops->stack_factorize(device, stack));
    for (int64_t i = 0; i < layout->length; i++)
        vector[i] = 1;
    return device->ops->stack_apply(device, stack, all, vector, factors->inverse_ones);
}

plssvm_status stacked_factors_start(stacked_factors *factors, const rank_budget *budget,
                                    double reduction) {
    factors->pool.monitor = factors->kernel->monitor;
    factors->stack =
        (factor_stack){factors->type, 0, factors->layout->count, .length = factors->layout->length};
    growth job = {factors, .pool = {.monitor = factors->pool.monitor}};
    plssvm_status status;
    TRY_OR_CLEAN(start_factors(factors));
    TRY_OR_CLEAN(grow(&job, budget, reduction));
    if (stacked_rank(factors) > 0)
        status = factorize(factors, &job.pool);
cleanup:
    pool_free(&job.pool);
    return status;
}

plssvm_status stacked_factors_apply(const stacked_factors *factors, const bool *active,
                                    const double *in, double *out) {
    const vector_layout *layout = factors->layout;
    device *device = factors->kernel->device;
    TRY(device->ops->stack_apply(device, &factors->stack, active, in, out));
    for (int64_t index = 0; index < layout->count; index++)
        if (active[index])
            project_to_zero_sum(layout->subsets[index]->size,
                                factors->inverse_ones + layout->offsets[index],
                                out + layout->offsets[index]);
    return PLSSVM_OK;
}

void stacked_factors_free(stacked_factors *factors) {
    if (!factors->kernel)
        return;
    device *device = factors->kernel->device;
    for (int block = 0; block < MOST_STACK_BLOCKS; block++)
        device->ops->release(device, factors->stack.blocks[block]);
    device->ops->release(device, factors->stack.pairs);
    device->ops->release(device, factors->stack.inverse_diagonal);
    device->ops->release(device, factors->stack.squares);
    pool_free(&factors->pool);
}
