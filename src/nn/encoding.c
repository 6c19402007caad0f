#include "nn/encoding.h"

#include "nn/layer.h"

#include <inttypes.h>
#include <stdlib.h>

plssvm_status encoding_create(monitor *monitor, int64_t steps, encoding **encoding) {
    *encoding = calloc(1, sizeof **encoding);
    if (!*encoding)
        return OUT_OF_MEMORY(monitor, sizeof **encoding);
    (*encoding)->steps = steps;
    (*encoding)->label.gain = 1;
    return PLSSVM_OK;
}

void encoding_free(encoding *encoding) {
    if (!encoding)
        return;
    names_free(&encoding->names);
    scaler_free(&encoding->inputs);
    schema_release(encoding->schema);
    free(encoding);
}

int64_t encoding_position(const encoding *encoding, int32_t index) {
    if (encoding->steps == 0)
        return column_of(&encoding->inputs.columns, index);
    const int64_t position = (int64_t)index - encoding->inputs.columns.indices[0];
    return position >= 0 && position < encoding->steps * encoding->inputs.columns.count ? position
                                                                                        : -1;
}

static int64_t input_at(const encoding *encoding, int64_t position) {
    return encoding->steps ? position % encoding->inputs.columns.count : position;
}

int64_t encoding_index(const encoding *encoding, int64_t position) {
    return encoding->steps ? encoding->inputs.columns.indices[0] + position
                           : encoding->inputs.columns.indices[position];
}

void encode_row(const encoding *encoding, const csr *rows, int64_t row, double *inputs) {
    const int64_t width = encoding->inputs.columns.count;
    for (int64_t step = 0; step < larger(encoding->steps, 1); step++)
        for (int64_t i = 0; i < width; i++)
            inputs[step * width + i] =
                -encoding->inputs.scalings[i].centre * encoding->inputs.scalings[i].gain;
    for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
        const int64_t position = encoding_position(encoding, rows->indices[entry]);
        if (position < 0)
            continue;
        const scaling scaling = encoding->inputs.scalings[input_at(encoding, position)];
        inputs[position] = (rows->values[entry] - scaling.centre) * scaling.gain;
    }
}

static plssvm_status cut_into_steps(monitor *monitor, encoding *encoding,
                                    const plssvm_dataset *dataset,
                                    const plssvm_nn_fit_options *options) {
    const int64_t lowest = !csr_uses_index_zero(&dataset->rows);
    const int64_t first = options->first_index < 0 ? lowest : options->first_index;
    const int64_t features = dataset->features + 1 - first;
    const int64_t steps = encoding->steps;
    int64_t width = options->step_features;
    if (first > lowest)
        return FAIL(monitor, PLSSVM_ERROR_DATA, "%s uses index 0, so the first index cannot be 1",
                    dataset->name);
    if (width == 0 && features % steps != 0)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s has %" PRId64 " features, which do not divide into %" PRId64
                    " steps; %sif the last ones are zero in every row, say how many a step has "
                    "(--step-features)",
                    dataset->name, features, steps,
                    first == 1 && (features + 1) % steps == 0
                        ? "if its indices count from 0, say so (--first-index 0), or "
                        : "");
    width = width ? width : features / steps;
    if (width * steps < features || width > MAX_WIDTH)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s has %" PRId64 " features, which is more than %" PRId64 " steps of %" PRId64,
                    dataset->name, features, steps, smaller(width, MAX_WIDTH));
    int32_t *indices = memory_resize(monitor, NULL, width, sizeof *indices);
    if (!indices)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; i < width; i++)
        indices[i] = (int32_t)(first + i);
    const plssvm_status status = scaler_start(monitor, &encoding->inputs, indices, width);
    free(indices);
    return status;
}

plssvm_status encoding_fit(monitor *monitor, encoding *encoding, const plssvm_dataset *dataset,
                           const int64_t *rows, int64_t count,
                           const plssvm_nn_fit_options *options) {
    const csr *matrix = &dataset->rows;
    if (csr_nonzeros(matrix) == 0)
        return FAIL(monitor, PLSSVM_ERROR_DATA, "%s has no feature that is not zero",
                    dataset->name);
    TRY(encoding->steps
            ? cut_into_steps(monitor, encoding, dataset, options)
            : scaler_start(monitor, &encoding->inputs, matrix->indices, csr_nonzeros(matrix)));
    TRY(dataset_schema(monitor, dataset, &encoding->schema));
    scaling_rule rule = {PLSSVM_SCALING_STANDARD, .spares_rare = true};
    const weighted_rows fitted = {rows, count, NULL};
    if (options->task == PLSSVM_TASK_REGRESSION)
        encoding->label = scaling_of_values(rule, dataset->labels, fitted);
    rule.steps = encoding->steps;
    return options->standardize ? scaler_fit(monitor, &encoding->inputs, rule, matrix, fitted)
                                : PLSSVM_OK;
}
