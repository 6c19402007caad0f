/* Replicate measurements: rows that lie far nearer to each other than to all the rest. A model can
 * predict one of them by remembering another, which new rows will not allow.
 *
 * Clumps are natural, and new rows will fall into them too, if they are whole classes, or if
 * features with few values keep them apart. And they do no harm if a row's mates tell no more of
 * its label than its other neighbours do. */
#ifndef PLSSVM_SELECTION_CLUMPS_H
#define PLSSVM_SELECTION_CLUMPS_H

#include "svm/options.h"

/* If many rows are in such clumps, joins those in the parameters' `row_groups`, and warns of it.
 * The rows must be scaled already. */
plssvm_status group_clumps(const train_params *params);

#endif
