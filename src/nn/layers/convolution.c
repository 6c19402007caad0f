/* W p + b for each window p. The windows are copied into the columns of one matrix ("im2col"), so
 * that the layer is a dense one on those. */
#include "nn/layers/windows.h"

#include <inttypes.h>

enum { WEIGHTS, BIASES };
enum { PATCHES }; /* in the backward pass, their gradient takes their place */

static void lay_out(layer *layer) {
    const int64_t filters = layer->options.units;
    lay_out_window(layer, 1);
    const int64_t taps = layer->window.size.height * layer->window.size.width * layer->in.channels;
    if (taps > MAX_WIDTH) {
        REFUSE_SHAPE(layer, "its window holds %" PRId64 " values, and the limit is %d", taps,
                     MAX_WIDTH);
        return;
    }
    mix_channels(&layer->out, filters);
    layer->uses = pixels_of(&layer->out);
    layer->blocks[WEIGHTS] = (block){{filters, taps}, .drawn = true};
    layer->blocks[BIASES].shape = (shape){filters, 1};
    layer->scratch[PATCHES] = (shape){taps * layer->uses, EACH_OUTPUT};
}

static matrix patches_of(const stage *stage) {
    return recut(stage->scratch[PATCHES], stage->parameters[WEIGHTS].columns);
}

static void forward(const stage *stage) {
    const window *window = &stage->layer->window;
    const matrix patches = patches_of(stage);
    const matrix out = recut(stage->out, stage->layer->options.units);
    slide(stage, FORMULA_unfold, rows_of(patches, 0, window->size.width * window->channels),
          by_pixel(stage, stage->in), (matrix){0});
    apply_weights(stage, stage->parameters[WEIGHTS], false, patches, false, out);
    SWEEP(stage, out, add, FROM(each(out), repeated(stage->parameters[BIASES])));
}

static void backward(const stage *stage) {
    const matrix patches = patches_of(stage);
    const matrix delta = recut(stage->out_gradient, stage->layer->options.units);
    weight_gradient(stage, delta, patches, stage->gradients[WEIGHTS]);
    bias_gradient(stage, delta, stage->gradients[BIASES]);
    if (!stage->in_gradient.data)
        return;
    apply_weights(stage, stage->parameters[WEIGHTS], true, delta, false, patches);
    slide(stage, FORMULA_fold, by_pixel(stage, stage->in_gradient), patches, (matrix){0});
}

const layer_kind conv_kind = {
    "conv",  HAS_UNITS | HAS_WINDOW | HAS_PADDING, NEEDS_SEQUENCES_OR_IMAGES, lay_out, forward,
    backward};
