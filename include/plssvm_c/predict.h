/* Prediction. A score is sum(coefficient * k(vector, row)) - rho.
 *
 * Rows are given unscaled, and the model scales them as it was trained. A table's columns are
 * matched with the model's by name; an array holds the features that they would become.
 *
 * With PLSSVM_PRECISION_AUTO, a row is scored in double wherever float's rounding could
 * change its label, or move a score that the caller sees by 1e-4 of that score's range at the
 * model's vectors. Except with PLSSVM_PRECISION_FLOAT, a row's label does not depend on the other
 * rows of a call. The last digits of its scores may. */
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

/* Writes one label, or regression value, for each row. `options` may be NULL. A model of several
 * targets is refused, here and wherever there are `predictions`: its scores are its values. */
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

/* A model that is prepared once for many calls. The functions above prepare it at every call.
 *
 * A predictor computes where its context does, and reports its errors there. Its calls count as
 * calls of that context, so they must come one at a time. A GPU keeps the vectors from the first
 * call on. The context and the model must outlive the predictor.
 *
 * On one CPU device, a call for one row computes in double on the calling thread. It allocates
 * nothing and makes no system call; except that the workspace grows when a row's non-zeros
 * outnumber the model's features by over 4,096. */
typedef struct plssvm_predictor plssvm_predictor;

/* `options` may be NULL. */
PLSSVM_API plssvm_status plssvm_predictor_create(plssvm_context *context, const plssvm_model *model,
                                                 const plssvm_predict_options *options,
                                                 plssvm_predictor **predictor);

/* Makes a predictor for another context, and so for another thread. It has the original's options,
 * and shares the vectors in host memory. The original may be at work meanwhile, and the two may be
 * freed in any order. */
PLSSVM_API plssvm_status plssvm_predictor_share(plssvm_context *context,
                                                const plssvm_predictor *original,
                                                plssvm_predictor **predictor);

/* The rows are as for plssvm_dataset_from_dense(), and the results as for plssvm_predict_all(). */
PLSSVM_API plssvm_status plssvm_predictor_dense(plssvm_predictor *predictor, int64_t rows,
                                                int64_t columns, const double *values,
                                                double *predictions, double *scores,
                                                double *probabilities);

/* The same for rows as for plssvm_dataset_from_csr(). */
PLSSVM_API plssvm_status plssvm_predictor_csr(plssvm_predictor *predictor, int64_t rows,
                                              int64_t columns, const int64_t *starts,
                                              const int32_t *indices, const double *values,
                                              double *predictions, double *scores,
                                              double *probabilities);

/* The same for a data set. */
PLSSVM_API plssvm_status plssvm_predictor_dataset(plssvm_predictor *predictor,
                                                  const plssvm_dataset *dataset,
                                                  double *predictions, double *scores,
                                                  double *probabilities);

PLSSVM_API void plssvm_predictor_free(plssvm_predictor *predictor);

#endif
