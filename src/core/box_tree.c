#include "core/box_tree.h"

#include "core/parallel.h"
#include "core/sort.h"
#include "core/vector.h"

/* Widens the box at `low`, which its upper corner follows. */
static void cover(int64_t dimensions, double *low, box other) {
    double *high = low + dimensions;
    for (int64_t i = 0; i < dimensions; i++) {
        low[i] = other.low[i] < low[i] ? other.low[i] : low[i];
        high[i] = other.high[i] > high[i] ? other.high[i] : high[i];
    }
}

static void find_box(point_set points, span run, double *low) {
    const int64_t dimensions = points.dimensions;
    const double *point = points.values + run.first * dimensions;
    copy_vector(dimensions, point, low);
    copy_vector(dimensions, point, low + dimensions);
    for (int64_t i = 0; i < run.count; i++, point += dimensions)
        cover(dimensions, low, (box){point, point});
}

typedef struct splitting {
    point_set points;
    int64_t *ids;
    int64_t node_size;
    keyed_index *keys;
    double *spare;
} splitting;

static plssvm_status split_node(void *shared, int64_t node, int thread) {
    (void)thread;
    const splitting *job = shared;
    const int64_t dimensions = job->points.dimensions;
    const span run = piece_of(job->points.count, job->node_size, node);
    double corners[2 * MOST_DIMENSIONS];
    find_box(job->points, run, corners);
    add_scaled(dimensions, -1, corners, corners + dimensions);
    const int64_t widest = earliest_largest(dimensions, corners + dimensions);

    double *values = job->points.values + run.first * dimensions;
    double *spare = job->spare + run.first * dimensions;
    keyed_index *keys = job->keys + run.first;
    int64_t *ids = job->ids + run.first;
    for (int64_t i = 0; i < run.count; i++)
        keys[i] = (keyed_index){-values[i * dimensions + widest], i};
    select_largest(keys, run.count, job->node_size / 2);
    copy_vector(run.count * dimensions, values, spare);
    for (int64_t i = 0; i < run.count; i++) {
        for (int64_t j = 0; j < dimensions; j++)
            values[i * dimensions + j] = spare[keys[i].index * dimensions + j];
        keys[i].index = ids[keys[i].index];
    }
    for (int64_t i = 0; i < run.count; i++)
        ids[i] = keys[i].index;
    return PLSSVM_OK;
}

plssvm_status sort_points(monitor *monitor, int threads, point_set points, int64_t leaf_size,
                          int64_t *ids) {
    pool pool = {.monitor = monitor};
    splitting job = {points, ids, leaf_size, TAKE(&pool, keyed_index, points.count),
                     TAKE(&pool, double, points.count *points.dimensions)};
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    while (job.node_size < points.count)
        job.node_size *= 2;
    for (; job.node_size > leaf_size; job.node_size /= 2) {
        TRY_OR_CLEAN(parallel_for(monitor, points.count > PARALLEL_MINIMUM / 8 ? threads : 1,
                                  divide_up(points.count, job.node_size), split_node, &job));
        TRY_OR_CLEAN(monitor_check(monitor));
    }
cleanup:
    pool_free(&pool);
    return status;
}

plssvm_status box_tree_build(pool *pool, point_set points, int64_t leaf_size, box_tree *tree) {
    const int64_t width = 2 * points.dimensions;
    *tree = (box_tree){points.dimensions, .leaves = divide_up(points.count, leaf_size)};
    double *next = tree->levels[0] = TAKE(pool, double, width *(2 * tree->leaves + MOST_LEVELS));
    TRY(pool->status);
    for (int64_t leaf = 0; leaf < tree->leaves; leaf++, next += width)
        find_box(points, piece_of(points.count, leaf_size, leaf), next);
    for (int64_t below = tree->leaves; below > 1; below = divide_up(below, 2), tree->top++) {
        tree->levels[tree->top + 1] = next;
        for (int64_t child = 0; child < below; child += 2, next += width) {
            copy_vector(width, node_box(tree, tree->top, child).low, next);
            cover(tree->dimensions, next, node_box(tree, tree->top, smaller(child + 1, below - 1)));
        }
    }
    return PLSSVM_OK;
}

/* Tries the largest node that begins at the leaf, and goes down its first children while they are
 * near. */
int64_t next_near_leaf(const box_tree *tree, box query, bool absolute, double limit,
                       int64_t first) {
    while (first < tree->leaves) {
        int level = first == 0 ? tree->top : __builtin_ctzll((uint64_t)first);
        while (level >= 0 && box_distance(tree->dimensions, node_box(tree, level, first >> level),
                                          query, absolute) < limit)
            level--;
        if (level < 0)
            return first;
        first += INT64_C(1) << level;
    }
    return tree->leaves;
}
