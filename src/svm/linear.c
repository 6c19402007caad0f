#include "svm/linear.h"

#include "core/vector.h"
#include "solve/primal_cg.h"
#include "svm/normal_equations.h"

#include <inttypes.h>

/* The weights are stored in a form that LIBSVM predicts from: each pair's is a vector of its first
 * class, with the coefficient 1 for that pair and 0 for the others. With more classes than features
 * those zeros would swamp the file; each class then holds the unit vectors, with the weights of its
 * pairs as their coefficients. For one-vs-all, a score's vector is one of its class, and the first
 * class holds all the unit vectors. */
typedef struct linear_fit {
    training_set *set;
    expansion *result;
    bool by_feature;
    expansion in_rows; /* the rows' coefficients, if those are solved for */
    /* Solutions may come in any order, so each score's non-zero weights are collected here. */
    csr found;
    int64_t capacities[2];
    int64_t *found_rows; /* by score */
    double *weights;
    double *workspace;
    pool pool;
} linear_fit;

static plssvm_status lay_out_vectors(linear_fit *job) {
    const training_set *set = job->set;
    const feature_space *space = &set->kernel.space;
    const bool pairs = set->systems.class_count > 1;
    job->by_feature = set->classes.count > 2 * space->features + 2;
    const int64_t rows = job->by_feature ? (pairs ? set->width : 1) * space->features : set->scores;
    const double bytes = (double)rows * (double)set->width * sizeof(double);
    if (rows > MAX_ROWS || bytes > (double)memory_available())
        return FAIL(job->pool.monitor, PLSSVM_ERROR_MEMORY,
                    "the model of %" PRId64 " classes needs %.0f bytes, which is more than is free",
                    set->classes.count, bytes);
    TRY(expansion_create(set, rows, job->result));
    for (int64_t c = 0, first = 0; c < set->classes.range_count; c++) {
        const int64_t scores = pairs ? set->width - c : set->scores / set->classes.range_count;
        const bool holds_units = pairs ? scores > 0 : c == 0;
        job->result->ranges[c] =
            (span){first, job->by_feature ? holds_units * space->features : scores};
        first += job->result->ranges[c].count;
    }
    csr *vectors = job->by_feature ? &job->result->vectors : &job->found;
    TRY(csr_allocate(job->pool.monitor, rows, job->by_feature ? rows : 0, vectors));
    for (int64_t row = 0; job->by_feature && row < rows; row++) {
        vectors->starts[row + 1] = row + 1;
        vectors->indices[row] = space->columns.indices[row % space->features];
        vectors->values[row] = 1;
    }
    job->found.rows = 0;
    job->found_rows = TAKE(&job->pool, int64_t, job->by_feature ? 0 : rows);
    job->weights = TAKE(&job->pool, double, space->features);
    job->workspace = TAKE(&job->pool, double, space->features);
    return job->pool.status;
}

/* Takes a score's weights for the centred features, and its bias. */
static plssvm_status store_weights(void *shared, const linear_system *system, int64_t column,
                                   const double *weights, double bias) {
    linear_fit *job = shared;
    const training_set *set = job->set;
    const feature_space *space = &set->kernel.space;
    const int64_t score = system->number + column;
    double *coefficients = job->result->coefficients + coefficient_column(system, column, false);
    job->result->biases[score] = bias - dot(space->features, weights, space->centre);
    if (!isfinite(job->result->biases[score]))
        return FAIL(job->pool.monitor, PLSSVM_ERROR_NUMERICAL,
                    "a weight overflows; scale the features and the targets");
    if (job->by_feature) {
        for (int64_t feature = 0; feature < space->features; feature++)
            coefficients[(system->rows.classes[0] * space->features + feature) * set->width] =
                weights[feature];
        return PLSSVM_OK;
    }
    csr *found = &job->found;
    int64_t end = found->starts[found->rows];
    TRY(memory_reserve(job->pool.monitor, &found->indices, &job->capacities[0],
                       end + space->features, sizeof(int32_t)));
    TRY(memory_reserve(job->pool.monitor, &found->values, &job->capacities[1],
                       end + space->features, sizeof(double)));
    for (int64_t feature = 0; feature < space->features; feature++)
        if (weights[feature] != 0) {
            found->indices[end] = space->columns.indices[feature];
            found->values[end++] = weights[feature];
        }
    job->found_rows[score] = found->rows++;
    found->starts[found->rows] = end;
    coefficients[score * set->width] = 1;
    return PLSSVM_OK;
}

/* The same for a solution of the scaled targets. */
static plssvm_status store_scaled_weights(void *shared, const linear_system *system, int64_t column,
                                          const double *weights, double bias) {
    linear_fit *job = shared;
    const training_set *set = job->set;
    for (int64_t feature = 0; feature < set->kernel.space.features; feature++)
        job->workspace[feature] = set->target_units[column] * weights[feature];
    return store_weights(job, system, column, job->workspace,
                         set->target_means[column] + set->target_units[column] * bias);
}

/* The same from the rows' coefficients: w = X' alpha, for the centred features. */
static plssvm_status store_coefficients(void *shared, const linear_system *system, int64_t column,
                                        const double *alpha, double bias) {
    linear_fit *job = shared;
    const kernel_matrix *kernel = &job->set->kernel;
    const feature_space *space = &kernel->space;
    const csr *rows = &kernel->dataset->rows;
    TRY(expansion_store(job->set, &job->in_rows, system, column, alpha, bias));
    /* For each feature, the sum of the coefficients of the rows that have it. */
    double *present = job->workspace;
    memset(job->weights, 0, (size_t)space->features * sizeof(double));
    memset(present, 0, (size_t)space->features * sizeof(double));
    double total = 0;
    for (int64_t i = 0; i < system->rows.size; i++) {
        const int64_t *starts = rows->starts + kernel->order[subset_row(&system->rows, i)];
        total += alpha[i];
        for (int64_t entry = starts[0]; entry < starts[1]; entry++) {
            const int64_t feature = feature_of(space, rows->indices[entry]);
            job->weights[feature] += alpha[i] * (rows->values[entry] - space->centre[feature]);
            present[feature] += alpha[i];
        }
    }
    for (int64_t feature = 0; feature < space->features; feature++)
        job->weights[feature] -= (total - present[feature]) * space->centre[feature];
    return store_weights(job, system, column, job->weights, bias);
}

static plssvm_status solve_for_coefficients(linear_fit *job, solver_statistics *statistics) {
    expansion *in_rows = &job->in_rows;
    TRY(expansion_of_all_rows(job->set, in_rows));
    TRY(training_set_solve(job->set, statistics, store_coefficients, job));
    TRY(expansion_select_rows(job->set, in_rows));
    job->result->support = in_rows->support;
    job->result->support.coefficients = in_rows->coefficients;
    in_rows->support = (support){0};
    in_rows->coefficients = NULL;
    return PLSSVM_OK;
}

static plssvm_status iterate_on_weights(linear_fit *job, solver_statistics *statistics) {
    training_set *set = job->set;
    for (linear_system system = {0}; next_system(&set->systems, &system);)
        for (int64_t column = 0; column < system.columns.count; column++) {
            double bias;
            TRY(primal_cg_solve(&set->kernel, &system, set->costs, &set->scaled_targets, column,
                                &set->settings, statistics, job->weights, &bias));
            TRY(store_scaled_weights(job, &system, column, job->weights, bias));
        }
    return PLSSVM_OK;
}

static plssvm_status solve(linear_fit *job, solver_statistics *statistics) {
    training_set *set = job->set;
    monitor_phase(job->pool.monitor, PLSSVM_PHASE_SOLVING);
    if (set->params->options.loss != PLSSVM_LOSS_SQUARED)
        return solve_for_coefficients(job, statistics);
    const bool directly = normal_equations_suit(set);
    /* A solve for the rows' coefficients needs rounding to stay well under the tolerance. */
    if (!directly && (set->settings.precision == PLSSVM_PRECISION_FLOAT ||
                      10 * rounding_in_double(set) <= set->settings.tolerance ||
                      !has_few_large_columns(&set->kernel, set->costs, job->workspace)))
        return solve_for_coefficients(job, statistics);
    TRY(expansion_set_support(set, NULL, set->classes.rows, job->result));
    return directly ? solve_normal_equations(set, statistics, store_scaled_weights, job)
                    : iterate_on_weights(job, statistics);
}

plssvm_status fit_linear(training_set *set, solver_statistics *statistics, expansion *result) {
    linear_fit job = {set, result, .pool = {.monitor = set->pool.monitor}};
    plssvm_status status;
    TRY_OR_CLEAN(lay_out_vectors(&job));
    TRY_OR_CLEAN(solve(&job, statistics));
    if (!job.by_feature)
        status = csr_select(job.pool.monitor, 1, &job.found, job.found_rows, set->scores,
                            &result->vectors);
cleanup:
    expansion_free(&job.in_rows);
    csr_free(&job.found);
    pool_free(&job.pool);
    return status;
}
