#include "io/token_file.h"

#include "core/memory.h"
#include "io/name_token.h"
#include "io/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FLUSH_BYTES = 1 << 20 };

static uLong add_to_checksum(uLong checksum, text token) {
    return crc32_z(crc32_z(checksum, (const Bytef *)token.begin, text_length(token)),
                   (const Bytef *)" ", 1);
}

static void flush(token_writer *writer) {
    monitor *monitor = &writer->context->monitor;
    if (monitor_check(monitor) == PLSSVM_OK)
        output_write(monitor, writer->output, writer->text, (size_t)writer->used);
    writer->used = 0;
}

static void put(token_writer *writer, const char *word, bool escaped, char after) {
    if (memory_reserve(&writer->context->monitor, &writer->text, &writer->capacity,
                       writer->used + escaped_size(word) + (int64_t)sizeof "# ", 1) != PLSSVM_OK)
        return;
    text token = {
        stpcpy(writer->text + writer->used, writer->commented && !writer->within_line ? "# " : ""),
        NULL};
    token.end = escaped ? name_escape(token.begin, word) : stpcpy(token.begin, word);
    writer->checksum = add_to_checksum(writer->checksum, token);
    *token.end = after;
    writer->within_line = after != '\n';
    writer->used = token.end + 1 - writer->text;
    if (writer->used >= FLUSH_BYTES)
        flush(writer);
}

void put_token(token_writer *writer, const char *token, char after) {
    put(writer, token, false, after);
}

void put_name(token_writer *writer, const char *name, char after) {
    put(writer, name, true, after);
}

void put_number(token_writer *writer, double value, char after) {
    char token[NUMBER_SIZE + 1];
    *number_write(token, value, writer->context->c_locale) = '\0';
    put_token(writer, token, after);
}

void put_word_line(token_writer *writer, const char *key, const char *word) {
    put_token(writer, key, ' ');
    put_token(writer, word, '\n');
}

void put_count_line(token_writer *writer, const char *key, int64_t count) {
    put_token(writer, key, ' ');
    put_number(writer, (double)count, '\n');
}

plssvm_status token_writer_finish(token_writer *writer) {
    put_count_line(writer, "checksum", (int64_t)writer->checksum);
    flush(writer);
    free(writer->text);
    return monitor_status(&writer->context->monitor);
}

plssvm_status token_reader_start(token_reader *reader) {
    text_source *source = reader->source;
    for (;; text_source_skip(source)) {
        TRY(text_source_fill(source));
        reader->token = source->window;
        if (text_is_empty(source->window))
            return PLSSVM_OK;
        char *line = source->window.begin;
        reader->token = token_next(line + (reader->commented && *line == '#'));
        if (!text_is_empty(reader->token))
            return PLSSVM_OK;
    }
}

static plssvm_status step(token_reader *reader) {
    reader->token = token_next(reader->token.end);
    if (!text_is_empty(reader->token))
        return PLSSVM_OK;
    text_source_skip(reader->source);
    return token_reader_start(reader);
}

plssvm_status token_advance(token_reader *reader) {
    reader->checksum = add_to_checksum(reader->checksum, reader->token);
    return step(reader);
}

plssvm_status token_refuse(const token_reader *reader, const char *expected) {
    char cause[MESSAGE_SIZE];
    if (text_is_empty(reader->token))
        return FAIL(reader->source->monitor, PLSSVM_ERROR_DATA, "%s is cut short: %s should follow",
                    reader->source->name, expected);
    snprintf(cause, sizeof cause, "the file is damaged: %s should be here", expected);
    return refuse_token(reader->source, reader->token, cause);
}

plssvm_status take_word(token_reader *reader, const char *word) {
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", word);
    return text_equals(reader->token, word) ? token_advance(reader) : token_refuse(reader, quoted);
}

bool peek_number(const token_reader *reader, double *value) {
    return !text_is_empty(reader->token) &&
           !number_read(reader->token.begin, reader->token.end, reader->c_locale, value);
}

plssvm_status take_number(token_reader *reader, double *value) {
    return peek_number(reader, value) ? token_advance(reader)
                                      : token_refuse(reader, "a finite number");
}

plssvm_status take_whole(token_reader *reader, int64_t lowest, int64_t highest, int64_t *value) {
    double number;
    if (peek_number(reader, &number) && number == floor(number) && number >= (double)lowest &&
        number <= (double)highest) {
        *value = (int64_t)number;
        return token_advance(reader);
    }
    char expected[96];
    snprintf(expected, sizeof expected,
             lowest == highest ? "%" PRId64 : "a whole number from %" PRId64 " to %" PRId64, lowest,
             highest);
    return token_refuse(reader, expected);
}

plssvm_status take_count(token_reader *reader, const char *key, int64_t lowest, int64_t highest,
                         int64_t *value) {
    TRY(take_word(reader, key));
    return take_whole(reader, lowest, highest, value);
}

plssvm_status take_name(token_reader *reader, bool escaped, name_table *names) {
    text name = reader->token;
    reader->checksum = add_to_checksum(reader->checksum, name);
    if (text_is_empty(name) || (escaped && !name_unescape(&name)) ||
        names_find(names, name.begin, text_length(name)) >= 0)
        return token_refuse(reader, "another name");
    TRY(names_add(reader->source->monitor, names, name.begin, text_length(name)));
    memset(reader->token.begin, '_', text_length(reader->token)); /* it may have held a line end */
    return step(reader);
}

plssvm_status token_reader_finish(token_reader *reader) {
    const uLong found = reader->checksum;
    int64_t recorded = 0;
    TRY(take_count(reader, "checksum", 0, UINT32_MAX, &recorded));
    if ((uLong)recorded != found)
        return FAIL(reader->source->monitor, PLSSVM_ERROR_DATA,
                    "%s is damaged: its checksum is not that of what it holds",
                    reader->source->name);
    return text_is_empty(reader->token) ? PLSSVM_OK : token_refuse(reader, "the file's end");
}
