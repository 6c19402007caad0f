/* Turns a table's cells into features. */
#ifndef PLSSVM_TABLE_ENCODE_H
#define PLSSVM_TABLE_ENCODE_H

#include "table/matching.h"
#include "table/words.h"

/* Makes the features of the listed rows. Unless `*warned`, it warns of a category that the schema
 * lacks, and sets that. Free the features after a failure too. */
plssvm_status encode_cells(monitor *monitor, locale_t c_locale, const cell_table *table,
                           row_list rows, const column_match *match, bool *warned, csr *features);

/* The same for a table's own schema, in the memory of its cells if they fit. The table keeps only
 * its count of rows. */
plssvm_status encode_cells_in_place(monitor *monitor, locale_t c_locale, cell_table *table,
                                    row_list rows, const column_match *match, csr *features);

#endif
