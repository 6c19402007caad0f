/* Searches beyond gamma and the cost: among kernels, and for a scale for each feature.
 *
 * A feature's scale is the root mean square of the last model's derivative along it. This is the
 * diagonal case of the recursive feature machines of Radhakrishnan, Beaglehole, Pandit and Belkin.
 * Each fold learns its own, so the rows that judge the scales had no part in them. */
#ifndef PLSSVM_SELECTION_THOROUGH_H
#define PLSSVM_SELECTION_THOROUGH_H

#include "selection/trials.h"

typedef struct thorough_result {
    const trial *best; /* the plain one, unless another gains more than noise */
    int64_t count;
    plssvm_feature_scale *scales;      /* of all the folds together; NULL if the best has none */
    plssvm_feature_scale *importances; /* as in plssvm_tuning */
} thorough_result;

/* Whether a search can start from this kernel. */
bool suits_thorough_search(plssvm_kernel kernel);

/* The result's arrays live in the pool. */
plssvm_status search_thoroughly(validator *job, const trial *plain, pool *pool,
                                thorough_result *result);

#endif
