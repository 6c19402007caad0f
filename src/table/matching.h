/* Finds a schema's columns in a table: by their names, or where either has none, by their order. */
#ifndef PLSSVM_TABLE_MATCHING_H
#define PLSSVM_TABLE_MATCHING_H

#include "core/memory.h"
#include "table/layout.h"

/* Where a column's cells go. Its role is to be ignored if they go nowhere. */
typedef struct column_match {
    schema_column *targets; /* by column of the table. Their categories are the schema's own, and a
 label's `first_feature` is its number from 1 */
    int64_t label;          /* the table's column of the first, or NO_LABEL */
    int64_t labels;
    int64_t features;
} column_match;

/* Starts a match with only the labels that training would take. It lives in the pool. */
plssvm_status match_training_labels(pool *pool, const table_layout *layout, column_match *match);

/* If the schema is NULL or has no columns, all but the label are numbers, and features 1, 2, ...
 * The match lives in the pool. */
plssvm_status match_columns(pool *pool, const table_layout *layout, const plssvm_schema *schema,
                            column_match *match);

#endif
