/* Sparse rows on the host: the one form in which data sets and models hold their features. */
#ifndef PLSSVM_CORE_CSR_H
#define PLSSVM_CORE_CSR_H

#include "core/monitor.h"

/* Row i is entries starts[i] to starts[i + 1] - 1. Its indices ascend, and no value is zero. */
typedef struct csr {
    int64_t rows;
    int64_t *starts;
    int32_t *indices;
    double *values;
    bool borrowed; /* the arrays belong to someone else, so csr_free() leaves them */
    /* Where each row ends as its file has it, or NULL: at the largest index, even if its value is
     * zero, or -1; in a table, at the last cell that is neither empty nor zero. */
    int32_t *last_indices;
} csr;

static inline int64_t csr_nonzeros(const csr *matrix) {
    return matrix->starts[matrix->rows];
}

/* Sets `rows` and starts[0]; the caller fills in the rest. Free the matrix after a failure too. */
plssvm_status csr_allocate(monitor *monitor, int64_t rows, int64_t nonzeros, csr *matrix);

/* Copies the rows that `order` lists. */
plssvm_status csr_select(monitor *monitor, int threads, const csr *source, const int64_t *order,
                         int64_t count, csr *selection);

/* A row's value at an index. It is quickest where the row is full. */
double csr_entry(const csr *matrix, int64_t row, int32_t index);

/* The index at which a row ends: as its file has it, or else its last non-zero; or -1. */
static inline int64_t csr_row_end(const csr *matrix, int64_t row) {
    if (matrix->last_indices)
        return matrix->last_indices[row];
    return matrix->starts[row + 1] > matrix->starts[row]
               ? matrix->indices[matrix->starts[row + 1] - 1]
               : -1;
}

bool csr_uses_index_zero(const csr *matrix);

/* The largest index of any row, or 0. */
int64_t csr_last_index(const csr *matrix);

/* Sorts one row's entries, drops zeros, and updates `*count`. An index may repeat only if `repeats`
 * is true and its values are equal. Returns the first index that breaks this rule, or -1. */
int32_t csr_tidy_row(int32_t *indices, double *values, bool repeats, int64_t *count);

void csr_free(csr *matrix);

#endif
