#include "svm/classes.h"

#include <stdlib.h>

/* An open-addressed table from labels to classes, never more than half full. */
enum { SLOT_BITS = 13, SLOTS = 1 << SLOT_BITS };
_Static_assert(SLOTS >= 2 * MAX_CLASSES, "the table of classes must stay sparse");

typedef struct class_table {
    int64_t count;
    int32_t labels[MAX_CLASSES];
    int64_t sizes[MAX_CLASSES];
    int32_t slots[SLOTS]; /* class + 1, or 0 */
} class_table;

static int32_t *slot_of(class_table *table, int32_t label) {
    uint32_t slot = (uint32_t)label * 2654435761U >> (32 - SLOT_BITS);
    while (table->slots[slot] && table->labels[table->slots[slot] - 1] != label)
        slot = (slot + 1) % SLOTS;
    return &table->slots[slot];
}

static bool takes_part(const plssvm_dataset *dataset, int64_t row) {
    return !dataset->weights || dataset->weights[row] > 0;
}

static plssvm_status count_classes(monitor *monitor, const plssvm_dataset *dataset,
                                   class_table *table) {
    if (dataset->odd_label[0])
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s: %s: a class label must be one whole number, of at most 32 bits; "
                    "regression is another task (svm-train -s 3)",
                    dataset->name, dataset->odd_label);
    for (int64_t row = 0; row < dataset->rows.rows; row++) {
        if (!takes_part(dataset, row))
            continue;
        const int32_t label = (int32_t)dataset->labels[row];
        int32_t *slot = slot_of(table, label);
        if (*slot == 0) {
            if (table->count == MAX_CLASSES)
                return FAIL(monitor, PLSSVM_ERROR_DATA,
                            "%s has more than the limit of %d classes; regression is another task "
                            "(svm-train -s 3)",
                            dataset->name, MAX_CLASSES);
            table->labels[table->count++] = label;
            *slot = (int32_t)table->count;
        }
        table->sizes[*slot - 1]++;
    }
    return PLSSVM_OK;
}

static void sort_by_class(const plssvm_dataset *dataset, class_table *table, int64_t *order,
                          plssvm_model *model) {
    const bool swap = table->count == 2 && table->labels[0] == -1 && table->labels[1] == 1;
    int64_t first = 0;
    for (int64_t group = 0; group < table->count; group++) {
        model->labels[group] = table->labels[group ^ swap];
        model->groups[group].first = first;
        first += table->sizes[group ^ swap];
    }
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        if (takes_part(dataset, row)) {
            span *group =
                &model->groups[(*slot_of(table, (int32_t)dataset->labels[row]) - 1) ^ swap];
            order[group->first + group->count++] = row;
        }
}

plssvm_status group_rows(monitor *monitor, const plssvm_dataset *dataset, plssvm_task task,
                         int64_t *order, plssvm_model **model) {
    if (!dataset->labels)
        return FAIL(monitor, PLSSVM_ERROR_DATA, "%s has no labels, and training needs them",
                    dataset->name);
    int64_t count = 0;
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        if (takes_part(dataset, row))
            order[count++] = row;
    if (count == 0)
        return FAIL(monitor, PLSSVM_ERROR_DATA, "every row of %s has the weight 0", dataset->name);

    pool pool = {.monitor = monitor};
    class_table *table = TAKE(&pool, class_table, 1);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    if (task == PLSSVM_TASK_CLASSIFICATION)
        TRY_OR_CLEAN(count_classes(monitor, dataset, table));
    TRY_OR_CLEAN(model_create(monitor, table->count, model));
    if (task == PLSSVM_TASK_CLASSIFICATION)
        sort_by_class(dataset, table, order, *model);
    else
        (*model)->groups[0].count = count;
    (*model)->info.vectors = count;
cleanup:
    pool_free(&pool);
    return status;
}
