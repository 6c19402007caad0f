/* Writes many lines in parallel: threads print shares of them, which are written in order. */
#ifndef PLSSVM_IO_LINE_WRITER_H
#define PLSSVM_IO_LINE_WRITER_H

#include "context/context.h"
#include "io/number.h"
#include "io/output.h"

/* Enough bytes for a number, its index and their separators. */
enum { ENTRY_SIZE = NUMBER_SIZE + sizeof "2147483647: " };

typedef struct line_source {
    const void *content;
    int64_t lines;
    int64_t (*most_bytes)(const void *content, int64_t line);
    char *(*print)(const void *content, int64_t line, char *text,
                   locale_t c_locale); /* returns where the text ends */
} line_source;

plssvm_status write_lines(plssvm_context *context, const line_source *source,
                          plssvm_output *output);

/* Starts the writing phase, and writes the lines of a head, and then those of a body. */
plssvm_status write_file(plssvm_context *context, const line_source *head, const line_source *body,
                         plssvm_output *output);

typedef plssvm_status file_writer(plssvm_context *context, const void *content,
                                  plssvm_output *output);

/* Replaces a file atomically by what `write` makes of the content. */
plssvm_status save_file(plssvm_context *context, file_writer *write, const void *content,
                        const char *path);

/* The same into memory, which the caller frees. */
plssvm_status save_bytes(plssvm_context *context, file_writer *write, const void *content,
                         char **bytes, size_t *size);

#endif
