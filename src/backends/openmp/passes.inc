/* Single passes over a matrix, which memory bounds: part of kernels.c. */

/* Columns that are read at once, so that several cache misses are in flight. */
enum { STREAMS = 8 };

static void narrow(const double *in, double factor, int64_t count, int64_t padded, void *out) {
    real *narrowed = out;
    for (int64_t i = 0; i < count; i++)
        narrowed[i] = (real)(factor * in[i]);
    for (int64_t i = count; i < padded; i++)
        narrowed[i] = 0;
}

/* Points at STREAMS columns from `first` on. Past the last column, it repeats that one. */
INLINE void point_at_columns(const matrix *a, int64_t first, const real *columns[STREAMS]) {
    for (int stream = 0; stream < STREAMS; stream++)
        columns[stream] =
            (const real *)a->data + smaller(first + stream, a->columns - 1) * a->stride;
}

static void matrix_vector(const matrix *a, const double *in, double *restrict out) {
    memset(out, 0, (size_t)a->rows * sizeof(double));
    for (int64_t first = 0; first < a->columns; first += STREAMS) {
        const real *columns[STREAMS];
        double factors[STREAMS];
        point_at_columns(a, first, columns);
        for (int stream = 0; stream < STREAMS; stream++)
            factors[stream] = first + stream < a->columns ? in[first + stream] : 0;
#pragma omp simd
        for (int64_t row = 0; row < a->rows; row++) {
            double sum = out[row];
            UNROLL
            for (int stream = 0; stream < STREAMS; stream++)
                sum += columns[stream][row] * factors[stream];
            out[row] = sum;
        }
    }
}

static void vector_matrix(const matrix *a, const double *in, double *restrict out) {
    /* Short columns end before the hardware has noticed them, so fetch the next ones. */
    enum { SHORT_COLUMN = 16 << 10, AHEAD_BYTES = 512 };
    const int64_t ahead =
        a->stride * a->type <= SHORT_COLUMN ? STREAMS * a->stride : AHEAD_BYTES / a->type;
    const int64_t whole = a->rows - a->rows % WIDE_LANES;
    for (int64_t first = 0; first < a->columns; first += STREAMS) {
        const real *columns[STREAMS];
        wide_vector sums[STREAMS] = {0};
        point_at_columns(a, first, columns);
        for (int64_t row = 0; row < whole; row += WIDE_LANES) {
            const wide_vector factors = load_doubles(in + row);
            UNROLL
            for (int stream = 0; stream < STREAMS; stream++) {
                __builtin_prefetch(columns[stream] + row + ahead);
                sums[stream] += load_wide(columns[stream] + row) * factors;
            }
        }
        for (int stream = 0; stream < STREAMS && first + stream < a->columns; stream++) {
            double sum = wide_sum(sums[stream]);
            for (int64_t row = whole; row < a->rows; row++)
                sum += columns[stream][row] * in[row];
            out[first + stream] = sum;
        }
    }
}

static void row_norms(const matrix *a, double *restrict out) {
    memset(out, 0, (size_t)a->rows * sizeof(double));
    for (int64_t index = 0; index < a->columns; index++) {
        const real *column = (const real *)a->data + index * a->stride;
        for (int64_t row = 0; row < a->rows; row++)
            out[row] += (double)column[row] * column[row];
    }
}

static void sparse_vector(const device_rows *rows, span range, const double *in, double *out) {
    const int64_t *starts = rows->starts + range.first;
    for (int64_t row = 0; row < range.count; row++) {
        double sum = 0;
        for (int64_t entry = starts[row]; entry < starts[row + 1]; entry++)
            sum += ((const real *)rows->values)[entry] * in[rows->indices[entry]];
        out[row] = sum;
    }
}

static void vector_sparse(const device_rows *rows, span range, const double *in,
                          double *restrict out) {
    const int64_t *starts = rows->starts + range.first;
    for (int64_t row = 0; row < range.count; row++)
        for (int64_t entry = starts[row]; entry < starts[row + 1]; entry++)
            out[rows->indices[entry]] += ((const real *)rows->values)[entry] * in[row];
}

static void scale(const matrix *a, const double *factors, bool by_column, const matrix *out) {
    const int64_t rows = a->rows;
    for (int64_t index = 0; index < a->columns; index++) {
        const real *column = (const real *)a->data + index * a->stride;
        const double common = by_column ? factors[index] : 0;
        if (out->type == REAL_FLOAT) {
            float *scaled = (float *)out->data + index * out->stride;
            for (int64_t row = 0; row < rows; row++)
                scaled[row] = (float)(column[row] * (by_column ? common : factors[row]));
        } else {
            double *scaled = (double *)out->data + index * out->stride;
            for (int64_t row = 0; row < rows; row++)
                scaled[row] = column[row] * (by_column ? common : factors[row]);
        }
    }
}
