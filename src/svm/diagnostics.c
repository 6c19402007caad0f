#include "svm/diagnostics.h"

#include "backends/device_matrix.h"
#include "core/vector.h"

#include <stdlib.h>

/* Fewer rows than this tell nothing of the features' scale. */
enum { FEWEST_ROWS = 20, PROBES = 24, PIECE_COLUMNS = 1 << 13 };

/* Beside a feature with this many times their range, the others do not show in a kernel. */
static const double UNEVEN = 100;

/* A row whose kernel values with all the others sum to less than this is scored mostly by the bias.
 * On svmguide1, pima and a9a, accuracy had collapsed once half the rows were so. */
static const double ALONE = 0.25;

static const char *standard_scaling(const monitor *monitor) {
    return worded(monitor, "--scale standard", "scale='standard'");
}

plssvm_status find_uneven_ranges(pool *pool, const csr *rows, uneven_ranges *found) {
    column_list columns;
    interval *extremes;
    *found = (uneven_ranges){0};
    TRY(columns_of_rows(pool, rows, &columns));
    double *ranges = TAKE(pool, double, columns.count);
    TRY(columns_extremes(pool, &columns, rows, &extremes));
    int64_t varying = 0;
    for (int64_t column = 0; column < columns.count; column++) {
        const double range = extremes[column].high - extremes[column].low;
        if (range > 0)
            ranges[varying++] = range;
        found->widest = range > found->largest ? columns.indices[column] : found->widest;
        found->largest = fmax(found->largest, range);
    }
    qsort(ranges, (size_t)varying, sizeof *ranges, compare_doubles);
    found->median = varying > 0 ? ranges[(varying - 1) / 2] : 0;
    found->uneven = rows->rows >= FEWEST_ROWS && found->largest > UNEVEN * found->median;
    return PLSSVM_OK;
}

static plssvm_status warn_of_uneven_features(const kernel_matrix *kernel, pool *pool,
                                             bool *warned) {
    uneven_ranges ranges;
    TRY(find_uneven_ranges(pool, &kernel->rows, &ranges));
    *warned = ranges.uneven;
    if (*warned)
        monitor_warn(kernel->monitor,
                     "%s spans %.3g, and half of the features span %.3g or less, so the "
                     "kernel barely sees them; scale the data (%s)",
                     name_feature(kernel->dataset, ranges.widest).letters, ranges.largest,
                     ranges.median, standard_scaling(kernel->monitor));
    return PLSSVM_OK;
}

/* Adds to each probe's sum what its kernel values with the other rows tell: for a radial kernel
 * their size, and for a sigmoid how far they are from saturation. */
static plssvm_status add_signal(const kernel_matrix *kernel, const int64_t *probes,
                                const int64_t *columns, const matrix *block, double *entries,
                                double *signals) {
    TRY(kernel_matrix_block(kernel, probes, columns, block));
    TRY(matrix_download(kernel->device, block, entries));
    for (int64_t j = 0; j < block->columns; j++)
        for (int64_t i = 0; i < block->rows; i++, entries++)
            if (probes[i] != columns[j])
                signals[i] += kernel->space.radial ? *entries : 1 - fabs(*entries);
    return PLSSVM_OK;
}

static plssvm_status warn_of_large_gamma(kernel_matrix *kernel, pool *pool) {
    const int64_t rows = kernel->size;
    const int64_t count = smaller(PROBES, rows);
    const int64_t width = smaller(PIECE_COLUMNS, rows);
    int64_t *columns = TAKE(pool, int64_t, width);
    double *entries = TAKE(pool, double, count *width);
    TRY(pool->status);
    TRY(kernel_matrix_pack(kernel, REAL_DOUBLE));
    int64_t probes[PROBES];
    double signals[PROBES] = {0};
    for (int64_t i = 0; i < count; i++)
        probes[i] = (2 * i + 1) * rows / (2 * count);

    matrix block;
    plssvm_status status = matrix_create(kernel->device, REAL_DOUBLE, count, width, &block);
    int64_t alone = count;
    for (int64_t first = 0; status == PLSSVM_OK && first < rows && 2 * alone > count;
         first += width) {
        block.columns = smaller(width, rows - first);
        for (int64_t j = 0; j < block.columns; j++)
            columns[j] = first + j;
        status = add_signal(kernel, probes, columns, &block, entries, signals);
        alone = 0;
        for (int64_t i = 0; i < count; i++)
            alone += signals[i] < ALONE;
    }
    kernel->device->ops->release(kernel->device, block.data);
    if (status == PLSSVM_OK && 2 * alone > count)
        monitor_warn(
            kernel->monitor,
            "gamma %g is so large for this data that %s, so the model will be of little use "
            "for new rows; scale the data (%s), or lower gamma (try %s)",
            kernel->space.gamma,
            kernel->space.radial ? "most rows resemble no other"
                                 : "the sigmoid is saturated (unless coef0 is the cause)",
            standard_scaling(kernel->monitor),
            worded(kernel->monitor, "-g scale", "gamma='scale'"));
    return status;
}

/* By counts of operations, and not by a clock: ten products, at 16 GFLOP/s for a core. */
static void suggest_landmarks(const kernel_matrix *kernel) {
    const double LONG_SECONDS = 600;
    const double rows = (double)kernel->size;
    const double operations = 10 * rows * rows / 2 * kernel->in_float.packing.entry_cost;
    const double seconds = operations / (kernel->device->costs.host_operation * 1.6e10);
    if (seconds > LONG_SECONDS && !kernel_is_narrow(kernel) && kernel_is_definite(&kernel->space))
        monitor_warn(kernel->monitor,
                     "an exact solve of %.0f rows may take %.0f minutes or more here; landmarks "
                     "(%s) would fit them all with a small model, approximately and "
                     "far sooner",
                     rows, seconds / 60,
                     worded(kernel->monitor, "--landmarks 2048", "landmarks=2048"));
}

plssvm_status warn_of_useless_settings(training_set *set) {
    kernel_matrix *kernel = &set->kernel;
    warn_of_numbers_as_classes(kernel->monitor, kernel->dataset, &set->classes);
    if (!kernel_is_formed(kernel->space.kernel) || kernel->size < FEWEST_ROWS)
        return PLSSVM_OK;
    if (set->params->options.landmarks == 0)
        suggest_landmarks(kernel);
    pool pool = {.monitor = kernel->monitor};
    bool warned = false;
    plssvm_status status =
        set->params->is_scaled ? PLSSVM_OK : warn_of_uneven_features(kernel, &pool, &warned);
    /* A polynomial's values are not bounded, so they neither vanish nor saturate. */
    if (status == PLSSVM_OK && !warned && !kernel_has_degree(kernel->space.kernel))
        status = warn_of_large_gamma(kernel, &pool);
    pool_free(&pool);
    return status;
}

void add_remedies(const training_set *set, const solver_statistics *statistics) {
    monitor *monitor = set->pool.monitor;
    const plssvm_train_options *options = &set->params->options;
    const double reached = statistics->shortfall;
    const double cost =
        pow(10, floor(log10(options->cost * options->tolerance / rounding_in_double(set))));
    if (statistics->report.precision == PLSSVM_PRECISION_FLOAT &&
        options->precision == PLSSVM_PRECISION_FLOAT) {
        monitor_append(monitor, "; %s would go on in double",
                       worded(monitor, "the precision auto", "precision='auto'"));
        return;
    }
    if (kernel_is_linear(options->kernel) && options->loss != PLSSVM_LOSS_SQUARED)
        monitor_append(monitor, ". This loss is solved for the rows' coefficients, which large "
                                "features spoil, unlike the weights of the squared loss");
    monitor_append(monitor, ". Scale the features, ");
    if (cost > 0 && cost < options->cost && reached > 1e-12)
        monitor_append(monitor, "lower %s to %g, ", cost_name(monitor), cost);
    if (reached < 0.1 || kernel_is_linear(options->kernel) || options->loss != PLSSVM_LOSS_SQUARED)
        monitor_append(monitor, "or raise %s", tolerance_name(monitor));
    else
        monitor_append(monitor, "or fit a model of fewer rows than there are (%s)",
                       worded(monitor, "--landmarks", "landmarks"));
}
