/* A tuning as a web page. */
#ifndef PLSSVM_APPS_TUNING_PAGE_H
#define PLSSVM_APPS_TUNING_PAGE_H

#include "svm/tuning_text.h"

void print_tuning_page(FILE *out, const tuned_run *run);

#endif
