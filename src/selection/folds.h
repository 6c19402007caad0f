/* Trains on all but one part of the rows, for each part in turn.
 *
 * The folds are stratified: each class's groups are shuffled by the seed, and go to the folds in
 * turn. Rows of weight 0 are held out too. Ordered rows are cut into one more block than there are
 * folds instead. The first fold then holds out the last block, and each is trained on those before.
 *
 * The bias follows the classes' shares, which differ by a row from fold to fold. With a small C
 * that outweighs all else in a score. If the folds' scores are to be `pooled`, each class is
 * therefore reweighted to keep the same part of its weight. */
#ifndef PLSSVM_SELECTION_FOLDS_H
#define PLSSVM_SELECTION_FOLDS_H

#include "svm/options.h"

/* The groups of rows that do not have the weight 0. */
int64_t groups_taking_part(const train_params *params);

typedef struct folding {
    const train_params *whole;
    int64_t count;
    bool pooled;
    struct placed_row *rows;
    train_params rest; /* the latest fold's */
    int64_t *held_out;
    /* If the caller sets this below 1, a pooled fold trains on only that share of each large class,
     * whose rows then weigh as much as all would. */
    double sampled_share;
} folding;

/* There must be two groups that take part, and few groups give fewer folds. It lives in the pool.
 */
plssvm_status folding_start(pool *pool, const train_params *whole, int64_t folds, bool pooled,
                            folding *result);

typedef struct fold {
    const train_params *params; /* in which the fold's rows have the weight 0 */
    plssvm_model *model;        /* it may lack classes, and have the rest in another order */
    plssvm_dataset *held_out;
    const int64_t *rows; /* the held-out rows' numbers in the whole data set */
    bool is_enough;      /* a visitor sets this to skip the folds that are left */
} fold;

/* The fold lasts until the next is trained. Free it after a failure too. */
plssvm_status fold_train(folding *folds, int64_t index, const plssvm_train_options *options,
                         fold *result);
void fold_free(fold *fold);

plssvm_status for_each_fold(const train_params *params, int64_t folds, bool pooled,
                            plssvm_status (*visit)(void *shared, fold *fold), void *shared);

#endif
