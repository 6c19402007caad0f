/* Work whose only purpose is to find the CPU's limits. */
#include "backends/openmp/openmp.h"

#include <stdatomic.h>

enum { READ_PIECE = 1 << 17, TILES_PER_THREAD = 32 };

typedef struct probe {
    const cpu_kernels *kernels;
    matrix ones;
    int64_t steps;
    atomic_llong total;
} probe;

static plssvm_status read_piece(void *shared, int64_t index, int thread) {
    (void)thread;
    probe *job = shared;
    const matrix piece =
        matrix_part(&job->ones, piece_of(job->ones.rows, READ_PIECE, index), (span){0, 1});
    job->total += (long long)job->kernels->sum_memory(piece.data, piece.rows);
    return PLSSVM_OK;
}

plssvm_status cpu_probe_memory(device *device, const matrix *ones, double *sum) {
    probe job = {kernels_for(device, ones->type), .ones = *ones};
    TRY(parallel_for(device->monitor, device->threads, divide_up(ones->rows, READ_PIECE),
                     read_piece, &job));
    *sum = (double)job.total;
    return PLSSVM_OK;
}

static plssvm_status multiply_tile(void *shared, int64_t index, int thread) {
    (void)index, (void)thread;
    probe *job = shared;
    job->total += (long long)job->kernels->multiply_ones(job->steps, 0);
    return PLSSVM_OK;
}

plssvm_status cpu_probe_arithmetic(device *device, real_type type, int64_t steps, double *terms,
                                   double *sum) {
    const int64_t tiles = (int64_t)TILES_PER_THREAD * device->threads;
    probe job = {kernels_for(device, type), .steps = steps};
    TRY(parallel_for(device->monitor, device->threads, tiles, multiply_tile, &job));
    *terms = (double)(tiles * steps * job.kernels->slab_rows * job.kernels->dense_unit);
    *sum = (double)job.total;
    return PLSSVM_OK;
}
