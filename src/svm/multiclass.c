#include "svm/multiclass.h"

#include "core/vector.h"

#include <stdlib.h>

plssvm_status expansion_create(const training_set *set, int64_t vectors, expansion *result) {
    const int64_t count = vectors * set->width;
    result->ranges = calloc((size_t)set->classes.range_count, sizeof(span));
    result->coefficients = calloc((size_t)count + 1, sizeof(double));
    result->biases = calloc((size_t)set->scores + 1, sizeof(double));
    const bool has_all = result->ranges && result->coefficients && result->biases;
    return has_all ? PLSSVM_OK : OUT_OF_MEMORY(set->pool.monitor, count * REAL_DOUBLE);
}

void expansion_free(expansion *result) {
    csr_free(&result->vectors);
    free(result->ranges);
    free(result->coefficients);
    free(result->biases);
    *result = (expansion){0};
}

row_subset vectors_of_system(const training_set *set, const expansion *result,
                             const linear_system *system) {
    const span last = result->ranges[set->classes.range_count - 1];
    row_subset vectors = system->rows;
    vectors.size = 0;
    for (int i = 0; i < vectors.count; i++) {
        vectors.ranges[i] = vectors.count == 1 ? (span){0, last.first + last.count}
                                               : result->ranges[vectors.classes[i]];
        vectors.size += vectors.ranges[i].count;
    }
    return vectors;
}

plssvm_status expansion_store(const training_set *set, expansion *result,
                              const linear_system *system, int64_t column, const double *alpha,
                              double bias) {
    const row_subset vectors = vectors_of_system(set, result, system);
    result->biases[system->number + column] = bias;
    for (int64_t i = 0; i < vectors.size; i++)
        result->coefficients[subset_row(&vectors, i) * set->width +
                             coefficient_column(system, column, i >= vectors.ranges[0].count)] =
            alpha[i];
    if (isfinite(bias) && all_finite(vectors.size, alpha))
        return PLSSVM_OK;
    return FAIL(set->pool.monitor, PLSSVM_ERROR_NUMERICAL,
                "a coefficient overflows; scale the targets, or lower the cost");
}

static bool any_nonzero(int64_t count, const double *values) {
    for (int64_t i = 0; i < count; i++)
        if (values[i] != 0)
            return true;
    return false;
}

plssvm_status expansion_keep_used_rows(const training_set *set, expansion *result) {
    const int64_t width = set->width;
    pool pool = {.monitor = set->pool.monitor};
    int64_t *used = TAKE(&pool, int64_t, set->classes.rows);
    TRY(pool.status);
    int64_t count = 0;
    for (int64_t c = 0; c < set->classes.range_count; c++) {
        const span rows = set->classes.ranges[c];
        const int64_t first = count;
        for (int64_t row = rows.first; row < rows.first + rows.count; row++)
            if (any_nonzero(width, result->coefficients + row * width)) {
                memmove(result->coefficients + count * width, result->coefficients + row * width,
                        (size_t)width * sizeof(double));
                used[count++] = row;
            }
        result->ranges[c] = (span){first, count - first};
    }
    double *shrunk =
        memory_resize(pool.monitor, result->coefficients, count * width, sizeof *shrunk);
    result->coefficients = shrunk ? shrunk : result->coefficients;
    const plssvm_status status =
        shrunk ? kernel_matrix_select(&set->kernel, used, count, &result->vectors)
               : PLSSVM_ERROR_MEMORY;
    pool_free(&pool);
    return status;
}

plssvm_status build_model(const training_set *set, expansion *result, plssvm_model **built) {
    const row_classes *classes = &set->classes;
    TRY(model_create(set->pool.monitor, classes->count, set->params->options.multiclass, built));
    plssvm_model *model = *built;
    model_set_kernel(model, &set->params->options);
    copy_vector(classes->count, classes->labels, model->labels);
    memcpy(model->groups, result->ranges, (size_t)classes->range_count * sizeof(span));
    for (int64_t score = 0; score < set->scores; score++)
        model->rho[score] = 0 - result->biases[score]; /* which makes no negative zero */
    model->vectors = result->vectors;
    model->info.vectors = model->vectors.rows;
    model->coefficients = result->coefficients;
    result->vectors = (csr){0};
    result->coefficients = NULL;
    TRY(name_classes(set->pool.monitor, set->params->dataset, classes, &model->names));
    model->info.names = (const char *const *)model->names.names;
    return PLSSVM_OK;
}
