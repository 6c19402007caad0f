/* Runs conjugate gradients on a batch's right sides in step, in one precision, and shares the
 * memory between the preconditioners and the stored tiles of K. */
#ifndef PLSSVM_SOLVE_ITERATIVE_H
#define PLSSVM_SOLVE_ITERATIVE_H

#include "solve/batch.h"

typedef struct iterative_solver iterative_solver;

/* Plans the product and builds the preconditioners for the open sides. Free it after a failure too.
 */
plssvm_status iterative_create(batch *batch, real_type type, const bool *open,
                               iterative_solver **result);

/* Whether it was made for this precision, and for all these sides. */
bool iterative_serves(const iterative_solver *solver, real_type type, const bool *open);

void iterative_note_new_costs(iterative_solver *solver);

/* Improves the candidate of each open side, until its residual with this precision's K is a little
 * under the tolerance, or it stops for another reason. */
plssvm_status iterative_solve(iterative_solver *solver, const bool *open);

/* out = K in, for all the sides that it was made for. */
plssvm_status iterative_multiply(iterative_solver *solver, const double *in, double *out);

/* What its factors and tiles hold, on the fullest device. */
int64_t iterative_bytes(const iterative_solver *solver);

void iterative_free(iterative_solver *solver);

#endif
