/* Judges settings by real trainings, all on the same folds, and searches around the best. */
#ifndef PLSSVM_SELECTION_TRIALS_H
#define PLSSVM_SELECTION_TRIALS_H

#include "selection/grid.h"
#include "selection/held_out.h"

/* Scales of the features, which each fold has learnt without its own rows. */
typedef struct fold_scales {
    int64_t count;                /* for each fold */
    plssvm_feature_scale *scales; /* fold after fold */
} fold_scales;

typedef struct setting {
    plssvm_kernel kernel;
    grid_point point;
    const fold_scales *scales; /* or NULL */
    bool sampled;              /* the folds train on about SAMPLED_ROWS rows */
} setting;

/* Enough to rank kernels and to learn scales. On sets of 30,000 to 50,000 rows, a thorough search
 * then takes about three times as long as a plain one. */
enum { SAMPLED_ROWS = 10000 };

typedef struct trial {
    setting setting;
    verdict verdict; /* infinite if a fold could not be solved */
} trial;

enum { MOST_TRIALS = 256 };

/* Start from {0}, and free the pool after a failure too. */
typedef struct validator {
    train_params params;
    const grid *grid;
    const judge *judge;
    folding folds;
    int64_t used_folds; /* the first few hold enough rows */
    held_out_scores held;

    /* The rows that are judged, once a trial has succeeded. */
    int64_t count;
    int64_t *rows;
    span *ranges; /* of each class, among those */
    double *shares;

    trial trials[MOST_TRIALS];
    int trial_count;
    int64_t trainings;
    pool pool;
} validator;

/* The parameters are those that the grid was explored with. */
plssvm_status validator_start(const train_params *params, const grid *grid, const judge *judge,
                              validator *job);

/* Free the fold after a failure too. */
plssvm_status validator_train(validator *job, setting setting, int64_t index, fold *result);

/* Finds a setting's trial, or makes it. */
plssvm_status validator_try(validator *job, setting setting, const trial **result);

/* Whether a trial gains more on another than so many standard errors of their difference. */
bool trial_beats(const validator *job, const trial *better, const trial *worse, double noise);

/* Moves to a neighbouring gamma or cost for as long as that gains, with up to so many new trials.
 */
plssvm_status validator_climb(validator *job, int trials, const trial **best);

#endif
