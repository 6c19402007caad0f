/* Finds the schema of a table that is to be trained on. */
#ifndef PLSSVM_TABLE_INFERENCE_H
#define PLSSVM_TABLE_INFERENCE_H

#include "table/labels.h"

/* Gives a data set that has its cells and labels its schema and its summary. */
plssvm_status infer_schema(monitor *monitor, locale_t c_locale, plssvm_column_use use,
                           plssvm_dataset *dataset);

#endif
