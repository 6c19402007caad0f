/* The fused tile: part of kernels.c.
 *
 * A dense panel is cut into units of DENSE_UNIT rows, each stored feature after feature. A slab is
 * stored vector after vector of the panel, each followed by the same lanes of the other streamed
 * rows, which is the order in which apply() reads it. */

enum {
    DENSE_UNIT = DENSE_VECTORS * LANES,
    SPARSE_VECTORS = 8, /* enough separate sums to hide the latency of a multiply-add */
    SPARSE_UNIT = SPARSE_VECTORS * LANES,
    PREFETCH_BYTES = 4096,
};

_Static_assert((int)SPARSE_UNIT <= ROW_RUN, "a sparse panel is sized by the fullest run of rows");

static void pack_dense(panel *panel) {
    const device_rows *rows = panel->rows;
    const int64_t depth = rows->features;
    for (int64_t first = 0; first < panel->count; first += DENSE_UNIT) {
        real *unit = (real *)panel->values + first * depth;
        const real *sources[DENSE_UNIT];
        for (int64_t lane = 0; lane < DENSE_UNIT; lane++)
            sources[lane] = (const real *)rows->values +
                            panel->ids[smaller(first + lane, panel->count - 1)] * rows->stride;
        for (int64_t feature = 0; feature < depth; feature++)
            for (int64_t lane = 0; lane < DENSE_UNIT; lane++)
                unit[feature * DENSE_UNIT + lane] = sources[lane][feature];
    }
}

static void pack_sparse(panel *panel) {
    const device_rows *rows = panel->rows;
    real *values = panel->values;
    int32_t used = 0;
    memset(values, 0, SPARSE_UNIT * sizeof(real));
    for (int64_t lane = 0; lane < panel->count; lane++) {
        const int64_t id = panel->ids[lane];
        for (int64_t entry = rows->starts[id]; entry < rows->starts[id + 1]; entry++) {
            int32_t *line = &panel->lines[rows->indices[entry]];
            if (*line == 0) {
                *line = ++used;
                memset(values + (int64_t)used * SPARSE_UNIT, 0, SPARSE_UNIT * sizeof(real));
            }
            values[(int64_t)*line * SPARSE_UNIT + lane] = ((const real *)rows->values)[entry];
        }
    }
}

/* Lanes past the last row repeat it or are zero, so their entries are finite. */
static void pack(const kernel_function *kernel, panel *panel) {
    const device_rows *rows = panel->rows;
    if (kernel->form == KERNEL_TABLE) /* which is read in place */
        return;
    const int64_t padded = rows->sparse ? SPARSE_UNIT : round_up(panel->count, DENSE_UNIT);
    for (int64_t lane = 0; lane < padded; lane++)
        ((real *)panel->offsets)[lane] =
            ((const real *)rows->offsets)[panel->ids[smaller(lane, panel->count - 1)]];
    if (rows->sparse)
        pack_sparse(panel);
    else
        pack_dense(panel);
}

static void unpack(panel *panel) {
    const device_rows *rows = panel->rows;
    for (int64_t lane = 0; rows->sparse && lane < panel->count; lane++) {
        const int64_t id = panel->ids[lane];
        for (int64_t entry = rows->starts[id]; entry < rows->starts[id + 1]; entry++)
            panel->lines[rows->indices[entry]] = 0;
    }
}

/* What one feature adds to a sum. */
INLINE vector term_of(kernel_form form, kernel_metric metric, vector x, vector y) {
    const bool gap = form == KERNEL_EXP2_DISTANCE;
    switch (metric) {
    case METRIC_ABSOLUTE:
        return gap ? vector_abs(x - y) : vector_min(x, y);
    case METRIC_CHI:
        return gap ? (x - y) * ((x - y) / (x + (y + REAL_MIN))) : x * (y / (x + (y + REAL_MIN)));
    default:
        return gap ? (x - y) * (x - y) : x * y;
    }
}

/* What a sum over the features starts from. */
INLINE vector first_term(kernel_form form, vector offsets) {
    return form == KERNEL_EXP2_DOT ? offsets : splat(0);
}

/* What that sum becomes. Every form but 2^-s of overlaps takes one more pass. */
INLINE vector finish(kernel_form form, const kernel_function *kernel, vector sum, vector offsets) {
    switch (form) {
    case KERNEL_EXP2_DOT:
        return exp2_negative(sum);
    case KERNEL_EXP2_DISTANCE:
        return offsets - (real)kernel->scale * sum;
    default:
        return sum + (real)kernel->shift;
    }
}

INLINE void form_dense(kernel_form form, kernel_metric metric, const kernel_function *kernel,
                       const panel *panel, const device_rows *stream, const int64_t *ids,
                       vector *restrict slab) {
    const int64_t depth = stream->features;
    const real *rows[SLAB_ROWS];
    real row_offsets[SLAB_ROWS];
    for (int row = 0; row < SLAB_ROWS; row++) {
        rows[row] = (const real *)stream->values + ids[row] * stream->stride;
        row_offsets[row] = ((const real *)stream->offsets)[ids[row]];
    }
    const vector *lanes = panel->values;
    const vector *offsets = panel->offsets;
    for (int64_t left = panel->count; left > 0; left -= DENSE_UNIT) {
        vector sums[SLAB_ROWS][DENSE_VECTORS];
        UNROLL
        for (int row = 0; row < SLAB_ROWS; row++) {
            UNROLL
            for (int part = 0; part < DENSE_VECTORS; part++)
                sums[row][part] = first_term(form, offsets[part] + row_offsets[row]);
        }
        for (int64_t feature = 0; feature < depth; feature++, lanes += DENSE_VECTORS) {
            UNROLL
            for (int row = 0; row < SLAB_ROWS; row++) {
                UNROLL
                for (int part = 0; part < DENSE_VECTORS; part++)
                    sums[row][part] +=
                        term_of(form, metric, lanes[part], splat(rows[row][feature]));
            }
        }
        UNROLL
        for (int part = 0; part < DENSE_VECTORS; part++, offsets++) {
            UNROLL
            for (int row = 0; row < SLAB_ROWS; row++)
                *slab++ = finish(form, kernel, sums[row][part], *offsets + row_offsets[row]);
        }
    }
}

INLINE void form_sparse(kernel_form form, kernel_metric metric, const kernel_function *kernel,
                        const panel *panel, const device_rows *stream, const int64_t *ids,
                        vector *restrict slab) {
    const vector *offsets = panel->offsets;
    for (int row = 0; row < SLAB_ROWS; row++) {
        const int64_t id = ids[row];
        const real row_offset = ((const real *)stream->offsets)[id];
        vector sums[SPARSE_VECTORS];
        UNROLL
        for (int part = 0; part < SPARSE_VECTORS; part++)
            sums[part] = first_term(form, offsets[part] + row_offset);
        if (form == KERNEL_EXP2_DISTANCE)
            for (int64_t lane = 0; lane < panel->count; lane++)
                sums[lane / LANES][lane % LANES] = (real)sparse_distance(
                    metric, REAL_DOUBLE, panel->rows, panel->ids[lane], stream, id);
        else
            for (int64_t entry = stream->starts[id]; entry < stream->starts[id + 1]; entry++) {
                const int64_t line = panel->lines[stream->indices[entry]];
                const vector *lanes = (const vector *)panel->values + line * SPARSE_VECTORS;
                UNROLL
                for (int part = 0; part < SPARSE_VECTORS; part++)
                    sums[part] += term_of(form, metric, lanes[part],
                                          splat(((const real *)stream->values)[entry]));
            }
        UNROLL
        for (int part = 0; part < SPARSE_VECTORS; part++)
            slab[part * SLAB_ROWS + row] =
                finish(form, kernel, sums[part], offsets[part] + row_offset);
    }
}

INLINE void form_as(kernel_form form, kernel_metric metric, const kernel_function *kernel,
                    const panel *panel, const device_rows *stream, const int64_t *ids,
                    vector *slab) {
    const bool only_sparse = REAL_BITS == 64 && form == KERNEL_EXP2_DOT && metric != METRIC_SQUARES;
    if (only_sparse || stream->sparse)
        form_sparse(form, metric, kernel, panel, stream, ids, slab);
    else
        form_dense(form, metric, kernel, panel, stream, ids, slab);
}

/* Each of these is a copy of the loops. As one function they take far longer to compile. */
#define FORMER(name, form, metric)                                                                 \
    static __attribute__((noinline)) void name(const kernel_function *given, const panel *panel,   \
                                               const device_rows *stream, const int64_t *ids,      \
                                               vector *slab) {                                     \
        const kernel_function kernel = *given; /* a copy, which no store to the slab can change */ \
        form_as(form, metric, &kernel, panel, stream, ids, slab);                                  \
    }

FORMER(form_products, KERNEL_POWER, METRIC_SQUARES)
FORMER(form_square_overlaps, KERNEL_EXP2_DOT, METRIC_SQUARES)
FORMER(form_absolute_overlaps, KERNEL_EXP2_DOT, METRIC_ABSOLUTE)
FORMER(form_chi_overlaps, KERNEL_EXP2_DOT, METRIC_CHI)
FORMER(form_square_gaps, KERNEL_EXP2_DISTANCE, METRIC_SQUARES)
FORMER(form_absolute_gaps, KERNEL_EXP2_DISTANCE, METRIC_ABSOLUTE)
FORMER(form_chi_gaps, KERNEL_EXP2_DISTANCE, METRIC_CHI)

static void look_up(const panel *panel, const int64_t *ids, vector *slab) {
    const device_rows *table = panel->rows;
    for (int64_t lane = 0; lane < round_up(panel->count, LANES); lane++) {
        const real *values = (const real *)table->values +
                             panel->ids[smaller(lane, panel->count - 1)] * table->stride;
        for (int row = 0; row < SLAB_ROWS; row++)
            slab[lane / LANES * SLAB_ROWS + row][lane % LANES] = values[ids[row]];
    }
}

/* Raises a slab to a power by squaring, from the degree's highest bit down. */
static void raise_slab(vector *slab, int64_t width, int32_t degree) {
    const int highest = degree ? 31 - __builtin_clz((unsigned)degree) : 0;
    for (int64_t lane = 0; lane < width; lane += LANES, slab += SLAB_ROWS) {
        vector powers[SLAB_ROWS];
        UNROLL
        for (int row = 0; row < SLAB_ROWS; row++)
            powers[row] = splat(1);
        for (int bit = highest; bit >= 0; bit--) {
            UNROLL
            for (int row = 0; row < SLAB_ROWS; row++) {
                powers[row] *= powers[row];
                if (degree >> bit & 1)
                    powers[row] *= slab[row];
            }
        }
        UNROLL
        for (int row = 0; row < SLAB_ROWS; row++)
            slab[row] = powers[row];
    }
}

static void apply_power_or_tanh(const kernel_function *kernel, vector *slab, int64_t width) {
    if (kernel->form == KERNEL_TANH)
        for (int64_t i = 0; i < divide_up(width, LANES) * SLAB_ROWS; i++)
            slab[i] = vector_tanh(slab[i]);
    else if (kernel->degree != 1)
        raise_slab(slab, width, kernel->degree);
}

static real squared_distance(const device_rows *left, int64_t x, const device_rows *right,
                             int64_t y) {
    if (left->sparse)
        return (real)sparse_distance(METRIC_SQUARES, (real_type)sizeof(real), left, x, right, y);
    const real *from_x = (const real *)left->values + x * left->stride;
    const real *from_y = (const real *)right->values + y * right->stride;
    vector sum = splat(0);
    for (int64_t at = 0; at < left->stride; at += LANES) {
        const int lanes = (int)smaller(left->stride - at, LANES);
        const vector gap = load_first(from_x + at, lanes) - load_first(from_y + at, lanes);
        sum += gap * gap;
    }
    return (real)lane_sum(sum);
}

/* Turns a slab of dot products into -s. */
static void add_offsets(bool cusp, const panel *panel, const device_rows *stream,
                        const int64_t *ids, vector *slab) {
    const vector *panel_offsets = panel->offsets;
    for (int64_t first = 0; first < panel->count; first += LANES, panel_offsets++)
        for (int row = 0; row < SLAB_ROWS; row++, slab++) {
            const vector offsets = *panel_offsets + ((const real *)stream->offsets)[ids[row]];
            *slab += offsets;
            unsigned near = cusp ? lanes_less((real)NEAR_SHARE * offsets, *slab) : 0;
            for (; near; near &= near - 1) {
                const int lane = __builtin_ctz(near);
                if (first + lane < panel->count)
                    (*slab)[lane] =
                        -squared_distance(panel->rows, panel->ids[first + lane], stream, ids[row]) /
                        2;
            }
        }
}

/* Turns a slab of -s into kernel values. */
static void apply_profile(radial_profile profile, vector *slab, int64_t width) {
    const vector *end = slab + divide_up(width, LANES) * SLAB_ROWS;
#define APPLY(name, formula)                                                                       \
    for (; profile == PROFILE_##name && slab < end; slab++) {                                      \
        const vector s = vector_min(-vector_min(*slab, splat(0)), splat((real)FARTHEST));          \
        __attribute__((unused)) const vector r = vector_sqrt(s);                                   \
        *slab = formula;                                                                           \
    }
    FOR_EACH_PROFILE(APPLY)
#undef APPLY
}

static void form(const kernel_function *kernel, const panel *panel, const device_rows *stream,
                 const int64_t *ids, int64_t diagonal, void *entries) {
    vector *slab = entries;
    if (kernel->form == KERNEL_TABLE) {
        look_up(panel, ids, slab);
        return;
    }
    if (kernel->form == KERNEL_POWER || kernel->form == KERNEL_TANH) {
        form_products(kernel, panel, stream, ids, slab);
        apply_power_or_tanh(kernel, slab, panel->count);
        return;
    }
    const bool gaps = REAL_BITS == 64 && kernel->form == KERNEL_EXP2_DISTANCE;
    if (!gaps && kernel->profile != PROFILE_EXP2) {
        form_products(kernel, panel, stream, ids, slab);
        add_offsets(kernel->cusp, panel, stream, ids, slab);
    } else if (kernel->metric == METRIC_ABSOLUTE) {
        (gaps ? form_absolute_gaps : form_absolute_overlaps)(kernel, panel, stream, ids, slab);
    } else if (kernel->metric == METRIC_CHI) {
        (gaps ? form_chi_gaps : form_chi_overlaps)(kernel, panel, stream, ids, slab);
    } else {
        (gaps ? form_square_gaps : form_square_overlaps)(kernel, panel, stream, ids, slab);
    }
    if (gaps || kernel->profile != PROFILE_EXP2)
        apply_profile(kernel->profile, slab, panel->count);
    for (int64_t row = 0; diagonal >= 0 && row < SLAB_ROWS && diagonal + row < panel->count; row++)
        slab[(diagonal + row) / LANES * SLAB_ROWS + row][(diagonal + row) % LANES] = 1;
}

/* Sums in float stay short, because a class's coefficients mostly share their sign: SLAB_ROWS terms
 * for a row of the panel, and one term from each of its vectors for a streamed row. */
INLINE void apply_one(bool mirrored, bool prefetch, const vector *slab, int64_t width,
                      int64_t first, const slab_vector *target) {
    const vector *panel_in = target->panel_in;
    wide_vector *panel_out = (wide_vector *)target->panel_out;
    vector stream_in[SLAB_ROWS];
    vector stream_sums[SLAB_ROWS];
    UNROLL
    for (int row = 0; row < SLAB_ROWS; row++) {
        stream_in[row] = splat(((const real *)target->stream_in)[first + row]);
        stream_sums[row] = splat(0);
    }
    for (int64_t part = 0; part * LANES < width; part++, slab += SLAB_ROWS) {
        vector panel_sum = splat(0);
        UNROLL
        for (int row = 0; row < SLAB_ROWS; row++) {
            if (prefetch && row * VECTOR_BYTES % 64 == 0)
                __builtin_prefetch((const char *)&slab[row] + PREFETCH_BYTES);
            panel_sum += slab[row] * stream_in[row];
            if (mirrored)
                stream_sums[row] += slab[row] * panel_in[part];
        }
        UNROLL
        for (int half = 0; half < LANES / WIDE_LANES; half++)
            *panel_out++ += widen(panel_sum, half);
    }
    if (mirrored)
        lane_sums(stream_sums, target->stream_out + first);
}

static void apply(const void *slab, int64_t width, int64_t first, const slab_vector *vectors,
                  int64_t count, bool from_memory) {
    for (int64_t i = 0; i < count; i++) {
        if (!vectors[i].panel_in)
            apply_one(false, false, slab, width, first, &vectors[i]);
        else if (from_memory && i == 0)
            apply_one(true, true, slab, width, first, &vectors[i]);
        else
            apply_one(true, false, slab, width, first, &vectors[i]);
    }
}

static void copy_out(const void *entries, int64_t width, int64_t rows, void *out, int64_t stride) {
    const vector *slab = entries;
    const int64_t whole = width / LANES;
    for (int64_t row = 0; row < rows; row++) {
        real *column = (real *)out + row * stride;
        for (int64_t part = 0; part < whole; part++)
            memcpy(column + part * LANES, &slab[part * SLAB_ROWS + row], sizeof(vector));
        for (int64_t lane = whole * LANES; lane < width; lane++)
            column[lane] = slab[whole * SLAB_ROWS + row][lane % LANES];
    }
}
