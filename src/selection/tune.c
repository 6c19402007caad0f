/* The search for gamma and the cost, as the caller sees it. */
#include "selection/groups.h"
#include "selection/huber_threshold.h"
#include "selection/thorough.h"
#include "solve/indefinite.h"
#include "svm/diagnostics.h"
#include "svm/scaling.h"

#include <stdlib.h>

/* The new trials around the best finalist. Another loss may lie far from the grid's best. */
enum { CONFIRMING_TRIALS = 10, TRIALS_FOR_A_LOSS = 24 };

/* A search for one scaling of the rows. It must not move. */
typedef struct search {
    train_params unscaled;
    scaled_params scaled;
    judge judge;
    grid grid;
    validator validator;
    grid_point choice;
    const trial *confirmed; /* or NULL */
    pool pool;
} search;

typedef struct stored_tuning {
    plssvm_tuning result; /* first, so that the caller's pointer frees it all */
    double gammas[GAMMAS];
    double costs[CURVE_COSTS];
    double errors[GAMMAS * CURVE_COSTS];
    pool pool;
} stored_tuning;

static void search_free(search *search) {
    if (!search)
        return;
    pool_free(&search->validator.pool);
    grid_free(&search->grid);
    pool_free(&search->pool);
    scaled_params_free(&search->scaled);
    params_free(&search->unscaled);
    free(search);
}

static double error_of(const search *search) {
    return search->confirmed ? search->confirmed->verdict.error
                             : grid_verdict(&search->grid, GLOBAL_MAP, search->choice).error;
}

/* Huber's threshold is found once, at the first setting that is tried. */
static plssvm_status start_validator(search *search) {
    train_params params = search->scaled.params;
    params.advises = false;
    params.options.gamma = grid_gamma(&search->grid, search->choice);
    params.options.cost = grid_cost(&search->grid, search->choice);
    TRY(resolve_huber_threshold(&params));
    return validator_start(&params, &search->grid, &search->judge, &search->validator);
}

static plssvm_status try_point(search *search, grid_point point, const trial **result) {
    return validator_try(&search->validator,
                         (setting){search->unscaled.options.kernel, .point = point}, result);
}

/* The closed form is only a guide where it saw less than all of K, or another model than the one
 * that will be trained. */
static plssvm_status confirm(search *search) {
    const grid *grid = &search->grid;
    const plssvm_train_options *options = &search->unscaled.options;
    const grid_point local = grid_choice(grid, LOCAL_MAP);
    const bool faithful = grid_is_faithful(grid, search->choice);
    const double local_error = grid_verdict(grid, LOCAL_MAP, local).error;
    const bool has_rival = faithful
                               ? local_error < error_of(search) && !grid_is_faithful(grid, local)
                               : isfinite(local_error);
    const bool other_loss = options->loss != PLSSVM_LOSS_SQUARED;
    if (faithful && !has_rival && !other_loss && !options->ordered &&
        !asks_for_landmarks(options, grid->maps[GLOBAL_MAP].plan.all_rows))
        return PLSSVM_OK;
    TRY(start_validator(search));
    TRY(try_point(search, search->choice, &search->confirmed));
    const trial *rival = search->confirmed;
    if (has_rival)
        TRY(try_point(search, local, &rival));
    if (trial_beats(&search->validator, rival, search->confirmed, 0))
        search->confirmed = rival;
    TRY(validator_climb(&search->validator,
                        other_loss || options->ordered ? TRIALS_FOR_A_LOSS : CONFIRMING_TRIALS,
                        &search->confirmed));
    search->choice = search->confirmed->setting.point;
    return PLSSVM_OK;
}

/* Free the search after a failure too. */
static plssvm_status run_search(plssvm_context *context, const plssvm_dataset *dataset,
                                plssvm_train_options options, plssvm_metric metric,
                                search **result) {
    monitor *monitor = &context->monitor;
    search *search = *result = calloc(1, sizeof *search);
    if (!search)
        return OUT_OF_MEMORY(monitor, sizeof *search);
    search->pool.monitor = monitor;
    options.cost = 1;
    options.probabilities = 0;
    TRY(params_create(context, dataset, &options, &search->unscaled));
    TRY(judge_create(&search->pool, &search->unscaled, metric, &search->judge));
    TRY(scale_params(&search->unscaled, &search->scaled));
    train_params *params = &search->scaled.params;
    params->options.gamma = options.gamma;
    const plssvm_status grouped = find_groups(params);
    search->unscaled.row_groups = params->row_groups;
    TRY(grouped);
    if (groups_taking_part(params) < 2 && params->dataset->groups)
        return FAIL(monitor, PLSSVM_ERROR_DATA, "%s has only one group, so none can be held out",
                    dataset->name);
    TRY(grid_explore(params, &search->judge, &search->grid));
    search->choice = grid_choice(&search->grid, GLOBAL_MAP);
    return confirm(search);
}

/* A gamma that is given is one for the rows as they are. */
static plssvm_status try_scaling(plssvm_context *context, const plssvm_dataset *dataset,
                                 plssvm_train_options options, search **best) {
    if (options.scaling != PLSSVM_SCALING_AUTO || scales_rows(&(*best)->unscaled.options) ||
        !kernel_is_formed(options.kernel) || options.gamma > 0)
        return PLSSVM_OK;
    pool pool = {.monitor = &context->monitor};
    uneven_ranges ranges;
    plssvm_status status = find_uneven_ranges(&pool, &dataset->rows, &ranges);
    pool_free(&pool);
    if (status != PLSSVM_OK || !ranges.uneven)
        return status;
    search *scaled;
    options.scaling = scaling_for(options.kernel);
    status = run_search(context, dataset, options, (*best)->judge.metric, &scaled);
    const bool wins = status == PLSSVM_OK && error_of(scaled) < error_of(*best);
    search_free(wins ? *best : scaled);
    *best = wins ? scaled : *best;
    return status;
}

static plssvm_status go_thorough(search *search, stored_tuning *tuning) {
    if (!search->confirmed)
        TRY(start_validator(search));
    const trial *plain;
    thorough_result found;
    TRY(try_point(search, search->choice, &plain));
    if (isinf(plain->verdict.criterion))
        return PLSSVM_OK;
    TRY(search_thoroughly(&search->validator, plain, &tuning->pool, &found));
    if (found.best != plain) {
        search->confirmed = found.best;
        search->choice = found.best->setting.point;
    }
    tuning->result.feature_scales = found.scales;
    tuning->result.feature_scale_count = found.scales ? found.count : 0;
    tuning->result.importances = found.importances;
    tuning->result.importance_count = found.count;
    return PLSSVM_OK;
}

/* A real training's error, or else the better of the maps', which are of the plain kernel. */
static double tried_error(const search *search, grid_point point) {
    const validator *validator = &search->validator;
    const setting *best = search->confirmed ? &search->confirmed->setting : NULL;
    for (const trial *made = validator->trials;
         best && made < validator->trials + validator->trial_count; made++)
        if (made->setting.kernel == best->kernel && made->setting.scales == best->scales &&
            !made->setting.sampled && made->setting.point.gamma == point.gamma &&
            made->setting.point.cost == point.cost)
            return made->verdict.error;
    if (best && (best->scales || best->kernel != search->unscaled.options.kernel))
        return INFINITY;
    const double global = grid_verdict(&search->grid, GLOBAL_MAP, point).error;
    return grid_is_faithful(&search->grid, point)
               ? global
               : fmin(global, grid_verdict(&search->grid, LOCAL_MAP, point).error);
}

static void list_errors(const search *search, stored_tuning *tuning) {
    const grid *grid = &search->grid;
    plssvm_tuning *result = &tuning->result;
    const int low = (int)smaller(grid->low_cost, search->choice.cost);
    result->cost_count = larger(grid->high_cost, search->choice.cost) - low + 1;
    for (int gamma = 0; gamma < GAMMAS; gamma++) {
        bool tried = gamma == search->choice.gamma;
        for (int c = 0; c < result->cost_count; c++) {
            const grid_point point = {gamma, low + c};
            const double error = tuning->errors[result->gamma_count * result->cost_count + c] =
                tried_error(search, point);
            tuning->costs[c] = grid_cost(grid, point);
            tried |= isfinite(error);
        }
        if (tried)
            tuning->gammas[result->gamma_count++] = grid_gamma(grid, (grid_point){.gamma = gamma});
    }
    result->gammas = tuning->gammas;
    result->costs = tuning->costs;
    result->errors = tuning->errors;
}

static void summarize(const search *search, stored_tuning *tuning) {
    const grid_point best = search->choice;
    const error_map *map = &search->grid.maps[GLOBAL_MAP];
    plssvm_tuning *result = &tuning->result;
    result->gamma = grid_gamma(&search->grid, best);
    result->cost = grid_cost(&search->grid, best);
    result->error = error_of(search);
    result->at_limit = best.cost == 0 || best.cost == CURVE_COSTS - 1 || best.gamma == 0 ||
                       best.gamma == GAMMAS - 1;
    result->rows = map->plan.rows;
    result->all_rows = map->plan.all_rows;
    result->rank = map->plan.rank;
    result->unexplained =
        map->known[best.gamma] ? map->curves[best.gamma].residual_share : map->plan.rank > 0;
    result->flipped = map->curves[best.gamma].least_eigenvalue * result->cost < SAFE_EIGENVALUE;
    result->scaling = search->unscaled.options.scaling;
    result->metric = search->judge.metric;
    result->groups = groups_taking_part(&search->scaled.params);
    result->kernel =
        search->confirmed ? search->confirmed->setting.kernel : search->unscaled.options.kernel;
    result->folds = search->confirmed ? search->validator.folds.count : 0;
    result->validated_rows = search->confirmed ? search->validator.count : 0;
    result->trainings = search->validator.trainings;
    list_errors(search, tuning);
}

/* Says what would make the result mislead. */
static plssvm_status check_result(const search *search, const plssvm_tuning *result) {
    const double as_good = 1.002;
    monitor *monitor = search->pool.monitor;
    if (!isfinite(result->error))
        return FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                    "the error overflows, or a training fails, at every setting; scale the "
                    "features and the targets");
    if (result->error * as_good >= search->judge.constant_error)
        monitor_warn(monitor, "no setting does better than to predict the same for every row");
    else if (result->at_limit)
        monitor_warn(monitor, "the best lies at the edge of the widest search");
    return PLSSVM_OK;
}

static const char *fault_of(const plssvm_train_options *options, const plssvm_tune_options *wishes,
                            int64_t targets) {
    if ((uint64_t)wishes->tries_scaling > 1 || (unsigned)wishes->thorough > 1)
        return "tries_scaling and thorough must be 0 or 1";
    if (options->multiclass == PLSSVM_SCHEME_ONE_VS_ALL &&
        options->task == PLSSVM_TASK_CLASSIFICATION && targets == 1)
        return "tuning is for pairs of classes, and not one-vs-all";
    if (wishes->thorough && plssvm_kernel_name(options->kernel) &&
        !suits_thorough_search(options->kernel))
        return "a thorough search is for the RBF and the Matern kernels";
    if (wishes->thorough && (options->gamma > 0 || options->feature_scale_count > 0))
        return "a thorough search chooses gamma and the features' scales, so neither may be given; "
               "start from settings that have none";
    return NULL;
}

static plssvm_status tune(plssvm_context *context, const plssvm_dataset *dataset,
                          const plssvm_train_options *options, const plssvm_tune_options *wishes,
                          search **best, stored_tuning *tuning) {
    const char *fault = fault_of(options, wishes, target_count(dataset));
    if (fault)
        return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT, "%s", fault);
    context_work_alone(context, "the closed form of the search");
    TRY(run_search(context, dataset, *options, wishes->metric, best));
    const plssvm_scaling usual = (*best)->unscaled.options.scaling;
    if (wishes->tries_scaling)
        TRY(try_scaling(context, dataset, *options, best));
    if (wishes->thorough)
        TRY(go_thorough(*best, tuning));
    summarize(*best, tuning);
    tuning->result.chose_scaling = tuning->result.scaling != usual;
    return check_result(*best, &tuning->result);
}

void plssvm_tune_options_init(plssvm_tune_options *options, size_t size) {
    const plssvm_tune_options defaults = {0};
    options_export(options, size, &defaults, sizeof defaults);
}

plssvm_status plssvm_tune_with(plssvm_context *context, const plssvm_dataset *dataset,
                               const plssvm_train_options *given,
                               const plssvm_tune_options *given_search, plssvm_tuning **result) {
    CLEAR_RESULT(result);
    BEGIN_CALL(context, dataset && result);
    plssvm_train_options options = plssvm_train_defaults();
    plssvm_tune_options wishes = plssvm_tune_defaults();
    TRY(options_import(&context->monitor, given, &options, sizeof options));
    TRY(options_import(&context->monitor, given_search, &wishes, sizeof wishes));
    stored_tuning *tuning = calloc(1, sizeof *tuning);
    if (!tuning)
        return OUT_OF_MEMORY(&context->monitor, sizeof *tuning);
    tuning->pool.monitor = &context->monitor;
    search *best = NULL;
    const plssvm_status status = tune(context, dataset, &options, &wishes, &best, tuning);
    search_free(best);
    if (status == PLSSVM_OK)
        *result = &tuning->result;
    else
        plssvm_tuning_free(&tuning->result);
    return status;
}

plssvm_status plssvm_tune(plssvm_context *context, const plssvm_dataset *dataset,
                          const plssvm_train_options *options, plssvm_tuning **tuning) {
    return plssvm_tune_with(context, dataset, options, NULL, tuning);
}

void plssvm_tuning_apply(const plssvm_tuning *tuning, plssvm_train_options *options) {
    options->gamma = tuning->gamma;
    options->cost = tuning->cost;
    options->kernel = tuning->kernel;
    options->scaling = tuning->scaling;
    if (tuning->feature_scale_count > 0) {
        options->feature_scales = tuning->feature_scales;
        options->feature_scale_count = tuning->feature_scale_count;
    }
}

void plssvm_tuning_free(plssvm_tuning *tuning) {
    if (tuning)
        pool_free(&((stored_tuning *)tuning)->pool);
    free(tuning);
}
