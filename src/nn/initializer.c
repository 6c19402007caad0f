/* Initial parameters. They are drawn on the host, so they are the same on every backend. */
#include "core/random.h"
#include "nn/network.h"

#include <math.h>

/* The Box-Muller transform. */
static double gaussian(random_stream *random) {
    const double radius = sqrt(-2 * log1p(-random_uniform(random)));
    return radius * cos(M_PI * random_signed(random));
}

static double draw(const plssvm_nn_layer *options, shape shape, random_stream *random) {
    switch (options->initializer) {
    case PLSSVM_NN_INIT_UNIFORM:
        return options->scale * random_signed(random);
    case PLSSVM_NN_INIT_GAUSSIAN:
        return options->scale * gaussian(random);
    case PLSSVM_NN_INIT_HE:
        return sqrt(2 / (double)shape.columns) * gaussian(random);
    default:
        return sqrt(6 / (double)(shape.rows + shape.columns)) * random_signed(random);
    }
}

/* Entry i of a block. A matrix that has several gates gets an identity for each. */
static double first_value(const plssvm_nn_layer *options, const block *block, int64_t i,
                          random_stream *random) {
    if (block->identity && options->initializer == PLSSVM_NN_INIT_IDENTITY)
        return i % options->units != i / block->shape.rows ? 0
               : options->scale != 0                       ? options->scale
                                                           : 1;
    return block->drawn ? draw(options, block->shape, random)
                        : i >= block->ones.first && i < block->ones.first + block->ones.count;
}

void initialize_layer(const layer *layer, uint64_t seed, int64_t index, const double *values,
                      double *parameters) {
    const plssvm_nn_layer *options = &layer->options;
    const plssvm_nn_initializer kind = options->initializer;
    if (kind == PLSSVM_NN_INIT_ZERO || kind == PLSSVM_NN_INIT_CONSTANT || values) {
        for (int64_t i = 0; i < layer->info.parameters; i++)
            parameters[i] = values ? values[i] : options->scale;
        return;
    }
    random_stream random = random_stream_of(seed, (uint64_t)index);
    for (const block *block = layer->blocks; block < layer->blocks + MAX_BLOCKS; block++)
        for (int64_t i = 0; i < block->shape.rows * block->shape.columns; i++)
            *parameters++ = first_value(options, block, i, &random);
}
