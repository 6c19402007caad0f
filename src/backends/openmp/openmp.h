/* What the files of the OpenMP backend share. The operations are those of device.h. */
#ifndef PLSSVM_BACKENDS_OPENMP_OPENMP_H
#define PLSSVM_BACKENDS_OPENMP_OPENMP_H

#include "backends/openmp/kernels.h"
#include "backends/tasks.h"
#include "core/memory.h"
#include "core/parallel.h"

struct device_queue {
    device *device;
    int threads;
};

typedef struct cpu_device {
    device base;
    device_queue alone; /* neither changes, so they serve every caller */
    device_queue team;
    const cpu_kernels *float_kernels;
    const cpu_kernels *double_kernels;
    int64_t thin_side; /* a product with a side this short is not given to the BLAS */

    /* The first write to fresh memory is slow. So while any product has stored tiles, as a job's
     * diagonal blocks do for all its batches, a freed product's memory is kept for the next. */
    pthread_mutex_t lock; /* guards these two */
    int64_t storing_products;
    void *spare_tiles;
} cpu_device;

static inline const cpu_kernels *kernels_for(const device *device, real_type type) {
    const cpu_device *cpu = (const cpu_device *)device;
    return type == REAL_FLOAT ? cpu->float_kernels : cpu->double_kernels;
}

/* What one thread needs to form slabs. */
typedef struct workbench {
    panel panel;
    void *slab;
} workbench;

/* The panels and streams that suit these rows. */
task_shape cpu_task_shape(const device *device, const device_rows *rows);

/* One workbench for each of `count` threads, for panels of `rows` that hold at most so many
 * features if they are sparse. Check the pool's status. */
workbench *workbenches_take(pool *pool, const device_rows *rows, const task_shape *shape,
                            int64_t sparse_features, int count);

/* What makes these rows and columns of the result. */
multiplication multiplication_part(const multiplication *whole, span rows, span columns);

plssvm_status cpu_multiply(device *device, double alpha, const matrix *a, bool transpose_a,
                           const matrix *b, bool transpose_b, double beta, const matrix *c);
plssvm_status cpu_gram(device *device, const matrix *a, bool transpose, const double *weights,
                       real_type sums, double *out);
plssvm_status cpu_matrix_vector(device *device, const matrix *a, bool transpose, const double *in,
                                double *out);
plssvm_status cpu_sparse_vector(device *device, const device_rows *rows, span range, bool transpose,
                                const double *in, double *out);
plssvm_status cpu_row_norms(device *device, const matrix *a, double *out);
plssvm_status cpu_gather_rows(device *device, const matrix *a, const int64_t *list,
                              const matrix *out);
plssvm_status cpu_kernel_block(device *device, const kernel_function *kernel,
                               const device_rows *rows, const int64_t *row_list,
                               const int64_t *column_list, const matrix *out);

plssvm_status cpu_product_create(device *device, const product_plan *plan, kernel_product **result);
void cpu_product_store(kernel_product *handle, int64_t *bytes, double *fraction);
plssvm_status cpu_product_apply(kernel_product *handle, const bool *active, const double *in,
                                double *out);
void cpu_product_free(kernel_product *handle);

plssvm_status cpu_queue_open(device *device, double operations, device_queue **queue);
void cpu_queue_multiply(device_queue *queue, const multiplication *job);
void cpu_queue_sweep(device_queue *queue, real_type type, const sweep *job);
void cpu_queue_sum(device_queue *queue, const row_sums *job);
plssvm_status cpu_queue_finish(device_queue *queue);

plssvm_status cpu_probe_memory(device *device, const matrix *ones, double *sum);
plssvm_status cpu_probe_arithmetic(device *device, real_type type, int64_t steps, double *terms,
                                   double *sum);

#endif
