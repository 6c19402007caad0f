/* Reads a data file with options: whole, or a piece at a time, so that its size is no limit.
 *
 * A table (CSV, TSV or ARFF) has a schema, which says what features each column becomes. A reader
 * finds it from a whole file, for training, and the model keeps it. For prediction, give the reader
 * the model's. Pieces of a table without a schema may hold only numbers and labels. */
#ifndef PLSSVM_C_READER_H
#define PLSSVM_C_READER_H

#include <plssvm_c/base.h>

typedef struct plssvm_reader plssvm_reader;

typedef enum plssvm_label_kind {
    PLSSVM_LABELS_AUTO = 0, /* numbers; or text, if every label is a word */
    PLSSVM_LABELS_TEXT,
    PLSSVM_LABELS_QUANTITIES, /* for a regression: a table's 007 is then 7, and not a name */
} plssvm_label_kind;

typedef enum plssvm_header {
    PLSSVM_HEADER_AUTO = 0,
    PLSSVM_HEADER_ABSENT,
    PLSSVM_HEADER_PRESENT,
} plssvm_header;

/* What a table's columns stand for. In steps or pixels, an empty cell is 0 and not its column's
 * mean, and an empty column keeps its place. */
typedef enum plssvm_column_use {
    PLSSVM_COLUMNS_FEATURES = 0,
    PLSSVM_COLUMNS_CONSECUTIVE, /* a network's steps or pixels */
    PLSSVM_COLUMNS_OPEN_ENDED,  /* steps, of which a later table may have more or fewer */
} plssvm_column_use;

typedef struct plssvm_reader_options {
    uint64_t size;
    int64_t piece_rows;     /* a piece ends with the row that reaches either of these; */
    int64_t piece_nonzeros; /* 0 is no limit */
    plssvm_label_kind labels;
    int32_t reserved; /* must stay 0 */

    /* If this is 1, a piece also ends when a pipe or a terminal has no more rows ready, so that
     * each row can be answered as it arrives. It has no effect on gzipped data. */
    int64_t prompt;

    /* For tables. A column is given by its name, or its number from 1. The label may be "none", or
     * a list of several targets, which then keep the table's order. NULL is the schema's, or else
     * the last column; in ARFF, one named "class" comes first. */
    const char *label;
    const char *ignored; /* columns, separated by commas; or NULL */
    /* To follow, or NULL. Then no row is left out: one without a label gets the weight 0. */
    const plssvm_schema *schema;
    plssvm_header header; /* whether the first row of a CSV file holds the columns' names */
    /* If this is 1, a whole table does not keep its cells, and takes half the memory. Only the
     * models that are trained on it can then predict it. With a schema, rows whose cells are all
     * empty are then skipped. */
    int32_t for_training;
    const char *groups;        /* the column that says which rows are held out together; or NULL */
    plssvm_column_use columns; /* for a table that gets a schema of its own */
    int32_t reserved_too;      /* must stay 0 */
} plssvm_reader_options;

/* Writes `size` bytes of defaults. For bindings; C programs call plssvm_reader_defaults(). */
PLSSVM_API void plssvm_reader_options_init(plssvm_reader_options *options, size_t size);

static inline plssvm_reader_options plssvm_reader_defaults(void) {
    plssvm_reader_options options;
    plssvm_reader_options_init(&options, sizeof options);
    return options;
}

/* The file is as for plssvm_dataset_read(). `options` may be NULL. */
PLSSVM_API plssvm_status plssvm_reader_open(plssvm_context *context, const char *path,
                                            const plssvm_reader_options *options,
                                            plssvm_reader **reader);

/* The same for the bytes of a file, which must outlive the reader. */
PLSSVM_API plssvm_status plssvm_reader_open_bytes(plssvm_context *context, const void *bytes,
                                                  size_t size, const plssvm_reader_options *options,
                                                  plssvm_reader **reader);

/* Makes a data set of the next rows, or without limits of all; after the last, it succeeds with
 * NULL. Its features count the pieces so far, and a text label has one number in all of them.
 *
 * A file without rows is an error. The reader looks ahead, so a malformed line may fail a piece
 * before the one that holds it. Labels with commas fail only the last, if no value had a decimal
 * comma. After a failure the reader can only be freed. */
PLSSVM_API plssvm_status plssvm_reader_next(plssvm_context *context, plssvm_reader *reader,
                                            plssvm_dataset **dataset);

/* Whether the rows read so far spell out index 0, even with the value zero, which a data set does
 * not keep. Such a file counts its features from 0. */
PLSSVM_API bool plssvm_reader_met_index_zero(const plssvm_reader *reader);

PLSSVM_API void plssvm_reader_free(plssvm_reader *reader);

/* A table's schema, which the data set owns, to read more rows like it; otherwise NULL. */
PLSSVM_API const plssvm_schema *plssvm_dataset_schema(const plssvm_dataset *dataset);

/* How many columns a schema has; none if it is of a LIBSVM file or of arrays. */
PLSSVM_API int64_t plssvm_schema_columns(const plssvm_schema *schema);

/* The name of a column, counted from 0, or NULL past the last. Without a header, it is a number. */
PLSSVM_API const char *plssvm_schema_name(const plssvm_schema *schema, int64_t column);

/* The column of a label, counted from 0 among the targets; or -1. */
PLSSVM_API int64_t plssvm_schema_label(const plssvm_schema *schema, int64_t target);

/* How many features the column becomes. They follow those of the columns before it, from index 1.
 */
PLSSVM_API int64_t plssvm_schema_features(const plssvm_schema *schema, int64_t column);

#endif
