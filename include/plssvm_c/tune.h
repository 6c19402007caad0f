/* Chooses gamma and the cost by their leave-one-out error, which an LS-SVM has in closed form.
 * Where that can only be estimated, the best settings are confirmed by real trainings. */
#ifndef PLSSVM_C_TUNE_H
#define PLSSVM_C_TUNE_H

#include <plssvm_c/train.h>

/* What a search minimizes: a mean by the rows' weights, and over any several targets. */
typedef enum plssvm_metric {
    PLSSVM_METRIC_AUTO = 0, /* accuracy; or squared error, but with the huber loss absolute */
    PLSSVM_METRIC_ACCURACY, /* the share of rows that lose against any other class */
    PLSSVM_METRIC_BALANCED_ACCURACY, /* the mean of that over the classes */
    PLSSVM_METRIC_AUC,               /* 1 less the mean area under the ROC curves of the pairs */
    PLSSVM_METRIC_SQUARED_ERROR,
    PLSSVM_METRIC_ABSOLUTE_ERROR,
} plssvm_metric;

/* As --metric spells it, or NULL past the last. */
PLSSVM_API const char *plssvm_metric_name(plssvm_metric metric);

/* Errors are those of the metric. */
typedef struct plssvm_tuning {
    double gamma; /* 0 for a kernel without one */
    double cost;
    double error;
    bool at_limit; /* the best lies at the edge of the widest search */

    /* The errors are exact if all rows were used, and the rank and the folds are 0. */
    int64_t rows;
    int64_t all_rows;   /* without those of weight 0, and with copies as one */
    int64_t rank;       /* the most that a factor could have which stood for a large system's K */
    double unexplained; /* at that gamma, the largest share of K's trace that such a factor left */

    /* All that was tried, ascending. The error of gamma g and cost c is at g * cost_count + c. It
     * may be infinite. */
    int64_t gamma_count;
    int64_t cost_count;
    const double *gammas;
    const double *costs;
    const double *errors;

    bool flipped; /* the best setting flips negative eigenvalues, so its error is an estimate */

    plssvm_scaling scaling; /* the options', or the one that the search chose */
    bool chose_scaling;
    plssvm_metric metric;
    int64_t groups; /* that were held out together; `all_rows` if each row was alone */

    /* If `folds` is not 0, `error` is that of real trainings, each without one of so many folds. */
    int64_t folds;
    int64_t validated_rows; /* that they predicted */
    int64_t trainings;

    /* A thorough search may choose another kernel, and scales. If it does, `errors` has only those
     * of its real trainings. It lists the features by their falling share in the model's variation.
     */
    plssvm_kernel kernel;
    const plssvm_feature_scale *feature_scales;
    int64_t feature_scale_count;
    const plssvm_feature_scale *importances;
    int64_t importance_count;
} plssvm_tuning;

typedef struct plssvm_tune_options {
    uint64_t size;
    /* 0. With 1, rows that the automatic scaling leaves as they are, though their ranges are very
     * uneven, are also tried scaled. */
    int64_t tries_scaling;
    plssvm_metric metric;
    /* 0. With 1, it learns a scale for each feature, and tries the Matern kernels in place of RBF.
     */
    int32_t thorough;
} plssvm_tune_options;

/* Writes `size` bytes of defaults. For bindings; C programs call plssvm_tune_defaults(). */
PLSSVM_API void plssvm_tune_options_init(plssvm_tune_options *options, size_t size);

static inline plssvm_tune_options plssvm_tune_defaults(void) {
    plssvm_tune_options options;
    plssvm_tune_options_init(&options, sizeof options);
    return options;
}

/* Set the gamma and the cost in the same options to train the model. The options' own cost is
 * ignored, and a gamma other than 0 is kept. Classes are taken one against one. `options` may be
 * NULL. */
PLSSVM_API plssvm_status plssvm_tune(plssvm_context *context, const plssvm_dataset *dataset,
                                     const plssvm_train_options *options, plssvm_tuning **tuning);

/* The same with options for the search, which may be NULL. */
PLSSVM_API plssvm_status plssvm_tune_with(plssvm_context *context, const plssvm_dataset *dataset,
                                          const plssvm_train_options *options,
                                          const plssvm_tune_options *search,
                                          plssvm_tuning **tuning);

/* Sets all that the search chose in the options that it was given. They then refer to the tuning.
 */
PLSSVM_API void plssvm_tuning_apply(const plssvm_tuning *tuning, plssvm_train_options *options);

PLSSVM_API void plssvm_tuning_free(plssvm_tuning *tuning);

#endif
