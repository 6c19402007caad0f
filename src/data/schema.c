#include "data/schema.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

plssvm_status schema_create(monitor *monitor, int64_t features, plssvm_schema **schema) {
    *schema = malloc(sizeof **schema);
    if (!*schema)
        return OUT_OF_MEMORY(monitor, sizeof **schema);
    **schema = (plssvm_schema){.features = features, .users = 1};
    return PLSSVM_OK;
}

plssvm_status schema_add(monitor *monitor, plssvm_schema *schema, const char *name, size_t length) {
    const int64_t width = schema_width(schema);
    TRY(memory_reserve(monitor, &schema->columns, &schema->capacity, width + 1,
                       sizeof *schema->columns));
    schema->columns[width] = (schema_column){ROLE_IGNORED, .fill = NAN};
    return names_add(monitor, &schema->names, name, length);
}

plssvm_status schema_complete(monitor *monitor, plssvm_schema *schema) {
    schema->features = 0;
    for (int64_t column = 0; column < schema_width(schema); column++) {
        schema->columns[column].first_feature = schema->features + 1;
        schema->features += feature_count(&schema->columns[column]);
    }
    return schema->features <= MAX_INDEX
               ? PLSSVM_OK
               : FAIL(monitor, PLSSVM_ERROR_DATA,
                      "the columns make more than the limit of %d features", MAX_INDEX);
}

plssvm_schema *schema_retain(const plssvm_schema *schema) {
    plssvm_schema *shared = (plssvm_schema *)schema;
    if (shared)
        __atomic_add_fetch(&shared->users, 1, __ATOMIC_RELAXED);
    return shared;
}

void schema_release(plssvm_schema *schema) {
    if (!schema || __atomic_sub_fetch(&schema->users, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    for (int64_t column = 0; column < schema_width(schema); column++)
        names_free(&schema->columns[column].categories);
    names_free(&schema->names);
    free(schema->columns);
    free(schema);
}

int64_t schema_count(const plssvm_schema *schema, column_role role) {
    int64_t count = 0;
    for (int64_t column = 0; column < schema_width(schema); column++)
        count += schema->columns[column].role == role;
    return count;
}

int64_t schema_column_of(const plssvm_schema *schema, int64_t index) {
    if (schema_width(schema) == 0 || index < 1 || index > schema->features)
        return -1;
    int64_t low = 0;
    for (int64_t end = schema_width(schema); end - low > 1;) {
        const int64_t middle = low + (end - low) / 2;
        *(schema->columns[middle].first_feature <= index ? &low : &end) = middle;
    }
    return low;
}

int64_t plssvm_schema_columns(const plssvm_schema *schema) {
    return schema_width(schema);
}

const char *plssvm_schema_name(const plssvm_schema *schema, int64_t column) {
    return column >= 0 && column < schema_width(schema) ? schema->names.names[column] : NULL;
}

int64_t plssvm_schema_features(const plssvm_schema *schema, int64_t column) {
    return plssvm_schema_name(schema, column) ? feature_count(&schema->columns[column]) : 0;
}

int64_t plssvm_schema_label(const plssvm_schema *schema, int64_t target) {
    for (int64_t column = 0; column < schema_width(schema); column++)
        if (schema->columns[column].role == ROLE_LABEL && target-- == 0)
            return column;
    return -1;
}
