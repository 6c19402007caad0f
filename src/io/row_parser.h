/* Parses lines of the form `number... index:value...`: the rows of data files and of models. */
#ifndef PLSSVM_IO_ROW_PARSER_H
#define PLSSVM_IO_ROW_PARSER_H

#include "core/csr.h"
#include "io/tokens.h"

#include <locale.h>

typedef struct row_format {
    int64_t leading; /* the numbers before the features: a label, or a vector's coefficients */
    bool is_data;    /* the label may be absent, and a `qid:` may follow it */
} row_format;

/* A token and its line, counted from 1; line 0 is nowhere. */
typedef struct place {
    int64_t line;
    quotation token;
} place;

/* Rows in arrays that grow. Start from {0}. */
typedef struct row_table {
    csr rows;
    double *leading;   /* row-major; an absent label is 0 */
    int64_t labelled;  /* rows that have their leading numbers */
    int64_t features;  /* the largest index */
    place unlabelled;  /* the first row without a label */
    place odd_label;   /* the first label that cannot name a class */
    int64_t last_line; /* of the last row */
    struct {
        int64_t starts, indices, values, leading;
    } capacity;
} row_table;

/* Makes room for that many rows and entries in all. */
plssvm_status row_table_reserve(monitor *monitor, row_table *table, int64_t leading, int64_t rows,
                                int64_t entries);
void row_table_free(row_table *table);

/* One thread's work: whole lines in, rows out. Its places count lines from the piece's start. */
typedef struct row_parser {
    monitor *monitor;
    locale_t c_locale;
    row_format format;

    row_table table;
    int64_t lines;
    place fault; /* the first malformed token, where parsing stopped */
    char cause[192];
} row_parser;

/* Replaces the parser's rows. Malformed text is no failure here: it sets `fault`. */
plssvm_status row_parser_run(row_parser *parser, text lines);

#endif
