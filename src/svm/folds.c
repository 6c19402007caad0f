#include "svm/folds.h"

#include "core/random.h"
#include "svm/fit.h"

#include <math.h>
#include <stdlib.h>

typedef struct card {
    double suit; /* the class, or infinity for a row that takes no part */
    uint64_t draw;
    int64_t row;
} card;

static int compare_cards(const void *a, const void *b) {
    const card *left = a;
    const card *right = b;
    if (left->suit != right->suit)
        return left->suit < right->suit ? -1 : 1;
    if (left->draw != right->draw)
        return left->draw < right->draw ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

int64_t rows_taking_part(const recipe *recipe) {
    int64_t count = 0;
    for (int64_t row = 0; row < recipe->dataset->rows.rows; row++)
        count += recipe->weights[row] > 0;
    return count;
}

static void shuffle(const recipe *recipe, card *deck) {
    enum { STREAM = 0x666f6c64 }; /* any that the solver does not use */
    const plssvm_dataset *dataset = recipe->dataset;
    const bool classes = recipe->options.task == PLSSVM_TASK_CLASSIFICATION;
    random_stream random = random_stream_of(recipe->options.seed, STREAM);
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        deck[row] = recipe->weights[row] > 0
                        ? (card){classes ? dataset->labels[row] : 0, random_bits(&random), row}
                        : (card){INFINITY, 0, row};
    qsort(deck, (size_t)dataset->rows.rows, sizeof *deck, compare_cards);
}

static void keep_shares(const recipe *whole, const card *deck, double share, double *weights) {
    for (const card *first = deck, *end = deck; first < deck + whole->dataset->rows.rows;
         first = end) {
        double all = 0;
        double kept = 0;
        for (; end < deck + whole->dataset->rows.rows && end->suit == first->suit; end++) {
            all += whole->weights[end->row];
            kept += weights[end->row];
        }
        for (const card *own = first; kept > 0 && own < end; own++)
            weights[own->row] *= share * all / kept;
    }
}

static plssvm_status prepare(fold *fold, int64_t count) {
    const recipe *recipe = fold->recipe;
    monitor *monitor = &recipe->context->monitor;
    TRY(fit(recipe, &fold->model));
    TRY(dataset_like(monitor, recipe->dataset, fold->places, count, &fold->held_out));
    return csr_select(monitor, recipe->context->options.threads, &recipe->dataset->rows,
                      fold->places, count, &fold->held_out->rows);
}

plssvm_status for_each_fold(const recipe *whole, int64_t folds, bool pooled,
                            plssvm_status (*visit)(void *shared, const fold *fold), void *shared) {
    const int64_t rows = whole->dataset->rows.rows;
    folds = smaller(folds, larger(rows_taking_part(whole), 2));
    pool pool = {.monitor = &whole->context->monitor};
    card *deck = TAKE(&pool, card, rows);
    int64_t *held_out = TAKE(&pool, int64_t, divide_up(rows, folds));
    recipe rest = *whole;
    rest.weights = TAKE(&pool, double, rows);
    rest.for_fold = true;
    plssvm_status status = pool.status;
    if (status == PLSSVM_OK)
        shuffle(whole, deck);
    for (int64_t index = 0; status == PLSSVM_OK && index < folds; index++) {
        fold fold = {.recipe = &rest, .places = held_out};
        int64_t count = 0;
        for (int64_t at = 0; at < rows; at++) {
            const int64_t row = deck[at].row;
            rest.weights[row] = at % folds == index ? 0 : whole->weights[row];
            if (at % folds == index)
                held_out[count++] = row;
        }
        if (pooled)
            keep_shares(whole, deck, 1 - 1 / (double)folds, rest.weights);
        status = prepare(&fold, count);
        rest.advises = false;
        if (status == PLSSVM_OK)
            status = visit(shared, &fold);
        plssvm_model_free(fold.model);
        plssvm_dataset_free(fold.held_out);
    }
    pool_free(&pool);
    return status;
}
