#include "precondition/vecchia.h"

#include "core/parallel.h"
#include "core/vector.h"
#include "kernel/narrow.h"
#include "parallel/replicated_rows.h"

#include <stdlib.h>

enum { LEAF_POINTS = 32, PIECE_POINTS = 256, LARGEST = MOST_NEIGHBOURS + 1 };

/* The first rows of the random order, sorted in space. Those from `first_new` on in that order get
 * their entries, from a search among points of which at least half are earlier. */
typedef struct stage {
    const vecchia *inverse;
    const int64_t *shuffled; /* positions in the system, in the random order */
    point_set points;
    int64_t *ranks; /* of the points, in that order */
    int64_t first_new;
    box_tree tree;
    device_rows *host;
} stage;

/* Points of a stage, nearest first. */
typedef struct neighbourhood {
    int count;
    int wanted;
    double limit; /* that a point must be nearer than, to join */
    double distances[LARGEST];
    int64_t points[LARGEST];
} neighbourhood;

static const double *point_at(const stage *job, int64_t i) {
    return job->points.values + i * job->points.dimensions;
}

static double distance_between(const stage *job, int64_t a, int64_t b, kernel_metric metric) {
    double distance = 0;
    for (int64_t i = 0; i < job->points.dimensions; i++)
        distance += norm_term(metric, point_at(job, a)[i] - point_at(job, b)[i]);
    return distance;
}

static void search_leaf(const stage *job, int64_t point, int64_t leaf, neighbourhood *near) {
    const span others = piece_of(job->points.count, LEAF_POINTS, leaf);
    for (int64_t other = others.first; other < others.first + others.count; other++) {
        const double distance = distance_between(job, point, other, METRIC_SQUARES);
        if (!(distance < near->limit) || job->ranks[other] >= job->ranks[point])
            continue;
        int at = near->count;
        for (; at > 0 && near->distances[at - 1] > distance; at--) {
            near->distances[at] = near->distances[at - 1];
            near->points[at] = near->points[at - 1];
        }
        near->distances[at] = distance;
        near->points[at] = other;
        near->count += near->count < near->wanted; /* or else the farthest has dropped out */
        if (near->count == near->wanted)
            near->limit = near->distances[larger(near->count - 1, 0)];
    }
}

/* The leaves around the point's own come first, since they rule out most of the others. */
static void find_neighbours(const stage *job, int64_t point, neighbourhood *near) {
    const int64_t together = near->wanted > LEAF_POINTS / 2 ? 4 : 2;
    const int64_t own = point / LEAF_POINTS;
    for (int64_t i = 0; i < together; i++)
        if ((own ^ i) < job->tree.leaves)
            search_leaf(job, point, own ^ i, near);
    const box query = {point_at(job, point), point_at(job, point)};
    for (int64_t leaf = 0;
         (leaf = next_near_leaf(&job->tree, query, false, near->limit, leaf)) < job->tree.leaves;
         leaf++)
        if ((leaf ^ own) >= together)
            search_leaf(job, point, leaf, near);
}

/* With L L' the block of K + D at the points, of which the row's own is the last, the row of G is
 * L^-T (0, ..., 0, 1). No pivot is less than its ridge, nor than rounding could have made it. */
static void condition(const stage *job, const int64_t *points, int64_t size, double *entries) {
    const double LEAST_PIVOT = 1e-12;
    const feature_space *space = &job->inverse->kernel->space;
    const kernel_descriptor *kernel = kernel_describe(space->kernel);
    double lower[LARGEST][LARGEST]; /* by column, and with the inverse of its diagonal */
    for (int64_t j = 0; j < size; j++) {
        const double ridge =
            fmax(1 / job->inverse->costs[job->shuffled[job->ranks[points[j]]]], LEAST_PIVOT);
        double *column = lower[j];
        column[j] = 1 + ridge;
        for (int64_t i = j + 1; i < size; i++)
            column[i] =
                kernel->value(space, distance_between(job, points[i], points[j], space->metric));
        for (int64_t k = 0; k < j; k++)
            add_scaled(size - j, -lower[k][j], lower[k] + j, column + j);
        column[j] = 1 / sqrt(fmax(column[j], ridge));
        scale_vector(size - j - 1, column[j], column + j + 1);
    }
    for (int64_t j = size - 1; j >= 0; j--)
        entries[j] =
            ((j == size - 1) - dot(size - j - 1, lower[j] + j + 1, entries + j + 1)) * lower[j][j];
}

/* A row with too few neighbours keeps zeros in its other places. */
static plssvm_status fill_rows(void *shared, int64_t index, int thread) {
    (void)thread;
    const stage *job = shared;
    const span piece = piece_of(job->points.count, PIECE_POINTS, index);
    for (int64_t point = piece.first; point < piece.first + piece.count; point++) {
        if (job->ranks[point] < job->first_new)
            continue;
        neighbourhood near = {.wanted = job->inverse->neighbours, .limit = INFINITY};
        find_neighbours(job, point, &near);
        near.points[near.count] = point;
        const int64_t start = job->host->starts[job->shuffled[job->ranks[point]]];
        condition(job, near.points, (int64_t)near.count + 1, (double *)job->host->values + start);
        for (int i = 0; i <= near.count; i++)
            job->host->indices[start + i] = (int32_t)job->shuffled[job->ranks[near.points[i]]];
    }
    return PLSSVM_OK;
}

static plssvm_status run_stage(stage job, int64_t count, const point_set *all) {
    const kernel_matrix *kernel = job.inverse->kernel;
    pool pool = {.monitor = kernel->monitor};
    job.points = (point_set){count, all->dimensions, TAKE(&pool, double, count * all->dimensions)};
    job.ranks = TAKE(&pool, int64_t, count);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    copy_vector(count * all->dimensions, all->values, job.points.values);
    for (int64_t rank = 0; rank < count; rank++)
        job.ranks[rank] = rank;
    TRY_OR_CLEAN(
        sort_points(pool.monitor, kernel->device->threads, job.points, LEAF_POINTS, job.ranks));
    TRY_OR_CLEAN(box_tree_build(&pool, job.points, LEAF_POINTS, &job.tree));
    status = parallel_for(pool.monitor, kernel->device->threads, divide_up(count, PIECE_POINTS),
                          fill_rows, &job);
cleanup:
    pool_free(&pool);
    return status;
}

static plssvm_status allocate_factor(const vecchia *inverse, device_rows *host) {
    monitor *monitor = inverse->kernel->monitor;
    *host = (device_rows){REAL_DOUBLE, true, .count = inverse->size, .features = inverse->size};
    host->starts = memory_resize(monitor, NULL, inverse->size + 1, sizeof(int64_t));
    if (!host->starts)
        return PLSSVM_ERROR_MEMORY;
    host->starts[0] = 0;
    for (int64_t i = 0; i < inverse->size; i++)
        host->starts[i + 1] =
            host->starts[i] + (inverse->costs[i] > 0 ? inverse->neighbours + 1 : 0);
    host->nonzeros = host->starts[inverse->size];
    host->values = calloc((size_t)host->nonzeros + 1, sizeof(double));
    host->indices = calloc((size_t)host->nonzeros + 1, sizeof(int32_t));
    host->offsets = calloc((size_t)inverse->size + 1, sizeof(double));
    return host->values && host->indices && host->offsets
               ? PLSSVM_OK
               : OUT_OF_MEMORY(monitor, host->nonzeros * REAL_DOUBLE);
}

static plssvm_status fill_factor(const vecchia *inverse, pool *pool, device_rows *host) {
    const kernel_matrix *kernel = inverse->kernel;
    int64_t *shuffled = TAKE(pool, int64_t, inverse->size);
    int64_t *list = TAKE(pool, int64_t, inverse->size);
    TRY(pool->status);
    int64_t active = 0;
    for (int64_t i = 0; i < inverse->size; i++)
        if (inverse->costs[i] > 0)
            shuffled[active++] = i;
    random_shuffle(&(random_stream){inverse->random.state}, active, shuffled);
    for (int64_t rank = 0; rank < active; rank++)
        list[rank] = kernel->order[inverse->rows[shuffled[rank]]];
    point_set all;
    TRY(points_of_rows(pool, &kernel->space, (listed_rows){&kernel->dataset->rows, list, active},
                       &all));
    for (int64_t count = active; count > 0; count /= 2)
        TRY(run_stage((stage){inverse, shuffled, .first_new = count / 2, .host = host}, count,
                      &all));
    for (int64_t i = 0; i < inverse->size; i++) {
        const double *row = (const double *)host->values + host->starts[i];
        host->largest_norm =
            fmax(host->largest_norm, dot(host->starts[i + 1] - host->starts[i], row, row));
    }
    return PLSSVM_OK;
}

plssvm_status vecchia_build(vecchia *inverse) {
    const kernel_matrix *kernel = inverse->kernel;
    vecchia_free(inverse);
    pool pool = {.monitor = kernel->monitor};
    device_rows host;
    plssvm_status status = allocate_factor(inverse, &host);
    if (status == PLSSVM_OK)
        status = fill_factor(inverse, &pool, &host);
    pool_free(&pool);
    if (status != PLSSVM_OK) {
        host_rows_free(&host);
        return status;
    }
    return replicated_rows_send(NULL, kernel->device, &kernel->in_double.packing.kernel, &host,
                                &inverse->factor);
}

plssvm_status vecchia_apply(const vecchia *inverse, const double *in, double *out,
                            double *workspace) {
    device *device = inverse->kernel->device;
    const span all = {0, inverse->size};
    TRY(device->ops->sparse_vector(device, &inverse->factor, all, false, in, workspace));
    return device->ops->sparse_vector(device, &inverse->factor, all, true, workspace, out);
}

double effective_rank(const kernel_matrix *kernel, int64_t size, const int64_t *rows) {
    enum { PAIRS = 8192 };
    const feature_space *space = &kernel->space;
    double ends[2 * MOST_DIMENSIONS];
    const stage pair = {.points = {2, space->features, ends}};
    random_stream random = {0};
    double squares = 0;
    for (int drawn = 0; drawn < PAIRS; drawn++) {
        for (int end = 0; end < 2; end++)
            write_point(space, &kernel->dataset->rows,
                        kernel->order[rows[random_bits(&random) % (uint64_t)size]],
                        ends + end * space->features);
        squares += pow(kernel_describe(space->kernel)
                           ->value(space, distance_between(&pair, 0, 1, space->metric)),
                       2);
    }
    return PAIRS / squares;
}

/* Measured on Zen 5, in two and nine dimensions: scalar code for the search, for each kernel value,
 * and for the small Cholesky factor. */
double vecchia_building_cost(const kernel_matrix *kernel, int64_t size, int neighbours) {
    const device *device = kernel->device;
    const double m = neighbours;
    const double per_row = m * (4000 * (double)kernel->space.features + 150 * m + 2 * m * m);
    return (double)size * per_row * device->costs.host_operation / device->threads;
}

double vecchia_applying_cost(const kernel_matrix *kernel, int64_t size, int neighbours) {
    const double BYTES_PER_ENTRY = 32; /* of two scattered passes */
    return (double)size * (neighbours + 1) * BYTES_PER_ENTRY * kernel->device->costs.read_byte;
}

/* While it is built, each row's point is held three times, with five integers. */
int64_t vecchia_bytes(const kernel_matrix *kernel, int64_t size, int neighbours) {
    return size * ((neighbours + 1) * (int64_t)(sizeof(double) + sizeof(int32_t)) +
                   (3 * kernel->space.features + 7) * REAL_DOUBLE);
}

void vecchia_free(vecchia *inverse) {
    if (inverse->factor.values)
        replicated_rows_free(NULL, inverse->kernel->device, &inverse->factor);
}
