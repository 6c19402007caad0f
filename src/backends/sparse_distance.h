/* The squared distance of two sparse rows in double, by merging them: for CPUs and GPUs alike. */
#ifndef PLSSVM_BACKENDS_SPARSE_DISTANCE_H
#define PLSSVM_BACKENDS_SPARSE_DISTANCE_H

#include "backends/device.h"

#ifndef ON_DEVICE
#define ON_DEVICE inline
#endif

static ON_DEVICE double sparse_distance(const device_rows *left, int64_t x,
                                        const device_rows *right, int64_t y) {
    int64_t i = left->starts[x];
    int64_t j = right->starts[y];
    double sum = 0;
    while (i < left->starts[x + 1] || j < right->starts[y + 1]) {
        const int64_t from_x = i < left->starts[x + 1] ? left->indices[i] : INT64_MAX;
        const int64_t from_y = j < right->starts[y + 1] ? right->indices[j] : INT64_MAX;
        const double gap = (from_x <= from_y ? ((const double *)left->values)[i++] : 0) -
                           (from_y <= from_x ? ((const double *)right->values)[j++] : 0);
        sum += gap * gap;
    }
    return sum;
}

#endif
