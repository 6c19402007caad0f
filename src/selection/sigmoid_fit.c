#include "selection/sigmoid_fit.h"

#include <math.h>

enum { MOST_STEPS = 100, MOST_HALVINGS = 40 };

/* What a parameter must add to the log-likelihood, by Akaike's information criterion. */
static const double PARAMETER_WORTH = 1;

typedef struct likelihood {
    monitor *monitor;
    const scored_row *rows;
    int64_t count;
    double targets[2]; /* of a negative row, and of a positive one */
    /* The fit is to (score - centre) / spread, so that it is alike for scores of any size. */
    double centre;
    double spread;
    bool slope_only; /* the offset stays as it starts */
} likelihood;

/* The loss, and its derivatives in slope and offset. */
typedef struct expansion {
    double loss;
    double gradient[2];
    double curvature[3]; /* slope twice, mixed, offset twice */
} expansion;

static expansion expand(const likelihood *fit, sigmoid at) {
    expansion sum = {0};
    for (const scored_row *row = fit->rows; row < fit->rows + fit->count; row++) {
        const double score = (row->score - fit->centre) / fit->spread;
        const double target = fit->targets[row->positive];
        const double exponent = at.slope * score + at.offset;
        const double small = exp(-fabs(exponent));
        const double chance = (exponent > 0 ? small : 1) / (1 + small);
        const double bend = row->weight * small / ((1 + small) * (1 + small));
        sum.loss += row->weight * (target * exponent + fmax(-exponent, 0) + log1p(small));
        sum.gradient[0] += row->weight * (target - chance) * score;
        sum.gradient[1] += row->weight * (target - chance);
        sum.curvature[0] += bend * score * score;
        sum.curvature[1] += bend * score;
        sum.curvature[2] += bend;
    }
    return sum;
}

/* Newton's method, with steps halved until the loss falls. */
static sigmoid minimise(const likelihood *fit, sigmoid at) {
    expansion here = expand(fit, at);
    for (int step = 0; step < MOST_STEPS; step++) {
        const double *g = here.gradient;
        const double *h = here.curvature;
        const double ridge = 1e-12 * h[2];
        const double determinant = (h[0] + ridge) * (h[2] + ridge) - h[1] * h[1];
        sigmoid move = {(h[1] * g[1] - (h[2] + ridge) * g[0]) / determinant,
                        (h[1] * g[0] - (h[0] + ridge) * g[1]) / determinant};
        if (fit->slope_only)
            move = (sigmoid){-g[0] / (h[0] + ridge), 0};
        if (!(-(g[0] * move.slope + g[1] * move.offset) > 1e-13 * here.loss))
            break;
        for (int halvings = 0;; halvings++, move = (sigmoid){move.slope / 2, move.offset / 2}) {
            if (monitor_check(fit->monitor) != PLSSVM_OK)
                return at;
            const sigmoid next = {at.slope + move.slope, at.offset + move.offset};
            const expansion there = expand(fit, next);
            if (there.loss < here.loss) {
                at = next;
                here = there;
                break;
            }
            if (halvings == MOST_HALVINGS)
                return at;
        }
    }
    return at;
}

sigmoid sigmoid_fit(monitor *monitor, const scored_row *rows, int64_t count) {
    double weights[2] = {0};
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (const scored_row *row = rows; row < rows + count; row++) {
        weights[row->positive] += row->weight;
        lowest = fmin(lowest, row->score);
        highest = fmax(highest, row->score);
    }
    const double scale = fmax((double)count / (weights[0] + weights[1]), 1);
    const double negatives = scale * weights[0];
    const double positives = scale * weights[1];
    const likelihood fit = {monitor,
                            rows,
                            count,
                            {1 / (negatives + 2), (positives + 1) / (positives + 2)},
                            lowest / 2 + highest / 2,
                            .spread = highest > lowest ? highest - lowest : 1};
    const sigmoid best = minimise(&fit, (sigmoid){0, log((negatives + 1) / (positives + 1))});
    /* An offset that is only noise would make the most probable class differ from the score's. */
    if (highest > lowest) {
        likelihood plain = fit;
        plain.centre = 0;
        plain.spread = fmax(fabs(lowest), fabs(highest));
        plain.slope_only = true;
        const sigmoid simpler = minimise(&plain, (sigmoid){0, 0});
        if (scale * (expand(&plain, simpler).loss - expand(&fit, best).loss) < PARAMETER_WORTH)
            return (sigmoid){simpler.slope / plain.spread, 0};
    }
    const double slope = best.slope / fit.spread;
    return (sigmoid){slope, best.offset - slope * fit.centre};
}
