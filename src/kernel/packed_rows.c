#include "kernel/packed_rows.h"

#include "backends/device_matrix.h"
#include "core/parallel.h"
#include "parallel/replicated_rows.h"

#include <string.h>

/* Rows stay sparse if a dense row would have more than this many entries for each non-zero. */
enum { MOST_FILL = 16 };

/* `accurate` says that a distance from overlaps, despite its cancellation, will do in double. */
static kernel_form form_of(const feature_space *space, real_type type, bool sparse, bool accurate) {
    if (!space->radial)
        return kernel_describe(space->kernel)->form;
    const bool quicker = sparse || space->metric == METRIC_SQUARES;
    return type == REAL_FLOAT || (accurate && quicker) ? KERNEL_EXP2_DOT : KERNEL_EXP2_DISTANCE;
}

/* exp(-s) is 2^(-s log2 e). The other profiles take s as it is. */
static double base_change(radial_profile profile) {
    return profile == PROFILE_EXP2 ? M_LOG2E : 1;
}

/* The features that the model lacks usually count in a row's offset. But a tile that recomputes a
 * distance reads only the features, so there their Euclidean length becomes one more feature. */
static bool has_unseen_feature(const kernel_function *kernel) {
    return kernel->cusp && kernel->form == KERNEL_EXP2_DOT;
}

packing packing_as(device *device, const feature_space *space, real_type type, bool sparse,
                   bool accurate) {
    const kernel_descriptor *descriptor = kernel_describe(space->kernel);
    const kernel_function kernel = {
        .form = form_of(space, type, sparse, accurate),
        .metric = space->metric,
        .degree = space->degree,
        .shift = space->coef0,
        .scale = space->gamma * base_change(descriptor->profile),
        .profile = descriptor->profile,
        .cusp = descriptor->traits & CUSP,
    };
    const double length = sparse ? space->row_length : (double)space->features;
    return (packing){device,       space,
                     type,         sparse,
                     kernel,       entry_cost(&device->costs, &kernel, type, sparse, length),
                     .group = NULL};
}

packing packing_choose(device *device, const feature_space *space, real_type type,
                       double largest_norm, double accuracy) {
    const bool accurate = DOUBLE_ROUNDOFF * row_rounding(space, largest_norm) <= accuracy &&
                          space->features <= MAX_INDEX / 2;
    const packing dense = packing_as(device, space, type, false, accurate);
    const packing sparse = packing_as(device, space, type, true, accurate);
    const bool wasteful = (double)space->features > MOST_FILL * (space->row_length + 2);
    const bool stays_sparse = 2 * space->centred_count <= space->features;
    const bool prefers_sparse = (sparse.entry_cost < dense.entry_cost || wasteful) && stays_sparse;
    return kernel_is_linear(space->kernel) || prefers_sparse ? sparse : dense;
}

int64_t packing_row_bytes(const packing *packing) {
    const feature_space *space = packing->space;
    if (packing->kernel.form == KERNEL_TABLE && packing->type == REAL_FLOAT) /* never packed */
        return 0;
    const int64_t features = space->features + has_unseen_feature(&packing->kernel);
    if (!packing->sparse)
        return (round_up(features, ROW_ALIGNMENT) + 1) * packing->type;
    return (int64_t)(space->row_length + 3) * (packing->type + (int64_t)sizeof(int32_t));
}

/* Rows being laid out in host memory. */
typedef struct layout {
    const feature_space *space;
    const csr *source;
    const int64_t *list;
    bool centred;
    bool table;
    bool unseen_feature;  /* see has_unseen_feature() */
    bool by_sign;         /* feature f becomes 2 f where it is positive, and 2 f + 1 where not */
    double factor;        /* of the values */
    double unseen_factor; /* of the norm of features that the model lacks, in the offset */
    double norm_factor;   /* of the sum of the values, or for METRIC_SQUARES of their squares */
    device_rows rows;
    pthread_mutex_t lock; /* guards rows.largest_norm */
} layout;

/* Returns the value as it was stored. */
static inline double put(const device_rows *rows, void *array, int64_t at, double value) {
    if (rows->type == REAL_FLOAT)
        return ((float *)array)[at] = (float)value;
    return ((double *)array)[at] = value;
}

/* Writes one row's entries, or with `counting` only counts them. */
typedef struct row_writer {
    const layout *layout;
    bool counting;
    int64_t first;
    int64_t count;
    double norm;
    double unseen; /* the norm of the features that the model lacks */
} row_writer;

static inline void write_scaled(row_writer *writer, int64_t feature, double scaled) {
    const layout *layout = writer->layout;
    const device_rows *rows = &layout->rows;
    const int64_t at = writer->first + (rows->sparse ? writer->count : feature);
    writer->count++;
    if (writer->counting)
        return;
    if (rows->sparse)
        rows->indices[at] = (int32_t)(layout->by_sign ? 2 * feature + (scaled < 0) : feature);
    const double stored = put(rows, rows->values, at, layout->by_sign ? fabs(scaled) : scaled);
    writer->norm += layout->space->metric == METRIC_SQUARES ? stored * stored : stored;
}

static inline void write_entry(row_writer *writer, int64_t feature, double value) {
    const layout *layout = writer->layout;
    const double centre = layout->centred ? layout->space->centre[feature] : 0;
    if (value != centre || !layout->rows.sparse)
        write_scaled(writer, feature, layout->factor * (value - centre));
}

static void write_table_row(row_writer *writer, int64_t row) {
    const layout *layout = writer->layout;
    const int64_t id = layout->list ? layout->list[row] : row;
    for (int64_t vector = 0; vector < layout->rows.features; vector++)
        write_entry(writer, vector,
                    csr_entry(layout->source, id, layout->space->columns.indices[vector]));
}

static void write_full_row(row_writer *writer, const double *values) {
    const layout *layout = writer->layout;
    const double *centre = layout->space->centre;
    const device_rows rows = layout->rows;
    const int64_t first = writer->first;
    const int64_t features = layout->space->features;
    const double factor = layout->factor;
    const double centring = layout->centred;
    const bool squares = layout->space->metric == METRIC_SQUARES;
    double norm = 0;
#pragma omp simd reduction(+ : norm)
    for (int64_t i = 0; i < features; i++) {
        const double stored =
            put(&rows, rows.values, first + i, factor * (values[i] - centring * centre[i]));
        norm += squares ? stored * stored : stored;
    }
    writer->norm = norm;
}

/* Writes a row of zeros, and then the entries over it, so that no branch depends on where they
 * are. */
static inline void scatter_row(row_writer *writer, int64_t id, real_type type) {
    const layout *layout = writer->layout;
    const feature_space space = *layout->space;
    const csr source = *layout->source;
    const device_rows row = {type, .values = (char *)layout->rows.values + writer->first * type};
    const double factor = layout->factor;
    const double centring = layout->centred;
    for (int64_t i = 0; i < space.features; i++)
        put(&row, row.values, i, factor * (0 - centring * space.centre[i]));
    for (int64_t entry = source.starts[id]; entry < source.starts[id + 1]; entry++) {
        const int64_t i = feature_of(&space, source.indices[entry]);
        if (i >= 0)
            put(&row, row.values, i, factor * (source.values[entry] - centring * space.centre[i]));
        else
            writer->unseen += norm_term(space.metric, source.values[entry]);
    }
    double norm = 0;
#pragma omp simd reduction(+ : norm)
    for (int64_t i = 0; i < space.features; i++) {
        const double stored =
            type == REAL_FLOAT ? ((const float *)row.values)[i] : ((const double *)row.values)[i];
        norm += space.metric == METRIC_SQUARES ? stored * stored : stored;
    }
    writer->norm = norm;
}

/* A centred feature needs an entry even where the row has none, since it becomes -centre. */
static inline void write_sparse_row(row_writer *writer, int64_t id) {
    const layout *layout = writer->layout;
    const csr *source = layout->source;
    const int32_t *absent = layout->space->centred;
    const int32_t *end = absent + (layout->centred ? layout->space->centred_count : 0);
    for (int64_t entry = source->starts[id]; entry < source->starts[id + 1]; entry++) {
        const int64_t feature = feature_of(layout->space, source->indices[entry]);
        if (feature < 0) {
            writer->unseen += norm_term(layout->space->metric, source->values[entry]);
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

static inline void write_row(row_writer *writer, int64_t row) {
    const layout *layout = writer->layout;
    const int64_t id = layout->list ? layout->list[row] : row;
    const double *full = full_row(&layout->space->columns, layout->source, id);
    if (layout->rows.sparse)
        write_sparse_row(writer, id);
    else if (full)
        write_full_row(writer, full);
    else if (layout->rows.type == REAL_FLOAT) /* each call is compiled for its type */
        scatter_row(writer, id, REAL_FLOAT);
    else
        scatter_row(writer, id, REAL_DOUBLE);
    if (layout->unseen_feature && writer->unseen > 0 && layout->factor > 0)
        write_scaled(writer, layout->space->features, layout->factor * sqrt(writer->unseen));
}

static void count_entries(layout *layout) {
    device_rows *rows = &layout->rows;
    rows->starts[0] = 0;
    for (int64_t row = 0; row < rows->count; row++) {
        row_writer writer = {.layout = layout, .counting = true};
        write_row(&writer, row);
        rows->starts[row + 1] = rows->starts[row] + writer.count;
        rows->longest = larger(rows->longest, writer.count);
        rows->fullest_run = larger(
            rows->fullest_run, rows->starts[row + 1] - rows->starts[larger(row + 1 - ROW_RUN, 0)]);
    }
    rows->nonzeros = rows->starts[rows->count];
}

static void write_rows(void *shared, span piece) {
    layout *layout = shared;
    device_rows *rows = &layout->rows;
    double largest = 0;
    for (int64_t row = piece.first; row < piece.first + piece.count; row++) {
        row_writer writer = {.layout = layout,
                             .first = rows->sparse ? rows->starts[row] : row * rows->stride};
        memset((char *)rows->values + row * rows->stride * rows->type, 0,
               (size_t)(rows->stride * rows->type));
        if (layout->table)
            write_table_row(&writer, row);
        else
            write_row(&writer, row);
        /* A sum may be infinite, and 0 times infinity is NaN. */
        const double offset =
            (layout->norm_factor != 0 ? layout->norm_factor * writer.norm : 0) +
            (layout->unseen_factor != 0 ? layout->unseen_factor * writer.unseen : 0);
        put(rows, rows->offsets, row, offset);
        largest = fmax(largest, writer.norm);
    }
    pthread_mutex_lock(&layout->lock);
    rows->largest_norm = fmax(rows->largest_norm, largest);
    pthread_mutex_unlock(&layout->lock);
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
    return parallel_pass(monitor, threads, rows->count, value_count(rows), write_rows, layout);
}

static void symmetrize(void *shared, span rows) {
    enum { STRIP = 32 }; /* reading down so many columns at once keeps their cache lines in use */
    const device_rows *table = shared;
    const int64_t end = rows.first + rows.count;
    double *values = table->values;
    for (int64_t first = rows.first; first < end; first += STRIP)
        for (int64_t j = first; j < table->count; j++)
            for (int64_t i = first; i < smaller(smaller(first + STRIP, end), j); i++)
                values[i * table->stride + j] = values[j * table->stride + i] =
                    (values[i * table->stride + j] + values[j * table->stride + i]) / 2;
}

static void set_factors(const kernel_function *kernel, layout *layout) {
    const feature_space *space = layout->space;
    layout->unseen_factor = space->radial && !layout->unseen_feature ? -kernel->scale : 0;
    if (kernel->form == KERNEL_EXP2_DISTANCE) {
        layout->factor = 1;
    } else if (space->metric == METRIC_SQUARES) {
        layout->factor =
            sqrt(space->gamma) * (space->radial ? sqrt(2 * base_change(kernel->profile)) : 1);
        layout->norm_factor = -0.5;
    } else {
        const double overlaps = space->metric == METRIC_CHI ? 4 : 2;
        layout->factor = overlaps * kernel->scale;
        layout->norm_factor = -1 / overlaps;
    }
}

static layout layout_for(const packing *packing, const csr *source, const int64_t *list,
                         int64_t count) {
    const feature_space *space = packing->space;
    const kernel_form form = packing->kernel.form;
    const bool by_sign =
        packing->sparse && form == KERNEL_EXP2_DOT && space->metric == METRIC_ABSOLUTE;
    layout layout = {
        .space = space,
        .source = source,
        .list = list,
        .centred = form != KERNEL_EXP2_DISTANCE && form != KERNEL_TABLE,
        .table = form == KERNEL_TABLE,
        .unseen_feature = has_unseen_feature(&packing->kernel),
        .by_sign = by_sign,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .rows = {.type = packing->type,
                 .sparse = packing->sparse,
                 .count = count,
                 .features =
                     space->features * (1 + by_sign) + has_unseen_feature(&packing->kernel)},
    };
    set_factors(&packing->kernel, &layout);
    return layout;
}

device_rows packing_take_row(const packing *packing, pool *pool) {
    device_rows row = layout_for(packing, NULL, NULL, 1).rows;
    row.stride = row.sparse ? 0 : round_up(larger(row.features, 1), ROW_ALIGNMENT);
    row.values = pool_take(pool, larger(row.stride, row.features), row.type);
    row.offsets = pool_take(pool, 1, row.type);
    row.starts = TAKE(pool, int64_t, 2);
    row.indices = TAKE(pool, int32_t, row.sparse ? row.features : 0);
    return row;
}

void pack_one_row(const packing *packing, const csr *source, int64_t index, device_rows *row) {
    layout layout = layout_for(packing, source, &index, 1);
    layout.rows = *row;
    if (row->sparse)
        count_entries(&layout);
    write_rows(&layout, (span){0, 1});
    *row = layout.rows;
}

plssvm_status pack_rows(const packing *packing, const csr *source, const int64_t *list,
                        int64_t count, device_rows *rows) {
    device *device = packing->device;
    layout layout = layout_for(packing, source, list, count);
    plssvm_status status = lay_out(device->monitor, device->threads, &layout);
    if (status == PLSSVM_OK && packing->symmetrizes)
        status = parallel_pass(device->monitor, device->threads, count, value_count(&layout.rows),
                               symmetrize, &layout.rows);
    if (status != PLSSVM_OK) {
        host_rows_free(&layout.rows);
        *rows = (device_rows){0};
        return status;
    }
    return replicated_rows_send(packing->group, device, &packing->kernel, &layout.rows, rows);
}

plssvm_status pack_vectors(const packing *given, const csr *vectors, device_rows *rows) {
    feature_space space = *given->space;
    packing columns = *given;
    columns.space = &space;
    if (columns.kernel.form == KERNEL_TABLE) /* the left rows hold all the values of K */
        space.features = 0;
    return pack_rows(&columns, vectors, NULL, vectors->rows, rows);
}

plssvm_status packing_kernel_square(const packing *packing, const device_rows *rows, int64_t size,
                                    const int64_t *list, double *square) {
    device *device = packing->device;
    matrix kernel = {REAL_DOUBLE, size, size, size, square};
    if (device->host_memory)
        return device->ops->kernel_block(device, &packing->kernel, rows, list, NULL, &kernel);
    plssvm_status status;
    TRY_OR_CLEAN(matrix_create(device, REAL_DOUBLE, size, size, &kernel));
    TRY_OR_CLEAN(device->ops->kernel_block(device, &packing->kernel, rows, list, NULL, &kernel));
    status = matrix_download(device, &kernel, square);
cleanup:
    device->ops->release(device, kernel.data);
    return status;
}

void packing_free_rows(const packing *packing, device_rows *rows) {
    if (rows->values)
        replicated_rows_free(packing->group, packing->device, rows);
}
