/* Long short-term memory. Its sums are those of four gates; backends/formulas/cells.inc has the
 * equations of a step. */
#include "nn/layers/recurrence.h"

enum { PEEPHOLE_WEIGHTS = FURTHER_BLOCK };
enum { CELLS = FURTHER_SCRATCH, CELL_CARRIED };

static void lay_out(layer *layer) {
    const int64_t units = layer->options.units;
    lay_out_recurrence(layer, GATES * units);
    /* A forget-gate bias of 1 lets the gradient reach early steps from the start. */
    layer->blocks[BIASES].ones = (span){GATE_F * units, units};
    if (layer->options.peepholes)
        layer->blocks[PEEPHOLE_WEIGHTS].shape = (shape){PEEPHOLES * units, 1};
    layer->scratch[CELLS] = (shape){units, EACH_INPUT};
    layer->scratch[CELL_CARRIED] = (shape){units, EACH_EXAMPLE};
    lay_out_directions(layer);
}

/* `outputs` are the layer's, or their gradients. */
static void sweep_step(const stage *stage, formula formula, int64_t step, matrix outputs) {
    const matrix cells = stage->scratch[CELLS];
    sweep job = {.formula = formula, .depth = GATES, .constants = {clip_limit(stage)}};
    job.operands[LSTM_CELL] = each(step_of(stage, cells, step));
    if (step > 0)
        job.operands[LSTM_CELL_BEFORE] = each(step_of(stage, cells, step - 1));
    if (stage->layer->options.peepholes)
        job.operands[LSTM_PEEPHOLES] = repeated(stage->parameters[PEEPHOLE_WEIGHTS]);
    job.operands[LSTM_OUTPUT] = each(step_of(stage, outputs, step));
    job.operands[LSTM_BIASES] = repeated(stage->parameters[BIASES]);
    job.operands[LSTM_OUTPUT_CARRIED] = each(stage->scratch[CARRIED]);
    job.operands[LSTM_CELL_CARRIED] = each(stage->scratch[CELL_CARRIED]);
    const matrix gates = step_of(stage, stage->scratch[SUMS], step);
    queue_sweep(stage->device, stage->queue, rows_of(gates, 0, cells.rows), job);
}

static void forward_steps(const stage *stage) {
    sum_inputs(stage);
    for (int64_t step = 0; step < stage->steps; step++) {
        sum_step(stage, step);
        sweep_step(stage, FORMULA_lstm, step, stage->out);
    }
}

/* The gate sees the cell as it was `lag` steps before. */
static void peephole_gradient(const stage *stage, int peephole, int gate, int64_t lag) {
    const int64_t units = stage->out.rows;
    const matrix deltas = rows_of(stage->scratch[SUMS], gate * units, units);
    diagonal_gradient(stage, steps_of(stage, deltas, lag, stage->steps - lag),
                      steps_of(stage, stage->scratch[CELLS], 0, stage->steps - lag),
                      rows_of(stage->gradients[PEEPHOLE_WEIGHTS], peephole * units, units));
}

static void backward_steps(const stage *stage) {
    begin_backward(stage);
    SWEEP(stage, stage->scratch[CELL_CARRIED], fill, .constants = {0});
    for (int64_t step = stage->steps - 1; step >= 0; step--) {
        sweep_step(stage, FORMULA_lstm_gradient, step, stage->out_gradient);
        carry_back(stage, step);
    }
    end_backward(stage, stage->scratch[SUMS]);
    if (stage->layer->options.peepholes) {
        peephole_gradient(stage, PEEPHOLE_I, GATE_I, 1);
        peephole_gradient(stage, PEEPHOLE_F, GATE_F, 1);
        peephole_gradient(stage, PEEPHOLE_O, GATE_O, 0);
    }
}

static void forward(const stage *stage) {
    forward_in_directions(stage, forward_steps);
}

static void backward(const stage *stage) {
    backward_in_directions(stage, backward_steps);
}

const layer_kind lstm_kind = {"lstm",          HAS_UNITS | HAS_RECURRENCE | HAS_PEEPHOLES,
                              NEEDS_SEQUENCES, lay_out,
                              forward,         backward};
