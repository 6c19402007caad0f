#include "data/classes.h"

#include "core/vector.h"

#include <inttypes.h>
#include <stdlib.h>

/* An open-addressed table from labels to classes, never more than half full. */
enum { SLOT_BITS = 13, SLOTS = 1 << SLOT_BITS };
_Static_assert(SLOTS >= 2 * MAX_CLASSES, "the table of classes must stay sparse");

typedef struct class_table {
    int64_t count;
    int32_t labels[MAX_CLASSES];
    int64_t sizes[MAX_CLASSES];
    span *ranges[MAX_CLASSES];
    int32_t slots[SLOTS]; /* class + 1, or 0 */
} class_table;

static const char *regression_setting(const monitor *monitor) {
    return worded(monitor, "-s 3", "LSSVR");
}

static plssvm_status check_flags(monitor *monitor, const plssvm_dataset *dataset) {
    const int64_t rows = dataset->rows.rows;
    for (int64_t i = 0; i < rows * dataset->targets; i++)
        if (dataset->labels[i] != 0 && fabs(dataset->labels[i]) != 1)
            return FAIL(monitor, PLSSVM_ERROR_DATA,
                        "%s: row %" PRId64
                        " has the label %g, but each of several labels must be 1, "
                        "or else 0 or -1; regression is another task (%s)",
                        dataset->name, row_number(dataset, i % rows), dataset->labels[i],
                        regression_setting(monitor));
    return PLSSVM_OK;
}

plssvm_status check_labels(monitor *monitor, const plssvm_dataset *dataset, plssvm_task task) {
    if (!dataset->labels)
        return FAIL(monitor, PLSSVM_ERROR_DATA, "%s has no labels, and training needs them",
                    dataset->name);
    if (task == PLSSVM_TASK_REGRESSION && dataset->names.count > 0)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s: the labels are text, such as '%.40s', and regression needs numbers",
                    dataset->name, dataset->names.names[0]);
    if (task == PLSSVM_TASK_CLASSIFICATION && dataset->targets > 1)
        return check_flags(monitor, dataset);
    if (task == PLSSVM_TASK_CLASSIFICATION && dataset->odd_label[0])
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s: %s: a class label must be one whole number, of at most 32 bits; "
                    "regression is another task (%s)",
                    dataset->name, dataset->odd_label, regression_setting(monitor));
    bool lone_word = dataset->names.count > 2 && dataset->rows.starts[1] == 0;
    for (int64_t row = 1; lone_word && row < dataset->rows.rows; row++)
        lone_word = dataset->labels[row] != dataset->labels[0];
    if (lone_word)
        monitor_warn(monitor,
                     "%s: the first row, '%.40s', is a class of its own without features; if it is "
                     "a title, remove it",
                     dataset->name, plssvm_dataset_label_name(dataset, dataset->labels[0]));
    return PLSSVM_OK;
}

static bool is_kept(const double *weights, int64_t row) {
    return !weights || weights[row] > 0;
}

static int32_t *slot_of(class_table *table, int32_t label) {
    uint32_t slot = (uint32_t)label * 2654435761U >> (32 - SLOT_BITS);
    while (table->slots[slot] && table->labels[table->slots[slot] - 1] != label)
        slot = (slot + 1) % SLOTS;
    return &table->slots[slot];
}

static plssvm_status count_classes(monitor *monitor, const plssvm_dataset *dataset,
                                   const double *weights, class_table *table) {
    for (int64_t row = 0; row < dataset->rows.rows; row++) {
        if (!is_kept(weights, row))
            continue;
        const int32_t label = (int32_t)dataset->labels[row];
        int32_t *slot = slot_of(table, label);
        if (*slot == 0) {
            if (table->count == MAX_CLASSES)
                return FAIL(monitor, PLSSVM_ERROR_DATA,
                            "%s has more than the limit of %d classes; regression is another task "
                            "(%s)",
                            dataset->name, MAX_CLASSES, regression_setting(monitor));
            table->labels[table->count++] = label;
            *slot = (int32_t)table->count;
        }
        table->sizes[*slot - 1]++;
    }
    return PLSSVM_OK;
}

static void sort_by_class(const plssvm_dataset *dataset, const double *weights, bool ascending,
                          class_table *table, row_classes *classes) {
    const bool swap = table->count == 2 && table->labels[0] == -1 && table->labels[1] == 1;
    for (int64_t c = 0; c < table->count; c++)
        classes->labels[c] = table->labels[c ^ swap];
    if (ascending)
        qsort(classes->labels, (size_t)table->count, sizeof(double), compare_doubles);
    for (int64_t c = 0, first = 0; c < table->count; c++) {
        const int64_t found = *slot_of(table, (int32_t)classes->labels[c]) - 1;
        table->ranges[found] = &classes->ranges[c];
        classes->ranges[c].first = first;
        first += table->sizes[found];
    }
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        if (is_kept(weights, row)) {
            span *range = table->count
                              ? table->ranges[*slot_of(table, (int32_t)dataset->labels[row]) - 1]
                              : classes->ranges;
            classes->order[range->first + range->count++] = row;
            classes->rows++;
        }
}

plssvm_status sort_rows_by_class(pool *pool, const plssvm_dataset *dataset, const double *weights,
                                 plssvm_task task, bool ascending, row_classes *classes) {
    class_table *table = TAKE(pool, class_table, 1);
    TRY(pool->status);
    if (task == PLSSVM_TASK_CLASSIFICATION)
        TRY(count_classes(pool->monitor, dataset, weights, table));
    const int64_t ranges = larger(table->count, 1);
    *classes =
        (row_classes){table->count, TAKE(pool, double, table->count), ranges,
                      TAKE(pool, span, ranges), .order = TAKE(pool, int64_t, dataset->rows.rows)};
    TRY(pool->status);
    sort_by_class(dataset, weights, ascending, table, classes);
    return PLSSVM_OK;
}

plssvm_status name_classes(monitor *monitor, const plssvm_dataset *dataset,
                           const row_classes *classes, name_table *names) {
    for (int64_t c = 0; dataset->names.count > 0 && c < classes->count; c++) {
        const char *name = plssvm_dataset_label_name(dataset, classes->labels[c]);
        TRY(names_add(monitor, names, name, strlen(name)));
    }
    return PLSSVM_OK;
}

void warn_of_numbers_as_classes(monitor *monitor, const plssvm_dataset *dataset,
                                const row_classes *classes) {
    enum { MANY_CLASSES = 100, MANY_IN_A_TABLE = 10, NEARLY_EMPTY = 4 };
    int64_t small = 0;
    for (int64_t c = 0; c < classes->count; c++)
        small += classes->ranges[c].count <= NEARLY_EMPTY;
    /* A LIBSVM file was made for its task, so it takes more to doubt it. */
    const bool doubtful =
        dataset->format == FORMAT_LIBSVM
            ? classes->count >= MANY_CLASSES && 2 * small > classes->count
            : classes->count >= MANY_CLASSES ||
                  (classes->count >= MANY_IN_A_TABLE && 8 * small >= classes->count);
    if (doubtful && dataset->names.count == 0)
        monitor_warn(monitor,
                     "%s has %" PRId64 " classes, and %" PRId64 " have at most %d rows; if the "
                     "labels are quantities, train a regression (%s)",
                     dataset->name, classes->count, small, NEARLY_EMPTY,
                     regression_setting(monitor));
}
