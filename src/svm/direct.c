#include "svm/direct.h"

#include "core/cholesky.h"
#include "core/vector.h"
#include "svm/device_matrix.h"

#include <math.h>

/* Around this size, the iterations on pairs of letter's classes took as long, on AVX-512. */
enum { SMALL_SYSTEM = 384 };

/* Its matrix takes 2 GB of the host's memory, which a GPU's budget does not speak for. */
enum { LARGEST_SYSTEM = 16384 };

/* Each thread has the matrix on the host, and perhaps on a device too. */
static int64_t working_bytes(const problem *problem, int64_t size) {
    const int64_t at_once = smaller(problem->device->threads, problem->model->info.scores);
    const int64_t copies = problem->device->host_memory ? 1 : 2;
    return at_once * copies * size * size * (int64_t)sizeof(double);
}

static bool is_possible(const problem *problem, int64_t size) {
    return size <= LARGEST_SYSTEM && problem->options.precision != PLSSVM_PRECISION_FLOAT &&
           kernel_is_definite(&problem->space) &&
           working_bytes(problem, size) <= problem->memory_budget / 2;
}

bool direct_suits(const problem *problem, int64_t size) {
    return size <= SMALL_SYSTEM && is_possible(problem, size);
}

double direct_work(const problem *problem, int64_t size) {
    if (!is_possible(problem, size))
        return INFINITY;
    const device *device = problem->device;
    const double per_entry = problem->in_double.embedding.entry_cost / 2 +
                             device->costs.write_byte * REAL_DOUBLE / 2 +
                             (double)size / 3 * device->costs.host_operation / device->threads;
    return (double)size * (double)size * per_entry;
}

/* With H a = r and H c = 1, the correction is a - b c, for the bias b that makes it sum to zero. */
static void correct(linear_system *system, const double *factor, double *for_ones) {
    const int64_t size = system->size;
    double *for_residual = system->trial.residual;
    for (int64_t i = 0; i < size; i++)
        for_ones[i] = 1;
    cholesky_solve(size, factor, for_residual);
    cholesky_solve(size, factor, for_ones);
    const double bias = sum(size, for_residual) / sum(size, for_ones);
    for (int64_t i = 0; i < size; i++)
        system->trial.alpha[i] += for_residual[i] - bias * for_ones[i];
    system->trial.bias += bias;
}

static plssvm_status solve_system(void *shared, batch *batch, int64_t index) {
    const embedded_rows *embedded = shared;
    device *device = batch->problem->device;
    linear_system *system = &batch->systems[index];
    const int64_t size = system->size;
    pool pool = {.monitor = device->monitor};
    double *square = TAKE(&pool, double, size *size);
    matrix kernel = {REAL_DOUBLE, size, size, size, device->host_memory ? square : NULL};
    bool definite = false;
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    if (!device->host_memory)
        TRY_OR_CLEAN(matrix_create(device, REAL_DOUBLE, size, size, &kernel));
    TRY_OR_CLEAN(device->ops->kernel_block(device, &embedded->embedding.kernel, &embedded->rows,
                                           system->rows, NULL, &kernel));
    if (!device->host_memory)
        TRY_OR_CLEAN(matrix_download(device, &kernel, square));
    for (int64_t i = 0; i < size; i++)
        square[i + i * size] += 1 / system->costs[i];
    TRY_OR_CLEAN(cholesky_factor(device->monitor, device->threads, size, square, &definite));

    system->iterations++;
    system->broke_down = !definite;
    if (definite)
        correct(system, square, batch->image + system->offset);
    status = monitor_poll(device->monitor, (double)(index + 1) / (double)batch->count);
cleanup:
    if (!device->host_memory)
        device->ops->release(device, kernel.data);
    pool_free(&pool);
    return status;
}

plssvm_status direct_solve(batch *batch) {
    problem *problem = batch->problem;
    int64_t largest = 0;
    for (int64_t index = 0; index < batch->count; index++)
        largest = larger(largest, batch->open[index] ? batch->systems[index].size : 0);
    problem_count_memory(problem,
                         batch->length * BATCH_ROW_BYTES + working_bytes(problem, largest));
    const embedded_rows *embedded;
    TRY(problem_rows(problem, REAL_DOUBLE, &embedded));
    monitor_phase(problem->monitor, PLSSVM_PHASE_SOLVING);
    return batch_for_each(batch, batch->open, solve_system, &problem->in_double);
}
