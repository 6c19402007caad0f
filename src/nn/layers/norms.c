/* Layers that rescale a step's values together; in an image, each pixel's. */
#include "nn/layer.h"

enum { GAINS, BIASES };
enum { DIVISORS, STANDARDIZED };

static matrix by_pixel(const stage *stage, matrix a) {
    return recut(a, stage->layer->in.channels);
}

/* Both kinds of formula have the divisors as operand 2. */
static void sweep_columns(const stage *stage, formula formula, matrix result, matrix values,
                          matrix gradient) {
    const int64_t channels = stage->layer->in.channels;
    queue_sweep(stage->device, stage->queue, rows_of(by_pixel(stage, result), 0, 1),
                (sweep){.formula = formula,
                        FROM({values.data, channels}, {stage->scratch[DIVISORS].data, 1},
                             {gradient.data, channels}),
                        .depth = channels,
                        .constants = {(double)stage->layer->options.power}});
}

static void lay_out_normalize(layer *layer) {
    layer->scratch[DIVISORS] = (shape){pixels_of(&layer->in), EACH_INPUT};
}

static void normalize_forward(const stage *stage) {
    sweep_columns(stage, FORMULA_normalize, stage->out, stage->in, (matrix){0});
}

static void normalize_backward(const stage *stage) {
    sweep_columns(stage, FORMULA_normalize_gradient, stage->in_gradient, stage->out,
                  stage->out_gradient);
}

const layer_kind normalize_kind = {"normalize", HAS_POWER, .lay_out = lay_out_normalize,
                                   normalize_forward, normalize_backward};

static void lay_out_layernorm(layer *layer) {
    const int64_t channels = layer->in.channels;
    if (channels == 1)
        REFUSE_SHAPE(layer, "it would turn a single value, or a single channel, into a constant");
    lay_out_normalize(layer);
    layer->blocks[GAINS] = (block){{channels, 1}, .ones = {0, channels}};
    layer->blocks[BIASES].shape = (shape){channels, 1};
    layer->scratch[STANDARDIZED] = (shape){layer->info.inputs, EACH_INPUT};
    layer->uses = pixels_of(&layer->in);
}

static void layernorm_forward(const stage *stage) {
    const matrix standardized = by_pixel(stage, stage->scratch[STANDARDIZED]);
    sweep_columns(stage, FORMULA_standardize, standardized, stage->in, (matrix){0});
    SWEEP(stage, by_pixel(stage, stage->out), product,
          FROM(each(standardized), repeated(stage->parameters[GAINS]),
               repeated(stage->parameters[BIASES])));
}

static void layernorm_backward(const stage *stage) {
    const matrix standardized = by_pixel(stage, stage->scratch[STANDARDIZED]);
    const matrix delta = by_pixel(stage, stage->out_gradient);
    const matrix result = by_pixel(stage, stage->in_gradient);
    diagonal_gradient(stage, delta, standardized, stage->gradients[GAINS]);
    bias_gradient(stage, delta, stage->gradients[BIASES]);
    if (!result.data)
        return;
    SWEEP(stage, result, product, FROM(each(delta), repeated(stage->parameters[GAINS])));
    sweep_columns(stage, FORMULA_standardize_gradient, result, standardized, result);
}

const layer_kind layernorm_kind = {"layernorm", .lay_out = lay_out_layernorm, layernorm_forward,
                                   layernorm_backward};
