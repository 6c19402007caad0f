/* Data sets from LIBSVM data files. */
#include "core/dataset.h"
#include "io/number.h"
#include "io/row_reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool holds_feature(text token) {
    for (const char *cursor = token.begin + 1; cursor < token.end; cursor++)
        if (*cursor == ':' && is_digit(cursor[-1]) && cursor + 1 < token.end)
            return true;
    return false;
}

static bool holds_letter(text token) {
    for (const char *cursor = token.begin; cursor < token.end; cursor++)
        if ((unsigned char)((*cursor | 0x20) - 'a') < 26 || (unsigned char)*cursor >= 0x80)
            return true;
    return false;
}

/* A title is several words, none of them index:value. A line of bare numbers is not one. */
static bool is_title(text line, locale_t c_locale) {
    int64_t tokens = 0;
    bool has_word = false;
    for (text token = token_next(line.begin); !text_is_empty(token);
         token = token_next(token.end)) {
        double number;
        if (holds_feature(token))
            return false;
        has_word |= holds_letter(token) && number_read(token.begin, token.end, c_locale, &number);
        tokens++;
    }
    return tokens > 1 && has_word;
}

static bool is_arff(text lines) {
    char *cursor = token_next(lines.begin).begin;
    while (cursor < lines.end && (*cursor == '%' || is_line_end(*cursor)))
        cursor = next_line(cursor, lines.end);
    return cursor < lines.end && strncasecmp(cursor, "@relation", strlen("@relation")) == 0;
}

static plssvm_status skip_title(plssvm_context *context, text_source *source) {
    for (;; text_source_skip(source)) {
        TRY(text_source_fill(source));
        if (text_is_empty(source->window))
            return PLSSVM_OK;
        if (!text_is_empty(token_next(source->window.begin)))
            break;
    }
    const text line = text_source_peek(source);
    if (is_arff(source->window))
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s is ARFF, which this version does not read", source->name);
    if (is_title(line, context->c_locale)) {
        monitor_warn(source->monitor,
                     "%s: line %" PRId64 ": '%s' is taken for a title, and skipped", source->name,
                     source->line, text_quote(line).letters);
        text_source_skip(source);
    }
    return PLSSVM_OK;
}

/* Moves the table's arrays into a new data set. */
static plssvm_status adopt(const text_source *source, row_table *table, plssvm_dataset **result) {
    if (table->rows.rows == 0)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s is empty: it has no rows",
                    source->name);
    if (table->labelled == 0 && table->last_line - table->unlabelled.line >= table->rows.rows)
        monitor_warn(source->monitor,
                     "%s has no labels, and lines without features between its rows; those are "
                     "skipped. Write a row of zeros as 1:0",
                     source->name);
    plssvm_dataset *dataset = calloc(1, sizeof *dataset);
    if (!dataset)
        return OUT_OF_MEMORY(source->monitor, sizeof *dataset);
    dataset->rows = table->rows;
    table->rows = (csr){0};
    if (table->labelled > 0) {
        dataset->labels = table->leading;
        table->leading = NULL;
    }
    dataset->features = table->features;
    snprintf(dataset->name, sizeof dataset->name, "%s", source->name);
    if (table->odd_label.line > 0)
        snprintf(dataset->odd_label, sizeof dataset->odd_label, "line %" PRId64 ": '%s'",
                 table->odd_label.line, table->odd_label.token.letters);
    *result = dataset;
    return PLSSVM_OK;
}

plssvm_status plssvm_dataset_read(plssvm_context *context, const char *path,
                                  plssvm_dataset **dataset) {
    CLEAR_RESULT(dataset);
    BEGIN_CALL(context, path && dataset);
    const row_format format = {.leading = 1, .is_data = true};
    text_source source;
    row_table table = {0};
    plssvm_status status;
    TRY_OR_CLEAN(row_reader_open(context, path, &source));
    TRY_OR_CLEAN(skip_title(context, &source));
    TRY_OR_CLEAN(row_reader_read(context, &source, format, &table));
    TRY_OR_CLEAN(adopt(&source, &table, dataset));
cleanup:
    row_table_free(&table);
    text_source_close(&source);
    return status;
}
