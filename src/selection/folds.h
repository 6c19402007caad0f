/* Trains on all but one part of the rows, for each part in turn. */
#ifndef PLSSVM_SELECTION_FOLDS_H
#define PLSSVM_SELECTION_FOLDS_H

#include "svm/options.h"

typedef struct fold {
    const train_params *params; /* in which the fold's rows have the weight 0 */
    plssvm_model *model;        /* it may lack classes, and have the rest in another order */
    plssvm_dataset *held_out;
    const int64_t *rows; /* the held-out rows' numbers in the whole data set */
    bool is_enough;      /* a visitor sets this to skip the folds that are left */
} fold;

/* The groups of rows that do not have the weight 0. */
int64_t groups_taking_part(const train_params *params);

/* The folds are stratified: each class's groups are shuffled by the seed, and go to the folds in
 * turn. There must be two groups that take part, and there are no more folds than those. Rows of
 * weight 0 are held out too.
 *
 * The bias follows the classes' shares, which differ by a row from fold to fold. With a small C
 * that outweighs all else in a score. If the folds' scores are to be `pooled`, each class is
 * therefore reweighted to keep the same part of its weight. */
plssvm_status for_each_fold(const train_params *params, int64_t folds, bool pooled,
                            plssvm_status (*visit)(void *shared, fold *fold), void *shared);

#endif
