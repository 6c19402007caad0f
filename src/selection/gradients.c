/* With k a function of s = |x - v|^2, a score's gradient is 2 sum(alpha k'(s) (x - v)). */
#include "selection/gradients.h"

#include "core/parallel.h"
#include "core/vector.h"
#include "kernel/row_pairs.h"

/* The probes are cut into a fixed number of pieces, so that sums do not depend on the threads. */
enum { PIECES = 8, FEWEST_PROBES = 64, MOST_PROBES = 1024 };

/* For all the probes: a few tenths of a second. */
static const double MOST_OPERATIONS = 3e8;

typedef struct gradient_job {
    const plssvm_model *model;
    const column_list *columns;
    const double *spreads; /* by score; or NULL */
    feature_space space;
    int64_t probes;
    double *squares;   /* by piece, and then by column */
    double *workspace; /* by thread: the gradients, column after column, and then the terms' sums */
    monitor *monitor;
} gradient_job;

/* By central differences, which serve every profile. A cusp has no slope at its tip. */
static double slope_at(const feature_space *space, double distance) {
    const double step = 1e-4;
    const kernel_descriptor *kernel = kernel_describe(space->kernel);
    if (!(distance * space->gamma > 1e-12) || isinf(distance))
        return 0;
    return (kernel->value(space, distance * (1 + step)) -
            kernel->value(space, distance * (1 - step))) /
           (2 * step * distance);
}

/* Adds the row times each of some weights to the gradients of those scores. */
static void add_row(const gradient_job *job, sparse_row row, double factor, const double *weights,
                    span scores, double *gradients) {
    for (int64_t i = 0; i < row.count; i++)
        add_scaled(scores.count, factor * row.values[i], weights,
                   gradients + column_of(job->columns, row.indices[i]) * job->model->width +
                       scores.first);
}

static void add_probe(const gradient_job *job, int64_t probe, double *gradients, double *squares) {
    const plssvm_model *model = job->model;
    const int64_t width = model->width;
    const sparse_row x = row_of(&model->vectors, probe);
    double *sums = gradients + job->columns->count * width;
    int64_t own = 0;
    while (probe >= model->groups[own].first + model->groups[own].count)
        own++;
    memset(gradients, 0, (size_t)((job->columns->count + 1) * width) * sizeof(double));
    for (int64_t group = 0; group < model->group_count; group++) {
        const span scores = group == own ? (span){0, width} : (span){group - (group > own), 1};
        const int64_t column = group == own ? 0 : own - (own > group);
        for (int64_t row = model->groups[group].first;
             row < model->groups[group].first + model->groups[group].count; row++) {
            const sparse_row vector = row_of(&model->vectors, row);
            const double slope = slope_at(&job->space, row_distance(METRIC_SQUARES, x, vector));
            const double *coefficients = model->coefficients + row * width + column;
            add_scaled(scores.count, slope, coefficients, sums + scores.first);
            add_row(job, vector, -slope, coefficients, scores, gradients);
        }
    }
    add_row(job, x, 1, sums, (span){0, width}, gradients);
    for (int64_t i = 0; job->spreads && i < job->columns->count * width; i++)
        gradients[i] /= job->spreads[i % width];
    for (int64_t column = 0; column < job->columns->count; column++)
        squares[column] += dot(width, gradients + column * width, gradients + column * width);
}

static plssvm_status add_piece(void *shared, int64_t piece, int thread) {
    const gradient_job *job = shared;
    const int64_t columns = job->columns->count;
    for (int64_t i = piece; i < job->probes; i += PIECES) {
        add_probe(job, (2 * i + 1) * job->model->vectors.rows / (2 * job->probes),
                  job->workspace + thread * (columns + 1) * job->model->width,
                  job->squares + piece * columns);
        TRY(monitor_check(job->monitor));
    }
    return PLSSVM_OK;
}

plssvm_status mean_squared_gradients(plssvm_context *context, const plssvm_model *model,
                                     const column_list *columns, const double *spreads,
                                     double *squares) {
    enum { SLOPE_OPERATIONS = 20 };
    const int threads = (int)smaller(context->options.threads, PIECES);
    const double each =
        (double)(2 * csr_nonzeros(&model->vectors) + SLOPE_OPERATIONS * model->vectors.rows +
                 columns->count * model->width);
    pool pool = {.monitor = &context->monitor};
    gradient_job job = {
        model,
        columns,
        model->info.scheme == PLSSVM_SCHEME_TARGETS ? spreads : NULL,
        space_of_kernel(KERNEL_PARAMS(&model->info)),
        smaller(model->vectors.rows,
                (int64_t)fmax(FEWEST_PROBES, fmin(MOST_OPERATIONS / each, MOST_PROBES))),
        TAKE(&pool, double, PIECES * columns->count),
        TAKE(&pool, double, threads *(columns->count + 1) * model->width),
        pool.monitor};
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    TRY_OR_CLEAN(parallel_for(pool.monitor, threads, PIECES, add_piece, &job));
    memset(squares, 0, (size_t)columns->count * sizeof *squares);
    for (int64_t piece = 0; piece < PIECES; piece++)
        add_scaled(columns->count, 1, job.squares + piece * columns->count, squares);
cleanup:
    pool_free(&pool);
    return status;
}
