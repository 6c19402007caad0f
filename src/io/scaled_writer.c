/* Scaled rows to LIBSVM data files, with the bytes of LIBSVM's svm-scale. */
#include "core/ranges.h"
#include "io/line_writer.h"

#include <string.h>

typedef struct scaling {
    const plssvm_ranges *ranges;
    const plssvm_dataset *dataset;
} scaling;

static const char *name_of(const plssvm_dataset *dataset, int64_t row) {
    return dataset->labels ? plssvm_dataset_label_name(dataset, dataset->labels[row]) : NULL;
}

static int64_t row_bytes(const void *content, int64_t row) {
    const scaling *job = content;
    const int64_t *starts = job->dataset->rows.starts;
    const char *name = name_of(job->dataset, row);
    return (starts[row + 1] - starts[row] + job->ranges->filled_count + 1) * ENTRY_SIZE +
           (name ? (int64_t)strlen(name) : 0);
}

static char *print_row(const void *content, int64_t row, char *start, locale_t c_locale) {
    const scaling *job = content;
    const plssvm_dataset *dataset = job->dataset;
    char *text = start;
    if (dataset->labels) {
        const char *name = name_of(dataset, row);
        text =
            name ? stpcpy(text, name)
                 : number_write_17(text, scaled_label(job->ranges, dataset->labels[row]), c_locale);
        *text++ = ' ';
    }
    for (scaled_row own = scaled_row_of(job->ranges, &dataset->rows, row); scaled_row_next(&own);) {
        text = integer_write(text, (uint64_t)own.index);
        *text++ = ':';
        text = number_write_6(text, own.value, c_locale);
        *text++ = ' ';
    }
    return stpcpy(text, text == start ? "1:0 \n" : "\n"); /* a blank line would be no row */
}

plssvm_status plssvm_ranges_print(plssvm_context *context, const plssvm_ranges *ranges,
                                  const plssvm_dataset *dataset, plssvm_output *output) {
    BEGIN_CALL(context, ranges && dataset && output);
    TRY(ranges_check(&context->monitor, ranges, dataset));
    monitor_phase(&context->monitor, PLSSVM_PHASE_WRITING);
    const scaling job = {ranges, dataset};
    return write_lines(context, &(line_source){&job, dataset->rows.rows, row_bytes, print_row},
                       output);
}
