#include "solve/residual.h"

#include "core/vector.h"
#include "kernel/verify_kernel.h"

/* Systems up to this size are checked in full. Larger ones get about SAMPLE_ROWS in all, and at
 * least SAMPLE_ROWS_PER_CLASS from each class. */
enum { LARGEST_FULL_CHECK = 4096, SAMPLE_ROWS = 768, SAMPLE_ROWS_PER_CLASS = 128 };

/* A sample passes only if the error that rounding adds could be this many times its estimate. */
static const double SAMPLE_SAFETY = 2;

/* With radial entries rounded worse than this, a few near-equal rows can hold all the error. */
static const double WORST_SAMPLED_ROUNDING = 1e-4;

static bool out_of_iterations(const batch *batch, const right_side *side) {
    return batch->settings.max_iterations > 0 && side->iterations >= batch->settings.max_iterations;
}

static plssvm_status multiply_candidates(batch *batch, const bool *chosen, const row_sample *sample,
                                         double *out) {
    kernel_operator product = {batch->kernel, REAL_DOUBLE, &batch->layout, .sample = sample};
    plssvm_status status;
    TRY_OR_CLEAN(kernel_matrix_pack(batch->kernel, REAL_DOUBLE));
    TRY_OR_CLEAN(kernel_operator_start(&product, chosen));
    TRY_OR_CLEAN(kernel_operator_apply(&product, chosen, batch->candidates, out));
    status = verify_operator(&product, chosen, batch->candidates, out);
cleanup:
    kernel_operator_free(&product);
    return status;
}

static plssvm_status take_residual(void *shared, int64_t index) {
    batch *batch = shared;
    take_true_residual(&batch->sides[index], batch->image + batch->layout.offsets[index]);
    return PLSSVM_OK;
}

plssvm_status check_in_full(batch *batch, const bool *chosen) {
    if (count_true(batch->layout.count, chosen) == 0)
        return PLSSVM_OK;
    TRY(multiply_candidates(batch, chosen, NULL, batch->image));
    return batch_for_each(batch, all_sides(batch), chosen, take_residual, batch);
}

typedef struct sampling {
    row_sample sample;
    double *probabilities; /* that each of its rows had to be drawn */
    double *image;
    pool pool;
} sampling;

/* Rounding error gathers at rows with large coefficients, norms or costs, so those are likelier to
 * be drawn. Fills `large` and `coarse` with two such measures. */
static void weigh_rows(const batch *batch, const bool *chosen, double *large, double *coarse) {
    const kernel_matrix *kernel = batch->kernel;
    for (int64_t index = 0; index < batch->layout.count; index++) {
        const right_side *side = &batch->sides[index];
        const double *alpha = side->candidate.alpha;
        const double norm = dot(side->size, alpha, alpha);
        for (int64_t i = 0; chosen[index] && norm > 0 && i < side->size; i++)
            large[subset_row(batch->layout.subsets[index], i)] += alpha[i] * alpha[i] / norm;
    }
    const double worst = row_rounding(&kernel->space, kernel->largest_norm);
    for (int64_t row = 0; row < kernel->size; row++)
        coarse[row] =
            batch->costs[row] * pow(row_rounding(&kernel->space, kernel->norms[row]) / worst, 2);
}

static double share_of(double value, double total, int64_t count) {
    return total > 0 && isfinite(total) ? value / total : 1 / (double)count;
}

static plssvm_status draw_sample(const batch *batch, const bool *chosen, sampling *sampling) {
    const kernel_matrix *kernel = batch->kernel;
    const vector_layout *layout = &batch->layout;
    row_sample *sample = &sampling->sample;
    const int64_t wanted = larger(SAMPLE_ROWS / layout->class_count, SAMPLE_ROWS_PER_CLASS);
    const int64_t most = smaller((wanted + 2) * layout->class_count, kernel->size);
    double *large = TAKE(&sampling->pool, double, kernel->size);
    double *coarse = TAKE(&sampling->pool, double, kernel->size);
    sampling->probabilities = TAKE(&sampling->pool, double, most);
    sample->rows = TAKE(&sampling->pool, int64_t, most);
    sample->classes = TAKE(&sampling->pool, span, layout->class_count);
    sample->offsets = TAKE(&sampling->pool, int64_t, layout->count);
    TRY(sampling->pool.status);
    weigh_rows(batch, chosen, large, coarse);

    random_stream random =
        random_stream_of(batch->settings.seed, UINT64_MAX - (uint64_t)batch->sides->iterations);
    int64_t count = 0;
    for (int64_t c = 0; c < layout->class_count; c++) {
        const span rows = layout->classes[c];
        const double all_large = sum(rows.count, large + rows.first);
        const double all_coarse = sum(rows.count, coarse + rows.first);
        double reach = random_uniform(&random); /* of systematic sampling */
        sample->classes[c].first = count;
        for (int64_t row = rows.first; row < rows.first + rows.count; row++) {
            const double share = 0.5 / (double)rows.count +
                                 0.25 * share_of(large[row], all_large, rows.count) +
                                 0.25 * share_of(coarse[row], all_coarse, rows.count);
            const double probability = rows.count <= wanted ? 1 : fmin((double)wanted * share, 1);
            reach += probability;
            if (reach < 1)
                continue;
            reach -= 1;
            sample->rows[count] = row;
            sampling->probabilities[count++] = probability;
        }
        sample->classes[c].count = count - sample->classes[c].first;
    }
    for (int64_t index = 0; index < layout->count; index++) {
        sample->offsets[index] = sample->length;
        for (int i = 0; i < layout->subsets[index]->count; i++)
            sample->length += sample->classes[layout->subsets[index]->classes[i]].count;
    }
    sampling->image = TAKE(&sampling->pool, double, sample->length);
    int64_t *in_dataset = TAKE(&sampling->pool, int64_t, count);
    TRY(sampling->pool.status);
    for (int64_t i = 0; i < count; i++)
        in_dataset[i] = kernel->order[sample->rows[i]];
    return pack_rows(&kernel->in_double.packing, &kernel->dataset->rows, in_dataset, count,
                     &sample->packed);
}

/* The iterations know their residual s at every row. The true one is s + d, and the sample
 * estimates only what d adds to its square, which is small and varies little. */
static void estimate_error(const batch *batch, const sampling *sampling, int64_t index) {
    const row_subset *subset = batch->layout.subsets[index];
    right_side *side = &batch->sides[index];
    solution *candidate = &side->candidate;
    const double *image = sampling->image + sampling->sample.offsets[index];
    double estimate[2] = {0};
    double margin[2] = {0}; /* both are squares, in the plain norm and in the weighted one */
    for (int64_t i = 0; i < side->size; i++) {
        const double square = candidate->residual[i] * candidate->residual[i];
        estimate[0] += square / side->plain_norm;
        estimate[1] += square * side->costs[i] / side->weighted_norm;
    }
    for (int part = 0; part < subset->count; part++) {
        const span drawn = sampling->sample.classes[subset->classes[part]];
        for (int64_t at = drawn.first; at < drawn.first + drawn.count; at++) {
            const int64_t i = part * subset->ranges[0].count + sampling->sample.rows[at] -
                              subset->ranges[part].first;
            const double known = candidate->residual[i];
            const double gap = side->targets[i] - *image++ - ridge_term(side, candidate->alpha, i) -
                               candidate->bias - known;
            const double weights[2] = {1 / side->plain_norm, side->costs[i] / side->weighted_norm};
            for (int norm = 0; norm < 2; norm++) {
                const double weight = weights[norm] / sampling->probabilities[at];
                estimate[norm] += weight * gap * (2 * known + gap);
                margin[norm] += weight * gap * gap * (SAMPLE_SAFETY * SAMPLE_SAFETY - 1);
            }
        }
    }
    const double tolerance = batch->settings.tolerance;
    const double allowed = pow(0.98 * tolerance, 2);
    const bool passes = estimate[0] + margin[0] <= allowed && estimate[1] + margin[1] <= allowed;
    const double error = sqrt(fmax(estimate[0], estimate[1]));
    candidate->estimated =
        isfinite(error) && (passes || (out_of_iterations(batch, side) && error > 2 * tolerance));
    if (candidate->estimated)
        candidate->error = error;
}

static plssvm_status check_sample(batch *batch, const bool *chosen) {
    sampling sampling = {.pool = {.monitor = batch->kernel->monitor}};
    plssvm_status status;
    TRY_OR_CLEAN(draw_sample(batch, chosen, &sampling));
    TRY_OR_CLEAN(multiply_candidates(batch, chosen, &sampling.sample, sampling.image));
    for (int64_t index = 0; index < batch->layout.count; index++)
        if (chosen[index])
            estimate_error(batch, &sampling, index);
cleanup:
    packing_free_rows(&batch->kernel->in_double.packing, &sampling.sample.packed);
    pool_free(&sampling.pool);
    return status;
}

static bool may_sample(const batch *batch, real_type solved_in, const right_side *side) {
    const kernel_matrix *kernel = batch->kernel;
    const bool coarse = kernel->space.radial && solved_in == REAL_FLOAT &&
                        FLOAT_ROUNDOFF * kernel->largest_norm > WORST_SAMPLED_ROUNDING;
    const bool ended =
        side->candidate.error <= batch->settings.tolerance || out_of_iterations(batch, side);
    return side->size > LARGEST_FULL_CHECK && kernel_is_formed(kernel->space.kernel) && ended &&
           !kernel_is_narrow(kernel) && !coarse && !(kernel->verifier && kernel->verifier->full);
}

plssvm_status check_candidates(batch *batch, real_type solved_in, const bool *open) {
    const int64_t count = batch->layout.count;
    pool pool = {.monitor = batch->kernel->monitor};
    monitor_phase(pool.monitor, PLSSVM_PHASE_CHECKING);
    bool *chosen = TAKE(&pool, bool, count);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    for (int64_t index = 0; index < count; index++) {
        right_side *side = &batch->sides[index];
        if (!isfinite(sum(side->size, side->candidate.alpha))) /* a product needs finite input */
            solution_copy(side->size, &side->best, &side->candidate);
        chosen[index] = open[index] && may_sample(batch, solved_in, side);
    }
    if (count_true(count, chosen) > 0)
        TRY_OR_CLEAN(check_sample(batch, chosen));
    for (int64_t index = 0; index < count; index++)
        chosen[index] = open[index] && !(chosen[index] && batch->sides[index].candidate.estimated);
    status = check_in_full(batch, chosen);
cleanup:
    pool_free(&pool);
    return status;
}
