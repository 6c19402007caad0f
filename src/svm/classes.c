#include "svm/classes.h"

#include <string.h>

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

static plssvm_status count_classes(monitor *monitor, const recipe *recipe, class_table *table) {
    const plssvm_dataset *dataset = recipe->dataset;
    for (int64_t row = 0; row < dataset->rows.rows; row++) {
        if (recipe->weights[row] == 0)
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

static void sort_by_class(const recipe *recipe, class_table *table, int64_t *order,
                          plssvm_model *model) {
    const plssvm_dataset *dataset = recipe->dataset;
    const bool swap = table->count == 2 && table->labels[0] == -1 && table->labels[1] == 1;
    int64_t first = 0;
    for (int64_t group = 0; group < table->count; group++) {
        model->labels[group] = table->labels[group ^ swap];
        model->groups[group].first = first;
        first += table->sizes[group ^ swap];
    }
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        if (recipe->weights[row] > 0) {
            span *group =
                &model->groups[(*slot_of(table, (int32_t)dataset->labels[row]) - 1) ^ swap];
            order[group->first + group->count++] = row;
        }
}

static plssvm_status name_classes(monitor *monitor, const plssvm_dataset *dataset,
                                  plssvm_model *model) {
    for (int64_t group = 0; dataset->names.count > 0 && group < model->info.classes; group++) {
        const char *name = plssvm_dataset_label_name(dataset, model->labels[group]);
        TRY(names_add(monitor, &model->names, name, strlen(name)));
    }
    model->info.names = (const char *const *)model->names.names;
    return PLSSVM_OK;
}

plssvm_status group_rows(const recipe *recipe, int64_t *order, plssvm_model **model) {
    monitor *monitor = &recipe->context->monitor;
    const plssvm_dataset *dataset = recipe->dataset;
    const plssvm_task task = recipe->options.task;
    int64_t count = 0;
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        if (recipe->weights[row] > 0)
            order[count++] = row;

    pool pool = {.monitor = monitor};
    class_table *table = TAKE(&pool, class_table, 1);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    if (task == PLSSVM_TASK_CLASSIFICATION)
        TRY_OR_CLEAN(count_classes(monitor, recipe, table));
    TRY_OR_CLEAN(model_create(monitor, table->count, recipe->options.multiclass, model));
    if (task == PLSSVM_TASK_CLASSIFICATION)
        sort_by_class(recipe, table, order, *model);
    else
        (*model)->groups[0].count = count;
    (*model)->info.vectors = count;
    status = name_classes(monitor, dataset, *model);
cleanup:
    pool_free(&pool);
    return status;
}
