/* Layers that rescale a whole column: part of formulas.inc.
 *
 * They sweep one row, and each entry sees to a column of `depth` rows. A forward formula writes
 * what it divided the column by to operand 2. A backward one takes the forward result, that
 * divisor, and the result's gradient. The floors of the divisors are PyTorch's. */

INLINE double column_dot(const sweep *job, const real *x, const real *y) {
    double sum = 0;
    for (int64_t row = 0; row < job->depth; row++)
        sum += (double)x[row] * (y ? y[row] : 1);
    return sum;
}

/* (x - mean) / sqrt(variance + 1e-5) */
FORMULA(standardize) {
    const real *x = entry(job, 1, 0, at.column);
    const double mean = column_dot(job, x, 0) / (double)job->depth;
    double squares = 0;
    for (int64_t row = 0; row < job->depth; row++)
        squares += (x[row] - mean) * (x[row] - mean);
    const double deviation = sqrt(squares / (double)job->depth + 1e-5);
    for (int64_t row = 0; row < job->depth; row++)
        *entry(job, 0, row, at.column) = (real)((x[row] - mean) / deviation);
    *entry(job, 2, 0, at.column) = (real)deviation;
}

FORMULA(standardize_gradient) {
    const real *y = entry(job, 1, 0, at.column);
    const double deviation = *entry(job, 2, 0, at.column);
    const real *gradient = entry(job, 3, 0, at.column);
    const double mean = column_dot(job, gradient, 0) / (double)job->depth;
    const double along = column_dot(job, gradient, y) / (double)job->depth;
    for (int64_t row = 0; row < job->depth; row++)
        *entry(job, 0, row, at.column) =
            (real)((gradient[row] - mean - along * y[row]) / deviation);
}

#define LEAST_NORM 1e-12

/* x over its norm, whose power is the constant: 1 or 2. */
FORMULA(normalize) {
    const real *x = entry(job, 1, 0, at.column);
    double norm = job->constants[0] == 2 ? sqrt(column_dot(job, x, x)) : 0;
    for (int64_t row = 0; job->constants[0] != 2 && row < job->depth; row++)
        norm += fabs((double)x[row]);
    norm = norm < LEAST_NORM ? LEAST_NORM : norm;
    for (int64_t row = 0; row < job->depth; row++)
        *entry(job, 0, row, at.column) = (real)(x[row] / norm);
    *entry(job, 2, 0, at.column) = (real)norm;
}

FORMULA(normalize_gradient) {
    const real *y = entry(job, 1, 0, at.column);
    const real norm = *entry(job, 2, 0, at.column);
    const real *gradient = entry(job, 3, 0, at.column);
    const double along = norm <= (real)LEAST_NORM ? 0 : column_dot(job, gradient, y);
    for (int64_t row = 0; row < job->depth; row++) {
        const double slope = job->constants[0] == 2 ? y[row] : (real)((y[row] > 0) - (y[row] < 0));
        *entry(job, 0, row, at.column) = (real)((gradient[row] - along * slope) / norm);
    }
}
