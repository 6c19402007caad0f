/* Parses lines of the form `number... index:value...`: the rows of data files and of models. */
#ifndef PLSSVM_IO_ROW_PARSER_H
#define PLSSVM_IO_ROW_PARSER_H

#include "io/row_table.h"

#include <locale.h>

typedef struct row_format {
    int64_t leading;  /* the numbers before the features: a label, or a vector's coefficients */
    bool is_data;     /* the label may be absent or a word, and a `qid:` may follow it */
    bool text_labels; /* every label counts as a word */
} row_format;

/* One thread's work: whole lines in, rows out. Its places count lines from the share's start, and
 * its words are not yet numbered: each is given by where it begins in the share. */
typedef struct row_parser {
    monitor *monitor;
    locale_t c_locale;
    row_format format;

    row_table table;
    const char *start;
    int64_t lines;
    place fault; /* the first malformed token, where parsing stopped */
    char cause[192];
} row_parser;

/* Replaces the parser's rows. Malformed text is no failure here: it sets `fault`. */
plssvm_status row_parser_run(row_parser *parser, text lines);

/* Steps past a `qid:` token, if that comes next. */
char *skip_query_id(char *cursor);

/* Returns NULL, or what is wrong with the index. */
const char *index_read(text digits, int32_t *index);

#endif
