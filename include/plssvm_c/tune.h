/* Chooses gamma and the cost by their leave-one-out error, which an LS-SVM has in closed form. */
#ifndef PLSSVM_C_TUNE_H
#define PLSSVM_C_TUNE_H

#include <plssvm_c/train.h>

/* An error is a mean by the rows' weights: of the squared error; or for classes, the share of rows
 * that lose against any other class. */
typedef struct plssvm_tuning {
    double gamma; /* 0 for a kernel without one */
    double cost;
    double error;
    bool at_limit; /* the best lies at the edge of the widest search */

    /* The errors are exact if all rows were used, and the rank is 0. */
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
} plssvm_tuning;

typedef struct plssvm_tune_options {
    uint64_t size;
    /* 0. With 1, rows that the automatic scaling leaves as they are, though their ranges are very
     * uneven, are also tried scaled. */
    int64_t tries_scaling;
} plssvm_tune_options;

/* Writes `size` bytes of defaults. For bindings; C programs call plssvm_tune_defaults(). */
PLSSVM_API void plssvm_tune_options_init(plssvm_tune_options *options, size_t size);

static inline plssvm_tune_options plssvm_tune_defaults(void) {
    plssvm_tune_options options;
    plssvm_tune_options_init(&options, sizeof options);
    return options;
}

/* Set the two results in the same options to train the model. The options' own cost is ignored, and
 * a gamma other than 0 is kept. It works in double, with the squared loss, and for classes one
 * against one. `options` may be NULL. */
PLSSVM_API plssvm_status plssvm_tune(plssvm_context *context, const plssvm_dataset *dataset,
                                     const plssvm_train_options *options, plssvm_tuning **tuning);

/* The same with options for the search, which may be NULL. */
PLSSVM_API plssvm_status plssvm_tune_with(plssvm_context *context, const plssvm_dataset *dataset,
                                          const plssvm_train_options *options,
                                          const plssvm_tune_options *search,
                                          plssvm_tuning **tuning);

PLSSVM_API void plssvm_tuning_free(plssvm_tuning *tuning);

#endif
