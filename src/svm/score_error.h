/* How far rounding can move a model's scores, and how far it may.
 *
 * The errors of a score's terms are mostly independent, so they add in squares. But where vectors
 * repeat, or all kernel values are alike, the errors share a sign. So the estimate for float is
 * raised to cover the errors that are measured at some of the model's vectors, the probes. */
#ifndef PLSSVM_SVM_SCORE_ERROR_H
#define PLSSVM_SVM_SCORE_ERROR_H

#include "svm/scorer.h"

/* Each array has an entry for each score. */
typedef struct score_errors {
    double *magnitudes; /* the sum of |coefficient| * column_rounding() */
    double *spreads;    /* float's error at a row whose row_rounding() is 1 */
    double *floors;     /* what underflow in float, or skipped tiles, can add to that */

    bool probed;
    double rounding_limit; /* up to this row_rounding(), a caller may see the scores in float */
} score_errors;

/* Estimates the errors from the coefficients and the norms. The arrays live in the pool. */
plssvm_status score_errors_estimate(pool *pool, const prepared_model *prepared,
                                    score_errors *errors);

/* Scores the probes in both precisions, no more than `most_rows` at once. */
plssvm_status score_errors_probe(scorer *in_float, scorer *in_double, int64_t most_rows,
                                 score_errors *errors);

/* How far a score in float may be off, at a row with this row_rounding(). */
static inline double float_score_error(const score_errors *errors, int64_t score, double rounding) {
    return rounding * errors->spreads[score] + errors->floors[score];
}

/* How far two ways of finding a score in double may differ, at such a row, as a share of the
 * score's magnitude: its entry in `magnitudes`, or the sum of its terms' absolute values. */
double double_score_error(const plssvm_model *model, double rounding);

#endif
