#include "table/conform.h"

#include "table/encode.h"
#include "table/labels.h"

#include <inttypes.h>

/* Rows without names are the features themselves, which nobody would guess for categories. */
static plssvm_status check_features(monitor *monitor, const plssvm_dataset *dataset,
                                    const plssvm_schema *schema) {
    if (schema_category_columns(schema) == 0)
        return PLSSVM_OK;
    if (dataset->from_file)
        return FAIL(
            monitor, PLSSVM_ERROR_DATA,
            "%s has no columns, and the model needs a table like the one that it was trained on",
            dataset->name);
    return FAIL(monitor, PLSSVM_ERROR_DATA,
                "%s has %" PRId64 " columns, and the model's table became %" PRId64 " features",
                dataset->name, dataset->features, schema->features);
}

plssvm_status dataset_conform(plssvm_context *context, const plssvm_dataset *dataset,
                              const plssvm_schema *schema, plssvm_dataset *view) {
    monitor *monitor = &context->monitor;
    const cell_table *table = dataset->cells;
    *view = *dataset;
    view->rows.borrowed = true;
    if (dataset_conforms(dataset, schema))
        return PLSSVM_OK;
    if (!table)
        return check_features(monitor, dataset, schema);
    if (!table->cells.starts)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "%s was read for training, so it cannot follow another schema", dataset->name);
    view->rows = (csr){0};
    pool pool = {.monitor = monitor};
    column_match match;
    plssvm_status status;
    TRY_OR_CLEAN(match_columns(&pool, table->layout, schema, &match));
    view->features = view->shortest = match.features;
    view->labels = match.label == table->label ? view->labels : NULL;
    status = encode_cells(monitor, context->c_locale, table, rows_of_table(dataset), &match,
                          &(bool){dataset->rows_before > 0}, &view->rows);
cleanup:
    pool_free(&pool);
    return status;
}

plssvm_status dataset_has_labels_for(monitor *monitor, const plssvm_dataset *dataset,
                                     const plssvm_schema *schema, bool *has_labels) {
    *has_labels = dataset->labels != NULL;
    if (!dataset->cells || dataset_conforms(dataset, schema))
        return PLSSVM_OK;
    pool pool = {.monitor = monitor};
    column_match match;
    const plssvm_status status = match_columns(&pool, dataset->cells->layout, schema, &match);
    *has_labels &= match.label == dataset->cells->label;
    pool_free(&pool);
    return status;
}
