/* Reads a table's rows into its cells. */
#ifndef PLSSVM_TABLE_CELL_READER_H
#define PLSSVM_TABLE_CELL_READER_H

#include "io/row_reader.h"
#include "table/csv.h"

/* Appends rows until the table reaches either part of the quota, or the source ends. Once the table
 * has a row, it also stops where a prompt source would wait. */
plssvm_status read_cells(text_source *source, struct csv_parser *parser, locale_t c_locale,
                         row_quota quota, cell_table *table);

/* The same for all the rows, on the context's threads. */
plssvm_status read_all_cells(plssvm_context *context, text_source *source,
                             struct csv_parser *parser, cell_table *table);

#endif
