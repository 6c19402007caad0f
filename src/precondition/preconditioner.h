/* The preconditioner of one system K + D: an approximate inverse, followed by a projection that
 * makes the result sum to zero. The inverse is a Woodbury one for each part of the rows, of which
 * most systems have one (partition.h), or from a factor of all the classes (common_factor.h); or in
 * few dimensions, where that is cheaper, a sparse one. */
#ifndef PLSSVM_PRECONDITION_PRECONDITIONER_H
#define PLSSVM_PRECONDITION_PRECONDITIONER_H

#include "precondition/common_factor.h"
#include "precondition/vecchia.h"

/* Set the first group of fields, and call preconditioner_start(). */
typedef struct preconditioner {
    const kernel_matrix *kernel;
    real_type type;
    int64_t size;
    const int64_t *rows;      /* of K */
    const double *costs;      /* the inverse of D. A row of cost 0 gets 0 in every result */
    const uint8_t *partition; /* from partition_rows(), or NULL */
    uint64_t seed;
    int64_t number; /* tells systems with one seed apart */
    /* NULL; or the factor to start with, and the system's classes. The costs must then stay. */
    const common_factor *common;
    const row_subset *pair;

    double *capacitance; /* for the common factor */
    int part_count;
    woodbury *parts;
    int64_t *positions; /* of the parts' rows within the system; NULL if there is one part */
    double *part_costs; /* in that order */
    vecchia sparse;     /* is used if there is no factor of low rank */
    bool tried_sparse;
    double reduction;
    bool usable;          /* false if rounding has left it indefinite */
    double *inverse_ones; /* the unprojected inverse times (1, ..., 1) */
    pool pool;
} preconditioner;

/* Builds it for reducing the residual `reduction` times, and estimates the iterations that will
 * take. Free it after a failure too. */
plssvm_status preconditioner_start(preconditioner *inverse, const rank_budget *budget,
                                   double reduction, double *iterations);

/* Call this when the costs have changed. Factors of low rank stay as they are. */
plssvm_status preconditioner_update(preconditioner *inverse);

/* Makes it better, or of the other kind, if the `spent` iterations and the `remaining` ones cost
 * more than that does. */
plssvm_status preconditioner_reconsider(preconditioner *inverse, const rank_budget *budget,
                                        double spent, double remaining, bool *grown);

/* `inverse` is a preconditioner. Several threads may apply it at once. */
plssvm_status preconditioner_apply(const void *inverse, const double *in, double *out);

/* Summed over the parts. The work is as by rank_work(). */
double preconditioner_work(const preconditioner *inverse, const rank_budget *budget,
                           double iterations);
int64_t preconditioner_rank(const preconditioner *inverse);
int64_t preconditioner_bytes(const preconditioner *inverse);

void preconditioner_free(preconditioner *inverse);

#endif
