/* Finds from the first records of a CSV file its separator, titles, header and columns. */
#ifndef PLSSVM_TABLE_CSV_HEAD_H
#define PLSSVM_TABLE_CSV_HEAD_H

#include "table/csv_sample.h"

/* Fills an empty layout, and steps to the first row. The source's window must be its first. */
plssvm_status csv_read_head(text_source *source, const plssvm_reader_options *options,
                            locale_t c_locale, table_layout *layout);

#endif
