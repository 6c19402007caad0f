/* Functions of each value, and the softmax of all. */
#include "nn/layer.h"

#define ACTIVATION(name)                                                                           \
    static void name##_forward(const stage *stage) {                                               \
        SWEEP(stage, stage->out, name, FROM(each(stage->in)));                                     \
    }                                                                                              \
    static void name##_backward(const stage *stage) {                                              \
        SWEEP(stage, stage->in_slope, name##_slope,                                                \
              FROM(each(stage->out), each(stage->out_slope)));                                     \
    }                                                                                              \
    const layer_kind name##_kind = {#name, .forward = name##_forward, name##_backward}

ACTIVATION(tanh);
ACTIVATION(sigmoid);
ACTIVATION(relu);

static void softmax_forward(const stage *stage) {
    SWEEP(stage, rows_of(stage->out, 0, 1), softmax, FROM(each(stage->in)),
          .depth = stage->out.rows);
}

static void softmax_backward(const stage *stage) {
    SWEEP(stage, rows_of(stage->in_slope, 0, 1), softmax_slope,
          FROM(each(stage->out), each(stage->out_slope)), .depth = stage->out.rows);
}

const layer_kind softmax_kind = {"softmax", .forward = softmax_forward, softmax_backward};
