/* The inside of svm-scale's ranges. */
#ifndef PLSSVM_DATA_RANGES_H
#define PLSSVM_DATA_RANGES_H

#include "data/scaler.h"

#include <plssvm_c/scale.h>

struct plssvm_ranges {
    scaler features; /* by its extremes; a constant column is known, but dropped */
    plssvm_schema *schema;

    bool scales_labels;
    interval label_bounds;
    interval label_extremes;
};

/* Makes empty ranges, whose scaler's pool is open. Free them after a failure too. */
plssvm_status ranges_create(monitor *monitor, plssvm_ranges **ranges);

/* Fails if these rows cannot be scaled, and warns of the features that will be dropped. */
plssvm_status ranges_check(monitor *monitor, const plssvm_ranges *ranges,
                           const plssvm_dataset *dataset);

static inline double scaled_label(const plssvm_ranges *ranges, double label) {
    return ranges->scales_labels ? rescale(label, ranges->label_extremes, ranges->label_bounds)
                                 : label;
}

#endif
