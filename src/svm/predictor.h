/* The inside of a predictor, and prediction for use inside another public call. */
#ifndef PLSSVM_SVM_PREDICTOR_H
#define PLSSVM_SVM_PREDICTOR_H

#include "context/context.h"
#include "data/dataset.h"
#include "svm/decision.h"
#include "svm/row_scorer.h"
#include "svm/score_error.h"

#include <plssvm_c/predict.h>

/* The arrays are those of plssvm_predict_all(). They, and the callback, may be NULL. */
typedef struct prediction_request {
    plssvm_precision precision;
    double *labels;
    double *scores;
    double *probabilities;
    /* Gets the rows in any order. If a row comes twice, the later call counts. */
    void (*take_scores)(void *shared, int64_t row, const double *scores);
    void *shared;
    bool advises; /* warns if the predictions will be useless */
} prediction_request;

/* Predicts with a predictor that lasts only for the call. */
plssvm_status predict_rows(plssvm_context *context, const plssvm_model *model,
                           const plssvm_dataset *dataset, const prediction_request *request);

/* What a predictor keeps between batches for one device, or for one group of devices. */
typedef struct device_scorers {
    int64_t most_rows; /* that fit in memory at once; 0 until the first batch */
    scorer in_float;
    scorer in_double;
    score_errors errors;
    pool pool;
} device_scorers;

struct plssvm_predictor {
    plssvm_context *context;
    const plssvm_model *model;
    prepared_model *prepared;
    feature_space space; /* the prepared model's, with this context's monitor */
    plssvm_precision precision;
    bool advises; /* the rows have yet to be compared with the range of the vectors */

    /* The automatic backend may give small batches to the host, and large ones to a GPU. */
    device_scorers on_host;
    device_scorers on_devices;

    /* The workspace for one row. */
    bool single_rows_on_host;
    row_scorer row_scorer;
    plssvm_dataset row; /* a copy of the caller's arrays */
    int64_t row_capacity;
    csr scaled_row;
    double *scores;
    double *errors;
    decision_workspace decision;
    pool pool;
};

#endif
