/* Dropout. The same seed drops the same places of the values and of their slopes. */
#include "nn/layer.h"

static void drop(const stage *stage, matrix from, matrix to) {
    SWEEP(stage, to, dropout, FROM(each(from)),
          .constants = {stage->drops ? stage->layer->options.dropout : 0}, .seed = stage->seed);
}

static void forward(const stage *stage) {
    drop(stage, stage->in, stage->out);
}

static void backward(const stage *stage) {
    drop(stage, stage->out_slope, stage->in_slope);
}

const layer_kind dropout_kind = {"dropout", HAS_DROPOUT, .forward = forward, backward};
