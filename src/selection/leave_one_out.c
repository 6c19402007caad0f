#include "selection/leave_one_out.h"

#include "core/cholesky.h"
#include "core/sort.h"
#include "core/vector.h"
#include "solve/indefinite.h"

/* Entries of G that are found by one matrix product. */
enum { PIECE_PAIRS = 256 };

static int64_t rank_of(const closed_form *form) {
    return form->spectrum->vectors.columns;
}

static double eigenvalue(const closed_form *form, int64_t k, int64_t cost) {
    const spectrum *spectrum = form->spectrum;
    const bool flips =
        spectrum->may_flip && spectrum->values[0] * form->costs[cost] < SAFE_EIGENVALUE;
    return flips ? fabs(spectrum->values[k]) : spectrum->values[k];
}

static double ridge(const closed_form *form, int64_t cost) {
    return form->spectrum->residual_diagonal + 1 / form->costs[cost];
}

double closed_form_freedom(const closed_form *form, int64_t cost) {
    double freedom = 0;
    for (int64_t k = 0; k < rank_of(form); k++)
        freedom +=
            fabs(eigenvalue(form, k, cost)) / (fabs(eigenvalue(form, k, cost)) + ridge(form, cost));
    return freedom;
}

/* out = G in, for each cost. */
static plssvm_status apply_inverse(const closed_form *form, const double *in, double *out) {
    const matrix *vectors = &form->spectrum->vectors;
    const int64_t size = form->spectrum->size;
    const int64_t rank = rank_of(form);
    for (int64_t k = 0; k < rank; k++) {
        const double along = dot(size, (const double *)vectors->data + k * size, in);
        for (int64_t c = 0; c < form->cost_count; c++)
            form->workspace[k + c * rank] = along * form->weights[k + c * rank];
    }
    for (int64_t i = 0; i < size * form->cost_count; i++)
        out[i] = is_exact(form->spectrum) ? 0 : in[i % size];
    const matrix scaled = {REAL_DOUBLE, rank, form->cost_count, rank, form->workspace};
    const matrix result = {REAL_DOUBLE, size, form->cost_count, size, out};
    return rank > 0 ? form->host->ops->multiply(form->host, 1, vectors, false, &scaled, false, 1,
                                                &result)
                    : PLSSVM_OK;
}

static plssvm_status sort_by_group(closed_form *form) {
    const int64_t size = form->spectrum->size;
    pool *pool = &form->spectrum->pool;
    keyed_index *rows = TAKE(pool, keyed_index, size);
    TRY(pool->status);
    for (int64_t i = 0; i < size; i++)
        rows[i] = (keyed_index){(double)(form->groups ? form->groups[i] : i), i};
    TRY(sort_items(pool->monitor, rows, size, sizeof *rows, compare_doubles));
    for (int64_t i = 0; i < size; i++)
        form->order[i] = rows[i].index;
    return PLSSVM_OK;
}

/* Steps to the next group that is left out, within `order`. Start from {0}. */
static bool next_group(const closed_form *form, span *group) {
    const int64_t *groups = form->groups;
    const int64_t size = form->spectrum->size;
    int64_t first = group->first + group->count;
    while (groups && first < size && groups[form->order[first]] < 0)
        first++;
    int64_t end = first + 1;
    while (groups && end < size && groups[form->order[end]] == groups[form->order[first]])
        end++;
    *group = (span){first, end - first};
    return first < size;
}

/* Entries of M that wait for their product: each is at `place`, and for the next cost `stride` on.
 */
typedef struct pair_piece {
    int64_t count;
    struct {
        int64_t rows[2];
        double *place;
        int64_t stride;
    } pairs[PIECE_PAIRS];
    double *products; /* pairs x rank */
    double *entries;  /* pairs x costs */
} pair_piece;

static plssvm_status finish_piece(const closed_form *form, pair_piece *piece) {
    const int64_t size = form->spectrum->size;
    const int64_t rank = rank_of(form);
    const int64_t count = piece->count;
    for (int64_t k = 0; k < rank; k++) {
        const double *vector = (const double *)form->spectrum->vectors.data + k * size;
        for (int64_t i = 0; i < count; i++)
            piece->products[i + k * count] =
                vector[piece->pairs[i].rows[0]] * vector[piece->pairs[i].rows[1]];
    }
    if (rank > 0 && count > 0)
        TRY(form->host->ops->multiply(
            form->host, 1, &(matrix){REAL_DOUBLE, count, rank, count, piece->products}, false,
            &(matrix){REAL_DOUBLE, rank, form->cost_count, rank, form->weights}, false, 0,
            &(matrix){REAL_DOUBLE, count, form->cost_count, count, piece->entries}));
    for (int64_t c = 0; c < form->cost_count; c++)
        for (int64_t i = 0; i < count; i++) {
            const int64_t *rows = piece->pairs[i].rows;
            const double *p = form->ones + c * size;
            const double identity = rows[0] == rows[1] && !is_exact(form->spectrum);
            piece->pairs[i].place[c * piece->pairs[i].stride] =
                identity + piece->entries[i + c * count] -
                p[rows[0]] * p[rows[1]] / form->totals[c];
        }
    piece->count = 0;
    return PLSSVM_OK;
}

static plssvm_status form_blocks(const closed_form *form) {
    pool *pool = &form->spectrum->pool;
    pair_piece *piece = TAKE(pool, pair_piece, 1);
    TRY(pool->status);
    const int64_t most = smaller(PIECE_PAIRS, form->spectrum->size * form->spectrum->size);
    piece->products = TAKE(pool, double, most *rank_of(form));
    piece->entries = TAKE(pool, double, most * form->cost_count);
    TRY(pool->status);
    double *block = form->factors;
    for (span group = {0}; next_group(form, &group);
         block += group.count * group.count * form->cost_count)
        for (int64_t j = 0; j < group.count; j++)
            for (int64_t i = j; i < group.count; i++) {
                piece->pairs[piece->count].rows[0] = form->order[group.first + i];
                piece->pairs[piece->count].rows[1] = form->order[group.first + j];
                piece->pairs[piece->count].place = block + i + j * group.count;
                piece->pairs[piece->count].stride = group.count * group.count;
                if (++piece->count == PIECE_PAIRS)
                    TRY(finish_piece(form, piece));
            }
    return finish_piece(form, piece);
}

/* A single row's M stays as it is, since it need not be positive where the kernel is not definite.
 */
static plssvm_status factorize_blocks(const closed_form *form) {
    double *block = form->factors;
    for (span group = {0}; next_group(form, &group);)
        for (int64_t c = 0; c < form->cost_count; c++, block += group.count * group.count) {
            bool definite = true;
            if (group.count > 1)
                TRY(cholesky_factor(form->host->monitor, 1, group.count, block, &definite));
            *block = definite ? *block : NAN;
        }
    return PLSSVM_OK;
}

plssvm_status closed_form_start(closed_form *form) {
    spectrum *spectrum = form->spectrum;
    pool *pool = &spectrum->pool;
    const int64_t size = spectrum->size;
    const int64_t rank = rank_of(form);
    form->roots = TAKE(pool, double, size);
    form->weights = TAKE(pool, double, rank * form->cost_count);
    form->ones = TAKE(pool, double, size * form->cost_count);
    form->totals = TAKE(pool, double, form->cost_count);
    form->order = TAKE(pool, int64_t, size);
    form->workspace = TAKE(pool, double, rank * form->cost_count + 2 * size);
    TRY(sort_by_group(form));
    int64_t entries = 0;
    for (span group = {0}; next_group(form, &group);)
        entries += group.count * group.count;
    form->factors = TAKE(pool, double, entries * form->cost_count);
    TRY(pool->status);
    for (int64_t i = 0; i < size; i++)
        form->roots[i] = sqrt(spectrum->weights[i]);
    for (int64_t c = 0; c < form->cost_count; c++)
        for (int64_t k = 0; k < rank; k++)
            form->weights[k + c * rank] =
                (is_exact(spectrum) ? 1 : -1) / (eigenvalue(form, k, c) + ridge(form, c));
    TRY(apply_inverse(form, form->roots, form->ones));
    for (int64_t c = 0; c < form->cost_count; c++)
        form->totals[c] = dot(size, form->roots, form->ones + c * size);
    TRY(form_blocks(form));
    return factorize_blocks(form);
}

plssvm_status closed_form_residuals(const closed_form *form, const double *targets,
                                    double *residuals) {
    const int64_t size = form->spectrum->size;
    double *scaled = form->workspace + rank_of(form) * form->cost_count;
    double *gathered = scaled + size;
    for (int64_t i = 0; i < size; i++)
        scaled[i] = form->roots[i] * targets[i];
    TRY(apply_inverse(form, scaled, residuals));
    for (int64_t c = 0; c < form->cost_count; c++) {
        double *q = residuals + c * size;
        add_scaled(size, -dot(size, form->roots, q) / form->totals[c], form->ones + c * size, q);
    }
    const double *block = form->factors;
    for (span group = {0}; next_group(form, &group);)
        for (int64_t c = 0; c < form->cost_count; c++, block += group.count * group.count) {
            const int64_t *rows = form->order + group.first;
            for (int64_t i = 0; i < group.count; i++)
                gathered[i] = residuals[rows[i] + c * size];
            if (group.count == 1)
                *gathered /= *block;
            else
                cholesky_solve(group.count, block, gathered);
            for (int64_t i = 0; i < group.count; i++)
                residuals[rows[i] + c * size] = gathered[i] / form->roots[rows[i]];
        }
    return PLSSVM_OK;
}
