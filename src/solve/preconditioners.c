#include "solve/preconditioners.h"

#include "core/vector.h"

/* Newton's steps on one working set together take about the iterations of this reduction. */
static const double STEPS_REDUCTION = 30;

/* Of the residual, that the worst of these sides still needs. */
static double reduction_needed(const batch *batch, span sides) {
    double reduction = batch->settings.for_newton ? STEPS_REDUCTION : 2;
    for (int64_t i = sides.first; i < sides.first + sides.count; i++)
        reduction = fmax(reduction, batch->sides[i].best.error / batch->settings.tolerance);
    return reduction;
}

/* The factors that systems share come out of the memory first. */
static int64_t shared_bytes(const preconditioners *all) {
    const int64_t rank = common_factor_rank(&all->common);
    const int64_t squares = all->batch->layout.class_count * rank * rank * REAL_DOUBLE;
    return stacked_bytes(&all->stacked) +
           (rank > 0 ? rank_bytes(&all->common.whole.factor, rank) + squares : 0);
}

static rank_budget budget_of(const preconditioners *all, int64_t index) {
    const batch_system *system = &all->batch->systems[index];
    const double length = (double)(system->given.rows.size * system->sides.count);
    rank_budget whole = *all->budget;
    whole.bytes -= (double)shared_bytes(all);
    whole.vectors = (double)system->sides.count;
    return budget_share(&whole, all->systems[index].share,
                        length / (double)all->batch->layout.length);
}

static plssvm_status build_own(void *shared, int64_t index) {
    preconditioners *all = shared;
    const batch *batch = all->batch;
    const batch_system *system = &batch->systems[index];
    system_preconditioner *state = &all->systems[index];
    state->stacked_result = NULL;
    state->own =
        (preconditioner){.kernel = batch->kernel,
                         .type = all->type,
                         .size = system->given.rows.size,
                         .rows = system->rows,
                         .costs = system->costs,
                         .partition = batch->settings.partition,
                         .seed = batch->settings.seed,
                         .number = system->given.number,
                         .common = common_factor_rank(&all->common) > 0 ? &all->common : NULL,
                         .pair = &system->given.rows};
    const rank_budget budget = budget_of(all, index);
    return preconditioner_start(&state->own, &budget, reduction_needed(batch, system->sides),
                                &state->expected);
}

static plssvm_status build_with_progress(void *shared, int64_t index) {
    const batch *batch = ((preconditioners *)shared)->batch;
    monitor_step(batch->kernel->monitor, (double)index / (double)batch->system_count,
                 (double)(index + 1) / (double)batch->system_count);
    return build_own(shared, index);
}

/* Each system is a pair, and so has one side. */
static plssvm_status start_stacked(preconditioners *all) {
    const batch *batch = all->batch;
    const vector_layout *layout = &batch->layout;
    all->stacked = (stacked_factors){batch->kernel, all->type, layout, batch->costs,
                                     .seed = batch->settings.seed};
    TRY(stacked_factors_start(&all->stacked, all->budget,
                              reduction_needed(batch, all_sides(batch))));
    if (stacked_rank(&all->stacked) == 0)
        return PLSSVM_OK;
    all->stacked_results = TAKE(&all->pool, double, layout->length);
    TRY(all->pool.status);
    for (int64_t index = 0; index < layout->count; index++) {
        system_preconditioner *system = &all->systems[index];
        system->own.size = layout->subsets[index]->size;
        system->stacked_result = all->stacked_results + layout->offsets[index];
        system->expected = all->stacked.iterations[index];
        all->chosen[index] = false;
    }
    return PLSSVM_OK;
}

plssvm_status preconditioners_start(preconditioners *all, const bool *open) {
    const batch *batch = all->batch;
    const vector_layout *layout = &batch->layout;
    all->pool.monitor = batch->kernel->monitor;
    all->systems = TAKE(&all->pool, system_preconditioner, batch->system_count);
    all->chosen = TAKE(&all->pool, bool, batch->system_count);
    TRY(all->pool.status);
    choose_systems(batch, open, all->chosen);
    double squares = 0;
    for (int64_t index = 0; index < batch->system_count; index++) {
        all->systems[index].share = pow((double)batch->systems[index].given.rows.size, 2);
        squares += all->chosen[index] ? all->systems[index].share : 0;
    }
    for (int64_t index = 0; index < batch->system_count; index++)
        all->systems[index].share /= squares;

    if (2 * count_true(layout->count, open) > layout->count &&
        stacked_factors_suit(batch->kernel, layout))
        TRY(start_stacked(all));
    else if (!batch->settings.partition && common_factor_suits(batch->kernel, layout))
        TRY(common_factor_start(&all->common, batch->kernel, all->type, layout, batch->costs,
                                batch->settings.seed, *all->budget,
                                reduction_needed(batch, all_sides(batch))));
    return batch_for_each(batch, (span){0, batch->system_count}, all->chosen, build_with_progress,
                          all);
}

/* Only Newton's method changes the costs, and its batch is one system. */
plssvm_status preconditioners_update(preconditioners *all) {
    return preconditioner_update(&all->systems->own);
}

plssvm_status preconditioners_prepare(preconditioners *all, const bool *sides,
                                      const double *residuals) {
    const int64_t count = all->stacked_results ? all->batch->system_count : 0;
    for (int64_t index = 0; index < count; index++)
        all->chosen[index] = sides[index] && all->systems[index].stacked_result;
    return count_true(count, all->chosen) > 0
               ? stacked_factors_apply(&all->stacked, all->chosen, residuals, all->stacked_results)
               : PLSSVM_OK;
}

plssvm_status system_preconditioner_apply(const void *system, const double *in, double *out) {
    const system_preconditioner *state = system;
    if (!state->stacked_result)
        return preconditioner_apply(&state->own, in, out);
    copy_vector(state->own.size, state->stacked_result, out);
    return PLSSVM_OK;
}

plssvm_status preconditioners_reconsider(preconditioners *all, int64_t system, double spent,
                                         double remaining, bool *changed) {
    system_preconditioner *state = &all->systems[system];
    if (state->stacked_result) {
        *changed = is_far_slower(spent, remaining, state->expected);
        return *changed ? build_own(all, system) : PLSSVM_OK;
    }
    const rank_budget budget = budget_of(all, system);
    return preconditioner_reconsider(&state->own, &budget, spent, remaining, changed);
}

double preconditioners_work(const preconditioners *all, int64_t system, double iterations) {
    const rank_budget budget = budget_of(all, system);
    const system_preconditioner *state = &all->systems[system];
    return state->stacked_result ? 0 : preconditioner_work(&state->own, &budget, iterations);
}

int64_t preconditioners_rank(const preconditioners *all) {
    int64_t rank = stacked_rank(&all->stacked);
    for (int64_t index = 0; index < all->batch->system_count; index++)
        rank = larger(rank, preconditioner_rank(&all->systems[index].own));
    return rank;
}

int64_t preconditioners_bytes(const preconditioners *all) {
    if (!all->systems)
        return 0;
    int64_t bytes = shared_bytes(all);
    for (int64_t index = 0; index < all->batch->system_count; index++)
        bytes += preconditioner_bytes(&all->systems[index].own);
    return bytes;
}

void preconditioners_free(preconditioners *all) {
    for (int64_t index = 0; all->systems && index < all->batch->system_count; index++)
        preconditioner_free(&all->systems[index].own);
    stacked_factors_free(&all->stacked);
    common_factor_free(&all->common);
    pool_free(&all->pool);
}
