#include "solve/schedule.h"

#include "kernel/stored_diagonal.h"
#include "solve/direct.h"
#include "solve/indefinite.h"
#include "solve/solver.h"

#include <stdlib.h>

/* A batch of small systems stays in the cache. One of large systems leaves each row memory for this
 * many bytes of its factor. */
enum { DIRECT_BATCH_ROWS = 1 << 17, ITERATIVE_BATCH_ROWS = 1 << 22, FACTOR_ROW_BYTES = 2048 };

/* As for the pairs of letter and of fashion. */
enum { USUAL_ITERATIONS = 20 };

/* Each product with kept diagonal blocks passes over a vector for every row and other class. */
enum { MOST_KEPT_CLASSES = 64 };

/* Of the working memory. The rest is for the vectors, and for the factors with space to double. */
static const double TILES_SHARE = 0.6;

/* Of a last-level cache, as servers have. */
static const double CACHE_BYTES = 24 << 20;

typedef struct batch_size {
    int64_t count;
    int64_t rows;
    double diagonal_entries; /* as if the pairs shared none */
    double entries;          /* between classes */
} batch_size;

typedef struct schedule {
    kernel_matrix *kernel;
    const system_list *list;
    const double *costs;
    const target_matrix *targets;
    solver_settings settings;
    solver_statistics *statistics;
    solution_sink take;
    void *shared;
    double *alpha;
    linear_system *systems; /* of the batch that is being filled */
    int64_t capacity;

    /* The limits of a batch. */
    bool direct;
    const packing *packing; /* float, unless that is ruled out for all the systems */
    int64_t most_rows;
    double diagonal_entries; /* of all the classes */
    double enough_entries;   /* between classes */
    double stored_entries;   /* that fit; infinite if tiles are not worth storing */
    stored_diagonal diagonal;
    int64_t kept_bytes; /* by that */
} schedule;

static double writing_cost(const packing *packing) {
    return packing->device->costs.write_byte * (double)packing->type;
}

static bool forming_is_dear(const packing *packing) {
    return packing->entry_cost >= writing_cost(packing);
}

/* On the host, only the first batch writes to fresh memory. Each reads the diagonal blocks anew,
 * and forms them unless they are `kept`. So b batches cost `fresh` / b + b `each`. */
static double cheapest_batches(const packing *packing, double diagonal_entries, double entries,
                               bool kept) {
    const device *device = packing->device;
    const double reading = USUAL_ITERATIONS * device->costs.read_byte * (double)packing->type;
    const double each = diagonal_entries * ((kept ? 0 : packing->entry_cost) + reading);
    const double fresh =
        device->host_memory ? entries * storing_cost(&device->costs, packing->type, entries) : 0;
    return floor(0.5 + sqrt(0.25 + fresh / each));
}

/* Keeps the diagonal blocks if there will be several batches, and the memory has room for more. */
static plssvm_status limit_tiles(schedule *job) {
    kernel_matrix *kernel = job->kernel;
    const system_list *list = job->list;
    const real_type type = job->packing->type;
    for (int64_t c = 0; c < list->class_count; c++)
        job->diagonal_entries += pow((double)list->classes[c].count, 2) / 2;
    const double entries = pow((double)kernel->size, 2) / 2 - job->diagonal_entries;
    const double tile_bytes = TILES_SHARE * (double)job->settings.memory;
    const double entry_bytes = (double)type / group_size(kernel->group);
    const double kept_bytes = stored_diagonal_bytes(kernel, type, list->classes, list->class_count);
    const bool several = cheapest_batches(job->packing, job->diagonal_entries, entries, true) > 1 ||
                         entries * entry_bytes + kept_bytes > tile_bytes;
    const bool kept = several && kept_bytes <= tile_bytes / 2 &&
                      list->class_count <= MOST_KEPT_CLASSES && !kernel_is_narrow(kernel);
    job->enough_entries =
        entries / cheapest_batches(job->packing, job->diagonal_entries, entries, kept);
    job->stored_entries = (tile_bytes - (kept ? kept_bytes : 0)) / entry_bytes;
    if (!kept)
        return PLSSVM_OK;
    job->diagonal_entries = 0; /* for a batch to store */
    job->kept_bytes = (int64_t)kept_bytes;
    job->settings.diagonal = &job->diagonal;
    job->settings.memory -= job->kept_bytes;
    return stored_diagonal_start(kernel, type, list->classes, list->class_count, &job->diagonal);
}

static plssvm_status set_limits(schedule *job) {
    const kernel_matrix *kernel = job->kernel;
    const system_list *list = job->list;
    const int64_t memory = job->settings.memory;
    const int64_t row_bytes =
        list->class_count == 1 ? 3 * BATCH_ROW_BYTES : BATCH_ROW_BYTES + FACTOR_ROW_BYTES;
    job->most_rows = job->direct ? smaller(DIRECT_BATCH_ROWS, memory / 2 / BATCH_ROW_BYTES)
                                 : smaller(ITERATIVE_BATCH_ROWS, memory / row_bytes);
    const bool in_double = job->settings.precision == PLSSVM_PRECISION_DOUBLE ||
                           !fits_float(&kernel->space, kernel->largest_norm);
    job->packing = &packed_in(kernel, in_double ? REAL_DOUBLE : REAL_FLOAT)->packing;
    job->enough_entries = job->stored_entries = INFINITY;
    const bool limited = !job->direct && list->class_count > 2 &&
                         kernel_is_formed(kernel->space.kernel) && forming_is_dear(job->packing);
    return limited ? limit_tiles(job) : PLSSVM_OK;
}

static batch_size size_with(batch_size size, const row_subset *rows) {
    const double first = (double)rows->ranges[0].count;
    const double second = (double)rows->ranges[1].count;
    return (batch_size){size.count + 1, size.rows + rows->size,
                        size.diagonal_entries + (first * first + second * second) / 2,
                        size.entries + first * second};
}

/* Where tiles are cheap to form, storing them repays only in memory that stays in the cache. On
 * letter this halves the time. */
static bool fills_the_cache(const packing *packing, batch_size size) {
    const device *device = packing->device;
    const double tile_bytes =
        pow((double)size.rows, 2) / (double)size.count / 2 * (double)packing->type;
    return device->host_memory && size.count >= (int64_t)JOBS_PER_THREAD * device->threads &&
           size.count % device->threads == 0 && tile_bytes > CACHE_BYTES / 2 &&
           tile_bytes <= CACHE_BYTES && !forming_is_dear(packing);
}

static bool tiles_fit(const schedule *job, batch_size size) {
    return size.entries + fmin(size.diagonal_entries, job->diagonal_entries) <= job->stored_entries;
}

static bool is_full(const schedule *job, batch_size size, const row_subset *next) {
    const batch_size grown = size_with(size, next);
    return size.count > 0 && (grown.rows > job->most_rows || size.entries >= job->enough_entries ||
                              (tiles_fit(job, size) && !tiles_fit(job, grown)) ||
                              (!job->direct && fills_the_cache(job->packing, size)));
}

static plssvm_status solve_batch(schedule *job, int64_t count) {
    if (job->statistics->indefinite || count == 0)
        return PLSSVM_OK;
    solver *solver;
    plssvm_status status;
    TRY_OR_CLEAN(solver_create(job->kernel, job->list, job->systems, count, &job->settings,
                               job->statistics, &solver));
    solver_set_costs(solver, job->costs);
    TRY_OR_CLEAN(
        solver_solve(solver, job->targets, job->settings.tolerance, job->settings.max_iterations));
    job->settings.memory = solver_memory(solver);
    for (int64_t index = 0, side = 0; !job->statistics->indefinite && index < count; index++)
        for (int64_t column = 0; column < job->systems[index].columns.count; column++) {
            note_iterations(job->statistics, job->systems[index].number + column,
                            solver_iterations(solver, side));
            const double bias = solver_solution(solver, side++, job->alpha);
            TRY_OR_CLEAN(job->take(job->shared, &job->systems[index], column, job->alpha, bias));
        }
cleanup:
    solver_free(solver);
    return status;
}

/* Solves either the systems that suit a factorization or the others. A system with more right sides
 * than fit is solved for some of them at a time. */
static plssvm_status solve_kind(schedule *job, bool direct) {
    const solver_settings at_first = job->settings;
    job->direct = direct;
    bool any = false;
    for (linear_system next = {0}; !any && next_system(job->list, &next);)
        any = direct_suits(job->kernel, &at_first, next.rows.size) == direct;
    if (!any)
        return PLSSVM_OK;
    TRY(set_limits(job));
    batch_size size = {0};
    for (linear_system next = {0}; next_system(job->list, &next);) {
        if (direct_suits(job->kernel, &at_first, next.rows.size) != direct)
            continue;
        const int64_t at_once = larger(job->most_rows / next.rows.size, 1);
        for (int64_t first = 0; first < next.columns.count; first += at_once) {
            if (first > 0 || is_full(job, size, &next.rows)) {
                TRY(solve_batch(job, size.count));
                size = (batch_size){0};
            }
            TRY(memory_reserve(job->kernel->monitor, &job->systems, &job->capacity, size.count + 1,
                               sizeof next));
            const span columns = {next.columns.first + first,
                                  smaller(at_once, next.columns.count - first)};
            job->systems[size.count] = (linear_system){next.rows, columns, next.number + first};
            size = size_with(size, &next.rows);
        }
    }
    return solve_batch(job, size.count);
}

/* Looks at all the systems before any is solved. */
static plssvm_status prepare(schedule *job, pool *pool) {
    kernel_matrix *kernel = job->kernel;
    solver_settings *settings = &job->settings;
    int64_t count = 0;
    int64_t largest = 0;
    for (linear_system next = {0}; next_system(job->list, &next); count++)
        largest = larger(largest, next.rows.size);
    settings->systems_at_once = smaller(kernel->device->threads, count);
    TRY(require_working_memory(kernel->monitor, settings, largest * BATCH_ROW_BYTES));
    job->alpha = TAKE(pool, double, largest);
    TRY(pool->status);
    TRY(prepare_settings(kernel, largest, pool, settings));

    bool definite = true;
    for (linear_system next = {0}; definite && next_system(job->list, &next);)
        if (!kernel_is_definite(&kernel->space) &&
            !can_be_flipped(kernel, settings, next.rows.size)) {
            TRY(kernel_matrix_pack(kernel, REAL_DOUBLE));
            TRY(seems_definite(kernel, settings, &next, job->costs, &definite));
        }
    job->statistics->indefinite = !definite;
    return PLSSVM_OK;
}

plssvm_status solve_all(kernel_matrix *kernel, const system_list *list, const double *costs,
                        const target_matrix *targets, solver_settings settings,
                        solver_statistics *statistics, solution_sink take, void *shared) {
    schedule job = {kernel, list, costs, targets, settings, statistics, take, .shared = shared};
    pool pool = {.monitor = kernel->monitor};
    plssvm_status status;
    TRY_OR_CLEAN(prepare(&job, &pool));
    TRY_OR_CLEAN(solve_kind(&job, true));
    TRY_OR_CLEAN(solve_kind(&job, false));
    plssvm_train_report *report = &statistics->report;
    report->working_bytes += job.kept_bytes;
    report->stored_bytes += job.diagonal.stored.bytes;
    report->most_stored_bytes += job.diagonal.stored.most_bytes;
cleanup:
    stored_diagonal_free(&job.diagonal);
    free(job.systems);
    pool_free(&pool);
    return status;
}
