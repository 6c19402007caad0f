#include "kernel/narrow.h"

#include "backends/plan_builder.h"
#include "core/random.h"

/* With fewer rows, the tiles are too coarse to leave much out. */
enum { FEWEST_ROWS = 2048 };

/* Of so many random pairs of rows, a narrow kernel has at most this share within its reach. */
enum { PAIRS = 256 };
static const double MOST_NEAR = 0.3;

bool has_few_dimensions(const feature_space *space) {
    return space->radial && space->metric != METRIC_CHI && space->features > 0 &&
           space->features <= MOST_DIMENSIONS;
}

static bool is_absolute(const feature_space *space) {
    return space->metric == METRIC_ABSOLUTE;
}

static int64_t row_at(listed_rows rows, int64_t i) {
    return rows.list ? rows.list[i] : i;
}

void write_point(const feature_space *space, const csr *rows, int64_t row, double *point) {
    for (int64_t feature = 0; feature < space->features; feature++)
        point[feature] = 0;
    for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
        const int64_t feature = feature_of(space, rows->indices[entry]);
        if (feature >= 0)
            point[feature] = rows->values[entry];
    }
}

plssvm_status points_of_rows(pool *pool, const feature_space *space, listed_rows rows,
                             point_set *points) {
    *points =
        (point_set){rows.count, space->features, TAKE(pool, double, rows.count * space->features)};
    TRY(pool->status);
    for (int64_t i = 0; i < rows.count; i++)
        write_point(space, rows.rows, row_at(rows, i), points->values + i * space->features);
    return PLSSVM_OK;
}

/* The kernel falls with the distance, which a profile takes times gamma. */
static double find_reach(const feature_space *space) {
    const double STEP = 1.02;
    double reach = 1 / space->gamma;
    while (isfinite(reach) && kernel_describe(space->kernel)->value(space, reach) >= SKIPPED_ENTRY)
        reach *= STEP;
    return reach;
}

double narrow_reach(const feature_space *space, listed_rows rows) {
    if (!has_few_dimensions(space) || rows.count < FEWEST_ROWS)
        return 0;
    const double reach = find_reach(space);
    random_stream random = {0};
    int64_t near = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        double ends[2][MOST_DIMENSIONS];
        for (int end = 0; end < 2; end++)
            write_point(space, rows.rows,
                        row_at(rows, (int64_t)(random_bits(&random) % (uint64_t)rows.count)),
                        ends[end]);
        near += box_distance(space->features, (box){ends[0], ends[0]}, (box){ends[1], ends[1]},
                             is_absolute(space)) < reach;
    }
    return isfinite(reach) && (double)near <= MOST_NEAR * PAIRS ? reach : 0;
}

static point_set points_in(point_set points, span range) {
    return (point_set){range.count, points.dimensions,
                       points.values + range.first * points.dimensions};
}

plssvm_status sort_rows_in_space(const feature_space *space, int threads, const csr *rows,
                                 const span *ranges, int64_t range_count, int64_t *list) {
    const span last = ranges[range_count - 1];
    pool pool = {.monitor = space->pool.monitor};
    point_set points;
    plssvm_status status =
        points_of_rows(&pool, space, (listed_rows){rows, list, last.first + last.count}, &points);
    for (const span *range = ranges; status == PLSSVM_OK && range < ranges + range_count; range++)
        status = sort_points(pool.monitor, threads, points_in(points, *range), LEAF_ROWS,
                             list + range->first);
    pool_free(&pool);
    return status;
}

plssvm_status row_forest_build(pool *pool, const feature_space *space, listed_rows rows,
                               const span *ranges, int64_t range_count, row_forest *forest) {
    struct pool scratch = {.monitor = pool->monitor};
    *forest = (row_forest){ranges, range_count, TAKE(pool, box_tree, range_count)};
    point_set points;
    plssvm_status status;
    TRY_OR_CLEAN(pool->status);
    TRY_OR_CLEAN(points_of_rows(&scratch, space, rows, &points));
    for (int64_t i = 0; i < range_count; i++)
        if (ranges[i].count > 0)
            TRY_OR_CLEAN(
                box_tree_build(pool, points_in(points, ranges[i]), LEAF_ROWS, &forest->trees[i]));
cleanup:
    pool_free(&scratch);
    return status;
}

span next_near_run(const feature_space *space, const box_tree *tree, int64_t rows, box query,
                   double reach, int64_t *leaf) {
    const int64_t first = next_near_leaf(tree, query, is_absolute(space), reach, *leaf);
    if (first >= tree->leaves)
        return (span){rows, 0};
    *leaf = first + 1;
    while (*leaf < tree->leaves && box_distance(tree->dimensions, node_box(tree, 0, *leaf), query,
                                                is_absolute(space)) < reach)
        ++*leaf;
    return (span){first * LEAF_ROWS, smaller(*leaf * LEAF_ROWS, rows) - first * LEAF_ROWS};
}

/* By bisection: the last range that begins no later. */
static const box_tree *tree_of(const row_forest *forest, span range) {
    int64_t low = 0;
    for (int64_t high = forest->count; high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        *(forest->ranges[middle].first <= range.first ? &low : &high) = middle;
    }
    return &forest->trees[low];
}

typedef struct pruning {
    const feature_space *space;
    double reach;
    const row_forest *left;
    const row_forest *right;
    plan_builder parts;
} pruning;

static void add_near_parts(pruning *job, const product_block *block) {
    const box_tree *rows = tree_of(job->left, block->rows);
    const box_tree *columns = tree_of(job->right, block->columns);
    const bool triangle = is_triangle(job->parts.whole, block);
    for (int64_t strip = 0; strip < rows->leaves; strip++) {
        const span panel = piece_of(block->rows.count, LEAF_ROWS, strip);
        if (triangle)
            plan_builder_add(&job->parts, block, panel, panel);
        span run;
        for (int64_t leaf = triangle ? strip + 1 : 0;
             (run = next_near_run(job->space, columns, block->columns.count,
                                  node_box(rows, 0, strip), job->reach, &leaf))
                 .count > 0;)
            plan_builder_add(&job->parts, block, panel, run);
    }
}

static void add_all_parts(pruning *job) {
    const product_plan *plan = job->parts.whole;
    for (const product_block *block = plan->blocks; block < plan->blocks + plan->block_count;
         block++)
        if (block_entries(plan, block) > 0)
            add_near_parts(job, block);
}

plssvm_status skip_far_tiles(pool *pool, const feature_space *space, double reach,
                             const row_forest *left, const row_forest *right, product_plan *plan) {
    pruning job = {space, reach, left, right, {.whole = plan}};
    add_all_parts(&job); /* only counts them */
    job.parts = (plan_builder){plan, .blocks = TAKE(pool, product_block, job.parts.block_count),
                               .terms = TAKE(pool, product_term, job.parts.term_count)};
    TRY(pool->status);
    add_all_parts(&job);
    plan_builder_finish(&job.parts, plan);
    return PLSSVM_OK;
}
