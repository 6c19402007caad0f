#include "data/class_names.h"

#include "io/name_token.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

double label_in_model(const plssvm_model_info *model, const name_table *names,
                      const plssvm_dataset *dataset, int64_t row, locale_t c_locale) {
    const char *name = plssvm_dataset_label_name(dataset, dataset->labels[row]);
    if (!model)
        return dataset->labels[row];
    const int64_t spelled = name ? names_find(names, name, strlen(name)) : -1;
    if (spelled >= 0)
        return model->labels[spelled];
    const double value = name ? name_value(name, c_locale) : dataset->labels[row];
    if (!model->names)
        return value;
    double label = NAN;
    int matches = 0;
    for (int64_t index = 0; index < model->classes; index++)
        if ((name_value(model->names[index], c_locale) == value ||
             (name && names_equal_underscored(name, model->names[index]))) &&
            matches++ == 0)
            label = model->labels[index];
    return matches == 1 ? label : NAN;
}

static double weighted_label(const plssvm_dataset *dataset, const plssvm_class_weight *given,
                             locale_t c_locale) {
    if (!given->name)
        return given->label;
    return dataset->names.count > 0
               ? (double)names_find(&dataset->names, given->name, strlen(given->name))
               : name_value(given->name, c_locale);
}

plssvm_status weigh_classes(monitor *monitor, locale_t c_locale, const plssvm_dataset *dataset,
                            class_weights given, double *weights) {
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        weights[row] = row_weight(dataset, row);
    if (given.task != PLSSVM_TASK_CLASSIFICATION && given.count > 0 && given.warns)
        monitor_warn(monitor, "class weights have no effect on a regression");
    for (int64_t i = 0; given.task == PLSSVM_TASK_CLASSIFICATION && i < given.count; i++) {
        const plssvm_class_weight *class = &given.list[i];
        char number[32];
        snprintf(number, sizeof number, "%.15g", class->label);
        const char *name = class->name ? class->name : number;
        if (!(class->weight >= 0 && isfinite(class->weight)))
            return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                        "the weight of class %s must be finite and not negative", name);
        const double label = weighted_label(dataset, class, c_locale);
        bool found = false;
        for (int64_t row = 0; row < dataset->rows.rows; row++)
            if (dataset->labels[row] == label) {
                weights[row] = row_weight(dataset, row) * class->weight;
                found = true;
            }
        if (!found && given.warns)
            monitor_warn(monitor, "class label %s specified in weight is not found", name);
    }
    return PLSSVM_OK;
}
