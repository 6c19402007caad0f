#include "precondition/common_factor.h"

#include "core/cholesky.h"
#include "core/vector.h"

/* Each class and each pair keeps a square of the rank's size, so the classes must be few. A class
 * with fewer rows is factored quickly enough for each of its pairs. */
enum { MOST_CLASSES = 12, FEWEST_ROWS = 4096 };

bool common_factor_suits(const kernel_matrix *kernel, const vector_layout *layout) {
    const int64_t classes = layout->class_count;
    int64_t largest = 0;
    for (int64_t c = 0; c < classes; c++)
        largest = larger(largest, layout->classes[c].count);
    return classes > 2 && classes <= MOST_CLASSES && largest >= FEWEST_ROWS &&
           3 * largest > 2 * kernel->size && layout->length > 2 * kernel->size &&
           kernel_is_definite(&kernel->space) && !kernel_is_narrow(kernel) &&
           !factor_group(kernel, kernel->size);
}

static matrix rows_of(const common_factor *common, span rows) {
    const matrix all = distributed_matrix_local(&common->whole.factor.columns);
    return matrix_part(&all, rows, (span){0, all.columns});
}

plssvm_status common_factor_start(common_factor *common, const kernel_matrix *kernel,
                                  real_type type, const vector_layout *layout, const double *costs,
                                  uint64_t seed, rank_budget budget, double reduction) {
    device *device = kernel->device;
    pool *pool = &common->pool;
    pool->monitor = kernel->monitor;
    int64_t *rows = TAKE(pool, int64_t, kernel->size);
    factor *factor = &common->whole.factor;
    *factor = (struct factor){kernel,
                              type,
                              kernel->size,
                              rows,
                              costs,
                              TAKE(pool, double, kernel->size),
                              random_stream_of(seed, 0),
                              .only_preconditions = true};
    common->whole.inverse_diagonal = TAKE(pool, double, kernel->size);
    TRY(pool->status);
    for (int64_t row = 0; row < kernel->size; row++)
        rows[row] = row;
    factor_start(factor);
    budget.vectors = (double)layout->length / (double)kernel->size;
    /* The budget counts one square beside F. The rank is at most the one at which all the others
     * would fit in half of the memory. */
    const double squares = (double)(layout->class_count + layout->count);
    const double most_rank = sqrt(budget.bytes / 2 / squares / REAL_DOUBLE);
    budget.bytes = fmin(budget.bytes / 2, most_rank * (double)kernel->size * (double)type);
    TRY(rank_choose(factor, &budget, reduction, &common->iterations));
    const int64_t entries = common_factor_rank(common) * common_factor_rank(common);
    common->squares = TAKE(pool, double, layout->class_count *entries);
    TRY(pool->status);
    const real_type sums = woodbury_set_diagonal(&common->whole);
    for (int64_t c = 0; entries > 0 && c < layout->class_count; c++) {
        const matrix part = rows_of(common, layout->classes[c]);
        TRY(device->ops->gram(device, &part, false,
                              common->whole.inverse_diagonal + layout->classes[c].first, sums,
                              common->squares + c * entries));
    }
    return PLSSVM_OK;
}

plssvm_status common_factor_capacitance(const common_factor *common, const row_subset *pair,
                                        double *capacitance, bool *definite) {
    const device *device = common->whole.factor.kernel->device;
    const int64_t rank = common_factor_rank(common);
    const double *first = common->squares + pair->classes[0] * rank * rank;
    const double *second = common->squares + pair->classes[1] * rank * rank;
    for (int64_t j = 0; j < rank; j++)
        for (int64_t i = j; i < rank; i++)
            capacitance[i + j * rank] = (i == j) + first[i + j * rank] + second[i + j * rank];
    return cholesky_factor(device->monitor, device->threads, rank, capacitance, definite);
}

plssvm_status common_factor_apply(const common_factor *common, const row_subset *pair,
                                  const double *capacitance, const double *in, double *out,
                                  double *workspace) {
    device *device = common->whole.factor.kernel->device;
    const double *inverse_diagonal = common->whole.inverse_diagonal;
    const int64_t rank = common_factor_rank(common);
    const matrix parts[] = {rows_of(common, pair->ranges[0]), rows_of(common, pair->ranges[1])};
    for (int64_t i = 0; i < pair->size; i++)
        out[i] = inverse_diagonal[subset_row(pair, i)] * in[i];
    for (int i = 0; i < 2; i++)
        TRY(device->ops->matrix_vector(device, &parts[i], true, out + i * parts[0].rows,
                                       workspace + i * rank));
    add_scaled(rank, 1, workspace + rank, workspace);
    cholesky_solve(rank, capacitance, workspace);
    for (int i = 0; i < 2; i++)
        TRY(device->ops->matrix_vector(device, &parts[i], false, workspace,
                                       out + i * parts[0].rows));
    for (int64_t i = 0; i < pair->size; i++)
        out[i] = inverse_diagonal[subset_row(pair, i)] * (in[i] - out[i]);
    return PLSSVM_OK;
}

void common_factor_free(common_factor *common) {
    woodbury_free(&common->whole);
    pool_free(&common->pool);
}
