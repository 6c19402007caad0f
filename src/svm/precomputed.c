#include "svm/precomputed.h"

#include "core/parallel.h"

#include <inttypes.h>

/* Of the two rows' largest entry. Values that were printed with four digits pass. */
static const double ASYMMETRY = 1e-3;

/* Reading down so many columns at once keeps their cache lines in use. */
enum { STRIP = 32 };

plssvm_status precomputed_serials(const problem *problem, csr *vectors) {
    const plssvm_dataset *dataset = problem->dataset;
    const int64_t count = problem->model->info.vectors;
    TRY(csr_allocate(problem->monitor, count, count, vectors));
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = problem->order[i];
        const double serial =
            dataset->from_file ? csr_entry(&dataset->rows, row, 0) : (double)(row + 1);
        if (!is_class_label(serial) || serial < 1 || serial > (double)dataset->features)
            return FAIL(problem->monitor, PLSSVM_ERROR_DATA,
                        "%s: row %" PRId64 ": a precomputed kernel's row must begin with 0:serial, "
                        "a whole number from 1 to the last index, %" PRId64,
                        dataset->name, row_number(dataset, row), dataset->features);
        vectors->starts[i + 1] = i + 1;
        vectors->indices[i] = 0;
        vectors->values[i] = serial;
    }
    return PLSSVM_OK;
}

static plssvm_status check_strip(void *shared, int64_t index, int thread) {
    (void)thread;
    const problem *problem = shared;
    const plssvm_dataset *dataset = problem->dataset;
    const int32_t *serials = problem->space.columns.indices;
    const span strip = piece_of(problem->space.features, STRIP, index);
    for (int64_t j = strip.first; j < problem->space.features; j++)
        for (int64_t i = strip.first; i < strip.first + strip.count; i++) {
            const double one = csr_entry(&dataset->rows, problem->order[i], serials[j]);
            const double other = csr_entry(&dataset->rows, problem->order[j], serials[i]);
            if (fabs(one - other) > ASYMMETRY * (problem->norms[i] + problem->norms[j]) / 2)
                return FAIL(problem->monitor, PLSSVM_ERROR_DATA,
                            "%s: the kernel is not symmetric: serial %d has %g at index %d, but "
                            "serial %d has %g at index %d",
                            dataset->name, serials[i], one, serials[j], serials[j], other,
                            serials[i]);
        }
    return monitor_check(problem->monitor);
}

plssvm_status precomputed_check_symmetry(const problem *given) {
    problem shared = *given;
    return parallel_for(given->monitor, given->device->threads,
                        divide_up(given->space.features, STRIP), check_strip, &shared);
}
