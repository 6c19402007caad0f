#include "core/csr.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <stdlib.h>
#include <string.h>

plssvm_status csr_allocate(monitor *monitor, int64_t rows, int64_t nonzeros, csr *matrix) {
    matrix->rows = rows;
    matrix->starts = memory_resize(monitor, NULL, rows + 1, sizeof(int64_t));
    matrix->indices = memory_resize(monitor, NULL, nonzeros, sizeof(int32_t));
    matrix->values = memory_resize(monitor, NULL, nonzeros, sizeof(double));
    if (!matrix->starts || !matrix->indices || !matrix->values)
        return PLSSVM_ERROR_MEMORY;
    matrix->starts[0] = 0;
    return PLSSVM_OK;
}

typedef struct selecting {
    const csr *source;
    const int64_t *order;
    csr *selection;
} selecting;

static void copy_rows(void *shared, span rows) {
    const selecting *job = shared;
    const csr *selection = job->selection;
    for (int64_t row = rows.first; row < rows.first + rows.count; row++) {
        const int64_t from = job->source->starts[job->order[row]];
        const int64_t to = selection->starts[row];
        const size_t length = (size_t)(selection->starts[row + 1] - to);
        memcpy(selection->indices + to, job->source->indices + from, length * sizeof(int32_t));
        memcpy(selection->values + to, job->source->values + from, length * sizeof(double));
    }
}

plssvm_status csr_select(monitor *monitor, int threads, const csr *source, const int64_t *order,
                         int64_t count, csr *selection) {
    const int64_t *starts = source->starts;
    int64_t nonzeros = 0;
    for (int64_t row = 0; row < count; row++)
        nonzeros += starts[order[row] + 1] - starts[order[row]];
    TRY(csr_allocate(monitor, count, nonzeros, selection));
    for (int64_t row = 0; row < count; row++)
        selection->starts[row + 1] =
            selection->starts[row] + starts[order[row] + 1] - starts[order[row]];
    return parallel_pass(monitor, threads, count, nonzeros, copy_rows,
                         &(selecting){source, order, selection});
}

double csr_entry(const csr *matrix, int64_t row, int32_t index) {
    const int64_t first = matrix->starts[row];
    int64_t low = first;
    int64_t end = matrix->starts[row + 1];
    if (low < end)
        end = smaller(end, first + index - matrix->indices[first] + 1);
    for (int64_t at = end - 1; low < end; at = low + (end - low) / 2) {
        if (matrix->indices[at] == index)
            return matrix->values[at];
        if (matrix->indices[at] < index)
            low = at + 1;
        else
            end = at;
    }
    return 0;
}

static void swap_entries(int32_t *indices, double *values, int64_t a, int64_t b) {
    const int32_t index = indices[a];
    const double value = values[a];
    indices[a] = indices[b];
    values[a] = values[b];
    indices[b] = index;
    values[b] = value;
}

static void sift_down(int32_t *indices, double *values, int64_t parent, int64_t count) {
    for (int64_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && indices[child + 1] > indices[child])
            child++;
        if (indices[parent] >= indices[child])
            return;
        swap_entries(indices, values, parent, child);
    }
}

/* Heapsort, because qsort() cannot move two arrays in step. */
static void sort_entries(int32_t *indices, double *values, int64_t count) {
    for (int64_t parent = count / 2 - 1; parent >= 0; parent--)
        sift_down(indices, values, parent, count);
    for (int64_t last = count - 1; last > 0; last--) {
        swap_entries(indices, values, 0, last);
        sift_down(indices, values, 0, last);
    }
}

int32_t csr_tidy_row(int32_t *indices, double *values, bool repeats, int64_t *count) {
    for (int64_t entry = 1; entry < *count; entry++)
        if (indices[entry] < indices[entry - 1]) {
            sort_entries(indices, values, *count);
            break;
        }
    int64_t kept = 0;
    for (int64_t entry = 0; entry < *count; entry++) {
        if (entry + 1 < *count && indices[entry + 1] == indices[entry]) {
            if (!repeats || values[entry + 1] != values[entry])
                return indices[entry];
        } else if (values[entry] != 0) {
            indices[kept] = indices[entry];
            values[kept++] = values[entry];
        }
    }
    *count = kept;
    return -1;
}

void csr_free(csr *matrix) {
    if (!matrix->borrowed) {
        free(matrix->starts);
        free(matrix->indices);
        free(matrix->values);
        free(matrix->last_indices);
    }
    *matrix = (csr){0};
}

bool csr_uses_index_zero(const csr *matrix) {
    for (int64_t row = 0; row < matrix->rows; row++)
        if (matrix->starts[row + 1] > matrix->starts[row] &&
            matrix->indices[matrix->starts[row]] == 0)
            return true;
    return false;
}

int64_t csr_last_index(const csr *matrix) {
    int64_t last = 0;
    for (int64_t row = 0; row < matrix->rows; row++)
        if (matrix->starts[row + 1] > matrix->starts[row])
            last = larger(last, matrix->indices[matrix->starts[row + 1] - 1]);
    return last;
}
