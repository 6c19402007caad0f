/* Reads the rows of a text source in parallel. */
#ifndef PLSSVM_IO_ROW_READER_H
#define PLSSVM_IO_ROW_READER_H

#include "context/context.h"
#include "io/row_parser.h"

/* Opens a source whose windows suit the context's threads, and starts the reading phase. */
plssvm_status row_reader_open(plssvm_context *context, const char *path, text_source *source);
plssvm_status row_reader_open_memory(plssvm_context *context, const char *name, const void *bytes,
                                     int64_t size, text_source *source);

/* Lets a GPU start in the background if a file has so many bytes that its job will repay that. */
void expect_work_if_large(plssvm_context *context, int64_t bytes);

/* Cuts a window into `count` shares of whole lines: where the one that has this beginning ends. */
static inline char *end_of_share(text window, char *begin, int index, int count) {
    char *even_cut = window.begin + (window.end - window.begin) * (index + 1) / count;
    return even_cut > begin ? next_line(even_cut - 1, window.end) : begin;
}

typedef struct row_quota {
    int64_t rows;
    int64_t nonzeros;
} row_quota;

#define ALL_ROWS ((row_quota){INT64_MAX, INT64_MAX})

/* Appends rows until the table reaches either part of the quota, or the source ends. Once the table
 * has a row, it also stops where a prompt source would wait. However the text is divided among the
 * threads, a failure names the file's first malformed line. */
plssvm_status row_reader_read(plssvm_context *context, text_source *source, row_format format,
                              row_quota quota, row_table *table);

#endif
