/* The first records of a file that may be a table, as text, split at the separator that fits best.
 */
#ifndef PLSSVM_TABLE_CSV_SAMPLE_H
#define PLSSVM_TABLE_CSV_SAMPLE_H

#include "table/csv.h"

typedef struct sampled_record {
    int64_t first; /* of the sample's fields */
    int64_t fields;
    int64_t filled; /* of those */
    int64_t extent; /* the fields up to the last that is filled */
    int64_t lines_before;
    int64_t lines; /* up to its end */
    bool begins_quoted;
} sampled_record;

enum { SAMPLED_RECORDS = 200 };

/* It has no record whose cells are all empty. */
typedef struct csv_sample {
    char separator;
    int64_t count;
    sampled_record records[SAMPLED_RECORDS];
    int64_t usual_fields; /* the most common number of them in a record */
    int64_t usual_count;  /* the records that have so many */

    char *text;
    int64_t text_size;
    int64_t *offsets; /* in the text, by field */
    int64_t field_count;
    int64_t capacities[2];
} csv_sample;

/* What the caller knows before the file is read. */
typedef struct table_hints {
    bool expected;   /* an option or a model speaks of columns */
    bool one_column; /* only then does a table need no separator */
} table_hints;

/* Whether these lines are those of a table, and not of a LIBSVM or ARFF file. */
bool looks_like_table(text lines, table_hints hints, locale_t c_locale);

/* Fills a sample that starts from {0}. Free it after a failure too. */
plssvm_status csv_sample_take(monitor *monitor, text lines, csv_sample *sample);
void csv_sample_free(csv_sample *sample);

/* It is empty past the record's end. */
static inline const char *sampled_field(const csv_sample *sample, int64_t record, int64_t column) {
    const sampled_record *at = &sample->records[record];
    return column >= 0 && column < at->fields ? sample->text + sample->offsets[at->first + column]
                                              : "";
}

#endif
