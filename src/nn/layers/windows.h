/* Shared by the layers that slide a window over an image, or else over a sequence's steps. */
#ifndef PLSSVM_NN_LAYERS_WINDOWS_H
#define PLSSVM_NN_LAYERS_WINDOWS_H

#include "nn/layer.h"

/* Sets the layer's window from its options, and the extent or the steps of its outputs. A sequence
 * that is shorter than the window gives one step. */
void lay_out_window(layer *layer, int64_t usual_stride);

/* The same for one window over a whole sequence, or else over a whole image. */
void lay_out_whole_window(layer *layer);

/* Queues a formula of windows.inc. The matrices have a column for each pixel, or each window. */
void slide(const stage *stage, formula formula, matrix result, matrix first, matrix second);

static inline matrix by_pixel(const stage *stage, matrix a) {
    return recut(a, stage->layer->window.channels);
}

#endif
