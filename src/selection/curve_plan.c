#include "selection/curve_plan.h"

#include "core/sort.h"
#include "core/vector.h"
#include "kernel/row_pairs.h"
#include "selection/spectrum.h"

#include <stdlib.h>

/* A system up to the first size is decomposed whole. A larger one gets a factor, whose rank grows
 * from the second size to the first. */
enum { LARGEST_EXACT = 1024, LEAST_RANK = 512, ROWS_PER_RANK = 16, FEWEST_OF_A_CLASS = 8 };

/* A local plan's blocks have up to so many rows, and it takes up to so many blocks. */
enum { LARGEST_BLOCK = 600, MOST_BLOCKS = 8 };

/* A group's matrices take its rows squared, for each cost. */
enum { LARGEST_GROUP = 320 };

/* For one gamma: about a second on two cores. More work than this is cut by sampling the rows. */
static const double MOST_OPERATIONS = 1e11;

/* Of ordered rows, so many of the last are left out together. */
static const double LATER_SHARE = 0.3;

int64_t planned_rank(const training_set *set, int64_t size) {
    if (size <= LARGEST_EXACT || !kernel_is_definite(&set->kernel.space))
        return size;
    return smaller(larger(size / ROWS_PER_RANK, LEAST_RANK), LARGEST_EXACT);
}

double mean_diagonal(const kernel_matrix *kernel, int64_t count, const int64_t *rows,
                     const double *weights) {
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += weights[i] * kernel_matrix_diagonal(kernel, rows ? rows[i] : i) / (double)count;
    return total;
}

typedef struct planner {
    const training_set *set;
    curve_plan *plan;
    double group_squares; /* the sum of the squared sizes of the groups that have several rows */
    double largest_group;
    pool pool;
} planner;

static plssvm_status number_groups(planner *job) {
    const train_params *params = job->set->params;
    const row_classes *classes = &job->set->classes;
    const int64_t rows = params->dataset->rows.rows;
    int64_t *groups = TAKE(&job->plan->pool, int64_t, classes->rows);
    int64_t *sizes = TAKE(&job->pool, int64_t, rows);
    TRY(monitor_status(job->pool.monitor));
    int64_t first_later = rows;
    for (int64_t later = 0; (double)later < LATER_SHARE * (double)classes->rows;)
        later += params->weights[--first_later] > 0;
    for (int64_t i = 0; i < classes->rows; i++) {
        const int64_t row = classes->order[i];
        groups[i] = !params->options.ordered ? params->row_groups[row]
                    : row >= first_later     ? 0
                                             : -1;
        if (groups[i] >= 0)
            sizes[groups[i]]++;
    }
    for (int64_t group = 0; group < rows; group++) {
        job->group_squares += sizes[group] > 1 ? pow((double)sizes[group], 2) : 0;
        job->largest_group = fmax(job->largest_group, (double)sizes[group]);
    }
    job->plan->groups = job->group_squares > 0 || params->options.ordered ? groups : NULL;
    return PLSSVM_OK;
}

static double bytes_for(int64_t size, int64_t rank, double group_squares) {
    return spectrum_bytes(size, rank) +
           sizeof(double) * CURVE_COSTS * (5 * (double)size + group_squares);
}

/* Sets the plan's rank and bytes for a sample, and returns its operations. */
static double price_sample(const planner *job, sampling_rate rate, int64_t *sizes) {
    const training_set *set = job->set;
    curve_plan *plan = job->plan;
    const double squares = job->group_squares * rate.share * rate.share;
    double operations = job->largest_group * rate.share > LARGEST_GROUP ? INFINITY : 0;
    plan->rank = 0;
    plan->bytes = 0;
    stratum_sizes(classes_as_strata(set), rate, sizes);
    for (linear_system system = {0}; next_system(&set->systems, &system);) {
        const int64_t size = sizes[system.rows.classes[0]] +
                             (system.rows.count == 2 ? sizes[system.rows.classes[1]] : 0);
        const int64_t rank = planned_rank(set, size);
        const double of_system =
            squares * fmin(1, (double)size / (rate.share * (double)plan->all_rows));
        operations +=
            spectrum_operations(size, rank) + (rank > 2 * (int64_t)LARGEST_EXACT ? INFINITY : 0) +
            2 * CURVE_COSTS * (double)rank * (of_system + (double)(size * system.columns.count));
        plan->bytes = fmax(plan->bytes, bytes_for(size, rank, of_system));
        plan->rank = larger(plan->rank, rank < size ? rank : 0);
    }
    return operations;
}

static plssvm_status plan_sample(planner *job) {
    const training_set *set = job->set;
    curve_plan *plan = job->plan;
    int64_t *sizes = TAKE(&job->pool, int64_t, set->classes.range_count);
    plan->parts = TAKE(&plan->pool, stratified_sample, 1);
    TRY(monitor_status(job->pool.monitor));
    sampling_rate rate = {1, FEWEST_OF_A_CLASS};
    while ((price_sample(job, rate, sizes) > MOST_OPERATIONS ||
            plan->bytes > (double)set->settings.memory) &&
           rate.share * (double)plan->all_rows >= FEWEST_OF_A_CLASS)
        rate.share *= 0.9;
    TRY(require_working_memory(job->pool.monitor, &set->settings, (int64_t)plan->bytes));
    plan->part_count = 1;
    return draw_stratified(&plan->pool, classes_as_strata(set), rate, set->settings.seed,
                           plan->parts);
}

/* Sets each row's key to its distance from one of them, less `sign` times the key that it had. */
static keyed_index measure_from(const training_set *set, int64_t origin, double sign,
                                keyed_index *rows, int64_t count) {
    const csr *all = &set->params->dataset->rows;
    const sparse_row from = row_of(all, set->classes.order[origin]);
    keyed_index farthest = {-1, origin};
    for (keyed_index *row = rows; row < rows + count; row++) {
        const double distance =
            fmin(row_distance(METRIC_SQUARES, from, row_of(all, set->classes.order[row->index])),
                 FARTHEST);
        farthest = distance > farthest.key ? (keyed_index){distance, row->index} : farthest;
        row->key = distance - sign * row->key;
    }
    return farthest;
}

/* Puts the half of the rows first that is nearer to one of two far rows. */
static void bisect(const training_set *set, keyed_index *rows, int64_t count, int64_t half) {
    const int64_t one = measure_from(set, rows->index, 0, rows, count).index;
    const int64_t other = measure_from(set, one, 0, rows, count).index;
    measure_from(set, other, 1, rows, count);
    select_largest(rows, count, half);
}

static plssvm_status take_block(const planner *job, const keyed_index *rows, int64_t count,
                                stratified_sample *part) {
    const row_classes *classes = &job->set->classes;
    pool *pool = &job->plan->pool;
    *part = (stratified_sample){count, TAKE(pool, int64_t, count),
                                TAKE(pool, span, classes->range_count), TAKE(pool, double, count)};
    TRY(pool->status);
    for (int64_t i = 0; i < count; i++) {
        part->rows[i] = rows[i].index;
        part->multiplicities[i] = 1;
    }
    qsort(part->rows, (size_t)count, sizeof *part->rows, compare_integers);
    for (int64_t c = 0, i = 0; c < classes->range_count; c++) {
        part->ranges[c].first = i;
        for (; i < count && part->rows[i] < classes->ranges[c].first + classes->ranges[c].count;
             i++)
            part->ranges[c].count++;
    }
    return PLSSVM_OK;
}

/* Where the blocks hold hardly any boundary between classes, every setting looks perfect. */
static bool blocks_mix_classes(const planner *job) {
    const int64_t classes = job->set->classes.count;
    const curve_plan *plan = job->plan;
    int64_t outnumbered = 0;
    for (const stratified_sample *part = plan->parts; part < plan->parts + plan->part_count;
         part++) {
        int64_t largest = 0;
        for (int64_t c = 0; c < classes; c++)
            largest = larger(largest, part->ranges[c].count);
        outnumbered += part->count - largest;
    }
    return outnumbered >= FEWEST_OF_A_CLASS;
}

/* Halves every block until they are small. Once there are enough, only one half of each is kept. */
static plssvm_status plan_blocks(planner *job) {
    enum { STREAM = 0x626c6f63, LARGEST_LOCAL_GROUP = 32 };
    const training_set *set = job->set;
    curve_plan *plan = job->plan;
    const int64_t all = plan->all_rows;
    if (job->largest_group > LARGEST_LOCAL_GROUP || set->params->options.ordered)
        return PLSSVM_OK;
    keyed_index *rows = TAKE(&job->pool, keyed_index, all);
    plan->parts = TAKE(&plan->pool, stratified_sample, MOST_BLOCKS);
    TRY(monitor_status(job->pool.monitor));
    for (int64_t row = 0; row < all; row++)
        rows[row].index = row;
    span blocks[MOST_BLOCKS] = {{0, all}};
    int64_t count = 1;
    random_stream random = random_stream_of(set->settings.seed, STREAM);
    for (int64_t size = all; size > FEWEST_OF_A_CLASS; size = divide_up(size, 2)) {
        plan->bytes = bytes_for(size, size, (double)size * job->largest_group);
        if (size <= LARGEST_BLOCK && plan->bytes <= (double)set->settings.memory)
            break;
        for (int64_t i = 0; i < count; i++) {
            const span halves[] = {
                {blocks[i].first, blocks[i].count / 2},
                {blocks[i].first + blocks[i].count / 2, blocks[i].count - blocks[i].count / 2}};
            bisect(set, rows + blocks[i].first, blocks[i].count, halves[0].count);
            blocks[i] = halves[count < MOST_BLOCKS ? 0 : random_bits(&random) % 2];
            if (count < MOST_BLOCKS)
                blocks[count + i] = halves[1];
            TRY(monitor_check(job->pool.monitor));
        }
        count = smaller(2 * count, MOST_BLOCKS);
    }
    for (; plan->part_count < count; plan->part_count++)
        TRY(take_block(job, rows + blocks[plan->part_count].first, blocks[plan->part_count].count,
                       &plan->parts[plan->part_count]));
    if (!blocks_mix_classes(job))
        plan->part_count = 0;
    return PLSSVM_OK;
}

static plssvm_status find_shares(planner *job) {
    const training_set *set = job->set;
    curve_plan *plan = job->plan;
    for (int64_t part = 0; part < plan->part_count; part++)
        plan->rows += plan->parts[part].count;
    plan->shares = TAKE(&plan->pool, double, plan->rows);
    int64_t *classes = TAKE(&job->pool, int64_t, plan->rows);
    TRY(monitor_status(job->pool.monitor));
    int64_t at = 0;
    for (const stratified_sample *part = plan->parts; part < plan->parts + plan->part_count; part++)
        for (int64_t c = 0; c < set->classes.range_count; c++)
            for (int64_t i = part->ranges[c].first;
                 i < part->ranges[c].first + part->ranges[c].count; i++, at++) {
                const bool left_out = !plan->groups || plan->groups[part->rows[i]] >= 0;
                plan->shares[at] =
                    left_out ? set->costs[part->rows[i]] * part->multiplicities[i] : 0;
                classes[at] = c;
            }
    return judge_shares(plan->judge, plan->rows, classes, plan->shares);
}

plssvm_status curve_plan_make(const training_set *set, curve_plan *plan) {
    planner job = {set, plan, .pool = {.monitor = set->pool.monitor}};
    plan->all_rows = set->classes.rows;
    const double diagonal = mean_diagonal(&set->kernel, plan->all_rows, NULL, set->costs);
    const int usual = diagonal > 0 ? (int)fmax(fmin(round(-log2(diagonal)), 300), -300) : 0;
    for (int c = 0; c < CURVE_COSTS; c++)
        plan->costs[c] = ldexp(1, usual + c - USUAL_COST);
    plssvm_status status;
    TRY_OR_CLEAN(number_groups(&job));
    TRY_OR_CLEAN(plan->local ? plan_blocks(&job) : plan_sample(&job));
    status = find_shares(&job);
cleanup:
    pool_free(&job.pool);
    return status;
}
