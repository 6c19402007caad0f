#include "svm/posterior.h"

#include "core/blas.h"
#include "core/cholesky.h"
#include "core/parallel.h"
#include "core/sampling.h"
#include "core/vector.h"

/* Columns that are solved for at once. */
enum { PIECE = 128 };

bool has_posterior(kernel_params kernel) {
    const feature_space space = space_of_kernel(kernel);
    return kernel_is_definite(&space);
}

static plssvm_status form_column(void *shared, int64_t column, int thread) {
    (void)thread;
    const posterior *process = shared;
    const csr *basis = process->basis;
    for (int64_t row = column; row < basis->rows; row++)
        process->factor[row + column * basis->rows] =
            row_kernel(&process->space, row_of(basis, row), row_of(basis, column));
    return PLSSVM_OK;
}

plssvm_status posterior_create(plssvm_context *context, kernel_params kernel, const csr *basis,
                               const double *costs, posterior *process) {
    monitor *monitor = &context->monitor;
    const int64_t size = basis->rows;
    *process = (posterior){space_of_kernel(kernel), basis, .pool = {.monitor = monitor}};
    double *factor = process->factor = TAKE(&process->pool, double, size *size);
    double *ones = process->ones = TAKE(&process->pool, double, size);
    process->pool.monitor = NULL; /* it may outlive the context */
    TRY(process->pool.status);
    TRY(parallel_for(monitor, context->options.threads, size, form_column, process));
    for (int64_t i = 0; i < size; i++) {
        factor[i + i * size] += 1 / costs[i];
        ones[i] = 1;
    }
    TRY(cholesky_factor(monitor, context->options.threads, size, factor, &process->sound));
    for (int64_t j = 0; process->sound && j < size; j++) {
        ones[j] /= factor[j + j * size];
        add_scaled(size - j - 1, -ones[j], factor + j + 1 + j * size, ones + j + 1);
    }
    process->sound = process->sound && all_finite(size, ones);
    return PLSSVM_OK;
}

typedef struct solve_job {
    const posterior *process;
    const csr *rows;
    const int64_t *list;
    int64_t count;
    double *results;
    double *workspace; /* a piece for each thread */
    monitor *monitor;
} solve_job;

/* Replaces columns, which are 0 above row `first`, by L^-1 times them. */
static void solve_lower(const posterior *process, int64_t first, int64_t count, double *columns) {
    const int size = (int)process->basis->rows;
    dtrsm_("L", "L", "N", "N", &(int){size - (int)first}, &(int){(int)count}, &(double){1},
           process->factor + first + first * size, &size, columns + first, &size, 1, 1, 1, 1);
}

static plssvm_status find_variances(void *shared, int64_t index, int thread) {
    const solve_job *job = shared;
    const posterior *process = job->process;
    const int64_t size = process->basis->rows;
    const span piece = piece_of(job->count, PIECE, index);
    double *columns = job->workspace + thread * size * smaller(PIECE, job->count);
    double *variances = job->results + piece.first;
    for (int64_t j = 0; j < piece.count; j++) {
        const sparse_row x =
            row_of(job->rows, job->list ? job->list[piece.first + j] : piece.first + j);
        variances[j] = row_kernel(&process->space, x, x);
        for (int64_t i = 0; i < size; i++)
            columns[i + j * size] = row_kernel(&process->space, row_of(process->basis, i), x);
    }
    solve_lower(process, 0, piece.count, columns);
    const double precision = dot(size, process->ones, process->ones); /* of the bias */
    for (int64_t j = 0; j < piece.count; j++, columns += size) {
        const double unspent = 1 - dot(size, process->ones, columns);
        const double variance =
            variances[j] - dot(size, columns, columns) + unspent * unspent / precision;
        variances[j] = variance < 0 ? 0 : variance;
    }
    return monitor_check(job->monitor);
}

static plssvm_status run(plssvm_context *context, loop_body body, solve_job job) {
    const int threads = (int)smaller(context->options.threads, divide_up(job.count, PIECE));
    pool pool = {.monitor = job.monitor = &context->monitor};
    job.workspace =
        TAKE(&pool, double, threads *job.process->basis->rows *smaller(PIECE, job.count));
    TRY(pool.status);
    const plssvm_status status =
        parallel_blas(job.monitor, threads, divide_up(job.count, PIECE), body, &job);
    pool_free(&pool);
    return status;
}

plssvm_status posterior_variances(plssvm_context *context, const posterior *process,
                                  const csr *rows, const int64_t *list, int64_t count,
                                  double *variances) {
    return count > 0 ? run(context, find_variances,
                           (solve_job){process, rows, list, count, .results = variances})
                     : PLSSVM_OK;
}

/* Of H^-1: the squared norms of the columns of L^-1. */
static plssvm_status find_diagonal(void *shared, int64_t index, int thread) {
    const solve_job *job = shared;
    const int64_t size = job->count;
    const span piece = piece_of(size, PIECE, index);
    double *columns = job->workspace + thread * size * smaller(PIECE, size);
    memset(columns, 0, (size_t)(size * piece.count) * sizeof(double));
    for (int64_t j = 0; j < piece.count; j++)
        columns[piece.first + j + j * size] = 1;
    solve_lower(job->process, piece.first, piece.count, columns);
    for (int64_t j = 0; j < piece.count; j++)
        job->results[piece.first + j] = dot(size, columns + j * size, columns + j * size);
    return monitor_check(job->monitor);
}

/* The formula is that of selection/leave_one_out.h. */
plssvm_status posterior_leave_one_out(plssvm_context *context, const posterior *process,
                                      int64_t columns, double *targets) {
    const int64_t size = process->basis->rows;
    pool pool = {.monitor = &context->monitor};
    double *diagonal = TAKE(&pool, double, size);
    double *p = TAKE(&pool, double, size);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    TRY_OR_CLEAN(
        run(context, find_diagonal, (solve_job){process, .count = size, .results = diagonal}));
    for (int64_t i = 0; i < size; i++)
        p[i] = 1;
    cholesky_solve(size, process->factor, p);
    const double total = sum(size, p);
    for (double *y = targets; y < targets + columns * size; y += size) {
        for (int64_t i = size - 1; i >= 0; i--) /* a large mean would cost digits */
            y[i] -= y[0];
        cholesky_solve(size, process->factor, y);
        project_to_zero_sum(size, p, y);
        for (int64_t i = 0; i < size; i++)
            y[i] /= diagonal[i] - p[i] * p[i] / total;
        TRY_OR_CLEAN(monitor_check(pool.monitor));
    }
cleanup:
    pool_free(&pool);
    return status;
}

plssvm_status draw_basis(monitor *monitor, const csr *rows, const double *costs, uint64_t seed,
                         error_model *model) {
    enum { STREAM = 0x62617369 }; /* any that the solver does not use */
    int64_t count = 0;
    for (int64_t row = 0; row < rows->rows; row++)
        count += costs[row] > 0;
    model->noise = (double)count / sum(rows->rows, costs);
    const bool samples = count > LARGEST_BASIS;
    count = smaller(count, LARGEST_BASIS);
    int64_t list[LARGEST_BASIS];
    if (!(model->costs = memory_resize(monitor, NULL, count, sizeof(double))))
        return PLSSVM_ERROR_MEMORY;
    random_stream random = random_stream_of(seed, STREAM);
    draw_by_weight(&random, costs, (span){0, rows->rows}, count, list, model->costs);
    for (int64_t i = 0; i < count; i++)
        model->costs[i] = costs[list[i]] * (samples ? model->costs[i] : 1);
    return csr_select(monitor, 1, rows, list, count, &model->basis);
}

double likeliest_amplitude(const plssvm_model *model, int64_t target, const double *targets,
                           int64_t stride) {
    const int64_t count = model->vectors.rows;
    double total = 0;
    for (int64_t i = 0; i < count; i++) /* the coefficients sum to zero, so a constant may go */
        total += model->coefficients[i * model->width + target] *
                 (targets[i * stride] + model->rho[target]);
    return fmax(total, 0) / (double)larger(count - 1, 1);
}
