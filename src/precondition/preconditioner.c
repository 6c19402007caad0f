#include "precondition/preconditioner.h"

#include "core/vector.h"
#include "kernel/narrow.h"
#include "precondition/partition.h"

#include <stdlib.h>

/* A sparse inverse has this many neighbours for each row, or the most. Smaller systems than this
 * reach a high rank cheaply enough. */
enum { FEW_NEIGHBOURS = 16, SMALLEST_SPARSE = 2048 };

/* For points in a square, the two kinds took as long at about half this effective rank. */
enum { HIGH_RANK = 500 };

static bool is_sparse(const preconditioner *inverse) {
    return inverse->part_count == 0 && !inverse->common;
}

/* `workspace` is three times as long as the largest part. */
static plssvm_status apply_each_part(const preconditioner *inverse, const double *in, double *out,
                                     double *workspace) {
    const int64_t *positions = inverse->positions;
    for (const woodbury *part = inverse->parts; part < inverse->parts + inverse->part_count;
         part++) {
        const int64_t size = part->factor.size;
        double *result = workspace + size;
        for (int64_t i = 0; i < size; i++)
            workspace[i] = in[positions[i]];
        TRY(woodbury_apply(part, workspace, result, result + size));
        for (int64_t i = 0; i < size; i++)
            out[positions[i]] = result[i];
        positions += size;
    }
    return PLSSVM_OK;
}

static plssvm_status apply_with(const preconditioner *inverse, const double *in, double *out,
                                double *workspace) {
    if (inverse->common)
        return common_factor_apply(inverse->common, inverse->pair, inverse->capacitance, in, out,
                                   workspace);
    if (is_sparse(inverse))
        return vecchia_apply(&inverse->sparse, in, out, workspace);
    return inverse->positions ? apply_each_part(inverse, in, out, workspace)
                              : woodbury_apply(inverse->parts, in, out, workspace);
}

static plssvm_status apply_unprojected(const preconditioner *inverse, const double *in,
                                       double *out) {
    int64_t length = is_sparse(inverse) ? inverse->size : 2 * preconditioner_rank(inverse);
    for (int index = 0; inverse->positions && index < inverse->part_count; index++)
        length = larger(length, 3 * inverse->parts[index].factor.size);
    double *workspace = memory_resize(inverse->kernel->monitor, NULL, length, sizeof(double));
    if (!workspace)
        return PLSSVM_ERROR_MEMORY;
    const plssvm_status status = apply_with(inverse, in, out, workspace);
    free(workspace);
    return status;
}

plssvm_status preconditioner_apply(const void *self, const double *in, double *out) {
    const preconditioner *inverse = self;
    const int64_t size = inverse->size;
    if (!inverse->usable) { /* upon which conjugate gradients break down */
        memset(out, 0, (size_t)size * sizeof(double));
        return PLSSVM_OK;
    }
    TRY(apply_unprojected(inverse, in, out));
    project_to_zero_sum(size, inverse->inverse_ones, out);
    return PLSSVM_OK;
}

static plssvm_status solve_for_ones(preconditioner *inverse) {
    pool pool = {.monitor = inverse->kernel->monitor};
    double *ones = TAKE(&pool, double, inverse->size);
    TRY(pool.status);
    for (int64_t i = 0; i < inverse->size; i++)
        ones[i] = 1;
    const plssvm_status status =
        inverse->usable ? apply_unprojected(inverse, ones, inverse->inverse_ones) : PLSSVM_OK;
    pool_free(&pool);
    return status;
}

/* Sets the size, rows and costs of each part's factor. */
static plssvm_status split_into_parts(preconditioner *inverse) {
    pool *pool = &inverse->pool;
    const bool whole = !inverse->partition || inverse->size < SMALLEST_PARTITIONED;
    inverse->parts = TAKE(pool, woodbury, whole ? 1 : MAX_PARTS);
    TRY(pool->status);
    if (whole) {
        inverse->parts[inverse->part_count++].factor =
            (factor){.size = inverse->size, .rows = inverse->rows, .costs = inverse->costs};
        return PLSSVM_OK;
    }
    int64_t *positions = inverse->positions = TAKE(pool, int64_t, inverse->size);
    int64_t *rows = TAKE(pool, int64_t, inverse->size);
    double *costs = inverse->part_costs = TAKE(pool, double, inverse->size);
    TRY(pool->status);
    for (int64_t part = 0, end = 0; end < inverse->size; part++) {
        const int64_t first = end;
        for (int64_t i = 0; i < inverse->size; i++)
            if (inverse->partition[inverse->rows[i]] == part) {
                positions[end] = i;
                rows[end] = inverse->rows[i];
                costs[end++] = inverse->costs[i];
            }
        if (end > first)
            inverse->parts[inverse->part_count++].factor =
                (factor){.size = end - first, .rows = rows + first, .costs = costs + first};
    }
    return PLSSVM_OK;
}

/* The iterations only fall once all the parts are better, so each part gets its share by rows. */
static rank_budget part_budget(const preconditioner *inverse, const woodbury *part,
                               const rank_budget *budget) {
    const double share = (double)part->factor.size / (double)inverse->size;
    return budget_share(budget, share, share);
}

plssvm_status preconditioner_update(preconditioner *inverse) {
    for (int64_t i = 0; inverse->positions && i < inverse->size; i++)
        inverse->part_costs[i] = inverse->costs[inverse->positions[i]];
    inverse->usable = true;
    if (is_sparse(inverse))
        TRY(vecchia_build(&inverse->sparse));
    for (int index = 0; index < inverse->part_count; index++)
        TRY(woodbury_update(&inverse->parts[index], &inverse->usable));
    return solve_for_ones(inverse);
}

static void drop_inverse(preconditioner *inverse) {
    for (int index = 0; index < inverse->part_count; index++)
        woodbury_free(&inverse->parts[index]);
    vecchia_free(&inverse->sparse);
    inverse->part_count = 0;
    inverse->common = NULL;
    inverse->positions = NULL;
}

static plssvm_status start_low_rank(preconditioner *inverse, const rank_budget *budget,
                                    double *iterations) {
    drop_inverse(inverse);
    double *diagonals = TAKE(&inverse->pool, double, 2 * inverse->size);
    TRY(split_into_parts(inverse));
    *iterations = 1;
    for (int index = 0; index < inverse->part_count; index++) {
        woodbury *part = &inverse->parts[index];
        factor *factor = &part->factor;
        factor->kernel = inverse->kernel;
        factor->type = inverse->type;
        factor->only_preconditions = true;
        factor->random =
            random_stream_of(inverse->seed, (uint64_t)(inverse->number * MAX_PARTS + index));
        factor->residual_diagonal = diagonals;
        part->inverse_diagonal = diagonals + factor->size;
        diagonals += 2 * factor->size;
        factor_start(factor);

        const rank_budget share = part_budget(inverse, part, budget);
        double expected;
        TRY(rank_choose(factor, &share, inverse->reduction, &expected));
        *iterations = fmax(*iterations, expected);
        TRY(monitor_poll(inverse->pool.monitor, (double)(index + 1) / inverse->part_count));
    }
    return preconditioner_update(inverse);
}

static plssvm_status start_sparse(preconditioner *inverse, int neighbours) {
    drop_inverse(inverse);
    inverse->tried_sparse = true;
    inverse->sparse =
        (vecchia){inverse->kernel,
                  inverse->size,
                  inverse->rows,
                  inverse->costs,
                  random_stream_of(inverse->seed, (uint64_t)(inverse->number * MAX_PARTS)),
                  .neighbours = neighbours};
    return preconditioner_update(inverse);
}

/* Fitted to points in a square, diamonds and letter. */
static double sparse_iterations(const preconditioner *inverse, int neighbours) {
    return (4 + 2 * (double)inverse->kernel->space.features) *
           (neighbours > FEW_NEIGHBOURS ? 1 : 2);
}

static double sparse_work(const preconditioner *inverse, const rank_budget *budget, int neighbours,
                          double iterations) {
    const kernel_matrix *kernel = inverse->kernel;
    return vecchia_building_cost(kernel, inverse->size, neighbours) +
           iterations * budget->vectors * vecchia_applying_cost(kernel, inverse->size, neighbours) +
           products_cost(budget, iterations);
}

/* The neighbours of the cheapest sparse inverse that has more than `fewest`, if the solve would
 * then cost less than `limit`; or 0. */
static int cheaper_sparse(const preconditioner *inverse, const rank_budget *budget, int fewest,
                          double limit) {
    if (!has_few_dimensions(&inverse->kernel->space) || inverse->size < SMALLEST_SPARSE)
        return 0;
    const int choices[] = {FEW_NEIGHBOURS, MOST_NEIGHBOURS};
    int best = 0;
    for (const int *count = choices; count < choices + LENGTH(choices); count++) {
        const double work =
            sparse_work(inverse, budget, *count, sparse_iterations(inverse, *count));
        if (*count > fewest && work < limit &&
            (double)vecchia_bytes(inverse->kernel, inverse->size, *count) <= budget->bytes) {
            best = *count;
            limit = work;
        }
    }
    return best;
}

plssvm_status preconditioner_start(preconditioner *inverse, const rank_budget *budget,
                                   double reduction, double *iterations) {
    inverse->pool.monitor = inverse->kernel->monitor;
    inverse->reduction = reduction;
    inverse->inverse_ones = TAKE(&inverse->pool, double, inverse->size);
    TRY(inverse->pool.status);
    if (inverse->common) {
        const int64_t rank = common_factor_rank(inverse->common);
        *iterations = inverse->common->iterations;
        inverse->capacitance = TAKE(&inverse->pool, double, rank *rank);
        TRY(inverse->pool.status);
        TRY(common_factor_capacitance(inverse->common, inverse->pair, inverse->capacitance,
                                      &inverse->usable));
        return solve_for_ones(inverse);
    }
    /* Clusters that lie apart skip most tiles too, but a few pivots serve each of them. */
    const bool of_high_rank = budget->skips_most && effective_rank(inverse->kernel, inverse->size,
                                                                   inverse->rows) > HIGH_RANK;
    const int neighbours = of_high_rank ? cheaper_sparse(inverse, budget, 0, INFINITY) : 0;
    *iterations = sparse_iterations(inverse, neighbours);
    return neighbours ? start_sparse(inverse, neighbours)
                      : start_low_rank(inverse, budget, iterations);
}

/* The iterations with a sparse inverse are hard to foresee. So one is tried only where it should
 * halve the work that is left, and given up for good where it takes far longer than it should. */
plssvm_status preconditioner_reconsider(preconditioner *inverse, const rank_budget *budget,
                                        double spent, double remaining, bool *grown) {
    enum { TOO_FEW_TO_TELL = 5 };
    const int present = is_sparse(inverse) ? inverse->sparse.neighbours : 0;
    const double left =
        preconditioner_work(inverse, budget, remaining) - preconditioner_work(inverse, budget, 0);
    const bool may_try = spent > TOO_FEW_TO_TELL && (present || !inverse->tried_sparse);
    const int neighbours = may_try ? cheaper_sparse(inverse, budget, present, left / 2) : 0;
    *grown = true;
    if (neighbours)
        return start_sparse(inverse, neighbours);
    const double expected = inverse->common ? inverse->common->iterations
                            : present       ? sparse_iterations(inverse, present)
                                            : INFINITY;
    if (is_far_slower(spent, remaining, expected))
        return start_low_rank(inverse, budget, &(double){0});
    *grown = false;
    for (woodbury *part = inverse->parts; part < inverse->parts + inverse->part_count; part++) {
        const rank_budget share = part_budget(inverse, part, budget);
        if (!rank_should_double(&part->factor, &share, spent, remaining))
            continue;
        const double trace = part->factor.trace;
        const int64_t rank = part->factor.columns.columns;
        TRY(rank_double(&part->factor, &share));
        if (part->factor.columns.columns != rank || part->factor.trace != trace) {
            *grown = true;
            TRY(woodbury_update(part, &inverse->usable));
        }
    }
    return *grown ? solve_for_ones(inverse) : PLSSVM_OK;
}

double preconditioner_work(const preconditioner *inverse, const rank_budget *budget,
                           double iterations) {
    if (is_sparse(inverse))
        return sparse_work(inverse, budget, inverse->sparse.neighbours, iterations);
    double work = inverse->common ? products_cost(budget, iterations) : 0;
    for (const woodbury *part = inverse->parts; part < inverse->parts + inverse->part_count;
         part++) {
        const rank_budget share = part_budget(inverse, part, budget);
        work += rank_work(&part->factor, &share, iterations);
    }
    return work;
}

int64_t preconditioner_rank(const preconditioner *inverse) {
    int64_t rank = inverse->common ? common_factor_rank(inverse->common) : 0;
    for (int index = 0; index < inverse->part_count; index++)
        rank += inverse->parts[index].factor.columns.columns;
    return rank;
}

int64_t preconditioner_bytes(const preconditioner *inverse) {
    int64_t bytes = inverse->sparse.factor.values
                        ? vecchia_bytes(inverse->kernel, inverse->size, inverse->sparse.neighbours)
                        : 0;
    if (inverse->common)
        bytes = preconditioner_rank(inverse) * preconditioner_rank(inverse) * REAL_DOUBLE;
    for (int index = 0; index < inverse->part_count; index++) {
        const factor *factor = &inverse->parts[index].factor;
        bytes += rank_bytes(factor, factor->columns.columns);
    }
    return bytes;
}

void preconditioner_free(preconditioner *inverse) {
    drop_inverse(inverse);
    pool_free(&inverse->pool);
}
