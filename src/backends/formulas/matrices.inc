/* Formulas that fill, mend and move matrices: part of formulas.inc. */

FORMULA(fill) {
    put(job, 0, at, splat(constant(job, 0)));
}

/* The second term is optional. */
FORMULA(add) {
    put(job, 0, at, get(job, 1, at) + get_optional(job, 2, at));
}

/* An optional third input is added. */
FORMULA(product) {
    put(job, 0, at, get(job, 1, at) * get(job, 2, at) + get_optional(job, 3, at));
}

/* In place, between two constants. */
FORMULA(clip) {
    put(job, 0, at, clamp(get(job, 0, at), constant(job, 0), constant(job, 1)));
}

FORMULA(replace_nan) {
    const vector x = get(job, 0, at);
    put(job, 0, at, where_nan(x, splat(constant(job, 0)), x));
}

FORMULA(diagonalize) {
    for (int64_t row = at.row; row < at.row + at.lanes; row++)
        if (row != at.column)
            *entry(job, 0, row, at.column) = 0;
}

/* Not in place. */
FORMULA(transpose) {
    for (int64_t row = at.row; row < at.row + at.lanes; row++)
        *entry(job, 0, row, at.column) = *entry(job, 1, at.column, row);
}

/* Column j becomes column list[j] of the input, or zeros where that is negative. */
FORMULA(gather) {
    const int64_t source = job->list[at.column];
    put(job, 0, at, source < 0 ? splat(0) : get(job, 1, in_column(at, source)));
}

/* Moves the result by the constant's share of the way to the input. */
FORMULA(blend) {
    const vector x = get(job, 0, at);
    put(job, 0, at, x + constant(job, 0) * (get(job, 1, at) - x));
}

FORMULA(exchange) {
    const vector x = get(job, 0, at);
    put(job, 0, at, get(job, 1, at));
    put(job, 1, at, x);
}
