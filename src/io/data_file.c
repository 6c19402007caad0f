/* The reader of data files. It finds the format, and cuts LIBSVM's rows into pieces. */
#include "core/memory.h"
#include "data/dataset.h"
#include "io/row_reader.h"
#include "io/title.h"
#include "table/arff.h"
#include "table/csv_sample.h"
#include "table/table_reader.h"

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
    table_reader cells; /* it has a layout only if the file is a table; the rest is then unused */
    row_table table;    /* rows that are read; the first `taken` are handed out */
    int64_t taken;

    /* These describe only the rows handed out so far, so reading ahead does not change them. */
    int64_t handed_out;
    int64_t features;
    int64_t names;
    bool odd_label;
    bool has_pairs; /* some row has an index:value pair, even with the value zero */

    bool ended;
    bool failed;
};

void plssvm_reader_options_init(plssvm_reader_options *options, size_t size) {
    const plssvm_reader_options defaults = {0};
    options_export(options, size, &defaults, sizeof defaults);
}

static plssvm_status check_options(monitor *monitor, const plssvm_reader_options *options) {
    if (options->piece_rows < 0 || options->piece_nonzeros < 0 ||
        (unsigned)options->labels > PLSSVM_LABELS_QUANTITIES ||
        (unsigned)options->header > PLSSVM_HEADER_PRESENT || options->reserved != 0 ||
        options->reserved_too != 0 || (unsigned)options->columns > PLSSVM_COLUMNS_OPEN_ENDED ||
        (unsigned)options->for_training > 1 || (uint64_t)options->prompt > 1)
        return FAIL(
            monitor, PLSSVM_ERROR_ARGUMENT,
            "a piece's size is negative, labels, header or columns is not one of its enumerators, "
            "prompt or for_training is not 0 or 1, or reserved is not 0");
    return PLSSVM_OK;
}

/* Steps past a title and comments, unless the file is CSV. */
static plssvm_status find_format(text_source *source, const plssvm_reader_options *options,
                                 locale_t c_locale, data_format *format) {
    TRY(text_source_fill(source));
    *format = FORMAT_CSV;
    const table_hints hints = {
        .expected = (options->label && strcmp(options->label, "none") != 0) || options->ignored ||
                    options->groups || options->header != PLSSVM_HEADER_AUTO ||
                    schema_width(options->schema) > 0,
        .one_column = schema_feature_columns(options->schema) == 1};
    if (looks_like_table(source->window, hints, c_locale))
        return PLSSVM_OK;
    TRY(skip_title(source, c_locale, 2));
    bool is_arff;
    const int64_t first_line = source->line;
    TRY(arff_detect(source, &is_arff));
    if (!is_arff && source->line > first_line)
        monitor_warn(source->monitor,
                     "%s: line %" PRId64 " begins with %%, and is skipped as a comment",
                     source->name, first_line);
    *format = is_arff ? FORMAT_ARFF : FORMAT_LIBSVM;
    return PLSSVM_OK;
}

/* Reads the file of this name, or without one, the bytes. */
static plssvm_status start(plssvm_context *context, const char *path, text bytes,
                           const plssvm_reader_options *given, plssvm_reader *reader) {
    monitor *monitor = &context->monitor;
    text_source *source = &reader->source;
    plssvm_reader_options options = plssvm_reader_defaults();
    TRY(options_import(monitor, given, &options, sizeof options));
    TRY(check_options(monitor, &options));
    reader->quota = (row_quota){options.piece_rows ? options.piece_rows : INT64_MAX,
                                options.piece_nonzeros ? options.piece_nonzeros : INT64_MAX};
    reader->format = (row_format){
        .leading = 1, .is_data = true, .text_labels = options.labels == PLSSVM_LABELS_TEXT};
    if (path && !(reader->path = strdup(path)))
        return OUT_OF_MEMORY(monitor, strlen(path));
    TRY(path ? row_reader_open(context, reader->path, source)
             : row_reader_open_memory(context, "the data in memory", bytes.begin,
                                      bytes.end - bytes.begin, source));
    source->file.prompt = options.prompt;
    data_format format;
    TRY(find_format(source, &options, context->c_locale, &format));
    if (format != FORMAT_LIBSVM)
        return table_reader_start(context, source, format, &options, &reader->cells);
    if (options.label || options.ignored || options.groups)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "%s is not a table, so it has no columns to choose or to ignore", source->name);
    return PLSSVM_OK;
}

static plssvm_status open_reader(plssvm_context *context, const char *path, text bytes,
                                 const plssvm_reader_options *options, plssvm_reader **reader) {
    *reader = calloc(1, sizeof **reader);
    if (!*reader)
        return OUT_OF_MEMORY(&context->monitor, sizeof **reader);
    const plssvm_status status = start(context, path, bytes, options, *reader);
    if (status != PLSSVM_OK) {
        plssvm_reader_free(*reader);
        *reader = NULL;
    }
    return status;
}

plssvm_status plssvm_reader_open(plssvm_context *context, const char *path,
                                 const plssvm_reader_options *options, plssvm_reader **reader) {
    CLEAR_RESULT(reader);
    BEGIN_CALL(context, path && reader);
    return open_reader(context, path, (text){0}, options, reader);
}

plssvm_status plssvm_reader_open_bytes(plssvm_context *context, const void *bytes, size_t size,
                                       const plssvm_reader_options *options,
                                       plssvm_reader **reader) {
    CLEAR_RESULT(reader);
    BEGIN_CALL(context, bytes && reader);
    return open_reader(context, NULL, (text){(char *)bytes, (char *)bytes + size}, options, reader);
}

/* The rows of the table, from the first that is not taken, that reach the quota. */
static span next_rows(const plssvm_reader *reader, bool *reached) {
    const csr *rows = &reader->table.rows;
    span next = {reader->taken, 0};
    for (*reached = false; !*reached && next.first + next.count < rows->rows;) {
        next.count++;
        *reached = next.count == reader->quota.rows ||
                   rows->starts[next.first + next.count] - rows->starts[next.first] >=
                       reader->quota.nonzeros;
    }
    return next;
}

static plssvm_status copy_rows(monitor *monitor, const row_table *table, span rows,
                               plssvm_dataset *dataset) {
    const int64_t *starts = table->rows.starts + rows.first;
    const int64_t entries = starts[rows.count] - starts[0];
    csr *copy = &dataset->rows;
    TRY(csr_allocate(monitor, rows.count, entries, copy));
    dataset->labels = memory_resize(monitor, NULL, rows.count, sizeof(double));
    if (!dataset->labels)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t row = 0; row < rows.count; row++) {
        copy->starts[row + 1] = starts[row + 1] - starts[0];
        dataset->labels[row] = table->leading[rows.first + row];
    }
    memcpy(copy->indices, table->rows.indices + starts[0], (size_t)entries * sizeof(int32_t));
    memcpy(copy->values, table->rows.values + starts[0], (size_t)entries * sizeof(double));
    return PLSSVM_OK;
}

static plssvm_status describe_labels(plssvm_reader *reader, plssvm_dataset *dataset) {
    const row_table *table = &reader->table;
    if (table->unlabelled.line > 0) {
        free(dataset->labels);
        dataset->labels = NULL;
        return PLSSVM_OK;
    }
    for (int64_t row = 0; row < dataset->rows.rows; row++) {
        dataset_note_label(dataset, row);
        if (table->names.count > 0)
            reader->names = larger(reader->names, (int64_t)dataset->labels[row] + 1);
    }
    if (dataset->odd_label[0] && !reader->odd_label) /* the table kept the first one's spelling */
        snprintf(dataset->odd_label, sizeof dataset->odd_label, "line %" PRId64 ": '%s'",
                 table->odd_label.line, table->odd_label.token.letters);
    reader->odd_label |= dataset->odd_label[0] != '\0';
    name_table met = table->names;
    met.count = reader->names;
    return names_copy(reader->source.monitor, &met, &dataset->names);
}

static plssvm_status take_piece(plssvm_reader *reader, span rows, plssvm_dataset *dataset) {
    row_table *table = &reader->table;
    dataset->shortest = MAX_INDEX;
    for (int64_t row = rows.first; row < rows.first + rows.count; row++) {
        reader->features = larger(reader->features, table->widths[row]);
        reader->has_pairs |= table->widths[row] >= 0;
        dataset->shortest = smaller(dataset->shortest, larger(table->widths[row], 0));
    }
    if (reader->ended &&
        rows.count == table->rows.rows) { /* the last piece takes over the arrays */
        dataset->rows = table->rows;
        dataset->labels = table->leading;
        table->rows = (csr){0};
        table->leading = NULL;
    } else {
        TRY(copy_rows(reader->source.monitor, table, rows, dataset));
        reader->taken += rows.count;
    }
    dataset->rows.last_indices =
        memory_resize(reader->source.monitor, NULL, rows.count, sizeof(int32_t));
    if (!dataset->rows.last_indices)
        return PLSSVM_ERROR_MEMORY;
    memcpy(dataset->rows.last_indices, table->widths + rows.first,
           (size_t)rows.count * sizeof(int32_t));
    dataset->features = reader->features;
    dataset->from_file = true;
    dataset->rows_before = reader->handed_out;
    reader->handed_out += rows.count;
    snprintf(dataset->name, sizeof dataset->name, "%s", reader->source.name);
    return describe_labels(reader, dataset);
}

/* Lines of bare numbers are rows of zeros, but a whole file of them is more likely something else.
 */
static plssvm_status doubt_bare_labels(const plssvm_reader *reader) {
    const row_table *table = &reader->table;
    const text_source *source = &reader->source;
    bool bare = !reader->has_pairs && reader->handed_out + table->rows.rows > 1;
    for (int64_t row = 0; bare && row < table->rows.rows; row++)
        bare = table->widths[row] < 0;
    if (bare)
        monitor_warn(source->monitor, "%s has only labels, so all its rows are zero", source->name);
    return PLSSVM_OK;
}

/* Makes the checks that need the whole file. */
static plssvm_status note_end(plssvm_reader *reader) {
    const text_source *source = &reader->source;
    const row_table *table = &reader->table;
    const int64_t rows = reader->handed_out + table->rows.rows;
    reader->ended = true;
    if (rows == 0)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s is empty: it has no rows",
                    source->name);
    if (table->unlabelled.line > 0 && table->last_line - table->unlabelled.line >= rows)
        monitor_warn(source->monitor,
                     "%s has no labels, and lines without features between its rows; those are "
                     "skipped. Write a row of zeros as 1:0",
                     source->name);
    TRY(doubt_bare_labels(reader));
    if (table->comma_label.line > 0 && !table->comma_values)
        return refuse_at(
            source, &table->comma_label,
            worded(source->monitor,
                   "the label looks like a list, since no value has a decimal comma; a row "
                   "may have only one label, and a decimal needs a point",
                   "the label looks like a list, since no value has a decimal comma; lists need "
                   "multilabel=True, and a decimal needs a point"));
    return PLSSVM_OK;
}

static plssvm_status read_on(plssvm_context *context, plssvm_reader *reader) {
    text_source *source = &reader->source;
    if (reader->taken > 0)
        row_table_drop(&reader->table, reader->taken);
    reader->taken = 0;
    TRY(row_reader_read(context, source, reader->format, reader->quota, &reader->table));
    return source->file.ended && text_is_empty(source->window) ? note_end(reader) : PLSSVM_OK;
}

static plssvm_status next_piece(plssvm_context *context, plssvm_reader *reader,
                                plssvm_dataset **dataset) {
    text_source *source = &reader->source;
    source->monitor = &context->monitor;
    monitor_phase(source->monitor, PLSSVM_PHASE_READING);
    if (reader->failed)
        return FAIL(source->monitor, PLSSVM_ERROR_ARGUMENT, "the reader has failed before");
    if (reader->cells.layout)
        return table_reader_next(context, source, reader->quota, &reader->cells, dataset);
    bool reached;
    span rows = next_rows(reader, &reached);
    if (!reached && !reader->ended) {
        TRY(read_on(context, reader));
        rows = next_rows(reader, &reached);
    }
    if (rows.count == 0)
        return PLSSVM_OK;
    *dataset = calloc(1, sizeof **dataset);
    return *dataset ? take_piece(reader, rows, *dataset)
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

bool plssvm_reader_met_index_zero(const plssvm_reader *reader) {
    return reader->table.index_zero;
}

void plssvm_reader_free(plssvm_reader *reader) {
    if (!reader)
        return;
    row_table_free(&reader->table);
    table_reader_free(&reader->cells);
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
