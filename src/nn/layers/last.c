/* A sequence's last step. Values that were computed backwards have seen the whole sequence only at
 * its first step, so they are taken from there. */
#include "nn/layer.h"

static void lay_out(layer *layer) {
    if (layer->in.reversed == MIXED_DIRECTIONS)
        REFUSE_SHAPE(layer,
                     "its inputs mix forward and reverse outputs, which end at different steps; "
                     "put last before the layer that mixes them, or end in max or mean");
    layer->out = (value_shape){layer->in.channels, .image = layer->in.image};
}

static void sweep_both_ends(const stage *stage, formula formula, matrix from, matrix to) {
    const int64_t reversed = stage->layer->in.reversed;
    const span parts[] = {{0, to.rows - reversed}, {to.rows - reversed, reversed}};
    for (int first_step = 0; first_step < 2; first_step++) {
        const span rows = parts[first_step];
        queue_sweep(stage->device, stage->queue, rows_of(to, rows.first, rows.count),
                    (sweep){.formula = formula,
                            FROM(each(rows_of(from, rows.first, rows.count))),
                            .constants = {first_step},
                            SEQUENCES(stage)});
    }
}

static void forward(const stage *stage) {
    sweep_both_ends(stage, FORMULA_end_step, stage->in, stage->out);
}

static void backward(const stage *stage) {
    sweep_both_ends(stage, FORMULA_end_step_gradient, stage->out_gradient, stage->in_gradient);
}

const layer_kind last_kind = {"last", 0, NEEDS_SEQUENCES, lay_out, forward, backward};
