/* Reads network files. Arrays grow as their numbers arrive, so a false count allocates nothing. */
#include "io/preparation.h"
#include "io/row_reader.h"
#include "nn/encoding.h"
#include "nn/file.h"
#include "nn/layer_text.h"

#include <inttypes.h>
#include <string.h>

typedef struct reader {
    plssvm_context *context;
    text_source source;
    token_reader tokens;
    int64_t version;
    plssvm_nn *network;
    encoding *encoding;
} reader;

static plssvm_status read_version(reader *reader) {
    monitor *monitor = reader->source.monitor;
    reader->tokens = (token_reader){&reader->source, .c_locale = reader->context->c_locale};
    TRY(token_reader_start(&reader->tokens));
    if (!text_equals(reader->tokens.token, NETWORK_MAGIC))
        return FAIL(monitor, PLSSVM_ERROR_DATA, "%s is not a network file%s", reader->source.name,
                    text_equals(reader->tokens.token, "svm_type")
                        ? "; it is a model for svm-predict"
                    : text_is_empty(reader->tokens.token) ? "; it is empty"
                                                          : "");
    TRY(take_count(&reader->tokens, NETWORK_MAGIC, 1, INT32_MAX, &reader->version));
    if (reader->version > NETWORK_VERSION)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s is a network file of version %" PRId64 ", and plssvm_c " PLSSVM_VERSION
                    " reads up to version %d",
                    reader->source.name, reader->version, NETWORK_VERSION);
    return PLSSVM_OK;
}

static plssvm_status read_header(reader *reader) {
    plssvm_nn_options options = plssvm_nn_defaults();
    int64_t sequences = 0;
    TRY(take_count(&reader->tokens, "inputs", 1, MAX_WIDTH, &options.inputs));
    if (text_equals(reader->tokens.token, "height")) {
        TRY(take_count(&reader->tokens, "height", 1, options.inputs, &options.height));
        TRY(take_count(&reader->tokens, "width", 1, options.inputs, &options.width));
        if (options.inputs % (options.height * options.width) != 0)
            return token_refuse(&reader->tokens, "an image that the inputs fill");
    }
    TRY(take_count(&reader->tokens, "sequences", 0, 1, &sequences));
    TRY(take_word(&reader->tokens, "loss"));
    options.sequences = (int32_t)sequences;
    while (!text_equals(reader->tokens.token, loss_name(options.loss)))
        if (options.loss++ == PLSSVM_NN_LOSS_SOFTMAX)
            return token_refuse(&reader->tokens, "squared, logistic or softmax");
    TRY(token_advance(&reader->tokens));
    TRY(network_create(reader->source.monitor, &options, &reader->network));
    /* A file that is long enough to hold more parameters than the limit may do so. */
    const int64_t held = smaller(reader->source.file.size / 2, INT32_MAX);
    reader->network->most_parameters = larger(MAX_PARAMETERS, held);
    return PLSSVM_OK;
}

static plssvm_status read_layer(reader *reader) {
    monitor *monitor = reader->source.monitor;
    TRY(token_advance(&reader->tokens));
    if (text_is_empty(reader->tokens.token))
        return token_refuse(&reader->tokens, "a layer");
    const plssvm_status status =
        append_layers(reader->context, reader->network, reader->tokens.token.begin,
                      text_length(reader->tokens.token));
    if (status != PLSSVM_ERROR_ARGUMENT)
        return status == PLSSVM_OK ? token_advance(&reader->tokens) : status;
    char cause[MESSAGE_SIZE];
    memcpy(cause, monitor->message, sizeof cause);
    monitor_recover(monitor);
    return refuse_token(&reader->source, reader->tokens.token, cause);
}

static plssvm_status read_class(reader *reader, bool named, int64_t index) {
    encoding *encoding = reader->encoding;
    int64_t label = index;
    double number;
    if (!named && peek_number(&reader->tokens, &number))
        for (int64_t other = 0; other < index; other++)
            if (encoding->labels[other] == number)
                return token_refuse(&reader->tokens, "the label of another class");
    TRY(named ? take_name(&reader->tokens, reader->version > 1, &encoding->names)
              : take_whole(&reader->tokens, INT32_MIN, INT32_MAX, &label));
    encoding->labels[index] = (double)label;
    return PLSSVM_OK;
}

static plssvm_status read_classes(reader *reader) {
    const plssvm_nn_info *info = &reader->network->info;
    const bool named = text_equals(reader->tokens.token, "names");
    int64_t classes = 0;
    if (info->gives_sequences || info->outputs > MAX_CLASSES)
        return token_refuse(&reader->tokens, "the labels of a network that can predict them");
    if (info->loss == PLSSVM_NN_LOSS_SQUARED && info->outputs == 1) {
        TRY(take_word(&reader->tokens, "regression"));
        TRY(take_scaling(&reader->tokens, &reader->encoding->label));
    } else {
        TRY(take_count(&reader->tokens, named ? "names" : "labels", info->outputs, info->outputs,
                       &classes));
    }
    reader->encoding->predicts.classes = classes;
    for (int64_t index = 0; index < classes; index++)
        TRY(read_class(reader, named, index));
    return PLSSVM_OK;
}

static plssvm_status read_encoding(reader *reader) {
    const value_shape *in = &reader->network->in;
    int64_t steps = PLSSVM_NN_STEPS_AUTO;
    TRY(take_word(&reader->tokens, "steps"));
    TRY(in->sequence && text_equals(reader->tokens.token, "auto")
            ? token_advance(&reader->tokens)
            : take_whole(&reader->tokens, in->sequence, in->sequence ? MAX_WIDTH : 0, &steps));
    TRY(encoding_create(reader->source.monitor, steps, in->image.height * in->image.width,
                        &reader->encoding));
    encoding *encoding = reader->encoding;
    if (reader->version > 1)
        TRY(take_schema(&reader->tokens, &encoding->schema));
    const int64_t inputs = reader->network->info.inputs;
    TRY(take_scalings(&reader->tokens, in->channels, is_consecutive(encoding), &encoding->inputs));
    const int64_t last = encoding_index(encoding, inputs * larger(steps, 1) - 1);
    if (reader->version == 1)
        TRY(schema_create(reader->source.monitor, smaller(last, MAX_INDEX), &encoding->schema));
    encoding->schema->open_ended = steps == PLSSVM_NN_STEPS_AUTO;
    TRY(read_classes(reader));
    network_adopt(reader->network, &reader->encoding);
    return PLSSVM_OK;
}

static plssvm_status read_parameters(reader *reader) {
    monitor *monitor = reader->source.monitor;
    plssvm_nn *network = reader->network;
    int64_t count = 0;
    int64_t capacity = 0;
    TRY(take_count(&reader->tokens, "parameters", network->info.parameters,
                   network->info.parameters, &count));
    if (count * REAL_DOUBLE > smaller(memory_available(), address_space_left()))
        return FAIL(monitor, PLSSVM_ERROR_MEMORY,
                    "out of memory: %s has %" PRId64 " parameters, which need %" PRId64 " bytes",
                    reader->source.name, count, count * REAL_DOUBLE);
    for (int64_t i = 0; i < count; i++) {
        TRY(memory_reserve(monitor, &network->parameters, &capacity, i + 1, sizeof(double)));
        TRY(take_number(&reader->tokens, &network->parameters[i]));
        if (i % PARALLEL_MINIMUM == 0)
            TRY(monitor_poll(monitor, (double)i / (double)count));
    }
    return PLSSVM_OK;
}

static plssvm_status read_network(reader *reader) {
    TRY(read_version(reader));
    TRY(read_header(reader));
    while (text_equals(reader->tokens.token, "layer"))
        TRY(read_layer(reader));
    if (open_branch(reader->network))
        return token_refuse(&reader->tokens, "the end of a split");
    if (text_equals(reader->tokens.token, "steps"))
        TRY(read_encoding(reader));
    TRY(read_parameters(reader));
    return token_reader_finish(&reader->tokens);
}

/* Closes the source, whether or not it has `opened`. */
static plssvm_status finish_reading(reader *reader, plssvm_status opened, plssvm_nn **network) {
    const plssvm_status status = opened == PLSSVM_OK ? read_network(reader) : opened;
    if (status == PLSSVM_OK)
        *network = reader->network;
    else
        plssvm_nn_free(reader->network);
    encoding_free(reader->encoding);
    text_source_close(&reader->source);
    return status;
}

plssvm_status plssvm_nn_load(plssvm_context *context, const char *path, plssvm_nn **network) {
    CLEAR_RESULT(network);
    BEGIN_CALL(context, path && network);
    reader reader = {.context = context};
    return finish_reading(&reader, row_reader_open(context, path, &reader.source), network);
}

plssvm_status plssvm_nn_from_bytes(plssvm_context *context, const void *bytes, size_t size,
                                   plssvm_nn **network) {
    CLEAR_RESULT(network);
    BEGIN_CALL(context, bytes && network && size <= INT64_MAX);
    reader reader = {.context = context};
    return finish_reading(&reader,
                          row_reader_open_memory(context, "the network in memory", bytes,
                                                 (int64_t)size, &reader.source),
                          network);
}
