/* From a recipe to a problem, and from its solution to a model without probabilities. */
#ifndef PLSSVM_SVM_FIT_H
#define PLSSVM_SVM_FIT_H

#include "svm/recipe.h"

/* `*model` is NULL after a failure. */
plssvm_status fit(const recipe *recipe, plssvm_model **model);

#endif
