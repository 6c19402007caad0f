/* Rows that repeat another's features and label. */
#ifndef PLSSVM_SVM_REPEATS_H
#define PLSSVM_SVM_REPEATS_H

#include "svm/recipe.h"

/* Counts the rows with weight that repeat an earlier one. It goes by hashes of 53 bits. */
plssvm_status count_repeats(const recipe *recipe, int64_t *repeats);

#endif
