/* The kinds of layer. */
#include "nn/layer.h"

const layer_kind *kind_of(plssvm_nn_kind kind) {
    static const layer_kind *const kinds[] = {
        [PLSSVM_NN_WEIGHTING] = &weighting_kind, [PLSSVM_NN_BIAS] = &bias_kind,
        [PLSSVM_NN_DENSE] = &dense_kind,         [PLSSVM_NN_TANH] = &tanh_kind,
        [PLSSVM_NN_SIGMOID] = &sigmoid_kind,     [PLSSVM_NN_RELU] = &relu_kind,
        [PLSSVM_NN_SOFTMAX] = &softmax_kind,     [PLSSVM_NN_DROPOUT] = &dropout_kind,
        [PLSSVM_NN_DELAYS] = &delays_kind,       [PLSSVM_NN_RECURRENT] = &recurrent_kind,
        [PLSSVM_NN_LSTM] = &lstm_kind,           [PLSSVM_NN_LAST] = &last_kind,
        [PLSSVM_NN_MEAN] = &mean_kind,
    };
    return (unsigned)kind < LENGTH(kinds) ? kinds[kind] : NULL;
}

const char *plssvm_nn_kind_name(plssvm_nn_kind kind) {
    return kind_of(kind) ? kind_of(kind)->name : NULL;
}
