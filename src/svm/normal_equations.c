#include "svm/normal_equations.h"

#include "backends/device_matrix.h"
#include "solve/least_squares.h"
#include "solve/ridge.h"

/* Rows are made dense a piece at a time, so sparse data takes no more memory than it did. */
enum { PIECE_ROWS = 4096, PIECE_BYTES = 32 << 20, SPARE_SQUARES = 3 };

/* Of a GPU's pieces, the host checks each class's first and last, and one in so many between. */
enum { PIECES_PER_CHECK = 8 };

typedef struct normal_equations {
    const training_set *set;
    solver_statistics *statistics;
    moments *of_class; /* of each of the system list's classes */
    moments of_system;
    moments of_piece; /* and then its scatter is the space for the factor */
    matrix piece;     /* has a column for each row */
    double *dense;
    int64_t *rows;
    double *weights;
    double *workspace;
    pool pool;
} normal_equations;

static double square_bytes(const training_set *set) {
    return pow((double)set->kernel.space.features, 2) * sizeof(double) *
           (double)(set->systems.class_count + SPARE_SQUARES);
}

bool normal_equations_suit(const training_set *set) {
    /* The other ways take some hundred passes over each system's non-zeros, which memory bounds. */
    const double per_nonzero = 2e4;
    const double negligible = 1e9;
    const double features = (double)set->kernel.space.features;
    const double rows = (double)set->classes.rows;
    const double systems = set->systems.class_count > 1 ? (double)set->scores : 1;
    const double operations = features * features * (rows + systems * features / 3);
    const double other_way =
        per_nonzero * (double)csr_nonzeros(&set->kernel.rows) * (double)set->width;
    const double rows_per_system = rows * (double)set->width / (double)set->scores;
    return features > 0 && features < rows_per_system && operations < other_way + negligible &&
           square_bytes(set) <= (double)set->settings.memory / 2;
}

static plssvm_status take_workspace(normal_equations *job) {
    const training_set *set = job->set;
    device *device = set->kernel.device;
    const int64_t size = set->kernel.space.features;
    const int64_t piece_bytes = smaller(PIECE_BYTES, set->settings.memory / 4);
    const int64_t piece_rows = larger(
        smaller(smaller(PIECE_ROWS, set->classes.rows), piece_bytes / (size * REAL_DOUBLE)), 1);
    count_memory(job->statistics, (int64_t)square_bytes(set) + 2 * piece_rows * size * REAL_DOUBLE);
    job->of_class = TAKE(&job->pool, moments, set->systems.class_count);
    for (int64_t c = 0; job->of_class && c < set->systems.class_count; c++)
        job->of_class[c] = moments_take(&job->pool, size, set->systems.columns);
    job->of_system = moments_take(&job->pool, size, set->systems.columns);
    job->of_piece = moments_take(&job->pool, size, set->systems.columns);
    job->dense = TAKE(&job->pool, double, device->host_memory ? 0 : piece_rows *size);
    job->rows = TAKE(&job->pool, int64_t, piece_rows);
    job->weights = TAKE(&job->pool, double, size);
    job->workspace = TAKE(&job->pool, double, size);
    TRY(job->pool.status);
    return matrix_create(device, REAL_DOUBLE, size, piece_rows, &job->piece);
}

static plssvm_status sum_class(normal_equations *job, span rows, moments *sums) {
    const training_set *set = job->set;
    const verifier *verifier = set->kernel.verifier;
    const int64_t pieces = divide_up(rows.count, job->piece.columns);
    for (int64_t index = 0; index < pieces; index++) {
        const span piece = piece_of(rows.count, job->piece.columns, index);
        const int64_t first = rows.first + piece.first;
        for (int64_t i = 0; i < piece.count; i++)
            job->rows[i] = first + i;
        const matrix part =
            matrix_part(&job->piece, (span){0, job->piece.rows}, (span){0, piece.count});
        const bool verified =
            index % PIECES_PER_CHECK == 0 || index == pieces - 1 || (verifier && verifier->full);
        TRY(moments_of_features(
            &set->kernel, (ridge_rows){job->rows, set->costs + first, &set->scaled_targets, 0},
            &part, job->dense, verified, &job->of_piece));
        moments_merge(sums, &job->of_piece);
        TRY(monitor_poll(job->pool.monitor,
                         (double)(first + piece.count) / (double)set->classes.rows));
    }
    return PLSSVM_OK;
}

static plssvm_status solve_system(normal_equations *job, const linear_system *system,
                                  solution_sink take, void *shared) {
    const training_set *set = job->set;
    moments *sums = &job->of_system;
    moments_clear(sums, sums->size);
    for (int i = 0; i < system->rows.count; i++) {
        moments *part = &job->of_class[system->rows.classes[i]];
        if (system->rows.count == 2)
            part->target_means[0] = i == 0 ? 1 : -1;
        moments_merge(sums, part);
    }
    /* The scatter is rounded in proportion to its diagonal. A pivot that is left with little more
     * than that error gives a wrong weight, which the residual does not show. */
    double least_pivot;
    TRY(ridge_factorize(set->kernel.device, sums, NULL, 0, job->of_piece.scatter, &least_pivot));
    const bool sound = least_pivot >= 1e4 * DOUBLE_ROUNDOFF / fmin(set->settings.tolerance, 1e-3);
    for (int64_t column = 0; column < system->columns.count; column++) {
        if (sound)
            ridge_solve(sums, job->of_piece.scatter, column, job->weights);
        else
            TRY(least_squares_solve(&set->kernel, &system->rows, set->costs, &set->scaled_targets,
                                    system->columns.first + column, job->weights));
        const double error = ridge_residual(sums, column, job->weights, job->workspace);
        if (!(error <= set->settings.tolerance))
            TRY(fall_short(job->pool.monitor, &set->settings, job->statistics, REAL_DOUBLE, error));
        job->statistics->report.residual = fmax(job->statistics->report.residual, error);
        note_iterations(job->statistics, system->number + column, 1);
        TRY(take(shared, system, column, job->weights, ridge_bias(sums, column, job->weights)));
    }
    return monitor_poll(job->pool.monitor, (double)system->number / (double)set->scores);
}

plssvm_status solve_normal_equations(const training_set *set, solver_statistics *statistics,
                                     solution_sink take, void *shared) {
    normal_equations job = {set, statistics, .pool = {.monitor = set->pool.monitor}};
    statistics->report.strategy = "normal equations";
    statistics->report.verified = "scatter matrix";
    statistics->report.precision = PLSSVM_PRECISION_DOUBLE;
    plssvm_status status;
    TRY_OR_CLEAN(take_workspace(&job));
    for (int64_t c = 0; c < set->systems.class_count; c++)
        TRY_OR_CLEAN(sum_class(&job, set->systems.classes[c], &job.of_class[c]));
    for (linear_system system = {0}; next_system(&set->systems, &system);)
        TRY_OR_CLEAN(solve_system(&job, &system, take, shared));
cleanup:
    set->kernel.device->ops->release(set->kernel.device, job.piece.data);
    pool_free(&job.pool);
    return status;
}
