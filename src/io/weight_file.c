/* Row weights from a file that has one a line. */
#include "core/memory.h"
#include "data/dataset.h"
#include "io/number_lines.h"
#include "io/row_reader.h"
#include "io/title.h"

#include <inttypes.h>
#include <stdlib.h>

static plssvm_status read_weights(text_source *source, locale_t c_locale,
                                  const plssvm_dataset *dataset, double *weights) {
    /* The file has a weight for each row of a table, also for one that was left out. */
    const int64_t needed = plssvm_dataset_table_row(dataset, dataset->rows.rows);
    int64_t count = 0;
    int64_t row = 0;
    TRY(skip_title(source, c_locale, 1));
    for (text first;; text_source_skip(source), count++) {
        TRY(first_token(source, &first));
        if (text_is_empty(first))
            break;
        double weight;
        TRY(read_number_line(source, c_locale, "one weight", 1, &weight));
        if (weight < 0)
            return refuse_token(source, first, "the weight is negative");
        if (row < dataset->rows.rows && plssvm_dataset_table_row(dataset, row) == count)
            weights[row++] = weight;
    }
    if (count == needed)
        return PLSSVM_OK;
    return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                "%s has %" PRId64 " weights, but %s has %" PRId64 " rows", source->name, count,
                dataset->name, needed);
}

plssvm_status plssvm_dataset_read_weights(plssvm_context *context, plssvm_dataset *dataset,
                                          const char *path) {
    BEGIN_CALL(context, dataset && path);
    double *weights = memory_resize(&context->monitor, NULL, dataset->rows.rows, sizeof(double));
    if (!weights)
        return PLSSVM_ERROR_MEMORY;
    text_source source;
    plssvm_status status;
    TRY_OR_CLEAN(row_reader_open(context, path, &source));
    TRY_OR_CLEAN(read_weights(&source, context->c_locale, dataset, weights));
    free(dataset->weights);
    dataset->weights = weights;
    weights = NULL;
cleanup:
    free(weights);
    text_source_close(&source);
    return status;
}
