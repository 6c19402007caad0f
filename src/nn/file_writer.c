/* Writes network files. */
#include "core/vector.h"
#include "io/preparation.h"
#include "nn/encoding.h"
#include "nn/file.h"
#include "nn/layer_text.h"

#include <stdlib.h>

static void put_encoding(token_writer *writer, const encoding *encoding) {
    const plssvm_model_info *info = &encoding->predicts;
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

plssvm_status plssvm_nn_save(plssvm_context *context, const plssvm_nn *network, const char *path) {
    BEGIN_CALL(context, network && path);
    monitor *monitor = &context->monitor;
    if (!all_finite(network->info.parameters, network->parameters))
        return FAIL(monitor, PLSSVM_ERROR_DATA, "the network has a parameter that is not finite");
    monitor_phase(monitor, PLSSVM_PHASE_WRITING);
    token_writer writer = {.context = context};
    char *layer_text = memory_resize(monitor, NULL, LAYER_TEXT_SIZE, 1);
    if (layer_text && output_open(monitor, path, &writer.output) == PLSSVM_OK)
        put_network(&writer, network, layer_text);
    plssvm_status status = token_writer_finish(&writer);
    if (status == PLSSVM_OK)
        status = output_commit(monitor, writer.output);
    plssvm_output_free(writer.output);
    free(layer_text);
    return status;
}
