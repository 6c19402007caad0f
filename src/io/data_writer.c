/* Rows to LIBSVM data files. Scaled ones have the bytes of LIBSVM's svm-scale. */
#include "data/ranges.h"
#include "io/line_writer.h"
#include "io/name_token.h"
#include "table/conform.h"

#include <string.h>

typedef struct row_printer {
    const plssvm_dataset *dataset;
    const plssvm_ranges *ranges; /* or NULL */
    char *(*write_value)(char *text, double value, locale_t c_locale);
} row_printer;

static const char *name_of(const plssvm_dataset *dataset, int64_t row) {
    return dataset->labels ? plssvm_dataset_label_name(dataset, dataset->labels[row]) : NULL;
}

static int64_t row_bytes(const void *content, int64_t row) {
    const row_printer *job = content;
    const int64_t *starts = job->dataset->rows.starts;
    const int64_t filled = job->ranges ? job->ranges->features.filled_count : 0;
    const char *name = name_of(job->dataset, row);
    return (starts[row + 1] - starts[row] + filled + 1) * ENTRY_SIZE +
           (name ? (int64_t)strlen(name) : 0);
}

/* A table's classes may have names that are not one token. */
static char *print_name(const plssvm_dataset *dataset, const char *name, char *text) {
    char *end = stpcpy(text, name);
    if (dataset->format != FORMAT_LIBSVM)
        name_underscore(text);
    return end;
}

static char *print_label(const row_printer *job, int64_t row, char *text, locale_t c_locale) {
    const char *name = name_of(job->dataset, row);
    const double label = job->dataset->labels[row];
    text = name          ? print_name(job->dataset, name, text)
           : job->ranges ? number_write_17(text, scaled_label(job->ranges, label), c_locale)
                         : number_write(text, label, c_locale);
    return stpcpy(text, " ");
}

static char *print_feature(const row_printer *job, int32_t index, double value, char *text,
                           locale_t c_locale) {
    text = integer_write(text, (uint64_t)index);
    *text++ = ':';
    text = job->write_value(text, value, c_locale);
    *text++ = ' ';
    return text;
}

static char *print_row(const void *content, int64_t row, char *start, locale_t c_locale) {
    const row_printer *job = content;
    const csr *rows = &job->dataset->rows;
    char *text = job->dataset->labels ? print_label(job, row, start, c_locale) : start;
    const char *const features = text;
    if (job->ranges)
        for (scaled_row cursor = scaled_row_of(&job->ranges->features, rows, row);
             scaled_row_next(&cursor);)
            text = print_feature(job, cursor.index, cursor.value, text, c_locale);
    else
        for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
            text = print_feature(job, rows->indices[entry], rows->values[entry], text, c_locale);
    /* A blank line would be no row, and a lone label with a comma would be taken for CSV. */
    const bool needs_zero =
        text == features && (text == start || memchr(start, ',', (size_t)(text - start)));
    return stpcpy(text, needs_zero ? "1:0 \n" : "\n");
}

/* ARFF keeps classes such as 01 and 1 apart, but a LIBSVM file would merge them. */
static void warn_of_equal_labels(plssvm_context *context, const name_table *names) {
    double numbers[MAX_CLASSES];
    for (int64_t index = 0; index < names->count; index++) {
        numbers[index] = name_value(names->names[index], context->c_locale);
        for (int64_t other = 0; other < index; other++)
            if (numbers[other] == numbers[index]) {
                monitor_warn(&context->monitor,
                             "the labels '%.40s' and '%.40s' are one number; to keep them apart, "
                             "read the output with --use_strings_as_labels",
                             names->names[other], names->names[index]);
                return;
            }
    }
}

static plssvm_status refuse_equal_names(monitor *monitor, const plssvm_dataset *dataset) {
    char *const *names = dataset->names.names;
    for (int64_t index = 0; dataset->format != FORMAT_LIBSVM && index < dataset->names.count;
         index++)
        for (int64_t other = 0; other < index; other++)
            if (names_equal_underscored(names[index], names[other]))
                return FAIL(monitor, PLSSVM_ERROR_DATA,
                            "%s: the classes '%s' and '%s' would be one in a LIBSVM file, where a "
                            "label is one word; rename one",
                            dataset->name, name_quote(names[other]).letters,
                            name_quote(names[index]).letters);
    return PLSSVM_OK;
}

static plssvm_status print_rows(plssvm_context *context, row_printer job, plssvm_output *output) {
    if (job.dataset->labels && job.dataset->lacks_labels)
        return FAIL(&context->monitor, PLSSVM_ERROR_DATA,
                    "%s: only some rows have a label, which a LIBSVM file cannot hold; to write "
                    "them all without one, give --label none",
                    job.dataset->name);
    TRY(refuse_targets(&context->monitor, job.dataset, "a LIBSVM file"));
    TRY(refuse_equal_names(&context->monitor, job.dataset));
    warn_of_equal_labels(context, &job.dataset->names);
    monitor_phase(&context->monitor, PLSSVM_PHASE_WRITING);
    return write_lines(context, &(line_source){&job, job.dataset->rows.rows, row_bytes, print_row},
                       output);
}

plssvm_status plssvm_dataset_print(plssvm_context *context, const plssvm_dataset *dataset,
                                   bool exact, plssvm_output *output) {
    BEGIN_CALL(context, dataset && output);
    return print_rows(context, (row_printer){dataset, NULL, exact ? number_write : number_write_6},
                      output);
}

plssvm_status plssvm_ranges_print(plssvm_context *context, const plssvm_ranges *ranges,
                                  const plssvm_dataset *dataset, plssvm_output *output) {
    BEGIN_CALL(context, ranges && dataset && output);
    plssvm_dataset view;
    plssvm_status status;
    TRY_OR_CLEAN(dataset_conform(context, dataset, ranges->schema, &view));
    TRY_OR_CLEAN(ranges_check(&context->monitor, ranges, &view));
    status = print_rows(context, (row_printer){&view, ranges, number_write_6}, output);
cleanup:
    csr_free(&view.rows);
    return status;
}
