/* How much a model's scores change along each feature. */
#ifndef PLSSVM_SELECTION_GRADIENTS_H
#define PLSSVM_SELECTION_GRADIENTS_H

#include "context/context.h"
#include "data/model.h"

/* Writes for each of the columns the mean square of the scores' derivatives, up to a common factor,
 * at some of the vectors. These are derivatives by the vectors' own, scaled features. A vector of a
 * class counts the pairs of that class. The kernel must be radial, with METRIC_SQUARES. Each of
 * several targets is in the unit of its entry in `spreads`. */
plssvm_status mean_squared_gradients(plssvm_context *context, const plssvm_model *model,
                                     const column_list *columns, const double *spreads,
                                     double *squares);

#endif
