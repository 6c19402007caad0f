#include "svm/embedding.h"

#include "svm/device_matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* However fast its tile, a dense row may not hold more entries than this for each non-zero. */
enum { MOST_FILL = 16 };

embedding embedding_choose(device *device, const feature_space *space, real_type type,
                           double largest_norm, double accuracy) {
    embedding result = {.device = device, .space = space, .type = type};
    if (space->kernel != PLSSVM_KERNEL_RBF)
        result.kernel = (kernel_function){KERNEL_POWER, space->degree, space->coef0, 0};
    else if (type == REAL_FLOAT || DOUBLE_ROUNDOFF * row_rounding(space, largest_norm) <= accuracy)
        result.kernel.form = KERNEL_EXP2_DOT;
    else
        result.kernel = (kernel_function){KERNEL_EXP2_DISTANCE, 0, 0, space->gamma * M_LOG2E};
    const kernel_form form = result.kernel.form;
    const double dense_cost =
        entry_cost(&device->costs, form, type, false, (double)space->features);
    const double sparse_cost = entry_cost(&device->costs, form, type, true, space->row_length);
    const bool wasteful = (double)space->features > MOST_FILL * (space->row_length + 2);
    result.sparse =
        space->kernel == PLSSVM_KERNEL_LINEAR ||
        ((sparse_cost < dense_cost || wasteful) && 2 * space->centred_count <= space->features);
    result.entry_cost = result.sparse ? sparse_cost : dense_cost;
    return result;
}

int64_t embedding_row_bytes(const embedding *embedding) {
    const feature_space *space = embedding->space;
    if (!embedding->sparse)
        return (round_up(space->features, ROW_ALIGNMENT) + 1) * embedding->type;
    return (int64_t)(space->row_length + 3) * (embedding->type + (int64_t)sizeof(int32_t));
}

/* Rows being laid out in host memory. */
typedef struct layout {
    const feature_space *space;
    const csr *source;
    const int64_t *list;
    bool centred;
    double factor;        /* of the values */
    double unseen_factor; /* of the squares of features that the model lacks, in the offset */
    double norm_factor;   /* of the squared norm, in the offset */
    device_rows rows;
} layout;

/* Returns the value as it was stored. */
static inline double put(const device_rows *rows, void *array, int64_t at, double value) {
    if (rows->type == REAL_FLOAT)
        return ((float *)array)[at] = (float)value;
    return ((double *)array)[at] = value;
}

/* One row's entries on their way out. With `counting`, they are only counted. */
typedef struct row_writer {
    const layout *layout;
    bool counting;
    int64_t first;
    int64_t count;
    double norm;
    double unseen;
} row_writer;

static inline void write_entry(row_writer *writer, int64_t feature, double value) {
    const layout *layout = writer->layout;
    const device_rows *rows = &layout->rows;
    const int64_t at = writer->first + (rows->sparse ? writer->count : feature);
    writer->count++;
    if (writer->counting)
        return;
    if (rows->sparse)
        rows->indices[at] = (int32_t)feature;
    const double centre = layout->centred ? layout->space->centre[feature] : 0;
    const double stored = put(rows, rows->values, at, layout->factor * (value - centre));
    writer->norm += stored * stored;
}

/* Merges the row with the centred features, whose zeros are zeros no longer. */
static inline void write_row(row_writer *writer, int64_t row) {
    const layout *layout = writer->layout;
    const csr *source = layout->source;
    const int64_t id = layout->list ? layout->list[row] : row;
    const int32_t *absent = layout->space->centred;
    const int32_t *end = absent + (layout->centred ? layout->space->centred_count : 0);
    for (int64_t entry = source->starts[id]; entry < source->starts[id + 1]; entry++) {
        const int64_t feature = feature_of(layout->space, source->indices[entry]);
        if (feature < 0) {
            writer->unseen += source->values[entry] * source->values[entry];
            continue;
        }
        for (; absent < end && *absent <= feature; absent++)
            if (*absent < feature)
                write_entry(writer, *absent, 0);
        write_entry(writer, feature, source->values[entry]);
    }
    for (; absent < end; absent++)
        write_entry(writer, *absent, 0);
}

static void count_entries(layout *layout) {
    device_rows *rows = &layout->rows;
    rows->starts[0] = 0;
    for (int64_t row = 0; row < rows->count; row++) {
        row_writer writer = {.layout = layout, .counting = true};
        write_row(&writer, row);
        rows->starts[row + 1] = rows->starts[row] + writer.count;
        rows->longest = larger(rows->longest, writer.count);
    }
    rows->nonzeros = rows->starts[rows->count];
}

static int64_t value_count(const device_rows *rows) {
    return rows->sparse ? rows->nonzeros : rows->count * rows->stride;
}

static void write_rows(layout *layout, int threads) {
    device_rows *rows = &layout->rows;
    double largest = 0;
#pragma omp parallel for num_threads(threads)                                                      \
    reduction(max                                                                                  \
              : largest) if (value_count(rows) > PARALLEL_MINIMUM)
    for (int64_t row = 0; row < rows->count; row++) {
        row_writer writer = {.layout = layout,
                             .first = rows->sparse ? rows->starts[row] : row * rows->stride};
        memset((char *)rows->values + row * rows->stride * rows->type, 0,
               (size_t)(rows->stride * rows->type));
        write_row(&writer, row);
        /* A factor of zero must not meet an infinite sum. */
        const double offset =
            (layout->norm_factor != 0 ? layout->norm_factor * writer.norm : 0) +
            (layout->unseen_factor != 0 ? layout->unseen_factor * writer.unseen : 0);
        put(rows, rows->offsets, row, offset);
        largest = fmax(largest, writer.norm);
    }
    rows->largest_norm = largest;
}

static plssvm_status lay_out(monitor *monitor, int threads, layout *layout) {
    device_rows *rows = &layout->rows;
    if (rows->sparse) {
        rows->starts = memory_resize(monitor, NULL, rows->count + 1, sizeof(int64_t));
        if (!rows->starts)
            return PLSSVM_ERROR_MEMORY;
        count_entries(layout);
        rows->indices = memory_resize(monitor, NULL, rows->nonzeros, sizeof(int32_t));
    } else {
        rows->stride = round_up(larger(rows->features, 1), ROW_ALIGNMENT);
    }
    rows->values = memory_resize(monitor, NULL, value_count(rows), rows->type);
    rows->offsets = memory_resize(monitor, NULL, rows->count, rows->type);
    if (!rows->values || !rows->offsets || (rows->sparse && !rows->indices))
        return PLSSVM_ERROR_MEMORY;
    write_rows(layout, threads);
    return PLSSVM_OK;
}

static plssvm_status send_rows(device *device, const device_rows *host, device_rows *rows) {
    *rows = *host;
    rows->values = rows->offsets = NULL;
    rows->starts = NULL;
    rows->indices = NULL;
    TRY(buffer_send(device, host->values, value_count(host) * host->type, &rows->values));
    TRY(buffer_send(device, host->offsets, host->count * host->type, &rows->offsets));
    if (!host->sparse)
        return PLSSVM_OK;
    void *starts = NULL;
    void *indices = NULL;
    plssvm_status status =
        buffer_send(device, host->starts, (host->count + 1) * (int64_t)sizeof(int64_t), &starts);
    if (status == PLSSVM_OK)
        status =
            buffer_send(device, host->indices, host->nonzeros * (int64_t)sizeof(int32_t), &indices);
    rows->starts = starts;
    rows->indices = indices;
    return status;
}

plssvm_status embed(const embedding *embedding, const csr *source, const int64_t *list,
                    int64_t count, device_rows *rows) {
    device *device = embedding->device;
    const feature_space *space = embedding->space;
    const bool distance = embedding->kernel.form == KERNEL_EXP2_DISTANCE;
    const bool rbf = space->kernel == PLSSVM_KERNEL_RBF;
    layout layout = {
        .space = space,
        .source = source,
        .list = list,
        .centred = !distance,
        .factor = distance ? 1 : sqrt(space->gamma) * (rbf ? sqrt(2 * M_LOG2E) : 1),
        .unseen_factor = rbf ? -space->gamma * M_LOG2E : 0,
        .norm_factor = distance ? 0 : -0.5,
        .rows = {.type = embedding->type,
                 .sparse = embedding->sparse,
                 .count = count,
                 .features = space->features},
    };
    plssvm_status status = lay_out(device->monitor, device->threads, &layout);
    if (device->host_memory) {
        *rows = layout.rows;
    } else {
        *rows = (device_rows){0};
        if (status == PLSSVM_OK)
            status = send_rows(device, &layout.rows, rows);
        free(layout.rows.values);
        free(layout.rows.offsets);
        free(layout.rows.starts);
        free(layout.rows.indices);
    }
    TRY(status);
    return device->ops->adopt_rows(device, &embedding->kernel, rows);
}

void device_rows_free(device *device, device_rows *rows) {
    device->ops->release(device, rows->values);
    device->ops->release(device, rows->offsets);
    device->ops->release(device, rows->starts);
    device->ops->release(device, rows->indices);
    *rows = (device_rows){0};
}
