/* Training, for arrays and for data sets alike. */
#ifndef PLSSVM_NN_TRAIN_H
#define PLSSVM_NN_TRAIN_H

#include "nn/network.h"

typedef struct training_options {
    plssvm_nn_train_options given;
    plssvm_nn_optimizer optimizer;
    bool may_keep_start; /* the initial parameters are validated, and kept if no epoch is better */
} training_options;

plssvm_status import_training_options(monitor *monitor, const plssvm_nn_train_options *given,
                                      training_options *options);

/* The data sets are as in `examples`. A failure changes no parameter. */
plssvm_status train_network(plssvm_context *context, plssvm_nn *network, const plssvm_nn_data *data,
                            const plssvm_dataset *const datasets[2],
                            const training_options *options);

#endif
