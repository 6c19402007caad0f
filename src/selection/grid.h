/* The closed form's errors over gamma and the cost, which both go by powers of two.
 *
 * Each gamma brings its errors at all costs, but those far from the usual count only once the best
 * has reached the edge of the others: out there, a lucky few would win by noise, and be slow to
 * train. */
#ifndef PLSSVM_SELECTION_GRID_H
#define PLSSVM_SELECTION_GRID_H

#include "selection/error_curve.h"

/* In powers of two, from the middle gamma. */
enum { GAMMA_REACH = 24, GAMMAS = 2 * GAMMA_REACH + 1 };

typedef struct grid_point {
    int gamma;
    int cost;
} grid_point;

typedef struct error_map {
    curve_plan plan;
    bool known[GAMMAS];
    error_curve curves[GAMMAS];
} error_map;

enum { GLOBAL_MAP, LOCAL_MAP, MAPS };

/* Start from {0}, and free it after a failure too. */
typedef struct grid {
    train_params params; /* with copies merged */
    bool searches_gamma;
    double middle; /* the gamma at GAMMA_REACH */
    int low_cost;
    int high_cost;
    error_map maps[MAPS];
    pool pool;
} grid;

/* The rows must be scaled already, and have their groups; the cost must be 1, and gamma 0 unless it
 * is to be kept. */
plssvm_status grid_explore(const train_params *params, const judge *judge, grid *result);
void grid_free(grid *grid);

static inline double grid_gamma(const grid *grid, grid_point point) {
    return ldexp(grid->middle, point.gamma - GAMMA_REACH);
}

static inline double grid_cost(const grid *grid, grid_point point) {
    return grid->maps[GLOBAL_MAP].plan.costs[point.cost];
}

/* It is infinite where the map has none. */
verdict grid_verdict(const grid *grid, int map, grid_point point);

/* The smoothest setting that is as good as the map's best, within the noise of their difference. */
grid_point grid_choice(const grid *grid, int map);

/* Whether the global map's error here is that of all the rows and of K itself, or as good as that.
 */
bool grid_is_faithful(const grid *grid, grid_point point);

#endif
