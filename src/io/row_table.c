#include "io/row_table.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

plssvm_status row_table_reserve(monitor *monitor, row_table *table, int64_t leading, int64_t rows,
                                int64_t entries) {
    TRY(memory_reserve(monitor, &table->rows.starts, &table->capacity.starts, rows + 1,
                       sizeof(int64_t)));
    table->rows.starts[0] = 0;
    TRY(memory_reserve(monitor, &table->widths, &table->capacity.widths, rows, sizeof(int32_t)));
    TRY(memory_reserve(monitor, &table->rows.indices, &table->capacity.indices, entries,
                       sizeof(int32_t)));
    TRY(memory_reserve(monitor, &table->rows.values, &table->capacity.values, entries,
                       sizeof(double)));
    return memory_reserve(monitor, &table->leading, &table->capacity.leading, rows * leading,
                          sizeof(double));
}

void row_table_free(row_table *table) {
    csr_free(&table->rows);
    free(table->leading);
    free(table->widths);
    names_free(&table->names);
    *table = (row_table){0};
}

void row_table_drop(row_table *table, int64_t count) {
    csr *rows = &table->rows;
    const int64_t first = rows->starts[count];
    const size_t entries = (size_t)(csr_nonzeros(rows) - first);
    memmove(rows->indices, rows->indices + first, entries * sizeof(int32_t));
    memmove(rows->values, rows->values + first, entries * sizeof(double));
    rows->rows -= count;
    for (int64_t row = 0; row < rows->rows; row++) {
        rows->starts[row + 1] = rows->starts[count + row + 1] - first;
        table->leading[row] = table->leading[count + row];
        table->widths[row] = table->widths[count + row];
    }
}
