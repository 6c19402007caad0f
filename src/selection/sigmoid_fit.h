/* Platt's sigmoid: the probability 1 / (1 + exp(slope * score + offset)) that fits scored rows. */
#ifndef PLSSVM_SELECTION_SIGMOID_FIT_H
#define PLSSVM_SELECTION_SIGMOID_FIT_H

#include "core/monitor.h"

typedef struct scored_row {
    double score;
    double weight; /* as so many rows; where the mean is under 1, only the ratios count */
    bool positive;
} scored_row;

typedef struct sigmoid {
    double slope;
    double offset;
} sigmoid;

/* Maximises the weighted likelihood. As Platt advises, each class is taken to hold one more row of
 * either kind, so that the fit is finite even where the scores separate them. The offset is 0
 * unless it raises the log-likelihood by at least 1. It ends early if the call is cancelled. */
sigmoid sigmoid_fit(monitor *monitor, const scored_row *rows, int64_t count);

#endif
