/* From held-out residuals to the figure that a search minimizes.
 *
 * Its criterion is not quite the metric's error. Counts of wrong rows often tie, and vary by
 * chance, so the squared hinge loss is added to them. And each target's errors count relative to
 * its spread. */
#ifndef PLSSVM_SELECTION_JUDGE_H
#define PLSSVM_SELECTION_JUDGE_H

#include "svm/options.h"

#include <plssvm_c/tune.h>

typedef struct judge {
    plssvm_metric metric;
    bool multilabel;
    int64_t classes;
    int64_t sides;         /* the scores that each row has a part in */
    double *spreads;       /* by target */
    double constant_error; /* of predicting the heaviest class, or the mean */
    monitor *monitor;
} judge;

/* Fails if the metric does not suit the task. The judge lives in the pool. */
plssvm_status judge_create(pool *pool, const train_params *params, plssvm_metric metric,
                           judge *result);

/* What a row's scores have added up to so far. Start from {0}. */
typedef struct row_loss {
    double error;
    double smooth; /* a regression's relative error, or the root of the squared hinge loss */
} row_loss;

/* One right side of one system. A row of weight 0 is not judged. */
typedef struct side_residuals {
    int64_t column; /* of a regression's targets */
    int64_t count;
    const int64_t *positions; /* among the losses */
    const double *weights;
    const double *targets;
    const double *residuals; /* target less score; one that is NaN counts as infinite */
} side_residuals;

/* The losses do not depend on the order in which the systems come. */
plssvm_status judge_side(const judge *judge, side_residuals side, row_loss *losses);

/* Makes weights sum to 1; and where the metric asks for it, to as much in each class. */
plssvm_status judge_shares(const judge *judge, int64_t count, const int64_t *classes,
                           double *weights);

typedef struct verdict {
    double error;
    double criterion;
    float *by_row; /* of the criterion; or NULL */
} verdict;

/* Sets the verdict's sums, and its rows' terms if it has space for them. */
void judge_rows(const judge *judge, int64_t count, const double *shares, const row_loss *losses,
                verdict *result);

/* The standard error of the difference between two criteria, from their terms for the same rows. */
double paired_noise(int64_t count, const double *shares, const verdict *a, const verdict *b);

#endif
