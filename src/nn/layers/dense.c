/* W x, x + b, and W x + b. */
#include "nn/layer.h"

static void lay_out_weighting(layer *layer) {
    make_vector(&layer->out, layer->options.units);
    layer->blocks[0] =
        (block){{layer->options.units, layer->info.inputs}, .drawn = true, .identity = true};
}

static void weighting_forward(const stage *stage) {
    apply_weights(stage, stage->parameters[0], false, stage->in, false, stage->out);
}

static void weighting_backward(const stage *stage) {
    back_through_weights(stage, stage->out_gradient);
}

const layer_kind weighting_kind = {"weighting", HAS_UNITS, .lay_out = lay_out_weighting,
                                   weighting_forward, weighting_backward};

static void lay_out_bias(layer *layer) {
    layer->blocks[0] = (block){{layer->info.inputs, 1},
                               .drawn = layer->options.initializer != PLSSVM_NN_INIT_AUTO};
}

static void bias_forward(const stage *stage) {
    SWEEP(stage, stage->out, add, FROM(each(stage->in), repeated(stage->parameters[0])));
}

static void bias_backward(const stage *stage) {
    bias_gradient(stage, stage->out_gradient, stage->gradients[0]);
    if (stage->in_gradient.data)
        copy_values(stage, stage->out_gradient, stage->in_gradient);
}

const layer_kind bias_kind = {"bias", .lay_out = lay_out_bias, bias_forward, bias_backward};

static void lay_out_dense(layer *layer) {
    lay_out_weighting(layer);
    layer->blocks[1].shape = (shape){layer->options.units, 1};
}

static void dense_forward(const stage *stage) {
    weighting_forward(stage);
    SWEEP(stage, stage->out, add, FROM(each(stage->out), repeated(stage->parameters[1])));
}

static void dense_backward(const stage *stage) {
    weighting_backward(stage);
    bias_gradient(stage, stage->out_gradient, stage->gradients[1]);
}

const layer_kind dense_kind = {"dense", HAS_UNITS, .lay_out = lay_out_dense, dense_forward,
                               dense_backward};
