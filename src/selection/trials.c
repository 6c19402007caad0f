#include "selection/trials.h"

#include "selection/neighbours.h"

/* Few rows get more folds, since each that is held out then changes the model more. */
enum { FOLDS = 5, FOLDS_OF_FEW_ROWS = 10, FEW_ROWS = 600, ENOUGH_HELD_OUT = 6000 };

/* A step must gain this many standard errors, and this share. */
static const double STEP_NOISE = 0.5;
static const double LEAST_GAIN = 0.002;

plssvm_status validator_start(const train_params *params, const grid *grid, const judge *judge,
                              validator *job) {
    const int64_t rows = rows_taking_part(params);
    job->params = *params;
    job->params.advises = false;
    job->params.options.tolerance =
        fmax(params->options.tolerance, plssvm_train_defaults().tolerance);
    job->grid = grid;
    job->judge = judge;
    job->pool.monitor = &params->context->monitor;
    const int64_t folds = rows <= FEW_ROWS && !params->options.ordered ? FOLDS_OF_FEW_ROWS : FOLDS;
    TRY(folding_start(&job->pool, &job->params, folds, true, &job->folds));
    /* Large groups, or times, differ among each other more than their rows' number suggests. */
    const int64_t units = params->options.ordered ? rows / FOLDS : groups_taking_part(params);
    job->used_folds =
        smaller(job->folds.count, divide_up(ENOUGH_HELD_OUT * job->folds.count, larger(units, 1)));
    return held_out_start(&job->pool, &job->params, &job->held);
}

plssvm_status validator_train(validator *job, setting setting, int64_t index, fold *result) {
    plssvm_train_options options = job->params.options;
    options.kernel = setting.kernel;
    options.gamma = grid_gamma(job->grid, setting.point);
    options.cost = grid_cost(job->grid, setting.point);
    options.feature_scale_count = setting.scales ? setting.scales->count : 0;
    options.feature_scales =
        setting.scales ? setting.scales->scales + index * setting.scales->count : NULL;
    job->folds.sampled_share =
        setting.sampled ? fmin(1, SAMPLED_ROWS / (double)rows_taking_part(&job->params)) : 1;
    job->trainings++;
    return fold_train(&job->folds, index, &options, result);
}

static plssvm_status list_judged_rows(validator *job) {
    const row_classes *all = &job->held.classes;
    job->rows = TAKE(&job->pool, int64_t, all->rows);
    job->ranges = TAKE(&job->pool, span, all->range_count);
    job->shares = TAKE(&job->pool, double, all->rows);
    int64_t *classes = TAKE(&job->pool, int64_t, all->rows);
    TRY(job->pool.status);
    for (int64_t c = 0; c < all->range_count; c++) {
        job->ranges[c].first = job->count;
        for (const int64_t *row = all->order + all->ranges[c].first;
             row < all->order + all->ranges[c].first + all->ranges[c].count; row++)
            if (job->held.scored[*row]) {
                job->rows[job->count] = *row;
                job->shares[job->count] = job->params.weights[*row];
                classes[job->count++] = c;
            }
        job->ranges[c].count = job->count - job->ranges[c].first;
    }
    if (job->count == 0)
        return FAIL(job->pool.monitor, PLSSVM_ERROR_DATA,
                    "%s: no held-out row has its class and another among the rows that are left",
                    job->params.dataset->name);
    return judge_shares(job->judge, job->count, classes, job->shares);
}

typedef struct side_buffer {
    side_residuals side;
    int64_t *positions;
    double *weights;
    double *targets;
    double *residuals;
} side_buffer;

static void add_rows(const validator *job, span range, int64_t column, side_buffer *buffer) {
    for (int64_t at = range.first; at < range.first + range.count; at++) {
        const int64_t i = buffer->side.count++;
        buffer->positions[i] = at;
        buffer->weights[i] = job->shares[at];
        buffer->targets[i] = held_out_target(&job->held, job->rows[at], column);
        buffer->residuals[i] = held_out_residual(&job->held, job->rows[at], column);
    }
}

static plssvm_status judge_scores(const validator *job, pool *pool, verdict *result) {
    row_loss *losses = TAKE(pool, row_loss, job->count);
    side_buffer buffer = {.positions = TAKE(pool, int64_t, job->count),
                          .weights = TAKE(pool, double, job->count),
                          .targets = TAKE(pool, double, job->count),
                          .residuals = TAKE(pool, double, job->count)};
    TRY(pool->status);
    const bool pairs = job->held.pairs;
    for (int64_t first = 0; first < job->held.classes.range_count; first++)
        for (int64_t column = first; column < job->held.width; column++) {
            buffer.side = (side_residuals){
                column, 0, buffer.positions, buffer.weights, buffer.targets, buffer.residuals};
            add_rows(job, job->ranges[first], column, &buffer);
            if (pairs)
                add_rows(job, job->ranges[column + 1], first, &buffer);
            TRY(judge_side(job->judge, buffer.side, losses));
        }
    judge_rows(job->judge, job->count, job->shares, losses, result);
    return PLSSVM_OK;
}

static plssvm_status run_trial(validator *job, trial *result) {
    for (int64_t index = 0; index < job->used_folds; index++) {
        fold fold;
        plssvm_status status = validator_train(job, result->setting, index, &fold);
        if (status == PLSSVM_OK)
            status = held_out_add(&job->held, &fold);
        fold_free(&fold);
        TRY(status);
    }
    if (!job->rows)
        TRY(list_judged_rows(job));
    result->verdict.by_row = TAKE(&job->pool, float, job->count);
    TRY(job->pool.status);
    pool pool = {.monitor = job->pool.monitor};
    const plssvm_status status = judge_scores(job, &pool, &result->verdict);
    pool_free(&pool);
    return status;
}

static trial *find_trial(validator *job, setting wanted) {
    for (trial *made = job->trials; made < job->trials + job->trial_count; made++)
        if (made->setting.kernel == wanted.kernel && made->setting.scales == wanted.scales &&
            made->setting.sampled == wanted.sampled &&
            made->setting.point.gamma == wanted.point.gamma &&
            made->setting.point.cost == wanted.point.cost)
            return made;
    return NULL;
}

plssvm_status validator_try(validator *job, setting setting, const trial **result) {
    enum { USUAL_TRIALS = 10 };
    if ((*result = find_trial(job, setting)))
        return PLSSVM_OK;
    if (job->trial_count == MOST_TRIALS)
        return FAIL(job->pool.monitor, PLSSVM_ERROR_NUMERICAL,
                    "the search has tried too many settings");
    trial *made = &job->trials[job->trial_count++];
    *made = (trial){setting, {INFINITY, INFINITY, NULL}};
    *result = made;
    monitor_phase(job->pool.monitor, PLSSVM_PHASE_TUNING);
    monitor_hold(job->pool.monitor, job->trial_count / (double)(job->trial_count + USUAL_TRIALS));
    const plssvm_status status = run_trial(job, made);
    monitor_release(job->pool.monitor);
    if (status != PLSSVM_ERROR_NUMERICAL)
        return status;
    monitor_recover(job->pool.monitor);
    return PLSSVM_OK;
}

bool trial_beats(const validator *job, const trial *better, const trial *worse, double noise) {
    const double gain = worse->verdict.criterion - better->verdict.criterion;
    if (!isfinite(gain))
        return gain > 0;
    return gain > LEAST_GAIN * worse->verdict.criterion &&
           gain > noise * paired_noise(job->count, job->shares, &better->verdict, &worse->verdict);
}

/* The last two steps follow the usual valley, in which a wider kernel needs a higher cost. */
static const grid_point STEPS[] = {{1, 0}, {-1, 0}, {0, -2}, {0, 2}, {-1, 2}, {1, -2}};

plssvm_status validator_climb(validator *job, int trials, const trial **best) {
    const int last_trial = job->trial_count + trials;
    for (int step = 0, failed = 0; failed < LENGTH(STEPS) && job->trial_count < last_trial;) {
        setting next = (*best)->setting;
        next.point.gamma += STEPS[step].gamma;
        next.point.cost += STEPS[step].cost;
        const trial *tried = *best;
        if ((job->grid->searches_gamma || STEPS[step].gamma == 0) && next.point.gamma >= 0 &&
            next.point.gamma < GAMMAS && next.point.cost >= 0 && next.point.cost < CURVE_COSTS)
            TRY(validator_try(job, next, &tried));
        /* Where nothing can be solved, a lower cost is the way out. */
        const bool moves = trial_beats(job, tried, *best, STEP_NOISE) ||
                           (tried != *best && isinf((*best)->verdict.criterion) &&
                            STEPS[step].gamma == 0 && STEPS[step].cost < 0);
        *best = moves ? tried : *best;
        failed = moves ? 0 : failed + 1;
        step = moves ? step : (step + 1) % (int)LENGTH(STEPS);
    }
    return PLSSVM_OK;
}
