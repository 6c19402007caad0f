#include "table/table_reader.h"

#include "table/arff.h"
#include "table/cell_reader.h"
#include "table/csv_head.h"
#include "table/encode.h"
#include "table/inference.h"

#include <stdio.h>
#include <stdlib.h>

plssvm_status table_reader_start(plssvm_context *context, text_source *source, data_format format,
                                 const plssvm_reader_options *options, table_reader *reader) {
    monitor *monitor = source->monitor;
    reader->infers =
        !options->schema && !options->piece_rows && !options->piece_nonzeros && !options->prompt;
    reader->for_training = reader->infers && options->for_training;
    reader->use = options->columns;
    reader->schema = schema_retain(options->schema);
    reader->labels = (label_reading){options->labels, .drops_rows = reader->infers,
                                     .only_scored = options->schema != NULL};
    TRY(layout_create(monitor, format, source->name, &reader->layout));
    table_layout *layout = reader->layout;
    TRY(format == FORMAT_ARFF ? arff_read_header(source, layout)
                              : csv_read_head(source, options, context->c_locale, layout));
    TRY(csv_start(monitor, layout->separator, &reader->parser));
    TRY(layout_choose(monitor, layout, options));
    reader->pool.monitor = monitor;
    return reader->infers ? match_training_labels(&reader->pool, layout, &reader->match)
                          : match_columns(&reader->pool, layout, reader->schema, &reader->match);
}

static plssvm_status read_piece(plssvm_context *context, text_source *source, row_quota quota,
                                table_reader *reader, cell_table *table) {
    table->marks = reader->marks;
    table->label = reader->match.label;
    table->targets = reader->match.labels;
    for (int64_t column = 0; column < layout_width(reader->layout); column++) {
        const schema_column *target = &reader->match.targets[column];
        table->columns[column].target =
            target->role == ROLE_LABEL && table->targets > 0 ? target->first_feature : 0;
        table->columns[column].verbatim =
            column == reader->layout->groups || (column == table->label && table->targets == 1 &&
                                                 reader->labels.kind != PLSSVM_LABELS_QUANTITIES);
    }
    TRY(reader->infers ? read_all_cells(context, source, &reader->parser, table)
                       : read_cells(source, &reader->parser, context->c_locale, quota, table));
    reader->marks = table->marks;
    return PLSSVM_OK;
}

/* A table follows its own schema column by column, even one with ignored columns and no header. */
static plssvm_status follow_own_schema(plssvm_context *context, table_reader *reader,
                                       plssvm_dataset *dataset) {
    TRY(infer_schema(&context->monitor, context->c_locale, reader->use, dataset));
    column_match *match = &reader->match;
    for (int64_t column = 0; column < layout_width(reader->layout); column++)
        if (gives_features(&dataset->schema->columns[column]))
            match->targets[column] = dataset->schema->columns[column];
    match->features = dataset->schema->features;
    return PLSSVM_OK;
}

plssvm_status table_reader_next(plssvm_context *context, text_source *source, row_quota quota,
                                table_reader *reader, plssvm_dataset **result) {
    monitor *monitor = source->monitor;
    plssvm_dataset *dataset = *result = malloc(sizeof *dataset);
    if (!dataset)
        return OUT_OF_MEMORY(monitor, sizeof *dataset);
    *dataset = (plssvm_dataset){.from_file = true,
                                .rows_before = reader->handed_out,
                                .format = reader->layout->format,
                                .schema = schema_retain(reader->schema)};
    snprintf(dataset->name, sizeof dataset->name, "%s", source->name);
    expect_work_if_large(context, source->file.size);
    TRY(cells_create(monitor, reader->layout, &dataset->cells));
    TRY(read_piece(context, source, quota, reader, dataset->cells));
    if (dataset->cells->cells.rows == 0) {
        plssvm_dataset_free(dataset);
        *result = NULL;
        return reader->handed_out > 0
                   ? PLSSVM_OK
                   : FAIL(monitor, PLSSVM_ERROR_DATA, "%s is empty: it has no rows", source->name);
    }
    reader->handed_out += dataset->cells->cells.rows;
    reader->labels.c_locale = context->c_locale;
    TRY(read_labels(monitor, &reader->labels, dataset));
    if (reader->layout->groups >= 0)
        TRY(read_groups(monitor, context->c_locale, dataset));
    if (reader->infers)
        TRY(follow_own_schema(context, reader, dataset));
    dataset->features = dataset->shortest = reader->match.features;
    if (reader->for_training)
        return encode_cells_in_place(monitor, context->c_locale, dataset->cells,
                                     rows_of_table(dataset), &reader->match, &dataset->rows);
    return encode_cells(monitor, context->c_locale, dataset->cells, rows_of_table(dataset),
                        &reader->match, &reader->warned, &dataset->rows);
}

void table_reader_free(table_reader *reader) {
    layout_release(reader->layout);
    csv_free(&reader->parser);
    names_free(&reader->labels.names);
    schema_release(reader->schema);
    pool_free(&reader->pool);
}
