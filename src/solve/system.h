/* What the solvers are given and what they return.
 *
 * A system is (K + D) alpha + b = y over a subset of K's rows, where D is the inverse of the rows'
 * costs, and alpha must sum to zero. It may have several columns y, the right sides. */
#ifndef PLSSVM_SOLVE_SYSTEM_H
#define PLSSVM_SOLVE_SYSTEM_H

#include "kernel/kernel_operator.h"

#include <plssvm_c/train.h>

/* The right sides of all the systems, by row of K. */
typedef struct target_matrix {
    const double
        *values; /* column-major; or NULL, and then column c is 1 in class c and -1 elsewhere */
    int64_t rows;
    const span *classes;
} target_matrix;

static inline double target_at(const target_matrix *targets, int64_t row, int64_t column) {
    if (targets->values)
        return targets->values[row + column * targets->rows];
    const span rows = targets->classes[column];
    return row >= rows.first && row < rows.first + rows.count ? 1 : -1;
}

typedef struct linear_system {
    row_subset rows;
    span columns;   /* of the targets */
    int64_t number; /* of its first right side, among those of all the systems */
} linear_system;

/* With one class, this is one system, which has `columns` right sides. Otherwise there is a system
 * for each pair of classes, whose right side is the first class's column. */
typedef struct system_list {
    const span *classes;
    int64_t class_count;
    int64_t columns;
} system_list;

/* Steps through the systems. Start from {0}. */
bool next_system(const system_list *list, linear_system *system);

typedef struct solver_settings {
    double tolerance;
    double acceptable; /* a larger residual than that will do, if the tolerance is out of reach */
    plssvm_precision precision;
    int64_t max_iterations; /* 0 for no limit */
    uint64_t seed;
    int64_t memory;            /* working bytes, on each device */
    int64_t largest_direct;    /* no larger system is factorized */
    int64_t right_sides;       /* of each system */
    int64_t systems_at_once;   /* the most that threads may factorize side by side */
    const uint8_t *partition;  /* from partition_rows(), or NULL */
    stored_diagonal *diagonal; /* for pairs, or NULL; `memory` is what it leaves */
    /* The solves are many short steps of Newton's method on one system. The factor and the stored
     * tiles are then planned for all the steps, and only the smallest steps are factorized. No
     * eigenvalue is flipped. The residual of conjugate gradients is taken as true, since the caller
     * checks its own; and the caller may be one of `systems_at_once` threads. */
    bool for_newton;
} solver_settings;

/* Float is not tried where it would put a single exponent of a radial kernel this far off. */
#define WORST_FLOAT_EXPONENT 0.03

/* Of each of so many entries of tiles, in fresh memory. Much memory counts twice, since other work
 * could use it; so gigabytes are not taken to save a tenth of the time. */
static inline double storing_cost(const device_costs *costs, real_type type, double entries) {
    const double MUCH_MEMORY = 512 << 20;
    return (entries * (double)type > MUCH_MEMORY ? 2 : 1) * costs->write_byte * (double)type;
}

/* Solvers add to this. Start from {0}. */
typedef struct solver_statistics {
    plssvm_train_report report;
    int64_t *score_iterations; /* by score; or NULL */
    double tile_entries;       /* of one product of each iterative solve */
    double stored_entries;     /* how many of those were stored */
    bool warned_of_delay;
    double shortfall; /* after a failure for want of precision, the residual that was reached */
    bool indefinite;  /* a system needs its eigenvalues flipped, and is too large for that */
} solver_statistics;

static inline void count_memory(solver_statistics *statistics, int64_t bytes) {
    statistics->report.working_bytes = larger(statistics->report.working_bytes, bytes);
}

static inline void note_iterations(solver_statistics *statistics, int64_t score, int64_t count) {
    statistics->report.iterations = larger(statistics->report.iterations, count);
    if (statistics->score_iterations)
        statistics->score_iterations[score] = count;
}

/* Fails, naming the bytes, if a job needs more memory than it has. */
plssvm_status require_working_memory(monitor *monitor, const solver_settings *settings,
                                     int64_t bytes);

/* Sets the partition, which lives in the pool, for systems of up to `largest` rows. Refuses float
 * if that cannot hold the kernel's values. */
plssvm_status prepare_settings(const kernel_matrix *kernel, int64_t largest, pool *pool,
                               solver_settings *settings);

/* Fails because `reached` is the best residual that arithmetic in `type` could give, unless that is
 * acceptable. */
plssvm_status fall_short(monitor *monitor, const solver_settings *settings,
                         solver_statistics *statistics, real_type type, double reached);

/* A bound on what rounding K adds to a system's relative residual, in units of the roundoff. */
double system_rounding(const kernel_matrix *kernel, const row_subset *rows, const double *costs);

/* Replaces y by (y - mean) / unit, where the mean is weighted by the costs, and the unit is a power
 * of two that keeps all squares in range. Equal targets become exactly zero. Rows of cost 0 do not
 * count. */
void centre_targets(int64_t count, const double *costs, double *targets, double *mean,
                    double *unit);

#endif
