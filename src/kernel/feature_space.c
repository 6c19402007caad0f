#include "kernel/feature_space.h"

#include "core/parallel.h"
#include "core/vector.h"

/* A column with more zeros than this varies about as much as its mean, so centring gains little,
 * and would fill in a sparse row. */
static const double FULL_COLUMN = 0.9;

/* A column that has one value in most rows is centred on that. Its entries there become zeros, and
 * sparse rows shorter: by over a quarter in a9a. The candidate for that value is the column's
 * first. */
typedef struct majority {
    double value;
    int64_t rows;
} majority;

static void find_centre(feature_space *space, const csr *rows, majority *majorities) {
    int32_t *counts = space->centred;
    const double share = 1 / (double)larger(rows->rows, 1);
    int64_t full_rows = 0;
    for (int64_t row = 0; row < rows->rows; row++) {
        const double *full = full_row(&space->columns, rows, row);
        if (full) {
            add_scaled(space->features, share, full, space->centre);
            full_rows++;
            continue;
        }
        for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
            const int64_t feature = feature_of(space, rows->indices[entry]);
            space->centre[feature] += share * rows->values[entry];
            majority *most = &majorities[feature];
            most->value = counts[feature]++ == 0 ? rows->values[entry] : most->value;
            most->rows += rows->values[entry] == most->value;
        }
    }
    /* Where most entries are set, the rows will be dense, and nothing is lost by centring all. */
    const bool dense = space->radial && 3 * space->row_length > (double)space->features;
    for (int64_t feature = 0; feature < space->features; feature++) {
        const bool on_majority =
            !dense && space->radial && 2 * majorities[feature].rows > rows->rows;
        space->centre[feature] = on_majority ? majorities[feature].value : space->centre[feature];
        if (dense || on_majority || share * (double)(full_rows + counts[feature]) > FULL_COLUMN)
            space->centred[space->centred_count++] =
                (int32_t)feature; /* overwrites a count already read */
        else
            space->centre[feature] = 0;
    }
}

static plssvm_status list_serials(feature_space *space, const csr *vectors) {
    space->columns.indices = TAKE(&space->pool, int32_t, vectors->rows);
    TRY(space->pool.status);
    space->row_length = (double)(space->features = vectors->rows);
    for (int64_t row = 0; row < vectors->rows; row++)
        space->columns.indices[row] = (int32_t)vectors->values[row];
    return PLSSVM_OK;
}

plssvm_status feature_space_create(monitor *monitor, kernel_params params, const csr *rows,
                                   bool centre_linear, feature_space *space) {
    const plssvm_kernel kernel = params.kernel;
    const kernel_descriptor *descriptor = kernel_describe(kernel);
    *space = (feature_space){
        .kernel = kernel,
        .radial = descriptor->traits & RADIAL,
        .metric = descriptor->metric,
        .degree = kernel_has_degree(kernel) ? (int32_t)params.degree : 1,
        .gamma = kernel_has_gamma(kernel) ? params.gamma : 1,
        .coef0 = kernel_has_coef0(kernel) ? params.coef0 : 0,
        .row_length = (double)csr_nonzeros(rows) / (double)larger(rows->rows, 1),
        .pool = {.monitor = monitor},
    };
    if (kernel_is_precomputed(kernel))
        return list_serials(space, rows);
    TRY(columns_of_rows(&space->pool, rows, &space->columns));
    space->features = space->columns.count;
    space->centre = TAKE(&space->pool, double, space->features);
    space->centred = TAKE(&space->pool, int32_t, space->features);
    TRY(space->pool.status);
    if (space->radial ? space->metric == METRIC_CHI : !kernel_is_linear(kernel) || !centre_linear)
        return PLSSVM_OK;
    pool scratch = {.monitor = monitor};
    majority *majorities = TAKE(&scratch, majority, space->features);
    TRY(scratch.status);
    find_centre(space, rows, majorities);
    pool_free(&scratch);
    return PLSSVM_OK;
}

void feature_space_free(feature_space *space) {
    pool_free(&space->pool);
}

static double centred_norm(const feature_space *space, const csr *rows, int64_t row) {
    const int32_t *absent = space->centred;
    const int32_t *end = absent + space->centred_count;
    const kernel_metric metric = space->metric;
    const double *full = full_row(&space->columns, rows, row);
    double norm = 0;
    if (full) {
#pragma omp simd reduction(+ : norm)
        for (int64_t feature = 0; feature < space->features; feature++)
            norm += norm_term(metric, full[feature] - space->centre[feature]);
        return norm;
    }
    for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
        const int64_t feature = feature_of(space, rows->indices[entry]);
        if (feature < 0) { /* no vector has it, so it adds to a distance but not to a product */
            if (space->radial)
                norm += norm_term(metric, rows->values[entry]);
            continue;
        }
        for (; absent < end && *absent <= feature; absent++)
            if (*absent < feature)
                norm += norm_term(metric, space->centre[*absent]);
        norm += norm_term(metric, rows->values[entry] - space->centre[feature]);
    }
    for (; absent < end; absent++)
        norm += norm_term(metric, space->centre[*absent]);
    return norm;
}

static double largest_entry(const csr *rows, int64_t row) {
    double largest = 0;
    for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
        if (rows->indices[entry] > 0 && fabs(rows->values[entry]) > largest)
            largest = fabs(rows->values[entry]);
    return largest;
}

typedef struct norm_job {
    const feature_space *space;
    const csr *rows;
    double *norms;
} norm_job;

static void find_norms(void *shared, span rows) {
    const norm_job *job = shared;
    const feature_space *space = job->space;
    for (int64_t row = rows.first; row < rows.first + rows.count; row++)
        if (kernel_is_precomputed(space->kernel))
            job->norms[row] = largest_entry(job->rows, row);
        else
            job->norms[row] =
                space->gamma > 0 ? space->gamma * centred_norm(space, job->rows, row) : 0;
}

plssvm_status feature_space_norms(const feature_space *space, int threads, const csr *rows,
                                  double *norms, double *largest) {
    TRY(parallel_pass(space->pool.monitor, threads, rows->rows, csr_nonzeros(rows), find_norms,
                      &(norm_job){space, rows, norms}));
    for (int64_t row = 0; row < rows->rows; row++)
        *largest = norms[row] > *largest ? norms[row] : *largest;
    return PLSSVM_OK;
}
