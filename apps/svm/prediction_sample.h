/* An even sample of the labelled rows that were predicted, for svm-predict's page. Its memory does
 * not grow with the file. */
#ifndef PLSSVM_APPS_PREDICTION_SAMPLE_H
#define PLSSVM_APPS_PREDICTION_SAMPLE_H

#include "common/prediction.h"

/* A row has three numbers for each target: the truth, the prediction and the interval's half width.
 * With classes it has the true label, and then how strongly each class is favoured: its probability
 * if those are written, or else its least score against another class. */
typedef struct prediction_sample {
    int64_t width;
    int64_t count;
    int64_t seen;
    int64_t stride; /* one row in this many is kept */
    double *rows;
} prediction_sample;

enum { TRUTH, PREDICTED, HALF_WIDTH, VALUES_OF_TARGET };

/* A page draws no more targets or classes than this. */
enum { MOST_DRAWN = 24 };

/* Start with zeros, and free `rows`. Complains of a failure. */
bool prediction_sample_add(prediction_sample *sample, const prediction *job,
                           const plssvm_dataset *piece);

#endif
