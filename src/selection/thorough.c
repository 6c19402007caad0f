#include "selection/thorough.h"

#include "core/sort.h"
#include "core/vector.h"
#include "selection/gradients.h"
#include "selection/neighbours.h"

/* Rounds of new scales, and the trials of gamma and the cost after each change. */
enum { FIRST_ROUNDS = 4, LATER_ROUNDS = 2, CLIMB_TRIALS = 8, KERNEL_TRIALS = 10, FINAL_TRIALS = 4 };

/* In standard errors: what one round must gain on another, and the best on the plain search. That
 * one is the best of many trials, so luck alone gives it about one. */
static const double ROUND_NOISE = 0;
static const double FINAL_NOISE = 2;

typedef struct thorough {
    validator *validator;
    column_list columns;
    double *variances; /* by column */
    double *squares;   /* a workspace, likewise */
    const fold_scales *first_scales;
} thorough;

bool suits_thorough_search(plssvm_kernel kernel) {
    const kernel_descriptor *descriptor = kernel_describe(kernel);
    return (descriptor->traits & RADIAL) && descriptor->metric == METRIC_SQUARES;
}

static plssvm_status measure_features(thorough *job) {
    const train_params *params = &job->validator->params;
    const csr *rows = &params->dataset->rows;
    const row_classes *taking_part = &job->validator->held.classes;
    pool *pool = &job->validator->pool;
    TRY(columns_of_rows(pool, rows, &job->columns));
    job->variances = TAKE(pool, double, job->columns.count);
    job->squares = TAKE(pool, double, job->columns.count);
    TRY(pool->status);
    scaler standard = {0};
    plssvm_status status;
    TRY_OR_CLEAN(scaler_start(pool->monitor, &standard, job->columns.indices, job->columns.count));
    TRY_OR_CLEAN(
        scaler_fit(pool->monitor, &standard, (scaling_rule){.kind = PLSSVM_SCALING_STANDARD}, rows,
                   (weighted_rows){taking_part->order, taking_part->rows, params->weights}));
    for (int64_t column = 0; column < job->columns.count; column++)
        job->variances[column] =
            standard.scalings[column].gain > 0 ? pow(standard.scalings[column].gain, -2) : 0;
cleanup:
    scaler_free(&standard);
    return status;
}

/* Takes the roots of the workspace, times what keeps the rows' total variance, and so gamma's
 * meaning. */
static void set_scales(const thorough *job, plssvm_feature_scale *scales) {
    const int64_t count = job->columns.count;
    const double factor = sum(count, job->variances) / dot(count, job->variances, job->squares);
    const bool usable = isnormal(factor) && all_finite(count, job->squares);
    for (int64_t column = 0; column < count; column++)
        scales[column] = (plssvm_feature_scale){
            job->columns.indices[column], usable ? sqrt(factor) * sqrt(job->squares[column]) : 1};
}

static plssvm_status learn_scales(thorough *job, setting from, const fold_scales **result) {
    validator *validator = job->validator;
    const int64_t count = job->columns.count;
    fold_scales *learnt = TAKE(&validator->pool, fold_scales, 1);
    plssvm_feature_scale *scales =
        TAKE(&validator->pool, plssvm_feature_scale, count * validator->used_folds);
    TRY(validator->pool.status);
    *learnt = (fold_scales){count, scales};
    *result = learnt;
    for (int64_t index = 0; index < validator->used_folds; index++) {
        fold fold;
        plssvm_status status = validator_train(validator, from, index, &fold);
        if (status == PLSSVM_OK)
            status = mean_squared_gradients(validator->params.context, fold.model, &job->columns,
                                            validator->judge->spreads, job->squares);
        fold_free(&fold);
        TRY(status);
        for (int64_t column = 0; from.scales && column < count; column++)
            job->squares[column] *= pow(from.scales->scales[index * count + column].scale, 2);
        set_scales(job, scales + index * count);
    }
    job->first_scales = job->first_scales ? job->first_scales : learnt;
    return PLSSVM_OK;
}

static plssvm_status try_and_climb(const thorough *job, setting start, int trials,
                                   const trial **result) {
    TRY(validator_try(job->validator, start, result));
    return validator_climb(job->validator, trials, result);
}

/* Each round starts from the last, and they end once one gains nothing. */
static plssvm_status improve_scales(thorough *job, int rounds, const trial **best) {
    for (int round = 0; round < rounds; round++) {
        setting next = (*best)->setting;
        const trial *tried;
        TRY(learn_scales(job, (*best)->setting, &next.scales));
        TRY(try_and_climb(job, next, CLIMB_TRIALS, &tried));
        if (!trial_beats(job->validator, tried, *best, ROUND_NOISE))
            break;
        *best = tried;
    }
    return PLSSVM_OK;
}

/* A rougher kernel does best with a longer length scale. So each starts from the last one's best.
 */
static plssvm_status improve_kernel(const thorough *job, const trial **best) {
    static const plssvm_kernel kernels[] = {PLSSVM_KERNEL_MATERN52, PLSSVM_KERNEL_MATERN32,
                                            PLSSVM_KERNEL_EXPONENTIAL};
    const trial *tried = *best;
    for (int i = 0; i < LENGTH(kernels); i++) {
        setting next = tried->setting;
        next.kernel = kernels[i];
        next.point.gamma -= next.point.gamma > 0 && i > 0;
        TRY(try_and_climb(job, next, KERNEL_TRIALS, &tried));
        if (trial_beats(job->validator, *best, tried, FINAL_NOISE))
            break;
        *best = trial_beats(job->validator, tried, *best, ROUND_NOISE) ? tried : *best;
    }
    return PLSSVM_OK;
}

static int compare_importances(const void *a, const void *b) {
    const plssvm_feature_scale *left = a;
    const plssvm_feature_scale *right = b;
    return left->scale != right->scale ? compare_doubles(&right->scale, &left->scale)
                                       : compare_integers(&left->index, &right->index);
}

/* The folds' scales are pooled by their mean squares. */
static plssvm_status report(const thorough *job, pool *pool, thorough_result *result) {
    const int64_t count = result->count = job->columns.count;
    const fold_scales *adopted = result->best->setting.scales;
    const fold_scales *learnt = adopted ? adopted : job->first_scales;
    plssvm_feature_scale *scales = TAKE(pool, plssvm_feature_scale, count);
    result->importances = TAKE(pool, plssvm_feature_scale, count);
    TRY(pool->status);
    memset(job->squares, 0, (size_t)count * sizeof(double));
    for (int64_t i = 0; i < count * job->validator->used_folds; i++)
        job->squares[i % count] += pow(learnt->scales[i].scale, 2);
    set_scales(job, scales);
    result->scales = adopted ? scales : NULL;
    const double total = sum(count, job->variances);
    for (int64_t column = 0; column < count; column++)
        result->importances[column] = (plssvm_feature_scale){
            scales[column].index,
            total > 0 ? pow(scales[column].scale, 2) * job->variances[column] / total : 0};
    return sort_items(pool->monitor, result->importances, count, sizeof *result->importances,
                      compare_importances);
}

plssvm_status search_thoroughly(validator *validator, const trial *plain, pool *pool,
                                thorough_result *result) {
    thorough job = {.validator = validator};
    const trial *best = plain;
    TRY(measure_features(&job));
    setting start = plain->setting;
    start.sampled =
        validator->folds.pooled && rows_taking_part(&validator->params) > 2 * (int64_t)SAMPLED_ROWS;
    TRY(validator_try(validator, start, &best));
    TRY(improve_scales(&job, FIRST_ROUNDS, &best));
    if (plain->setting.kernel == PLSSVM_KERNEL_RBF)
        TRY(improve_kernel(&job, &best));
    if (best->setting.kernel != plain->setting.kernel)
        TRY(improve_scales(&job, LATER_ROUNDS, &best));
    if (start.sampled) {
        setting found = best->setting;
        found.sampled = false;
        TRY(try_and_climb(&job, found, FINAL_TRIALS, &best));
    }
    result->best = trial_beats(validator, best, plain, FINAL_NOISE) ? best : plain;
    return report(&job, pool, result);
}
