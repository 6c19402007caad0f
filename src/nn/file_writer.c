/* Writes network files. */
#include "core/vector.h"
#include "io/line_writer.h"
#include "io/preparation.h"
#include "nn/encoding.h"
#include "nn/file.h"
#include "nn/layer_text.h"

#include <stdlib.h>

static void put_encoding(token_writer *writer, const encoding *encoding) {
    const plssvm_model_info *info = &encoding->predicts;
    if (encoding->steps == PLSSVM_NN_STEPS_AUTO)
        put_word_line(writer, "steps", "auto");
    else
        put_count_line(writer, "steps", encoding->steps);
    put_schema(writer, encoding->schema);
    put_scalings(writer, &encoding->inputs);
    if (info->classes == 0) {
        put_token(writer, "regression", ' ');
        put_scaling(writer, encoding->label);
        return;
    }
    put_count_line(writer, info->names ? "names" : "labels", info->classes);
    for (int64_t index = 0; index < info->classes; index++)
        if (info->names)
            put_name(writer, info->names[index], '\n');
        else
            put_number(writer, info->labels[index], '\n');
}

static void put_network(token_writer *writer, const plssvm_nn *network, char *layer_text) {
    const plssvm_nn_info *info = &network->info;
    put_count_line(writer, NETWORK_MAGIC, NETWORK_VERSION);
    put_count_line(writer, "inputs", info->inputs);
    if (info->height > 0) {
        put_count_line(writer, "height", info->height);
        put_count_line(writer, "width", info->width);
    }
    put_count_line(writer, "sequences", info->takes_sequences);
    put_word_line(writer, "loss", loss_name(info->loss));
    for (int64_t index = 0; index < info->layers; index++) {
        *print_layer(network->layers[index], layer_text, writer->context->c_locale) = '\0';
        put_word_line(writer, "layer", layer_text);
    }
    if (network->encoding)
        put_encoding(writer, network->encoding);
    put_count_line(writer, "parameters", info->parameters);
    for (int64_t i = 0; i < info->parameters && !monitor_status(&writer->context->monitor); i++)
        put_number(writer, network->parameters[i], '\n');
}

static plssvm_status write_network(plssvm_context *context, const void *object,
                                   plssvm_output *output) {
    const plssvm_nn *network = object;
    monitor *monitor = &context->monitor;
    if (!all_finite(network->info.parameters, network->parameters))
        return FAIL(monitor, PLSSVM_ERROR_DATA, "the network has a parameter that is not finite");
    if (open_branch(network))
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, UNCLOSED_SPLIT);
    monitor_phase(monitor, PLSSVM_PHASE_WRITING);
    token_writer writer = {context, .output = output};
    char *layer_text = memory_resize(monitor, NULL, LAYER_TEXT_SIZE, 1);
    if (layer_text)
        put_network(&writer, network, layer_text);
    free(layer_text);
    return token_writer_finish(&writer);
}

plssvm_status plssvm_nn_write(plssvm_context *context, const plssvm_nn *network,
                              plssvm_output *output) {
    BEGIN_CALL(context, network && output);
    return write_network(context, network, output);
}

plssvm_status plssvm_nn_save(plssvm_context *context, const plssvm_nn *network, const char *path) {
    BEGIN_CALL(context, network && path);
    return save_file(context, write_network, network, path);
}

plssvm_status plssvm_nn_to_bytes(plssvm_context *context, const plssvm_nn *network, char **bytes,
                                 size_t *size) {
    CLEAR_RESULT(bytes);
    BEGIN_CALL(context, network && bytes && size);
    return save_bytes(context, write_network, network, bytes, size);
}
