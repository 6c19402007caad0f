#include "svm/multiclass.h"

#include "core/sort.h"
#include "core/vector.h"
#include "solve/loss.h"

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
    support_free(&result->support);
    *result = (expansion){0};
}

plssvm_status expansion_of_all_rows(const training_set *set, expansion *result) {
    TRY(expansion_create(set, set->classes.rows, result));
    memcpy(result->ranges, set->classes.ranges, (size_t)set->classes.range_count * sizeof(span));
    return PLSSVM_OK;
}

plssvm_status expansion_set_support(const training_set *set, const int64_t *list, int64_t count,
                                    expansion *result) {
    int64_t *rows = memory_resize(set->pool.monitor, NULL, count, sizeof *rows);
    if (!rows)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        rows[i] = set->classes.order[list ? list[i] : i];
    result->support = (support){count, .rows = rows};
    return PLSSVM_OK;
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
                "a coefficient overflows; scale the targets, or lower %s",
                cost_name(set->pool.monitor));
}

static bool any_nonzero(int64_t count, const double *values) {
    for (int64_t i = 0; i < count; i++)
        if (values[i] != 0)
            return true;
    return false;
}

/* Lists the rows of K that become vectors, and sets the ranges. Both row numbers fit in 31 bits, so
 * a class's are sorted with that of the data set above that of K. */
static plssvm_status list_vectors(const training_set *set, expansion *result, int64_t *list,
                                  int64_t *count) {
    const bool keeps_all = !loss_is_sparse(set->params->options.loss);
    *count = 0;
    for (int64_t c = 0; c < set->classes.range_count; c++) {
        const span rows = set->classes.ranges[c];
        const int64_t first = *count;
        for (int64_t row = rows.first; row < rows.first + rows.count; row++)
            if (keeps_all || any_nonzero(set->width, result->coefficients + row * set->width))
                list[(*count)++] = set->classes.order[row] << 32 | row;
        result->ranges[c] = (span){first, *count - first};
        if (kernel_is_narrow(&set->kernel))
            TRY(sort_items(set->pool.monitor, list + first, *count - first, sizeof *list,
                           compare_integers));
    }
    for (int64_t i = 0; i < *count; i++)
        list[i] &= MAX_ROWS;
    return PLSSVM_OK;
}

static plssvm_status select_coefficients(const training_set *set, const int64_t *list,
                                         int64_t count, expansion *result) {
    const int64_t width = set->width;
    double *selected = memory_resize(set->pool.monitor, NULL, count * width, sizeof *selected);
    if (!selected)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        copy_vector(width, result->coefficients + list[i] * width, selected + i * width);
    free(result->coefficients);
    result->coefficients = selected;
    return PLSSVM_OK;
}

plssvm_status expansion_select_rows(const training_set *set, expansion *result) {
    pool pool = {.monitor = set->pool.monitor};
    int64_t *list = TAKE(&pool, int64_t, set->classes.rows);
    int64_t count;
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    TRY_OR_CLEAN(list_vectors(set, result, list, &count));
    if (count < set->classes.rows || kernel_is_narrow(&set->kernel))
        TRY_OR_CLEAN(select_coefficients(set, list, count, result));
    TRY_OR_CLEAN(expansion_set_support(set, list, count, result));
    if (!kernel_is_linear(set->params->options.kernel))
        status = kernel_matrix_select(&set->kernel, list, count, &result->vectors);
cleanup:
    pool_free(&pool);
    return status;
}

plssvm_status build_model(const training_set *set, expansion *result, plssvm_model **built) {
    const row_classes *classes = &set->classes;
    const plssvm_task task =
        set->params->multilabel ? PLSSVM_TASK_MULTILABEL : PLSSVM_TASK_REGRESSION;
    TRY(classes->count > 0 ? model_create(set->pool.monitor, classes->count,
                                          set->params->options.multiclass, built)
                           : model_for_targets(set->pool.monitor, task, set->scores, built));
    plssvm_model *model = *built;
    model_set_kernel(model, &set->params->options);
    copy_vector(classes->count, classes->labels, model->labels);
    memcpy(model->groups, result->ranges, (size_t)classes->range_count * sizeof(span));
    for (int64_t score = 0; score < set->scores; score++)
        model->rho[score] = 0 - result->biases[score]; /* which makes no negative zero */
    model->vectors = result->vectors;
    model->info.vectors = model->vectors.rows;
    model->coefficients = result->coefficients;
    model->support = result->support;
    result->support = (support){0};
    result->vectors = (csr){0};
    result->coefficients = NULL;
    TRY(name_classes(set->pool.monitor, set->params->dataset, classes, &model->names));
    model->info.names = (const char *const *)model->names.names;
    return PLSSVM_OK;
}
