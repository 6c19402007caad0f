/* The labels and the groups of a table's rows. */
#ifndef PLSSVM_TABLE_LABELS_H
#define PLSSVM_TABLE_LABELS_H

#include "table/words.h"

/* What the pieces of one file share. Free `names`. */
typedef struct label_reading {
    plssvm_label_kind kind;
    bool drops_rows;  /* a row without a label is left out, and does not get the weight 0 */
    bool only_scored; /* the labels are not learned, so one that is no number counts as missing */
    bool warned;      /* of that */
    name_table names;
    locale_t c_locale;
} label_reading;

/* Gives a data set that has its cells its labels, with their names and weights, and its count of
 * rows. If no row has a label, it keeps them all, and has none. */
plssvm_status read_labels(monitor *monitor, label_reading *reading, plssvm_dataset *dataset);

/* After that, its groups, from the layout's column of those. An empty cell is a group of its own.
 */
plssvm_status read_groups(monitor *monitor, locale_t c_locale, plssvm_dataset *dataset);

static inline row_list rows_of_table(const plssvm_dataset *dataset) {
    return (row_list){dataset->kept_rows, dataset->rows.rows};
}

#endif
