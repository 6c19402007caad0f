/* The kernel values of a single row with many others: part of kernels.c, in double only.
 *
 * A tile would fill one of its lanes. Here the lanes hold consecutive features, so the other rows
 * are read once, in the layout in which the tiles stream them. */

_Static_assert(ROW_ALIGNMENT % LANES == 0, "a dense row must be a whole number of vectors");
_Static_assert(SINGLE_ROW_PADDING % (SLAB_ROWS * LANES) == 0, "the values must be whole slabs");

INLINE real dense_sum(kernel_form form, kernel_metric metric, const real *x, const real *y,
                      int64_t stride) {
    vector sum = splat(0);
    for (int64_t feature = 0; feature < stride; feature += LANES)
        sum +=
            term_of(form, metric, load_first(x + feature, LANES), load_first(y + feature, LANES));
    return lane_sum(sum);
}

/* Overlaps are zero wherever either row is, so only the entries of the other row count. */
INLINE real sparse_sum(kernel_form form, kernel_metric metric, const real *x,
                       const device_rows *others, int64_t other) {
    const real *values = others->values;
    vector sum = splat(0);
    for (int64_t entry = others->starts[other]; entry < others->starts[other + 1]; entry++)
        sum += term_of(form, metric, splat(x[others->indices[entry]]), splat(values[entry]));
    return sum[0];
}

INLINE void sum_terms_as(kernel_form form, kernel_metric metric, const single_row *job) {
    const device_rows others = *job->others;
    real *restrict sums = job->values;
    if (!others.sparse)
        for (int64_t other = 0; other < others.count; other++)
            sums[other] =
                dense_sum(form, metric, job->row->values,
                          (const real *)others.values + other * others.stride, others.stride);
    else if (form == KERNEL_EXP2_DISTANCE)
        for (int64_t other = 0; other < others.count; other++)
            sums[other] = sparse_distance(metric, REAL_DOUBLE, job->row, 0, &others, other);
    else
        for (int64_t other = 0; other < others.count; other++)
            sums[other] = sparse_sum(form, metric, job->scattered, &others, other);
}

INLINE void sum_terms(kernel_form form, const single_row *job) {
    if (job->kernel->metric == METRIC_ABSOLUTE)
        sum_terms_as(form, METRIC_ABSOLUTE, job);
    else if (job->kernel->metric == METRIC_CHI)
        sum_terms_as(form, METRIC_CHI, job);
    else
        sum_terms_as(form, METRIC_SQUARES, job);
}

INLINE void finish_sums(kernel_form form, const single_row *job) {
    const kernel_function kernel = *job->kernel;
    const int64_t count = job->others->count;
    const real *offsets = job->others->offsets;
    const real row_offset = *(const real *)job->row->offsets;
    vector *sums = (vector *)job->values;
    for (int64_t first = 0; first < count; first += LANES, sums++) {
        const int lanes = (int)smaller(count - first, LANES);
        const vector both = load_first(offsets + first, lanes) + row_offset;
        *sums = finish(form, &kernel, first_term(form, both) + *sums, both);
    }
}

/* As add_offsets() does for a slab. */
static void add_single_offsets(const single_row *job) {
    const real row_offset = *(const real *)job->row->offsets;
    for (int64_t other = 0; other < job->others->count; other++) {
        const real offsets = ((const real *)job->others->offsets)[other] + row_offset;
        job->values[other] += offsets;
        if (job->kernel->cusp && NEAR_SHARE * offsets < job->values[other])
            job->values[other] = -squared_distance(job->row, 0, job->others, other) / 2;
    }
}

/* The steps are those of form(). The last ones take the values for a slab of this width. */
static void form_single_row(const single_row *job) {
    const kernel_function *kernel = job->kernel;
    vector *slab = (vector *)job->values;
    const int64_t width = divide_up(job->others->count, SLAB_ROWS);
    if (kernel->form == KERNEL_EXP2_DISTANCE) {
        sum_terms(KERNEL_EXP2_DISTANCE, job);
        finish_sums(KERNEL_EXP2_DISTANCE, job);
        apply_profile(kernel->profile, slab, width);
        return;
    }
    sum_terms(KERNEL_EXP2_DOT, job);
    if (kernel->form != KERNEL_EXP2_DOT) {
        finish_sums(KERNEL_POWER, job);
        apply_power_or_tanh(kernel, slab, width);
    } else if (kernel->profile == PROFILE_EXP2) {
        finish_sums(KERNEL_EXP2_DOT, job);
    } else {
        add_single_offsets(job);
        apply_profile(kernel->profile, slab, width);
    }
}
