/* Finds the threshold of Huber's loss: 1.345 robust standard deviations of held-out errors. With
 * normal errors, that keeps 95% of the squared loss's efficiency. */
#ifndef PLSSVM_SELECTION_HUBER_THRESHOLD_H
#define PLSSVM_SELECTION_HUBER_THRESHOLD_H

#include "svm/options.h"

static inline bool lacks_huber_threshold(const plssvm_train_options *options) {
    return options->loss == PLSSVM_LOSS_HUBER && options->huber_threshold == 0;
}

/* Sets the options' threshold if they lack it. The rows must have their groups. */
plssvm_status resolve_huber_threshold(train_params *params);

#endif
