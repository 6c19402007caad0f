/* The kinds of layer. */
#include "nn/layer.h"

extern const layer_kind weighting_kind, bias_kind, dense_kind, tanh_kind, sigmoid_kind, relu_kind,
    softmax_kind, dropout_kind, delays_kind, recurrent_kind, lstm_kind, last_kind, mean_kind,
    max_kind, embedding_kind, conv_kind, maxpool_kind, avgpool_kind, gru_kind, layernorm_kind,
    exp_kind, normalize_kind, split_kind, branch_kind, join_kind, add_kind;

const layer_kind *kind_of(plssvm_nn_kind kind) {
    static const layer_kind *const kinds[] = {
        [PLSSVM_NN_WEIGHTING] = &weighting_kind,
        [PLSSVM_NN_BIAS] = &bias_kind,
        [PLSSVM_NN_DENSE] = &dense_kind,
        [PLSSVM_NN_TANH] = &tanh_kind,
        [PLSSVM_NN_SIGMOID] = &sigmoid_kind,
        [PLSSVM_NN_RELU] = &relu_kind,
        [PLSSVM_NN_SOFTMAX] = &softmax_kind,
        [PLSSVM_NN_DROPOUT] = &dropout_kind,
        [PLSSVM_NN_DELAYS] = &delays_kind,
        [PLSSVM_NN_RECURRENT] = &recurrent_kind,
        [PLSSVM_NN_LSTM] = &lstm_kind,
        [PLSSVM_NN_LAST] = &last_kind,
        [PLSSVM_NN_MEAN] = &mean_kind,
        [PLSSVM_NN_MAX] = &max_kind,
        [PLSSVM_NN_EMBEDDING] = &embedding_kind,
        [PLSSVM_NN_CONV] = &conv_kind,
        [PLSSVM_NN_MAXPOOL] = &maxpool_kind,
        [PLSSVM_NN_AVGPOOL] = &avgpool_kind,
        [PLSSVM_NN_GRU] = &gru_kind,
        [PLSSVM_NN_LAYERNORM] = &layernorm_kind,
        [PLSSVM_NN_EXP] = &exp_kind,
        [PLSSVM_NN_NORMALIZE] = &normalize_kind,
        [PLSSVM_NN_SPLIT] = &split_kind,
        [PLSSVM_NN_BRANCH] = &branch_kind,
        [PLSSVM_NN_JOIN] = &join_kind,
        [PLSSVM_NN_ADD] = &add_kind,
    };
    return (unsigned)kind < LENGTH(kinds) ? kinds[kind] : NULL;
}

const char *plssvm_nn_kind_name(plssvm_nn_kind kind) {
    return kind_of(kind) ? kind_of(kind)->name : NULL;
}
