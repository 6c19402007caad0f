/* What the head of a table's file says of its columns, and which of them the caller has chosen. */
#ifndef PLSSVM_TABLE_LAYOUT_H
#define PLSSVM_TABLE_LAYOUT_H

#include "data/dataset.h"

typedef enum column_type {
    TYPE_ANY, /* CSV declares none */
    TYPE_NUMERIC,
    TYPE_DATE,
    TYPE_NOMINAL,
    TYPE_STRING,
} column_type;

typedef struct layout_column {
    column_type type;
    name_table values; /* of a nominal attribute */
    char *date_format; /* for strptime() */
    bool ignored;      /* by the caller, so its cells are not kept */
    bool chosen;       /* by the caller, as a label */
} layout_column;

enum { NO_LABEL = -1, LABEL_NOT_CHOSEN = -2 };

/* It does not change once the rows begin, so all the pieces of a file share it. */
typedef struct table_layout {
    data_format format;
    char separator;        /* of CSV */
    bool keeps_empty_rows; /* so that predictions stay in line with the rows */
    bool named;            /* otherwise the names are the columns' numbers */
    bool has_row_names;    /* the first column holds what R or pandas call the rows */
    name_table names;
    layout_column *columns;
    int64_t capacity;
    int64_t chosen_label; /* the caller's first, NO_LABEL or LABEL_NOT_CHOSEN */
    int64_t groups;       /* the column that names each row's group, or -1 */
    int64_t users;        /* accessed atomically */
    char file[MESSAGE_SIZE / 2];
} table_layout;

plssvm_status layout_create(monitor *monitor, data_format format, const char *file,
                            table_layout **layout);
table_layout *layout_retain(table_layout *layout);
void layout_release(table_layout *layout); /* accepts NULL */

static inline int64_t layout_width(const table_layout *layout) {
    return layout->names.count;
}

/* Appends a column. An empty name becomes its number, and a second "x" becomes "x (2)". */
plssvm_status layout_add(monitor *monitor, table_layout *layout, const char *name, size_t length);

/* Records the columns that the options name. */
plssvm_status layout_choose(monitor *monitor, table_layout *layout,
                            const plssvm_reader_options *options);

/* Whether a column holds neither features nor labels, whatever its cells are. */
static inline bool is_passed_over(const table_layout *layout, int64_t column) {
    return layout->columns[column].ignored || (column == 0 && layout->has_row_names) ||
           column == layout->groups;
}

static inline bool is_stored(const table_layout *layout, int64_t column) {
    return !is_passed_over(layout, column) || column == layout->groups;
}

/* The first label's column, or NO_LABEL, for training on this table. */
int64_t layout_training_label(const table_layout *layout);

/* Ends a message with the first few names. */
void append_names(monitor *monitor, const name_table *names);

#endif
