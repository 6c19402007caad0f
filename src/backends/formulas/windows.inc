/* Convolutions and pools, over the window that formulas.h describes: part of formulas.inc.
 *
 * For sequences, the list holds their lengths. A forward formula sweeps the output's pixels. A
 * backward one sweeps the input's, and each collects from the windows that cover it, so no two
 * entries write to one place.
 *
 * Finding a pixel's place takes longer than moving a vector, so on the CPU these formulas get all
 * of a column's rows at once, and step through the vectors themselves. */

INLINE spot vector_at(spot all, int64_t row) {
    const int64_t left = all.row + all.lanes - row;
    const spot part = {row, all.column, (int)(left < LANES ? left : (int64_t)LANES)};
    return part;
}

#define FOR_EACH_VECTOR(part, all)                                                                 \
    for (spot part = vector_at(all, (all).row); (part).lanes > 0;                                  \
         (part) = vector_at(all, (part).row + LANES))

/* For numbers below 2^50. The reciprocal leaves the loop, and a product is quicker than a division.
 */
INLINE int64_t quotient(int64_t dividend, int64_t divisor) {
    return (int64_t)(((double)dividend + 0.5) * (1 / (double)divisor));
}

typedef struct pixel {
    int64_t example;
    int64_t y;
    int64_t x;
} pixel;

INLINE pixel pixel_at(const window *window, extent grid, int64_t column) {
    const int64_t count = window->sequences;
    const int64_t line = quotient(column, count ? count : grid.width);
    const int64_t image = quotient(line, grid.height);
    const pixel found = {count ? column - line * count : image, line - image * grid.height,
                         count ? 0 : column - line * grid.width};
    return found;
}

INLINE int64_t column_at(const window *window, extent grid, int64_t example, int64_t y, int64_t x) {
    return window->sequences ? example + y * window->sequences
                             : (example * grid.height + y) * grid.width + x;
}

INLINE int64_t lines_of(const sweep *job, int64_t example) {
    return job->window.sequences ? length_at(job, example) : job->window.in.height;
}

/* The values of a line from `first` on, with zeros outside its `length`. */
INLINE void unfold_vector(const sweep *job, spot out, const real *line, int64_t first,
                          int64_t length) {
    if (first >= 0 && first + out.lanes <= length)
        put(job, 0, out, load_first(line + first, out.lanes));
    else
        for (int64_t i = first; i < first + out.lanes; i++)
            *entry(job, 0, out.row + i - first, out.column) = i >= 0 && i < length ? line[i] : 0;
}

/* Copies each window into one column, line after line, with zeros outside the grid. A matrix
 * product then makes the convolution. It sweeps the rows of a window's first line. */
FORMULA(unfold) {
    const window *window = &job->window;
    const pixel to = pixel_at(window, window->out, at.column);
    const int64_t lines = lines_of(job, to.example);
    const int64_t first = (to.x * window->stride - window->padding.width) * window->channels;
    for (int64_t line = 0; line < window->size.height; line++) {
        const int64_t y = to.y * window->stride - window->padding.height + line;
        const bool inside = y >= 0 && y < lines;
        const real *values =
            entry(job, 1, 0, column_at(window, window->in, to.example, inside ? y : 0, 0));
        FOR_EACH_VECTOR (part, at)
            unfold_vector(job, in_block(job, part, line), values, first + part.row,
                          inside ? window->in.width * window->channels : 0);
    }
}

/* A pool has no padding, so only a sequence's end can cut its window short. */
INLINE int64_t pooled_lines(const sweep *job, int64_t lines, int64_t out_y) {
    const int64_t left = lines - out_y * job->window.stride;
    return left < job->window.size.height ? left : job->window.size.height;
}

INLINE vector pooled_value(const sweep *job, spot at, pixel to, int64_t y, int64_t x) {
    const window *window = &job->window;
    return get(job, 1,
               in_column(at, column_at(window, window->in, to.example, to.y * window->stride + y,
                                       to.x * window->stride + x)));
}

/* Operand 2 gets the place in the window at which the largest came first. */
FORMULA(max_pool) {
    const pixel to = pixel_at(&job->window, job->window.out, at.column);
    const int64_t lines = pooled_lines(job, lines_of(job, to.example), to.y);
    FOR_EACH_VECTOR (part, at) {
        vector largest = lines > 0 ? pooled_value(job, part, to, 0, 0) : splat(0);
        vector chosen = splat(0);
        for (int64_t y = 0, place = 0; y < lines; y++)
            for (int64_t x = 0; x < job->window.size.width; x++, place++) {
                const vector value = pooled_value(job, part, to, y, x);
                chosen = where_less(largest, value, splat((real)place), chosen);
                largest = where_nan(value, value, where_less(largest, value, value, largest));
            }
        put(job, 0, part, largest);
        put(job, 2, part, chosen);
    }
}

FORMULA(mean_pool) {
    const pixel to = pixel_at(&job->window, job->window.out, at.column);
    const int64_t lines = pooled_lines(job, lines_of(job, to.example), to.y);
    FOR_EACH_VECTOR (part, at) {
        vector sum = splat(0);
        for (int64_t y = 0; y < lines; y++)
            for (int64_t x = 0; x < job->window.size.width; x++)
                sum += pooled_value(job, part, to, y, x);
        put(job, 0, part, sum / (real)(lines > 0 ? lines * job->window.size.width : 1));
    }
}

/* What a window sends back to the pixel at `place` in it. `from` is the window's own spot. */
INLINE vector sent_back(const sweep *job, formula forward, spot from, int64_t place,
                        int64_t pooled) {
    if (forward == FORMULA_unfold)
        return get(job, 1, in_block(job, from, place));
    if (forward == FORMULA_mean_pool)
        return get(job, 1, from) / (real)pooled;
    const vector apart = get(job, 2, from) - (real)place;
    return where_less(apart * apart, splat(1), get(job, 1, from), splat(0));
}

/* The last of `count` windows along one side that begins at or before a position. */
INLINE int64_t last_window(int64_t position, int64_t stride, int64_t count) {
    const int64_t last = quotient(position, stride);
    return last < count ? last : count - 1;
}

INLINE void collect(const sweep *job, formula forward, spot at) {
    const window *window = &job->window;
    const int64_t stride = window->stride;
    const pixel in = pixel_at(window, window->in, at.column);
    const int64_t lines = lines_of(job, in.example);
    const int64_t down = in.y + window->padding.height;
    const int64_t across = in.x + window->padding.width;
    const int64_t last_y = last_window(down, stride, window->out.height);
    const int64_t last_x = last_window(across, stride, window->out.width);
    FOR_EACH_VECTOR (part, at)
        put(job, 0, part, splat(0));
    for (int64_t y = in.y < lines ? last_y : -1; y >= 0 && down - y * stride < window->size.height;
         y--)
        for (int64_t x = last_x; x >= 0 && across - x * stride < window->size.width; x--) {
            const int64_t from = column_at(window, window->out, in.example, y, x);
            const int64_t place = (down - y * stride) * window->size.width + across - x * stride;
            const int64_t pooled = pooled_lines(job, lines, y) * window->size.width;
            FOR_EACH_VECTOR (part, at)
                put(job, 0, part,
                    get(job, 0, part) +
                        sent_back(job, forward, in_column(part, from), place, pooled));
        }
}

/* These take the gradient of the forward formula's result; max_pool's also takes the places. */
FORMULA(fold) {
    collect(job, FORMULA_unfold, at);
}

FORMULA(max_pool_gradient) {
    collect(job, FORMULA_max_pool, at);
}

FORMULA(mean_pool_gradient) {
    collect(job, FORMULA_mean_pool, at);
}
