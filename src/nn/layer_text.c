#include "nn/layer_text.h"

#include "io/number.h"
#include "io/tokens.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct draft {
    locale_t c_locale;
    plssvm_nn_layer layer;
    plssvm_nn_optimizer optimizer;
    char *tuning; /* a key of TUNINGS that was given */
    int64_t delays[MAX_DELAYS];
    char fault[256];
} draft;

/* The keys of an optimizer's numbers. */
static const struct {
    const char *key;
    size_t offset;
} TUNINGS[] = {
    {"rate", offsetof(plssvm_nn_optimizer, rate)},
    {"momentum", offsetof(plssvm_nn_optimizer, momentum)},
    {"smoothing", offsetof(plssvm_nn_optimizer, smoothing)},
    {"epsilon", offsetof(plssvm_nn_optimizer, epsilon)},
    {"decay", offsetof(plssvm_nn_optimizer, weight_decay)},
};

static bool is(char *word, const char *key) {
    return text_equals_in_any_case(text_of(word), key);
}

/* Cuts off what comes before the next separator, without its blanks; or NULL after the last. */
static char *next_word(char **rest, const char *separator) {
    char *word = strsep(rest, separator);
    if (!word)
        return NULL;
    word += strspn(word, " \t");
    for (char *end = word + strlen(word); end > word && strchr(" \t", end[-1]); end--)
        end[-1] = '\0';
    return word;
}

static bool refuse(draft *draft, char *word, const char *cause) {
    snprintf(draft->fault, sizeof draft->fault, "'%s' %s", text_quote(text_of(word)).letters,
             cause);
    return false;
}

static bool read_real(draft *draft, char *word, double *value) {
    const char *fault =
        word[0] ? number_read(word, word + strlen(word), draft->c_locale, value) : NOT_A_NUMBER;
    return !fault || refuse(draft, word, fault);
}

static bool read_whole(draft *draft, char *word, int64_t most, int64_t *value) {
    double number;
    char cause[64];
    snprintf(cause, sizeof cause, "is not a whole number from 0 to %" PRId64, most);
    if (!read_real(draft, word, &number) || number != floor(number) || number < 0 ||
        number > (double)most)
        return refuse(draft, word, cause);
    *value = (int64_t)number;
    return true;
}

/* `name_of` gives NULL past the last choice. */
static bool read_choice(draft *draft, char *word, const char *(*name_of)(unsigned),
                        unsigned *choice) {
    char cause[192] = "is none of";
    char *end = cause + strlen(cause);
    for (*choice = 0; name_of(*choice); ++*choice) {
        if (is(word, name_of(*choice)))
            return true;
        end = stpcpy(stpcpy(end, *choice ? ", " : " "), name_of(*choice));
    }
    return refuse(draft, word, cause);
}

static const char *initializer_name(plssvm_nn_initializer initializer) {
    static const char *const names[] = {"auto",     "zero",   "constant", "uniform",
                                        "gaussian", "glorot", "he"};
    return initializer < LENGTH(names) ? names[initializer] : NULL;
}

static bool read_taps(draft *draft, char *list) {
    draft->layer.delay_count = 0;
    for (char *word; (word = next_word(&list, "/"));) {
        if (draft->layer.delay_count == MAX_DELAYS)
            return refuse(draft, word, "is past the limit of 4096 taps");
        if (!read_whole(draft, word, INT32_MAX, &draft->delays[draft->layer.delay_count++]))
            return false;
    }
    return true;
}

/* The number after the kind. */
static bool read_size(draft *draft, char *word) {
    plssvm_nn_layer *layer = &draft->layer;
    const unsigned fields = kind_of(layer->kind)->fields;
    if (fields & HAS_DROPOUT)
        return read_real(draft, word, &layer->dropout);
    if (fields & HAS_UNITS)
        return read_whole(draft, word, MAX_WIDTH, &layer->units);
    if (!(fields & HAS_DELAYS))
        return refuse(draft, word, "is not a setting; this kind of layer has no size");
    int64_t longest = 0;
    if (!read_whole(draft, word, MAX_DELAYS - 1, &longest))
        return false;
    for (layer->delay_count = 0; layer->delay_count <= longest; layer->delay_count++)
        draft->delays[layer->delay_count] = layer->delay_count;
    return true;
}

static bool read_setting(draft *draft, char *key, char *value) {
    plssvm_nn_layer *layer = &draft->layer;
    if (is(key, "name"))
        return (layer->name = value) != NULL;
    if (is(key, "taps"))
        return read_taps(draft, value);
    if (is(key, "clip"))
        return read_real(draft, value, &layer->clip);
    if (is(key, "init"))
        return read_choice(draft, value, initializer_name, &layer->initializer);
    if (is(key, "scale"))
        return read_real(draft, value, &layer->scale);
    if (is(key, "optimizer")) {
        layer->optimizer = &draft->optimizer;
        return read_choice(draft, value, plssvm_nn_method_name, &draft->optimizer.method);
    }
    draft->tuning = key;
    for (int64_t i = 0; i < LENGTH(TUNINGS); i++)
        if (is(key, TUNINGS[i].key))
            return read_real(draft, value,
                             (double *)((char *)&draft->optimizer + TUNINGS[i].offset));
    return refuse(draft, key,
                  "is none of name, taps, clip, init, scale, optimizer, rate, momentum, smoothing, "
                  "epsilon, decay");
}

static bool read_layer(draft *draft, char *rest) {
    plssvm_nn_layer *layer = &draft->layer;
    *layer = plssvm_nn_layer_of(0, 0);
    draft->tuning = NULL;
    draft->optimizer = plssvm_nn_optimizer_of(PLSSVM_NN_ADAM);
    char *kind = next_word(&rest, ":");
    bool read = read_choice(draft, kind, plssvm_nn_kind_name, &layer->kind);
    bool sized = false;
    for (char *value; read && (value = next_word(&rest, ":"));) {
        char *key = next_word(&value, "=");
        if (value) {
            read = read_setting(draft, key, next_word(&value, ""));
        } else if (is(key, "frozen")) {
            layer->frozen = 1;
        } else if (is(key, "peepholes")) {
            layer->peepholes = 1;
        } else {
            read = sized ? refuse(draft, key, "is not frozen, peepholes or KEY=VALUE")
                         : read_size(draft, key);
            sized = true;
        }
    }
    if (read && !sized && layer->kind == PLSSVM_NN_DROPOUT)
        return refuse(draft, kind, "needs the share to drop, as in dropout:0.2");
    if (read && draft->tuning && !layer->optimizer)
        return refuse(draft, draft->tuning,
                      "tunes the layer's own optimizer; name that, as in optimizer=adam");
    layer->delays = layer->delay_count ? draft->delays : NULL;
    return read;
}

static plssvm_status append_each(monitor *monitor, plssvm_nn *network, draft *draft, char *rest) {
    for (char *word; (word = next_word(&rest, ","));) {
        if (!word[0])
            continue;
        if (!read_layer(draft, word))
            return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "layer %" PRId64 ": %s",
                        network->info.layers + 1, draft->fault);
        TRY(network_append(monitor, network, &draft->layer));
    }
    return PLSSVM_OK;
}

plssvm_status append_layers(plssvm_context *context, plssvm_nn *network, const char *text,
                            size_t length) {
    const int64_t before = network->info.layers;
    char *copy = strndup(text, length);
    draft *draft = malloc(sizeof *draft);
    if (draft)
        draft->c_locale = context->c_locale;
    const plssvm_status status = copy && draft
                                     ? append_each(&context->monitor, network, draft, copy)
                                     : OUT_OF_MEMORY(&context->monitor, length + sizeof *draft);
    if (status != PLSSVM_OK)
        network_truncate(network, before);
    free(copy);
    free(draft);
    return status;
}

plssvm_status plssvm_nn_add_text(plssvm_context *context, plssvm_nn *network, const char *layers) {
    BEGIN_CALL(context, network && layers);
    const int64_t before = network->info.layers;
    TRY(append_layers(context, network, layers, strlen(layers)));
    return network_initialize(&context->monitor, network, before, NULL);
}

char *print_layer(const layer *layer, char text[LAYER_TEXT_SIZE], locale_t c_locale) {
    const plssvm_nn_layer *options = &layer->options;
    char *end = stpcpy(text, layer->kind->name);
    if (layer->kind->fields & HAS_UNITS)
        end = integer_write(stpcpy(end, ":"), (uint64_t)options->units);
    if (layer->kind->fields & HAS_DROPOUT)
        end = number_write(stpcpy(end, ":"), options->dropout, c_locale);
    for (int64_t tap = 0; tap < options->delay_count; tap++)
        end = integer_write(stpcpy(end, tap ? "/" : ":taps="), (uint64_t)layer->delays[tap]);
    if (options->clip > 0)
        end = number_write(stpcpy(end, ":clip="), options->clip, c_locale);
    end = stpcpy(end, options->peepholes ? ":peepholes" : "");
    end = stpcpy(end, options->frozen ? ":frozen" : "");
    end = stpcpy(stpcpy(end, layer->name[0] ? ":name=" : ""), layer->name);
    if (!options->optimizer)
        return end;
    end = stpcpy(stpcpy(end, ":optimizer="), plssvm_nn_method_name(layer->optimizer.method));
    for (int64_t i = 0; i < LENGTH(TUNINGS); i++) {
        const double *value = (const double *)((const char *)&layer->optimizer + TUNINGS[i].offset);
        if (isnan(*value))
            continue;
        end = stpcpy(stpcpy(stpcpy(end, ":"), TUNINGS[i].key), "=");
        end = number_write(end, *value, c_locale);
    }
    return end;
}
