/* Groups of rows from a file that has a name for each, one a line. */
#include "core/memory.h"
#include "data/dataset.h"
#include "io/row_reader.h"
#include "table/csv.h"

#include <inttypes.h>
#include <stdlib.h>

/* Numbers the lines that are not blank. */
static plssvm_status number_lines(text_source *source, name_table *names, int64_t **numbers,
                                  int64_t *count) {
    for (int64_t capacity = 0;; text_source_skip(source)) {
        TRY(text_source_fill(source));
        if (text_is_empty(source->window))
            return PLSSVM_OK;
        const text line = text_source_peek(source);
        const text name = csv_field(line.begin, text_length(line));
        if (text_is_empty(name))
            continue;
        TRY(memory_reserve(source->monitor, numbers, &capacity, *count + 1, sizeof(int64_t)));
        TRY(names_intern(source->monitor, names, name.begin, text_length(name),
                         &(*numbers)[(*count)++]));
    }
}

/* A first line too many is a heading, if no other line is like it. */
static plssvm_status take_groups(const text_source *source, int64_t *numbers, int64_t count,
                                 plssvm_dataset *dataset) {
    const int64_t needed = plssvm_dataset_table_row(dataset, dataset->rows.rows);
    bool heading = count == needed + 1;
    for (int64_t line = 1; heading && line < count; line++)
        heading = numbers[line] != numbers[0];
    if (!numbers || count - heading != needed)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s has %" PRId64 " lines, but %s has %" PRId64 " rows", source->name, count,
                    dataset->name, needed);
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        numbers[row] = numbers[plssvm_dataset_table_row(dataset, row) + heading];
    free(dataset->groups);
    dataset->groups = numbers;
    return PLSSVM_OK;
}

plssvm_status plssvm_dataset_read_groups(plssvm_context *context, plssvm_dataset *dataset,
                                         const char *path) {
    BEGIN_CALL(context, dataset && path);
    text_source source;
    name_table names = {0};
    int64_t *numbers = NULL;
    int64_t count = 0;
    plssvm_status status;
    TRY_OR_CLEAN(row_reader_open(context, path, &source));
    TRY_OR_CLEAN(number_lines(&source, &names, &numbers, &count));
    TRY_OR_CLEAN(take_groups(&source, numbers, count, dataset));
    numbers = NULL;
cleanup:
    free(numbers);
    names_free(&names);
    text_source_close(&source);
    return status;
}
