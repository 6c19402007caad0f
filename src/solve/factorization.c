#include "solve/factorization.h"

#include "core/cholesky.h"
#include "core/parallel.h"
#include "core/symmetric.h"
#include "core/vector.h"
#include "kernel/verify_kernel.h"
#include "solve/indefinite.h"

/* So many columns of one triangle, and rows of the other, stay in the cache. */
enum { STRIP = 16 };

typedef struct mirroring {
    const factorization *factors;
    bool upwards;
} mirroring;

static plssvm_status mirror_strip(void *shared, int64_t index, int thread) {
    (void)thread;
    const mirroring *job = shared;
    const factorization *factors = job->factors;
    const int64_t size = factors->size;
    const span strip = piece_of(size, STRIP, index);
    for (int64_t i = strip.first; i < size; i++)
        for (int64_t j = strip.first; j < smaller(strip.first + strip.count, i + 1); j++) {
            double *below = &factors->square[i + j * size];
            double *above = i == j ? &factors->diagonal[i] : &factors->square[j + i * size];
            *(job->upwards ? above : below) = *(job->upwards ? below : above);
        }
    return monitor_check(factors->pool.monitor);
}

/* Keeps K's lower triangle in the upper one and in `diagonal`, or brings it back from there. */
static plssvm_status mirror(const factorization *factors, bool upwards) {
    return parallel_for(factors->pool.monitor, factors->batch->kernel->device->threads,
                        divide_up(factors->size, STRIP), mirror_strip,
                        &(mirroring){factors, upwards});
}

/* vector = H^-1 vector, for each. Centring has also scaled H by the roots of the costs. */
static void apply_inverse(const factorization *factors, int count, double *const *vectors) {
    const bool scaled = !kernel_is_definite(&factors->batch->kernel->space);
    for (int64_t i = 0; scaled && i < factors->size; i++)
        for (int k = 0; k < count; k++)
            vectors[k][i] *= sqrt(factors->costs[i]);
    cholesky_solve_several(factors->size, factors->square, count, vectors);
    for (int64_t i = 0; scaled && i < factors->size; i++)
        for (int k = 0; k < count; k++)
            vectors[k][i] *= sqrt(factors->costs[i]);
}

static plssvm_status factorize(factorization *factors) {
    const kernel_matrix *kernel = factors->batch->kernel;
    const int64_t size = factors->size;
    const bool centred = !kernel_is_definite(&kernel->space);
    if (centred)
        TRY(centre_kernel(kernel->monitor, size, factors->costs, factors->square, NULL));
    for (int64_t i = 0; i < size; i++) {
        factors->square[i + i * size] += centred ? 1 : 1 / factors->costs[i];
        factors->for_ones[i] = 1;
    }
    TRY(cholesky_factor(kernel->monitor, kernel->device->threads, size, factors->square,
                        &factors->sound));
    if (factors->sound)
        apply_inverse(factors, 1, &factors->for_ones);
    return PLSSVM_OK;
}

static plssvm_status decompose(factorization *factors) {
    const kernel_matrix *kernel = factors->batch->kernel;
    double largest;
    factors->values = TAKE(&factors->pool, double, factors->size);
    TRY(factors->pool.status);
    TRY(centre_kernel(kernel->monitor, factors->size, factors->costs, factors->square, &largest));
    factors->noise = 8 * DOUBLE_ROUNDOFF * largest;
    return symmetric_eigen(kernel->monitor, kernel->device->threads, factors->size, factors->square,
                           factors->values, &factors->sound);
}

plssvm_status factorization_create(const batch *batch, const batch_system *system,
                                   factorization *factors) {
    const kernel_matrix *kernel = batch->kernel;
    const int64_t size = system->active;
    *factors = (factorization){batch, size, .pool = {.monitor = kernel->monitor}};
    int64_t *rows = TAKE(&factors->pool, int64_t, size);
    factors->costs = TAKE(&factors->pool, double, size);
    factors->square = TAKE(&factors->pool, double, size *size);
    factors->diagonal = TAKE(&factors->pool, double, size);
    factors->for_ones = TAKE(&factors->pool, double, size);
    TRY(factors->pool.status);
    for (int64_t i = 0, at = 0; at < size; i++)
        if (system->costs[i] > 0) {
            rows[at] = system->rows[i];
            factors->costs[at++] = system->costs[i];
        }
    TRY(kernel_matrix_square(kernel, size, rows, factors->square));
    /* The residuals are checked in any case, but would not say why a wrong matrix fails. */
    if (system->given.number == 0)
        TRY(verify_kernel_square(kernel, size, rows, factors->square));
    TRY(mirror(factors, true));
    const bool may_flip = can_be_flipped(kernel, &batch->settings, size);
    bool safe = kernel_is_definite(&kernel->space);
    if (!safe) {
        const double least = may_flip ? SAFE_EIGENVALUE : least_unflipped_eigenvalue(kernel);
        TRY(eigenvalues_exceed(kernel->device, size, system->costs, factors->square, least, &safe));
        TRY(mirror(factors, false));
    }
    factors->indefinite = !safe && !may_flip;
    return safe ? factorize(factors) : may_flip ? decompose(factors) : PLSSVM_OK;
}

/* With H a = r and H c = 1, the correction is a - b c, for the b that makes it sum to zero. */
static void correct(const factorization *factors, const side_bundle *bundle) {
    double *steps[BUNDLE_SIDES];
    for (int k = 0; k < bundle->count; k++)
        steps[k] = bundle->sides[k]->candidate.residual;
    apply_inverse(factors, bundle->count, steps);
    for (int k = 0; k < bundle->count; k++) {
        solution *candidate = &bundle->sides[k]->candidate;
        project_to_zero_sum(factors->size, factors->for_ones, candidate->residual);
        add_scaled(factors->size, 1, candidate->residual, candidate->alpha);
    }
}

/* From the copy of K above the diagonal, and before their means are removed. */
static void find_residuals(const factorization *factors, const side_bundle *bundle) {
    for (int64_t j = 0; j < factors->size; j++)
        for (int k = 0; k < bundle->count; k++) {
            const right_side *side = bundle->sides[k];
            const solution *candidate = &side->candidate;
            const double *above = factors->square + j * factors->size;
            const double alpha = candidate->alpha[j];
            candidate->residual[j] = side->targets[j] - dot(j, above, candidate->alpha) -
                                     factors->diagonal[j] * alpha -
                                     ridge_term(side, candidate->alpha, j);
            add_scaled(j, -alpha, above, candidate->residual);
        }
}

/* Solves again for the residual while that helps. The goal leaves a margin for the final check,
 * which sums in another order. */
static plssvm_status solve_and_refine(const factorization *factors, side_bundle bundle) {
    const double goal = factors->batch->settings.tolerance / 2;
    const double least_gain = 1.5;
    for (int k = 0; k < bundle.count; k++) {
        copy_vector(factors->size, bundle.sides[k]->targets, bundle.sides[k]->candidate.residual);
        bundle.sides[k]->candidate.error = 1;
    }
    while (bundle.count > 0) {
        correct(factors, &bundle);
        find_residuals(factors, &bundle);
        side_bundle unfinished = {0};
        for (int k = 0; k < bundle.count; k++) {
            right_side *side = bundle.sides[k];
            solution *candidate = &side->candidate;
            const double before = candidate->error;
            candidate->bias = remove_mean(side->size, side->costs, candidate->residual);
            candidate->error = relative_residual(side, candidate->residual);
            if (candidate->error > goal && before > least_gain * candidate->error) {
                side->refinements++;
                unfinished.sides[unfinished.count++] = side;
            }
        }
        bundle = unfinished;
        TRY(monitor_check(factors->pool.monitor));
    }
    return PLSSVM_OK;
}

static void solve_flipped(const factorization *factors, right_side *side) {
    const int64_t size = factors->size;
    solution *candidate = &side->candidate;
    double *scaled = candidate->residual;
    memset(side->unflipped, 0, (size_t)size * sizeof(double));
    for (int64_t i = 0; i < size; i++)
        scaled[i] = sqrt(side->costs[i]) * side->targets[i];
    for (int64_t k = 0; k < size; k++) {
        const double *vector = factors->square + k * size;
        const double value = factors->values[k];
        const bool negative = value < -factors->noise;
        const double along = dot(size, vector, scaled) / (1 + (negative ? -value : value));
        add_scaled(size, along, vector, side->unflipped);
        add_scaled(size, negative ? -along : along, vector, candidate->alpha);
    }
    for (int64_t i = 0; i < size; i++) {
        side->unflipped[i] *= sqrt(side->costs[i]);
        candidate->alpha[i] *= sqrt(side->costs[i]);
    }
    /* Rounding has moved the sum from zero. */
    project_to_zero_sum(size, side->costs, candidate->alpha);
}

/* Solves a copy of the side that has only the active rows. */
static plssvm_status solve_active_rows(const factorization *factors, right_side *side) {
    pool pool = {.monitor = factors->pool.monitor};
    double *vectors = TAKE(&pool, double, 3 * factors->size);
    TRY(pool.status);
    right_side active = *side;
    active.size = factors->size;
    active.costs = factors->costs;
    active.targets = vectors;
    active.candidate = (solution){vectors + active.size, .residual = vectors + 2 * active.size};
    for (int64_t i = 0, at = 0; i < side->size; i++)
        if (side->costs[i] > 0)
            active.targets[at++] = side->targets[i];
    const plssvm_status status = solve_and_refine(factors, (side_bundle){1, {&active}});
    for (int64_t i = 0, at = 0; i < side->size; i++)
        if (side->costs[i] > 0)
            side->candidate.alpha[i] = active.candidate.alpha[at++];
    pool_free(&pool);
    return status;
}

plssvm_status factorization_solve(const factorization *factors, side_bundle bundle) {
    side_bundle whole = {0}; /* those whose rows are all active */
    for (int k = 0; k < bundle.count; k++) {
        right_side *side = bundle.sides[k];
        side->iterations++;
        side->stop = factors->indefinite ? STOPPED_INDEFINITE
                     : factors->values   ? STOPPED_FLIPPED
                                         : STOPPED_FACTORIZED;
        if (!factors->sound)
            continue;
        memset(side->candidate.alpha, 0, (size_t)side->size * sizeof(double));
        if (factors->values)
            solve_flipped(factors, side);
        else if (factors->size < side->size)
            TRY(solve_active_rows(factors, side));
        else
            whole.sides[whole.count++] = side;
    }
    return solve_and_refine(factors, whole);
}
