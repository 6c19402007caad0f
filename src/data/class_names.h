/* Finds the class that a label or a name stands for, in a model or among weights. */
#ifndef PLSSVM_DATA_CLASS_NAMES_H
#define PLSSVM_DATA_CLASS_NAMES_H

#include "data/dataset.h"

#include <plssvm_c/train.h>

#include <locale.h>

/* A row's label as the model numbers it, or NaN. A text label matches the class of the same
 * spelling, or else the only class of the same numeric value, as "+1" matches "1", or that a LIBSVM
 * file would spell alike. */
double label_in_model(const plssvm_model_info *model, const name_table *names,
                      const plssvm_dataset *dataset, int64_t row, locale_t c_locale);

typedef struct class_weights {
    const plssvm_class_weight *list;
    int64_t count;
    plssvm_task task;
    bool warns; /* of a weight that applies to no row */
} class_weights;

/* Writes each row's own weight, times that of its class. */
plssvm_status weigh_classes(monitor *monitor, locale_t c_locale, const plssvm_dataset *dataset,
                            class_weights given, double *weights);

#endif
