/* The gated recurrent unit. Its reset gate multiplies a product with U, so those products are kept
 * apart from the input's. backends/formulas/cells.inc has the equations of a step. */
#include "nn/layers/recurrence.h"

enum { INNER_BIASES = FURTHER_BLOCK };
enum { RECURRENT_SUMS = FURTHER_SCRATCH };

static void lay_out(layer *layer) {
    const int64_t units = layer->options.units;
    lay_out_recurrence(layer, GRU_GATES * units);
    layer->blocks[INNER_BIASES].shape = (shape){units, 1};
    layer->scratch[RECURRENT_SUMS] = layer->scratch[SUMS];
    lay_out_directions(layer);
}

static matrix recurrent_sums(const stage *stage, int64_t step) {
    return step_of(stage, stage->scratch[RECURRENT_SUMS], step);
}

/* `outputs` are the layer's, or their gradients. */
static void sweep_step(const stage *stage, formula formula, int64_t step, matrix outputs) {
    sweep job = {.formula = formula, .depth = GRU_GATES, .constants = {clip_limit(stage)}};
    job.operands[GRU_RECURRENT_SUMS] = each(recurrent_sums(stage, step));
    if (step > 0)
        job.operands[GRU_OUTPUT_BEFORE] = each(step_of(stage, stage->out, step - 1));
    job.operands[GRU_OUTPUT] = each(step_of(stage, outputs, step));
    job.operands[GRU_BIASES] = repeated(stage->parameters[BIASES]);
    job.operands[GRU_INNER_BIASES] = repeated(stage->parameters[INNER_BIASES]);
    job.operands[GRU_CARRIED] = each(stage->scratch[CARRIED]);
    const matrix gates = step_of(stage, stage->scratch[SUMS], step);
    queue_sweep(stage->device, stage->queue, rows_of(gates, 0, outputs.rows), job);
}

static void forward_steps(const stage *stage) {
    sum_inputs(stage);
    SWEEP(stage, recurrent_sums(stage, 0), fill, .constants = {0});
    for (int64_t step = 0; step < stage->steps; step++) {
        if (step > 0)
            apply_weights(stage, stage->parameters[RECURRENT_WEIGHTS], false,
                          step_of(stage, stage->out, step - 1), false, recurrent_sums(stage, step));
        sweep_step(stage, FORMULA_gru, step, stage->out);
    }
}

static void backward_steps(const stage *stage) {
    const int64_t units = stage->out.rows;
    begin_backward(stage);
    for (int64_t step = stage->steps - 1; step >= 0; step--) {
        sweep_step(stage, FORMULA_gru_gradient, step, stage->out_gradient);
        if (step > 0)
            apply_weights(stage, stage->scratch[TRANSPOSED], false, recurrent_sums(stage, step),
                          true, stage->scratch[CARRIED]);
    }
    end_backward(stage, stage->scratch[RECURRENT_SUMS]);
    bias_gradient(stage, rows_of(stage->scratch[RECURRENT_SUMS], GRU_N * units, units),
                  stage->gradients[INNER_BIASES]);
}

static void forward(const stage *stage) {
    forward_in_directions(stage, forward_steps);
}

static void backward(const stage *stage) {
    backward_in_directions(stage, backward_steps);
}

const layer_kind gru_kind = {"gru",   HAS_UNITS | HAS_RECURRENCE, NEEDS_SEQUENCES, lay_out, forward,
                             backward};
