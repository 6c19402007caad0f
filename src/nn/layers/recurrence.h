/* Shared by the recurrent layers, whose pre-activations ("sums") are a(t) = W x(t) + U h(t - 1) +
 * b, where h is their output.
 *
 * Only the products with U go step by step. Those with W, and the parameters' gradients, are one
 * product each for the whole sequence. */
#ifndef PLSSVM_NN_LAYERS_RECURRENCE_H
#define PLSSVM_NN_LAYERS_RECURRENCE_H

#include "nn/layer.h"

#include <math.h>

enum { INPUT_WEIGHTS, RECURRENT_WEIGHTS, BIASES, FURTHER_BLOCK, DIRECTION_BLOCKS };

/* SUMS holds a, and in the backward pass its gradient. CARRIED is the gradient that a step sends to
 * the previous step's output. */
enum { SUMS, CARRIED, TRANSPOSED, FURTHER_SCRATCH, DIRECTION_SCRATCH = FURTHER_SCRATCH + 2 };

/* Each recurrent layer is written to run from the first step to the last. These three functions run
 * it forwards, in reverse or both ways, as its options say. Call the first to end lay_out(). */
void lay_out_directions(layer *layer);
void forward_in_directions(const stage *stage, void (*forward)(const struct stage *));
void backward_in_directions(const stage *stage, void (*backward)(const struct stage *));

static inline void lay_out_recurrence(layer *layer, int64_t sums) {
    const int64_t units = layer->options.units;
    make_vector(&layer->out, units);
    layer->out.reversed = 0;
    layer->blocks[INPUT_WEIGHTS] = (block){{sums, layer->info.inputs}, .drawn = true};
    layer->blocks[RECURRENT_WEIGHTS] = (block){{sums, units}, .drawn = true, .identity = true};
    layer->blocks[BIASES].shape = (shape){sums, 1};
    layer->scratch[SUMS] = (shape){sums, EACH_INPUT};
    layer->scratch[CARRIED] = (shape){units, EACH_EXAMPLE};
    layer->scratch[TRANSPOSED] = (shape){units, sums};
}

static inline matrix step_of(const stage *stage, matrix a, int64_t step) {
    return steps_of(stage, a, step, 1);
}

static inline void sum_inputs(const stage *stage) {
    apply_weights(stage, stage->parameters[INPUT_WEIGHTS], false, stage->in, false,
                  stage->scratch[SUMS]);
}

/* Adds U h(t - 1), and returns the step's sums. */
static inline matrix sum_step(const stage *stage, int64_t step) {
    const matrix sums = step_of(stage, stage->scratch[SUMS], step);
    if (step > 0)
        apply_weights(stage, stage->parameters[RECURRENT_WEIGHTS], false,
                      step_of(stage, stage->out, step - 1), true, sums);
    return sums;
}

static inline double clip_limit(const stage *stage) {
    return stage->layer->options.clip > 0 ? stage->layer->options.clip : INFINITY;
}

/* U is transposed once here, or each step's product would have to do it. */
static inline void begin_backward(const stage *stage) {
    SWEEP(stage, stage->scratch[TRANSPOSED], transpose,
          FROM(each(stage->parameters[RECURRENT_WEIGHTS])));
    SWEEP(stage, stage->scratch[CARRIED], fill, .constants = {0});
}

static inline void carry_back(const stage *stage, int64_t step) {
    if (step > 0)
        apply_weights(stage, stage->scratch[TRANSPOSED], false,
                      step_of(stage, stage->scratch[SUMS], step), false, stage->scratch[CARRIED]);
}

/* `recurrent_deltas` are the gradients of the products with U. */
static inline void end_backward(const stage *stage, matrix recurrent_deltas) {
    const matrix deltas = stage->scratch[SUMS];
    back_through_weights(stage, deltas);
    weight_gradient(stage, steps_of(stage, recurrent_deltas, 1, stage->steps - 1),
                    steps_of(stage, stage->out, 0, stage->steps - 1),
                    stage->gradients[RECURRENT_WEIGHTS]);
    bias_gradient(stage, deltas, stage->gradients[BIASES]);
}

#endif
