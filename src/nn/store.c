#include "nn/store.h"

#include "backends/device_matrix.h"

/* How many numbers are uploaded at once. They stay in the L2 cache while they become floats. */
enum { STAGING_SIZE = 1 << 16 };

static int64_t input_columns(const examples *examples, int64_t capacity) {
    return smaller(examples->total_steps, capacity * examples->longest);
}

static int64_t target_columns(const examples *examples, int64_t capacity) {
    return smaller(examples->total_rows, capacity * rows_for(examples, examples->longest));
}

double store_bytes(const examples *examples, real_type type, int64_t capacity) {
    return (double)type *
           ((double)examples->network->info.inputs * (double)input_columns(examples, capacity) +
            (double)target_column_height(examples) * (double)target_columns(examples, capacity));
}

plssvm_status store_create(device *device, const examples *examples, real_type type,
                           int64_t capacity, store *store) {
    const int64_t inputs = examples->network->info.inputs;
    const int64_t targets = target_column_height(examples);
    const int64_t rows = target_columns(examples, capacity);
    *store = (struct store){device, examples, .pool = {.monitor = device->monitor}};
    store->staging_size = larger(STAGING_SIZE, larger(inputs * examples->longest, targets));
    store->staging = TAKE(&store->pool, double, store->staging_size);
    store->starts = TAKE(&store->pool, int64_t, capacity);
    store->target_starts = TAKE(&store->pool, int64_t, capacity);
    if (examples->network->words)
        store->words = TAKE(&store->pool, int32_t, inputs * input_columns(examples, capacity));
    store->roles = TAKE(&store->pool, row_role, examples->scored ? rows : 0);
    TRY(store->pool.status);
    TRY(matrix_create(device, type, inputs, input_columns(examples, capacity), &store->inputs));
    return matrix_create(device, type, targets, rows, &store->targets);
}

void store_free(store *store) {
    if (store->device) {
        store->device->ops->release(store->device, store->inputs.data);
        store->device->ops->release(store->device, store->targets.data);
    }
    pool_free(&store->pool);
}

/* Sends the staged columns, and leaves `staged` empty after them. */
static plssvm_status send(store *store, const matrix *to, span *staged) {
    const matrix part = columns_of(*to, staged->first, staged->count);
    *staged = (span){staged->first + staged->count, 0};
    TRY(matrix_upload(store->device, &part, store->staging));
    return monitor_check(store->device->monitor);
}

/* Reserves more columns after the staged ones, which it first sends if the buffer is full. */
static plssvm_status stage_more(store *store, const matrix *to, int64_t columns, span *staged,
                                double **staging) {
    if ((staged->count + columns) * to->rows > store->staging_size)
        TRY(send(store, to, staged));
    *staging = store->staging + staged->count * to->rows;
    staged->count += columns;
    return PLSSVM_OK;
}

static plssvm_status load_inputs(store *store) {
    span staged = {0, 0};
    for (int64_t index = 0; index < store->held.count; index++) {
        const int64_t example = store->held.first + index;
        double *staging;
        store->starts[index] = staged.first + staged.count;
        TRY(stage_more(store, &store->inputs, length_of(store->examples, example), &staged,
                       &staging));
        TRY(write_inputs(store->device->monitor, store->examples, example, store->inputs.type,
                         staging));
        for (int64_t i = 0;
             store->words && i < length_of(store->examples, example) * store->inputs.rows; i++)
            store->words[store->starts[index] * store->inputs.rows + i] = (int32_t)staging[i];
    }
    return send(store, &store->inputs, &staged);
}

static plssvm_status load_targets(store *store) {
    span staged = {0, 0};
    row_role *role = store->roles;
    for (int64_t index = 0; index < store->held.count; index++) {
        const span rows = rows_of_example(store->examples, store->held.first + index);
        store->target_starts[index] = role - store->roles;
        for (int64_t row = rows.first; row < rows.first + rows.count; row++) {
            double *staging;
            TRY(stage_more(store, &store->targets, 1, &staged, &staging));
            TRY(write_targets(store->device->monitor, store->examples, row, store->targets.type,
                              staging, role++));
        }
    }
    return send(store, &store->targets, &staged);
}

plssvm_status store_load(store *store, span examples) {
    store->held = examples;
    TRY(load_inputs(store));
    return store->examples->scored ? load_targets(store) : PLSSVM_OK;
}
