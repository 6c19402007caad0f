#include "table/arff.h"

#include "io/number.h"
#include "io/row_parser.h"

#include <stdio.h>

static bool ends_line(char character) {
    return is_line_end(character) || character == '%';
}

static bool ends_value(char *cursor) {
    return ends_line(*cursor) || *cursor == ',' || *cursor == '{' || *cursor == '}' ||
           skip_blanks(cursor) > cursor;
}

/* The value at `*cursor`, with its quotes. Steps past it, and past a comma after it. */
static text next_value(char **cursor) {
    text value = {skip_blanks(*cursor), NULL};
    const char quote = *value.begin;
    const bool quoted = quote == '\'' || quote == '"';
    for (value.end = value.begin + quoted;
         quoted ? !is_line_end(*value.end) && *value.end != quote : !ends_value(value.end);)
        value.end += 1 + (quoted && value.end[0] == '\\' && !is_line_end(value.end[1]));
    value.end += quoted && *value.end == quote;
    *cursor = skip_blanks(value.end);
    if (**cursor == ',')
        *cursor = skip_blanks(*cursor + 1);
    return value;
}

/* Removes a value's quotes, and undoes its escapes in place. An escaped line end becomes a space.
 */
static text unquote(text value) {
    const char quote = *value.begin;
    if (text_is_empty(value) || (quote != '\'' && quote != '"'))
        return value;
    text plain = {value.begin + 1, value.begin + 1};
    for (const char *cursor = plain.begin; cursor < value.end && *cursor != quote; cursor++) {
        const bool escaped = *cursor == '\\' && cursor + 1 < value.end;
        cursor += escaped;
        *plain.end++ = (char)(escaped && strchr("nrt", *cursor) ? ' ' : *cursor);
    }
    return plain;
}

bool arff_begins_header(text first) {
    return text_equals_in_any_case(first, "@relation") ||
           text_equals_in_any_case(first, "@attribute");
}

plssvm_status arff_detect(text_source *source, bool *found) {
    for (text first;; text_source_skip(source)) {
        TRY(first_token(source, &first));
        *found = arff_begins_header(first);
        if (text_is_empty(first) || *first.begin != '%')
            return PLSSVM_OK;
    }
}

static plssvm_status read_nominal(text_source *source, char *cursor, name_table *values) {
    enum { MOST_VALUES = 131072 };
    do {
        const text spelled = next_value(&cursor);
        const text value = unquote(spelled);
        if (text_is_empty(spelled))
            return refuse_token(source, text_source_peek(source),
                                "the list of values has a gap, or no end");
        if (values->count == MOST_VALUES)
            return refuse_token(source, value, "the list has more than the limit of 131072 values");
        if (names_find(values, value.begin, text_length(value)) >= 0)
            return refuse_token(source, value, "this value comes twice");
        TRY(names_add(source->monitor, values, value.begin, text_length(value)));
    } while (*cursor != '}');
    return PLSSVM_OK;
}

/* From the letters of Java's SimpleDateFormat to those of strptime(). A second's fraction and a
 * zone are left out, since read_date() takes them at the end of any date. */
static plssvm_status read_date_format(text_source *source, text java, char **result) {
    static const char *const fields[][2] = {{"yyy", "%Y"}, {"yy", "%y"}, {"y", "%Y"}, {"MMM", "%b"},
                                            {"M", "%m"},   {"d", "%d"},  {"H", "%H"}, {"h", "%I"},
                                            {"m", "%M"},   {"s", "%S"},  {"a", "%p"}, {"E", "%a"},
                                            {".S", ""},    {"Z", ""},    {"X", ""},   {"%", "%%"}};
    java = text_is_empty(java) ? text_of("yyyy-MM-dd'T'HH:mm:ss") : java;
    char *format = *result =
        memory_resize(source->monitor, NULL, 2 * (java.end - java.begin) + 1, 1);
    if (!format)
        return PLSSVM_ERROR_MEMORY;
    bool literal = false;
    for (char *cursor = java.begin; cursor < java.end;) {
        int64_t field = literal && *cursor != '%' ? LENGTH(fields) : 0;
        while (field < LENGTH(fields) &&
               (cursor + strlen(fields[field][0]) > java.end ||
                strncmp(cursor, fields[field][0], strlen(fields[field][0])) != 0))
            field++;
        if (field < LENGTH(fields)) {
            format = stpcpy(format, fields[field][1]);
            for (cursor += strlen(fields[field][0]); cursor < java.end && *cursor == cursor[-1];)
                cursor++;
        } else if (*cursor == '\'') {
            literal = !literal;
            cursor++;
        } else if (literal || (unsigned char)((*cursor | 0x20) - 'a') >= 26) {
            *format++ = *cursor++;
        } else {
            return refuse_token(source, java,
                                "a date's format may have only the letters yMdHhmsSaEZX");
        }
    }
    *format = '\0';
    return PLSSVM_OK;
}

static plssvm_status read_attribute(text_source *source, char *cursor, table_layout *layout) {
    const text name = unquote(next_value(&cursor));
    TRY(layout_add(source->monitor, layout, name.begin, text_length(name)));
    layout_column *column = &layout->columns[layout_width(layout) - 1];
    if (*cursor == '{') {
        column->type = TYPE_NOMINAL;
        return read_nominal(source, skip_blanks(cursor + 1), &column->values);
    }
    const text type = unquote(next_value(&cursor));
    if (text_equals_in_any_case(type, "date")) {
        column->type = TYPE_DATE;
        return read_date_format(source, unquote(next_value(&cursor)), &column->date_format);
    }
    column->type = text_equals_in_any_case(type, "string") ? TYPE_STRING : TYPE_NUMERIC;
    if (column->type == TYPE_STRING || text_equals_in_any_case(type, "numeric") ||
        text_equals_in_any_case(type, "real") || text_equals_in_any_case(type, "integer"))
        return PLSSVM_OK;
    return refuse_token(source, name,
                        "an attribute must be numeric, a date, a string, or a list such as {a,b}");
}

plssvm_status arff_read_header(text_source *source, table_layout *layout) {
    for (text first;; text_source_skip(source)) {
        TRY(first_token(source, &first));
        if (text_is_empty(first))
            return FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s is ARFF, but has no @data line",
                        source->name);
        char *cursor = first.begin;
        const text key = next_value(&cursor);
        if (text_equals_in_any_case(key, "@data") && !ends_line(*cursor))
            return refuse_token(source, text_source_peek(source),
                                "the rows must begin on the next line");
        if (text_equals_in_any_case(key, "@data"))
            break;
        if (text_equals_in_any_case(key, "@attribute"))
            TRY(read_attribute(source, cursor, layout));
        else if (*first.begin != '%' && !text_equals_in_any_case(key, "@relation"))
            return refuse_token(source, first, "a header line must begin with @attribute or @data");
    }
    text_source_skip(source);
    return PLSSVM_OK;
}

typedef struct arff_row {
    text_source *source;
    locale_t c_locale;
    cell_table *table;
    text line;
} arff_row;

static plssvm_status refuse_value(const arff_row *row, int64_t column, text value,
                                  const char *fault) {
    char cause[192];
    snprintf(cause, sizeof cause, "the value %s", fault);
    return refuse_cell(row->source->monitor, row->table, column,
                       (place){row->source->line, text_quote(value)}, cause);
}

static plssvm_status read_cell(const arff_row *row, int64_t column, text value, double *cell) {
    const layout_column *declared = &row->table->layout->columns[column];
    int64_t word = MISSING_WORD;
    const bool missing = text_equals(value, "?");
    value = unquote(value);
    if (declared->type == TYPE_NOMINAL && !missing)
        word = names_find(&declared->values, value.begin, text_length(value));
    *cell = word_cell(word);
    if (word != MISSING_WORD || text_equals(value, "?"))
        return PLSSVM_OK;
    const char *fault = NULL;
    if (declared->type == TYPE_NOMINAL) {
        fault = "is not one of those in the header";
    } else if (declared->type == TYPE_STRING) {
        TRY(names_intern(row->source->monitor, &row->table->columns[column].words, value.begin,
                         text_length(value), &word));
        *cell = word_cell(word);
    } else {
        const char after = *value.end;
        *value.end = '\0';
        if (declared->type == TYPE_NUMERIC)
            fault = number_read(value.begin, value.end, row->c_locale, cell);
        else if (isnan(*cell = read_date(value.begin, declared->date_format, row->c_locale)))
            fault = "is not a date in the header's format";
        *value.end = after;
    }
    return fault ? refuse_value(row, column, value, fault) : PLSSVM_OK;
}

static plssvm_status add_value(const arff_row *row, int64_t column, char **cursor) {
    const layout_column *declared = &row->table->layout->columns[column];
    const bool stored = is_stored(row->table->layout, column);
    double cell;
    const char *end = declared->type == TYPE_NUMERIC ? number_read_plain(*cursor, &cell) : NULL;
    if (end && *end == ',') { /* the common case */
        *cursor = skip_blanks(*cursor + (end + 1 - *cursor));
    } else {
        const text value = next_value(cursor);
        if (stored)
            TRY(read_cell(row, column, value, &cell));
    }
    if (stored)
        cells_add(row->table, column, cell);
    return PLSSVM_OK;
}

static plssvm_status read_values(const arff_row *row) {
    const int64_t width = layout_width(row->table->layout);
    const bool sparse = *row->line.begin == '{';
    row->table->sparse |= sparse;
    char *cursor = skip_blanks(row->line.begin + sparse);
    for (int32_t column = 0; sparse ? *cursor != '}' : column < width; column++) {
        if (ends_line(*cursor))
            return refuse_token(row->source, row->line,
                                sparse ? "the row has no closing brace"
                                       : "the row has too few values");
        const text index = sparse ? next_value(&cursor) : row->line;
        const char *fault = sparse ? index_read(index, &column) : NULL;
        if (fault || column >= width) {
            char cause[192];
            snprintf(cause, sizeof cause, "the index %s",
                     fault ? fault : "is past the last attribute");
            return refuse_token(row->source, index, cause);
        }
        TRY(add_value(row, column, &cursor));
    }
    cursor = skip_blanks(cursor + sparse);
    return ends_line(*cursor)
               ? PLSSVM_OK
               : refuse_token(
                     row->source, (text){cursor, row->line.end},
                     "the row has more values than attributes, or a weight, which is not read");
}

plssvm_status arff_read_line(text_source *source, locale_t c_locale, cell_table *table) {
    char *first = skip_blanks(source->window.begin);
    const arff_row row = {source, c_locale, table, {first, first + strcspn(first, "\r\n")}};
    if (!ends_line(first[strspn(first, ", \t")])) {
        csr *cells = &table->cells;
        TRY(cells_begin_row(source->monitor, table, source->line, row.line.end - first));
        TRY(read_values(&row));
        const int64_t start = cells->starts[cells->rows];
        int64_t count = cells->starts[cells->rows + 1] - start;
        if (csr_tidy_row(cells->indices + start, cells->values + start, true, &count) >= 0)
            return refuse_token(source, row.line,
                                "an index comes twice in the row, with different values");
        cells->starts[++cells->rows] = start + count;
    }
    source->window.begin = row.line.end;
    text_source_skip(source);
    return PLSSVM_OK;
}
