/* The linear kernel, whose model is its weight vectors.
 *
 * With few features the weights come straight from the normal equations, whose relative residual
 * the tolerance then bounds. With many, the systems are solved as for any kernel. */
#ifndef PLSSVM_SVM_LINEAR_H
#define PLSSVM_SVM_LINEAR_H

#include "svm/problem.h"

/* Replaces the model's vectors and coefficients by the weights. */
plssvm_status solve_linear(problem *problem);

#endif
