/* The textbook's answers for the losses other than the squared error. They solve the dual problem,
 * by a method that the library does not use. */
#ifndef PLSSVM_TESTS_LOSS_ORACLE_H
#define PLSSVM_TESTS_LOSS_ORACLE_H

#include "oracle.h"

/* The scores of the other table's rows, laid out as by plssvm_decision_values(). The options must
 * have their Huber threshold. `*kept` gets the number of training rows that have a coefficient. */
double *dual_scores(fixture *test, const table *training, const plssvm_train_options *options,
                    const table *other, int64_t *kept);

/* The largest relative residual of the optimality conditions, plain or weighted, over all the rows.
 * The model's vectors must be training rows, and those must differ from each other. */
double optimality_residual(fixture *test, const table *training,
                           const plssvm_train_options *options, const plssvm_model *model);

#endif
