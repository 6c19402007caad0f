/* Sweeps of a formula, and sums along rows: part of kernels.c. */

#include "backends/formulas.inc"

/* Whole vectors are compiled apart from the last, which may be short. */
INLINE void sweep_with(void (*formula)(const sweep *, spot), const sweep *shared, span rows,
                       span columns) {
    const sweep job = *shared; /* a copy, which no store to an operand can change */
    const int64_t end = rows.first + rows.count;
    for (int64_t column = columns.first; column < columns.first + columns.count; column++) {
        int64_t row = rows.first;
        for (; row + LANES <= end; row += LANES)
            formula(&job, (spot){row, column, LANES});
        if (row < end)
            formula(&job, (spot){row, column, (int)(end - row)});
    }
}

/* For the formulas of windows.inc. A column has at most 2^24 rows. */
INLINE void sweep_columns_with(void (*formula)(const sweep *, spot), const sweep *shared, span rows,
                               span columns) {
    const sweep job = *shared;
    for (int64_t column = columns.first; column < columns.first + columns.count; column++)
        formula(&job, (spot){rows.first, column, (int)rows.count});
}

#define DEFINE_SWEEP(name)                                                                         \
    static void sweep_##name(const sweep *job, span rows, span columns) {                          \
        if (slides_window(FORMULA_##name))                                                         \
            sweep_columns_with(formula_##name, job, rows, columns);                                \
        else                                                                                       \
            sweep_with(formula_##name, job, rows, columns);                                        \
    }
FOR_EACH_FORMULA(DEFINE_SWEEP)

static void sweep_part(const sweep *job, span rows, span columns) {
#define NAME_SWEEP(name) sweep_##name,
    static void (*const sweeps[])(const sweep *, span, span) = {FOR_EACH_FORMULA(NAME_SWEEP)};
    sweeps[job->formula](job, rows, columns);
}

static void sum_rows(const matrix *a, const matrix *factors, bool add, void *sums) {
    real *restrict out = sums;
    if (!add)
        memset(out, 0, (size_t)a->rows * sizeof(real));
    for (int64_t column = 0; column < a->columns; column++) {
        const real *terms = (const real *)a->data + column * a->stride;
        const real *by = factors ? (const real *)factors->data + column * factors->stride : NULL;
#pragma omp simd
        for (int64_t row = 0; row < a->rows; row++)
            out[row] += by ? terms[row] * by[row] : terms[row];
    }
}
