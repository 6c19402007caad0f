/* A factorization in double: for small systems, and for those that iterations find too hard. */
#ifndef PLSSVM_SVM_DIRECT_H
#define PLSSVM_SVM_DIRECT_H

#include "svm/batch.h"

/* Its name in reports: Cholesky, or pivoted L D L' for a kernel that need not be definite. */
const char *direct_method(const problem *problem);

/* Whether a system of this size is best solved so from the start. */
bool direct_suits(const problem *problem, int64_t size);

/* What it would cost, in the device's operations; infinity if it cannot be done. */
double direct_work(const problem *problem, int64_t size);

/* Adds to each open system's trial solution the exact correction for its residual. */
plssvm_status direct_solve(batch *batch);

#endif
