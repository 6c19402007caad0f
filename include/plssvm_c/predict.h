/* Prediction. A score is sum(coefficient * k(vector, row)) - rho.
 *
 * With PLSSVM_PRECISION_AUTO, a row is scored again in double wherever float's rounding could
 * change its label, or move a score that the caller sees by 1e-4 of the scores' range. */
#ifndef PLSSVM_C_PREDICT_H
#define PLSSVM_C_PREDICT_H

#include <plssvm_c/base.h>

typedef struct plssvm_predict_options {
    uint64_t size;
    plssvm_precision precision;
    int32_t reserved; /* must stay 0; it fills the padding, where a later field could not be told
                         from junk */
} plssvm_predict_options;

/* Writes `size` bytes of defaults. For bindings; C programs call plssvm_predict_defaults(). */
PLSSVM_API void plssvm_predict_options_init(plssvm_predict_options *options, size_t size);

static inline plssvm_predict_options plssvm_predict_defaults(void) {
    plssvm_predict_options options;
    plssvm_predict_options_init(&options, sizeof options);
    return options;
}

/* Writes one label, or regression value, for each row. `options` may be NULL. */
PLSSVM_API plssvm_status plssvm_predict(plssvm_context *context, const plssvm_model *model,
                                        const plssvm_dataset *dataset,
                                        const plssvm_predict_options *options, double *predictions);

/* Writes plssvm_model_info.scores values for each row, row after row, as the model's scheme orders
 * them. For a pair of classes, a positive score is a vote for the earlier one. */
PLSSVM_API plssvm_status plssvm_decision_values(plssvm_context *context, const plssvm_model *model,
                                                const plssvm_dataset *dataset,
                                                const plssvm_predict_options *options,
                                                double *scores);

/* Both of the above and one probability for each row and class, in one pass; any may be NULL.
 * With `probabilities`, which the model must have, the prediction is the most probable class. */
PLSSVM_API plssvm_status plssvm_predict_all(plssvm_context *context, const plssvm_model *model,
                                            const plssvm_dataset *dataset,
                                            const plssvm_predict_options *options,
                                            double *predictions, double *scores,
                                            double *probabilities);

#endif
