#include "table/csv.h"

#include <inttypes.h>
#include <stdlib.h>

plssvm_status csv_start(monitor *monitor, char separator, struct csv_parser *parser) {
    enum { GROWTH_BYTES = 1 << 18 };
    if (csv_init(parser, CSV_APPEND_NULL) != 0)
        return OUT_OF_MEMORY(monitor, sizeof *parser);
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_blk_size(parser, GROWTH_BYTES);
    csv_set_realloc_func(parser, realloc);
    csv_set_free_func(parser, free);
    return PLSSVM_OK;
}

/* A semicolon is a blank between tokens, but not in a cell. */
static size_t blank_in_cell(const char *cursor) {
    return (unsigned char)(*cursor - '!') <= '~' - '!' ? 0 : blank_length(cursor);
}

text csv_field(void *bytes, size_t length) {
    enum { WIDEST_BLANK = 3 };
    text field = {bytes, (char *)bytes + length};
    for (size_t blank; field.begin < field.end && (blank = blank_in_cell(field.begin)) > 0;)
        field.begin += blank;
    for (size_t blank = 1; blank <= WIDEST_BLANK && blank <= text_length(field) &&
                           (unsigned char)(field.end[-1] - '!') > '~' - '!';
         blank++)
        if (blank_in_cell(field.end - blank) == blank) {
            field.end -= blank;
            blank = 0;
        }
    return field;
}

typedef struct record {
    monitor *monitor;
    locale_t c_locale;
    cell_table *table;
    int64_t fields;
    int64_t extent; /* the fields up to the last that is not empty */
    bool ended;
} record;

static void take_field(void *bytes, size_t length, void *shared) {
    record *row = shared;
    const table_layout *layout = row->table->layout;
    const text field = csv_field(bytes, length);
    const int64_t column = row->fields++;
    row->extent = text_is_empty(field) ? row->extent : row->fields;
    if (column < layout_width(layout) && is_stored(layout, column))
        cells_add_text(row->monitor, row->table, column, field, row->c_locale);
}

static void end_record(int terminator, void *shared) {
    (void)terminator;
    ((record *)shared)->ended = true;
}

/* Whether a quote that is not doubled is the last thing in its cell. */
static bool closes_cell(const char *quote, char separator) {
    const char *next = quote + 1;
    while (*next != separator && (*next == ' ' || *next == '\t'))
        next++;
    return *next == separator || is_line_end(*next);
}

plssvm_status csv_check_quotes(const text_source *source, const char *line, int64_t number,
                               char separator, bool *quoted) {
    bool continued = *quoted; /* the cell began on an earlier line */
    bool at_start = !continued;
    bool stray = false;
    for (; *line && !is_line_end(*line) && !(stray && continued); line++)
        if (!*quoted) {
            *quoted = at_start && *line == '"';
            at_start = *line == separator || (at_start && (*line == ' ' || *line == '\t'));
        } else if (*line == '"' && line[1] == '"') {
            line++;
        } else if (*line == '"') {
            *quoted = stray = !closes_cell(line, separator);
            continued &= *quoted;
        }
    return stray
               ? FAIL(source->monitor, PLSSVM_ERROR_DATA,
                      "%s: line %" PRId64 ": a cell that begins with a quote has a stray one, and "
                      "runs on into other lines; quote the whole cell, and double the quotes in it",
                      source->name, number)
               : PLSSVM_OK;
}

static plssvm_status split_lines(text_source *source, struct csv_parser *parser, record *row) {
    const int64_t first_line = source->line;
    for (int64_t bytes = 0;;) {
        char *begin = source->window.begin;
        const size_t length = strcspn(begin, "\r\n");
        source->window.begin += length;
        text_source_skip(source);
        const size_t whole = (size_t)(source->window.begin - begin);
        if (csv_parse(parser, begin, whole, take_field, end_record, row) != whole)
            return OUT_OF_MEMORY(source->monitor, csv_get_buffer_size(parser));
        TRY(monitor_status(source->monitor));
        if (!row->ended || bytes > 0)
            TRY(csv_check_quotes(source, begin, first_line, row->table->layout->separator,
                                 &(bool){bytes > 0}));
        /* libcsv ends no record at a blank line. */
        if (row->ended || (bytes == 0 && !memchr(begin, '"', length)))
            return PLSSVM_OK;
        bytes += (int64_t)whole;
        TRY(text_source_fill(source));
        if (text_is_empty(source->window) || bytes > MAX_LINE_BYTES)
            return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                        "%s: line %" PRId64 ": a cell begins with a quote that is never closed",
                        source->name, first_line);
    }
}

plssvm_status csv_read_record(text_source *source, struct csv_parser *parser, locale_t c_locale,
                              cell_table *table) {
    const int64_t width = layout_width(table->layout);
    const int64_t line = source->line;
    record row = {source->monitor, c_locale, .table = table};
    TRY(cells_begin_row(source->monitor, table, line, width));
    TRY(split_lines(source, parser, &row));
    if (row.extent > 0 && (row.fields < width || row.extent > width)) {
        const int64_t cells = row.fields < width ? row.fields : row.extent;
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s: line %" PRId64 " has %" PRId64 " cell%s, and the table has %" PRId64
                    " columns%s",
                    source->name, line, cells, cells == 1 ? "" : "s", width,
                    cells > width ? "; a cell that holds the separator needs quotes" : "");
    }
    const bool keeps_empty = table->layout->keeps_empty_rows;
    if (keeps_empty && width == 1 && row.fields == 0) /* a blank line is then an empty cell */
        take_field((char[]){""}, 0, &row);
    table->cells.rows += row.extent > 0 || (keeps_empty && row.fields >= width);
    return PLSSVM_OK;
}
