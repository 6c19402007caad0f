/* Small systems, by Cholesky in double, one to a thread. */
#ifndef PLSSVM_SVM_DIRECT_H
#define PLSSVM_SVM_DIRECT_H

#include "svm/batch.h"

/* Whether a system of this size is best solved so, and fits. */
bool direct_suits(const problem *problem, int64_t size);

/* Adds to each open system's trial solution the exact correction for its residual. */
plssvm_status direct_solve(batch *batch);

#endif
