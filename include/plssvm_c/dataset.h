/* Data sets: rows of features, with labels and weights if they have them.
 *
 * A data set owns a copy of its numbers. Column j of an array is index j + 1 of a LIBSVM file.
 * Every number must be finite. A function that makes a handle sets it to NULL on failure. */
#ifndef PLSSVM_C_DATASET_H
#define PLSSVM_C_DATASET_H

#include <plssvm_c/output.h>

/* Reads a LIBSVM, CSV, TSV or ARFF file, plain or gzipped; "-" is standard input. See reader.h
 * for more. */
PLSSVM_API plssvm_status plssvm_dataset_read(plssvm_context *context, const char *path,
                                             plssvm_dataset **dataset);

/* Row i is values[i * columns] onwards. `labels` has one entry a row, or is NULL. */
PLSSVM_API plssvm_status plssvm_dataset_from_dense(plssvm_context *context, int64_t rows,
                                                   int64_t columns, const double *values,
                                                   const double *labels, plssvm_dataset **dataset);

/* Row i is entries starts[i] to starts[i + 1] - 1 of `indices` and `values`. Indices count from 0
 * and may come in any order, but only once in a row. */
PLSSVM_API plssvm_status plssvm_dataset_from_csr(plssvm_context *context, int64_t rows,
                                                 int64_t columns, const int64_t *starts,
                                                 const int32_t *indices, const double *values,
                                                 const double *labels, plssvm_dataset **dataset);

/* Multiplies the cost of each row by its weight; a row of weight 0 is left out of training.
 * NULL removes the weights. */
PLSSVM_API plssvm_status plssvm_dataset_set_weights(plssvm_context *context,
                                                    plssvm_dataset *dataset, const double *weights);

/* The same from a text file that has one weight a line, also for a table's rows without a label. */
PLSSVM_API plssvm_status plssvm_dataset_read_weights(plssvm_context *context,
                                                     plssvm_dataset *dataset, const char *path);

/* Replaces the labels by `count` for each row, row after row: a regression's targets, or for a
 * classification, whether each of several labels applies (1) or not (0 or -1). */
PLSSVM_API plssvm_status plssvm_dataset_set_targets(plssvm_context *context,
                                                    plssvm_dataset *dataset, int64_t count,
                                                    const double *targets);

/* How many labels a row has; 1 if it has none. */
PLSSVM_API int64_t plssvm_dataset_targets(const plssvm_dataset *dataset);

/* Rows with the same number are held out together, in cross-validation, tuning and the fitting of
 * probabilities. NULL removes the groups. */
PLSSVM_API plssvm_status plssvm_dataset_set_groups(plssvm_context *context, plssvm_dataset *dataset,
                                                   const int64_t *groups);

/* The same from a text file that has a line for each row, as a file of weights does. */
PLSSVM_API plssvm_status plssvm_dataset_read_groups(plssvm_context *context,
                                                    plssvm_dataset *dataset, const char *path);

/* A row's place among those of its table, from 0, counting the rows that were left out. For the
 * row after the last, that is how many the table has. */
PLSSVM_API int64_t plssvm_dataset_table_row(const plssvm_dataset *dataset, int64_t row);

/* For a whole table, a sentence that says how its columns were read; otherwise NULL. */
PLSSVM_API const char *plssvm_dataset_summary(const plssvm_dataset *dataset);

PLSSVM_API int64_t plssvm_dataset_rows(const plssvm_dataset *dataset);

/* The largest index of a file, or the columns of an array. */
PLSSVM_API int64_t plssvm_dataset_features(const plssvm_dataset *dataset);

PLSSVM_API int64_t plssvm_dataset_nonzeros(const plssvm_dataset *dataset);

/* 0 if index 0 has an entry that is not zero, which only a file's rows can; otherwise 1. */
PLSSVM_API int32_t plssvm_dataset_first_index(const plssvm_dataset *dataset);

/* Copies out the rows in CSR form, with ascending columns and no zeros. Column 0 is `first_index`,
 * which must not be above the data set's own. `starts` has room for rows + 1. */
PLSSVM_API plssvm_status plssvm_dataset_to_csr(plssvm_context *context,
                                               const plssvm_dataset *dataset, int32_t first_index,
                                               int64_t *starts, int32_t *indices, double *values);

/* The data set's own arrays, without a copy. Its indices are those of a file, so an array's column
 * 0 is index 1. They last until it is changed or freed. A caller that will do nothing more with the
 * data set but free it may cast the const away, and write to them. */
PLSSVM_API void plssvm_dataset_view_csr(const plssvm_dataset *dataset, const int64_t **starts,
                                        const int32_t **indices, const double **values);

/* A CRC-32 of the features and the labels, to tell whether two machines have the same data. */
PLSSVM_API uint32_t plssvm_dataset_checksum(const plssvm_dataset *dataset);

/* One label a row, owned by the data set; NULL if the rows have none. With several targets, those
 * of the second follow those of the first, and so on. */
PLSSVM_API const double *plssvm_dataset_labels(const plssvm_dataset *dataset);

/* If a file's labels were text, they are numbered from 0, and this is the text of one; or NULL.
 * Another data set or a model may give the same text another number. */
PLSSVM_API const char *plssvm_dataset_label_name(const plssvm_dataset *dataset, double label);

/* Writes the rows as a LIBSVM file, which the caller commits. Features read back to the same bits,
 * or unless `exact`, have six digits. */
PLSSVM_API plssvm_status plssvm_dataset_print(plssvm_context *context,
                                              const plssvm_dataset *dataset, bool exact,
                                              plssvm_output *output);

PLSSVM_API void plssvm_dataset_free(plssvm_dataset *dataset);

#endif
