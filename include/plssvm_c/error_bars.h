/* How far a regression's predictions may be off.
 *
 * A deviation is that of the Gaussian process whose mean is the LS-SVM, without its noise. It is
 * exact for up to 4,096 training rows; of more, a sample stands for all. An interval is conformal:
 * its width follows the deviation and the noise, and is scaled so that it held the held-out rows'
 * errors. */
#ifndef PLSSVM_C_ERROR_BARS_H
#define PLSSVM_C_ERROR_BARS_H

#include <plssvm_c/base.h>

typedef struct plssvm_error_bars plssvm_error_bars;

/* `costs` may be NULL for a model that has `error_bars`. Another gives only deviations, and must
 * have kept all its rows; `costs` then has for each vector the cost times its weight.
 *
 * The model must outlive the result, which never changes, and may serve any context. */
PLSSVM_API plssvm_status plssvm_error_bars_create(plssvm_context *context,
                                                  const plssvm_model *model, const double *costs,
                                                  plssvm_error_bars **bars);

/* Writes a deviation for each row and target, row after row. The kernel must be definite. */
PLSSVM_API plssvm_status plssvm_error_bars_deviations(plssvm_context *context,
                                                      const plssvm_error_bars *bars,
                                                      const plssvm_dataset *dataset,
                                                      double *deviations);

/* Likewise how far from its prediction a target lies at most, in the share `level` of new rows. */
PLSSVM_API plssvm_status plssvm_error_bars_intervals(plssvm_context *context,
                                                     const plssvm_error_bars *bars,
                                                     const plssvm_dataset *dataset, double level,
                                                     double *half_widths);

PLSSVM_API void plssvm_error_bars_free(plssvm_error_bars *bars);

#endif
