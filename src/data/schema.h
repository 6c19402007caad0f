/* Which of a table's columns become which features. Training finds this, and its model keeps it. */
#ifndef PLSSVM_DATA_SCHEMA_H
#define PLSSVM_DATA_SCHEMA_H

#include "core/names.h"

#include <plssvm_c/reader.h>

typedef enum column_role {
    ROLE_IGNORED,
    ROLE_LABEL,
    ROLE_NUMBER,   /* one feature */
    ROLE_CATEGORY, /* an indicator for each category */
    ROLE_CONTRAST, /* the same but for the first, so that sparse rows stay sparse */
    ROLES
} column_role;

/* How a column of numbers was written in training. It settles cells such as 1,234 and 01/02/2024
 * where a new file does not. */
typedef enum notation_flag {
    NOTATION_POINT = 1, /* the decimal mark */
    NOTATION_COMMA = 2,
    NOTATION_SEMICOLONS = 4, /* between the cells */
    NOTATION_DAY_FIRST = 8,
    NOTATION_MONTH_FIRST = 16,
} notation_flag;

typedef struct schema_column {
    column_role role;
    double fill;           /* the number for an empty cell; NaN if that is an error */
    name_table categories; /* "" is that of empty cells */
    int64_t first_feature; /* its index */
    unsigned notation;     /* any of its flags */
} schema_column;

/* Once it is complete it never changes, so data sets and models share it. A schema without columns
 * stands for rows that came as features, and has only their number. */
struct plssvm_schema {
    name_table names;
    bool named;      /* otherwise the names are the columns' numbers */
    bool open_ended; /* its features are steps, of which a table may have any number */
    schema_column *columns;
    int64_t capacity;
    int64_t features;
    int64_t users; /* accessed atomically */
};

/* Makes a schema without columns. Release it after a failure too. */
plssvm_status schema_create(monitor *monitor, int64_t features, plssvm_schema **schema);

/* Appends a column with a new name, whose role is to be ignored. */
plssvm_status schema_add(monitor *monitor, plssvm_schema *schema, const char *name, size_t length);

/* Numbers the features, in the order of the columns. */
plssvm_status schema_complete(monitor *monitor, plssvm_schema *schema);

/* These accept NULL. */
plssvm_schema *schema_retain(const plssvm_schema *schema);
void schema_release(plssvm_schema *schema);

static inline int64_t schema_width(const plssvm_schema *schema) {
    return schema ? schema->names.count : 0;
}

static inline bool gives_features(const schema_column *column) {
    return column->role >= ROLE_NUMBER;
}

static inline int64_t feature_count(const schema_column *column) {
    return column->role > ROLE_NUMBER ? column->categories.count - (column->role == ROLE_CONTRAST)
                                      : column->role == ROLE_NUMBER;
}

/* How many columns have this role. */
int64_t schema_count(const plssvm_schema *schema, column_role role);

static inline int64_t schema_category_columns(const plssvm_schema *schema) {
    return schema_count(schema, ROLE_CATEGORY) + schema_count(schema, ROLE_CONTRAST);
}

static inline int64_t schema_feature_columns(const plssvm_schema *schema) {
    return schema_count(schema, ROLE_NUMBER) + schema_category_columns(schema);
}

/* The column that a feature comes from, or -1. */
int64_t schema_column_of(const plssvm_schema *schema, int64_t index);

#endif
