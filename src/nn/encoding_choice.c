/* Which features of a data set become a network's inputs: as a table, as steps, or as pixels. */
#include "nn/encoding.h"
#include "nn/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static plssvm_status start_consecutive(monitor *monitor, encoding *encoding, span indices) {
    int32_t *list = memory_resize(monitor, NULL, indices.count, sizeof *list);
    if (!list)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; i < indices.count; i++)
        list[i] = (int32_t)(indices.first + i);
    const plssvm_status status = scaler_start(monitor, &encoding->inputs, list, indices.count);
    free(list);
    return status;
}

/* A LIBSVM file leaves out zeros, so it may lack the last pixels of the last line. */
static plssvm_status check_image(monitor *monitor, const plssvm_dataset *dataset, span features,
                                 const plssvm_nn_fit_options *options) {
    const value_shape image = {larger(options->channels, 1),
                               {options->height, options->width},
                               .sequence = options->steps != 0};
    const int64_t steps = options->steps < 0 ? divide_up(features.count, values_of(&image))
                                             : larger(options->steps, 1);
    const int64_t lacking = steps * values_of(&image) - features.count;
    const bool sparse = dataset->from_file && dataset->format == FORMAT_LIBSVM;
    if (lacking == 0 || (sparse && lacking > 0 && lacking < options->width * image.channels))
        return PLSSVM_OK;
    char advice[96] = "";
    if (sparse && lacking > 0)
        snprintf(advice, sizeof advice,
                 "; if the rest is zero in every row, end one with %" PRId64 ":0",
                 features.first + features.count + lacking - 1);
    return FAIL(monitor, PLSSVM_ERROR_DATA, "%s has %" PRId64 " features, and %s are %" PRId64 "%s",
                dataset->name, features.count, name_shape(&image).text, features.count + lacking,
                advice);
}

static plssvm_status find_step_width(monitor *monitor, const plssvm_dataset *dataset, span features,
                                     int64_t steps, int64_t *width) {
    const bool may_count_from_0 =
        dataset->from_file && features.first == 1 && (features.count + 1) % steps == 0;
    if (*width == 0 && features.count % steps != 0)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s has %" PRId64 " features, which do not divide into %" PRId64 " steps%s%s",
                    dataset->name, features.count, steps,
                    may_count_from_0 ? "; if its indices count from 0, say so (--first-index 0)"
                                     : "",
                    dataset->from_file ? "; if the last ones are zero in every row, say how many a "
                                         "step has (--step-features)"
                                       : "");
    *width = *width ? *width : features.count / steps;
    if (*width * steps < features.count || *width > MAX_WIDTH)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s has %" PRId64 " features, which is more than %" PRId64 " steps of %" PRId64,
                    dataset->name, features.count, steps, smaller(*width, MAX_WIDTH));
    return PLSSVM_OK;
}

/* Rows that have no gaps, and yet end early, are shorter sequences rather than sparse ones. */
static void warn_of_short_rows(monitor *monitor, const plssvm_dataset *dataset, int64_t first,
                               int64_t steps, int64_t width) {
    const csr *rows = &dataset->rows;
    double spanned = 0;
    int64_t short_rows = 0;
    for (int64_t row = 0; row < rows->rows; row++) {
        const int64_t features = larger(csr_row_end(rows, row) + 1 - first, 0);
        spanned += (double)features;
        short_rows += features <= (steps - 1) * width;
    }
    if (steps > 1 && 4 * short_rows > rows->rows && (double)csr_nonzeros(rows) >= 0.95 * spanned)
        monitor_warn(monitor,
                     "%s: %" PRId64 " rows end before step %" PRId64
                     ", and are read on as zeros; if their lengths vary, make the steps auto",
                     dataset->name, short_rows, steps);
}

static plssvm_status choose_consecutive(monitor *monitor, encoding *encoding,
                                        const plssvm_dataset *dataset,
                                        const plssvm_nn_fit_options *options) {
    const int64_t lowest = !csr_uses_index_zero(&dataset->rows);
    const int64_t first = options->first_index < 0 ? lowest : options->first_index;
    const span features = {first, dataset->features + 1 - first};
    if (first > lowest)
        return FAIL(monitor, PLSSVM_ERROR_DATA, "%s uses index 0, so the first index cannot be 1",
                    dataset->name);
    int64_t width = encoding->pixels > 0 ? options->channels : options->step_features;
    if (encoding->pixels > 0) {
        TRY(check_image(monitor, dataset, features, options));
    } else if (encoding->steps > 0) {
        TRY(find_step_width(monitor, dataset, features, encoding->steps, &width));
        warn_of_short_rows(monitor, dataset, first, encoding->steps, width);
    }
    return start_consecutive(monitor, encoding, (span){first, larger(width, 1)});
}

plssvm_status encoding_choose(monitor *monitor, encoding *encoding, const plssvm_dataset *dataset,
                              const plssvm_nn_fit_options *options) {
    const csr *rows = &dataset->rows;
    if (csr_nonzeros(rows) == 0 && (!options->incremental || dataset->features == 0))
        return FAIL(monitor, PLSSVM_ERROR_DATA, "%s has no feature that is not zero",
                    dataset->name);
    TRY(dataset_schema(monitor, dataset, &encoding->schema));
    if (is_consecutive(encoding) && schema_category_columns(encoding->schema) > 0)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s has columns of categories, and steps and pixels must be numbers; give each "
                    "word its number",
                    dataset->name);
    const bool varies = encoding->steps == PLSSVM_NN_STEPS_AUTO;
    if (schema_width(encoding->schema) == 0) /* then it is new, and not shared */
        encoding->schema->open_ended = varies;
    if ((is_consecutive(encoding) && dataset->fills_cells) ||
        varies != encoding->schema->open_ended)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "%s must be read with the `columns` that suit these steps or pixels",
                    dataset->name);
    if (is_consecutive(encoding))
        return choose_consecutive(monitor, encoding, dataset, options);
    if (!options->incremental)
        return scaler_start(monitor, &encoding->inputs, rows->indices, csr_nonzeros(rows));
    if (dataset->features > MAX_WIDTH)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s has %" PRId64 " features, and a network has at most %d inputs",
                    dataset->name, dataset->features, MAX_WIDTH);
    const int64_t first = !csr_uses_index_zero(rows);
    return start_consecutive(monitor, encoding, (span){first, dataset->features + 1 - first});
}
