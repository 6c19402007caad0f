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
    int64_t sizes; /* read so far */
    char fault[400];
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

/* The whole numbers that follow a kind, in their order. */
static const struct {
    unsigned field;
    size_t offset;
} SIZES[] = {
    {HAS_WORDS, offsetof(plssvm_nn_layer, words)},
    {HAS_UNITS, offsetof(plssvm_nn_layer, units)},
    {HAS_WINDOW, offsetof(plssvm_nn_layer, window)},
    {HAS_POWER, offsetof(plssvm_nn_layer, power)},
};

static const char *const DIRECTIONS[] = {
    [PLSSVM_NN_REVERSE] = "reverse", [PLSSVM_NN_BIDIRECTIONAL] = "bidirectional"};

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
    char cause[320] = "is none of";
    char *end = cause + strlen(cause);
    for (*choice = 0; name_of(*choice); ++*choice) {
        if (is(word, name_of(*choice)))
            return true;
        end = stpcpy(stpcpy(end, *choice ? ", " : " "), name_of(*choice));
    }
    return refuse(draft, word, cause);
}

/* They are in the order of their enumerators, but text has no way to give values. */
static const char *initializer_name(unsigned choice) {
    static const char *const names[] = {"auto",     "zero",   "constant", "uniform",
                                        "gaussian", "glorot", "he",       "identity"};
    return choice < LENGTH(names) ? names[choice] : NULL;
}

static bool read_initializer(draft *draft, char *word) {
    unsigned choice;
    const bool read = read_choice(draft, word, initializer_name, &choice);
    draft->layer.initializer = choice + (choice >= PLSSVM_NN_INIT_VALUES);
    return read;
}

static bool read_padding(draft *draft, char *word) {
    draft->layer.padding = PLSSVM_NN_PADDING_SAME;
    return is(word, "same") || read_whole(draft, word, MAX_WINDOW, &draft->layer.padding) ||
           refuse(draft, word, "is neither same nor a whole number from 0 to 4096");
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

/* The next number after the kind. */
static bool read_size(draft *draft, char *word) {
    plssvm_nn_layer *layer = &draft->layer;
    const unsigned fields = kind_of(layer->kind)->fields;
    const int64_t place = draft->sizes++;
    for (int64_t i = 0, passed = 0; i < LENGTH(SIZES); i++)
        if (fields & SIZES[i].field && passed++ == place)
            return read_whole(draft, word, MAX_WIDTH, (int64_t *)((char *)layer + SIZES[i].offset));
    if (place > 0)
        return refuse(draft, word, "is not frozen, peepholes, reverse, bidirectional or KEY=VALUE");
    if (fields & HAS_DROPOUT)
        return read_real(draft, word, &layer->dropout);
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
        return read_initializer(draft, value);
    if (is(key, "stride"))
        return read_whole(draft, value, MAX_WINDOW, &layer->stride) &&
               (layer->stride > 0 || refuse(draft, value, "is no stride; the least is 1"));
    if (is(key, "padding"))
        return read_padding(draft, value);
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
                  "is none of name, stride, padding, taps, clip, init, scale, optimizer, rate, "
                  "momentum, smoothing, epsilon, decay");
}

/* A word without a value. */
static bool read_switch(draft *draft, char *word) {
    plssvm_nn_layer *layer = &draft->layer;
    for (plssvm_nn_direction direction = PLSSVM_NN_REVERSE; direction < LENGTH(DIRECTIONS);
         direction++)
        if (is(word, DIRECTIONS[direction])) {
            const bool contradicts = layer->direction && layer->direction != direction;
            layer->direction = direction;
            return !contradicts || refuse(draft, word, "is a second direction");
        }
    int32_t *flag = is(word, "frozen")      ? &layer->frozen
                    : is(word, "peepholes") ? &layer->peepholes
                                            : NULL;
    return flag ? (*flag = 1) : read_size(draft, word);
}

static bool read_layer(draft *draft, char *rest) {
    plssvm_nn_layer *layer = &draft->layer;
    *layer = plssvm_nn_layer_of(0, 0);
    draft->tuning = NULL;
    draft->sizes = 0;
    draft->optimizer = plssvm_nn_optimizer_of(PLSSVM_NN_ADAM);
    char *kind = next_word(&rest, ":");
    if (is(kind, DIRECTIONS[PLSSVM_NN_REVERSE]) || is(kind, DIRECTIONS[PLSSVM_NN_BIDIRECTIONAL]))
        return refuse(draft, kind, "is a setting of a recurrent layer, as in gru:32:bidirectional");
    bool read = read_choice(draft, kind, plssvm_nn_kind_name, &layer->kind);
    for (char *value; read && (value = next_word(&rest, ":"));) {
        char *key = next_word(&value, "=");
        read = value ? read_setting(draft, key, next_word(&value, "")) : read_switch(draft, key);
    }
    if (read && draft->sizes == 0 && layer->kind == PLSSVM_NN_DROPOUT)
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
    for (int64_t i = 0; i < LENGTH(SIZES); i++) {
        const int64_t size = *(const int64_t *)((const char *)options + SIZES[i].offset);
        end = size > 0 ? integer_write(stpcpy(end, ":"), (uint64_t)size) : end;
    }
    if (options->stride > 0)
        end = integer_write(stpcpy(end, ":stride="), (uint64_t)options->stride);
    if (options->padding > 0)
        end = integer_write(stpcpy(end, ":padding="), (uint64_t)options->padding);
    end = stpcpy(end, options->padding == PLSSVM_NN_PADDING_SAME ? ":padding=same" : "");
    if (options->direction != PLSSVM_NN_FORWARD)
        end = stpcpy(stpcpy(end, ":"), DIRECTIONS[options->direction]);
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
