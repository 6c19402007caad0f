/* Building networks, and looking into them. */
#include "nn/network.h"

#include "core/memory.h"
#include "nn/encoding.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void plssvm_nn_options_init(plssvm_nn_options *options, size_t size) {
    const plssvm_nn_options defaults = {0};
    options_export(options, size, &defaults, sizeof defaults);
}

void plssvm_nn_layer_init(plssvm_nn_layer *layer, size_t size) {
    const plssvm_nn_layer defaults = {0};
    options_export(layer, size, &defaults, sizeof defaults);
}

plssvm_status network_create(monitor *monitor, const plssvm_nn_options *options,
                             plssvm_nn **network) {
    if (options->inputs < 1 || options->inputs > MAX_WIDTH)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "a network has from 1 to %d inputs, not %" PRId64, MAX_WIDTH, options->inputs);
    if ((unsigned)options->sequences > 1 || (unsigned)options->loss > PLSSVM_NN_LOSS_SOFTMAX)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "sequences is not 0 or 1, or loss is not one of its enumerators");
    const extent image = {options->height, options->width};
    if ((image.height || image.width) &&
        (smaller(image.height, image.width) < 1 || options->inputs % image.height != 0 ||
         options->inputs / image.height % image.width != 0))
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "%" PRId64 " inputs are no image of %" PRId64 " by %" PRId64 " pixels",
                    options->inputs, image.height, image.width);
    *network = calloc(1, sizeof **network);
    if (!*network)
        return OUT_OF_MEMORY(monitor, sizeof **network);
    (*network)->in = (value_shape){options->inputs / larger(image.height * image.width, 1), image,
                                   options->sequences, .steps = {0, 1, 1}, .is_input = true};
    (*network)->seed = options->seed;
    (*network)->most_parameters = MAX_PARAMETERS;
    (*network)->info = (plssvm_nn_info){.inputs = options->inputs,
                                        .loss = options->loss,
                                        .takes_sequences = options->sequences,
                                        .height = image.height,
                                        .width = image.width};
    network_truncate(*network, 0);
    return PLSSVM_OK;
}

plssvm_status plssvm_nn_create(plssvm_context *context, const plssvm_nn_options *given,
                               plssvm_nn **network) {
    CLEAR_RESULT(network);
    BEGIN_CALL(context, given && network);
    plssvm_nn_options options = plssvm_nn_defaults();
    TRY(options_import(&context->monitor, given, &options, sizeof options));
    return network_create(&context->monitor, &options, network);
}

/* It also brings `info` up to date with the last layer. */
void network_truncate(plssvm_nn *network, int64_t layers) {
    plssvm_nn_info *info = &network->info;
    while (info->layers > layers)
        free(network->layers[--info->layers]);
    const plssvm_nn_layer_info *last = layers ? &network->layers[layers - 1]->info : NULL;
    info->outputs = values_of(shape_after(network, layers));
    info->gives_sequences = shape_after(network, layers)->sequence;
    info->parameters = last ? last->first_parameter + last->parameters : 0;
    network->words = 0;
    for (int64_t index = 0; index < layers; index++) {
        const int64_t words = network->layers[index]->options.words;
        network->words =
            network->words && words ? smaller(network->words, words) : network->words + words;
    }
}

const layer *open_branch(const plssvm_nn *network) {
    if (network->info.layers == 0)
        return NULL;
    const layer *last = network->layers[network->info.layers - 1];
    if (is_kind(last, PLSSVM_NN_SPLIT) || is_kind(last, PLSSVM_NN_BRANCH))
        return last;
    return closes_split(last) ? split_of(last)->enclosing : last->enclosing;
}

void network_adopt(plssvm_nn *network, encoding **encoding) {
    plssvm_model_info *info = &(*encoding)->predicts;
    info->task = info->classes > 0 ? PLSSVM_TASK_CLASSIFICATION : PLSSVM_TASK_REGRESSION;
    info->scheme = info->classes > 0 ? PLSSVM_SCHEME_ONE_VS_ALL : PLSSVM_SCHEME_SINGLE;
    info->probabilities = info->classes > 0;
    info->scores = network->info.outputs;
    info->labels = (*encoding)->labels;
    info->names = (const char *const *)(*encoding)->names.names;
    network->info.predicts = info;
    network->info.steps = (*encoding)->steps;
    network->encoding = *encoding;
    *encoding = NULL;
}

plssvm_status require_fitted(monitor *monitor, const plssvm_nn *network) {
    return network->encoding ? PLSSVM_OK
                             : FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                                    "the network was built for arrays, and not fitted to a data "
                                    "set, so it knows no features and no labels");
}

void plssvm_nn_free(plssvm_nn *network) {
    if (!network)
        return;
    network_truncate(network, 0);
    encoding_free(network->encoding);
    free(network->parameters);
    free(network->optimizer_state);
    free(network);
}

static void infer_shape(const plssvm_nn *network, layer *layer) {
    layer->index = network->info.layers;
    layer->enclosing = open_branch(network);
    layer->in = layer->out = *shape_after(network, layer->index);
    layer->out.is_input = false;
    layer->uses = 1;
    layer->info = (plssvm_nn_layer_info){.kind = layer->options.kind,
                                         .frozen = layer->options.frozen,
                                         .inputs = network->info.outputs,
                                         .first_parameter = network->info.parameters};
    if (layer->kind->lay_out)
        layer->kind->lay_out(layer);
    if (layer->fault[0])
        return;
    layer->info.outputs = values_of(&layer->out);
    layer->info.gives_sequences = layer->out.sequence;
    layer->info.height = layer->out.image.height;
    layer->info.width = layer->out.image.width;
    for (const block *block = layer->blocks; block < layer->blocks + MAX_BLOCKS; block++)
        layer->info.parameters += block->shape.rows * block->shape.columns;
}

/* Gives the layer its own copies of what its options point to. */
static plssvm_status keep(monitor *monitor, const layer *checked, layer **result) {
    const plssvm_nn_layer *given = &checked->options;
    layer *kept =
        memory_resize(monitor, NULL, 1, sizeof *kept + given->delay_count * sizeof(int64_t));
    if (!kept)
        return PLSSVM_ERROR_MEMORY;
    *kept = *checked;
    for (int64_t tap = 0; tap < given->delay_count; tap++)
        kept->delays[tap] = given->delays[tap];
    snprintf(kept->name, sizeof kept->name, "%s", given->name ? given->name : "");
    kept->options.delays = kept->delays;
    kept->options.name = kept->info.name = kept->name;
    kept->options.optimizer = given->optimizer ? &kept->optimizer : NULL;
    kept->options.values = NULL;
    *result = kept;
    return PLSSVM_OK;
}

plssvm_status network_append(monitor *monitor, plssvm_nn *network, const plssvm_nn_layer *options) {
    layer layer = {.kind = kind_of(options->kind), .options = *options};
    TRY(check_layer_options(monitor, network, &layer));
    infer_shape(network, &layer);
    TRY(check_layer_shape(monitor, network, &layer));
    TRY(keep(monitor, &layer, &network->layers[network->info.layers]));
    network_truncate(network, ++network->info.layers);
    return PLSSVM_OK;
}

plssvm_status network_initialize(monitor *monitor, plssvm_nn *network, int64_t first,
                                 const double *values) {
    const int64_t count = network->info.parameters;
    const int64_t available = smaller(memory_available(), address_space_left());
    const bool fits = count * REAL_DOUBLE <= available / 2; /* training needs copies */
    double *parameters =
        fits ? memory_resize(monitor, network->parameters, count, sizeof *parameters) : NULL;
    if (!parameters) {
        network_truncate(network, first);
        return FAIL(monitor, PLSSVM_ERROR_MEMORY,
                    "out of memory: the network would have %" PRId64 " parameters", count);
    }
    network->parameters = parameters;
    free(network->optimizer_state);
    network->optimizer_state = NULL;
    for (int64_t index = first; index < network->info.layers; index++) {
        const layer *layer = network->layers[index];
        initialize_layer(layer, network->seed, index, values,
                         parameters + layer->info.first_parameter);
    }
    return PLSSVM_OK;
}

plssvm_status plssvm_nn_add(plssvm_context *context, plssvm_nn *network,
                            const plssvm_nn_layer *layer) {
    BEGIN_CALL(context, network && layer);
    plssvm_nn_layer options = plssvm_nn_layer_of(0, 0);
    TRY(options_import(&context->monitor, layer, &options, sizeof options));
    TRY(network_append(&context->monitor, network, &options));
    return network_initialize(&context->monitor, network, network->info.layers - 1, options.values);
}

plssvm_status plssvm_nn_freeze(plssvm_context *context, plssvm_nn *network, int64_t index,
                               bool frozen) {
    BEGIN_CALL(context, network);
    const plssvm_nn_layer_info *info = plssvm_nn_describe_layer(network, index);
    if (!info || info->parameters == 0)
        return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT,
                    "there is no layer with parameters at index %" PRId64, index);
    network->layers[index]->options.frozen = network->layers[index]->info.frozen = frozen;
    return PLSSVM_OK;
}

static plssvm_status refuse_name(monitor *monitor, const plssvm_nn *network, const char *name) {
    char list[MESSAGE_SIZE] = "";
    size_t used = 0;
    for (int64_t index = 0; index < network->info.layers && used < sizeof list; index++) {
        const layer *layer = network->layers[index];
        used += (size_t)snprintf(list + used, sizeof list - used, "%s %" PRId64 " %s%s%s",
                                 index ? "," : "", index + 1, layer->kind->name,
                                 layer->name[0] ? " named " : "", layer->name);
    }
    return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                "'%.64s' is not the name, number or kind of exactly one layer; the layers are%s",
                name, used ? list : " none");
}

plssvm_status plssvm_nn_find(plssvm_context *context, const plssvm_nn *network, const char *name,
                             int64_t *found) {
    BEGIN_CALL(context, network && name && found);
    int64_t of_kind = 0;
    for (int64_t index = 0; index < network->info.layers; index++) {
        const layer *layer = network->layers[index];
        char number[24];
        snprintf(number, sizeof number, "%" PRId64, index + 1);
        if ((name[0] && strcmp(name, layer->name) == 0) || strcmp(name, number) == 0) {
            *found = index;
            return PLSSVM_OK;
        }
        if (strcmp(name, layer->kind->name) == 0 && of_kind++ == 0)
            *found = index;
    }
    return of_kind == 1 ? PLSSVM_OK : refuse_name(&context->monitor, network, name);
}

bool loss_includes(const plssvm_nn *network, const layer *layer) {
    return (network->info.loss == PLSSVM_NN_LOSS_SOFTMAX && is_kind(layer, PLSSVM_NN_SOFTMAX)) ||
           (network->info.loss == PLSSVM_NN_LOSS_LOGISTIC && is_kind(layer, PLSSVM_NN_SIGMOID));
}

int64_t layers_before_loss(const plssvm_nn *network) {
    const int64_t layers = network->info.layers;
    return layers - (layers > 0 && loss_includes(network, network->layers[layers - 1]));
}

double network_operations(const plssvm_nn *network, double steps) {
    double operations = (double)network->info.inputs * steps;
    for (int64_t index = 0; index < network->info.layers; index++) {
        const layer *layer = network->layers[index];
        operations +=
            (double)layer->info.parameters * (double)layer->uses *
                (double)columns_of_example(&layer->out, (int64_t)steps) +
            (double)layer->info.outputs * (double)columns_of_example(&layer->in, (int64_t)steps);
    }
    return operations;
}

const plssvm_nn_info *plssvm_nn_describe(const plssvm_nn *network) {
    return &network->info;
}

const plssvm_nn_layer_info *plssvm_nn_describe_layer(const plssvm_nn *network, int64_t layer) {
    return layer >= 0 && layer < network->info.layers ? &network->layers[layer]->info : NULL;
}

int64_t plssvm_nn_output_steps(const plssvm_nn *network, int64_t layers, int64_t steps) {
    const int64_t all = network->info.layers;
    return columns_of_example(shape_after(network, layers > 0 && layers < all ? layers : all),
                              steps);
}

double *plssvm_nn_parameters(const plssvm_nn *network) {
    return network->parameters;
}

const plssvm_nn_report *plssvm_nn_last_report(const plssvm_nn *network) {
    return network->report.epochs > 0 ? &network->report : NULL;
}
