/* The formulas of layers without memory: part of formulas.inc.
 *
 * An activation's backward formula takes its result, and the gradient of that result. */

FORMULA(tanh) {
    put(job, 0, at, squash(get(job, 1, at)));
}

/* An optional further gradient is added, once it is clipped to within the constant. */
FORMULA(tanh_gradient) {
    const vector y = get(job, 1, at);
    const vector further = clamp(get_optional(job, 3, at), -constant(job, 0), constant(job, 0));
    put(job, 0, at, (get(job, 2, at) + further) * (1 - y * y));
}

FORMULA(sigmoid) {
    put(job, 0, at, gate(get(job, 1, at)));
}

FORMULA(sigmoid_gradient) {
    const vector y = get(job, 1, at);
    put(job, 0, at, get(job, 2, at) * y * (1 - y));
}

FORMULA(relu) {
    const vector x = get(job, 1, at);
    put(job, 0, at, where_less(x, splat(0), splat(0), x));
}

FORMULA(relu_gradient) {
    put(job, 0, at, where_less(splat(0), get(job, 1, at), get(job, 2, at), splat(0)));
}

FORMULA(exp) {
    for (int64_t row = at.row; row < at.row + at.lanes; row++)
        *entry(job, 0, row, at.column) = (real)exp((double)*entry(job, 1, row, at.column));
}

/* log(sum(exp(x))) = largest + rest, over the `depth` rows of a column. Apart, the two keep their
 * digits however large x is. */
typedef struct log_sum {
    double largest;
    double rest;
} log_sum;

INLINE log_sum log_sum_of(const sweep *job, const real *x) {
    log_sum sum = {x[0], 0};
    for (int64_t row = 1; row < job->depth; row++)
        sum.largest = x[row] > sum.largest ? x[row] : sum.largest;
    for (int64_t row = 0; row < job->depth; row++)
        sum.rest += exp(x[row] - sum.largest);
    sum.rest = log(sum.rest);
    return sum;
}

/* These two sweep one row, and each entry sees to a column of `depth` rows. */
FORMULA(softmax) {
    const real *x = entry(job, 1, 0, at.column);
    const log_sum sum = log_sum_of(job, x);
    for (int64_t row = 0; row < job->depth; row++)
        *entry(job, 0, row, at.column) = (real)exp(x[row] - sum.largest - sum.rest);
}

FORMULA(softmax_gradient) {
    const real *y = entry(job, 1, 0, at.column);
    const real *gradient = entry(job, 2, 0, at.column);
    real mean = 0;
    for (int64_t row = 0; row < job->depth; row++)
        mean += y[row] * gradient[row];
    for (int64_t row = 0; row < job->depth; row++)
        *entry(job, 0, row, at.column) = y[row] * (gradient[row] - mean);
}

/* A bijection in which each bit of the input flips half of the output's: MurmurHash3's constants.
 */
INLINE uint32_t scramble(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

/* Zeroes the constant's share of the entries, and scales up the rest. The choice depends only on
 * the seed and the place, so it is the same on every backend, and the backward pass can repeat
 * it. */
FORMULA(dropout) {
    const uint32_t dropped = (uint32_t)(job->constants[0] * 0x1p32);
    const real scale = (real)(1 / (1 - job->constants[0]));
    const uint32_t key =
        scramble((uint32_t)at.column + (uint32_t)job->seed) ^ (uint32_t)(job->seed >> 32);
    const real *in = entry(job, 1, at.row, at.column);
    real *out = entry(job, 0, at.row, at.column);
    for (int lane = 0; lane < at.lanes; lane++) {
        const uint32_t draw = scramble(key + (uint32_t)(at.row + lane) * 0x9e3779b9U);
        out[lane] = in[lane] * (draw < dropped ? 0 : scale);
    }
}

/* Each column's word is one number of the first input, and its vector a column of the second. */
FORMULA(lookup) {
    put(job, 0, at, get(job, 2, in_column(at, (int64_t)*entry(job, 1, 0, at.column))));
}

/* Sweeps the different words of a batch, and sums the input's columns at which each occurs. With a
 * constant of 1, that is added to the word's column of the result. The list has the words; then the
 * places in the list at which each one's columns begin, and the last one's end; then those. */
FORMULA(lookup_gradient) {
    const spot word = in_column(at, job->list[at.column]);
    const int64_t *starts = job->list + job->columns + at.column;
    vector sum = job->constants[0] == 1 ? get(job, 0, word) : splat(0);
    for (int64_t i = starts[0]; i < starts[1]; i++)
        sum += get(job, 1, in_column(at, job->list[i]));
    put(job, 0, word, sum);
}
