/* Runs a recurrent layer forwards, in reverse or both ways. In reverse, it is given each sequence
 * reversed, and its results are turned back. Each direction has its own blocks and scratch. */
#include "nn/layers/recurrence.h"

enum {
    REVERSED_IN = 2 * DIRECTION_SCRATCH,
    REVERSED_OUT,
    REVERSED_IN_GRADIENT,
    REVERSED_OUT_GRADIENT
};
_Static_assert(2 * DIRECTION_BLOCKS <= MAX_BLOCKS && REVERSED_OUT_GRADIENT + 1 <= MAX_SCRATCH,
               "a layer must hold two directions");

static bool runs_forward(const layer *layer) {
    return layer->options.direction != PLSSVM_NN_REVERSE;
}

static bool runs_in_reverse(const layer *layer) {
    return layer->options.direction != PLSSVM_NN_FORWARD;
}

void lay_out_directions(layer *layer) {
    const int64_t units = layer->options.units;
    if (!runs_in_reverse(layer))
        return;
    layer->out.reversed = units;
    layer->scratch[REVERSED_IN] = layer->scratch[REVERSED_IN_GRADIENT] =
        (shape){layer->info.inputs, EACH_INPUT};
    layer->scratch[REVERSED_OUT] = layer->scratch[REVERSED_OUT_GRADIENT] =
        (shape){units, EACH_INPUT};
    if (!runs_forward(layer))
        return;
    layer->out.channels += units;
    for (int i = 0; i < DIRECTION_BLOCKS; i++)
        layer->blocks[DIRECTION_BLOCKS + i] = layer->blocks[i];
    for (int i = 0; i < DIRECTION_SCRATCH; i++)
        layer->scratch[DIRECTION_SCRATCH + i] = layer->scratch[i];
}

static stage forward_part(const stage *whole) {
    stage part = *whole;
    part.out.rows = part.out_gradient.rows = whole->layer->options.units;
    return part;
}

static stage reverse_part(const stage *whole) {
    stage part = *whole;
    for (int i = 0; runs_forward(whole->layer) && i < DIRECTION_BLOCKS; i++) {
        part.parameters[i] = whole->parameters[DIRECTION_BLOCKS + i];
        part.gradients[i] = whole->gradients[DIRECTION_BLOCKS + i];
    }
    for (int i = 0; runs_forward(whole->layer) && i < DIRECTION_SCRATCH; i++)
        part.scratch[i] = whole->scratch[DIRECTION_SCRATCH + i];
    part.in = whole->scratch[REVERSED_IN];
    part.out = whole->scratch[REVERSED_OUT];
    part.out_gradient = whole->scratch[REVERSED_OUT_GRADIENT];
    if (whole->in_gradient.data)
        part.in_gradient = whole->scratch[REVERSED_IN_GRADIENT];
    return part;
}

static matrix reverse_rows(const stage *stage, matrix outputs) {
    const int64_t units = stage->layer->options.units;
    return rows_of(outputs, outputs.rows - units, units);
}

static void reverse(const stage *stage, matrix from, bool add, matrix to) {
    SWEEP(stage, to, reverse, FROM(each(from), add ? each(to) : (operand){0}), SEQUENCES(stage));
}

void forward_in_directions(const stage *whole, void (*forward)(const stage *)) {
    stage part = forward_part(whole);
    if (runs_forward(whole->layer))
        forward(&part);
    if (!runs_in_reverse(whole->layer))
        return;
    part = reverse_part(whole);
    reverse(whole, whole->in, false, part.in);
    forward(&part);
    reverse(whole, part.out, false, reverse_rows(whole, whole->out));
}

void backward_in_directions(const stage *whole, void (*backward)(const stage *)) {
    stage part = forward_part(whole);
    if (runs_forward(whole->layer))
        backward(&part);
    if (!runs_in_reverse(whole->layer))
        return;
    part = reverse_part(whole);
    reverse(whole, reverse_rows(whole, whole->out_gradient), false, part.out_gradient);
    backward(&part);
    if (whole->in_gradient.data)
        reverse(whole, part.in_gradient, runs_forward(whole->layer), whole->in_gradient);
}
