#include "precondition/rank_policy.h"

#include "precondition/sampled_factor.h"

#include <math.h>

/* A block is half the rank so far, within these bounds. Larger ones run the matrix products faster,
 * and smaller ones draw better pivots. */
enum { FIRST_BLOCK = 48, LARGEST_BLOCK = 256, BLOCK_UNIT = 16, LARGEST_RANK = 16384 };

/* A sampled factor is made afresh at each size, with an eigendecomposition of that size. */
enum { FIRST_SAMPLE = 256, LARGEST_SAMPLE = 2048 };

static bool is_sampled(const factor *factor) {
    return !kernel_is_definite(&factor->kernel->space);
}

int64_t rank_bytes(const factor *factor, int64_t rank) {
    return rank * (distributed_matrix_local(&factor->columns).stride * factor->columns.type +
                   rank * (int64_t)sizeof(double));
}

/* A block takes its memory twice while it is added; and off the host, F grows by being copied. */
static double growing_bytes(const factor *factor, int64_t rank, int64_t block) {
    const int64_t copied = factor->kernel->device->host_memory ? 0 : rank_bytes(factor, rank);
    return (double)(rank_bytes(factor, rank + 2 * block) + copied);
}

/* The next block, or 0. */
static int64_t next_block(const factor *factor, const rank_budget *budget) {
    const int64_t rank = factor->columns.columns;
    int64_t block = smaller(round_up(larger(rank / 2, 1), FIRST_BLOCK), LARGEST_BLOCK);
    block = smaller(block, smaller(factor->columns.rows, LARGEST_RANK) - rank);
    while (block > 0 && growing_bytes(factor, rank, block) > budget->bytes)
        block -= BLOCK_UNIT;
    return factor->exhausted ? 0 : larger(block, 0);
}

/* The cost of raising the rank, with its share of forming and factoring the capacitance matrix. */
static double growth_cost(const factor *factor, int64_t from, int64_t to) {
    const device_costs *costs = &factor->kernel->device->costs;
    const real_type type = factor->columns.type;
    const double rows = (double)distributed_matrix_local(&factor->columns).rows;
    const double added = (double)(to - from);
    const double mean_rank = (double)(from + to) / 2;
    const double arithmetic = (4 * mean_rank + 2 * fmin(added, LARGEST_BLOCK)) *
                              (type == REAL_DOUBLE ? costs->double_factor : 1);
    const double per_entry = packed_in(factor->kernel, factor->type)->packing.entry_cost +
                             1.3 * arithmetic +
                             (costs->write_byte + 4 * costs->read_byte) * (double)type;
    return added * (rows * per_entry + mean_rank * mean_rank * costs->host_operation);
}

static double iterations_cost(const factor *factor, const rank_budget *budget, int64_t rank,
                              double iterations) {
    const device_costs *costs = &factor->kernel->device->costs;
    const double bytes =
        (double)(distributed_matrix_local(&factor->columns).rows * rank * factor->columns.type);
    const double applying =
        2 * bytes * costs->read_byte + 8 * (double)(rank * rank) * costs->host_operation;
    return iterations * applying * budget->vectors + products_cost(budget, iterations);
}

double rank_work(const factor *factor, const rank_budget *budget, double iterations) {
    const int64_t rank = factor->columns.columns;
    return growth_cost(factor, 0, rank) + iterations_cost(factor, budget, rank, iterations);
}

/* Conjugate gradients take about sqrt(condition) iterations for each factor of e, and the condition
 * follows the largest eigenvalues that F leaves. Those are about what each of the last pivots took
 * from the trace, less the mean of the residual diagonal, which needs no iterations. The constants
 * are fitted to a9a, diamonds, ijcnn1, letter and reuters. */
static double expected_iterations(const factor *factor, double trace_before, int64_t added,
                                  double reduction) {
    const double mean_taken = (trace_before - factor->trace) / (double)added;
    const double last_taken = mean_taken * pow(factor->trace / trace_before, 0.75);
    const double per_row = factor->trace / (double)factor->size;
    return 1 + 0.6 * log(reduction) * sqrt(fmax(last_taken - per_row, 0));
}

void rank_estimate_update(rank_estimate *estimate, const factor *factor, double trace_before,
                          int64_t added, double reduction) {
    const double rank = (double)factor->columns.columns;
    const double before = estimate->iterations;
    estimate->iterations = expected_iterations(factor, trace_before, added, reduction);
    /* One block's draw is too uncertain to go by alone. */
    estimate->decay = factor->columns.columns == added
                          ? 1
                          : (estimate->decay + log(before / estimate->iterations) /
                                                   log(rank / (rank - (double)added))) /
                                2;
}

bool rank_block_repays(const factor *factor, const rank_budget *budget, int64_t block,
                       rank_estimate estimate) {
    const double iterations = estimate.iterations;
    const int64_t rank = factor->columns.columns;
    const double hoped = iterations * pow((double)rank / (double)(rank + block), estimate.decay);
    const double saving = iterations_cost(factor, budget, rank, iterations) -
                          iterations_cost(factor, budget, rank + block, hoped);
    return saving > growth_cost(factor, rank, rank + block);
}

/* Makes a sampled factor of up to `rank` columns. Meanwhile it takes their memory twice, and a
 * third square. */
static plssvm_status resample(factor *factor, const rank_budget *budget, int64_t rank) {
    const int64_t most = smaller(factor->size / 2, LARGEST_SAMPLE);
    int64_t count = smaller(rank, most);
    while (count > 0 &&
           (double)(2 * rank_bytes(factor, count) + count * count * REAL_DOUBLE) > budget->bytes)
        count -= BLOCK_UNIT;
    if (count > factor->columns.columns)
        TRY(factor_sample(factor, count));
    factor->exhausted |= count < rank || count == most;
    return PLSSVM_OK;
}

plssvm_status rank_choose(factor *factor, const rank_budget *budget, double reduction,
                          double *iterations) {
    rank_estimate estimate = {0};
    *iterations = fmin(1 + log(reduction) * sqrt(factor->trace), (double)factor->size);
    if (is_sampled(factor)) {
        TRY(resample(factor, budget, FIRST_SAMPLE));
        *iterations =
            fmin(*iterations, 1 + 2 * log(reduction) * (1 + factor->trace / (double)factor->size));
        return PLSSVM_OK;
    }
    for (int64_t block; (block = next_block(factor, budget)) > 0;) {
        const int64_t rank = factor->columns.columns;
        const double trace = factor->trace;
        if (rank > 0 && !rank_block_repays(factor, budget, block, estimate))
            break;
        TRY(factor_grow(factor, block));
        const int64_t grown = factor->columns.columns;
        if (grown == rank)
            break;
        rank_estimate_update(&estimate, factor, trace, grown - rank, reduction);
        *iterations = estimate.iterations;
    }
    return PLSSVM_OK;
}

static int64_t doubled_rank(const factor *factor) {
    return smaller(larger(2 * factor->columns.columns, FIRST_BLOCK), factor->size);
}

bool rank_should_double(const factor *factor, const rank_budget *budget, double spent,
                        double remaining) {
    /* Growth starts the iterations afresh, which neither a small step nor a short run repays. */
    const double fewest_iterations = 12;
    const int64_t rank = factor->columns.columns;
    if (next_block(factor, budget) == 0 || growing_bytes(factor, 2 * rank, 0) > budget->bytes)
        return false;
    const double cost = fmax(growth_cost(factor, rank, doubled_rank(factor)) /
                                 iterations_cost(factor, budget, rank, 1),
                             fewest_iterations);
    return spent >= cost && remaining >= 2 * cost;
}

plssvm_status rank_double(factor *factor, const rank_budget *budget) {
    const int64_t doubled = doubled_rank(factor);
    if (is_sampled(factor))
        return resample(factor, budget, doubled);
    for (int64_t block;
         factor->columns.columns < doubled && (block = next_block(factor, budget)) > 0;)
        TRY(factor_grow(factor, block));
    return PLSSVM_OK;
}
