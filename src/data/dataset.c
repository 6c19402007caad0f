/* Data sets: making them from arrays or from each other, and what callers may ask of them. */
#include "data/dataset.h"
#include "core/parallel.h"

#include "context/context.h"
#include "core/memory.h"
#include "table/cells.h"

#include <plssvm_c/reader.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static int64_t row_start(const array_rows *array, int64_t row) {
    return array->starts ? array->starts[row] : row * array->columns;
}

static plssvm_status check_shape(monitor *monitor, const array_rows *array) {
    if (array->rows < 1 || array->rows > MAX_ROWS)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "rows is %" PRId64 "; it must be from 1 to %d",
                    array->rows, MAX_ROWS);
    if (array->columns < 0 || array->columns > MAX_INDEX)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "columns is %" PRId64 "; it must be from 0 to %d", array->columns, MAX_INDEX);
    for (int64_t row = 0; array->starts && row < array->rows; row++)
        if (array->starts[row] < 0 || array->starts[row + 1] < array->starts[row])
            return FAIL(monitor, PLSSVM_ERROR_DATA,
                        "row %" PRId64 ": its start is negative, or after the next row's", row);
    if (row_start(array, array->rows) > row_start(array, 0) &&
        (!array->values || (array->starts && !array->indices)))
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "values or indices is NULL");
    return PLSSVM_OK;
}

static plssvm_status refuse_value(monitor *monitor, int64_t row, int64_t column) {
    return FAIL(monitor, PLSSVM_ERROR_DATA,
                "row %" PRId64 ", column %" PRId64 ": the value is not finite", row, column);
}

static plssvm_status copy_sparse_row(monitor *monitor, const array_rows *array, int64_t row,
                                     csr *copy) {
    int32_t *indices = copy->indices + copy->starts[row];
    double *values = copy->values + copy->starts[row];
    int64_t count = 0;
    int64_t previous = -1;
    bool tidy = true; /* the indices ascend, and no value is zero */
    for (int64_t entry = array->starts[row]; entry < array->starts[row + 1]; entry++) {
        const int64_t column = array->indices[entry];
        if (column < 0 || column >= array->columns)
            return FAIL(monitor, PLSSVM_ERROR_DATA,
                        "row %" PRId64 ": column %" PRId64 " is not one of the %" PRId64 " columns",
                        row, column, array->columns);
        if (!isfinite(array->values[entry]))
            return refuse_value(monitor, row, column);
        tidy &= (column > previous) & (array->values[entry] != 0);
        previous = column;
        indices[count] = (int32_t)(column + 1);
        values[count++] = array->values[entry];
    }
    const int32_t twice = tidy ? -1 : csr_tidy_row(indices, values, false, &count);
    if (twice >= 0)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "row %" PRId64 ": column %d comes twice; sum the repeats first", row,
                    twice - 1);
    copy->starts[row + 1] = copy->starts[row] + count;
    return PLSSVM_OK;
}

typedef struct dense_copy {
    const array_rows *array;
    csr *copy;
} dense_copy;

/* Puts each row's count of non-zeros where its end will be; or -1, if a value is not finite. */
static void count_dense_rows(void *shared, span rows) {
    const dense_copy *job = shared;
    const int64_t columns = job->array->columns;
    for (int64_t row = rows.first; row < rows.first + rows.count; row++) {
        int64_t count = 0;
        bool finite = true;
        for (int64_t entry = row * columns; entry < (row + 1) * columns; entry++) {
            count += job->array->values[entry] != 0;
            finite &= isfinite(job->array->values[entry]) != 0;
        }
        job->copy->starts[row + 1] = finite ? count : -1;
    }
}

static void fill_dense_rows(void *shared, span rows) {
    const dense_copy *job = shared;
    const csr copy = *job->copy;
    for (int64_t row = rows.first; row < rows.first + rows.count; row++)
        for (int64_t at = copy.starts[row], column = 0; at < copy.starts[row + 1]; column++) {
            copy.indices[at] = (int32_t)(column + 1); /* the next entry overwrites a zero */
            copy.values[at] = job->array->values[row * job->array->columns + column];
            at += copy.values[at] != 0;
        }
}

static plssvm_status copy_dense_rows(monitor *monitor, const array_rows *array, csr *copy) {
    *copy = (csr){array->rows,
                  .starts = memory_resize(monitor, NULL, array->rows + 1, sizeof(int64_t))};
    if (!copy->starts)
        return PLSSVM_ERROR_MEMORY;
    dense_copy job = {array, copy};
    const int64_t entries = array->rows * array->columns;
    TRY(parallel_pass(monitor, array->threads, array->rows, entries, count_dense_rows, &job));
    copy->starts[0] = 0;
    for (int64_t row = 0; row < array->rows; row++) {
        for (int64_t column = 0; copy->starts[row + 1] < 0; column++)
            if (!isfinite(array->values[row * array->columns + column]))
                return refuse_value(monitor, row, column);
        copy->starts[row + 1] += copy->starts[row];
    }
    copy->indices = memory_resize(monitor, NULL, csr_nonzeros(copy), sizeof(int32_t));
    copy->values = memory_resize(monitor, NULL, csr_nonzeros(copy), sizeof(double));
    if (!copy->indices || !copy->values)
        return PLSSVM_ERROR_MEMORY;
    return parallel_pass(monitor, array->threads, array->rows, entries, fill_dense_rows, &job);
}

static plssvm_status copy_rows(monitor *monitor, const array_rows *array, csr *copy) {
    if (!array->starts)
        return copy_dense_rows(monitor, array, copy);
    TRY(csr_allocate(monitor, array->rows, array->starts[array->rows] - array->starts[0], copy));
    for (int64_t row = 0; row < array->rows; row++)
        TRY(copy_sparse_row(monitor, array, row, copy));
    return PLSSVM_OK;
}

plssvm_status dataset_set_dense(monitor *monitor, plssvm_dataset *dataset, int64_t rows,
                                int64_t columns, const double *values) {
    dataset->features = dataset->shortest = columns;
    return copy_rows(
        monitor, &(array_rows){.rows = rows, .columns = columns, .values = values, .threads = 1},
        &dataset->rows);
}

plssvm_status dataset_set_row(monitor *monitor, const array_rows *array, plssvm_dataset *dataset,
                              int64_t *capacity) {
    TRY(check_shape(monitor, array));
    csr *copy = &dataset->rows;
    int64_t entries = row_start(array, 1) - row_start(array, 0);
    if (!array->starts && entries > *capacity)
        for (int64_t column = 0; column < array->columns; column++)
            entries -= array->values[column] == 0;
    if (entries > *capacity) {
        csr_free(copy);
        *capacity = -1;
        TRY(csr_allocate(monitor, 1, entries, copy));
        *capacity = entries;
    }
    dataset->features = array->columns;
    if (array->starts)
        return copy_sparse_row(monitor, array, 0, copy);
    int64_t count = 0;
    for (int64_t column = 0; count < entries && column < array->columns; column++) {
        const double value = array->values[column];
        if (!isfinite(value))
            return refuse_value(monitor, 0, column);
        copy->indices[count] = (int32_t)(column + 1); /* the next entry overwrites a zero */
        copy->values[count] = value;
        count += value != 0;
    }
    copy->starts[1] = count;
    return PLSSVM_OK;
}

void dataset_note_label(plssvm_dataset *dataset, int64_t row) {
    if (!dataset->odd_label[0] && !is_class_label(dataset->labels[row]))
        snprintf(dataset->odd_label, sizeof dataset->odd_label, "row %" PRId64 ": %.15g",
                 row_number(dataset, row), dataset->labels[row]);
}

static plssvm_status copy_labels(monitor *monitor, const double *labels, plssvm_dataset *dataset) {
    dataset->labels = memory_resize(monitor, NULL, dataset->rows.rows, sizeof(double));
    if (!dataset->labels)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t row = 0; row < dataset->rows.rows; row++) {
        if (!isfinite(labels[row]))
            return FAIL(monitor, PLSSVM_ERROR_DATA, "row %" PRId64 ": the label is not finite",
                        row);
        dataset->labels[row] = labels[row];
        dataset_note_label(dataset, row);
    }
    return PLSSVM_OK;
}

plssvm_status dataset_from_array(monitor *monitor, const array_rows *array, const double *labels,
                                 plssvm_dataset **result) {
    TRY(check_shape(monitor, array));
    plssvm_dataset *dataset = calloc(1, sizeof *dataset);
    if (!dataset)
        return OUT_OF_MEMORY(monitor, sizeof *dataset);
    dataset->features = array->columns;
    snprintf(dataset->name, sizeof dataset->name, "%s", ARRAY_DATASET_NAME);

    plssvm_status status = copy_rows(monitor, array, &dataset->rows);
    if (status == PLSSVM_OK && labels)
        status = copy_labels(monitor, labels, dataset);
    if (status == PLSSVM_OK)
        *result = dataset;
    else
        plssvm_dataset_free(dataset);
    return status;
}

plssvm_status plssvm_dataset_from_dense(plssvm_context *context, int64_t rows, int64_t columns,
                                        const double *values, const double *labels,
                                        plssvm_dataset **dataset) {
    CLEAR_RESULT(dataset);
    BEGIN_CALL(context, dataset);
    const array_rows array = {rows, columns, NULL, NULL, values, context->options.threads};
    return dataset_from_array(&context->monitor, &array, labels, dataset);
}

plssvm_status plssvm_dataset_from_csr(plssvm_context *context, int64_t rows, int64_t columns,
                                      const int64_t *starts, const int32_t *indices,
                                      const double *values, const double *labels,
                                      plssvm_dataset **dataset) {
    CLEAR_RESULT(dataset);
    BEGIN_CALL(context, starts && dataset);
    const array_rows array = {rows, columns, starts, indices, values, 1};
    return dataset_from_array(&context->monitor, &array, labels, dataset);
}

plssvm_status plssvm_dataset_set_weights(plssvm_context *context, plssvm_dataset *dataset,
                                         const double *weights) {
    BEGIN_CALL(context, dataset);
    const int64_t rows = dataset->rows.rows;
    double *copy = NULL;
    if (weights) {
        for (int64_t row = 0; row < rows; row++)
            if (!isfinite(weights[row]) || weights[row] < 0)
                return FAIL(&context->monitor, PLSSVM_ERROR_DATA,
                            "row %" PRId64 ": the weight is %g; it must be finite and not negative",
                            row, weights[row]);
        copy = memory_resize(&context->monitor, NULL, rows, sizeof(double));
        if (!copy)
            return PLSSVM_ERROR_MEMORY;
        memcpy(copy, weights, (size_t)rows * sizeof(double));
    }
    free(dataset->weights);
    dataset->weights = copy;
    return PLSSVM_OK;
}

plssvm_status plssvm_dataset_set_targets(plssvm_context *context, plssvm_dataset *dataset,
                                         int64_t count, const double *targets) {
    BEGIN_CALL(context, dataset && targets);
    monitor *monitor = &context->monitor;
    const int64_t rows = dataset->rows.rows;
    if (count < 1 || count > MAX_TARGETS)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "there must be from 1 to %d targets",
                    MAX_TARGETS);
    if (schema_count(dataset->schema, ROLE_LABEL) > 0 &&
        schema_count(dataset->schema, ROLE_LABEL) != count)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "%s has another number of columns for its labels", dataset->name);
    for (int64_t i = 0; i < rows * count; i++)
        if (!isfinite(targets[i]))
            return FAIL(monitor, PLSSVM_ERROR_DATA, "row %" PRId64 ": a label is not finite",
                        i / count);
    double *labels = memory_resize(monitor, dataset->labels, rows * count, sizeof(double));
    if (!labels)
        return PLSSVM_ERROR_MEMORY;
    dataset->labels = labels;
    dataset->targets = count;
    dataset->odd_label[0] = '\0';
    names_free(&dataset->names);
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t target = 0; target < count; target++)
            labels[row + target * rows] = targets[row * count + target];
        dataset_note_label(dataset, row);
    }
    return PLSSVM_OK;
}

int64_t plssvm_dataset_targets(const plssvm_dataset *dataset) {
    return target_count(dataset);
}

plssvm_status refuse_targets(monitor *monitor, const plssvm_dataset *dataset, const char *job) {
    return dataset->labels && dataset->targets > 1
               ? FAIL(monitor, PLSSVM_ERROR_DATA,
                      "%s has several labels for each row, and %s takes only one", dataset->name,
                      job)
               : PLSSVM_OK;
}

plssvm_status plssvm_dataset_set_groups(plssvm_context *context, plssvm_dataset *dataset,
                                        const int64_t *groups) {
    BEGIN_CALL(context, dataset);
    int64_t *copy = NULL;
    if (groups) {
        copy = memory_resize(&context->monitor, NULL, dataset->rows.rows, sizeof *copy);
        if (!copy)
            return PLSSVM_ERROR_MEMORY;
        memcpy(copy, groups, (size_t)dataset->rows.rows * sizeof *copy);
    }
    free(dataset->groups);
    dataset->groups = copy;
    return PLSSVM_OK;
}

int64_t plssvm_dataset_table_row(const plssvm_dataset *dataset, int64_t row) {
    if (!dataset->kept_rows || row < 0)
        return row;
    return row < dataset->rows.rows ? dataset->kept_rows[row] : dataset->cells->cells.rows;
}

/* From each of so many runs of `rows` numbers. */
static plssvm_status select_numbers(monitor *monitor, const double *numbers, int64_t runs,
                                    int64_t rows, const int64_t *list, int64_t count,
                                    double **selection) {
    if (!numbers)
        return PLSSVM_OK;
    *selection = memory_resize(monitor, NULL, runs * count, sizeof(double));
    for (int64_t run = 0; *selection && run < runs; run++)
        for (int64_t i = 0; i < count; i++)
            (*selection)[i + run * count] = numbers[(list ? list[i] : i) + run * rows];
    return *selection ? PLSSVM_OK : PLSSVM_ERROR_MEMORY;
}

plssvm_status dataset_like(monitor *monitor, const plssvm_dataset *source, const int64_t *list,
                           int64_t count, plssvm_dataset **result) {
    plssvm_dataset *dataset = *result = malloc(sizeof *dataset);
    if (!dataset)
        return OUT_OF_MEMORY(monitor, sizeof *dataset);
    *dataset = *source;
    dataset->rows = (csr){0};
    dataset->labels = dataset->weights = NULL;
    dataset->names = (name_table){0};
    dataset->groups = NULL;
    dataset->schema = NULL;
    dataset->cells = NULL;
    dataset->kept_rows = NULL;
    dataset->summary = NULL;
    TRY(select_numbers(monitor, source->labels, target_count(source), source->rows.rows, list,
                       count, &dataset->labels));
    TRY(select_numbers(monitor, source->weights, 1, 0, list, count, &dataset->weights));
    if (source->groups && !(dataset->groups = memory_resize(monitor, NULL, count, sizeof(int64_t))))
        return PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; source->groups && i < count; i++)
        dataset->groups[i] = source->groups[list ? list[i] : i];
    return names_copy(monitor, &source->names, &dataset->names);
}

const plssvm_schema *plssvm_dataset_schema(const plssvm_dataset *dataset) {
    return dataset->schema;
}

plssvm_status dataset_schema(monitor *monitor, const plssvm_dataset *dataset,
                             plssvm_schema **schema) {
    if (schema_width(dataset->schema) == 0)
        return schema_create(monitor, dataset->features, schema);
    *schema = schema_retain(dataset->schema);
    return PLSSVM_OK;
}

feature_name name_feature(const plssvm_dataset *dataset, int32_t index) {
    feature_name name;
    snprintf(name.letters, sizeof name.letters, "%s %d", dataset->from_file ? "feature" : "column",
             index - !dataset->from_file);
    return name;
}

const char *plssvm_dataset_summary(const plssvm_dataset *dataset) {
    return dataset->summary;
}

int64_t plssvm_dataset_rows(const plssvm_dataset *dataset) {
    return dataset->rows.rows;
}

int64_t plssvm_dataset_features(const plssvm_dataset *dataset) {
    return dataset->features;
}

int64_t plssvm_dataset_nonzeros(const plssvm_dataset *dataset) {
    return csr_nonzeros(&dataset->rows);
}

int32_t plssvm_dataset_first_index(const plssvm_dataset *dataset) {
    return !csr_uses_index_zero(&dataset->rows);
}

typedef struct csr_export {
    const csr *rows;
    int32_t first_index;
    int32_t *indices;
    double *values;
} csr_export;

static void export_entries(void *shared, span entries) {
    const csr_export job = *(const csr_export *)shared;
    for (int64_t entry = entries.first; entry < entries.first + entries.count; entry++) {
        job.indices[entry] = job.rows->indices[entry] - job.first_index;
        job.values[entry] = job.rows->values[entry];
    }
}

plssvm_status plssvm_dataset_to_csr(plssvm_context *context, const plssvm_dataset *dataset,
                                    int32_t first_index, int64_t *starts, int32_t *indices,
                                    double *values) {
    BEGIN_CALL(context, dataset && starts && indices && values);
    const csr *rows = &dataset->rows;
    if (first_index < 0 || first_index > plssvm_dataset_first_index(dataset))
        return FAIL(&context->monitor, PLSSVM_ERROR_DATA,
                    "the indices of %s cannot be counted from %d", dataset->name, first_index);
    const int64_t count = csr_nonzeros(rows);
    memcpy(starts, rows->starts, (size_t)(rows->rows + 1) * sizeof *starts);
    return parallel_pass(&context->monitor, context->options.threads, count, count, export_entries,
                         &(csr_export){rows, first_index, indices, values});
}

void plssvm_dataset_view_csr(const plssvm_dataset *dataset, const int64_t **starts,
                             const int32_t **indices, const double **values) {
    *starts = dataset->rows.starts;
    *indices = dataset->rows.indices;
    *values = dataset->rows.values;
}

uint32_t plssvm_dataset_checksum(const plssvm_dataset *dataset) {
    const csr *rows = &dataset->rows;
    const struct {
        const void *array;
        int64_t bytes;
    } parts[] = {
        {rows->starts, (rows->rows + 1) * (int64_t)sizeof(int64_t)},
        {rows->indices, csr_nonzeros(rows) * (int64_t)sizeof(int32_t)},
        {rows->values, csr_nonzeros(rows) * (int64_t)sizeof(double)},
        {dataset->labels, target_count(dataset) * rows->rows * (int64_t)sizeof(double)},
    };
    uLong checksum = 0;
    for (int64_t i = 0; i < LENGTH(parts); i++)
        if (parts[i].array)
            checksum = crc32_z(checksum, parts[i].array, (size_t)parts[i].bytes);
    return (uint32_t)checksum;
}

const double *plssvm_dataset_labels(const plssvm_dataset *dataset) {
    return dataset->labels;
}

const char *plssvm_dataset_label_name(const plssvm_dataset *dataset, double label) {
    const bool named = is_class_label(label) && label >= 0 && label < (double)dataset->names.count;
    return named ? dataset->names.names[(int64_t)label] : NULL;
}

void plssvm_dataset_free(plssvm_dataset *dataset) {
    if (!dataset)
        return;
    csr_free(&dataset->rows);
    free(dataset->labels);
    names_free(&dataset->names);
    free(dataset->weights);
    schema_release(dataset->schema);
    cells_free(dataset->cells);
    free(dataset->groups);
    free(dataset->kept_rows);
    free(dataset->summary);
    free(dataset);
}
