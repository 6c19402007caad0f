/* The page of svm-predict --html. */
#ifndef PLSSVM_APPS_PREDICTION_PAGE_H
#define PLSSVM_APPS_PREDICTION_PAGE_H

#include "svm/prediction_sample.h"

void print_prediction_page(FILE *out, const prediction *job, const plssvm_metrics_summary *summary,
                           const prediction_sample *sample);

#endif
