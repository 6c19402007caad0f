#include "core/cholesky.h"

#include "core/blas.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/vector.h"

/* The factorization goes by blocks of columns, so that threads share it and it can be cancelled. */
enum { BLOCK = 256 };

typedef struct factorization {
    double *square;
    int size;
    int first; /* of the columns being finished */
    int width;
    int info;
} factorization;

static double *entry(const factorization *job, int64_t row, int64_t column) {
    return job->square + row + column * job->size;
}

/* Block `index` of those after the columns being finished. */
static span later_block(const factorization *job, int64_t index) {
    span block = piece_of(job->size - job->first - job->width, BLOCK, index);
    block.first += job->first + job->width;
    return block;
}

static plssvm_status factor_corner(void *shared, int64_t index, int thread) {
    (void)index, (void)thread;
    factorization *job = shared;
    dpotrf_("L", &job->width, entry(job, job->first, job->first), &job->size, &job->info, 1);
    return PLSSVM_OK;
}

static plssvm_status solve_below(void *shared, int64_t index, int thread) {
    (void)thread;
    const factorization *job = shared;
    const span rows = later_block(job, index);
    dtrsm_("R", "L", "T", "N", &(int){(int)rows.count}, &job->width, &(double){1},
           entry(job, job->first, job->first), &job->size, entry(job, rows.first, job->first),
           &job->size, 1, 1, 1, 1);
    return PLSSVM_OK;
}

static plssvm_status update_later_columns(void *shared, int64_t index, int thread) {
    (void)thread;
    const factorization *job = shared;
    const span columns = later_block(job, index);
    const double *finished = entry(job, columns.first, job->first);
    const int count = (int)columns.count;
    const int below = job->size - (int)columns.first - count;
    double *corner = entry(job, columns.first, columns.first);
    dsyrk_("L", "N", &count, &job->width, &(double){-1}, finished, &job->size, &(double){1}, corner,
           &job->size, 1, 1);
    dgemm_("N", "T", &below, &count, &job->width, &(double){-1}, finished + count, &job->size,
           finished, &job->size, &(double){1}, corner + count, &job->size, 1, 1);
    return PLSSVM_OK;
}

plssvm_status cholesky_factor(monitor *monitor, int threads, int64_t size, double *square,
                              bool *definite) {
    factorization job = {.square = square, .size = (int)size};
    for (; job.first < size && job.info == 0; job.first += BLOCK) {
        job.width = (int)smaller(BLOCK, size - job.first);
        const int64_t blocks = divide_up(size - job.first - job.width, BLOCK);
        TRY(parallel_blas(monitor, 1, 1, factor_corner, &job));
        if (job.info == 0 && blocks > 0) {
            TRY(parallel_blas(monitor, threads, blocks, solve_below, &job));
            TRY(parallel_blas(monitor, threads, blocks, update_later_columns, &job));
            TRY(monitor_check(monitor));
        }
    }
    *definite = job.info == 0;
    return PLSSVM_OK;
}

void cholesky_solve_several(int64_t size, const double *factor, int count, double *const *vectors) {
    for (int64_t j = 0; j < size; j++)
        for (int k = 0; k < count; k++) {
            const double *column = factor + j * size;
            double *vector = vectors[k];
            const double solved = vector[j] /= column[j];
#pragma omp simd
            for (int64_t i = j + 1; i < size; i++)
                vector[i] -= solved * column[i];
        }
    for (int64_t j = size - 1; j >= 0; j--)
        for (int k = 0; k < count; k++) {
            const double *column = factor + j * size;
            double *vector = vectors[k];
            vector[j] = (vector[j] - dot(size - j - 1, column + j + 1, vector + j + 1)) / column[j];
        }
}

void cholesky_solve(int64_t size, const double *factor, double *vector) {
    cholesky_solve_several(size, factor, 1, &vector);
}

void subtract_symmetric_product(int64_t size, const double *square, const double *x, double *out) {
    for (int64_t j = 0; j < size; j++) {
        const double *column = square + j + j * size;
        out[j] -= dot(size - j, column, x + j);
        add_scaled(size - j - 1, -x[j], column + 1, out + j + 1);
    }
}

typedef struct pivoting {
    int size;
    int rank;
    double *square;
    int *pivots;
    double *work;
} pivoting;

static plssvm_status pivot_and_invert(void *shared, int64_t index, int thread) {
    (void)index, (void)thread;
    pivoting *job = shared;
    int found = 0;
    int info = 0;
    dpstrf_("L", &job->size, job->square, &job->size, job->pivots, &found, &(double){1}, job->work,
            &info, 1);
    /* LAPACK takes the first pivot even if it is below the tolerance. */
    job->rank = found > 0 && job->square[0] > 1 ? found : 0;
    if (job->rank > 0)
        dtrtri_("L", "N", &job->rank, job->square, &job->size, &info, 1, 1);
    return PLSSVM_OK;
}

plssvm_status cholesky_pivot_and_invert(monitor *monitor, int64_t size, double *square,
                                        int64_t *order, int64_t *rank) {
    pool pool = {.monitor = monitor};
    pivoting job = {(int)size, 0, square, TAKE(&pool, int, size), TAKE(&pool, double, 2 * size)};
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    TRY_OR_CLEAN(parallel_blas(monitor, 1, 1, pivot_and_invert, &job));
    *rank = job.rank;
    for (int64_t i = 0; i < *rank; i++)
        order[i] = job.pivots[i] - 1;
cleanup:
    pool_free(&pool);
    return status;
}
