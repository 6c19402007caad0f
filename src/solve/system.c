#include "solve/system.h"

#include "core/vector.h"
#include "precondition/partition.h"

#include <float.h>
#include <inttypes.h>

bool next_system(const system_list *list, linear_system *system) {
    const span *classes = list->classes;
    if (list->class_count == 1) {
        const bool first = system->rows.count == 0;
        *system = (linear_system){{1, {0}, {classes[0]}, classes[0].count}, {0, list->columns}, 0};
        return first;
    }
    int64_t a = system->rows.classes[0];
    int64_t b = system->rows.classes[1] + 1;
    if (b == list->class_count)
        b = ++a + 1;
    if (b == list->class_count)
        return false;
    *system =
        (linear_system){{2, {a, b}, {classes[a], classes[b]}, classes[a].count + classes[b].count},
                        {a, 1},
                        system->number + system->columns.count};
    return true;
}

plssvm_status require_working_memory(monitor *monitor, const solver_settings *settings,
                                     int64_t bytes) {
    if (bytes <= settings->memory)
        return PLSSVM_OK;
    return FAIL(monitor, PLSSVM_ERROR_MEMORY,
                "training needs at least %" PRId64 " bytes of working memory, and %s, or "
                "what is free, is %" PRId64,
                bytes, worded(monitor, "the limit", "cache_size"), settings->memory);
}

plssvm_status prepare_settings(const kernel_matrix *kernel, int64_t largest, pool *pool,
                               solver_settings *settings) {
    if (settings->precision == PLSSVM_PRECISION_FLOAT &&
        !fits_float(&kernel->space, kernel->largest_norm))
        return refuse_float(kernel->monitor);
    if (!kernel_is_separable(kernel->space.kernel) || largest < SMALLEST_PARTITIONED)
        return PLSSVM_OK;
    const bool reordered = kernel->rows.borrowed;
    uint8_t *partition = TAKE(pool, uint8_t, kernel->size);
    uint8_t *as_stored = reordered ? TAKE(pool, uint8_t, kernel->size) : partition;
    TRY(pool->status);
    TRY(partition_rows(kernel->monitor, &kernel->space, &kernel->rows, as_stored));
    for (int64_t row = 0; reordered && row < kernel->size; row++)
        partition[row] = as_stored[kernel->order[row]];
    settings->partition = memchr(partition, 1, (size_t)kernel->size) ? partition : NULL;
    return PLSSVM_OK;
}

plssvm_status fall_short(monitor *monitor, const solver_settings *settings,
                         solver_statistics *statistics, real_type type, double reached) {
    if (reached <= settings->acceptable)
        return PLSSVM_OK;
    statistics->shortfall = isfinite(reached) ? reached : 1;
    return FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                "the residual reached %.3g, not %s%g: the system is too "
                "ill-conditioned for %s",
                statistics->shortfall, worded(monitor, "the tolerance of ", "tol="),
                settings->tolerance, type == REAL_FLOAT ? "float" : "double");
}

double system_rounding(const kernel_matrix *kernel, const row_subset *rows, const double *costs) {
    double rounding = 0;
    for (int64_t i = 0; i < rows->size; i++)
        rounding +=
            costs[subset_row(rows, i)] * kernel_matrix_rounding(kernel, subset_row(rows, i));
    return rounding;
}

void centre_targets(int64_t count, const double *costs, double *targets, double *mean,
                    double *unit) {
    double largest = 0;
    int64_t origin = 0;
    for (int64_t i = count - 1; i >= 0; i--) {
        targets[i] = costs[i] > 0 ? targets[i] : 0;
        origin = costs[i] > 0 ? i : origin;
        largest = fmax(largest, fabs(targets[i]));
    }
    *unit = largest >= DBL_MIN ? ldexp(1, ilogb(largest)) : 1;
    const double first = targets[origin] / *unit;
    for (int64_t i = 0; i < count; i++)
        targets[i] = targets[i] / *unit - first;
    *mean = *unit * (first + remove_mean(count, costs, targets));
}
