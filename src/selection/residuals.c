/* Each training row's residual, had it been left out. */
#include "selection/groups.h"
#include "selection/held_out.h"
#include "selection/huber_threshold.h"
#include "svm/posterior.h"
#include "svm/scaling.h"
#include "svm/training_set.h"

enum { FOLDS = 10 };

/* The residual of a margin of -1, which a model of the other classes alone would give. */
static const double LOST_CLASS = 2;

/* The rows of one system, and for each the first column of its held-out scores that it gives. */
typedef struct system_rows {
    int64_t *list;
    int64_t *columns;
    int64_t count;
} system_rows;

static void add_range(const held_out_scores *held, span range, int64_t column, system_rows *rows) {
    for (int64_t i = range.first; i < range.first + range.count; i++) {
        rows->columns[rows->count] = column;
        rows->list[rows->count++] = held->classes.order[i];
    }
}

/* Sets the scores of one system's rows, unless it proves too ill-conditioned. */
static plssvm_status leave_out_exactly(const train_params *params, held_out_scores *held,
                                       system_rows rows, bool *sound) {
    const int64_t sides = held->pairs ? 1 : held->width;
    pool pool = {.monitor = &params->context->monitor};
    double *costs = TAKE(&pool, double, rows.count);
    double *targets = TAKE(&pool, double, rows.count *sides);
    csr basis = {0};
    posterior process = {0};
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    for (int64_t i = 0; i < rows.count; i++) {
        costs[i] = params->options.cost * params->weights[rows.list[i]];
        for (int64_t side = 0; side < sides; side++)
            targets[i + side * rows.count] =
                held_out_target(held, rows.list[i], rows.columns[i] + side);
    }
    TRY_OR_CLEAN(
        csr_select(pool.monitor, 1, &params->dataset->rows, rows.list, rows.count, &basis));
    TRY_OR_CLEAN(posterior_create(params->context, KERNEL_PARAMS(&params->options), &basis, costs,
                                  &process));
    if (!(*sound = process.sound))
        goto cleanup;
    TRY_OR_CLEAN(posterior_leave_one_out(params->context, &process, sides, targets));
    for (int64_t i = 0; i < rows.count; i++) {
        const int64_t row = rows.list[i];
        held->scored[row] = true;
        for (int64_t side = 0, column = rows.columns[i]; side < sides; side++, column++)
            held->scores[row * held->width + column] =
                held_out_target(held, row, column) - targets[i + side * rows.count];
    }
cleanup:
    pool_free(&process.pool);
    csr_free(&basis);
    pool_free(&pool);
    return status;
}

static plssvm_status leave_out_all(const train_params *scaled, held_out_scores *held, pool *pool,
                                   bool *sound) {
    const row_classes *classes = &held->classes;
    system_rows rows = {TAKE(pool, int64_t, LARGEST_BASIS), TAKE(pool, int64_t, LARGEST_BASIS), 0};
    TRY(pool->status);
    if (!held->pairs) {
        add_range(held, (span){0, classes->rows}, 0, &rows);
        return leave_out_exactly(scaled, held, rows, sound);
    }
    for (int64_t a = 0; a < classes->count; a++)
        for (int64_t b = a + 1; *sound && b < classes->count; b++) {
            rows.count = 0;
            add_range(held, classes->ranges[a], b - 1, &rows);
            add_range(held, classes->ranges[b], a, &rows);
            TRY(leave_out_exactly(scaled, held, rows, sound));
        }
    return PLSSVM_OK;
}

/* Why the closed form does not hold; or NULL. */
static const char *obstacle(const train_params *params, const held_out_scores *held) {
    const row_classes *classes = &held->classes;
    int64_t largest[2] = {held->pairs ? 0 : classes->rows, 0};
    for (int64_t c = 0; held->pairs && c < classes->count; c++) {
        largest[1] = larger(largest[1], smaller(largest[0], classes->ranges[c].count));
        largest[0] = larger(largest[0], classes->ranges[c].count);
    }
    return params->options.ordered                               ? "the rows are ordered"
           : groups_taking_part(params) < classes->rows          ? "the rows come in groups"
           : params->options.loss != PLSSVM_LOSS_SQUARED         ? "the loss is not the squared one"
           : asks_for_landmarks(&params->options, classes->rows) ? "there are landmarks"
           : !has_posterior(KERNEL_PARAMS(&params->options))     ? "the kernel need not be definite"
           : largest[0] + largest[1] > LARGEST_BASIS             ? "a system has over 4096 rows"
                                                                 : NULL;
}

static plssvm_status score_rows(train_params *params, held_out_scores *held, pool *pool) {
    TRY(find_groups(params));
    if (groups_taking_part(params) < 2)
        return FAIL(pool->monitor, PLSSVM_ERROR_DATA,
                    "%s has no second row or group to predict the first from",
                    params->dataset->name);
    TRY(held_out_start(pool, params, held));
    const char *reason = obstacle(params, held);
    bool sound = !reason;
    if (sound) {
        scaled_params scaled;
        plssvm_status status = scale_params(params, &scaled);
        if (status == PLSSVM_OK)
            status = leave_out_all(&scaled.params, held, pool, &sound);
        scaled_params_free(&scaled);
        TRY(status);
    }
    if (sound)
        return PLSSVM_OK;
    monitor_warn(pool->monitor, "the residuals are those of %d folds, since %s", FOLDS,
                 reason ? reason : "a system is ill-conditioned");
    TRY(resolve_huber_threshold(params));
    return for_each_fold(params, FOLDS, true, held_out_add, held);
}

/* In one-vs-all, a margin is half the lead over another class's score. */
static double residual_of_class(const held_out_scores *held, int64_t row) {
    const double *scores = held->scores + row * held->width;
    const int64_t own = held->class_of_row[row];
    double least = INFINITY;
    for (int64_t column = 0; column < held->width; column++)
        if (held->pairs || column != own)
            least = fmin(least, held->pairs ? held_out_target(held, row, column) * scores[column]
                                            : (scores[own] - scores[column]) / 2);
    return 1 - least;
}

plssvm_status plssvm_residuals(plssvm_context *context, const plssvm_dataset *dataset,
                               const plssvm_train_options *options, double *residuals) {
    BEGIN_CALL(context, dataset && residuals);
    const int64_t targets = target_count(dataset);
    pool pool = {.monitor = &context->monitor};
    train_params params;
    held_out_scores held;
    plssvm_status status;
    TRY_OR_CLEAN(params_create(context, dataset, options, &params));
    params.advises = false;
    TRY_OR_CLEAN(score_rows(&params, &held, &pool));
    for (int64_t i = 0; i < dataset->rows.rows * targets; i++) {
        const int64_t row = i / targets;
        /* No fold can predict a class that it lacks. */
        const bool lost = held.class_of_row[row] >= 0 && !params.options.ordered;
        residuals[i] = !held.scored[row] ? (lost ? LOST_CLASS : NAN)
                       : held.classes.count > 0
                           ? residual_of_class(&held, row)
                           : held_out_residual(&held, row, i % targets) *
                                 (params.multilabel ? params_target(&params, row, i % targets) : 1);
    }
cleanup:
    pool_free(&pool);
    params_free(&params);
    return status;
}
