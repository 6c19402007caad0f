/* Advice for a training that would give a useless model, or has failed. */
#ifndef PLSSVM_SVM_DIAGNOSTICS_H
#define PLSSVM_SVM_DIAGNOSTICS_H

#include "svm/training_set.h"

typedef struct uneven_ranges {
    bool uneven; /* one feature's range hides most others from a kernel */
    int32_t widest;
    double largest;
    double median;
} uneven_ranges;

plssvm_status find_uneven_ranges(pool *pool, const csr *rows, uneven_ranges *found);

/* Warns, before the solve, of data or settings that will make the model of little use. */
plssvm_status warn_of_useless_settings(training_set *set);

/* Adds to the message of a solve that could not reach the tolerance what would work instead. */
void add_remedies(const training_set *set, const solver_statistics *statistics);

#endif
