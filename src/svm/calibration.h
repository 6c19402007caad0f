/* Fits a model's probabilities to scores that rows get from models that have not seen them. An
 * LS-SVM's scores on its own rows are too good to go by. */
#ifndef PLSSVM_SVM_CALIBRATION_H
#define PLSSVM_SVM_CALIBRATION_H

#include "svm/recipe.h"

/* The model is the recipe's own. */
plssvm_status calibrate(const recipe *recipe, plssvm_model *model);

#endif
