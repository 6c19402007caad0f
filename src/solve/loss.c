#include "solve/loss.h"

#include "core/vector.h"

#include <float.h>

/* The first two derivatives of a convex function that is piecewise quadratic. */
typedef struct derivatives {
    double slope;
    double curvature;
} derivatives;

/* Newton's method, with bisection where a step would leave the interval. It starts at `at`, and
 * ends after a step of at most `resolution`. */
static double minimize(derivatives (*differentiate)(const void *shared, double at),
                       const void *shared, double low, double high, double at, double resolution) {
    for (double last_curvature = NAN;;) {
        const derivatives here = differentiate(shared, at);
        /* Equal curvatures mean that the last step stayed within one piece, and so was exact. */
        if (!(fabs(here.slope) > 0) || here.curvature == last_curvature)
            return at;
        *(here.slope > 0 ? &high : &low) = at;
        const double newton = at - here.slope / here.curvature;
        const bool inside = newton > low && newton < high;
        const double next = inside ? newton : low / 2 + high / 2;
        if (newton == at || !(next > low && next < high))
            return at;
        if (fabs(next - at) <= resolution * fabs(next))
            return next;
        last_curvature = inside ? here.curvature : NAN;
        at = next;
    }
}

typedef struct shifted_scores {
    const loss_rows *rows;
    const double *scores;
} shifted_scores;

static derivatives along_bias(const void *shared, double shift) {
    const shifted_scores *line = shared;
    const loss_rows *rows = line->rows;
    derivatives sums = {0};
    for (int64_t i = 0; i < rows->size; i++) {
        const double score = shift + (line->scores ? line->scores[i] : 0);
        sums.slope -= rows->costs[i] * loss_psi(rows->loss, rows->targets[i], score);
        sums.curvature += loss_depth(rows->loss, rows->targets[i], score) > 0 ? rows->costs[i] : 0;
    }
    return sums;
}

double best_shift(const loss_rows *rows, const double *scores) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int64_t i = 0; i < rows->size; i++) {
        low = fmin(low, rows->targets[i] - (scores ? scores[i] : 0));
        high = fmax(high, rows->targets[i] - (scores ? scores[i] : 0));
    }
    return minimize(along_bias, &(shifted_scores){rows, scores}, low, high, low / 2 + high / 2, 0);
}

double loss_normalize(loss_rows *rows, double *shift, double *unit) {
    const double constant = best_shift(rows, NULL);
    const bool has_margins = rows->loss.kind == PLSSVM_LOSS_SQUARED_HINGE;
    double largest = 0;
    for (int64_t i = 0; i < rows->size; i++)
        largest = fmax(largest, fabs(loss_psi(rows->loss, rows->targets[i], constant)));
    *shift = has_margins ? 0 : constant;
    *unit = has_margins || largest < DBL_MIN ? 1 : ldexp(1, ilogb(largest));
    rows->plain_norm = rows->weighted_norm = 0;
    /* Targets that leave the tube only by its rounding count as inside it. */
    if (rows->loss.kind == PLSSVM_LOSS_EPSILON && largest <= 16 * DBL_EPSILON * rows->loss.width)
        return 0;
    rows->loss.width /= *unit;
    for (int64_t i = 0; i < rows->size; i++) {
        rows->targets[i] = (rows->targets[i] - *shift) / *unit;
        const double psi = loss_psi(rows->loss, rows->targets[i], constant - *shift);
        rows->plain_norm += psi * psi;
        rows->weighted_norm += rows->costs[i] * psi * psi;
    }
    return constant - *shift;
}

static double relative(const loss_rows *rows, double plain, double weighted) {
    return isfinite(plain + weighted)
               ? sqrt(fmax(plain / rows->plain_norm, weighted / rows->weighted_norm))
               : INFINITY;
}

double loss_relative_norm(const loss_rows *rows, const double *residual) {
    double plain = 0;
    double weighted = 0;
    for (int64_t i = 0; i < rows->size; i++) {
        plain += residual[i] * residual[i];
        weighted += rows->costs[i] * residual[i] * residual[i];
    }
    return relative(rows, plain, weighted);
}

double optimality_error(const loss_rows *rows, const scored_model *model) {
    double plain = 0;
    double weighted = 0;
    for (int64_t i = 0; i < rows->size; i++) {
        if (!isfinite(model->scores[i]))
            return INFINITY;
        const double residual = loss_psi(rows->loss, rows->targets[i], model->scores[i]) -
                                model->alpha[i] / rows->costs[i];
        plain += residual * residual;
        weighted += rows->costs[i] * residual * residual;
    }
    return relative(rows, plain, weighted);
}

bool signs_are_right(const loss_rows *rows, const scored_model *model, double tolerance,
                     double *needed) {
    /* At the default tolerance this allows 1%, which costs ordinary problems no further step. */
    const double SHARE_PER_TOLERANCE = 10;
    const double LOST_IN_ROUNDING = 1e-13; /* no solve in double gets below this error */
    const bool has_margins = rows->loss.kind == PLSSVM_LOSS_SQUARED_HINGE;
    const bool has_sides =
        has_margins || (rows->loss.kind == PLSSVM_LOSS_EPSILON && rows->loss.width > 0);
    double wrong = 0;
    double plain = 0;
    double weighted = 0;
    for (int64_t i = 0; has_sides && i < rows->size; i++) {
        const double alpha = model->alpha[i];
        if (alpha * (rows->targets[i] - (has_margins ? 0 : model->scores[i])) >= 0)
            continue;
        wrong += alpha * alpha;
        weighted += alpha * alpha / rows->costs[i];
        plain += pow(alpha / rows->costs[i], 2);
    }
    const double error = relative(rows, plain, weighted);
    if (needed)
        *needed = error;
    return error < LOST_IN_ROUNDING || wrong <= pow(SHARE_PER_TOLERANCE * tolerance, 2) *
                                                    dot(rows->size, model->alpha, model->alpha);
}

typedef struct segment {
    const loss_rows *rows;
    const scored_model *from;
    const scored_model *to;
} segment;

/* The objective is alpha' K alpha / 2 plus the costs times the losses. Since alpha sums to zero,
 * the scores can stand for K alpha in the first term's derivatives. */
static derivatives along_segment(const void *shared, double share) {
    const segment *line = shared;
    const loss_rows *rows = line->rows;
    derivatives sums = {0};
    for (int64_t i = 0; i < rows->size; i++) {
        const double alpha_step = line->to->alpha[i] - line->from->alpha[i];
        const double score_step = line->to->scores[i] - line->from->scores[i];
        const double score = line->from->scores[i] + share * score_step;
        const bool active = loss_depth(rows->loss, rows->targets[i], score) > 0;
        sums.slope += score_step * (line->from->alpha[i] + share * alpha_step -
                                    rows->costs[i] * loss_psi(rows->loss, rows->targets[i], score));
        sums.curvature += score_step * (alpha_step + (active ? rows->costs[i] * score_step : 0));
    }
    return sums;
}

double line_search(const loss_rows *rows, const scored_model *from, const scored_model *to) {
    const segment line = {rows, from, to};
    if (!(along_segment(&line, 0).slope < 0))
        return 0;
    return minimize(along_segment, &line, 0, 1, 1, 1e-3);
}
