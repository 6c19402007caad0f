#include "nn/layers/windows.h"

#include <inttypes.h>

/* `reach` is the padding at both ends, less the window. */
static void slide_over_image(layer *layer, int64_t reach) {
    window *window = &layer->window;
    window->in = layer->in.image;
    if (smaller(window->in.height, window->in.width) + reach < 0) {
        REFUSE_SHAPE(layer, "its window of %" PRId64 " does not fit in an image of %s",
                     window->size.height, name_shape(&layer->in).text);
        return;
    }
    layer->out.image = window->out = (extent){(window->in.height + reach) / window->stride + 1,
                                              (window->in.width + reach) / window->stride + 1};
}

/* Since floor((floor(x / s) + b) / t) = floor((x + b s) / (s t)), two rules make one. */
static void slide_over_steps(layer *layer, int64_t reach) {
    window *window = &layer->window;
    const step_rule before = layer->in.steps;
    const step_rule own = {reach + window->stride, window->stride, 1};
    window->sequences = window->in.width = window->out.width = window->size.width = 1;
    window->padding.width = 0;
    layer->out.steps = (step_rule){before.shift + own.shift * before.stride,
                                   before.stride * own.stride, STEPS_BY(own, before.least)};
    if (layer->out.steps.stride > MAX_WIDTH)
        REFUSE_SHAPE(layer, "the strides so far multiply to more than %d steps", MAX_WIDTH);
}

void lay_out_window(layer *layer, int64_t usual_stride) {
    const plssvm_nn_layer *options = &layer->options;
    const int64_t size = options->window;
    const int64_t padding =
        options->padding == PLSSVM_NN_PADDING_SAME ? size - 1 : 2 * options->padding;
    layer->window = (window){.channels = layer->in.channels,
                             .size = {size, size},
                             .padding = {padding / 2, padding / 2},
                             .stride = options->stride ? options->stride : usual_stride};
    (layer->in.image.height > 0 ? slide_over_image : slide_over_steps)(layer, padding - size);
}

void lay_out_whole_window(layer *layer) {
    const value_shape *in = &layer->in;
    if (in->sequence) {
        layer->window = (window){
            1, values_of(in), .in = {0, 1}, .out = {1, 1}, .size = {MAX_WIDTH, 1}, .stride = 1};
        layer->out = (value_shape){in->channels, .image = in->image};
    } else {
        layer->window = (window){0, in->channels, in->image, {1, 1}, in->image, .stride = 1};
        make_vector(&layer->out, in->channels);
    }
}

void slide(const stage *stage, formula formula, matrix result, matrix first, matrix second) {
    sweep job = {.formula = formula, FROM(each(first), each(second)), SEQUENCES(stage)};
    window *window = &job.window;
    *window = stage->layer->window;
    if (window->sequences) {
        window->sequences = stage->examples;
        window->in.height = stage->steps;
        window->out.height = stage->out.columns / stage->examples;
    }
    job.depth = smaller(window->size.height, window->in.height);
    queue_sweep(stage->device, stage->queue, result, job);
}
