/* A k-d tree over points in few dimensions, as a hierarchy of bounding boxes.
 *
 * Each run of `leaf_size` points is a leaf, and node i of level k covers the 2^k leaves from i 2^k
 * on. The tree is right for points in any order, and useful for those that have been sorted. */
#ifndef PLSSVM_CORE_BOX_TREE_H
#define PLSSVM_CORE_BOX_TREE_H

#include "core/memory.h"

enum { MOST_DIMENSIONS = 16, MOST_LEVELS = 33 };

/* Row-major. */
typedef struct point_set {
    int64_t count;
    int64_t dimensions;
    double *values;
} point_set;

/* Splits the points along their widest dimension, again and again, so that each node's are near
 * each other. `ids` move with them. */
plssvm_status sort_points(monitor *monitor, int threads, point_set points, int64_t leaf_size,
                          int64_t *ids);

typedef struct box {
    const double *low;
    const double *high;
} box;

typedef struct box_tree {
    int64_t dimensions;
    int64_t leaves;
    int top; /* the level that has one node */
    double *levels[MOST_LEVELS];
} box_tree;

/* There must be a point. The tree lives in the pool, and does not refer to the points. */
plssvm_status box_tree_build(pool *pool, point_set points, int64_t leaf_size, box_tree *tree);

static inline box node_box(const box_tree *tree, int level, int64_t node) {
    const double *low = tree->levels[level] + 2 * node * tree->dimensions;
    return (box){low, low + tree->dimensions};
}

/* A distance is the sum of the squared gaps, or of the gaps themselves if it is `absolute`. */
static inline double box_distance(int64_t dimensions, box a, box b, bool absolute) {
    double distance = 0;
    for (int64_t i = 0; i < dimensions; i++) {
        const double gap = a.low[i] > b.high[i]   ? a.low[i] - b.high[i]
                           : b.low[i] > a.high[i] ? b.low[i] - a.high[i]
                                                  : 0;
        distance += absolute ? gap : gap * gap;
    }
    return distance;
}

/* The first leaf from `first` on that is nearer to the box than `limit`; or the number of
 * leaves. */
int64_t next_near_leaf(const box_tree *tree, box query, bool absolute, double limit, int64_t first);

#endif
