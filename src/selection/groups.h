/* Which rows are held out together. */
#ifndef PLSSVM_SELECTION_GROUPS_H
#define PLSSVM_SELECTION_GROUPS_H

#include "svm/options.h"

/* Sets the parameters' `row_groups`, as the options ask. A row of weight 0 is a group of its own.
 */
plssvm_status find_groups(train_params *params);

#endif
