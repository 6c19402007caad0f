/* What a training is asked to do: its options, checked and completed, and the weight of each row.
 * The trainings of all folds share them. */
#ifndef PLSSVM_SVM_OPTIONS_H
#define PLSSVM_SVM_OPTIONS_H

#include "context/context.h"
#include "data/classes.h"
#include "data/model.h"

typedef struct train_params {
    plssvm_context *context;
    const plssvm_dataset *dataset;
    plssvm_train_options
        options;     /* with the scaling resolved, and unless rows are scaled, gamma too */
    double *weights; /* each row's times its class's; 0 leaves it out */
    /* For each row, the first row of its group. A group is held out together, and has the weight 0
     * together. NULL, unless rows are to be held out. */
    int64_t *row_groups;
    bool multilabel;  /* the options call that a regression, whose targets are 1 and -1 */
    bool keeps_order; /* rows are not sorted in space, so their order does not depend on gamma */
    bool is_scaled;   /* these are the rows that a scaler gave */
    bool advises;     /* warns if the model will be useless */
    bool folds_by_features; /* a row's fold follows from its features, and not from its place */
    bool for_fold;          /* keeps a solution that is good, but misses a tight tolerance */
} train_params;

/* Free it after a failure too. */
plssvm_status params_create(plssvm_context *context, const plssvm_dataset *dataset,
                            const plssvm_train_options *options, train_params *params);

void params_free(train_params *params);

/* A row's weight without its class's. */
/* For a regression. */
static inline double params_target(const train_params *params, int64_t row, int64_t target) {
    const double label = label_at(params->dataset, row, target);
    return !params->multilabel ? label : label > 0 ? 1 : -1;
}

static inline bool scales_rows(const plssvm_train_options *options) {
    return options->scaling != PLSSVM_SCALING_NONE || options->feature_scale_count > 0;
}

/* The scaling that suits a kernel, where there is to be one. */
static inline plssvm_scaling scaling_for(plssvm_kernel kernel) {
    return kernel_describe(kernel)->traits & NONNEGATIVE ? PLSSVM_SCALING_RANGE
                                                         : PLSSVM_SCALING_STANDARD;
}

/* Sets a gamma of 0 by its rule. */
plssvm_status resolve_gamma(monitor *monitor, const plssvm_dataset *dataset,
                            plssvm_train_options *options);

/* As sort_rows_by_class(), by these weights and options. */
plssvm_status params_sort_rows(const train_params *params, pool *pool, row_classes *classes);

#endif
