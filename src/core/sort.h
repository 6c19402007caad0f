#ifndef PLSSVM_CORE_SORT_H
#define PLSSVM_CORE_SORT_H

#include "core/monitor.h"

/* qsort() for arrays that may be long: this can be cancelled. */
plssvm_status sort_items(monitor *monitor, void *items, int64_t count, size_t item_size,
                         int (*compare)(const void *, const void *));

typedef struct keyed_index {
    double key;
    int64_t index;
} keyed_index;

/* Moves the `wanted` items with the largest keys to the front, in no order. No key may be NaN. */
void select_largest(keyed_index *items, int64_t count, int64_t wanted);

/* The upper median of at least one value. A NaN counts as infinite. */
plssvm_status find_median(monitor *monitor, int64_t count, const double *values, double *median);

#endif
