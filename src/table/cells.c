#include "table/cells.h"

#include "io/name_token.h"
#include "io/number.h"

#include <inttypes.h>
#include <stdlib.h>

plssvm_status cells_create(monitor *monitor, table_layout *layout, cell_table **result) {
    cell_table *table = *result = calloc(1, sizeof *table);
    if (!table)
        return OUT_OF_MEMORY(monitor, sizeof *table);
    table->layout = layout_retain(layout);
    table->columns = calloc((size_t)layout_width(layout) + 1, sizeof *table->columns);
    if (!table->columns)
        return OUT_OF_MEMORY(monitor, layout_width(layout) * (int64_t)sizeof *table->columns);
    for (int64_t column = 0; column < layout_width(layout); column++)
        TRY(names_copy(monitor, &layout->columns[column].values, &table->columns[column].words));
    return PLSSVM_OK;
}

void cells_free(cell_table *table) {
    if (!table)
        return;
    for (int64_t column = 0; table->columns && column < layout_width(table->layout); column++)
        names_free(&table->columns[column].words);
    free(table->columns);
    csr_free(&table->cells);
    free(table->lines);
    layout_release(table->layout);
    free(table);
}

plssvm_status cells_reserve(monitor *monitor, cell_table *table, int64_t rows, int64_t entries) {
    csr *cells = &table->cells;
    TRY(memory_reserve(monitor, &cells->starts, &table->capacity.starts, rows + 1,
                       sizeof(int64_t)));
    cells->starts[0] = 0;
    TRY(memory_reserve(monitor, &table->lines, &table->capacity.lines, rows, sizeof(int64_t)));
    TRY(memory_reserve(monitor, &cells->indices, &table->capacity.indices, entries,
                       sizeof(int32_t)));
    return memory_reserve(monitor, &cells->values, &table->capacity.values, entries,
                          sizeof(double));
}

plssvm_status cells_begin_row(monitor *monitor, cell_table *table, int64_t line, int64_t count) {
    csr *cells = &table->cells;
    TRY(cells_reserve(monitor, table, cells->rows + 1, cells_stored(table) + count));
    cells->starts[cells->rows + 1] = cells->starts[cells->rows];
    table->lines[cells->rows] = line;
    return PLSSVM_OK;
}

static void note_form(cell_table *table, cell_column *column, number_form form, text cell) {
    if (form == FORM_POINT)
        table->marks.point = column->marks.point = true;
    if (form == FORM_COMMA)
        table->marks.comma = column->marks.comma = true;
    if (form == FORM_POINT_OR_THOUSANDS && column->doubtful_point.line == 0)
        column->doubtful_point = (place){table->lines[table->cells.rows], text_quote(cell)};
}

/* The common case in a column that is known to have decimal commas. */
static bool read_with_comma(text cell, double *value) {
    char *comma = memchr(cell.begin, ',', text_length(cell));
    if (!comma)
        return false;
    *comma = '.';
    const bool plain = number_read_plain(cell.begin, value) == cell.end;
    *comma = ',';
    return plain;
}

plssvm_status cells_add_text(monitor *monitor, cell_table *table, int64_t index, text cell,
                             locale_t c_locale) {
    cell_column *column = &table->columns[index];
    double value = 0;
    number_form form;
    if (number_read_plain(cell.begin, &value) == cell.end)
        form = column->marks.point ? FORM_WHOLE : plain_form(cell);
    else if (column->marks.comma && !column->marks.point && read_with_comma(cell, &value))
        form = FORM_COMMA;
    else
        form = spell_number(cell, c_locale, &value);
    note_form(table, column, form, cell);
    if (form >= FORM_WHOLE && form != FORM_COMMA_OR_THOUSANDS && !column->verbatim &&
        !has_spare_zero(cell)) {
        if (value != 0)
            cells_add(table, index, value);
        return PLSSVM_OK;
    }
    int64_t word = MISSING_WORD;
    if (!spells_missing(cell))
        TRY(names_intern(monitor, &column->words, cell.begin, text_length(cell), &word));
    cells_add(table, index, word_cell(word));
    return PLSSVM_OK;
}

plssvm_status refuse_cell(monitor *monitor, const cell_table *table, int64_t column, place cell,
                          const char *cause) {
    const table_layout *layout = table->layout;
    return FAIL(monitor, PLSSVM_ERROR_DATA, "%s: line %" PRId64 ", column '%s': '%s': %s",
                layout->file, cell.line, name_quote(layout->names.names[column]).letters,
                cell.token.letters, cause);
}

place place_of_word(const cell_table *table, int64_t row, int64_t column) {
    const int64_t word = word_of(cell_at(table, row, column));
    return (place){
        table->lines[row],
        name_quote(word == MISSING_WORD ? "" : table->columns[column].words.names[word])};
}
