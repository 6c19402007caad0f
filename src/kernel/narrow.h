/* Narrow kernels: radial ones in few dimensions, for which most pairs of rows are too far apart to
 * matter. Once the rows are sorted in space, a product skips the tiles whose rows' bounding box is
 * so far from that of their columns that no entry reaches SKIPPED_ENTRY. */
#ifndef PLSSVM_KERNEL_NARROW_H
#define PLSSVM_KERNEL_NARROW_H

#include "core/box_tree.h"
#include "kernel/feature_space.h"

/* Far less than rounding to double may add to any entry. */
#define SKIPPED_ENTRY 0x1p-60

/* The side of a GPU's tile. */
enum { LEAF_ROWS = 128 };

/* Whether the kernel is one of a distance between points that a box_tree can hold. */
bool has_few_dimensions(const feature_space *space);

/* Row i is rows[list[i]], or without a list, rows[i]. */
typedef struct listed_rows {
    const csr *rows;
    const int64_t *list;
    int64_t count;
} listed_rows;

/* A row's coordinates. Features that the space lacks are left out, which can only shorten its
 * distances. */
void write_point(const feature_space *space, const csr *rows, int64_t row, double *point);

/* The points live in the pool. */
plssvm_status points_of_rows(pool *pool, const feature_space *space, listed_rows rows,
                             point_set *points);

/* The distance, as box_distance() has it, from which on the entries are skipped; or 0 if the kernel
 * is not narrow for these rows. */
double narrow_reach(const feature_space *space, listed_rows rows);

/* Sorts each range of the list in space. */
plssvm_status sort_rows_in_space(const feature_space *space, int threads, const csr *rows,
                                 const span *ranges, int64_t range_count, int64_t *list);

/* A tree for each of some ranges of rows, which ascend; but none for an empty range. */
typedef struct row_forest {
    const span *ranges;
    int64_t count;
    box_tree *trees;
} row_forest;

plssvm_status row_forest_build(pool *pool, const feature_space *space, listed_rows rows,
                               const span *ranges, int64_t range_count, row_forest *forest);

/* The next run of a range's rows that are in leaves within reach of the box, counted from the
 * range's start. It is empty at the end. `*leaf` is where the search goes on. */
span next_near_run(const feature_space *space, const box_tree *tree, int64_t rows, box query,
                   double reach, int64_t *leaf);

/* Replaces the plan's blocks, whose rows and columns must be ranges of the forests, by their parts
 * that are within reach. Those live in the pool. */
plssvm_status skip_far_tiles(pool *pool, const feature_space *space, double reach,
                             const row_forest *left, const row_forest *right, product_plan *plan);

#endif
