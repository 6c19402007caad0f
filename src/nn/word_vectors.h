/* Gives embeddings the vectors that a user brings. */
#ifndef PLSSVM_NN_WORD_VECTORS_H
#define PLSSVM_NN_WORD_VECTORS_H

#include "nn/network.h"

/* Does nothing if the options have no vectors. */
plssvm_status set_word_vectors(plssvm_context *context, plssvm_nn *network,
                               const plssvm_nn_fit_options *options);

#endif
