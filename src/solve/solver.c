#include "solve/solver.h"

#include "core/vector.h"
#include "kernel/submatrix.h"
#include "precondition/pivoted_cholesky.h"
#include "solve/direct.h"
#include "solve/iterative.h"
#include "solve/refinement.h"
#include "solve/residual.h"

#include <stdlib.h>

/* The rounding errors of K are not quite independent, so together they can reach the size of D.
 * Float is not tried where their bound is this many times D: at 15, on shuttle, it took ten times
 * the iterations of double. */
static const double HOPELESS_ROUNDING = 4;

struct solver {
    batch batch;
    iterative_solver *iterative; /* NULL until it is needed */
    const target_matrix *targets;
    bool *open;          /* by side */
    bool *all_systems;   /* true for each */
    int64_t held_bytes;  /* by the last direct solve */
    bool found_too_slow; /* the iterations have been left for a factorization */
};

static plssvm_status lay_out_sides(solver *solver) {
    enum { TARGETS, BEST_ALPHA, BEST_RESIDUAL, ALPHA, RESIDUAL, UNFLIPPED, IMAGE, VECTORS };
    batch *batch = &solver->batch;
    vector_layout *layout = &batch->layout;
    const int64_t length = layout->length;
    double *vectors = TAKE(&batch->pool, double, VECTORS *length);
    batch->sides = TAKE(&batch->pool, right_side, layout->count);
    layout->subsets = TAKE(&batch->pool, const row_subset *, layout->count);
    layout->offsets = TAKE(&batch->pool, int64_t, layout->count);
    solver->open = TAKE(&batch->pool, bool, layout->count);
    TRY(batch->pool.status);
    batch->candidates = vectors + ALPHA * length;
    batch->image = vectors + IMAGE * length;
    double *at = vectors;
    for (int64_t index = 0, side = 0; index < batch->system_count; index++) {
        const batch_system *system = &batch->systems[index];
        for (int64_t i = 0; i < system->sides.count; i++, side++, at += system->given.rows.size) {
            layout->subsets[side] = &system->given.rows;
            layout->offsets[side] = at - vectors;
            batch->sides[side] = (right_side){
                system->given.rows.size,
                system->costs,
                at + TARGETS * length,
                .unit = 1,
                .best = {.alpha = at + BEST_ALPHA * length,
                         .residual = at + BEST_RESIDUAL * length},
                .candidate = {.alpha = at + ALPHA * length, .residual = at + RESIDUAL * length},
                .unflipped = at + UNFLIPPED * length};
        }
    }
    return PLSSVM_OK;
}

plssvm_status solver_create(kernel_matrix *kernel, const system_list *list,
                            const linear_system *systems, int64_t count,
                            const solver_settings *settings, solver_statistics *statistics,
                            solver **result) {
    solver *solver = *result = calloc(1, sizeof *solver);
    if (!solver)
        return OUT_OF_MEMORY(kernel->monitor, sizeof *solver);
    batch *batch = &solver->batch;
    *batch = (struct batch){kernel,
                            *settings,
                            statistics,
                            .system_count = count,
                            .layout = {.classes = list->classes, .class_count = list->class_count},
                            .pool = {.monitor = kernel->monitor}};
    int64_t row_count = 0;
    for (int64_t index = 0; index < count; index++)
        row_count += systems[index].rows.size;
    int64_t *rows = TAKE(&batch->pool, int64_t, row_count);
    double *costs = TAKE(&batch->pool, double, row_count);
    batch->systems = TAKE(&batch->pool, batch_system, count);
    solver->all_systems = TAKE(&batch->pool, bool, count);
    TRY(batch->pool.status);
    for (int64_t index = 0; index < count; index++) {
        const linear_system *given = &systems[index];
        batch->systems[index] = (batch_system){
            *given, rows, costs, .sides = {batch->layout.count, given->columns.count}};
        for (int64_t i = 0; i < given->rows.size; i++, costs++)
            *rows++ = subset_row(&given->rows, i);
        batch->layout.count += given->columns.count;
        batch->layout.length += given->columns.count * given->rows.size;
        batch->shares_factors |= factor_group(kernel, given->rows.size) != NULL;
        solver->all_systems[index] = true;
    }
    return lay_out_sides(solver);
}

static void drop_iterative(solver *solver) {
    iterative_free(solver->iterative);
    solver->iterative = NULL;
}

void solver_free(solver *solver) {
    if (!solver)
        return;
    drop_iterative(solver);
    pool_free(&solver->batch.pool);
    free(solver);
}

void solver_set_costs(solver *solver, const double *costs) {
    batch *batch = &solver->batch;
    batch->costs = costs;
    for (batch_system *system = batch->systems; system < batch->systems + batch->system_count;
         system++) {
        system->active = 0;
        for (int64_t i = 0; i < system->given.rows.size; i++) {
            system->costs[i] = costs[system->rows[i]];
            system->active += system->costs[i] > 0;
        }
    }
    if (solver->iterative)
        iterative_note_new_costs(solver->iterative);
}

double solver_solution(const solver *solver, int64_t index, double *alpha) {
    const right_side *side = &solver->batch.sides[index];
    for (int64_t i = 0; i < side->size; i++)
        alpha[i] = side->unit * side->best.alpha[i];
    return side->mean + side->unit * side->best.bias;
}

int64_t solver_iterations(const solver *solver, int64_t index) {
    return solver->batch.sides[index].iterations;
}

void solver_scores(const solver *solver, int64_t index, double *scores) {
    const right_side *side = &solver->batch.sides[index];
    for (int64_t i = 0; i < side->size; i++)
        scores[i] = side->mean + side->unit * (side->targets[i] - side->best.residual[i] -
                                               ridge_term(side, side->best.alpha, i));
}

int64_t solver_memory(const solver *solver) {
    return solver->batch.settings.memory;
}

/* Takes the new targets, and starts from zero. Returns false if the bias alone fits them. */
static bool start_side(const target_matrix *targets, const batch_system *system, int64_t column,
                       right_side *side) {
    for (int64_t i = 0; i < side->size; i++)
        side->targets[i] = target_at(targets, system->rows[i], column);
    centre_targets(side->size, side->costs, side->targets, &side->mean, &side->unit);
    measure_targets(side);
    solution *best = &side->best;
    memset(best->alpha, 0, (size_t)side->size * sizeof(double));
    copy_vector(side->size, side->targets, best->residual);
    *best = (solution){best->alpha, best->residual, .error = side->plain_norm > 0};
    solution_copy(side->size, best, &side->candidate);
    side->stop = STILL_RUNNING;
    side->iterations = side->refinements = 0;
    return best->error > 0;
}

static plssvm_status start_system(void *shared, int64_t index) {
    solver *solver = shared;
    const batch_system *system = &solver->batch.systems[index];
    for (int64_t i = 0, side = system->sides.first; i < system->sides.count; i++, side++)
        solver->open[side] = start_side(solver->targets, system, system->given.columns.first + i,
                                        &solver->batch.sides[side]);
    return PLSSVM_OK;
}

static real_type first_precision(const batch *batch) {
    const kernel_matrix *kernel = batch->kernel;
    if (batch->settings.precision != PLSSVM_PRECISION_AUTO)
        return batch->settings.precision == PLSSVM_PRECISION_FLOAT ? REAL_FLOAT : REAL_DOUBLE;
    bool hopeful = float_serves(kernel, WORST_FLOAT_EXPONENT);
    for (int64_t index = 0; hopeful && index < batch->system_count; index++)
        hopeful = FLOAT_ROUNDOFF *
                      system_rounding(kernel, &batch->systems[index].given.rows, batch->costs) <=
                  HOPELESS_ROUNDING;
    return hopeful ? REAL_FLOAT : REAL_DOUBLE;
}

static plssvm_status iterate(void *shared, real_type type, const bool *open) {
    solver *solver = shared;
    if (solver->iterative && !iterative_serves(solver->iterative, type, open))
        drop_iterative(solver);
    if (!solver->iterative)
        TRY(iterative_create(&solver->batch, type, open, &solver->iterative));
    return iterative_solve(solver->iterative, open);
}

static plssvm_status factorize(void *shared, real_type type, const bool *open) {
    (void)type;
    solver *solver = shared;
    drop_iterative(solver); /* whose memory the matrices need */
    return direct_solve(&solver->batch, open, &solver->held_bytes);
}

static plssvm_status check(void *shared, real_type type, const bool *open) {
    solver *solver = shared;
    if (!solver->batch.settings.for_newton)
        return check_candidates(&solver->batch, type, open);
    return solver->iterative ? PLSSVM_OK : check_in_full(&solver->batch, open);
}

static plssvm_status solve_open_sides(solver *solver, bool directly) {
    batch *batch = &solver->batch;
    const solver_settings *settings = &batch->settings;
    if (count_true(batch->layout.count, solver->open) == 0)
        return PLSSVM_OK;
    refinement job = {.sides = batch->sides,
                      .count = batch->layout.count,
                      .open = solver->open,
                      .tolerance = settings->tolerance,
                      .acceptable = settings->acceptable,
                      .max_iterations = settings->max_iterations,
                      .type = directly ? REAL_DOUBLE : first_precision(batch),
                      .may_use_double = settings->precision == PLSSVM_PRECISION_AUTO,
                      .improve = directly ? factorize : iterate,
                      .check = check,
                      .shared = solver};
    TRY(refine(&job));
    for (int64_t index = 0; index < job.count; index++)
        batch->statistics->indefinite |=
            job.open[index] && job.sides[index].stop == STOPPED_INDEFINITE;
    if (job.type == REAL_DOUBLE)
        batch->statistics->report.precision = PLSSVM_PRECISION_DOUBLE;
    return fall_short(batch->kernel->monitor, settings, batch->statistics, job.type,
                      job.stalled_at);
}

/* Opens the sides that were left to a factorization, and puts every open side back to its best. */
static void reopen(solver *solver) {
    for (int64_t index = 0; index < solver->batch.layout.count; index++) {
        right_side *side = &solver->batch.sides[index];
        solver->open[index] |= side->stop == STOPPED_TOO_SLOW;
        solver->found_too_slow |= side->stop == STOPPED_TOO_SLOW;
        if (solver->open[index]) {
            side->stop = STILL_RUNNING;
            solution_copy(side->size, &side->best, &side->candidate);
        }
    }
}

static plssvm_status iterate_then_factorize(solver *solver) {
    TRY(solve_open_sides(solver, false));
    if (solver->batch.statistics->indefinite)
        return PLSSVM_OK;
    reopen(solver);
    return solve_open_sides(solver, true);
}

/* Memory that the settings counted on may have gone to another program. Whatever could not be had,
 * a factor, a product's buffer or a direct solve's matrix, the next attempt gets half of what the
 * last one held beside its vectors. Returns false if there was nothing to give up. */
static bool make_do_with_less(solver *solver) {
    batch *batch = &solver->batch;
    const int64_t vectors = batch->layout.length * BATCH_ROW_BYTES;
    const int64_t spare = batch->settings.memory - vectors;
    /* The failure cannot be cleared while other threads take Newton's steps. */
    if (spare <= 0 || (batch->settings.for_newton && batch->settings.systems_at_once > 1))
        return false;
    const int64_t held =
        solver->iterative ? iterative_bytes(solver->iterative) : solver->held_bytes;
    batch->settings.memory = vectors + smaller(held, spare) / 2;
    drop_iterative(solver);
    monitor_recover(batch->kernel->monitor);
    reopen(solver);
    return true;
}

static void add_to_report(const batch *batch) {
    static const char FLIPPED[] = "flipped eigenvalues"; /* is named if any side has it */
    plssvm_train_report *report = &batch->statistics->report;
    report->verified = "residual";
    for (const right_side *side = batch->sides; side < batch->sides + batch->layout.count; side++) {
        report->iterations = larger(report->iterations, side->iterations);
        report->refinements = larger(report->refinements, side->refinements);
        report->residual = fmax(report->residual, side->best.error);
        report->residual_sampled |= side->best.estimated;
        if (side->iterations > 0 && report->strategy != FLIPPED)
            report->strategy = side->stop == STOPPED_FLIPPED      ? FLIPPED
                               : side->stop == STOPPED_FACTORIZED ? "cholesky"
                                                                  : "conjugate gradients";
    }
}

/* Whether the next solve is direct. A solver stays with the method that it has come to. */
static bool factorizes(const solver *solver) {
    const batch *batch = &solver->batch;
    const int64_t size = batch->systems->active;
    return !solver->iterative && (direct_suits(batch->kernel, &batch->settings, size) ||
                                  (solver->found_too_slow &&
                                   isfinite(direct_work(batch->kernel, &batch->settings, size))));
}

plssvm_status solver_multiply(solver *solver, const double *in, double *out) {
    if (solver->iterative)
        return iterative_multiply(solver->iterative, in, out);
    const real_type type = factorizes(solver) ? REAL_DOUBLE : first_precision(&solver->batch);
    return kernel_multiply(solver->batch.kernel, type, in, out);
}

plssvm_status solver_solve(solver *solver, const target_matrix *targets, double tolerance,
                           int64_t max_iterations) {
    batch *batch = &solver->batch;
    solver->targets = targets;
    batch->settings.tolerance = tolerance;
    batch->settings.max_iterations = max_iterations;
    TRY(batch_for_each(batch, (span){0, batch->system_count}, solver->all_systems, start_system,
                       solver));
    plssvm_status status;
    if (factorizes(solver))
        status = solve_open_sides(solver, true);
    else
        do
            status = iterate_then_factorize(solver);
        while (status == PLSSVM_ERROR_MEMORY && make_do_with_less(solver));
    add_to_report(batch);
    return status;
}
