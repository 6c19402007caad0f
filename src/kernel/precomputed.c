#include "kernel/precomputed.h"

#include "core/parallel.h"

#include <inttypes.h>

/* Of the two rows' largest entry. A kernel that was computed in half precision passes. */
static const double ASYMMETRY = 1e-3;

/* Reading down so many columns at once keeps their cache lines in use. */
enum { STRIP = 32 };

plssvm_status precomputed_serials(const kernel_matrix *kernel, csr *serials) {
    const plssvm_dataset *dataset = kernel->dataset;
    const int64_t count = kernel->size;
    TRY(csr_allocate(kernel->monitor, count, count, serials));
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = kernel->order[i];
        const double serial = dataset->from_file && dataset->format == FORMAT_LIBSVM
                                  ? csr_entry(&dataset->rows, row, 0)
                                  : (double)(row + 1);
        if (!is_class_label(serial) || serial < 1 || serial > (double)dataset->features)
            return FAIL(kernel->monitor, PLSSVM_ERROR_DATA,
                        "%s: row %" PRId64 ": a precomputed kernel's row must begin with 0:serial, "
                        "a whole number from 1 to the last index, %" PRId64,
                        dataset->name, row_number(dataset, row), dataset->features);
        serials->starts[i + 1] = i + 1;
        serials->indices[i] = 0;
        serials->values[i] = serial;
    }
    return PLSSVM_OK;
}

/* Two rows, and how far their entries for each other are apart. */
typedef struct mismatch {
    int64_t rows[2];
    double share; /* of their largest entries */
} mismatch;

typedef struct survey {
    const kernel_matrix *kernel;
    mismatch *worst; /* of each strip */
} survey;

static double entry_of(const kernel_matrix *kernel, int64_t i, int64_t j) {
    return csr_entry(&kernel->dataset->rows, kernel->order[i], kernel->space.columns.indices[j]);
}

static plssvm_status survey_strip(void *shared, int64_t index, int thread) {
    (void)thread;
    const survey *job = shared;
    const kernel_matrix *kernel = job->kernel;
    const span strip = piece_of(kernel->space.features, STRIP, index);
    for (int64_t j = strip.first; j < kernel->space.features; j++)
        for (int64_t i = strip.first; i < smaller(strip.first + strip.count, j); i++) {
            const double gap = fabs(entry_of(kernel, i, j) - entry_of(kernel, j, i));
            const double size = (kernel->norms[i] + kernel->norms[j]) / 2;
            if (gap > job->worst[index].share * size)
                job->worst[index] = (mismatch){{i, j}, gap / size};
        }
    return monitor_check(kernel->monitor);
}

static plssvm_status judge(const kernel_matrix *kernel, mismatch worst, double harmless) {
    const int32_t *serials = kernel->space.columns.indices;
    const int64_t i = worst.rows[0];
    const int64_t j = worst.rows[1];
    const double gap = fabs(entry_of(kernel, i, j) - entry_of(kernel, j, i));
    if (worst.share > ASYMMETRY && !kernel->dataset->from_file)
        return FAIL(kernel->monitor, PLSSVM_ERROR_DATA,
                    "%s: the kernel is not symmetric: row %d has %g in column %d, but row %d "
                    "has %g in column %d",
                    kernel->dataset->name, serials[i] - 1, entry_of(kernel, i, j), serials[j] - 1,
                    serials[j] - 1, entry_of(kernel, j, i), serials[i] - 1);
    if (worst.share > ASYMMETRY)
        return FAIL(kernel->monitor, PLSSVM_ERROR_DATA,
                    "%s: the kernel is not symmetric: serial %d has %g at index %d, but serial %d "
                    "has %g at index %d",
                    kernel->dataset->name, serials[i], entry_of(kernel, i, j), serials[j],
                    serials[j], entry_of(kernel, j, i), serials[i]);
    if (gap > harmless)
        monitor_warn(kernel->monitor,
                     "%s: the kernel differs from its transpose by up to %.2g; the residual is "
                     "that of their mean",
                     kernel->dataset->name, gap);
    return PLSSVM_OK;
}

plssvm_status precomputed_check_symmetry(const kernel_matrix *kernel, double harmless) {
    const int64_t strips = divide_up(kernel->space.features, STRIP);
    pool pool = {.monitor = kernel->monitor};
    survey job = {kernel, TAKE(&pool, mismatch, strips)};
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    TRY_OR_CLEAN(
        parallel_for(kernel->monitor, kernel->device->threads, strips, survey_strip, &job));
    for (int64_t strip = 1; strip < strips; strip++)
        if (job.worst[strip].share > job.worst[0].share)
            job.worst[0] = job.worst[strip];
    status = judge(kernel, job.worst[0], harmless);
cleanup:
    pool_free(&pool);
    return status;
}
