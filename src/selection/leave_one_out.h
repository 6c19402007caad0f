/* The residual that a system would have at each of its rows, had it been trained without that one.
 *
 * Scale the rows by the roots of their weights, and let G be the inverse of K plus the ridge. With
 * e the scaled ones, p = G e and q = G y, the bias is b = e'q / e'p. Row i, left out and with the
 * bias fitted anew, has the residual
 *
 *     (q - b p)_i / (G_ii - p_i^2 / e'p).
 *
 * A group S that is left out together has the residuals M^-1 (q - b p)_S, where M is G - p p' / e'p
 * at its rows and columns. Any multiple of G gives the same. Where eigenvalues are flipped, K is
 * taken to be |K|, though a row less would change that a little. */
#ifndef PLSSVM_SELECTION_LEAVE_ONE_OUT_H
#define PLSSVM_SELECTION_LEAVE_ONE_OUT_H

#include "selection/spectrum.h"

/* Set the first group of fields. It lives in the spectrum's pool. */
typedef struct closed_form {
    device *host; /* computes */
    spectrum *spectrum;
    const double *costs;
    int64_t cost_count;
    /* Equal for the rows that are left out together, or NULL. A row whose number is negative is
     * never left out, and its residual means nothing. */
    const int64_t *groups;

    double *roots;   /* e */
    double *weights; /* of the eigenvectors in G: rank x costs */
    double *ones;    /* p: size x costs */
    double *totals;  /* e'p, by cost */
    int64_t *order;  /* of the rows, by their groups */
    double *factors; /* Cholesky's of each group's M, for each cost; or NaN */
    double *workspace;
} closed_form;

/* A factor's residual diagonal counts as more ridge. */
plssvm_status closed_form_start(closed_form *form);

/* Writes the residual of row i at cost c to residuals[i + c * size]; it may be NaN or infinite
 * where the system is singular. */
plssvm_status closed_form_residuals(const closed_form *form, const double *targets,
                                    double *residuals);

/* The effective number of parameters: the trace of K (K + ridge)^-1. */
double closed_form_freedom(const closed_form *form, int64_t cost);

#endif
