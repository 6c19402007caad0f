/* Formulas that move the steps of sequences: part of formulas.inc.
 *
 * The list holds their lengths, and the window how many they are. */

/* Each sequence backwards, with zeros after its end. An optional second input is added. */
FORMULA(reverse) {
    const int64_t count = job->window.sequences;
    const int64_t sequence = at.column % count;
    const int64_t step = length_at(job, sequence) - 1 - at.column / count;
    const vector x = step < 0 ? splat(0) : get(job, 1, in_column(at, sequence + step * count));
    put(job, 0, at, x + get_optional(job, 2, at));
}

/* The column of a sequence's last step; or with a constant of 1, of its first. */
INLINE int64_t end_column(const sweep *job, int64_t sequence) {
    const int64_t step = job->constants[0] == 1 ? 0 : length_at(job, sequence) - 1;
    return sequence + step * job->window.sequences;
}

FORMULA(end_step) {
    put(job, 0, at, get(job, 1, in_column(at, end_column(job, at.column))));
}

FORMULA(end_step_gradient) {
    const int64_t sequence = at.column % job->window.sequences;
    put(job, 0, at,
        at.column == end_column(job, sequence) ? get(job, 1, in_column(at, sequence)) : splat(0));
}
