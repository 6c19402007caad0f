#include "io/row_parser.h"

#include "data/dataset.h"
#include "io/number.h"

#include <stdio.h>
#include <string.h>

static void parser_note(const row_parser *parser, place *first, text token) {
    if (first->line == 0)
        *first = (place){parser->lines, text_quote(token)};
}

/* A function that reads returns where it ended; or, if the text is malformed, the NULL of this. */
static char *parser_refuse(row_parser *parser, text token, const char *subject, const char *fault) {
    parser_note(parser, &parser->fault, token);
    snprintf(parser->cause, sizeof parser->cause, "%s %s", subject, fault);
    return NULL;
}

static char *find(text token, char character) {
    return memchr(token.begin, character, (size_t)(token.end - token.begin));
}

/* Whether the line has several fields from this token on, none of them with a colon. */
static bool looks_like_cells(text token) {
    int64_t fields = 0;
    for (; !text_is_empty(token); token = token_next(token.end)) {
        if (find(token, ':'))
            return false;
        fields += find(token, ',') ? 2 : 1;
    }
    return fields > 1;
}

static char *parser_number_label(row_parser *parser, text token, double *label) {
    const char *fault = number_read(token.begin, token.end, parser->c_locale, label);
    if (fault)
        return parser_refuse(parser, token, "the label", fault);
    if (!is_class_label(*label))
        parser_note(parser, &parser->table.odd_label, token);
    parser_note(parser, &parser->table.numbered, token);
    return token.end;
}

static char *read_label(row_parser *parser, text token, double *label) {
    if (find(token, ':')) {
        parser_note(parser, &parser->table.unlabelled, token);
        *label = 0;
        return token.begin;
    }
    const char *fault = number_read(token.begin, token.end, parser->c_locale, label);
    if (looks_like_cells(token) && (fault || !text_is_empty(token_next(token.end))))
        return parser_refuse(parser, token, "the line has no index:value pairs;",
                             "a row must read 'label 1:value 2:value ...', or in a table have "
                             "commas, semicolons or tabs between its cells");
    if (parser->format.text_labels || (fault == NOT_A_NUMBER && text_holds_letter(token))) {
        parser_note(parser, &parser->table.worded, token);
        *label = (double)(token.begin - parser->start);
        return token.end;
    }
    if (find(token, ',') && fault == NOT_A_NUMBER)
        return parser_refuse(parser, token, "the label",
                             worded(parser->monitor, "is a list, and a row may have only one",
                                    "is a list, which needs multilabel=True"));
    if (find(token, ','))
        parser_note(parser, &parser->table.comma_label, token);
    return parser_number_label(parser, token, label);
}

static char *read_coefficients(row_parser *parser, text token, double *coefficients) {
    char *cursor = token.begin;
    for (int64_t column = 0; column < parser->format.leading; column++) {
        const char *end = number_read_plain(cursor + (*cursor == ' '), &coefficients[column]);
        if (end && *end == ' ') {
            cursor += end - cursor;
            continue;
        }
        token = token_next(cursor);
        const char *fault =
            number_read(token.begin, token.end, parser->c_locale, &coefficients[column]);
        if (fault)
            return parser_refuse(parser, token, "a coefficient",
                                 find(token, ':') ? "is missing" : fault);
        cursor = token.end;
    }

    return cursor;
}

/* The common case: one space, a short index, a colon, a plain decimal, and a plain ending. */
static inline char *read_plain_feature(char *cursor, int32_t *index, double *value) {
    enum { SAFE_DIGITS = 9 };
    if (*cursor != ' ')
        return NULL;
    const char *first = ++cursor;
    uint32_t number = 0;
    for (; is_digit(*cursor); cursor++)
        number = 10 * number + (uint32_t)(*cursor - '0');
    if (*cursor != ':' || cursor == first || cursor - first > SAFE_DIGITS)
        return NULL;
    const char *end = number_read_plain(cursor + 1, value);
    if (!end || !(*end == ' ' || is_line_end(*end)))
        return NULL;
    *index = (int32_t)number;
    return cursor + (end - cursor);
}

const char *index_read(text digits, int32_t *index) {
    if (text_is_empty(digits))
        return "is missing";
    if (digits.begin[0] == '-' && is_digit(digits.begin[1]))
        return "is negative";
    int64_t number = 0;
    for (const char *cursor = digits.begin; cursor < digits.end; cursor++) {
        if (!is_digit(*cursor))
            return "is not a whole number";
        number = smaller(10 * number + (*cursor - '0'), (int64_t)MAX_INDEX + 1);
    }
    *index = (int32_t)smaller(number, MAX_INDEX);
    return number > MAX_INDEX ? "is above the limit of 2147483647" : NULL;
}

static char *read_any_feature(row_parser *parser, text token, int32_t *index, double *value) {
    char *colon = find(token, ':');
    if (!colon)
        return parser_refuse(parser, token, "a feature", "must read index:value");
    const char *fault = index_read((text){token.begin, colon}, index);
    if (fault)
        return parser_refuse(parser, token, "the index", fault);
    parser->table.comma_values |= find(token, ',') != NULL;
    fault = number_read(colon + 1, token.end, parser->c_locale, value);
    return fault ? parser_refuse(parser, token, "the value", fault) : token.end;
}

static char *refuse_repeated_index(row_parser *parser, char *cursor, int32_t repeated) {
    text last = {cursor, cursor};
    for (text token = token_next(cursor); !text_is_empty(token); token = token_next(token.end)) {
        int32_t index;
        if (!index_read((text){token.begin, find(token, ':')}, &index) && index == repeated)
            last = token;
    }
    return parser_refuse(parser, last, "the index",
                         "comes twice in the row, with different values");
}

static char *read_features(row_parser *parser, char *start) {
    csr *rows = &parser->table.rows;
    int32_t *indices = rows->indices + csr_nonzeros(rows);
    double *values = rows->values + csr_nonzeros(rows);
    int64_t count = 0;
    int32_t largest = -1;
    bool tidy = true;
    char *cursor = start;
    for (;;) {
        int32_t index = 0;
        double value = 0;
        char *end = read_plain_feature(cursor, &index, &value);
        if (!end) {
            const text token = token_next(cursor);
            if (text_is_empty(token))
                break;
            end = read_any_feature(parser, token, &index, &value);
            if (!end)
                return NULL;
        }
        tidy &= index > largest && value != 0;
        largest = index > largest ? index : largest;
        indices[count] = index;
        values[count++] = value;
        cursor = end;
    }
    for (int64_t entry = 0; entry < (tidy ? smaller(count, 1) : count); entry++)
        parser->table.index_zero |= indices[entry] == 0;
    const int32_t repeated = tidy ? -1 : csr_tidy_row(indices, values, true, &count);
    if (repeated >= 0)
        return refuse_repeated_index(parser, start, repeated);
    parser->table.widths[rows->rows] = largest;
    rows->starts[rows->rows + 1] = rows->starts[rows->rows] + count;
    rows->rows++;
    return cursor;
}

char *skip_query_id(char *cursor) {
    const text token = token_next(cursor);
    return text_length(token) >= 4 && memcmp(token.begin, "qid:", 4) == 0 ? token.end : cursor;
}

/* The line may hold no row. */
static char *read_line(row_parser *parser, char *cursor) {
    row_table *table = &parser->table;
    double *leading = table->leading + table->rows.rows * parser->format.leading;
    const text first = token_next(cursor);
    if (text_is_empty(first))
        return cursor;
    table->last_line = parser->lines;
    cursor = parser->format.is_data ? read_label(parser, first, leading)
                                    : read_coefficients(parser, first, leading);
    if (!cursor)
        return NULL;
    return read_features(parser, parser->format.is_data ? skip_query_id(cursor) : cursor);
}

plssvm_status row_parser_run(row_parser *parser, text lines) {
    const int64_t shortest_feature = sizeof "1:1";
    row_table *table = &parser->table;
    const int64_t leading = parser->format.leading;
    const int64_t most_entries = (lines.end - lines.begin) / shortest_feature + 1;
    parser->start = lines.begin;
    table->rows.rows = parser->fault.line = parser->lines = 0;
    table->numbered.line = table->worded.line = table->unlabelled.line = table->odd_label.line = 0;
    table->comma_label.line = 0;
    TRY(row_table_reserve(parser->monitor, table, leading, 0, most_entries));

    for (char *cursor = lines.begin; cursor < lines.end; cursor = next_line(cursor, lines.end)) {
        parser->lines++;
        TRY(row_table_reserve(parser->monitor, table, leading, table->rows.rows + 1, most_entries));
        cursor = read_line(parser, cursor);
        if (!cursor)
            break;
    }
    return PLSSVM_OK;
}
