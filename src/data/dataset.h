/* The inside of a data set. */
#ifndef PLSSVM_DATA_DATASET_H
#define PLSSVM_DATA_DATASET_H

#include "core/csr.h"
#include "data/schema.h"

#include <plssvm_c/dataset.h>

/* Arrays count as the first. */
typedef enum data_format { FORMAT_LIBSVM, FORMAT_CSV, FORMAT_ARFF } data_format;

struct plssvm_dataset {
    csr rows;
    int64_t features;  /* the largest index, even if its value was zero */
    int64_t shortest;  /* the same in the row of a file where it is least */
    double *labels;    /* or NULL; target after target */
    int64_t targets;   /* 0 counts as 1 */
    int64_t *groups;   /* or NULL */
    double *weights;   /* or NULL */
    bool lacks_labels; /* some rows do; those have the label 0 and the weight 0 */
    name_table names;  /* of the labels, if they were text */
    bool from_file;
    int64_t rows_before; /* in that file */
    char name[MESSAGE_SIZE / 2];
    /* Only training knows whether labels must name classes. For its message, this is where the
     * first label that cannot was found, and how it was spelled; or "". */
    char odd_label[128];

    /* A table keeps its cells, so that a model with another schema can read them its way. A data
     * set that is made from it has only the format. */
    data_format format;
    plssvm_schema *schema; /* by which the cells became the rows; or NULL */
    struct cell_table *cells;
    int64_t *kept_rows; /* each row's among the cells; NULL if none was left out */
    bool fills_cells;   /* an empty cell became a mean, or an empty column was left out */
    char *summary;
};

static inline int64_t target_count(const plssvm_dataset *dataset) {
    return larger(dataset->targets, 1);
}

static inline double label_at(const plssvm_dataset *dataset, int64_t row, int64_t target) {
    return dataset->labels[row + target * dataset->rows.rows];
}

static inline double row_weight(const plssvm_dataset *dataset, int64_t row) {
    return dataset->weights ? dataset->weights[row] : 1;
}

/* Fails, for a job that cannot take them, if the rows have several targets. */
plssvm_status refuse_targets(monitor *monitor, const plssvm_dataset *dataset, const char *job);

/* What messages call rows that came from arrays. */
#define ARRAY_DATASET_NAME "the data set"

/* A caller's arrays, as plssvm_dataset_from_csr() takes them. Dense rows have no `starts` or
 * `indices`. */
typedef struct array_rows {
    int64_t rows;
    int64_t columns;
    const int64_t *starts;
    const int32_t *indices;
    const double *values;
    int threads; /* that may copy them */
} array_rows;

/* Checks and copies the arrays. `labels` may be NULL. */
plssvm_status dataset_from_array(monitor *monitor, const array_rows *array, const double *labels,
                                 plssvm_dataset **result);

/* The same for one row, into a data set that has space for one row of `*capacity` non-zeros. It
 * allocates only if the row has more. */
plssvm_status dataset_set_row(monitor *monitor, const array_rows *array, plssvm_dataset *dataset,
                              int64_t *capacity);

/* Makes a data set like another, with copies of the labels and weights of the rows that `list`
 * names, or without a list, of all. It has no features yet. Free it after a failure too. */
plssvm_status dataset_like(monitor *monitor, const plssvm_dataset *source, const int64_t *list,
                           int64_t count, plssvm_dataset **dataset);

/* Gives such a data set the features of a row-major array. */
plssvm_status dataset_set_dense(monitor *monitor, plssvm_dataset *dataset, int64_t rows,
                                int64_t columns, const double *values);

/* The schema that a model of this data set keeps. The caller releases it. */
plssvm_status dataset_schema(monitor *monitor, const plssvm_dataset *dataset,
                             plssvm_schema **schema);

/* Keeps `odd_label` true of a label that was just set. */
void dataset_note_label(plssvm_dataset *dataset, int64_t row);

/* A row's number in messages: from 1 in a file, and from 0 in an array. */
static inline int64_t row_number(const plssvm_dataset *dataset, int64_t row) {
    return dataset->rows_before + row + dataset->from_file;
}

/* A feature's name in messages: by its index in a file, and by its column from 0 in an array. */
typedef struct feature_name {
    char letters[24];
} feature_name;

feature_name name_feature(const plssvm_dataset *dataset, int32_t index);

/* Model files hold classes as C ints. */
static inline bool is_class_label(double label) {
    return label >= INT32_MIN && label <= INT32_MAX && label == (int32_t)label;
}

#endif
