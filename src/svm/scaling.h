/* Scales the rows of a training. */
#ifndef PLSSVM_SVM_SCALING_H
#define PLSSVM_SVM_SCALING_H

#include "svm/options.h"

/* A training's parameters for its scaled rows. It must not move. */
typedef struct scaled_params {
    train_params params; /* whose options ask for no more scaling, and have gamma resolved */
    plssvm_dataset dataset;
    scaler scaler;
} scaled_params;

/* Fits a scaler to the rows that have weight, unless the options ask for none. Free the result
 * after a failure too. */
plssvm_status scale_params(const train_params *given, scaled_params *scaled);
void scaled_params_free(scaled_params *scaled);

#endif
