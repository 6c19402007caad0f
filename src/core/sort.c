/* A merge sort over runs that qsort() sorts in milliseconds, so that it can be cancelled. */
#include "core/sort.h"

#include "core/memory.h"
#include "core/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_RUN = 1 << 16 };

typedef struct sorting {
    monitor *monitor;
    int64_t item_size;
    int (*compare)(const void *, const void *);
    char *spare; /* for the first of two runs */
} sorting;

/* Of the `count` items, the first `half` are sorted, and so are the rest. */
static plssvm_status merge(const sorting *job, char *items, int64_t half, int64_t count) {
    const int64_t size = job->item_size;
    const char *right = items + half * size;
    const char *right_end = items + count * size;
    const char *left = memcpy(job->spare, items, (size_t)(half * size));
    for (int64_t placed = 0; left < job->spare + half * size; placed++) {
        const char **next = right < right_end && job->compare(right, left) < 0 ? &right : &left;
        memcpy(items + placed * size, *next, (size_t)size);
        *next += size;
        if (placed % LONGEST_RUN == 0)
            TRY(monitor_check(job->monitor));
    }
    return PLSSVM_OK;
}

static plssvm_status sort_runs(const sorting *job, char *items, int64_t count, int64_t run) {
    const int64_t size = job->item_size;
    for (int64_t first = 0; first < count; first += run) {
        qsort(items + first * size, (size_t)smaller(run, count - first), (size_t)size,
              job->compare);
        TRY(monitor_check(job->monitor));
    }
    for (; run < count; run *= 2)
        for (int64_t first = 0; first + run < count; first += 2 * run)
            TRY(merge(job, items + first * size, run, smaller(2 * run, count - first)));
    return PLSSVM_OK;
}

plssvm_status sort_items(monitor *monitor, void *items, int64_t count, size_t item_size,
                         int (*compare)(const void *, const void *)) {
    if (count <= LONGEST_RUN) {
        qsort(items, (size_t)count, item_size, compare);
        return PLSSVM_OK;
    }
    int64_t runs = 2; /* a power of two, so that the last merge is of two halves */
    while (count > runs * LONGEST_RUN)
        runs *= 2;
    const int64_t run = divide_up(count, runs);
    char *spare = memory_resize(monitor, NULL, run * runs / 2, item_size);
    if (!spare)
        return PLSSVM_ERROR_MEMORY;
    const plssvm_status status =
        sort_runs(&(sorting){monitor, (int64_t)item_size, compare, spare}, items, count, run);
    free(spare);
    return status;
}

/* Hoare's quickselect. Pivots are random, so that no order of the items is slow. */
void select_largest(keyed_index *items, int64_t count, int64_t wanted) {
    random_stream random = {0};
    for (int64_t first = 0, last = count - 1; first < wanted && wanted <= last;) {
        const double pivot =
            items[first + (int64_t)(random_bits(&random) % (uint64_t)(last - first + 1))].key;
        int64_t low = first;
        int64_t high = last;
        while (low <= high) {
            while (items[low].key > pivot)
                low++;
            while (items[high].key < pivot)
                high--;
            if (low <= high) {
                const keyed_index item = items[low];
                items[low++] = items[high];
                items[high--] = item;
            }
        }
        if (wanted <= high)
            last = high;
        else
            first = low;
    }
}

plssvm_status find_median(monitor *monitor, int64_t count, const double *values, double *median) {
    keyed_index *items = memory_resize(monitor, NULL, count, sizeof *items);
    if (!items)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        items[i] = (keyed_index){.key = isnan(values[i]) ? INFINITY : values[i]};
    select_largest(items, count, divide_up(count, 2));
    *median = INFINITY;
    for (int64_t i = 0; i < divide_up(count, 2); i++)
        *median = fmin(*median, items[i].key);
    free(items);
    return PLSSVM_OK;
}
