/* The plain recurrent layer: h(t) = tanh(a(t)). */
#include "nn/layers/recurrence.h"

static void lay_out(layer *layer) {
    lay_out_recurrence(layer, layer->options.units);
    lay_out_directions(layer);
}

static void forward_steps(const stage *stage) {
    const matrix sums = stage->scratch[SUMS];
    sum_inputs(stage);
    SWEEP(stage, sums, add, FROM(each(sums), repeated(stage->parameters[BIASES])));
    for (int64_t step = 0; step < stage->steps; step++)
        SWEEP(stage, step_of(stage, stage->out, step), tanh, FROM(each(sum_step(stage, step))));
}

static void backward_steps(const stage *stage) {
    begin_backward(stage);
    for (int64_t step = stage->steps - 1; step >= 0; step--) {
        SWEEP(stage, step_of(stage, stage->scratch[SUMS], step), tanh_gradient,
              FROM(each(step_of(stage, stage->out, step)),
                   each(step_of(stage, stage->out_gradient, step)), each(stage->scratch[CARRIED])),
              .constants = {clip_limit(stage)});
        carry_back(stage, step);
    }
    end_backward(stage, stage->scratch[SUMS]);
}

static void forward(const stage *stage) {
    forward_in_directions(stage, forward_steps);
}

static void backward(const stage *stage) {
    backward_in_directions(stage, backward_steps);
}

const layer_kind recurrent_kind = {
    "recurrent", HAS_UNITS | HAS_RECURRENCE, NEEDS_SEQUENCES, lay_out, forward, backward};
