/* The preconditioners of a batch's systems. Each has its own, except that many small pairs on a GPU
 * start with stacked factors, and pairs with one very large class with a common factor. */
#ifndef PLSSVM_SOLVE_PRECONDITIONERS_H
#define PLSSVM_SOLVE_PRECONDITIONERS_H

#include "precondition/preconditioner.h"
#include "precondition/stacked_factors.h"
#include "solve/batch.h"

typedef struct system_preconditioner {
    preconditioner own;           /* without a kernel if the system was not open, or is stacked */
    const double *stacked_result; /* NULL unless it is stacked */
    double share;                 /* of the batch's products */
    double expected;              /* iterations */
} system_preconditioner;

/* Set the first group of fields, and call preconditioners_start(). It must not move after that. */
typedef struct preconditioners {
    batch *batch;
    real_type type;
    const rank_budget *budget; /* of all the systems together */

    system_preconditioner *systems;
    common_factor common;
    stacked_factors stacked;
    double *stacked_results;
    bool *chosen; /* by system */
    pool pool;
} preconditioners;

/* For the systems that have an open side. Free them after a failure too. */
plssvm_status preconditioners_start(preconditioners *all, const bool *open);

/* Call this when the costs have changed, as only those of a single system may. */
plssvm_status preconditioners_update(preconditioners *all);

/* Call this with the batch's vector of residuals before each time that the chosen sides' are
 * preconditioned. It applies the stacked factors to them all at once. */
plssvm_status preconditioners_prepare(preconditioners *all, const bool *sides,
                                      const double *residuals);

/* `system` is a system_preconditioner. Several threads may apply it at once. */
plssvm_status system_preconditioner_apply(const void *system, const double *in, double *out);

/* As preconditioner_reconsider(). */
plssvm_status preconditioners_reconsider(preconditioners *all, int64_t system, double spent,
                                         double remaining, bool *changed);

/* As preconditioner_work(); but 0 for a stacked system, which first gets its own if it is slow. */
double preconditioners_work(const preconditioners *all, int64_t system, double iterations);

/* The largest rank, and the bytes of them all on the fullest device. */
int64_t preconditioners_rank(const preconditioners *all);
int64_t preconditioners_bytes(const preconditioners *all);

/* Accepts ones that are all zeros. */
void preconditioners_free(preconditioners *all);

#endif
