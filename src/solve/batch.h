/* Systems that are solved in step. Each of the batch's vectors holds the parts of all their right
 * sides one after another, so one product with K serves them all. */
#ifndef PLSSVM_SOLVE_BATCH_H
#define PLSSVM_SOLVE_BATCH_H

#include "solve/right_side.h"
#include "solve/system.h"

typedef struct batch_system {
    linear_system given;
    int64_t *rows;  /* of K */
    double *costs;  /* of those rows */
    int64_t active; /* how many have a cost */
    span sides;     /* among the batch's */
} batch_system;

typedef struct batch {
    kernel_matrix *kernel;
    solver_settings settings;
    solver_statistics *statistics;
    const double *costs; /* by row of K */

    batch_system *systems;
    int64_t system_count;
    right_side *sides;
    vector_layout layout; /* has a vector for each side */
    double *candidates;   /* their alphas */
    double *image;        /* for products */
    /* If true, systems are solved one after another, because only one thread may send requests to
     * the other devices. */
    bool shares_factors;
    pool pool;
} batch;

/* The vectors that a batch and its methods keep, in bytes for each row of each right side. */
enum { BATCH_ROW_BYTES = 20 * sizeof(double) };

typedef plssvm_status (*batch_body)(void *shared, int64_t index);

/* Runs the body for each index in the range that is `chosen`: on a thread each if they are many,
 * and otherwise in turn. The indices are those of systems, or of sides. */
plssvm_status batch_for_each(const batch *batch, span range, const bool *chosen, batch_body body,
                             void *shared);

static inline span all_sides(const batch *batch) {
    return (span){0, batch->layout.count};
}

/* Marks the systems that have a chosen side. */
void choose_systems(const batch *batch, const bool *sides, bool *systems);

#endif
