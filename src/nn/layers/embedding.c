/* A vector for each word. Only the words of a batch get a gradient, and an update. */
#include "nn/layer.h"

static void lay_out(layer *layer) {
    const int64_t units = layer->options.units;
    if (!layer->in.is_input)
        REFUSE_SHAPE(layer, "it takes the numbers of words, so it must come first");
    layer->out.channels *= units;
    layer->blocks[0] = (block){{units, layer->options.words}, .drawn = true, .identity = true};
    layer->uses = 0;
}

static void forward(const stage *stage) {
    SWEEP(stage, recut(stage->out, stage->layer->options.units), lookup,
          FROM(each(recut(stage->in, 1)), each(stage->parameters[0])));
}

static void backward(const stage *stage) {
    SWEEP(stage, columns_of(stage->gradients[0], 0, stage->words.count), lookup_gradient,
          FROM(each(recut(stage->out_gradient, stage->layer->options.units))),
          .constants = {stage->accumulates}, .list = stage->words.list);
}

const layer_kind embedding_kind = {"embedding", HAS_WORDS | HAS_UNITS, .lay_out = lay_out, forward,
                                   backward};
