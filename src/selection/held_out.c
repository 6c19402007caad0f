#include "selection/held_out.h"

#include "svm/predictor.h"

#include <string.h>

double held_out_target(const held_out_scores *held, int64_t row, int64_t column) {
    if (held->classes.count == 0)
        return params_target(held->params, row, column);
    const int64_t c = held->class_of_row[row];
    return (held->pairs ? column >= c : column == c) ? 1 : -1;
}

plssvm_status held_out_start(pool *pool, const train_params *params, held_out_scores *held) {
    const int64_t rows = params->dataset->rows.rows;
    *held = (held_out_scores){.params = params};
    const row_classes *classes = &held->classes;
    TRY(params_sort_rows(params, pool, &held->classes));
    held->pairs = classes->count == 1 ||
                  (classes->count > 0 && params->options.multiclass != PLSSVM_SCHEME_ONE_VS_ALL);
    held->width = classes->count > 0 ? classes->count - held->pairs : target_count(params->dataset);
    held->class_of_row = TAKE(pool, int64_t, rows);
    held->scores = TAKE(pool, double, rows * held->width);
    held->scored = TAKE(pool, bool, rows);
    held->in_fold = TAKE(pool, int64_t, classes->count);
    TRY(pool->status);
    for (int64_t row = 0; row < rows; row++)
        held->class_of_row[row] = -1;
    for (int64_t c = 0; c < classes->range_count; c++)
        for (int64_t i = 0; i < classes->ranges[c].count; i++) {
            const int64_t row = classes->order[classes->ranges[c].first + i];
            held->class_of_row[row] = c;
            for (int64_t column = 0; column < held->width; column++)
                held->scores[row * held->width + column] = held_out_target(held, row, column);
        }
    return PLSSVM_OK;
}

static void take_scores(void *shared, int64_t position, const double *scores) {
    const held_out_scores *held = shared;
    const int64_t classes = held->fold->model->info.classes;
    const int64_t row = held->fold->rows[position];
    const int64_t c = held->class_of_row[row];
    double *kept = held->scores + row * held->width;
    if (c < 0 || (classes > 0 && held->in_fold[c] < 0))
        return;
    held->scored[row] = true;
    if (classes == 0)
        memcpy(kept, scores, (size_t)held->width * sizeof *kept);
    for (int64_t column = 0; classes > 0 && column < held->width; column++) {
        const int64_t other = column + (held->pairs && column >= c);
        const int64_t a = held->in_fold[smaller(c, other)];
        const int64_t b = held->in_fold[larger(c, other)];
        if (held->in_fold[other] < 0)
            continue;
        kept[column] = !held->pairs ? scores[held->in_fold[other]]
                       : a < b      ? scores[pair_index(classes, a, b)]
                                    : -scores[pair_index(classes, b, a)];
    }
}

plssvm_status held_out_add(void *shared, fold *fold) {
    held_out_scores *held = shared;
    held->fold = fold;
    for (int64_t c = 0; c < held->classes.count; c++)
        held->in_fold[c] = model_class_of(&fold->model->info, held->classes.labels[c]);
    const prediction_request request = {
        .precision = held->params->options.precision, .take_scores = take_scores, .shared = held};
    return predict_rows(held->params->context, fold->model, fold->held_out, &request);
}
