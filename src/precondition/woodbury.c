#include "precondition/woodbury.h"

#include "core/cholesky.h"
#include "core/vector.h"

#include <stdlib.h>

/* out = E^-1 (in - F capacitance^-1 F' E^-1 in). This subtracts nearly equal numbers, which is why
 * the device sums in double whatever F's type. */
plssvm_status woodbury_apply(const woodbury *inverse, const double *in, double *out,
                             double *workspace) {
    const distributed_matrix *columns = &inverse->factor.columns;
    for (int64_t i = 0; i < columns->rows; i++)
        out[i] = inverse->inverse_diagonal[i] * in[i];
    if (columns->columns == 0)
        return PLSSVM_OK;
    TRY(distributed_matrix_multiply(columns, true, out, workspace));
    cholesky_solve(columns->columns, inverse->capacitance, workspace);
    TRY(distributed_matrix_multiply(columns, false, workspace, out));
    for (int64_t i = 0; i < columns->rows; i++)
        out[i] = inverse->inverse_diagonal[i] * (in[i] - out[i]);
    return PLSSVM_OK;
}

/* The precision to sum the capacitance matrix in. Its smallest eigenvalue is 1, and sums in float
 * move that by about the roundoff times its trace. */
static real_type precision_of_sums(const woodbury *inverse) {
    const double LARGEST_SHIFT = 0.1;
    const factor *factor = &inverse->factor;
    if (!kernel_is_definite(&factor->kernel->space)) /* K's diagonal does not bound F */
        return REAL_DOUBLE;
    double trace = 0;
    for (int64_t i = 0; i < factor->size; i++)
        trace +=
            inverse->inverse_diagonal[i] * kernel_matrix_diagonal(factor->kernel, factor->rows[i]);
    return FLOAT_ROUNDOFF * trace < LARGEST_SHIFT ? REAL_FLOAT : REAL_DOUBLE;
}

real_type woodbury_set_diagonal(woodbury *inverse) {
    factor *factor = &inverse->factor;
    const double *costs = factor->costs;
    bool equal = costs[0] > 0;
    for (int64_t i = 0; i < factor->size; i++)
        equal &= fabs(costs[i] - costs[0]) <= 0.01 * costs[0];
    factor->trace = dot(factor->size, costs, factor->residual_diagonal);
    const double mean = factor->trace / (double)factor->size / costs[0];
    for (int64_t i = 0; i < factor->size; i++)
        inverse->inverse_diagonal[i] =
            1 / (1 / costs[i] + (equal ? mean : factor->residual_diagonal[i]));
    return precision_of_sums(inverse);
}

plssvm_status woodbury_update(woodbury *inverse, bool *usable) {
    const distributed_matrix *columns = &inverse->factor.columns;
    const device *device = columns->device;
    const int64_t rank = columns->columns;
    const real_type sums = woodbury_set_diagonal(inverse);
    if (rank == 0)
        return PLSSVM_OK;
    free(inverse->capacitance);
    inverse->capacitance = memory_resize(device->monitor, NULL, rank * rank, sizeof(double));
    if (!inverse->capacitance)
        return PLSSVM_ERROR_MEMORY;
    TRY(distributed_matrix_square(columns, inverse->inverse_diagonal, sums, inverse->capacitance));
    for (int64_t i = 0; i < rank; i++)
        inverse->capacitance[i + i * rank] += 1;
    bool definite;
    TRY(cholesky_factor(device->monitor, device->threads, rank, inverse->capacitance, &definite));
    *usable &= definite;
    return PLSSVM_OK;
}

void woodbury_free(woodbury *inverse) {
    factor_free(&inverse->factor);
    free(inverse->capacitance);
}
