/* Whether a layer can follow those that a network has. Messages name it by its place. */
#ifndef PLSSVM_NN_LAYER_CHECK_H
#define PLSSVM_NN_LAYER_CHECK_H

#include "nn/network.h"

/* Before its shape is inferred. This also imports its optimizer. */
plssvm_status check_layer_options(monitor *monitor, const plssvm_nn *network, layer *layer);

plssvm_status check_layer_shape(monitor *monitor, const plssvm_nn *network, const layer *layer);

#endif
