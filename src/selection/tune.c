/* The search for gamma and the cost. Both go by powers of two. Each gamma brings its errors at all
 * costs, but those far from the usual count only once the best has reached the edge of the others:
 * out there, a lucky few would win by noise, and be slow to train. */
#include "kernel/feature_space.h"
#include "selection/copies.h"
#include "selection/error_curve.h"
#include "solve/indefinite.h"
#include "svm/diagnostics.h"
#include "svm/scaling.h"

#include <plssvm_c/tune.h>

#include <stdlib.h>

/* In powers of two, from the middle gamma or the usual cost. */
enum {
    GAMMA_REACH = 24,
    FIRST_GAMMAS = 4,
    FIRST_LOW_COST = -4,
    FIRST_HIGH_COST = 12,
    WIDENING = 2
};
enum { GAMMAS = 2 * GAMMA_REACH + 1 };

/* The share of wrong rows often ties, and varies by chance by about 1 / sqrt(rows). So the squared
 * hinge loss is added to it, times this over that root. */
static const double HINGE_SHARE = 10;

/* Of the cells this near the best, the one of the least cost wins. */
static const double AS_GOOD = 1.002;

typedef struct cell {
    int gamma;
    int cost;
} cell;

typedef struct search {
    plssvm_tuning result; /* first, so that the caller's pointer frees it all */
    train_params params;
    curve_plan plan;
    bool searches_gamma;
    double middle; /* the gamma at GAMMA_REACH */
    bool known[GAMMAS];
    error_curve curves[GAMMAS];

    int low_cost;
    int high_cost;

    double gammas[GAMMAS];
    double errors[GAMMAS * CURVE_COSTS];
} search;

/* Where gamma times a typical distance, or squared norm, is about 1. */
static plssvm_status find_middle(search *search) {
    const train_params *params = &search->params;
    const csr *rows = &params->dataset->rows;
    const kernel_params at_one = {params->options.kernel, .gamma = 1};
    feature_space space;
    plssvm_status status =
        feature_space_create(&params->context->monitor, at_one, rows, false, &space);
    double *norms = TAKE(&space.pool, double, rows->rows);
    if (status == PLSSVM_OK && norms)
        status = feature_space_norms(&space, params->context->options.threads, rows, norms,
                                     &(double){0});
    if (status == PLSSVM_OK && norms) {
        double weight = 0;
        double mean = 0;
        for (int64_t row = 0; row < rows->rows; row++)
            if (params->weights[row] > 0)
                mean +=
                    (norms[row] - mean) * (params->weights[row] / (weight += params->weights[row]));
        const double exponent = mean > 0 ? -log2(mean) - space.radial : 0;
        search->middle = exp2(fmax(fmin(round(exponent), 900), -900));
    }
    feature_space_free(&space);
    return norms ? status : PLSSVM_ERROR_MEMORY;
}

static double gamma_at(const search *search, int index) {
    return ldexp(search->middle, index - GAMMA_REACH);
}

static plssvm_status try_gamma(search *search, int index) {
    enum { USUAL_CURVES = 9 };
    monitor *monitor = &search->params.context->monitor;
    int done = 0;
    for (int other = 0; other < GAMMAS; other++)
        done += search->known[other];
    const double expected = search->searches_gamma ? fmax(USUAL_CURVES, done + 2) : 1;
    monitor_step(monitor, done / expected, (done + 1) / expected);
    search->params.options.gamma = gamma_at(search, index);
    search->known[index] = true;

    return error_curve_find(&search->params, &search->plan, &search->curves[index]);
}

static double loss_at(const search *search, cell cell) {
    const error_curve *curve = &search->curves[cell.gamma];
    return search->known[cell.gamma]
               ? curve->errors[cell.cost] +
                     HINGE_SHARE / sqrt((double)search->plan.rows) * curve->hinges[cell.cost]
               : INFINITY;
}

/* Of equals, the nearest to the middle. */
static cell best_at_cost(const search *search, int cost) {
    cell best = {GAMMA_REACH, cost};
    for (int step = 1; step < GAMMAS; step++) {
        const cell other = {GAMMA_REACH + (step % 2 ? -(step + 1) / 2 : step / 2), cost};
        best = loss_at(search, other) < loss_at(search, best) ? other : best;
    }
    return best;
}

static cell best_cell(const search *search) {
    double least = INFINITY;
    for (int cost = search->low_cost; cost <= search->high_cost; cost++)
        least = fmin(least, loss_at(search, best_at_cost(search, cost)));
    int cost = search->low_cost;
    while (cost < search->high_cost &&
           !(loss_at(search, best_at_cost(search, cost)) <= AS_GOOD * least))
        cost++;
    return best_at_cost(search, cost);
}

/* A gamma beside the best that is still to be tried, or -1: first two steps off, and then one. */
static int next_gamma(const search *search, int best) {
    static const int steps[] = {-2, 2, -1, 1};
    for (int i = 0; search->searches_gamma && i < LENGTH(steps); i++) {
        const int other = best + steps[i];
        if (other >= 0 && other < GAMMAS && !search->known[other] &&
            (abs(steps[i]) == 1 || !search->known[best + steps[i] / 2]))
            return other;
    }
    return -1;
}

static plssvm_status explore(search *search, cell *best) {
    TRY(try_gamma(search, GAMMA_REACH));
    for (int step = -FIRST_GAMMAS; search->searches_gamma && step <= FIRST_GAMMAS; step += 2)
        if (step != 0)
            TRY(try_gamma(search, GAMMA_REACH + step));
    search->low_cost = USUAL_COST + FIRST_LOW_COST;
    search->high_cost = USUAL_COST + FIRST_HIGH_COST;
    for (;;) {
        *best = best_cell(search);
        const int gamma = next_gamma(search, best->gamma);
        if (best->cost == search->low_cost && best->cost > 0)
            search->low_cost -= WIDENING;
        else if (best->cost == search->high_cost && best->cost < CURVE_COSTS - 1)
            search->high_cost += WIDENING;
        else if (gamma >= 0)
            TRY(try_gamma(search, gamma));
        else
            return PLSSVM_OK;
    }
}
_Static_assert((USUAL_COST + FIRST_LOW_COST) % WIDENING == 0 &&
                   (CURVE_COSTS - 1 - USUAL_COST - FIRST_HIGH_COST) % WIDENING == 0,
               "widening must end at the curve's own ends");

static void summarize(search *search, cell best) {
    const curve_plan *plan = &search->plan;
    plssvm_tuning *result = &search->result;
    *result = (plssvm_tuning){
        .gamma = gamma_at(search, best.gamma),
        .cost = plan->costs[best.cost],
        .error = search->curves[best.gamma].errors[best.cost],
        .rows = plan->rows,
        .all_rows = plan->all_rows,
        .rank = plan->rank,
        .unexplained = search->curves[best.gamma].residual_share,
        .at_limit = best.cost == 0 || best.cost == CURVE_COSTS - 1 || best.gamma == 0 ||
                    best.gamma == GAMMAS - 1,
        .cost_count = search->high_cost - search->low_cost + 1,
        .gammas = search->gammas,
        .costs = plan->costs + search->low_cost,
        .errors = search->errors,
        .flipped =
            search->curves[best.gamma].least_eigenvalue * plan->costs[best.cost] < SAFE_EIGENVALUE,
    };
    for (int index = 0; index < GAMMAS; index++) {
        if (!search->known[index])
            continue;
        for (int64_t c = 0; c < result->cost_count; c++)
            search->errors[result->gamma_count * result->cost_count + c] =
                search->curves[index].errors[search->low_cost + c];
        search->gammas[result->gamma_count++] = gamma_at(search, index);
    }
}

/* Says what would make the result mislead. */
static void warn_of_doubts(const search *search, const plssvm_train_options *options) {
    const plssvm_tuning *result = &search->result;
    monitor *monitor = &search->params.context->monitor;
    if (result->error * AS_GOOD >= search->plan.constant_error)
        monitor_warn(monitor, "no setting does better than to predict the same for every row");
    else if (result->at_limit)
        monitor_warn(monitor, "the best lies at the edge of the widest search");
    if (asks_for_landmarks(options, result->all_rows))
        monitor_warn(monitor,
                     "the estimate is for the exact model; one with landmarks may do worse");
}

/* One row with the weight of all its copies gives the same model, and leaving it out leaves out
 * all. */
static plssvm_status merge_copies(train_params *params) {
    TRY(group_copies(params));
    for (int64_t row = 0; row < params->dataset->rows.rows; row++)
        if (params->row_groups[row] != row) {
            params->weights[params->row_groups[row]] += params->weights[row];
            params->weights[row] = 0;
        }
    return PLSSVM_OK;
}

static plssvm_status tune(plssvm_context *context, const plssvm_dataset *dataset,
                          plssvm_train_options options, train_params *unscaled,
                          scaled_params *scaled, search *search) {
    monitor *monitor = &context->monitor;
    if (options.multiclass == PLSSVM_SCHEME_ONE_VS_ALL &&
        options.task == PLSSVM_TASK_CLASSIFICATION)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "tuning is for pairs of classes, and not one-vs-all");
    if (options.loss != PLSSVM_LOSS_SQUARED)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "tuning is only for the squared loss");
    options.cost = 1;
    TRY(params_create(context, dataset, &options, unscaled));
    TRY(scale_params(unscaled, scaled));
    search->params = scaled->params;
    const plssvm_status merged = merge_copies(&search->params);
    unscaled->row_groups = search->params.row_groups;
    TRY(merged);
    search->params.options.landmarks = 0;
    const bool chooses_gamma = kernel_has_gamma(options.kernel) && options.gamma == 0;
    search->middle = kernel_has_gamma(options.kernel) ? options.gamma : 0;
    /* Without coef0, a polynomial's gamma only scales the kernel, as the cost does. */
    search->searches_gamma =
        chooses_gamma && (!kernel_has_degree(options.kernel) || options.coef0 != 0);
    if (chooses_gamma)
        TRY(find_middle(search));
    monitor_phase(monitor, PLSSVM_PHASE_TUNING);
    cell best;
    TRY(explore(search, &best));
    summarize(search, best);
    if (!isfinite(search->result.error))
        return FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                    "the error overflows at every setting; scale the features and the targets");
    search->result.scaling = unscaled->options.scaling;
    return PLSSVM_OK;
}

/* Free the search after a failure too. */
static plssvm_status run_search(plssvm_context *context, const plssvm_dataset *dataset,
                                const plssvm_train_options *options, search **result) {
    *result = calloc(1, sizeof **result);
    if (!*result)
        return OUT_OF_MEMORY(&context->monitor, sizeof **result);
    train_params unscaled = {0};
    scaled_params scaled = {0};
    const plssvm_status status = tune(context, dataset, *options, &unscaled, &scaled, *result);
    scaled_params_free(&scaled);
    params_free(&unscaled);
    return status;
}

/* A gamma that is given is one for the rows as they are. */
static plssvm_status try_scaling(plssvm_context *context, const plssvm_dataset *dataset,
                                 plssvm_train_options options, search **best) {
    if (options.scaling != PLSSVM_SCALING_AUTO || (*best)->result.scaling != PLSSVM_SCALING_NONE ||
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
    status = run_search(context, dataset, &options, &scaled);
    const bool wins = status == PLSSVM_OK && scaled->result.error < (*best)->result.error;
    free(wins ? *best : scaled);
    *best = wins ? scaled : *best;
    (*best)->result.chose_scaling = wins;
    return status;
}

void plssvm_tune_options_init(plssvm_tune_options *options, size_t size) {
    const plssvm_tune_options defaults = {0};
    options_export(options, size, &defaults, sizeof defaults);
}

plssvm_status plssvm_tune_with(plssvm_context *context, const plssvm_dataset *dataset,
                               const plssvm_train_options *given,
                               const plssvm_tune_options *given_search, plssvm_tuning **tuning) {
    CLEAR_RESULT(tuning);
    BEGIN_CALL(context, dataset && tuning);
    plssvm_train_options options = plssvm_train_defaults();
    plssvm_tune_options wishes = plssvm_tune_defaults();
    TRY(options_import(&context->monitor, given, &options, sizeof options));
    TRY(options_import(&context->monitor, given_search, &wishes, sizeof wishes));
    context_work_alone(context, "the search");
    search *best;
    plssvm_status status = run_search(context, dataset, &options, &best);
    if (status == PLSSVM_OK && wishes.tries_scaling)
        status = try_scaling(context, dataset, options, &best);
    if (status != PLSSVM_OK) {
        free(best);
        return status;
    }
    warn_of_doubts(best, &options);
    *tuning = &best->result;
    return PLSSVM_OK;
}

plssvm_status plssvm_tune(plssvm_context *context, const plssvm_dataset *dataset,
                          const plssvm_train_options *options, plssvm_tuning **tuning) {
    return plssvm_tune_with(context, dataset, options, NULL, tuning);
}

void plssvm_tuning_free(plssvm_tuning *tuning) {
    free(tuning);
}
