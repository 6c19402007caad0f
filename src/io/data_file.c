/* Data sets from LIBSVM and ARFF files, whole or in pieces. */
#include "core/dataset.h"
#include "io/arff.h"
#include "io/row_reader.h"
#include "io/title.h"

#include <plssvm_c/reader.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct plssvm_reader {
    char *path;
    text_source source;
    row_format format;
    row_quota quota;
    arff_layout arff;
    row_table table; /* the rows that are read, but not yet handed out */
    int64_t handed_out;
    bool ended;
    bool failed;
};

void plssvm_reader_options_init(plssvm_reader_options *options, size_t size) {
    const plssvm_reader_options defaults = {0};
    options_export(options, size, &defaults, sizeof defaults);
}

static plssvm_status start(plssvm_context *context, const char *path,
                           const plssvm_reader_options *given, plssvm_reader *reader) {
    monitor *monitor = &context->monitor;
    plssvm_reader_options options = plssvm_reader_defaults();
    TRY(options_import(monitor, given, &options, sizeof options));
    if (options.piece_rows < 0 || options.piece_nonzeros < 0 ||
        (unsigned)options.labels > PLSSVM_LABELS_TEXT || options.reserved != 0)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "a piece's size is negative, labels is not one of its enumerators, or reserved "
                    "is not 0");
    reader->quota = (row_quota){options.piece_rows ? options.piece_rows : INT64_MAX,
                                options.piece_nonzeros ? options.piece_nonzeros : INT64_MAX};
    reader->format = (row_format){
        .leading = 1, .is_data = true, .text_labels = options.labels == PLSSVM_LABELS_TEXT};
    reader->path = strdup(path);
    if (!reader->path)
        return OUT_OF_MEMORY(monitor, strlen(path));
    TRY(row_reader_open(context, reader->path, &reader->source));
    TRY(skip_title(&reader->source, context->c_locale));
    bool is_arff;
    const int64_t first_line = reader->source.line;
    TRY(arff_detect(&reader->source, &is_arff));
    if (!is_arff && reader->source.line > first_line)
        monitor_warn(monitor, "%s: line %" PRId64 " begins with %%, and is skipped as a comment",
                     reader->source.name, first_line);
    if (!is_arff)
        return PLSSVM_OK;
    reader->format.arff = &reader->arff;
    TRY(arff_read_header(&reader->source, context->c_locale, &reader->arff));
    reader->arff.whole_numbers &= !reader->format.text_labels;
    return reader->arff.whole_numbers
               ? PLSSVM_OK
               : names_copy(monitor, &reader->arff.values, &reader->table.names);
}

plssvm_status plssvm_reader_open(plssvm_context *context, const char *path,
                                 const plssvm_reader_options *options, plssvm_reader **reader) {
    CLEAR_RESULT(reader);
    BEGIN_CALL(context, path && reader);
    *reader = calloc(1, sizeof **reader);
    if (!*reader)
        return OUT_OF_MEMORY(&context->monitor, sizeof **reader);
    const plssvm_status status = start(context, path, options, *reader);
    if (status != PLSSVM_OK) {
        plssvm_reader_free(*reader);
        *reader = NULL;
    }
    return status;
}

/* Gives the table's arrays to the data set, and copies back the rows after the first `count`. */
static plssvm_status hand_over(monitor *monitor, row_table *table, int64_t count,
                               plssvm_dataset *dataset) {
    const csr all = dataset->rows = table->rows;
    dataset->rows.rows = count;
    dataset->labels = table->leading;
    table->rows = (csr){0};
    table->leading = NULL;
    memset(&table->capacity, 0, sizeof table->capacity);

    const int64_t first = all.starts[count];
    const int64_t entries = csr_nonzeros(&all) - first;
    TRY(row_table_reserve(monitor, table, 1, all.rows - count, entries));
    table->rows.rows = all.rows - count;
    for (int64_t row = 0; row < table->rows.rows; row++) {
        table->rows.starts[row + 1] = all.starts[count + row + 1] - first;
        table->leading[row] = dataset->labels[count + row];
    }
    memcpy(table->rows.indices, all.indices + first, (size_t)entries * sizeof(int32_t));
    memcpy(table->rows.values, all.values + first, (size_t)entries * sizeof(double));
    return PLSSVM_OK;
}

static plssvm_status take_piece(plssvm_reader *reader, plssvm_dataset *dataset) {
    row_table *table = &reader->table;
    int64_t count = 1;
    while (count < smaller(table->rows.rows, reader->quota.rows) &&
           table->rows.starts[count] < reader->quota.nonzeros)
        count++;
    TRY(hand_over(reader->source.monitor, table, count, dataset));
    dataset->features = table->features;
    dataset->from_file = true;
    dataset->rows_before = reader->handed_out;
    reader->handed_out += count;
    snprintf(dataset->name, sizeof dataset->name, "%s", reader->source.name);
    if (table->odd_label.line > 0)
        snprintf(dataset->odd_label, sizeof dataset->odd_label, "line %" PRId64 ": '%s'",
                 table->odd_label.line, table->odd_label.token.letters);
    if (table->unlabelled.line == 0)
        return names_copy(reader->source.monitor, &table->names, &dataset->names);
    free(dataset->labels);
    dataset->labels = NULL;
    return PLSSVM_OK;
}

/* What can be said only of the whole file. */
static plssvm_status note_end(plssvm_reader *reader) {
    const text_source *source = &reader->source;
    const row_table *table = &reader->table;
    const int64_t rows = reader->handed_out + table->rows.rows;
    reader->ended = true;
    if (rows == 0)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s is empty: it has no rows",
                    source->name);
    if (!reader->format.arff && table->unlabelled.line > 0 &&
        table->last_line - table->unlabelled.line >= rows)
        monitor_warn(source->monitor,
                     "%s has no labels, and lines without features between its rows; those are "
                     "skipped. Write a row of zeros as 1:0",
                     source->name);
    return PLSSVM_OK;
}

static plssvm_status next_piece(plssvm_context *context, plssvm_reader *reader,
                                plssvm_dataset **dataset) {
    text_source *source = &reader->source;
    source->monitor = &context->monitor;
    monitor_phase(source->monitor, PLSSVM_PHASE_READING);
    if (reader->failed)
        return FAIL(source->monitor, PLSSVM_ERROR_ARGUMENT, "the reader has failed before");
    TRY(row_reader_read(context, source, reader->format, reader->quota, &reader->table));
    if (!reader->ended && source->ended && text_is_empty(source->window))
        TRY(note_end(reader));
    if (reader->table.rows.rows == 0)
        return PLSSVM_OK;
    *dataset = calloc(1, sizeof **dataset);
    return *dataset ? take_piece(reader, *dataset)
                    : OUT_OF_MEMORY(source->monitor, sizeof **dataset);
}

plssvm_status plssvm_reader_next(plssvm_context *context, plssvm_reader *reader,
                                 plssvm_dataset **dataset) {
    CLEAR_RESULT(dataset);
    BEGIN_CALL(context, reader && dataset);
    const plssvm_status status = next_piece(context, reader, dataset);
    if (status != PLSSVM_OK) {
        reader->failed = true;
        plssvm_dataset_free(*dataset);
        *dataset = NULL;
    }
    return status;
}

void plssvm_reader_free(plssvm_reader *reader) {
    if (!reader)
        return;
    row_table_free(&reader->table);
    names_free(&reader->arff.values);
    text_source_close(&reader->source);
    free(reader->path);
    free(reader);
}

plssvm_status plssvm_dataset_read(plssvm_context *context, const char *path,
                                  plssvm_dataset **dataset) {
    CLEAR_RESULT(dataset);
    BEGIN_CALL(context, path && dataset);
    plssvm_reader *reader = NULL;
    plssvm_status status = plssvm_reader_open(context, path, NULL, &reader);
    if (status == PLSSVM_OK)
        status = plssvm_reader_next(context, reader, dataset);
    plssvm_reader_free(reader);
    return status;
}
