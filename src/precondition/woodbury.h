/* The inverse of F F' + E by the Woodbury identity, for a low-rank factor F and a diagonal E.
 *
 * E is D plus the mean of the residual diagonal, that of K - F F'. Adding it saves from a tenth of
 * the iterations (letter) to half (svmguide1). With unequal costs, each row adds its entry of the
 * residual diagonal instead, since that may be far larger than a heavy row's D. */
#ifndef PLSSVM_PRECONDITION_WOODBURY_H
#define PLSSVM_PRECONDITION_WOODBURY_H

#include "precondition/pivoted_cholesky.h"

typedef struct woodbury {
    factor factor;
    double *inverse_diagonal; /* of E; the caller gives the space */
    double *capacitance;      /* the Cholesky factor of I + F' E^-1 F */
} woodbury;

/* Call this before the first use, and after the factor or its costs have changed. It clears
 * `*usable` if rounding leaves the capacitance matrix indefinite. */
plssvm_status woodbury_update(woodbury *inverse, bool *usable);

/* `workspace` is as long as the rank. */
plssvm_status woodbury_apply(const woodbury *inverse, const double *in, double *out,
                             double *workspace);

/* The first part of an update. Returns the precision to sum the capacitance matrix in. */
real_type woodbury_set_diagonal(woodbury *inverse);

void woodbury_free(woodbury *inverse);

#endif
