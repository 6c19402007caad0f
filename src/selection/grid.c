#include "selection/grid.h"

#include "core/sort.h"
#include "selection/neighbours.h"

#include <stdlib.h>

/* In powers of two, from the middle gamma or the usual cost. */
enum { FIRST_GAMMAS = 4, FIRST_LOW_COST = -4, FIRST_HIGH_COST = 12, WIDENING = 2 };
_Static_assert((USUAL_COST + FIRST_LOW_COST) % WIDENING == 0 &&
                   (CURVE_COSTS - 1 - USUAL_COST - FIRST_HIGH_COST) % WIDENING == 0,
               "widening must end at the curve's own ends");

/* Of the settings this near the best, the one of the least cost wins, since it trains soonest. */
static const double AS_GOOD = 1.002;

/* A smoother setting wins if it is worse by no more than so many standard errors. */
static const double WITHIN_NOISE = 1;

/* What a factor leaves of K does not matter below this share of the ridge. */
static const double NEGLIGIBLE_BESIDE_RIDGE = 0.05;

/* Once a factor leaves this share of K, it is of no use for any larger gamma. */
static const double MOSTLY_UNEXPLAINED = 0.5;

/* One row with the weight of all its copies gives the same model, and is quicker to leave out. */
static plssvm_status merge_copies(grid *grid) {
    train_params *params = &grid->params;
    const plssvm_dataset *dataset = params->dataset;
    const csr *rows = &dataset->rows;
    double *weights = TAKE(&grid->pool, double, rows->rows);
    TRY(grid->pool.status);
    for (int64_t row = 0; row < rows->rows; row++) {
        const int64_t first = params->row_groups[row];
        const bool serials =
            kernel_is_precomputed(params->options.kernel) && !dataset->groups; /* which differ */
        bool is_copy = first < row && (serials || row_distance(METRIC_ABSOLUTE, row_of(rows, row),
                                                               row_of(rows, first)) == 0);
        for (int64_t target = 0; is_copy && target < target_count(dataset); target++)
            is_copy = label_at(dataset, row, target) == label_at(dataset, first, target);
        weights[is_copy ? first : row] += params->weights[row];
    }
    params->weights = weights;
    return PLSSVM_OK;
}

/* Where gamma times a typical distance, or squared norm, is about 1. */
static plssvm_status find_middle(grid *grid) {
    const train_params *params = &grid->params;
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
        grid->middle = exp2(fmax(fmin(round(exponent), 900), -900));
    }
    feature_space_free(&space);
    return norms ? status : PLSSVM_ERROR_MEMORY;
}

/* The gamma at which a row hardly sees its nearest neighbour. */
static plssvm_status find_last_gamma(grid *grid, int *last) {
    enum { PROBES = 15 };
    const kernel_descriptor *kernel = kernel_describe(grid->params.options.kernel);
    *last = GAMMA_REACH + FIRST_GAMMAS;
    if (!(kernel->traits & RADIAL))
        return PLSSVM_OK;
    const int64_t count = smaller(PROBES, rows_taking_part(&grid->params));
    neighbourhood *probes = TAKE(&grid->pool, neighbourhood, count);
    TRY(grid->pool.status);
    TRY(find_neighbours(&grid->params, kernel->metric, count, probes));
    double nearest[PROBES];
    for (int64_t i = 0; i < count; i++)
        nearest[i] = probes[i].count > 0 ? probes[i].distances[0] : INFINITY;
    double median;
    TRY(find_median(grid->pool.monitor, count, nearest, &median));
    *last = (int)fmax(*last, fmin(GAMMAS - 1, GAMMA_REACH + ceil(-log2(median * grid->middle))));
    return PLSSVM_OK;
}

static plssvm_status try_gamma(grid *grid, int map, int gamma) {
    enum { USUAL_CURVES = 12 };
    int done = 0;
    for (int other = 0; other < GAMMAS; other++)
        done += grid->maps[GLOBAL_MAP].known[other] + grid->maps[LOCAL_MAP].known[other];
    const double expected = grid->searches_gamma ? fmax(USUAL_CURVES, done + 2) : 1 + map;
    monitor_step(grid->pool.monitor, done / expected, (done + 1) / expected);
    grid->params.options.gamma = grid_gamma(grid, (grid_point){.gamma = gamma});
    grid->maps[map].known[gamma] = true;
    return error_curve_find(&grid->params, &grid->maps[map].plan, &grid->maps[map].curves[gamma]);
}

verdict grid_verdict(const grid *grid, int map, grid_point point) {
    return grid->maps[map].known[point.gamma]
               ? grid->maps[map].curves[point.gamma].verdicts[point.cost]
               : (verdict){INFINITY, INFINITY, NULL};
}

static double criterion_at(const grid *grid, int map, grid_point point) {
    return grid_verdict(grid, map, point).criterion;
}

/* Of equals, the nearest to the middle. */
static grid_point best_at_cost(const grid *grid, int map, int cost) {
    grid_point best = {GAMMA_REACH, cost};
    for (int step = 1; step < GAMMAS; step++) {
        const grid_point other = {GAMMA_REACH + (step % 2 ? -(step + 1) / 2 : step / 2), cost};
        best = criterion_at(grid, map, other) < criterion_at(grid, map, best) ? other : best;
    }
    return best;
}

static grid_point best_point(const grid *grid, int map) {
    double least = INFINITY;
    for (int cost = grid->low_cost; cost <= grid->high_cost; cost++)
        least = fmin(least, criterion_at(grid, map, best_at_cost(grid, map, cost)));
    int cost = grid->low_cost;
    while (cost < grid->high_cost &&
           !(criterion_at(grid, map, best_at_cost(grid, map, cost)) <= AS_GOOD * least))
        cost++;
    return best_at_cost(grid, map, cost);
}

grid_point grid_choice(const grid *grid, int index) {
    const error_map *map = &grid->maps[index];
    const grid_point first = best_point(grid, index);
    const verdict best = grid_verdict(grid, index, first);
    grid_point choice = first;
    for (int gamma = 0; best.by_row && gamma < GAMMAS; gamma++)
        for (int cost = grid->low_cost; map->known[gamma] && cost <= grid->high_cost; cost++) {
            const verdict *other = &map->curves[gamma].verdicts[cost];
            if (map->curves[gamma].freedoms[cost] <
                    map->curves[choice.gamma].freedoms[choice.cost] &&
                other->criterion - best.criterion <=
                    WITHIN_NOISE * paired_noise(map->plan.rows, map->plan.shares, other, &best))
                choice = (grid_point){gamma, cost};
        }
    return choice;
}

bool grid_is_faithful(const grid *grid, grid_point point) {
    const error_map *map = &grid->maps[GLOBAL_MAP];
    return map->known[point.gamma] && map->plan.rows == map->plan.all_rows &&
           ldexp(map->curves[point.gamma].residual_share, point.cost - USUAL_COST) <=
               NEGLIGIBLE_BESIDE_RIDGE;
}

/* A gamma beside the best that is still to be tried, or -1: first two steps off, and then one. */
static int next_gamma(const grid *grid, int map, int best) {
    static const int steps[] = {-2, 2, -1, 1};
    const bool *known = grid->maps[map].known;
    for (int i = 0; grid->searches_gamma && i < LENGTH(steps); i++) {
        const int other = best + steps[i];
        if (other >= 0 && other < GAMMAS && !known[other] &&
            (abs(steps[i]) == 1 || !known[best + steps[i] / 2]))
            return other;
    }
    return -1;
}

static plssvm_status refine(grid *grid, int map) {
    for (;;) {
        const grid_point best = best_point(grid, map);
        const int gamma = next_gamma(grid, map, best.gamma);
        if (best.cost == grid->low_cost && best.cost > 0)
            grid->low_cost -= WIDENING;
        else if (best.cost == grid->high_cost && best.cost < CURVE_COSTS - 1)
            grid->high_cost += WIDENING;
        else if (gamma >= 0)
            TRY(try_gamma(grid, map, gamma));
        else
            return PLSSVM_OK;
    }
}

/* Tries every second gamma, so that no valley is missed. */
static plssvm_status probe(grid *grid, bool *has_local) {
    const error_map *global = &grid->maps[GLOBAL_MAP];
    const bool radial = kernel_describe(grid->params.options.kernel)->traits & RADIAL;
    int last;
    TRY(find_last_gamma(grid, &last));
    bool hidden = false;
    for (int gamma = GAMMA_REACH - FIRST_GAMMAS; gamma <= last; gamma += 2) {
        if (!global->known[gamma] && !hidden)
            TRY(try_gamma(grid, GLOBAL_MAP, gamma));
        if (!radial || gamma < GAMMA_REACH ||
            grid_is_faithful(grid, (grid_point){gamma, USUAL_COST}))
            continue;
        TRY(try_gamma(grid, LOCAL_MAP, gamma));
        *has_local = grid->maps[LOCAL_MAP].plan.part_count > 0;
        hidden |= *has_local && global->curves[gamma].residual_share > MOSTLY_UNEXPLAINED;
    }
    return PLSSVM_OK;
}

plssvm_status grid_explore(const train_params *params, const judge *judge, grid *grid) {
    const plssvm_train_options *options = &params->options;
    monitor *monitor = grid->pool.monitor = &params->context->monitor;
    for (int map = 0; map < MAPS; map++)
        grid->maps[map].plan = (curve_plan){judge, map == LOCAL_MAP, .pool = {.monitor = monitor}};
    grid->params = *params;
    grid->params.keeps_order = true;
    grid->params.options.landmarks = 0;
    grid->params.options.loss = PLSSVM_LOSS_SQUARED;
    grid->low_cost = USUAL_COST + FIRST_LOW_COST;
    grid->high_cost = USUAL_COST + FIRST_HIGH_COST;
    TRY(merge_copies(grid));
    const bool chooses_gamma = kernel_has_gamma(options->kernel) && options->gamma == 0;
    grid->middle = kernel_has_gamma(options->kernel) ? options->gamma : 0;
    /* Without coef0, a polynomial's gamma only scales the kernel, as the cost does. */
    grid->searches_gamma =
        chooses_gamma && (!kernel_has_degree(options->kernel) || options->coef0 != 0);
    if (chooses_gamma)
        TRY(find_middle(grid));
    monitor_phase(monitor, PLSSVM_PHASE_TUNING);
    TRY(try_gamma(grid, GLOBAL_MAP, GAMMA_REACH));
    bool has_local = false;
    if (grid->searches_gamma)
        TRY(probe(grid, &has_local));
    TRY(refine(grid, GLOBAL_MAP));
    /* Blocks see less than all the rows do, so they are refined only if they promise as much. */
    const bool promising =
        has_local && grid_verdict(grid, LOCAL_MAP, best_point(grid, LOCAL_MAP)).error <
                         grid_verdict(grid, GLOBAL_MAP, best_point(grid, GLOBAL_MAP)).error;
    return promising ? refine(grid, LOCAL_MAP) : PLSSVM_OK;
}

void grid_free(grid *grid) {
    for (int map = 0; map < MAPS; map++)
        pool_free(&grid->maps[map].plan.pool);
    pool_free(&grid->pool);
}
