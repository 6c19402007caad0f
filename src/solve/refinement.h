/* Iterative refinement in mixed precision, for several right sides in step.
 *
 * Each round improves the solutions with K in the working precision, and then finds their true
 * residuals with K in double. Rounds go on in float while they gain enough, then in double, and end
 * where that gains too little as well. */
#ifndef PLSSVM_SOLVE_REFINEMENT_H
#define PLSSVM_SOLVE_REFINEMENT_H

#include "backends/device.h"
#include "solve/right_side.h"

/* Set the first group of fields, and call refine(). */
typedef struct refinement {
    right_side *sides;
    int64_t count;
    bool *open; /* the sides to solve; a side is cleared when it is done */
    double tolerance;
    double acceptable;      /* it gives up at once where a side stalls above this */
    int64_t max_iterations; /* 0 for no limit */
    real_type type;         /* the working precision, which it raises if it `may_use_double` */
    bool may_use_double;

    /* Improves the candidate of each open side, and says in its `stop` why it stopped. */
    plssvm_status (*improve)(void *shared, real_type type, const bool *open);
    /* Gives each open side's candidate its true error. */
    plssvm_status (*check)(void *shared, real_type type, const bool *open);
    void *shared;

    double stalled_at; /* the worst error of the sides that cannot reach the tolerance, or 0 */
} refinement;

/* A round in float must cut the residual by this factor, or double is the quicker way. In the last
 * precision, any steady gain will do. */
static inline double least_gain(bool is_last) {
    return is_last ? 1.5 : 4;
}

/* Leaves each side's result in `best`. A side that stops as too slow is left unsolved; and it
 * returns at once if one stops as indefinite in the last precision. */
plssvm_status refine(refinement *job);

#endif
