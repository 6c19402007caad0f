/* Range files: optionally `y`, its bounds and its extremes; then `x`, its bounds, and a line
 * `index lowest highest` for each feature that varies. A table's columns follow in an appendix. */
#include "data/ranges.h"
#include "io/line_writer.h"
#include "io/number_lines.h"
#include "io/preparation.h"
#include "io/row_reader.h"
#include "io/title.h"

#include <stdlib.h>
#include <string.h>

static char *print_interval(char *text, interval range, locale_t c_locale) {
    text = stpcpy(number_write_17(text, range.low, c_locale), " ");
    return stpcpy(number_write_17(text, range.high, c_locale), "\n");
}

static int64_t line_bytes(const void *content, int64_t line) {
    enum { MOST_NUMBERS = 6 };
    (void)content, (void)line;
    return (int64_t)MOST_NUMBERS * ENTRY_SIZE;
}

static char *print_bounds(const void *content, int64_t line, char *text, locale_t c_locale) {
    (void)line;
    const plssvm_ranges *ranges = content;
    if (ranges->scales_labels) {
        text = print_interval(stpcpy(text, "y\n"), ranges->label_bounds, c_locale);
        text = print_interval(text, ranges->label_extremes, c_locale);
    }
    return print_interval(stpcpy(text, "x\n"), ranges->features.bounds, c_locale);
}

static char *print_column(const void *content, int64_t column, char *text, locale_t c_locale) {
    const plssvm_ranges *ranges = content;
    if (ranges->features.extremes[column].low == ranges->features.extremes[column].high)
        return text;
    text = integer_write(text, (uint64_t)ranges->features.columns.indices[column]);
    return print_interval(stpcpy(text, " "), ranges->features.extremes[column], c_locale);
}

static plssvm_status write_ranges(plssvm_context *context, const void *content,
                                  plssvm_output *output) {
    const plssvm_ranges *ranges = content;
    TRY(write_file(context, &(line_source){ranges, 1, line_bytes, print_bounds},
                   &(line_source){ranges, ranges->features.columns.count, line_bytes, print_column},
                   output));
    if (schema_width(ranges->schema) == 0)
        return PLSSVM_OK;
    token_writer appendix = begin_appendix(context, output, ranges->schema);
    return token_writer_finish(&appendix);
}

plssvm_status plssvm_ranges_write(plssvm_context *context, const plssvm_ranges *ranges,
                                  plssvm_output *output) {
    BEGIN_CALL(context, ranges && output);
    return write_ranges(context, ranges, output);
}

plssvm_status plssvm_ranges_save(plssvm_context *context, const plssvm_ranges *ranges,
                                 const char *path) {
    BEGIN_CALL(context, ranges && path);
    return save_file(context, write_ranges, ranges, path);
}

typedef struct range_reader {
    text_source source;
    locale_t c_locale;
    int64_t count; /* of the features, as the file has them */
    int32_t *indices;
    interval *extremes;
    int64_t capacities[2];
} range_reader;

/* Steps past a line that is only the letter, if that comes next. */
static plssvm_status take_letter(text_source *source, const char *letter, bool *found) {
    text first;
    TRY(first_token(source, &first));
    *found = text_equals_in_any_case(first, letter) && text_is_empty(token_next(first.end));
    if (*found)
        text_source_skip(source);
    return PLSSVM_OK;
}

static plssvm_status read_interval(range_reader *reader, bool may_be_point, interval *range) {
    text_source *source = &reader->source;
    double ends[2];
    TRY(read_number_line(source, reader->c_locale, "a lower and an upper bound", 2, ends));
    if (ends[0] > ends[1] || (ends[0] == ends[1] && !may_be_point))
        return refuse_token(source, text_source_peek(source), "the first bound must be the lower");
    *range = (interval){ends[0], ends[1]};
    text_source_skip(source);
    return PLSSVM_OK;
}

static plssvm_status read_bounds(range_reader *reader, plssvm_ranges *ranges) {
    text_source *source = &reader->source;
    TRY(take_letter(source, "y", &ranges->scales_labels));
    if (ranges->scales_labels) {
        TRY(read_interval(reader, false, &ranges->label_bounds));
        TRY(read_interval(reader, true, &ranges->label_extremes));
    }
    bool found;
    TRY(take_letter(source, "x", &found));
    if (found)
        return read_interval(reader, false, &ranges->features.bounds);
    if (text_is_empty(source->window))
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s is empty or cut short: it has no line 'x'", source->name);
    return refuse_token(source, text_source_peek(source),
                        "a range file would have the line 'x' here");
}

static plssvm_status read_feature(range_reader *reader, text first) {
    text_source *source = &reader->source;
    double values[3];
    TRY(read_number_line(source, reader->c_locale, "an index, a minimum and a maximum", 3, values));
    if (!is_class_label(values[0]) || values[0] < 0)
        return refuse_token(source, first, "the index is not a whole number from 0 to 2147483647");
    if (values[1] > values[2])
        return refuse_token(source, text_source_peek(source), "the minimum is above the maximum");
    TRY(memory_reserve(source->monitor, &reader->indices, &reader->capacities[0], reader->count + 1,
                       sizeof(int32_t)));
    TRY(memory_reserve(source->monitor, &reader->extremes, &reader->capacities[1],
                       reader->count + 1, sizeof(interval)));
    reader->indices[reader->count] = (int32_t)values[0];
    reader->extremes[reader->count++] = (interval){values[1], values[2]};
    return PLSSVM_OK;
}

static plssvm_status sort_features(const range_reader *reader, plssvm_ranges *ranges) {
    TRY(columns_list(&ranges->features.pool, reader->indices, reader->count,
                     &ranges->features.columns));
    ranges->features.extremes =
        TAKE(&ranges->features.pool, interval, ranges->features.columns.count);
    TRY(ranges->features.pool.status);
    for (int64_t i = 0; i < reader->count; i++)
        ranges->features.extremes[column_of(&ranges->features.columns, reader->indices[i])] =
            reader->extremes[i];
    for (int64_t i = 0; i < reader->count; i++) {
        const interval kept =
            ranges->features.extremes[column_of(&ranges->features.columns, reader->indices[i])];
        if (kept.low != reader->extremes[i].low || kept.high != reader->extremes[i].high)
            return FAIL(reader->source.monitor, PLSSVM_ERROR_DATA,
                        "%s: feature %d comes twice, with different ranges", reader->source.name,
                        reader->indices[i]);
    }
    return scaler_complete(reader->source.monitor, &ranges->features);
}

static plssvm_status read_ranges(range_reader *reader, plssvm_ranges *ranges) {
    reader->source.stop_at = APPENDIX_START;
    TRY(skip_title(&reader->source, reader->c_locale, 2));
    TRY(read_bounds(reader, ranges));
    for (text first;; text_source_skip(&reader->source)) {
        TRY(first_token(&reader->source, &first));
        if (text_is_empty(first))
            break;
        TRY(read_feature(reader, first));
    }
    if (reader->source.unterminated)
        monitor_warn(reader->source.monitor, "%s may be cut short: its last line has no line end",
                     reader->source.name);
    TRY(sort_features(reader, ranges));
    const column_list *columns = &ranges->features.columns;
    if (!reader->source.stopped)
        return schema_create(reader->source.monitor,
                             columns->count ? columns->indices[columns->count - 1] : 0,
                             &ranges->schema);
    token_reader appendix;
    TRY(open_appendix(&reader->source, reader->c_locale, &appendix, &ranges->schema));
    return token_reader_finish(&appendix);
}

plssvm_status plssvm_ranges_load(plssvm_context *context, const char *path,
                                 plssvm_ranges **ranges) {
    CLEAR_RESULT(ranges);
    BEGIN_CALL(context, path && ranges);
    range_reader reader = {.c_locale = context->c_locale};
    plssvm_status status;
    TRY_OR_CLEAN(row_reader_open(context, path, &reader.source));
    TRY_OR_CLEAN(ranges_create(&context->monitor, ranges));
    TRY_OR_CLEAN(read_ranges(&reader, *ranges));
cleanup:
    if (status != PLSSVM_OK) {
        plssvm_ranges_free(*ranges);
        *ranges = NULL;
    }
    free(reader.indices);
    free(reader.extremes);
    text_source_close(&reader.source);
    return status;
}
