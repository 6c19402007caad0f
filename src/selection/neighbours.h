/* The nearest rows to a few probes, which show how the rows lie in space. */
#ifndef PLSSVM_SELECTION_NEIGHBOURS_H
#define PLSSVM_SELECTION_NEIGHBOURS_H

#include "kernel/row_pairs.h"
#include "svm/options.h"

enum { NEIGHBOURS = 64 };

/* Rows of the probe's own group, and rows at no distance from it, do not count. */
typedef struct neighbourhood {
    int64_t probe;
    int64_t count;
    int64_t rows[NEIGHBOURS];
    double distances[NEIGHBOURS]; /* ascending */
} neighbourhood;

/* Draws the probes from the rows that have weight, by the seed; there must be so many. The
 * parameters must have their `row_groups`. */
plssvm_status find_neighbours(const train_params *params, kernel_metric metric, int64_t probes,
                              neighbourhood *found);

int64_t rows_taking_part(const train_params *params);

#endif
