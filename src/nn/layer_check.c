/* Whether a layer can be appended to a network. Messages name it by its number. */
#include "nn/network.h"
#include "nn/optimizer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

#define NO_SEQUENCES "it needs sequences, and the network takes none "
#define NO_IMAGES "it needs sequences or images, and the network takes neither "

static plssvm_status refuse(monitor *monitor, const plssvm_nn *network, const layer *layer,
                            const char *fault) {
    return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "layer %" PRId64 " (%s): %s",
                network->info.layers + 1, layer->kind ? layer->kind->name : "?", fault);
}

static const char *fault_of_name(const plssvm_nn *network, const char *name) {
    if (!name || !name[0])
        return NULL;
    if (!strchr(LETTERS, name[0]) || name[strspn(name, LETTERS "0123456789_-.")] ||
        strlen(name) >= NAME_SIZE)
        return "a name is a letter, and up to 62 more letters, digits, '_', '-' or '.'";
    for (int64_t index = 0; index < network->info.layers; index++)
        if (strcmp(name, network->layers[index]->name) == 0)
            return "an earlier layer has that name";
    return NULL;
}

static const char *unused_field(const plssvm_nn_layer *options, unsigned fields) {
    if (!(fields & HAS_UNITS) && options->units != 0)
        return "it takes no number of units";
    if (!(fields & HAS_DROPOUT) && options->dropout != 0)
        return "it takes no share to drop; add a dropout layer";
    if (!(fields & HAS_DELAYS) && (options->delay_count != 0 || options->delays))
        return "it takes no delays; add a layer of delays before it";
    if (!(fields & HAS_RECURRENCE) && (options->clip != 0 || options->direction != 0))
        return "only a recurrent layer, an LSTM or a GRU can clip, or has a direction";
    if (!(fields & HAS_WORDS) && options->words != 0)
        return "only an embedding has words";
    if (!(fields & HAS_WINDOW) && (options->window != 0 || options->stride != 0))
        return "only conv, maxpool and avgpool have a window and a stride";
    if (!(fields & HAS_PADDING) && options->padding != 0)
        return "only a convolution has padding";
    if (!(fields & HAS_POWER) && options->power != 0)
        return "only normalize has a power";
    return !(fields & HAS_PEEPHOLES) && options->peepholes ? "only an LSTM has peepholes" : NULL;
}

static const char *fault_of_window(const plssvm_nn_layer *options, unsigned fields) {
    if (!(fields & HAS_WINDOW))
        return NULL;
    if (options->window < 1 || options->window > MAX_WINDOW)
        return "it needs the size of its window, from 1 to 4096, as in conv:32:3 or maxpool:2";
    if (options->stride < 0 || options->stride > MAX_WINDOW)
        return "its stride must be from 1 to 4096";
    return options->padding < PLSSVM_NN_PADDING_SAME || options->padding >= options->window
               ? "its padding must be smaller than its window, and not negative"
               : NULL;
}

static const char *fault_of_fields(const plssvm_nn_layer *options, unsigned fields) {
    if (fields & HAS_WORDS &&
        (options->words < 1 || options->words > MAX_WIDTH || options->units == 0))
        return "it needs a number of words, up to 16777216, and the length of their vectors, as in "
               "embedding:5000:64";
    if (fields & HAS_UNITS && (options->units < 1 || options->units > MAX_WIDTH))
        return "it needs a number of units, from 1 to 16777216";
    if (!(options->dropout >= 0 && options->dropout < 1))
        return "the share to drop must be at least 0, and below 1";
    if (fields & HAS_DELAYS &&
        (options->delay_count < 1 || options->delay_count > MAX_DELAYS || !options->delays))
        return "it needs from 1 to 4096 delays";
    for (int64_t tap = 0; fields & HAS_DELAYS && tap < options->delay_count; tap++)
        if (options->delays[tap] < 0 || options->delays[tap] > INT32_MAX)
            return "a delay must be from 0 to 2147483647";
    if (!(options->clip >= 0 && isfinite(options->clip)))
        return "clip must be finite, and not negative";
    if ((unsigned)options->peepholes > 1 || (unsigned)options->frozen > 1)
        return "peepholes and frozen must be 0 or 1";
    if ((unsigned)options->direction > PLSSVM_NN_BIDIRECTIONAL || options->reserved != 0)
        return "direction is not one of its enumerators, or reserved is not 0";
    if ((uint64_t)options->power > 2)
        return "the power of a norm is 1 or 2";
    return unused_field(options, fields);
}

static const char *fault_of_initializer(const plssvm_nn_layer *options) {
    const plssvm_nn_initializer kind = options->initializer;
    const bool spreads = kind == PLSSVM_NN_INIT_UNIFORM || kind == PLSSVM_NN_INIT_GAUSSIAN;
    if ((unsigned)kind > PLSSVM_NN_INIT_IDENTITY)
        return "initializer is not one of its enumerators";
    if (!(fabs(options->scale) <= 1e300) || (spreads && options->scale <= 0))
        return "its initializer needs a finite scale, and to draw at random a positive one";
    if (!spreads && kind != PLSSVM_NN_INIT_CONSTANT && kind != PLSSVM_NN_INIT_IDENTITY &&
        options->scale != 0)
        return "only a constant, uniform, Gaussian or identity initializer takes a scale";
    if ((kind == PLSSVM_NN_INIT_VALUES) != (options->values != NULL) ||
        (!options->values && options->value_count != 0))
        return "values and PLSSVM_NN_INIT_VALUES go together";
    return NULL;
}

static const char *fault_of_order(const monitor *monitor, const plssvm_nn *network,
                                  const layer *layer) {
    if (network->encoding)
        return "the network was fitted to a data set, and its last layer gives the predictions";
    if (network->info.layers == MAX_LAYERS)
        return "a network has at most 1024 layers";
    const value_shape *in = shape_after(network, network->info.layers);
    const bool takes_images = layer->kind->needs == NEEDS_SEQUENCES_OR_IMAGES;
    if (layer->kind->needs == NEEDS_NOTHING || in->sequence ||
        (takes_images && in->image.height > 0))
        return NULL;
    if (network->in.sequence)
        return "it needs sequences, and an earlier layer (last, mean or max) has ended them";
    if (!takes_images)
        return worded(monitor, NO_SEQUENCES "(in nn-train, give --steps)",
                      NO_SEQUENCES "(give steps)");
    return network->in.image.height > 0
               ? "it needs an image, and an earlier layer has made a plain vector of it"
               : worded(monitor, NO_IMAGES "(in nn-train, give --steps or --shape)",
                        NO_IMAGES "(give steps or shape)");
}

plssvm_status check_layer_options(monitor *monitor, const plssvm_nn *network, layer *layer) {
    const plssvm_nn_layer *options = &layer->options;
    if (!layer->kind)
        return refuse(monitor, network, layer, "kind is not one of its enumerators");
    layer->optimizer = plssvm_nn_optimizer_of(PLSSVM_NN_ADAM);
    TRY(options_import(monitor, options->optimizer, &layer->optimizer, sizeof layer->optimizer));
    const char *const faults[] = {
        fault_of_order(monitor, network, layer),
        fault_of_name(network, options->name),
        fault_of_fields(options, layer->kind->fields),
        fault_of_window(options, layer->kind->fields),
        fault_of_initializer(options),
        optimizer_complete(&layer->optimizer),
    };
    for (int64_t i = 0; i < LENGTH(faults); i++)
        if (faults[i])
            return refuse(monitor, network, layer, faults[i]);
    return PLSSVM_OK;
}

plssvm_status check_layer_shape(monitor *monitor, const plssvm_nn *network, const layer *layer) {
    const plssvm_nn_layer *options = &layer->options;
    const plssvm_nn_layer_info *info = &layer->info;
    if (layer->fault[0])
        return refuse(monitor, network, layer, layer->fault);
    char fault[160] = "";
    if (info->parameters == 0 && (options->frozen || options->optimizer || options->initializer))
        snprintf(fault, sizeof fault, "it has no parameters to initialize, optimize or freeze");
    else if (options->initializer == PLSSVM_NN_INIT_IDENTITY && !layer->blocks[0].identity &&
             !layer->blocks[1].identity)
        snprintf(fault, sizeof fault, "it has no matrix that could start as the identity");
    else if (info->outputs > MAX_WIDTH)
        snprintf(fault, sizeof fault, "its %" PRId64 " outputs are past the limit of %d",
                 info->outputs, MAX_WIDTH);
    else if (info->first_parameter + info->parameters > network->most_parameters)
        snprintf(fault, sizeof fault,
                 "its %" PRId64 " parameters take the network past the limit of %" PRId64,
                 info->parameters, network->most_parameters);
    else if (options->values && options->value_count != info->parameters)
        snprintf(fault, sizeof fault,
                 "with %" PRId64 " inputs it has %" PRId64 " parameters, and %" PRId64
                 " values are given",
                 info->inputs, info->parameters, options->value_count);
    for (int64_t i = 0; !fault[0] && options->values && i < info->parameters; i++)
        if (!isfinite(options->values[i]))
            snprintf(fault, sizeof fault, "value %" PRId64 " is not finite", i);
    return fault[0] ? refuse(monitor, network, layer, fault) : PLSSVM_OK;
}
