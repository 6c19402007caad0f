#include "solve/direct.h"

#include "core/symmetric.h"
#include "core/vector.h"
#include "solve/factorization.h"
#include "solve/indefinite.h"

#include <inttypes.h>

/* Around this size, the iterations on pairs of letter's classes took as long, on AVX-512. A step of
 * Newton's method needs far fewer of them, and has its tiles and factor from the last step. */
enum { SMALL_SYSTEM = 384, SMALL_NEWTON_STEP = 64 };

/* One factorization serves all right sides, and the iterations of each cost as much as so many more
 * rows do. */
enum { ROWS_PER_SIDE = 100 };

static int64_t host_bytes(const kernel_matrix *kernel, const solver_settings *settings,
                          int64_t size) {
    return (can_be_flipped(kernel, settings, size) ? 1 + EIGEN_SQUARES : 1) * size * size *
           REAL_DOUBLE;
}

/* A GPU holds K too, until the host has it. */
static int64_t bytes_for_one(const kernel_matrix *kernel, const solver_settings *settings,
                             int64_t size) {
    return larger(host_bytes(kernel, settings, size),
                  (kernel->device->host_memory ? 1 : 2) * size * size * REAL_DOUBLE);
}

static bool fit_side_by_side(const kernel_matrix *kernel, const solver_settings *settings,
                             int64_t size) {
    return settings->systems_at_once * bytes_for_one(kernel, settings, size) <=
           settings->memory / 2;
}

static bool is_possible(const kernel_matrix *kernel, const solver_settings *settings,
                        int64_t size) {
    return size <= settings->largest_direct && settings->precision != PLSSVM_PRECISION_FLOAT &&
           fit_side_by_side(kernel, settings, size);
}

bool direct_suits(const kernel_matrix *kernel, const solver_settings *settings, int64_t size) {
    const int64_t small =
        larger(SMALL_SYSTEM, kernel->device->host_memory && !kernel_is_narrow(kernel)
                                 ? ROWS_PER_SIDE * settings->right_sides
                                 : 0);
    return can_be_flipped(kernel, settings, size) ||
           (size <= (settings->for_newton ? SMALL_NEWTON_STEP : small) &&
            is_possible(kernel, settings, size));
}

double direct_work(const kernel_matrix *kernel, const solver_settings *settings, int64_t size) {
    if (!is_possible(kernel, settings, size))
        return INFINITY;
    const device *device = kernel->device;
    const double factorizations = kernel_is_definite(&kernel->space) ? 1 : 2;
    const double per_entry =
        kernel->in_double.packing.entry_cost / 2 + device->costs.write_byte * REAL_DOUBLE / 2 +
        factorizations * (double)size / 3 * device->costs.host_operation / device->threads;
    return (double)size * (double)size * per_entry;
}

typedef struct sides_job {
    const factorization *factors;
    span sides;
    const bool *open;
} sides_job;

/* The first open side of each bundle solves it, and the others have nothing to do. */
static plssvm_status solve_bundle(void *shared, int64_t index) {
    const sides_job *job = shared;
    const batch *batch = job->factors->batch;
    if (count_true(index - job->sides.first, job->open + job->sides.first) % BUNDLE_SIDES != 0)
        return PLSSVM_OK;
    side_bundle bundle = {0};
    for (; index < job->sides.first + job->sides.count && bundle.count < BUNDLE_SIDES; index++)
        if (job->open[index])
            bundle.sides[bundle.count++] = &batch->sides[index];
    TRY(factorization_solve(job->factors, bundle));
    return monitor_poll(batch->kernel->monitor, (double)index / (double)batch->layout.count);
}

typedef struct direct_job {
    const batch *batch;
    const bool *open;
} direct_job;

static plssvm_status solve_system(void *shared, int64_t index) {
    const direct_job *job = shared;
    const batch_system *system = &job->batch->systems[index];
    factorization factors;
    plssvm_status status = factorization_create(job->batch, system, &factors);
    if (status == PLSSVM_OK)
        status = batch_for_each(job->batch, system->sides, job->open, solve_bundle,
                                &(sides_job){&factors, system->sides, job->open});
    pool_free(&factors.pool);
    return status;
}

/* On a GPU the settings' memory is the card's, and the host may have less. Linux would grant the
 * matrices all the same, and end the process once they are written. So this clears `in_parallel` if
 * the host cannot hold a matrix for each thread, and fails if it cannot hold one, upon which the
 * solver goes back to its iterations. Small systems are not worth asking the system for. */
static plssvm_status fit_into_host(const batch *batch, int64_t size, bool *in_parallel) {
    if (batch->kernel->device->host_memory || size <= SMALL_SYSTEM)
        return PLSSVM_OK;
    const int64_t bytes = host_bytes(batch->kernel, &batch->settings, size);
    const int64_t available = memory_available();
    if (bytes > available / 10 * 9)
        return FAIL(batch->kernel->monitor, PLSSVM_ERROR_MEMORY,
                    "a direct solve needs %" PRId64 " bytes on the host, and %" PRId64 " are free",
                    bytes, available);
    *in_parallel &= batch->settings.systems_at_once * bytes <= available / 2;
    return PLSSVM_OK;
}

plssvm_status direct_solve(batch *batch, const bool *open, int64_t *bytes) {
    kernel_matrix *kernel = batch->kernel;
    int64_t largest = 0;
    for (const batch_system *system = batch->systems; system < batch->systems + batch->system_count;
         system++)
        if (count_true(system->sides.count, open + system->sides.first) > 0)
            largest = larger(largest, system->active);
    *bytes = bytes_for_one(kernel, &batch->settings, largest);
    bool in_parallel = fit_side_by_side(kernel, &batch->settings, largest);
    TRY(fit_into_host(batch, largest, &in_parallel));
    count_memory(batch->statistics,
                 batch->layout.length * BATCH_ROW_BYTES +
                     *bytes * (in_parallel ? batch->settings.systems_at_once : 1));
    TRY(kernel_matrix_pack(kernel, REAL_DOUBLE));
    monitor_phase(kernel->monitor, PLSSVM_PHASE_SOLVING);
    pool pool = {.monitor = kernel->monitor};
    bool *chosen = TAKE(&pool, bool, batch->system_count);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    choose_systems(batch, open, chosen);
    const int64_t at_once = in_parallel ? batch->system_count : 1;
    for (int64_t first = 0; first < batch->system_count; first += at_once)
        TRY_OR_CLEAN(batch_for_each(batch, (span){first, at_once}, chosen, solve_system,
                                    &(direct_job){batch, open}));
cleanup:
    pool_free(&pool);
    return status;
}
