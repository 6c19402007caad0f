/* The cells of a table, before anything is decided about its columns.
 *
 * A cell is a double: a number as itself, and anything else as a NaN that holds the number of its
 * text among its column's words. A cell that is not stored is 0, or a nominal attribute's first
 * value, as in a sparse ARFF row. */
#ifndef PLSSVM_TABLE_CELLS_H
#define PLSSVM_TABLE_CELLS_H

#include "core/memory.h"
#include "table/layout.h"
#include "table/spelling.h"

#include <math.h>

enum { MISSING_WORD = -1 };

static inline double word_cell(int64_t word) {
    const uint64_t bits = UINT64_C(0x7ff8) << 48 | (uint64_t)(word + 1);
    double cell;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

static inline int64_t word_of(double cell) {
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return (int64_t)(uint32_t)bits - 1;
}

/* Which decimal marks have been seen where they can be nothing else. */
typedef struct decimal_marks {
    bool point;
    bool comma;
} decimal_marks;

typedef struct cell_column {
    name_table words;
    int64_t target; /* which label it holds, from 1; or 0 */
    bool verbatim;  /* its numbers are kept as words too */
    decimal_marks marks;
    place doubtful_point; /* the first number such as 1.234 */
} cell_column;

typedef struct cell_table {
    table_layout *layout;
    csr cells;      /* an index is a column, from 0 */
    int64_t *lines; /* where each row begins in the file */
    cell_column *columns;
    decimal_marks marks; /* of all columns, and of the file's earlier pieces */
    bool sparse;         /* the file's rows leave zeros out */
    int64_t label;       /* the first such column, or NO_LABEL */
    int64_t targets;
    struct {
        int64_t starts, indices, values, lines;
    } capacity;
} cell_table;

/* Free the table after a failure too. */
plssvm_status cells_create(monitor *monitor, table_layout *layout, cell_table **table);
void cells_free(cell_table *table); /* accepts NULL */

static inline int64_t cells_stored(const cell_table *table) {
    return table->cells.rows > 0 ? csr_nonzeros(&table->cells) : 0;
}

/* Makes space for so many rows and cells in all. */
plssvm_status cells_reserve(monitor *monitor, cell_table *table, int64_t rows, int64_t entries);

/* Makes space for a row of so many cells. It counts only once `cells.rows` is raised. */
plssvm_status cells_begin_row(monitor *monitor, cell_table *table, int64_t line, int64_t cells);

/* Adds to the row that was begun. */
static inline void cells_add(cell_table *table, int64_t column, double cell) {
    csr *cells = &table->cells;
    const int64_t entry = cells->starts[cells->rows + 1]++;
    cells->indices[entry] = (int32_t)column;
    cells->values[entry] = cell;
}

/* Adds a cell of CSV, which must be followed by a byte that is no part of a number. */
plssvm_status cells_add_text(monitor *monitor, cell_table *table, int64_t column, text cell,
                             locale_t c_locale);

static inline double absent_cell(const cell_table *table, int64_t column) {
    return table->layout->columns[column].type == TYPE_NOMINAL ? word_cell(0) : 0;
}

static inline double cell_at(const cell_table *table, int64_t row, int64_t column) {
    const double cell = csr_entry(&table->cells, row, (int32_t)column);
    return cell != 0 ? cell : absent_cell(table, column);
}

/* Fails with the file, the line, the column, the cell's text and the cause. */
plssvm_status refuse_cell(monitor *monitor, const cell_table *table, int64_t column, place cell,
                          const char *cause);

/* Where a cell that is no number is, and its text. */
place place_of_word(const cell_table *table, int64_t row, int64_t column);

/* Some of a table's rows. */
typedef struct row_list {
    const int64_t *rows; /* NULL for the first `count` */
    int64_t count;
} row_list;

static inline int64_t listed_row(row_list list, int64_t position) {
    return list.rows ? list.rows[position] : position;
}

#endif
