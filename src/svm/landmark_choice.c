#include "svm/landmark_choice.h"

#include "core/vector.h"
#include "precondition/pivoted_cholesky.h"

#include <stdlib.h>

/* Blocks double from the first share of the landmarks to the second. */
enum { FIRST_BLOCKS = 32, LATER_BLOCKS = 8 };

/* The fit is made again once the landmarks have grown by this factor. A fit for every block took
 * twice as long, and was no more accurate on ijcnn1, shuttle, letter or diamonds. */
static const double WORTH_A_FIT = 1.45;

typedef struct chooser {
    const training_set *set;
    stratified_sample sample;
    factor factor;
    double *costs;    /* as if the sample were all the rows */
    double *emphasis; /* the same, but with a rare class as large as it is in the sample */
    double *losses;   /* each row's emphasis times its squared residuals */
    double *scores;
    span *ranges; /* of each class's landmarks */
    pool pool;
} chooser;

plssvm_status factorize_landmark_equations(const training_set *set, moments *sums,
                                           const double *penalty, double jitter, double *factor) {
    double least_pivot;
    TRY(ridge_factorize(set->kernel.device, sums, penalty, jitter, factor, &least_pivot));
    if (least_pivot > 0)
        return PLSSVM_OK;
    return FAIL(
        set->pool.monitor, PLSSVM_ERROR_NUMERICAL,
        "the landmarks' equations overflow or are singular; scale the features, or lower %s",
        cost_name(set->pool.monitor));
}

/* Fits the sample by the factor's columns, and sets the rows' losses. */
static plssvm_status find_losses(chooser *job, pool *pool) {
    const training_set *set = job->set;
    const distributed_matrix *columns = &job->factor.columns;
    const int64_t rank = columns->columns;
    moments sums = moments_take(pool, rank,
                                set->classes.count > 2 ? set->classes.count
                                : set->classes.count   ? 1
                                                       : set->width);
    double *factor = TAKE(pool, double, rank *rank);
    double *weights = TAKE(pool, double, rank);
    TRY(pool->status);
    const ridge_rows rows = {job->sample.rows, job->costs, &set->scaled_targets, 0};
    TRY(moments_of_matrix(&set->kernel, rows, columns, NULL, columns->type, &sums));
    TRY(factorize_landmark_equations(
        set, &sums, NULL, columns->type == REAL_FLOAT ? FLOAT_ROUNDOFF / 8 : 2 * DOUBLE_ROUNDOFF,
        factor));
    memset(job->losses, 0, (size_t)job->sample.count * sizeof(double));
    for (int64_t column = 0; column < sums.columns; column++) {
        ridge_solve(&sums, factor, column, weights);
        if (rank > 0)
            TRY(distributed_matrix_multiply(columns, false, weights, job->scores));
        const double bias = ridge_bias(&sums, column, weights);
        for (int64_t i = 0; i < job->sample.count; i++) {
            const double residual =
                target_at(rows.targets, rows.rows[i], column) - job->scores[i] - bias;
            job->losses[i] += job->emphasis[i] * residual * residual;
        }
    }
    return PLSSVM_OK;
}

void ranges_by_class(const training_set *set, const int64_t *rows, int64_t count, span *ranges) {
    const span *classes = set->classes.ranges;
    memset(ranges, 0, (size_t)set->classes.range_count * sizeof *ranges);
    for (int64_t i = 0, c = 0; i < count; i++) {
        while (rows[i] < classes[c].first)
            c--;
        while (rows[i] >= classes[c].first + classes[c].count)
            c++;
        ranges[c].count++;
    }
    for (int64_t c = 1; c < set->classes.range_count; c++)
        ranges[c].first = ranges[c - 1].first + ranges[c - 1].count;
}

/* How many more landmarks it takes for each class to have `level`, or all its rows. */
static int64_t shortfall(const row_classes *classes, const span *ranges, int64_t level) {
    int64_t lacking = 0;
    for (int64_t c = 0; c < classes->range_count; c++)
        lacking += larger(smaller(level, classes->ranges[c].count) - ranges[c].count, 0);
    return lacking;
}

plssvm_status add_random_landmarks(const training_set *set, int64_t wanted, landmark_list *list) {
    enum { STREAM = 0x6c616e64 }; /* any that the solver does not use */
    const row_classes *classes = &set->classes;
    pool pool = {.monitor = set->pool.monitor};
    span *ranges = TAKE(&pool, span, classes->range_count);
    double *weights = TAKE(&pool, double, classes->rows);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    ranges_by_class(set, list->rows, list->count, ranges);
    copy_vector(classes->rows, set->costs, weights);
    for (int64_t i = 0; i < list->count; i++)
        weights[list->rows[i]] = 0;
    int64_t level = 0;
    while (level < wanted && shortfall(classes, ranges, level + 1) <= wanted - list->count)
        level++;
    int64_t spare = wanted - list->count - shortfall(classes, ranges, level);
    random_stream random = random_stream_of(set->settings.seed, STREAM);
    for (int64_t c = 0; c < classes->range_count; c++) {
        const span rows = classes->ranges[c];
        const bool one_more = spare > 0 && ranges[c].count <= level && rows.count > level;
        const int64_t more = larger(smaller(level + one_more, rows.count) - ranges[c].count, 0);
        draw_by_weight(&random, weights, rows, more, list->rows + list->count, NULL);
        list->count += more;
        spare -= one_more;
    }
    qsort(list->rows, (size_t)list->count, sizeof *list->rows, compare_integers);
cleanup:
    pool_free(&pool);
    return status;
}

/* Of `most` landmarks, how many are neither chosen nor kept back. Where there are several pairs,
 * each class is due a quarter of an even share, and at least one. */
static int64_t still_free(const chooser *job, int64_t most) {
    const training_set *set = job->set;
    const int64_t rank = job->factor.columns.columns;
    const int64_t due = set->systems.class_count > 2 ? larger(most / set->classes.count / 4, 1) : 0;
    ranges_by_class(set, job->factor.pivots, rank, job->ranges);
    return most - rank - shortfall(&set->classes, job->ranges, due);
}

static plssvm_status grow(chooser *job, int64_t most) {
    factor *factor = &job->factor;
    double fitted = -1;
    for (int64_t left; !factor->exhausted && (left = still_free(job, most)) > 0;) {
        const int64_t rank = factor->columns.columns;
        if ((double)rank > WORTH_A_FIT * fitted) {
            pool pool = {.monitor = job->pool.monitor};
            const plssvm_status status = find_losses(job, &pool);
            pool_free(&pool);
            TRY(status);
            fitted = (double)rank;
        }
        const int64_t block =
            smaller(larger(rank, divide_up(most, FIRST_BLOCKS)), divide_up(most, LATER_BLOCKS));
        TRY(factor_grow(factor, smaller(block, left)));
        TRY(monitor_poll(job->pool.monitor, (double)factor->columns.columns / (double)most));
    }
    return PLSSVM_OK;
}

/* A rare class gets at least a quarter of an even share of the sample. */
static plssvm_status draw_sample(chooser *job, int64_t wanted) {
    const training_set *set = job->set;
    const row_classes *classes = &set->classes;
    const stratified_sample *sample = &job->sample;
    const sampling_rate rate = {(double)wanted / (double)classes->rows,
                                wanted / classes->range_count / 4};
    TRY(draw_stratified(&job->pool, classes_as_strata(set), rate, set->settings.seed,
                        &job->sample));
    job->costs = TAKE(&job->pool, double, sample->count);
    job->emphasis = TAKE(&job->pool, double, sample->count);
    job->losses = TAKE(&job->pool, double, sample->count);
    job->scores = TAKE(&job->pool, double, sample->count);
    job->factor.residual_diagonal = TAKE(&job->pool, double, sample->count);
    job->ranges = TAKE(&job->pool, span, classes->range_count);
    TRY(job->pool.status);
    for (int64_t c = 0; c < classes->range_count; c++) {
        const span drawn = sample->ranges[c];
        for (int64_t i = drawn.first; i < drawn.first + drawn.count; i++) {
            job->costs[i] = set->costs[sample->rows[i]] * sample->multiplicities[i];
            job->emphasis[i] =
                job->costs[i] * (double)drawn.count / (double)classes->ranges[c].count;
        }
    }
    return PLSSVM_OK;
}

plssvm_status choose_landmarks(const training_set *set, real_type type, int64_t most,
                               landmark_list *list) {
    chooser job = {set, .pool = {.monitor = set->pool.monitor}};
    plssvm_status status;
    TRY_OR_CLEAN(draw_sample(&job, SAMPLE_PER_LANDMARK * most));
    job.factor = (factor){&set->kernel,
                          type,
                          job.sample.count,
                          job.sample.rows,
                          job.costs,
                          job.factor.residual_diagonal,
                          random_stream_of(set->settings.seed, 0),
                          .pivot_weights = job.losses,
                          .pivots = list->rows};
    factor_start(&job.factor);
    TRY_OR_CLEAN(grow(&job, most));
    *list = (landmark_list){list->rows, job.factor.columns.columns, job.factor.exhausted};
    /* A kernel that is exhausted needs about as many landmarks in each pair as it took in all. */
    const int64_t rank = larger(list->count, 1);
    const int64_t enough =
        set->systems.class_count > 2 ? divide_up(rank, 2) * set->classes.count : rank;
    status = add_random_landmarks(set, list->exhausted ? smaller(enough, most) : most, list);
cleanup:
    factor_free(&job.factor);
    pool_free(&job.pool);
    return status;
}
