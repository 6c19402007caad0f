#include "svm/scorer.h"

#include "core/vector.h"
#include "parallel/distributed_product.h"

/* Whether the scorer reads the prepared model's copy of the vectors, as a single CPU can. */
static bool borrows_vectors(const scorer *scorer) {
    return scorer->packing.device->host_memory && !scorer->packing.group;
}

static plssvm_status load_vectors(scorer *scorer) {
    if (scorer->vectors.values)
        return PLSSVM_OK;
    return borrows_vectors(scorer)
               ? prepared_model_host_vectors(scorer->prepared, &scorer->packing, &scorer->vectors)
               : pack_vectors(&scorer->packing, &scorer->prepared->model->vectors,
                              &scorer->vectors);
}

/* Each class is one block of the product. Its columns of coefficients add to its pairs' scores. */
static plssvm_status plan_product(pool *pool, const scorer *scorer, const device_rows *rows,
                                  product_plan *plan) {
    const plssvm_model *model = scorer->prepared->model;
    product_block *blocks = TAKE(pool, product_block, model->group_count);
    product_term *terms = TAKE(pool, product_term, model->group_count * model->width);
    TRY(pool->status);
    for (int64_t index = 0; index < model->group_count; index++) {
        const span group = model->groups[index];
        blocks[index] =
            (product_block){{0, rows->count}, group, {index * model->width, model->width}};
        for (int64_t column = 0; column < model->width; column++)
            terms[index * model->width + column] = (product_term){
                .row_offset = score_of_column(model, index, column) * rows->count,
                .column_offset = group.first * model->width + column * group.count,
            };
    }
    *plan = (product_plan){
        .kernel = scorer->packing.kernel,
        .left = rows,
        .right = &scorer->vectors,
        .blocks = blocks,
        .block_count = model->group_count,
        .terms = terms,
        .term_count = model->group_count * model->width,
        .in_length = model->vectors.rows * model->width,
        .out_length = model->info.scores * rows->count,
    };
    return PLSSVM_OK;
}

static plssvm_status sum_in_order(const scorer *scorer, const double *coefficients,
                                  listed_rows listed, double *sums) {
    const prepared_model *prepared = scorer->prepared;
    pool pool = {.monitor = scorer->packing.device->monitor};
    device_rows rows;
    product_plan plan;
    plssvm_status status;
    TRY_OR_CLEAN(pack_rows(&scorer->packing, listed.rows, listed.list, listed.count, &rows));
    TRY_OR_CLEAN(plan_product(&pool, scorer, &rows, &plan));
    if (prepared->reach > 0) {
        const span all = {0, listed.count};
        row_forest forest;
        TRY_OR_CLEAN(row_forest_build(&pool, &prepared->space, listed, &all, 1, &forest));
        TRY_OR_CLEAN(skip_far_tiles(&pool, &prepared->space, prepared->reach, &forest,
                                    &prepared->forest, &plan));
    }
    TRY_OR_CLEAN(distributed_product_once(scorer->packing.group, scorer->packing.device, &plan,
                                          coefficients, sums));
cleanup:
    packing_free_rows(&scorer->packing, &rows);
    pool_free(&pool);
    return status;
}

static plssvm_status sum_sorted_in_space(const scorer *scorer, const double *coefficients,
                                         listed_rows listed, double *sums) {
    const int64_t count = listed.count;
    const int64_t scores = scorer->prepared->model->info.scores;
    const device *device = scorer->packing.device;
    pool pool = {.monitor = device->monitor};
    int64_t *places = TAKE(&pool, int64_t, count);
    int64_t *sorted = TAKE(&pool, int64_t, count);
    double *copy = TAKE(&pool, double, count);
    point_set points;
    plssvm_status status;
    TRY_OR_CLEAN(points_of_rows(&pool, &scorer->prepared->space, listed, &points));
    for (int64_t i = 0; i < count; i++)
        places[i] = i;
    TRY_OR_CLEAN(sort_points(pool.monitor, device->threads, points, LEAF_ROWS, places));
    for (int64_t i = 0; i < count; i++)
        sorted[i] = listed.list[places[i]];
    TRY_OR_CLEAN(
        sum_in_order(scorer, coefficients, (listed_rows){listed.rows, sorted, count}, sums));
    for (int64_t score = 0; score < scores; score++) {
        copy_vector(count, sums + score * count, copy);
        for (int64_t i = 0; i < count; i++)
            sums[score * count + places[i]] = copy[i];
    }
cleanup:
    pool_free(&pool);
    return status;
}

plssvm_status scorer_sum(scorer *scorer, const double *coefficients, const csr *source,
                         const int64_t *list, int64_t count, double *sums) {
    TRY(load_vectors(scorer));
    return (scorer->prepared->reach > 0 ? sum_sorted_in_space : sum_in_order)(
        scorer, coefficients, (listed_rows){source, list, count}, sums);
}

plssvm_status scorer_run(scorer *scorer, const csr *source, const int64_t *list, int64_t count,
                         double *scores) {
    const plssvm_model *model = scorer->prepared->model;
    TRY(scorer_sum(scorer, scorer->prepared->coefficients, source, list, count, scores));
    for (int64_t score = 0; score < model->info.scores; score++)
        for (int64_t i = 0; i < count; i++)
            scores[score * count + i] -= model->rho[score];
    return PLSSVM_OK;
}

void scorer_free(scorer *scorer) {
    if (scorer->vectors.values && !borrows_vectors(scorer))
        packing_free_rows(&scorer->packing, &scorer->vectors);
}
