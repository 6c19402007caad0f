#include "solve/primal_cg.h"

#include "core/vector.h"

/* Nearly dependent columns barely show in the residual, so the goal is this far under the
 * tolerance. Iterations stop short of it where rounding ends their progress. */
static const double GOAL_MARGIN = 1e-6;
static const double LEAST_GOAL = 1e-14;

typedef struct primal {
    const kernel_matrix *kernel;
    int64_t size;
    int64_t *rows; /* of the data set */
    double *costs;
    double *targets; /* centred */
    double *scores;

    int64_t features;
    double *inverse_diagonal; /* of S + I */
    double *residual;
    double *direction;
    double *image;
    pool pool;
} primal;

bool has_few_large_columns(const kernel_matrix *kernel, const double *costs, double *squares) {
    const double NOTICEABLE_ROUNDING = 1e-7;
    const csr *rows = &kernel->dataset->rows;
    memset(squares, 0, (size_t)kernel->space.features * sizeof(double));
    for (int64_t i = 0; i < kernel->size; i++)
        for (int64_t at = rows->starts[kernel->order[i]]; at < rows->starts[kernel->order[i] + 1];
             at++)
            squares[feature_of(&kernel->space, rows->indices[at])] +=
                costs[i] * pow(rows->values[at], 2);
    int64_t large = 0;
    for (int64_t j = 0; j < kernel->space.features; j++)
        large += DOUBLE_ROUNDOFF * squares[j] > NOTICEABLE_ROUNDING;
    return large > 0 && large <= divide_up(kernel->size, 4);
}

/* scores = X w, less their mean, which it returns. */
static double multiply(const primal *job, const double *weights) {
    const csr *rows = &job->kernel->dataset->rows;
    for (int64_t i = 0; i < job->size; i++) {
        double score = 0;
        for (int64_t at = rows->starts[job->rows[i]]; at < rows->starts[job->rows[i] + 1]; at++)
            score += rows->values[at] * weights[feature_of(&job->kernel->space, rows->indices[at])];
        job->scores[i] = score;
    }
    return remove_mean(job->size, job->costs, job->scores);
}

/* out += X' C in; or with `squared`, the same for the squares of X's entries. */
static void add_transposed(const primal *job, const double *in, bool squared, double *out) {
    const csr *rows = &job->kernel->dataset->rows;
    for (int64_t i = 0; i < job->size; i++)
        for (int64_t at = rows->starts[job->rows[i]]; at < rows->starts[job->rows[i] + 1]; at++)
            out[feature_of(&job->kernel->space, rows->indices[at])] +=
                job->costs[i] * in[i] * rows->values[at] * (squared ? rows->values[at] : 1);
}

static void find_diagonal(const primal *job) {
    double *squares = job->inverse_diagonal;
    double *sums = job->image;
    for (int64_t i = 0; i < job->size; i++)
        job->scores[i] = 1;
    add_transposed(job, job->scores, true, squares);
    add_transposed(job, job->scores, false, sums);
    const double total = sum(job->size, job->costs);
    for (int64_t j = 0; j < job->features; j++) {
        const double scatter = squares[j] - sums[j] / total * sums[j];
        job->inverse_diagonal[j] = 1 / (1 + fmax(scatter, 64 * DOUBLE_ROUNDOFF * squares[j]));
    }
}

/* The residual's squared norm, in the scaling that makes the diagonal 1. */
static double energy_of(const primal *job) {
    double energy = 0;
    for (int64_t j = 0; j < job->features; j++)
        energy += job->inverse_diagonal[j] * job->residual[j] * job->residual[j];
    return energy;
}

/* Sets the true residual, and returns the mean score. */
static double find_residual(const primal *job, const double *weights) {
    const double mean = multiply(job, weights);
    for (int64_t i = 0; i < job->size; i++)
        job->scores[i] = job->targets[i] - job->scores[i];
    for (int64_t j = 0; j < job->features; j++)
        job->residual[j] = -weights[j];
    add_transposed(job, job->scores, false, job->residual);
    return mean;
}

static plssvm_status iterate(const primal *job, double goal, int64_t most, double *weights,
                             int64_t *iterations) {
    double energy = energy_of(job);
    double kept = 0;
    for (*iterations = 0; energy > goal && *iterations < most; ++*iterations) {
        for (int64_t j = 0; j < job->features; j++)
            job->direction[j] =
                job->inverse_diagonal[j] * job->residual[j] + kept * job->direction[j];
        multiply(job, job->direction);
        copy_vector(job->features, job->direction, job->image);
        add_transposed(job, job->scores, false, job->image);
        const double length = energy / dot(job->features, job->direction, job->image);
        if (!(length > 0 && isfinite(length)))
            break;
        add_scaled(job->features, length, job->direction, weights);
        add_scaled(job->features, -length, job->image, job->residual);
        const double before = energy;
        energy = energy_of(job);
        kept = energy / before;
        TRY(monitor_check(job->kernel->monitor));
    }
    return PLSSVM_OK;
}

static plssvm_status solve(const primal *job, const solver_settings *settings,
                           solver_statistics *statistics, int64_t score, double *weights,
                           double *mean_score) {
    find_diagonal(job);
    memset(weights, 0, (size_t)job->features * sizeof(double));
    find_residual(job, weights);
    const double start = energy_of(job);
    const double goal = fmax(GOAL_MARGIN * settings->tolerance, LEAST_GOAL);
    /* In exact arithmetic, as many iterations as rows or features would do. */
    const int64_t most = settings->max_iterations > 0
                             ? settings->max_iterations
                             : 20 * smaller(job->size, job->features) + 1000;
    int64_t iterations;
    TRY(iterate(job, goal * goal * start, most, weights, &iterations));
    *mean_score = find_residual(job, weights);
    const double error = start == 0 ? 0 : sqrt(energy_of(job) / start);
    if (!(error <= settings->tolerance) && (settings->max_iterations == 0 || iterations < most))
        TRY(fall_short(job->kernel->monitor, settings, statistics, REAL_DOUBLE, error));
    plssvm_train_report *report = &statistics->report;
    report->strategy = "primal conjugate gradients";
    report->precision = PLSSVM_PRECISION_DOUBLE;
    note_iterations(statistics, score, iterations);
    report->residual = fmax(report->residual, error);
    return PLSSVM_OK;
}

plssvm_status primal_cg_solve(const kernel_matrix *kernel, const linear_system *system,
                              const double *costs, const target_matrix *targets, int64_t column,
                              const solver_settings *settings, solver_statistics *statistics,
                              double *weights, double *bias) {
    const row_subset *rows = &system->rows;
    primal job = {kernel, rows->size, .features = kernel->space.features,
                  .pool = {.monitor = kernel->monitor}};
    job.rows = TAKE(&job.pool, int64_t, job.size);
    job.costs = TAKE(&job.pool, double, job.size);
    job.targets = TAKE(&job.pool, double, job.size);
    job.scores = TAKE(&job.pool, double, job.size);
    job.inverse_diagonal = TAKE(&job.pool, double, job.features);
    job.residual = TAKE(&job.pool, double, job.features);
    job.direction = TAKE(&job.pool, double, job.features);
    job.image = TAKE(&job.pool, double, job.features);
    plssvm_status status;
    TRY_OR_CLEAN(job.pool.status);
    for (int64_t i = 0; i < job.size; i++) {
        const int64_t row = subset_row(rows, i);
        job.rows[i] = kernel->order[row];
        job.costs[i] = costs[row];
        job.targets[i] = target_at(targets, row, system->columns.first + column);
    }
    const double mean_target = remove_mean(job.size, job.costs, job.targets);
    double mean_score;
    TRY_OR_CLEAN(solve(&job, settings, statistics, system->number + column, weights, &mean_score));
    *bias = mean_target - mean_score + dot(job.features, weights, kernel->space.centre);
cleanup:
    pool_free(&job.pool);
    return status;
}
