#include "nn/word_vectors.h"

#include "core/memory.h"
#include "core/vector.h"
#include "io/number_lines.h"
#include "io/row_reader.h"

#include <inttypes.h>

typedef struct vector_file {
    text_source source;
    locale_t c_locale;
    shape table;     /* a column for each word */
    double *vectors; /* those of the words that the file lacks stay as they are */
    double *line;
    bool *given;
} vector_file;

static int64_t count_tokens(text token) {
    int64_t count = 0;
    for (; !text_is_empty(token); token = token_next(token.end))
        count++;
    return count;
}

/* word2vec begins with how many vectors there are, and their length. */
static plssvm_status skip_sizes(vector_file *file) {
    text first;
    TRY(first_token(&file->source, &first));
    if (file->table.rows <= 2 || count_tokens(first) != 2)
        return PLSSVM_OK;
    TRY(read_number_line(&file->source, file->c_locale, "two sizes", 2, file->line));
    if (file->line[1] == (double)file->table.rows)
        text_source_skip(&file->source);
    return PLSSVM_OK;
}

/* The first line decides whether all begin with their word's number. */
static plssvm_status read_lines(vector_file *file) {
    text_source *source = &file->source;
    const int64_t length = file->table.rows;
    const int64_t words = file->table.columns;
    char form[160];
    text first;
    TRY(skip_sizes(file));
    TRY(first_token(source, &first));
    const bool numbered = count_tokens(first) > length;
    snprintf(form, sizeof form, "%sthe %" PRId64 " values of a vector",
             numbered ? "a word's number and " : "", length);
    int64_t lines = 0;
    for (; !text_is_empty(first); lines++) {
        TRY(read_number_line(source, file->c_locale, form, (int)length + numbered, file->line));
        const double word = numbered ? file->line[0] : (double)lines;
        if (word < 0 || word >= (double)words || word != floor(word) ||
            file->given[(int64_t)word]) {
            snprintf(form, sizeof form,
                     "the embedding's words are 0 to %" PRId64 ", and each has one line at most",
                     words - 1);
            return refuse_token(source, first, form);
        }
        file->given[(int64_t)word] = true;
        copy_vector(length, file->line + numbered, file->vectors + (int64_t)word * length);
        text_source_skip(source);
        TRY(first_token(source, &first));
    }
    if (numbered || lines == words)
        return PLSSVM_OK;
    return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                "%s has %" PRId64 " vectors, and the embedding has %" PRId64
                " words, from word 0; to give only some, begin each line with its word's number",
                source->name, lines, words);
}

static plssvm_status read_vectors(plssvm_context *context, const char *path, shape table,
                                  double *vectors) {
    pool pool = {.monitor = &context->monitor};
    vector_file file = {.c_locale = context->c_locale,
                        table,
                        vectors,
                        TAKE(&pool, double, table.rows + 1),
                        TAKE(&pool, bool, table.columns)};
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    status = row_reader_open(context, path, &file.source);
    if (status == PLSSVM_OK)
        status = read_lines(&file);
    text_source_close(&file.source);
cleanup:
    pool_free(&pool);
    return status;
}

static plssvm_status set_first(plssvm_context *context, const layer *layer,
                               const plssvm_nn_fit_options *options, double *vectors) {
    if (options->vectors_path)
        return read_vectors(context, options->vectors_path, layer->blocks[0].shape, vectors);
    if (options->vector_count != layer->options.words ||
        options->vector_length != layer->options.units)
        return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT,
                    "the embedding needs %" PRId64 " vectors of %" PRId64 " values, and %" PRId64
                    " of %" PRId64 " are given",
                    layer->options.words, layer->options.units, options->vector_count,
                    options->vector_length);
    if (!all_finite(layer->info.parameters, options->vectors))
        return FAIL(&context->monitor, PLSSVM_ERROR_DATA, "a word's vector is not finite");
    copy_vector(layer->info.parameters, options->vectors, vectors);
    return PLSSVM_OK;
}

plssvm_status set_word_vectors(plssvm_context *context, plssvm_nn *network,
                               const plssvm_nn_fit_options *options) {
    if (!options->vectors && !options->vectors_path)
        return PLSSVM_OK;
    const layer *first = NULL;
    for (int64_t index = 0; index < network->info.layers; index++) {
        const layer *layer = network->layers[index];
        double *vectors = network->parameters + layer->info.first_parameter;
        if (!is_kind(layer, PLSSVM_NN_EMBEDDING) ||
            layer->options.initializer != PLSSVM_NN_INIT_AUTO)
            continue;
        if (!first)
            TRY(set_first(context, first = layer, options, vectors));
        else if (layer->options.words == first->options.words &&
                 layer->options.units == first->options.units)
            copy_vector(layer->info.parameters, network->parameters + first->info.first_parameter,
                        vectors);
        else
            return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT,
                        "layers %" PRId64 " and %" PRId64
                        " are embeddings of different sizes; give an initializer to the one that "
                        "the vectors are not for",
                        first->index + 1, index + 1);
    }
    return first ? PLSSVM_OK
                 : FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT,
                        "vectors are given, and there is no embedding without an initializer to "
                        "take them");
}
