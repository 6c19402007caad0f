/* Functions of each value, and the softmax of all. */
#include "nn/layer.h"

#define ACTIVATION(name)                                                                           \
    static void name##_forward(const stage *stage) {                                               \
        SWEEP(stage, stage->out, name, FROM(each(stage->in)));                                     \
    }                                                                                              \
    static void name##_backward(const stage *stage) {                                              \
        SWEEP(stage, stage->in_gradient, name##_gradient,                                          \
              FROM(each(stage->out), each(stage->out_gradient)));                                  \
    }                                                                                              \
    const layer_kind name##_kind = {#name, .forward = name##_forward, name##_backward}

ACTIVATION(tanh);
ACTIVATION(sigmoid);
ACTIVATION(relu);

static void exp_forward(const stage *stage) {
    SWEEP(stage, stage->out, exp, FROM(each(stage->in)));
}

static void exp_backward(const stage *stage) {
    SWEEP(stage, stage->in_gradient, product, FROM(each(stage->out), each(stage->out_gradient)));
}

const layer_kind exp_kind = {"exp", .forward = exp_forward, exp_backward};

static void softmax_forward(const stage *stage) {
    SWEEP(stage, rows_of(stage->out, 0, 1), softmax, FROM(each(stage->in)),
          .depth = stage->out.rows);
}

static void softmax_backward(const stage *stage) {
    SWEEP(stage, rows_of(stage->in_gradient, 0, 1), softmax_gradient,
          FROM(each(stage->out), each(stage->out_gradient)), .depth = stage->out.rows);
}

const layer_kind softmax_kind = {"softmax", .forward = softmax_forward, softmax_backward};
