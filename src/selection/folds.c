#include "selection/folds.h"

#include "core/random.h"
#include "core/sort.h"
#include "core/vector.h"
#include "svm/fit.h"

#include <string.h>

/* The rows of a group have the class and the draw of its first row. */
typedef struct placed_row {
    double label; /* its class, or infinity for a row that takes no part */
    uint64_t draw;
    int64_t group; /* its first row */
    int64_t row;
    int64_t position; /* of its group, among all the groups; for ordered rows, its block */
} placed_row;

static int compare_rows(const void *a, const void *b) {
    const placed_row *left = a;
    const placed_row *right = b;
    if (left->label != right->label)
        return left->label < right->label ? -1 : 1;
    if (left->draw != right->draw)
        return left->draw < right->draw ? -1 : 1;
    if (left->group != right->group)
        return compare_integers(&left->group, &right->group);
    return compare_integers(&left->row, &right->row);
}

int64_t groups_taking_part(const train_params *params) {
    int64_t count = 0;
    for (int64_t row = 0; row < params->dataset->rows.rows; row++)
        count += params->weights[row] > 0 && params->row_groups[row] == row;
    return count;
}

/* A hash of the seed and the row's features. */
static uint64_t draw_by_features(uint64_t seed, const csr *rows, int64_t row) {
    for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
        uint64_t bits;
        memcpy(&bits, &rows->values[entry], sizeof bits);
        seed = random_stream_of(seed + (uint64_t)rows->indices[entry], bits).state;
    }
    return seed;
}

static plssvm_status shuffle(const train_params *params, placed_row *rows) {
    enum { STREAM = 0x666f6c64 }; /* any that the solver does not use */
    const plssvm_dataset *dataset = params->dataset;
    const int64_t *groups = params->row_groups;
    const bool classes = params->options.task == PLSSVM_TASK_CLASSIFICATION;
    random_stream random = random_stream_of(params->options.seed, STREAM);
    for (int64_t row = 0; row < dataset->rows.rows; row++) {
        if (params->weights[row] == 0)
            rows[row] = (placed_row){.label = INFINITY};
        else if (groups[row] < row)
            rows[row] = rows[groups[row]];
        else
            rows[row] = (placed_row){
                classes ? dataset->labels[row] : 0, .group = row,
                .draw = params->folds_by_features
                            ? draw_by_features(params->options.seed, &dataset->rows, row)
                            : random_bits(&random)};
        rows[row].row = row;
    }
    TRY(sort_items(&params->context->monitor, rows, dataset->rows.rows, sizeof *rows,
                   compare_rows));
    for (int64_t i = 1; i < dataset->rows.rows; i++)
        rows[i].position = rows[i - 1].position + (groups[rows[i].row] != groups[rows[i - 1].row]);
    return PLSSVM_OK;
}

/* Each class is in random order, so its first rows are a sample. */
static void keep_sample(const folding *folds, double *weights) {
    const double fewest_of_a_class = 256; /* so that a rare class stays whole */
    const placed_row *last = folds->rows + folds->whole->dataset->rows.rows;
    for (const placed_row *first = folds->rows, *end = first; first < last; first = end) {
        while (end < last && end->label == first->label)
            end++;
        const double kept = fmax(folds->sampled_share * (double)(end - first), fewest_of_a_class);
        for (int64_t i = (int64_t)kept; i < end - first; i++)
            weights[first[i].row] = 0;
    }
}

static void keep_shares(const train_params *whole, const placed_row *rows, double share,
                        double *weights) {
    const placed_row *last = rows + whole->dataset->rows.rows;
    for (const placed_row *first = rows, *end = rows; first < last; first = end) {
        double all = 0;
        double kept = 0;
        for (; end < last && end->label == first->label; end++) {
            all += whole->weights[end->row];
            kept += weights[end->row];
        }
        for (const placed_row *member = first; kept > 0 && member < end; member++)
            weights[member->row] *= share * all / kept;
    }
}

/* The rows of a group follow each other, and stay in one block. */
static void cut_into_blocks(const train_params *params, int64_t blocks, placed_row *rows) {
    const int64_t groups = larger(groups_taking_part(params), 1);
    for (int64_t row = 0, before = 0; row < params->dataset->rows.rows; row++) {
        const int64_t first = params->row_groups[row];
        rows[row] =
            (placed_row){.row = row,
                         .position = first < row ? rows[first].position
                                                 : smaller(before, groups - 1) * blocks / groups};
        before += first == row && params->weights[row] > 0;
    }
}

plssvm_status folding_start(pool *pool, const train_params *whole, int64_t folds, bool pooled,
                            folding *result) {
    const int64_t rows = whole->dataset->rows.rows;
    const bool ordered = whole->options.ordered;
    *result = (folding){whole,
                        smaller(folds, groups_taking_part(whole) - ordered),
                        pooled && !ordered,
                        TAKE(pool, placed_row, rows),
                        *whole,
                        TAKE(pool, int64_t, rows),
                        .sampled_share = 1};
    result->rest.weights = TAKE(pool, double, rows);
    result->rest.for_fold = true;
    TRY(pool->status);
    if (!ordered)
        return shuffle(whole, result->rows);
    cut_into_blocks(whole, result->count + 1, result->rows);
    return PLSSVM_OK;
}

plssvm_status fold_train(folding *folds, int64_t index, const plssvm_train_options *options,
                         fold *result) {
    const train_params *whole = folds->whole;
    const plssvm_dataset *dataset = whole->dataset;
    train_params *rest = &folds->rest;
    *result = (fold){rest, .rows = folds->held_out};
    int64_t count = 0;
    for (const placed_row *at = folds->rows; at < folds->rows + dataset->rows.rows; at++) {
        const bool ordered = whole->options.ordered;
        const bool held =
            ordered ? at->position == folds->count - index : at->position % folds->count == index;
        const bool later = ordered && at->position > folds->count - index;
        rest->weights[at->row] = held || later ? 0 : whole->weights[at->row];
        if (held)
            folds->held_out[count++] = at->row;
    }
    if (folds->pooled) {
        keep_sample(folds, rest->weights);
        keep_shares(whole, folds->rows, 1 - 1 / (double)folds->count, rest->weights);
    }
    rest->options = *options;
    TRY(fit(rest, &result->model));
    rest->advises = false;
    TRY(dataset_like(&whole->context->monitor, dataset, result->rows, count, &result->held_out));
    return csr_select(&whole->context->monitor, whole->context->options.threads, &dataset->rows,
                      result->rows, count, &result->held_out->rows);
}

void fold_free(fold *fold) {
    plssvm_model_free(fold->model);
    plssvm_dataset_free(fold->held_out);
}

plssvm_status for_each_fold(const train_params *whole, int64_t count, bool pooled,
                            plssvm_status (*visit)(void *shared, fold *fold), void *shared) {
    pool pool = {.monitor = &whole->context->monitor};
    folding folds;
    fold fold = {0};
    plssvm_status status = folding_start(&pool, whole, count, pooled, &folds);
    for (int64_t index = 0; status == PLSSVM_OK && index < folds.count && !fold.is_enough;
         index++) {
        status = fold_train(&folds, index, &whole->options, &fold);
        if (status == PLSSVM_OK)
            status = visit(shared, &fold);
        fold_free(&fold);
    }
    pool_free(&pool);
    return status;
}
