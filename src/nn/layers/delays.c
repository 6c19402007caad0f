/* A tapped delay line: the input as it was some steps ago, once for each tap. */
#include "nn/layer.h"

static void lay_out(layer *layer) {
    make_vector(&layer->out, values_of(&layer->in) * layer->options.delay_count);
}

static matrix tap_of(const stage *stage, matrix all, int64_t tap) {
    return rows_of(all, tap * stage->in.rows, stage->in.rows);
}

static void forward(const stage *stage) {
    for (int64_t tap = 0; tap < stage->layer->options.delay_count; tap++) {
        const int64_t delay = smaller(stage->layer->delays[tap], stage->steps);
        const matrix out = tap_of(stage, stage->out, tap);
        SWEEP(stage, steps_of(stage, out, 0, delay), fill, .constants = {0});
        SWEEP(stage, steps_of(stage, out, delay, stage->steps - delay), add, FROM(each(stage->in)));
    }
}

static void backward(const stage *stage) {
    SWEEP(stage, stage->in_gradient, fill, .constants = {0});
    for (int64_t tap = 0; tap < stage->layer->options.delay_count; tap++) {
        const int64_t delay = smaller(stage->layer->delays[tap], stage->steps);
        const int64_t steps = stage->steps - delay;
        const matrix later = steps_of(stage, tap_of(stage, stage->out_gradient, tap), delay, steps);
        SWEEP(stage, steps_of(stage, stage->in_gradient, 0, steps), add,
              FROM(each(stage->in_gradient), each(later)));
    }
}

const layer_kind delays_kind = {"delays", HAS_DELAYS, NEEDS_SEQUENCES, lay_out, forward, backward};
