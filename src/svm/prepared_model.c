#include "svm/prepared_model.h"

#include "core/vector.h"
#include "parallel/replicated_rows.h"

#include <stdlib.h>

/* The error allowed in a radial kernel's value in double. Only the vectors' norms matter for it,
 * because a row with a much larger norm has kernel values near zero. */
static const double ENTRY_ACCURACY = 1e-12;

static void transpose_coefficients(const plssvm_model *model, double *transposed) {
    for (int64_t index = 0; index < model->group_count; index++) {
        const span group = model->groups[index];
        const int64_t first = group.first * model->width;
        for (int64_t row = 0; row < group.count; row++)
            for (int64_t column = 0; column < model->width; column++)
                transposed[first + column * group.count + row] =
                    model->coefficients[first + row * model->width + column];
    }
}

static plssvm_status sort_vectors(int threads, prepared_model *prepared) {
    const plssvm_model *model = prepared->model;
    const int64_t count = model->vectors.rows;
    pool *pool = &prepared->pool;
    plssvm_model *sorted = &prepared->sorted;
    *sorted = *model;
    sorted->vectors = (csr){0};
    sorted->coefficients = TAKE(pool, double, count * model->width);
    int64_t *order = TAKE(pool, int64_t, count);
    TRY(pool->status);
    for (int64_t row = 0; row < count; row++)
        order[row] = row;
    TRY(sort_rows_in_space(&prepared->space, threads, &model->vectors, model->groups,
                           model->group_count, order));
    TRY(csr_select(pool->monitor, threads, &model->vectors, order, count, &sorted->vectors));
    for (int64_t row = 0; row < count; row++)
        copy_vector(model->width, model->coefficients + order[row] * model->width,
                    sorted->coefficients + row * model->width);
    for (int64_t i = 0; i < count * model->width; i++)
        prepared->most_skipped += SKIPPED_ENTRY * fabs(model->coefficients[i]);
    prepared->model = sorted;
    return row_forest_build(pool, &prepared->space, (listed_rows){&sorted->vectors, NULL, count},
                            model->groups, model->group_count, &prepared->forest);
}

static plssvm_status prepare(monitor *monitor, int threads, prepared_model *prepared) {
    const plssvm_model *model = prepared->model;
    feature_space *space = &prepared->space;
    pool *pool = &prepared->pool;
    TRY(feature_space_create(monitor, KERNEL_PARAMS(&model->info), &model->vectors, false, space));
    if (kernel_is_linear(model->info.kernel))
        TRY(linear_weights_find(pool, model, space, &prepared->weights));
    if (prepared->weights.values)
        return PLSSVM_OK;
    prepared->reach =
        narrow_reach(space, (listed_rows){&model->vectors, NULL, model->vectors.rows});
    if (prepared->reach > 0)
        TRY(sort_vectors(threads, prepared));
    model = prepared->model;
    prepared->norms = TAKE(pool, double, model->vectors.rows);
    prepared->coefficients = TAKE(pool, double, model->vectors.rows * model->width);
    TRY(pool->status);
    transpose_coefficients(model, prepared->coefficients);
    TRY(feature_space_norms(space, threads, &model->vectors, prepared->norms,
                            &prepared->largest_norm));
    return refuse_overflow(monitor, space, prepared->largest_norm);
}

plssvm_status prepared_model_create(monitor *monitor, int threads, const plssvm_model *model,
                                    prepared_model **result) {
    prepared_model *prepared = *result = malloc(sizeof *prepared);
    if (!prepared)
        return OUT_OF_MEMORY(monitor, sizeof *prepared);
    *prepared = (prepared_model){model, .lock = PTHREAD_MUTEX_INITIALIZER, .users = 1,
                                 .pool = {.monitor = monitor}};
    const plssvm_status status =
        model->info.scores > 0 ? prepare(monitor, threads, prepared) : PLSSVM_OK;
    prepared->pool.monitor = prepared->space.pool.monitor = NULL; /* it may outlive the context */
    return status;
}

prepared_model *prepared_model_retain(prepared_model *prepared) {
    pthread_mutex_lock(&prepared->lock);
    prepared->users++;
    pthread_mutex_unlock(&prepared->lock);
    return prepared;
}

void prepared_model_release(prepared_model *prepared) {
    if (!prepared)
        return;
    pthread_mutex_lock(&prepared->lock);
    const int64_t users = --prepared->users;
    pthread_mutex_unlock(&prepared->lock);
    if (users > 0)
        return;
    pthread_mutex_destroy(&prepared->lock);
    host_rows_free(&prepared->float_vectors);
    host_rows_free(&prepared->double_vectors);
    csr_free(&prepared->sorted.vectors);
    feature_space_free(&prepared->space);
    pool_free(&prepared->pool);
    free(prepared);
}

packing prepared_model_packing(const prepared_model *prepared, device *device,
                               const feature_space *space, real_type type) {
    return packing_choose(device, space, type, prepared->largest_norm, ENTRY_ACCURACY);
}

plssvm_status prepared_model_host_vectors(prepared_model *prepared, const packing *packing,
                                          device_rows *vectors) {
    device_rows *shared =
        packing->type == REAL_FLOAT ? &prepared->float_vectors : &prepared->double_vectors;
    pthread_mutex_lock(&prepared->lock);
    const plssvm_status status =
        shared->values ? PLSSVM_OK : pack_vectors(packing, &prepared->model->vectors, shared);
    *vectors = *shared;
    pthread_mutex_unlock(&prepared->lock);
    return status;
}
