/* A queue on the CPU does each piece of work as it is asked for.
 *
 * Work is cut by columns where it can be, so a thread keeps the same part of a batch in its cache
 * from layer to layer. No sum is cut, so the threads' number changes no result. */
#include "backends/openmp/openmp.h"

/* Measured on two Zen 5 cores: a thread repays its waking with this many multiply-adds, or entries
 * of a sweep. */
enum { PRODUCT_GRAIN = 1 << 17, SWEEP_GRAIN = 1 << 12 };

/* A smaller batch gains nothing from a second thread, and on a busy machine each of its many
 * barriers would wait for the scheduler. */
static const double TEAM_OPERATIONS = 1.5e7;

/* Cuts fall between whole tiles and vectors. */
enum { COLUMN_UNIT = MAX_SLAB_ROWS, ROW_UNIT = 16 };

typedef struct shared_work shared_work;
struct shared_work {
    void (*run)(const shared_work *work, span rows, span columns);
    const cpu_kernels *kernels;
    const void *job;
    int64_t rows;
    int64_t columns;
    int64_t height; /* of a part */
    int64_t width;
};

static plssvm_status run_part(void *shared, int64_t index, int thread) {
    (void)thread;
    const shared_work *work = shared;
    const int64_t down = divide_up(work->rows, work->height);
    work->run(work, piece_of(work->rows, work->height, index % down),
              piece_of(work->columns, work->width, index / down));
    return PLSSVM_OK;
}

/* Cuts the work into at most one part for each thread, and for each of its `grains`. */
static void share_out(const device_queue *queue, shared_work work, double grains,
                      int64_t fewest_columns) {
    if (work.rows == 0 || work.columns == 0)
        return;
    const int64_t parts = grains < queue->threads ? larger((int64_t)grains, 1) : queue->threads;
    const int64_t across = larger(smaller(parts, work.columns / fewest_columns), 1);
    work.width = round_up(divide_up(work.columns, across), COLUMN_UNIT);
    work.height = round_up(divide_up(work.rows, parts / across), ROW_UNIT);
    /* The whole team comes, since GCC's runtime ends the threads that a smaller one leaves out. */
    parallel_for(queue->device->monitor, queue->threads,
                 divide_up(work.rows, work.height) * divide_up(work.columns, work.width), run_part,
                 &work);
}

plssvm_status cpu_queue_open(device *device, double operations, device_queue **queue) {
    cpu_device *cpu = (cpu_device *)device;
    *queue = operations < TEAM_OPERATIONS ? &cpu->alone : &cpu->team;
    return PLSSVM_OK;
}

plssvm_status cpu_queue_finish(device_queue *queue) {
    return monitor_status(queue->device->monitor);
}

static void multiply_part(const shared_work *work, span rows, span columns) {
    const multiplication part = multiplication_part(work->job, rows, columns);
    work->kernels->small_product(&part);
}

void cpu_queue_multiply(device_queue *queue, const multiplication *job) {
    const matrix *c = &job->c;
    const double terms = (double)round_up(c->rows, ROW_UNIT) * (double)c->columns *
                         (double)(job->transpose_a ? job->a.rows : job->a.columns);
    /* Each part that is cut by columns reads all of A. */
    share_out(queue,
              (shared_work){multiply_part, kernels_for(queue->device, c->type), job,
                            .rows = c->rows, .columns = c->columns},
              terms / PRODUCT_GRAIN, 2 * (int64_t)COLUMN_UNIT);
}

static void sweep_part(const shared_work *work, span rows, span columns) {
    work->kernels->sweep_part(work->job, rows, columns);
}

void cpu_queue_sweep(device_queue *queue, real_type type, const sweep *job) {
    const double entries = (double)job->rows * (double)job->columns * (double)larger(job->depth, 1);
    share_out(queue,
              (shared_work){sweep_part, kernels_for(queue->device, type), job, .rows = job->rows,
                            .columns = job->columns},
              entries / SWEEP_GRAIN, COLUMN_UNIT);
}

static void sum_part(const shared_work *work, span rows, span columns) {
    const row_sums *job = work->job;
    const span all = {0, job->terms.columns};
    const matrix terms = matrix_part(&job->terms, rows, all);
    const matrix factors = job->factors.data ? matrix_part(&job->factors, rows, all) : job->factors;
    work->kernels->sum_rows(&terms, factors.data ? &factors : NULL, job->add,
                            matrix_part(&job->sums, rows, columns).data);
}

void cpu_queue_sum(device_queue *queue, const row_sums *job) {
    const double entries = (double)job->terms.rows * (double)job->terms.columns;
    share_out(queue,
              (shared_work){sum_part, kernels_for(queue->device, job->sums.type), job,
                            .rows = job->sums.rows, .columns = 1},
              entries / SWEEP_GRAIN / 4, COLUMN_UNIT);
}
