/* Gives a model the features that it was trained on, however a data set was read. */
#ifndef PLSSVM_TABLE_CONFORM_H
#define PLSSVM_TABLE_CONFORM_H

#include "context/context.h"
#include "data/dataset.h"

/* Makes a shallow copy of the data set whose features follow the schema, which may be NULL. Free
 * only its rows, with csr_free(), after a failure too. */
plssvm_status dataset_conform(plssvm_context *context, const plssvm_dataset *dataset,
                              const plssvm_schema *schema, plssvm_dataset *view);

/* Whether that would leave the data set as it is. */
static inline bool dataset_conforms(const plssvm_dataset *dataset, const plssvm_schema *schema) {
    return !schema || dataset->schema == schema || (!dataset->cells && schema_width(schema) == 0) ||
           (!dataset->from_file && dataset->features == schema->features);
}

/* A table that was read without the schema may have taken a feature for its label. */
plssvm_status dataset_has_labels_for(monitor *monitor, const plssvm_dataset *dataset,
                                     const plssvm_schema *schema, bool *has_labels);

#endif
