/* Each row's scores from a model that was trained without it. */
#ifndef PLSSVM_SELECTION_HELD_OUT_H
#define PLSSVM_SELECTION_HELD_OUT_H

#include "selection/folds.h"

typedef struct held_out_scores {
    const train_params *params;
    row_classes classes;
    bool pairs;
    int64_t width;
    int64_t *class_of_row; /* or -1 */
    /* For each row of the data set, the scores that its coefficients would add to. They start at
     * their targets, and stay there for a class that a fold lacks, which cannot be judged. */
    double *scores;
    bool *scored;

    const fold *fold;
    int64_t *in_fold; /* each class's position in the fold's model, or -1 */
} held_out_scores;

/* The arrays live in the pool. */
plssvm_status held_out_start(pool *pool, const train_params *params, held_out_scores *held);

/* Scores a fold's rows. This is a visitor for for_each_fold(). */
plssvm_status held_out_add(void *held, fold *fold);

/* What a score should be, for a row that takes part. */
double held_out_target(const held_out_scores *held, int64_t row, int64_t column);

static inline double held_out_residual(const held_out_scores *held, int64_t row, int64_t column) {
    return held_out_target(held, row, column) - held->scores[row * held->width + column];
}

#endif
