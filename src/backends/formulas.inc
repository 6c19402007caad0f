/* The formulas of formulas.h, written once for every backend and type.
 *
 * A formula works on a few neighbouring rows of one column: a vector's worth on the CPU, and one on
 * a GPU. Its includer supplies the types `real` and `vector`, LANES, INLINE, and splat(),
 * load_first(), store_first(), where_less(), where_nan(), vector_sqrt(), vector_tanh() and
 * vector_sigmoid().
 *
 * The first operand is the result. A result may be the same matrix as an input. NaN in an input is
 * NaN in the result, so that a network that diverges cannot hide it. The gradient of a value is the
 * derivative of the loss with respect to it. */

typedef struct spot {
    int64_t row;
    int64_t column;
    int lanes;
} spot;

#define FORMULA(name) INLINE void formula_##name(const sweep *job, spot at)

INLINE real *entry(const sweep *job, int which, int64_t row, int64_t column) {
    return (real *)job->operands[which].data + row + column * job->operands[which].stride;
}

INLINE vector get(const sweep *job, int which, spot at) {
    return load_first(entry(job, which, at.row, at.column), at.lanes);
}

INLINE vector get_optional(const sweep *job, int which, spot at) {
    return job->operands[which].data ? get(job, which, at) : splat(0);
}

INLINE void put(const sweep *job, int which, spot at, vector value) {
    store_first(entry(job, which, at.row, at.column), value, at.lanes);
}

INLINE real constant(const sweep *job, int which) {
    return (real)job->constants[which];
}

INLINE int64_t length_at(const sweep *job, int64_t sequence) {
    return STEPS_BY(job->steps, job->list[sequence]);
}

INLINE spot in_column(spot at, int64_t column) {
    at.column = column;
    return at;
}

/* The same place in another block of an operand that is several results high. */
INLINE spot in_block(const sweep *job, spot at, int64_t block) {
    at.row += block * job->rows;
    return at;
}

INLINE vector clamp(vector x, real low, real high) {
    return where_less(x, splat(low), splat(low), where_less(splat(high), x, splat(high), x));
}

INLINE vector squash(vector x) {
    return where_nan(x, x, vector_tanh(x));
}

INLINE vector gate(vector x) {
    return where_nan(x, x, vector_sigmoid(x));
}

#include "backends/formulas/cells.inc"
#include "backends/formulas/layers.inc"
#include "backends/formulas/losses.inc"
#include "backends/formulas/matrices.inc"
#include "backends/formulas/norms.inc"
#include "backends/formulas/sequences.inc"
#include "backends/formulas/updates.inc"
#include "backends/formulas/windows.inc"
