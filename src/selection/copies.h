/* Rows that are copies of each other, and so must be held out together.
 *
 * Rows with the same features need not be copies. In a small table of categories every row repeats,
 * and new rows will repeat them too. Repeats are natural if their labels differ, or if chance
 * explains them: if they would be about as common with each feature shuffled on its own. */
#ifndef PLSSVM_SELECTION_COPIES_H
#define PLSSVM_SELECTION_COPIES_H

#include "svm/options.h"

/* Joins them in the parameters' `row_groups`, in which each row must be a group of its own. */
plssvm_status group_copies(const train_params *params);

#endif
