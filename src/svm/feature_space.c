#include "svm/feature_space.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A column with more zeros than this varies about as much as its mean, so centring gains little,
 * and would fill in a sparse row. */
static const double FULL_COLUMN = 0.9;

static int compare_indices(const void *a, const void *b) {
    const int32_t left = *(const int32_t *)a;
    const int32_t right = *(const int32_t *)b;
    return (left > right) - (left < right);
}

int64_t feature_search(const feature_space *space, int32_t index) {
    const int32_t *found =
        bsearch(&index, space->indices, (size_t)space->features, sizeof index, compare_indices);
    return found ? found - space->indices : -1;
}

static plssvm_status list_by_table(feature_space *space, const csr *rows) {
    const int64_t nonzeros = csr_nonzeros(rows);
    space->table = TAKE(&space->pool, int32_t, space->table_size);
    space->indices = TAKE(&space->pool, int32_t, smaller(space->table_size, nonzeros));
    TRY(space->pool.status);
    for (int64_t entry = 0; entry < nonzeros; entry++)
        space->table[rows->indices[entry]] = 1;
    for (int64_t index = 0; index < space->table_size; index++)
        if (space->table[index]) {
            space->indices[space->features++] = (int32_t)index;
            space->table[index] = (int32_t)space->features;
        }
    return PLSSVM_OK;
}

static plssvm_status list_by_sorting(feature_space *space, const csr *rows) {
    const int64_t nonzeros = csr_nonzeros(rows);
    int32_t *indices = space->indices = TAKE(&space->pool, int32_t, nonzeros);
    TRY(space->pool.status);
    memcpy(indices, rows->indices, (size_t)nonzeros * sizeof(int32_t));
    qsort(indices, (size_t)nonzeros, sizeof(int32_t), compare_indices);
    for (int64_t entry = 0; entry < nonzeros; entry++)
        if (entry == 0 || indices[entry] != indices[space->features - 1])
            indices[space->features++] = indices[entry];
    return PLSSVM_OK;
}

static void find_centre(feature_space *space, const csr *rows) {
    int32_t *counts = space->centred;
    const double share = 1 / (double)larger(rows->rows, 1);
    for (int64_t entry = 0; entry < csr_nonzeros(rows); entry++) {
        const int64_t feature = feature_of(space, rows->indices[entry]);
        space->centre[feature] += share * rows->values[entry];
        counts[feature]++;
    }
    /* Where most entries are set, the rows will be dense, and nothing is lost by centring all. */
    const bool dense =
        space->kernel == PLSSVM_KERNEL_RBF && 3 * space->row_length > (double)space->features;
    for (int64_t feature = 0; feature < space->features; feature++)
        if (dense || share * counts[feature] > FULL_COLUMN)
            space->centred[space->centred_count++] = (int32_t)feature; /* over a spent count */
        else
            space->centre[feature] = 0;
}

plssvm_status feature_space_create(monitor *monitor, const plssvm_model *model, bool centre_linear,
                                   feature_space *space) {
    enum { SMALL_TABLE = 1 << 20, TABLE_PER_NONZERO = 4 };
    const csr *rows = &model->vectors;
    const bool linear = model->info.kernel == PLSSVM_KERNEL_LINEAR;
    *space = (feature_space){
        .kernel = model->info.kernel,
        .degree = linear ? 1 : (int32_t)model->info.degree,
        .gamma = linear ? 1 : model->info.gamma,
        .coef0 = linear ? 0 : model->info.coef0,
        .row_length = (double)csr_nonzeros(rows) / (double)larger(rows->rows, 1),
        .pool = {.monitor = monitor},
    };
    for (int64_t row = 0; row < rows->rows; row++)
        if (rows->starts[row + 1] > rows->starts[row])
            space->table_size =
                larger(space->table_size, (int64_t)rows->indices[rows->starts[row + 1] - 1] + 1);
    if (space->table_size <= larger(SMALL_TABLE, TABLE_PER_NONZERO * csr_nonzeros(rows)))
        TRY(list_by_table(space, rows));
    else
        TRY(list_by_sorting(space, rows));
    space->centre = TAKE(&space->pool, double, space->features);
    space->centred = TAKE(&space->pool, int32_t, space->features);
    TRY(space->pool.status);
    if (space->kernel == PLSSVM_KERNEL_RBF || (linear && centre_linear))
        find_centre(space, rows);
    return PLSSVM_OK;
}

void feature_space_free(feature_space *space) {
    pool_free(&space->pool);
}

static double centred_norm(const feature_space *space, const csr *rows, int64_t row) {
    const int32_t *absent = space->centred;
    const int32_t *end = absent + space->centred_count;
    double norm = 0;
    for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
        const int64_t feature = feature_of(space, rows->indices[entry]);
        if (feature < 0) { /* the model lacks it, so it counts in a distance, but in no product */
            if (space->kernel == PLSSVM_KERNEL_RBF)
                norm += rows->values[entry] * rows->values[entry];
            continue;
        }
        for (; absent < end && *absent <= feature; absent++)
            if (*absent < feature)
                norm += space->centre[*absent] * space->centre[*absent];
        const double value = rows->values[entry] - space->centre[feature];
        norm += value * value;
    }
    for (; absent < end; absent++)
        norm += space->centre[*absent] * space->centre[*absent];
    return norm;
}

double feature_space_norms(const feature_space *space, int threads, const csr *rows,
                           double *norms) {
    double largest = 0;
#pragma omp parallel for num_threads(threads)                                                      \
    reduction(max                                                                                  \
              : largest) if (csr_nonzeros(rows) > PARALLEL_MINIMUM)
    for (int64_t row = 0; row < rows->rows; row++) {
        norms[row] = space->gamma > 0 ? space->gamma * centred_norm(space, rows, row) : 0;
        largest = fmax(largest, norms[row]);
    }
    return largest;
}

double kernel_diagonal(const feature_space *space, double norm) {
    return space->kernel == PLSSVM_KERNEL_RBF ? 1 : pow(norm + fabs(space->coef0), space->degree);
}

bool kernel_is_definite(const feature_space *space) {
    return space->kernel != PLSSVM_KERNEL_POLYNOMIAL || space->coef0 >= 0 || space->degree == 0;
}

/* The error of a sum of products grows with the square root of its length. An RBF entry is large
 * only where both rows have about the same norm, so the row's alone decides. */
double row_rounding(const feature_space *space, double norm) {
    const double of_sum = 2 + sqrt(space->row_length) / 2;
    if (space->kernel == PLSSVM_KERNEL_RBF)
        return 2 + of_sum * norm;
    return (1 + of_sum * space->degree / 2) * column_rounding(space, norm);
}

double column_rounding(const feature_space *space, double norm) {
    return sqrt(kernel_diagonal(space, norm));
}

plssvm_status refuse_overflow(monitor *monitor, const feature_space *space, double largest_norm) {
    if (space->kernel == PLSSVM_KERNEL_RBF ||
        (isfinite(largest_norm) && isfinite(kernel_diagonal(space, largest_norm))))
        return PLSSVM_OK;
    return FAIL(monitor, PLSSVM_ERROR_NUMERICAL, "a kernel value overflows; scale the features%s",
                space->kernel == PLSSVM_KERNEL_POLYNOMIAL ? ", or lower gamma or the degree" : "");
}

bool fits_float(const feature_space *space, double largest_norm) {
    const double limit = 1e30;
    return largest_norm < limit && kernel_diagonal(space, largest_norm) < limit &&
           fabs(space->coef0) < limit;
}

plssvm_status refuse_float(monitor *monitor) {
    return FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                "the kernel overflows a float; scale the features, or use the precision auto");
}
