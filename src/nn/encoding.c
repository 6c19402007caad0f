#include "nn/encoding.h"

#include "nn/layer.h"

#include <inttypes.h>
#include <stdlib.h>

plssvm_status encoding_create(monitor *monitor, int64_t steps, int64_t pixels,
                              encoding **encoding) {
    *encoding = calloc(1, sizeof **encoding);
    if (!*encoding)
        return OUT_OF_MEMORY(monitor, sizeof **encoding);
    (*encoding)->steps = steps;
    (*encoding)->pixels = pixels;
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

int64_t encoding_index(const encoding *encoding, int64_t position) {
    return is_consecutive(encoding) ? encoding->inputs.columns.indices[0] + position
                                    : encoding->inputs.columns.indices[position];
}

void encode_row(const encoding *encoding, const csr *rows, int64_t row, int64_t count,
                double *inputs) {
    const column_list *columns = &encoding->inputs.columns;
    const scaling *scalings = encoding->inputs.scalings;
    for (int64_t first = 0; first < count; first += columns->count)
        for (int64_t i = 0; i < columns->count; i++)
            inputs[first + i] = -scalings[i].centre * scalings[i].gain;
    for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
        const int32_t index = rows->indices[entry];
        const int64_t position = is_consecutive(encoding) ? (int64_t)index - columns->indices[0]
                                                          : column_of(columns, index);
        if (position < 0 || position >= count)
            continue;
        const scaling scaling = scalings[position % columns->count];
        inputs[position] = (rows->values[entry] - scaling.centre) * scaling.gain;
    }
}

/* An empty row is one step of zeros. */
static plssvm_status find_lengths(monitor *monitor, const encoding *encoding,
                                  const plssvm_dataset *dataset, int64_t *lengths) {
    for (int64_t row = 0; row < dataset->rows.rows; row++) {
        const int64_t features = csr_row_end(&dataset->rows, row) + 1 - encoding_index(encoding, 0);
        lengths[row] = larger(divide_up(features, step_width(encoding)), 1);
        if (lengths[row] > MAX_WIDTH)
            return FAIL(monitor, PLSSVM_ERROR_DATA,
                        "%s: row %" PRId64 " has %" PRId64 " steps, and the limit is %d",
                        dataset->name, row_number(dataset, row), lengths[row], MAX_WIDTH);
    }
    return PLSSVM_OK;
}

plssvm_status encoding_standardize(pool *pool, encoding *encoding, const plssvm_dataset *dataset,
                                   weighted_rows rows) {
    scaling_rule rule = {PLSSVM_SCALING_STANDARD, .spares_rare = true};
    if (is_consecutive(encoding))
        rule.runs = larger(encoding->steps, 1) * larger(encoding->pixels, 1);
    if (encoding->steps == PLSSVM_NN_STEPS_AUTO) {
        int64_t *lengths = TAKE(pool, int64_t, dataset->rows.rows);
        TRY(pool->status);
        TRY(find_lengths(pool->monitor, encoding, dataset, lengths));
        rule.lengths = lengths;
    }
    return scaler_fit(pool->monitor, &encoding->inputs, rule, &dataset->rows, rows);
}

/* An unseen feature is normal in a table, but here it suggests rows of another shape. */
static void warn_of_other_indices(monitor *monitor, const encoding *encoding,
                                  const plssvm_dataset *dataset) {
    const int64_t first = encoding_index(encoding, 0);
    const int64_t last = encoding->steps == PLSSVM_NN_STEPS_AUTO
                             ? MAX_INDEX
                             : first + larger(encoding->steps, 1) * step_width(encoding) - 1;
    if (is_consecutive(encoding) &&
        (dataset->features > last || (first > 0 && csr_uses_index_zero(&dataset->rows))))
        monitor_warn(monitor,
                     "%s has indices outside the network's %s, which run from %" PRId64
                     " to %" PRId64 "; they are ignored",
                     dataset->name, encoding->steps ? "steps" : "pixels", first, last);
}

plssvm_status encoding_measure(pool *pool, const encoding *encoding,
                               const plssvm_dataset *const datasets[2], plssvm_nn_data *data) {
    data->steps = larger(encoding->steps, 1);
    const int count = datasets[1] ? 2 : 1;
    for (int i = 0; i < count; i++)
        warn_of_other_indices(pool->monitor, encoding, datasets[i]);
    if (encoding->steps != PLSSVM_NN_STEPS_AUTO)
        return PLSSVM_OK;
    int64_t *lengths = TAKE(pool, int64_t, data->examples);
    TRY(pool->status);
    for (int i = 0; i < count; i++)
        TRY(find_lengths(pool->monitor, encoding, datasets[i],
                         lengths + i * datasets[0]->rows.rows));
    for (int64_t example = 0; example < data->examples; example++)
        data->steps = larger(data->steps, lengths[example]);
    if (!datasets[0]->from_file) /* an array's outputs are then as wide whatever its rows */
        data->steps =
            larger(data->steps,
                   smaller(divide_up(datasets[0]->features, step_width(encoding)), MAX_WIDTH));
    data->lengths = lengths;
    return PLSSVM_OK;
}
