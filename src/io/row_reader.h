/* Reads the rows of a text source in parallel. */
#ifndef PLSSVM_IO_ROW_READER_H
#define PLSSVM_IO_ROW_READER_H

#include "core/context.h"
#include "io/row_parser.h"

/* Opens a source whose windows suit the context's threads, and starts the reading phase. */
plssvm_status row_reader_open(plssvm_context *context, const char *path, text_source *source);

/* Appends all that is left of the source to the table. Where the text is cut into pieces changes
 * nothing: a failure is always that of the file's first malformed line. */
plssvm_status row_reader_read(plssvm_context *context, text_source *source, row_format format,
                              row_table *table);

/* Fails with file, line, token and cause. */
plssvm_status refuse_at(const text_source *source, const place *place, const char *cause);

#endif
