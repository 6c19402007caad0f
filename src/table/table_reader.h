/* Data sets from a table's file, whole or in pieces. */
#ifndef PLSSVM_TABLE_TABLE_READER_H
#define PLSSVM_TABLE_TABLE_READER_H

#include "context/context.h"
#include "io/row_reader.h"
#include "table/csv.h"
#include "table/labels.h"
#include "table/matching.h"

/* Start from {0}, and free it after a failure too. */
typedef struct table_reader {
    table_layout *layout;
    struct csv_parser parser;
    label_reading labels;
    bool infers;           /* the file is one piece, which gets a schema of its own */
    plssvm_schema *schema; /* otherwise this is followed; it may be NULL */
    bool for_training;
    plssvm_column_use use;
    column_match match;
    decimal_marks marks;
    int64_t handed_out;
    bool warned; /* of a category that the schema lacks */
    pool pool;
} table_reader;

/* Reads on to the first row of a source that is in this format. */
plssvm_status table_reader_start(plssvm_context *context, text_source *source, data_format format,
                                 const plssvm_reader_options *options, table_reader *reader);

/* As plssvm_reader_next(). Free the data set after a failure too. */
plssvm_status table_reader_next(plssvm_context *context, text_source *source, row_quota quota,
                                table_reader *reader, plssvm_dataset **dataset);

void table_reader_free(table_reader *reader);

#endif
