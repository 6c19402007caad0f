/* Matrices on a device, and the operations that networks are built on.
 *
 * Matrices are column-major. One lives where its context computes, which with PLSSVM_BACKEND_AUTO
 * is a GPU if there is one. It serves that context only, and must be freed before it. Each call has
 * finished when it returns. */
#ifndef PLSSVM_C_MATRIX_H
#define PLSSVM_C_MATRIX_H

#include <plssvm_c/base.h>

typedef struct plssvm_matrix plssvm_matrix;

/* Filled with zeros. Either side may be from 0 to 2^31 - 1. PLSSVM_PRECISION_AUTO is float. */
PLSSVM_API plssvm_status plssvm_matrix_create(plssvm_context *context, plssvm_precision precision,
                                              int64_t rows, int64_t columns,
                                              plssvm_matrix **matrix);

/* A rectangle of another matrix, which shares its memory and its stride. The memory lasts until the
 * matrix and all its views are freed, in any order. */
PLSSVM_API plssvm_status plssvm_matrix_view(plssvm_context *context, plssvm_matrix *matrix,
                                            int64_t first_row, int64_t rows, int64_t first_column,
                                            int64_t columns, plssvm_matrix **view);

PLSSVM_API int64_t plssvm_matrix_rows(const plssvm_matrix *matrix);
PLSSVM_API int64_t plssvm_matrix_columns(const plssvm_matrix *matrix);

/* Entry (i, j) is values[i + j * stride], and `stride` is at least the rows. */
PLSSVM_API plssvm_status plssvm_matrix_upload(plssvm_context *context, plssvm_matrix *matrix,
                                              const double *values, int64_t stride);
PLSSVM_API plssvm_status plssvm_matrix_download(plssvm_context *context,
                                                const plssvm_matrix *matrix, double *values,
                                                int64_t stride);

/* c = alpha op(a) op(b) + beta c, all in one precision. With beta = 0, c is not read. It may share
 * no entry with a or b. */
PLSSVM_API plssvm_status plssvm_matrix_multiply(plssvm_context *context, double alpha,
                                                const plssvm_matrix *a, bool transpose_a,
                                                const plssvm_matrix *b, bool transpose_b,
                                                double beta, plssvm_matrix *c);

PLSSVM_API plssvm_status plssvm_matrix_fill(plssvm_context *context, plssvm_matrix *matrix,
                                            double value);

/* NaN stays NaN. A bound may be infinite. */
PLSSVM_API plssvm_status plssvm_matrix_clip(plssvm_context *context, plssvm_matrix *matrix,
                                            double lowest, double highest);

/* Zeroes all but the entries (i, i). */
PLSSVM_API plssvm_status plssvm_matrix_diagonalize(plssvm_context *context, plssvm_matrix *matrix);

PLSSVM_API plssvm_status plssvm_matrix_replace_nan(plssvm_context *context, plssvm_matrix *matrix,
                                                   double value);

PLSSVM_API void plssvm_matrix_free(plssvm_matrix *matrix);

#endif
