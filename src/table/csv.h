/* The records of CSV, TSV and their like, which libcsv splits. */
#ifndef PLSSVM_TABLE_CSV_H
#define PLSSVM_TABLE_CSV_H

#include "table/cells.h"

#include <csv.h>

/* Free the parser with csv_free(). */
plssvm_status csv_start(monitor *monitor, char separator, struct csv_parser *parser);

/* What libcsv gives a callback, without the blanks at its ends. */
text csv_field(void *bytes, size_t length);

/* Fails if a cell of several lines has a quote in this one that is not doubled, since libcsv would
 * take the next rows for more of the cell. `*quoted` says whether a cell is open, before the line
 * and after it. The message gives `number` as the line's. */
plssvm_status csv_check_quotes(const text_source *source, const char *line, int64_t number,
                               char separator, bool *quoted);

/* Adds the source's next record, which may take several lines. One whose cells are all empty is
 * skipped, unless the layout keeps those. */
plssvm_status csv_read_record(text_source *source, struct csv_parser *parser, locale_t c_locale,
                              cell_table *table);

#endif
