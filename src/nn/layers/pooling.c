/* The largest or the mean of each channel: in sliding windows, or over a whole sequence or image.
 */
#include "nn/layers/windows.h"

enum { CHOICES }; /* where in its window each largest value was */

static bool takes_largest(const layer *layer) {
    return is_kind(layer, PLSSVM_NN_MAX) || is_kind(layer, PLSSVM_NN_MAXPOOL);
}

static void lay_out(layer *layer) {
    if (layer->kind->fields & HAS_WINDOW)
        lay_out_window(layer, layer->options.window);
    else
        lay_out_whole_window(layer);
    if (takes_largest(layer))
        layer->scratch[CHOICES] = (shape){values_of(&layer->out), EACH_OUTPUT};
}

static void forward(const stage *stage) {
    slide(stage, takes_largest(stage->layer) ? FORMULA_max_pool : FORMULA_mean_pool,
          by_pixel(stage, stage->out), by_pixel(stage, stage->in),
          by_pixel(stage, stage->scratch[CHOICES]));
}

static void backward(const stage *stage) {
    slide(stage,
          takes_largest(stage->layer) ? FORMULA_max_pool_gradient : FORMULA_mean_pool_gradient,
          by_pixel(stage, stage->in_gradient), by_pixel(stage, stage->out_gradient),
          by_pixel(stage, stage->scratch[CHOICES]));
}

#define POOL(name, fields)                                                                         \
    const layer_kind name##_kind = {#name,   fields,  NEEDS_SEQUENCES_OR_IMAGES,                   \
                                    lay_out, forward, backward}

POOL(max, 0);
POOL(mean, 0);
POOL(maxpool, HAS_WINDOW);
POOL(avgpool, HAS_WINDOW);
