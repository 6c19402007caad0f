#include "svm/score_error.h"

#include <math.h>

/* A float score is trusted to this many times its typical error, or the worst one seen. */
static const double ERROR_SAFETY = 4;

/* How far a score that the caller sees may be off, as a share of its range at the probes. */
static const double SCORE_ACCURACY = 1e-4;

enum { PROBES = 64 };

plssvm_status score_errors_estimate(pool *pool, const prepared_model *prepared,
                                    score_errors *errors) {
    const plssvm_model *model = prepared->model;
    *errors = (score_errors){.magnitudes = TAKE(pool, double, model->info.scores),
                             .spreads = TAKE(pool, double, model->info.scores),
                             .floors = TAKE(pool, double, model->info.scores)};
    TRY(pool->status);
    for (int64_t group = 0; group < model->group_count; group++)
        for (int64_t i = 0; i < model->groups[group].count; i++) {
            const int64_t row = model->groups[group].first + i;
            const double rounding = column_rounding(&prepared->space, prepared->norms[row]);
            for (int64_t column = 0; column < model->width; column++) {
                const double size = fabs(model->coefficients[row * model->width + column]);
                const int64_t score = score_of_column(model, group, column);
                errors->magnitudes[score] += size * rounding;
                errors->spreads[score] += size * rounding * size * rounding;
                errors->floors[score] += size * (prepared->reach > 0 ? SKIPPED_ENTRY : 0x1p-100);
            }
        }
    for (int64_t score = 0; score < model->info.scores; score++)
        errors->spreads[score] = ERROR_SAFETY * FLOAT_ROUNDOFF * sqrt(errors->spreads[score]);
    return PLSSVM_OK;
}

double double_score_error(const plssvm_model *model, double rounding) {
    /* The first term covers the kernel values, and the second the additions of a long sum. */
    return DOUBLE_ROUNDOFF * (32 + sqrt((double)model->vectors.rows)) * rounding;
}

/* A bound on what one vector adds to all the scores. */
static double weight_of(const prepared_model *prepared, int64_t row) {
    const plssvm_model *model = prepared->model;
    double total = 0;
    for (int64_t column = 0; column < model->width; column++)
        total += fabs(model->coefficients[row * model->width + column]);
    return total * column_rounding(&prepared->space, prepared->norms[row]);
}

/* A systematic sample in proportion to weight, because errors that share a sign matter only where
 * much of the weight is. Returns its size. */
static int64_t choose_probes(const prepared_model *prepared, int64_t wanted, int64_t *list) {
    const int64_t vectors = prepared->model->vectors.rows;
    double total = 0;
    for (int64_t row = 0; row < vectors; row++)
        total += weight_of(prepared, row);
    int64_t count = 0;
    double passed = 0;
    for (int64_t row = 0; row < vectors && count < wanted; row++) {
        passed += weight_of(prepared, row);
        if (passed > total / (double)wanted * ((double)count + 0.5))
            list[count++] = row;
    }
    return count;
}

static void compare_probes(const prepared_model *prepared, const int64_t *probes, int64_t count,
                           const double *rounded, const double *exact, score_errors *errors) {
    errors->rounding_limit = INFINITY;
    double factors[PROBES];
    for (int64_t i = 0; i < count; i++)
        factors[i] = ERROR_SAFETY / row_rounding(&prepared->space, prepared->norms[probes[i]]);
    for (int64_t score = 0; score < prepared->model->info.scores; score++) {
        double lowest = INFINITY;
        double highest = -INFINITY;
        for (int64_t i = 0, at = score * count; i < count; i++, at++) {
            errors->spreads[score] =
                fmax(errors->spreads[score], factors[i] * fabs(rounded[at] - exact[at]));
            lowest = fmin(lowest, exact[at]);
            highest = fmax(highest, exact[at]);
        }
        const double allowed = SCORE_ACCURACY * (highest - lowest) - errors->floors[score];
        errors->rounding_limit = fmin(errors->rounding_limit, allowed / errors->spreads[score]);
    }
}

plssvm_status score_errors_probe(scorer *in_float, scorer *in_double, int64_t most_rows,
                                 score_errors *errors) {
    const prepared_model *prepared = in_float->prepared;
    const plssvm_model *model = prepared->model;
    int64_t probes[PROBES];
    const int64_t count = choose_probes(prepared, smaller(PROBES, divide_up(most_rows, 2)), probes);
    if (count == 0)
        return PLSSVM_OK;
    pool pool = {.monitor = in_float->packing.device->monitor};
    double *rounded = TAKE(&pool, double, count * model->info.scores);
    double *exact = TAKE(&pool, double, count * model->info.scores);
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    TRY_OR_CLEAN(scorer_run(in_float, &model->vectors, probes, count, rounded));
    TRY_OR_CLEAN(scorer_run(in_double, &model->vectors, probes, count, exact));
    compare_probes(prepared, probes, count, rounded, exact, errors);
    errors->probed = true;
cleanup:
    pool_free(&pool);
    return status;
}
