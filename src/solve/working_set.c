#include "solve/working_set.h"

#include "core/vector.h"
#include "kernel/submatrix.h"

/* These were measured on a9a, diamonds, ijcnn1, letter, reuters and shuttle. A row is wrong if it
 * has a loss but no coefficient. Most stop being so once a few rows near them have joined, so
 * letting few in at a time is quickest, and leaves the smallest model. Letting in four times as
 * many doubled the time on letter and shuttle. But where nearly all that were let in have got a
 * coefficient, as on a9a, the set may grow faster. */
enum { FIRST_ROWS = 64, SAMPLE_GROWTH = 4, FEWEST_NEWCOMERS = 16 };
static const double USUAL_GROWTH = 0.5;
static const double FAST_GROWTH = SAMPLE_GROWTH;
static const double NEARLY_ALL = 0.8;

/* Rows that are nearly wrong join too, since they would otherwise take another round: so many for
 * each that has a coefficient. */
static const double NEAR_PER_KEPT = 0.15;

static double depth_of(const working_set *set, int64_t i) {
    return loss_depth(set->all.loss, set->all.targets[i], set->model.scores[i]);
}

static bool is_sampled(const working_set *set, int64_t i) {
    return set->has_all || set->joins_at[i] <= set->share;
}

/* Rows that pull harder than most on the constant model, as those of a rare class do, join the
 * sample sooner in proportion. */
static void draw_sample(working_set *set, random_stream random) {
    const loss_rows *all = &set->all;
    double *pulls = set->joins_at;
    for (int64_t i = 0; i < all->size; i++)
        pulls[i] = all->costs[i] * fabs(loss_psi(all->loss, all->targets[i], set->model.bias));
    const double mean = sum(all->size, pulls) / (double)all->size;
    for (int64_t i = 0; i < all->size; i++)
        set->joins_at[i] = random_uniform(&random) * (pulls[i] > mean ? mean / pulls[i] : 1);
    while (set->share * (double)all->size > 2 * FIRST_ROWS)
        set->share /= SAMPLE_GROWTH;
}

plssvm_status working_set_start(working_set *set, random_stream random) {
    const int64_t size = set->all.size;
    set->pool.monitor = set->members.pool.monitor = set->kernel->monitor;
    /* A linear kernel's products cost little, and a table's entries are not formed. */
    set->has_all =
        !loss_is_sparse(set->all.loss.kind) || !kernel_is_formed(set->kernel->space.kernel);
    set->share = 1;
    set->is_member = TAKE(&set->pool, bool, size);
    set->joins_at = TAKE(&set->pool, double, set->has_all ? 0 : size);
    set->candidates = TAKE(&set->pool, keyed_index, set->has_all ? 0 : size);
    TRY(set->pool.status);
    if (!set->has_all)
        draw_sample(set, random);
    return PLSSVM_OK;
}

void working_set_grow_sample(working_set *set) {
    set->share = fmin(SAMPLE_GROWTH * set->share, 1);
}

/* Returns how many members there are. */
static int64_t mark_members(working_set *set, bool only_grows) {
    int64_t kept = 0;
    int64_t candidates = 0;
    int64_t wrong = 0;
    for (int64_t i = 0; i < set->all.size; i++) {
        set->is_member[i] =
            set->has_all || set->model.alpha[i] != 0 || (only_grows && set->is_member[i]);
        kept += set->is_member[i];
        if (set->is_member[i] || !is_sampled(set, i))
            continue;
        const double depth = depth_of(set, i);
        wrong += depth > 0;
        set->candidates[candidates++] = (keyed_index){isnan(depth) ? INFINITY : depth, i};
    }
    const double useful = (double)wrong + NEAR_PER_KEPT * (double)kept + FEWEST_NEWCOMERS;
    const double growth =
        (double)kept > NEARLY_ALL * (double)set->members.rows.size ? FAST_GROWTH : USUAL_GROWTH;
    const double most = kept > 0 ? growth * (double)kept + FIRST_ROWS : INFINITY;
    const int64_t newcomers = smaller((int64_t)fmin(useful, most), candidates);
    select_largest(set->candidates, candidates, newcomers);
    for (int64_t i = 0; i < newcomers; i++)
        set->is_member[set->candidates[i].index] = true;
    return kept + newcomers;
}

static void free_members(working_set *set) {
    kernel_matrix_free(&set->members.kernel);
    set->members.kernel = (kernel_matrix){0};
    pool_free(&set->members.pool);
}

plssvm_status working_set_choose(working_set *set, bool only_grows) {
    free_members(set);
    int64_t count = mark_members(set, only_grows);
    while (count == 0) { /* by chance, the first sample is empty */
        working_set_grow_sample(set);
        count = mark_members(set, only_grows);
    }
    pool *pool = &set->members.pool;
    loss_rows *rows = &set->members.rows;
    scored_model *model = &set->members.model;
    *rows = set->all;
    rows->size = count;
    rows->targets = TAKE(pool, double, count);
    rows->costs = TAKE(pool, double, count);
    *model = (scored_model){TAKE(pool, double, count), TAKE(pool, double, count), set->model.bias};
    set->members.partition = set->partition ? TAKE(pool, uint8_t, count) : NULL;
    int64_t *list = TAKE(pool, int64_t, count);
    TRY(pool->status);
    for (int64_t i = 0, at = 0; at < count; i++) {
        if (!set->is_member[i])
            continue;
        rows->targets[at] = set->all.targets[i];
        rows->costs[at] = set->all.costs[i];
        model->alpha[at] = set->model.alpha[i];
        model->scores[at] = set->model.scores[i];
        if (set->partition)
            set->members.partition[at] = set->partition[subset_row(set->subset, i)];
        list[at++] = subset_row(set->subset, i);
    }
    return kernel_submatrix(set->kernel, set->group, list, count, &set->members.kernel);
}

void working_set_publish(working_set *set) {
    const scored_model *model = &set->members.model;
    set->model.bias = model->bias;
    for (int64_t i = 0, at = 0; at < set->members.rows.size; i++)
        if (set->is_member[i]) {
            set->model.alpha[i] = model->alpha[at];
            set->model.scores[i] = model->scores[at++];
        }
}

static bool needs_score(const working_set *set, int64_t i, double margin) {
    return !set->is_member[i] && is_sampled(set, i) && !(depth_of(set, i) < -margin);
}

plssvm_status working_set_score_others(working_set *set, real_type type, double margin) {
    const int64_t members = set->members.rows.size;
    pool pool = {.monitor = set->pool.monitor};
    int64_t *columns = TAKE(&pool, int64_t, members);
    double *alpha = TAKE(&pool, double, members);
    int64_t *rows = TAKE(&pool, int64_t, set->all.size - members);
    double *sums = TAKE(&pool, double, set->all.size - members);
    listed_block block = {rows, .columns = columns};
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    for (int64_t i = 0; i < set->all.size; i++)
        if (set->model.alpha[i] != 0) {
            alpha[block.column_count] = set->model.alpha[i];
            columns[block.column_count++] = subset_row(set->subset, i);
        } else if (needs_score(set, i, margin)) {
            rows[block.row_count++] = subset_row(set->subset, i);
        }
    if (block.row_count > 0 && block.column_count > 0)
        TRY_OR_CLEAN(kernel_multiply_block(set->kernel, set->group, type, block, alpha, sums));
    for (int64_t i = 0, at = 0; at < block.row_count; i++)
        if (needs_score(set, i, margin))
            set->model.scores[i] = sums[at++] + set->model.bias;
cleanup:
    pool_free(&pool);
    return status;
}

void working_set_free(working_set *set) {
    free_members(set);
    pool_free(&set->pool);
}
