/* The lines of a file of predictions: LIBSVM's, or CSV if its name ends so. */
#ifndef PLSSVM_APPS_PREDICTION_FILE_H
#define PLSSVM_APPS_PREDICTION_FILE_H

#include "common/prediction.h"

/* Prints a piece's results, and before the first piece's, any heading. */
void print_predictions(FILE *stream, const prediction *job, int64_t rows);

#endif
