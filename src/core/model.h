/* The inside of a model. */
#ifndef PLSSVM_CORE_MODEL_H
#define PLSSVM_CORE_MODEL_H

#include "core/csr.h"
#include "core/memory.h"

#include <plssvm_c/train.h>

struct plssvm_model {
    plssvm_model_info info;
    double *labels; /* what `info` points to */
    double *rho;

    /* The vectors, grouped by class. Regression has one group. */
    csr vectors;
    int64_t group_count;
    span *groups;

    /* Row-major, `width` for each vector: one for each other class, or 1 for regression. */
    int64_t width;
    double *coefficients;

    bool trained;
    plssvm_train_report report;
    char device_name[320];
    pool pool;
};

/* Makes a model with zeroed labels, rho and groups, and with no vectors or coefficients yet.
 * `classes` is 0 for regression. */
plssvm_status model_create(monitor *monitor, int64_t classes, plssvm_model **model);

/* Where the score of classes a < b stands among the model's scores. */
static inline int64_t pair_index(int64_t classes, int64_t a, int64_t b) {
    return a * (2 * classes - a - 1) / 2 + b - a - 1;
}

/* The score that column `column` of a group's coefficients adds to. */
static inline int64_t score_of_column(const plssvm_model *model, int64_t group, int64_t column) {
    const int64_t classes = model->info.classes;
    if (classes == 0)
        return 0;
    return column < group ? pair_index(classes, column, group)
                          : pair_index(classes, group, column + 1);
}

#endif
