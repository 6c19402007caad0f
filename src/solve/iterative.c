#include "solve/iterative.h"

#include "core/vector.h"
#include "kernel/stored_diagonal.h"
#include "solve/cg.h"
#include "solve/direct.h"
#include "solve/indefinite.h"
#include "solve/preconditioners.h"

#include <stdlib.h>

/* The goal leaves a margin under the tolerance for the rounding of K. */
static const double GOAL_MARGIN = 0.9;

/* Rounding K to float leaves about this much of a residual at best, so a solve aims no lower. */
static const double FLOAT_REDUCTION = 1e-6;

/* What an iteration costs beside the tiles: the host's passes over its vectors, each multiplication
 * of an entry, and the two scattered passes of a linear kernel. */
enum { OPERATIONS_PER_ROW = 100, OPERATIONS_PER_TERM = 3, LINEAR_BYTES_PER_NONZERO = 32 };

/* The later steps of Newton's method take at least so many products. Working sets follow each
 * other, so small ones get memory that has been written before, which is far quicker. */
enum { LATER_PRODUCTS = 4, REUSED_BYTES = 16 << 20 };

/* A product that skips so many entries for each that it forms is cheaper than the passes over a
 * factor of high rank. */
enum { MOSTLY_SKIPPED = 4 };

typedef struct side_state {
    cg_state cg;
    const system_preconditioner *system;
    int64_t started_at; /* the iteration and the error when the directions last began afresh */
    double started_from;
} side_state;

struct iterative_solver {
    batch *batch;
    kernel_operator product;
    preconditioners inverses;
    side_state *sides;
    bool *planned; /* by side */
    bool *running;
    bool *systems_running;
    double *directions;
    bool has_new_costs;
    double earlier; /* the iterations of Newton's earlier steps, with the present preconditioner */
    pool pool;

    /* Bytes are those of the fullest device. */
    int64_t spare_bytes; /* of the memory, beside the vectors */
    int64_t stored_bytes;
    bool storing;
    rank_budget budget; /* of all the systems together */
};

static span all_systems(const iterative_solver *solver) {
    return (span){0, solver->batch->system_count};
}

/* What reading a stored entry saves over forming it again; it may be negative. */
static double saving_per_entry(const kernel_operator *product) {
    return packed_in(product->kernel, product->type)->packing.entry_cost -
           product->kernel->device->costs.read_byte * (double)product->type;
}

/* Prices the products, for when `bytes` go to tiles and the rest to the factors. */
static void set_budget(iterative_solver *solver, double bytes) {
    const kernel_operator *product = &solver->product;
    const kernel_matrix *kernel = product->kernel;
    const device_costs *costs = &kernel->device->costs;
    const double length = (double)product->layout->length;
    double operations = length * OPERATIONS_PER_ROW * costs->host_operation;
    if (forms_tiles(product))
        operations += product->entries * packed_in(kernel, product->type)->packing.entry_cost +
                      OPERATIONS_PER_TERM * product->terms;
    else
        operations +=
            length * kernel->space.row_length * LINEAR_BYTES_PER_NONZERO * costs->read_byte;
    operations += product->diagonal_entries * costs->read_byte * (double)product->type;
    const double stored_entries = fmin(product->entries, bytes / (double)product->type);
    solver->budget = (rank_budget){
        .recomputed = operations,
        .stored = operations - stored_entries * saving_per_entry(product),
        .storing = solver->storing ? 0
                                   : bytes / (double)product->type *
                                         storing_cost(costs, product->type, product->entries),
        .bytes = (double)solver->spare_bytes - bytes,
        .skips_most = product->skipped > product->entries * MOSTLY_SKIPPED,
    };
}

int64_t iterative_bytes(const iterative_solver *solver) {
    return solver->stored_bytes + preconditioners_bytes(&solver->inverses);
}

static void report_sizes(const iterative_solver *solver) {
    const batch *batch = solver->batch;
    solver_statistics *statistics = batch->statistics;
    plssvm_train_report *report = &statistics->report;
    report->rank = larger(report->rank, preconditioners_rank(&solver->inverses));
    if (statistics->tile_entries > 0)
        report->stored_fraction = statistics->stored_entries / statistics->tile_entries;
    count_memory(statistics, batch->layout.length * BATCH_ROW_BYTES + iterative_bytes(solver));
}

static plssvm_status take_vectors(iterative_solver *solver, const bool *open) {
    batch *batch = solver->batch;
    const vector_layout *layout = &batch->layout;
    solver->systems_running = TAKE(&solver->pool, bool, batch->system_count);
    solver->sides = TAKE(&solver->pool, side_state, layout->count);
    solver->planned = TAKE(&solver->pool, bool, layout->count);
    solver->running = TAKE(&solver->pool, bool, layout->count);
    solver->directions = TAKE(&solver->pool, double, 3 * layout->length);
    TRY(solver->pool.status);
    memcpy(solver->planned, open, (size_t)layout->count);
    for (int64_t index = 0, side = 0; index < batch->system_count; index++) {
        const system_preconditioner *system = &solver->inverses.systems[index];
        for (int64_t i = 0; i < batch->systems[index].sides.count; i++, side++) {
            double *direction = solver->directions + layout->offsets[side];
            solver->sides[side].system = system;
            solver->sides[side].cg =
                (cg_state){&batch->sides[side],
                           system_preconditioner_apply,
                           system,
                           .least_eigenvalue = least_unflipped_eigenvalue(batch->kernel),
                           .direction = direction,
                           .iterate = {.alpha = direction + layout->length,
                                       .residual = direction + 2 * layout->length}};
        }
    }
    return PLSSVM_OK;
}

plssvm_status iterative_create(batch *batch, real_type type, const bool *open,
                               iterative_solver **result) {
    kernel_matrix *kernel = batch->kernel;
    iterative_solver *solver = *result = calloc(1, sizeof *solver);
    if (!solver)
        return OUT_OF_MEMORY(kernel->monitor, sizeof *solver);
    *solver = (iterative_solver){
        batch, {kernel, type, .layout = &batch->layout}, .pool = {.monitor = kernel->monitor}};
    stored_diagonal *diagonal = batch->settings.diagonal;
    solver->product.diagonal = diagonal && diagonal->product.type == type ? diagonal : NULL;
    monitor_phase(kernel->monitor, PLSSVM_PHASE_PREPARING);
    TRY(kernel_matrix_pack(kernel, REAL_DOUBLE)); /* for the check, before F takes the memory */
    TRY(kernel_matrix_pack(kernel, type));
    TRY(kernel_operator_start(&solver->product, open));
    batch->statistics->tile_entries += solver->product.entries;

    /* A byte of F saves far more than a byte of tiles, unless most of the tiles fit. */
    solver->spare_bytes =
        larger(batch->settings.memory - batch->layout.length * BATCH_ROW_BYTES, 0);
    const double spare = (double)solver->spare_bytes;
    const double tiles = solver->product.entries * (double)type;
    set_budget(solver, tiles < 2 * spare ? fmin(tiles, 0.75 * spare) : 0);

    monitor_phase(kernel->monitor, PLSSVM_PHASE_PRECONDITIONING);
    solver->inverses = (preconditioners){batch, type, .budget = &solver->budget};
    TRY(preconditioners_start(&solver->inverses, open));
    return take_vectors(solver, open);
}

bool iterative_serves(const iterative_solver *solver, real_type type, const bool *open) {
    bool serves = type == solver->product.type;
    for (int64_t side = 0; side < solver->batch->layout.count; side++)
        serves &= solver->planned[side] || !open[side];
    return serves;
}

void iterative_note_new_costs(iterative_solver *solver) {
    solver->has_new_costs = true;
}

/* By the rate so far, once there is one. */
static double iterations_left(const side_state *state) {
    enum { TOO_FEW_TO_TELL = 3 };
    const right_side *side = state->cg.side;
    const double done = (double)(side->iterations - state->started_at);
    if (done < TOO_FEW_TO_TELL)
        return fmax(state->system->expected - done, 1);
    const double gained = fmax(log(state->started_from / side->candidate.error), 1e-3);
    return done * log(side->candidate.error / state->cg.goal) / gained;
}

/* Starts to keep tiles once the products to come would repay writing them. */
static plssvm_status consider_storing(iterative_solver *solver, double products_left) {
    kernel_operator *product = &solver->product;
    const device_costs *costs = &product->kernel->device->costs;
    const bool for_newton = solver->batch->settings.for_newton;
    const bool reuses = for_newton && product->entries * (double)product->type < REUSED_BYTES;
    const double writing = reuses ? costs->read_byte * (double)product->type
                                  : storing_cost(costs, product->type, product->entries);
    products_left += for_newton ? LATER_PRODUCTS : 0;
    if (solver->storing || !forms_tiles(product) ||
        (products_left - 1) * saving_per_entry(product) <= writing)
        return PLSSVM_OK;
    solver->storing = true;
    /* Leave the factors enough memory to double. */
    const int64_t bytes = larger(solver->spare_bytes - 5 * iterative_bytes(solver) / 2, 0);
    stored_tiles stored;
    TRY(distributed_product_store(&product->tiles, bytes, &stored));
    solver->stored_bytes = stored.most_bytes;
    set_budget(solver, (double)solver->stored_bytes);
    solver_statistics *statistics = solver->batch->statistics;
    statistics->stored_entries += stored.fraction * product->entries;
    statistics->report.stored_bytes = larger(statistics->report.stored_bytes, stored.bytes);
    statistics->report.most_stored_bytes =
        larger(statistics->report.most_stored_bytes, stored.most_bytes);
    return PLSSVM_OK;
}

static plssvm_status restart_side(void *shared, int64_t index) {
    iterative_solver *solver = shared;
    side_state *state = &solver->sides[index];
    state->started_at = state->cg.side->iterations;
    state->started_from = state->cg.side->candidate.error;
    TRY(cg_start(&state->cg));
    solver->running[index] = state->cg.side->stop == STILL_RUNNING;
    return PLSSVM_OK;
}

static plssvm_status start_side(void *shared, int64_t index) {
    iterative_solver *solver = shared;
    const solver_settings *settings = &solver->batch->settings;
    cg_state *cg = &solver->sides[index].cg;
    const double error = cg->side->candidate.error;
    /* A later round may start just above the tolerance, and must still make clear progress. */
    cg->goal = fmin(GOAL_MARGIN * settings->tolerance, error / 4);
    if (solver->product.type == REAL_FLOAT)
        cg->goal = fmax(cg->goal, FLOAT_REDUCTION * error);
    /* In exact arithmetic, as many iterations as rows would do. */
    cg->last_iteration = cg->side->iterations + 20 * cg->side->size + 1000;
    if (settings->max_iterations > 0)
        cg->last_iteration = smaller(cg->last_iteration, settings->max_iterations);
    return restart_side(solver, index);
}

static plssvm_status advance_side(void *shared, int64_t index) {
    iterative_solver *solver = shared;
    const batch *batch = solver->batch;
    cg_advance(&solver->sides[index].cg, batch->image + batch->layout.offsets[index]);
    return PLSSVM_OK;
}

static plssvm_status turn_side(void *shared, int64_t index) {
    iterative_solver *solver = shared;
    const batch *batch = solver->batch;
    TRY(cg_turn(&solver->sides[index].cg, batch->image + batch->layout.offsets[index]));
    solver->running[index] = batch->sides[index].stop == STILL_RUNNING;
    return PLSSVM_OK;
}

/* The work to come is only an estimate, so a fair part of a direct solve's must be spent first. */
static bool direct_is_quicker(const iterative_solver *solver, int64_t system,
                              const side_state *slowest) {
    const batch *batch = solver->batch;
    const double direct =
        direct_work(batch->kernel, &batch->settings, batch->systems[system].active);
    const double done = (double)slowest->cg.side->iterations;
    const double spent = preconditioners_work(&solver->inverses, system, done);
    const double total =
        preconditioners_work(&solver->inverses, system, done + iterations_left(slowest));
    return spent >= direct / 2 && total - spent >= 1.5 * direct;
}

/* Ends the step of each running side. Then the slowest decides whether the system should be left to
 * a direct solve, or get a preconditioner of higher rank. */
static plssvm_status step_system(void *shared, int64_t index) {
    iterative_solver *solver = shared;
    const batch *batch = solver->batch;
    const span sides = batch->systems[index].sides;
    TRY(batch_for_each(batch, sides, solver->running, turn_side, solver));
    const side_state *slowest = NULL;
    for (int64_t i = sides.first; i < sides.first + sides.count; i++)
        if (solver->running[i] &&
            (!slowest || iterations_left(&solver->sides[i]) > iterations_left(slowest)))
            slowest = &solver->sides[i];
    if (!slowest)
        return PLSSVM_OK;
    if (direct_is_quicker(solver, index, slowest)) {
        for (int64_t i = sides.first; i < sides.first + sides.count; i++) {
            batch->sides[i].stop = solver->running[i] ? STOPPED_TOO_SLOW : batch->sides[i].stop;
            solver->running[i] = false;
        }
        return PLSSVM_OK;
    }
    bool grown;
    /* Newton's steps to come are taken to need as many iterations as those so far. */
    const double spent = (double)(slowest->cg.side->iterations - slowest->started_at);
    TRY(preconditioners_reconsider(&solver->inverses, index, solver->earlier + spent,
                                   solver->earlier + iterations_left(slowest), &grown));
    if (grown && batch->settings.for_newton)
        solver->earlier = 0;
    return grown ? batch_for_each(batch, sides, solver->running, restart_side, solver) : PLSSVM_OK;
}

/* Updates the progress, and returns the products still expected, weighted by their size. */
static double report_progress(const iterative_solver *solver) {
    enum { PATIENCE = 1000 };
    const batch *batch = solver->batch;
    monitor *monitor = batch->kernel->monitor;
    plssvm_progress *progress =
        monitor->holds_progress ? &(plssvm_progress){0} : &monitor->progress;
    double most_left = 1;
    double left = 0;
    double shares = 0;
    progress->residual = 0;
    progress->iteration = 0;
    for (int64_t index = 0; index < batch->layout.count; index++) {
        const side_state *state = &solver->sides[index];
        progress->iteration = larger(progress->iteration, batch->sides[index].iterations);
        progress->residual = fmax(progress->residual, batch->sides[index].candidate.error);
        if (!solver->running[index])
            continue;
        most_left = fmax(most_left, iterations_left(state));
        left += state->system->share * iterations_left(state);
        shares += state->system->share;
    }
    monitor_step(monitor, progress->fraction,
                 progress->fraction + (1 - progress->fraction) / (most_left + 0.5));
    if (!monitor->holds_progress && !batch->statistics->warned_of_delay &&
        progress->iteration >= PATIENCE && left / shares >= PATIENCE) {
        batch->statistics->warned_of_delay = true;
        monitor_warn(
            monitor, "the residual is still %.2g after %d iterations. %s would be much quicker",
            progress->residual, PATIENCE,
            worded(monitor, "A lower cost or gamma, more memory (-m), or a higher tolerance",
                   "A lower C or gamma, more memory (cache_size), or a higher tol"));
    }
    return left / shares;
}

plssvm_status iterative_solve(iterative_solver *solver, const bool *open) {
    batch *batch = solver->batch;
    if (solver->has_new_costs)
        TRY(preconditioners_update(&solver->inverses));
    solver->has_new_costs = false;
    monitor_phase(batch->kernel->monitor, PLSSVM_PHASE_SOLVING);
    TRY(preconditioners_prepare(&solver->inverses, open, batch->sides->candidate.residual));
    TRY(batch_for_each(batch, all_sides(batch), open, start_side, solver));
    while (count_true(batch->layout.count, solver->running) > 0) {
        TRY(consider_storing(solver, report_progress(solver)));
        TRY(kernel_operator_apply(&solver->product, solver->running, solver->directions,
                                  batch->image));
        TRY(batch_for_each(batch, all_sides(batch), solver->running, advance_side, solver));
        TRY(preconditioners_prepare(&solver->inverses, solver->running,
                                    solver->sides->cg.iterate.residual));
        choose_systems(batch, solver->running, solver->systems_running);
        TRY(batch_for_each(batch, all_systems(solver), solver->systems_running, step_system,
                           solver));
    }
    if (batch->settings.for_newton)
        solver->earlier += (double)(batch->sides->iterations - solver->sides->started_at);
    report_sizes(solver);
    return PLSSVM_OK;
}

plssvm_status iterative_multiply(iterative_solver *solver, const double *in, double *out) {
    return kernel_operator_apply(&solver->product, solver->planned, in, out);
}

void iterative_free(iterative_solver *solver) {
    if (!solver)
        return;
    preconditioners_free(&solver->inverses);
    kernel_operator_free(&solver->product);
    pool_free(&solver->pool);
    free(solver);
}
