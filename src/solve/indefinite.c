#include "solve/indefinite.h"

#include "core/cholesky.h"
#include "core/sampling.h"
#include "core/symmetric.h"
#include "core/vector.h"
#include "kernel/verify_kernel.h"

/* Its eigendecomposition takes some seconds, one of them in a step that cannot be cancelled. */
enum { LARGEST_FLIPPED = 3200, SAMPLE_ROWS = 2048 };

/* A table is often a definite kernel of full rank whose entries were rounded. Landmarks fit that
 * far worse than the plain solution does while K + D stays this well definite. */
static const double LEAST_EIGENVALUE_OF_TABLE = -0.5;

double least_unflipped_eigenvalue(const kernel_matrix *kernel) {
    if (kernel_is_definite(&kernel->space))
        return -INFINITY;
    return kernel_is_precomputed(kernel->space.kernel) ? LEAST_EIGENVALUE_OF_TABLE
                                                       : SAFE_EIGENVALUE;
}

int64_t side_that_fits(const solver_settings *settings, int squares) {
    return (int64_t)sqrt(0.9 * (double)settings->memory / squares / sizeof(double));
}

bool can_be_flipped(const kernel_matrix *kernel, const solver_settings *settings, int64_t size) {
    return !kernel_is_definite(&kernel->space) && !settings->for_newton &&
           size <= smaller(LARGEST_FLIPPED, settings->largest_direct) &&
           size <= side_that_fits(settings, 1 + EIGEN_SQUARES);
}

plssvm_status centre_kernel(monitor *monitor, int64_t size, const double *costs, double *square,
                            double *largest) {
    pool pool = {.monitor = monitor};
    double *roots = TAKE(&pool, double, 2 * size);
    TRY(pool.status);
    double *shifts = roots + size; /* each row's mean, negated, plus half the mean of all */
    const double total = sum(size, costs);
    subtract_symmetric_product(size, square, costs, shifts);
    scale_vector(size, 1 / total, shifts);
    const double mean = -dot(size, costs, shifts) / total;
    for (int64_t i = 0; i < size; i++) {
        shifts[i] += mean / 2;
        roots[i] = sqrt(costs[i]);
    }
    double peak = 0;
    for (int64_t j = 0; j < size; j++)
        for (int64_t i = j; i < size; i++) {
            double *entry = &square[i + j * size];
            peak = fabs(*entry) > peak ? fabs(*entry) : peak;
            *entry = (*entry + shifts[i] + shifts[j]) * roots[i] * roots[j];
        }
    if (largest)
        *largest = peak * total;
    pool_free(&pool);
    return PLSSVM_OK;
}

plssvm_status eigenvalues_exceed(const device *device, int64_t size, const double *costs,
                                 double *square, double least, bool *exceed) {
    TRY(centre_kernel(device->monitor, size, costs, square, NULL));
    for (int64_t i = 0; i < size; i++)
        square[i + i * size] -= least;
    return cholesky_factor(device->monitor, device->threads, size, square, exceed);
}

/* Each row of the sample gets the cost of all those that it stands for, which gives the sample
 * about the eigenvalues of the whole. */
plssvm_status seems_definite(const kernel_matrix *kernel, const solver_settings *settings,
                             const linear_system *system, const double *costs, bool *definite) {
    const row_subset *subset = &system->rows;
    const int64_t wanted = smaller(smaller(SAMPLE_ROWS, side_that_fits(settings, 1)), subset->size);
    const int64_t most = wanted + subset->count;
    pool pool = {.monitor = kernel->monitor};
    int64_t *rows = TAKE(&pool, int64_t, most);
    double *sample_costs = TAKE(&pool, double, most);
    double *square = TAKE(&pool, double, most *most);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    random_stream random = random_stream_of(settings->seed, (uint64_t)system->number);
    int64_t size = 0;
    for (int part = 0; part < subset->count; part++) {
        const int64_t count = divide_up(subset->ranges[part].count * wanted, subset->size);
        draw_by_weight(&random, costs, subset->ranges[part], count, rows + size,
                       sample_costs + size);
        size += count;
    }
    for (int64_t i = 0; i < size; i++)
        sample_costs[i] *= costs[rows[i]];
    TRY_OR_CLEAN(kernel_matrix_square(kernel, size, rows, square));
    TRY_OR_CLEAN(verify_kernel_square(kernel, size, rows, square));
    status = eigenvalues_exceed(kernel->device, size, sample_costs, square,
                                least_unflipped_eigenvalue(kernel), definite);
cleanup:
    pool_free(&pool);
    return status;
}
