/* A text file, plain or gzipped, as a sequence of windows that each hold whole lines. */
#ifndef PLSSVM_IO_TEXT_SOURCE_H
#define PLSSVM_IO_TEXT_SOURCE_H

#include "io/byte_source.h"

/* The longest header line that we write is the rho of 4,096 classes, of at most 220 MB. */
enum { MAX_LINE_BYTES = 256 << 20 };

/* Bytes [begin, end) of a window. */
typedef struct text {
    char *begin;
    char *end;
} text;

typedef struct text_source {
    monitor *monitor;
    const char *name; /* for messages */
    text window;      /* what is still unread; it ends in a line end, and readers may write to it */
    int64_t line;     /* the number of the window's first line */
    bool unterminated;    /* the file's last line had no line end, and was given one */
    int64_t longest_line; /* in bytes; a reader may raise it */

    /* If this is set, the text seems to end before a line that begins so, and is then `stopped`. */
    const char *stop_at;
    bool stopped;

    byte_source file;
    char *buffer;
    int64_t capacity;
    int64_t filled;
} text_source;

/* "-" is standard input. Close the source after a failure too. */
plssvm_status text_source_open(monitor *monitor, const char *path, int64_t window_size,
                               text_source *source);

/* The same for bytes in memory, which must outlive the source. */
plssvm_status text_source_open_memory(monitor *monitor, const char *name, const void *bytes,
                                      int64_t size, int64_t window_size, text_source *source);
void text_source_close(text_source *source);

/* Reads on if the window is empty. A window that is still empty marks the end of the file. */
plssvm_status text_source_fill(text_source *source);

/* The same, but the window also stays empty if a prompt source has no whole line ready. */
plssvm_status text_source_fill_ready(text_source *source);

/* Goes on from the line at which the source stopped. */
void text_source_resume(text_source *source);

/* The window's first line, without its end; and the step past that line. */
text text_source_peek(const text_source *source);
void text_source_skip(text_source *source);

static inline bool is_line_end(char character) {
    return character == '\n' || character == '\r';
}

/* The start of the next line. Lines end in LF, CR LF or CR, and one ends before `end`. */
static inline char *next_line(char *cursor, const char *end) {
    while (!is_line_end(*cursor))
        cursor++;
    return cursor + 1 + (cursor[0] == '\r' && cursor + 1 < end && cursor[1] == '\n');
}

#endif
