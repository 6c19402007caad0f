#include "selection/clumps.h"

#include "core/random.h"
#include "core/sort.h"
#include "core/vector.h"
#include "selection/folds.h"
#include "selection/neighbours.h"

#include <inttypes.h>

enum {
    FIRST_PROBES = 16,
    PROBES = 192,
    FEWEST_ROWS = 20,
    FEWEST_CLUMPS = 8,
    FEWEST_IN_A_CLASS = 3
};

/* In squared distances: a row's mates lie within the radius over this, and no other row within the
 * radius times it. Of random points on a line, at most a tenth have such a gap around them, and in
 * more dimensions fewer. */
static const double GAP = 4;
static const double SHARE_BY_CHANCE = 0.15;

/* How many mates a probe has at this radius; 0 if there is no gap. */
static int64_t count_mates(const neighbourhood *near, double radius) {
    int64_t mates = 0;
    while (mates < near->count && near->distances[mates] * GAP <= radius)
        mates++;
    return mates < near->count && near->distances[mates] >= GAP * radius ? mates : 0;
}

/* The radius at which most probes have mates. `*most` is how many have. */
static double best_radius(const neighbourhood *probes, int64_t count, int64_t *most) {
    double best = 0;
    *most = 0;
    for (const neighbourhood *near = probes; near < probes + count; near++)
        for (int64_t i = 1; i < near->count; i++) {
            if (near->distances[i] < GAP * GAP * near->distances[i - 1])
                continue;
            const double radius = sqrt(near->distances[i]) * sqrt(near->distances[i - 1]);
            int64_t clumped = 0;
            for (int64_t other = 0; other < count; other++)
                clumped += count_mates(&probes[other], radius) > 0;
            best = clumped > *most ? radius : best;
            *most = larger(*most, clumped);
        }
    return best;
}

static double label_gap(const train_params *params, int64_t a, int64_t b) {
    double total = 0;
    for (int64_t target = 0; target < target_count(params->dataset); target++) {
        const double gap =
            label_at(params->dataset, a, target) - label_at(params->dataset, b, target);
        total += params->options.task == PLSSVM_TASK_CLASSIFICATION ? gap != 0 : gap * gap;
    }
    return total;
}

/* The part of the squared distance from x to a stranger that lies in features where x and its mate
 * differ. */
static double distance_where_mates_differ(const csr *rows, int64_t x, int64_t mate,
                                          int64_t stranger) {
    double total = 0;
    for (int64_t entry = rows->starts[x]; entry < rows->starts[x + 1]; entry++)
        if (rows->values[entry] != csr_entry(rows, mate, rows->indices[entry]))
            total += pow(rows->values[entry] - csr_entry(rows, stranger, rows->indices[entry]), 2);
    return total;
}

static int64_t class_size(const train_params *params, int64_t row) {
    const double *labels = params->dataset->labels;
    int64_t size = 0;
    for (int64_t other = 0; other < params->dataset->rows.rows; other++)
        size += labels[other] == labels[row] && params->weights[other] > 0;
    return size;
}

static bool are_replicates(const train_params *params, const neighbourhood *probes, int64_t count,
                           double radius) {
    const double measured_share = 0.25;
    double gaps[2] = {0}; /* of the labels, from a mate and from the nearest stranger */
    const int64_t rows = rows_taking_part(params);
    int64_t natural = 0; /* clumps that are clusters or classes of the data, not replicates */
    int64_t clumped = 0;
    for (const neighbourhood *near = probes; near < probes + count; near++) {
        const int64_t mates = count_mates(near, radius);
        if (mates == 0)
            continue;
        clumped++;
        gaps[0] += label_gap(params, near->probe, near->rows[0]);
        gaps[1] += label_gap(params, near->probe, near->rows[mates]);
        natural += distance_where_mates_differ(&params->dataset->rows, near->probe, near->rows[0],
                                               near->rows[mates]) <
                       measured_share * near->distances[mates] ||
                   rows < FEWEST_CLUMPS * (mates + 1) ||
                   (params->options.task == PLSSVM_TASK_CLASSIFICATION &&
                    class_size(params, near->probe) < FEWEST_IN_A_CLASS * (mates + 1));
    }
    return 2 * natural < clumped && 2 * gaps[0] < gaps[1];
}

/* Rows are sorted along a random direction, and compared only if they are near along all of a few.
 */
enum { DIRECTIONS = 8 };

typedef struct projected_row {
    double along[DIRECTIONS]; /* first, for compare_doubles() */
    int64_t row;
} projected_row;

static projected_row project(const csr *rows, int64_t row) {
    projected_row projected = {.row = row};
    for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
        random_stream random = random_stream_of(0, (uint64_t)rows->indices[entry]);
        for (int i = 0; i < DIRECTIONS; i++)
            projected.along[i] += random_signed(&random) * rows->values[entry];
    }
    return projected;
}

static int64_t first_of_group(int64_t *groups, int64_t row) {
    for (; groups[row] != row; row = groups[row])
        groups[row] = groups[groups[row]];
    return row;
}

static void join_if_near(const train_params *params, const projected_row *a, const projected_row *b,
                         double radius) {
    const csr *rows = &params->dataset->rows;
    double squares = 0; /* its mean is a third of the squared distance for each direction */
    for (int i = 0; i < DIRECTIONS; i++)
        squares += (a->along[i] - b->along[i]) * (a->along[i] - b->along[i]);
    if (squares > radius * DIRECTIONS / 3)
        return;
    const int64_t firsts[] = {first_of_group(params->row_groups, a->row),
                              first_of_group(params->row_groups, b->row)};
    if (firsts[0] != firsts[1] &&
        row_distance(METRIC_SQUARES, row_of(rows, a->row), row_of(rows, b->row)) * 2 <= radius)
        params->row_groups[larger(firsts[0], firsts[1])] = smaller(firsts[0], firsts[1]);
}

static plssvm_status join_clumps(const train_params *params, double radius, pool *pool) {
    const csr *rows = &params->dataset->rows;
    projected_row *sorted = TAKE(pool, projected_row, rows->rows);
    TRY(pool->status);
    int64_t count = 0;
    for (int64_t row = 0; row < rows->rows; row++)
        if (params->weights[row] > 0)
            sorted[count++] = project(rows, row);
    TRY(sort_items(pool->monitor, sorted, count, sizeof *sorted, compare_doubles));
    const double reach = sqrt(radius);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = i + 1; j < count && sorted[j].along[0] - sorted[i].along[0] <= reach; j++)
            join_if_near(params, &sorted[i], &sorted[j], radius);
        TRY(monitor_check(pool->monitor));
    }
    for (int64_t row = 0; row < rows->rows; row++)
        params->row_groups[row] = first_of_group(params->row_groups, row);
    monitor_warn(pool->monitor,
                 "the %" PRId64 " rows of %s come in %" PRId64
                 " tight clumps, as replicate measurements do, so each "
                 "clump is held out together; %s says otherwise",
                 count, params->dataset->name, groups_taking_part(params),
                 worded(pool->monitor, "--groups", "the argument groups"));
    return PLSSVM_OK;
}

static plssvm_status look_for_clumps(const train_params *params, pool *pool) {
    const int64_t count = smaller(rows_taking_part(params), PROBES);
    if (count < FEWEST_ROWS)
        return PLSSVM_OK;
    neighbourhood *probes = TAKE(pool, neighbourhood, count);
    TRY(pool->status);
    int64_t clumped;
    TRY(find_neighbours(params, METRIC_SQUARES, FIRST_PROBES, probes));
    best_radius(probes, FIRST_PROBES, &clumped);
    if (clumped < 2)
        return PLSSVM_OK;
    TRY(find_neighbours(params, METRIC_SQUARES, count, probes));
    const double radius = best_radius(probes, count, &clumped);
    const bool beyond_chance =
        (double)clumped > SHARE_BY_CHANCE * (double)count + 1.5 * sqrt((double)count);
    return beyond_chance && are_replicates(params, probes, count, radius)
               ? join_clumps(params, radius, pool)
               : PLSSVM_OK;
}

plssvm_status group_clumps(const train_params *params) {
    pool pool = {.monitor = &params->context->monitor};
    const plssvm_status status = look_for_clumps(params, &pool);
    pool_free(&pool);
    return status;
}
