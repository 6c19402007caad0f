#include "loss_oracle.h"

#include <math.h>
#include <string.h>

/* One score's problem. Rows that take no part in it have the cost 0. */
typedef struct problem {
    const table *training;
    const plssvm_train_options *options;
    int64_t classes[2]; /* counted from 0; the second is -1 unless it is a pair */
    double *targets;
    double *costs;
    double *alpha;
    double bias;
} problem;

static bool has_pairs(const table *training, const plssvm_train_options *options) {
    return training->classes > 0 && options->multiclass == PLSSVM_SCHEME_ONE_VS_ONE;
}

static int64_t count_scores(const table *training, const plssvm_train_options *options) {
    const int64_t classes = training->classes;
    return has_pairs(training, options) ? classes * (classes - 1) / 2 : larger(classes, 1);
}

static problem problem_of(fixture *test, const table *training, const plssvm_train_options *options,
                          int64_t score) {
    const int64_t rows = training->rows;
    problem made = {training,          options,           {score, -1},
                    NEW(double, rows), NEW(double, rows), .alpha = NEW(double, rows)};
    for (int64_t a = 0; has_pairs(training, options) && a < training->classes; a++)
        for (int64_t b = a + 1; b < training->classes; b++)
            if (score-- == 0)
                made.classes[0] = a, made.classes[1] = b;
    for (int64_t i = 0; i < rows; i++) {
        const double label = training->labels[i];
        const bool first = label - 1 == (double)made.classes[0];
        made.targets[i] = training->classes == 0 ? label : first ? 1 : -1;
        if (made.classes[1] < 0 || first || label - 1 == (double)made.classes[1])
            made.costs[i] = options->cost * (training->weights ? training->weights[i] : 1);
    }
    return made;
}

static double psi(const problem *problem, int64_t i, double score) {
    const plssvm_train_options *options = problem->options;
    const double y = problem->targets[i];
    switch (options->loss) {
    case PLSSVM_LOSS_SQUARED_HINGE:
        return y * fmax(0, 1 - y * score);
    case PLSSVM_LOSS_EPSILON:
        return copysign(fmax(0, fabs(y - score) - options->epsilon), y - score);
    default:
        return copysign(fmin(fabs(y - score), options->huber_threshold), y - score);
    }
}

static double score_at(const problem *problem, const double *row) {
    const table *training = problem->training;
    double score = problem->bias;
    for (int64_t j = 0; j < training->rows; j++)
        if (problem->alpha[j] != 0)
            score += problem->alpha[j] * plain_kernel(problem->options, training->columns, row,
                                                      training->values + j * training->columns);
    return score;
}

/* The proximal step of length 1 / `curvature` at row i, where the other terms give it the score. */
static double proximal(const problem *problem, int64_t i, double score, double curvature) {
    const double cost = problem->costs[i];
    const double shrinking = 1 + cost * curvature;
    const double pulled = score - curvature * problem->alpha[i];
    if (problem->options->loss != PLSSVM_LOSS_HUBER)
        return cost * psi(problem, i, pulled) / shrinking;
    const double bound = cost * problem->options->huber_threshold;
    return fmax(-bound, fmin(bound, cost * (problem->targets[i] - pulled) / shrinking));
}

/* By bisection, the bias at which those steps sum to zero. */
static double balancing_bias(const problem *problem, const double *sums, double curvature) {
    double low = -1e3;
    double high = 1e3;
    for (int halving = 0; halving < 60; halving++) {
        const double middle = (low + high) / 2;
        double total = 0;
        for (int64_t i = 0; i < problem->training->rows; i++)
            total += proximal(problem, i, sums[i] + middle, curvature);
        *(total > 0 ? &low : &high) = middle;
    }
    return low;
}

/* Proximal gradient descent, with the trace of K as the bound on its curvature. */
static void solve_dual(fixture *test, problem *problem) {
    const int64_t size = problem->training->rows;
    const double *kernel =
        kernel_table(test, problem->options, problem->training, problem->training).values;
    double *sums = NEW(double, size);
    double trace = 0;
    for (int64_t i = 0; i < size; i++)
        trace += problem->costs[i] > 0 ? kernel[i * size + i] : 0;
    for (double change = 1; change > 1e-9 / trace;) {
        memset(sums, 0, (size_t)size * sizeof(double));
        for (int64_t i = 0; i < size; i++)
            for (int64_t j = 0; j < size; j++)
                sums[i] += kernel[i * size + j] * problem->alpha[j];
        problem->bias = balancing_bias(problem, sums, trace);
        change = 0;
        for (int64_t i = 0; i < size; i++) {
            const double next = proximal(problem, i, sums[i] + problem->bias, trace);
            change = fmax(change, fabs(next - problem->alpha[i]));
            problem->alpha[i] = next;
        }
    }
}

double *dual_scores(fixture *test, const table *training, const plssvm_train_options *options,
                    const table *other, int64_t *kept) {
    const int64_t count = count_scores(training, options);
    double *scores = NEW(double, count * other->rows);
    bool *is_kept = NEW(bool, training->rows);
    *kept = 0;
    for (int64_t score = 0; score < count; score++) {
        problem problem = problem_of(test, training, options, score);
        solve_dual(test, &problem);
        for (int64_t row = 0; row < other->rows; row++)
            scores[row * count + score] = score_at(&problem, other->values + row * other->columns);
        for (int64_t i = 0; i < training->rows; i++)
            if (problem.alpha[i] != 0 && !is_kept[i]) {
                is_kept[i] = true;
                ++*kept;
            }
    }
    return scores;
}

static int64_t row_of_vector(fixture *test, const table *training, const plssvm_model *model,
                             int64_t vector) {
    const int64_t *starts;
    const int32_t *indices;
    const double *values;
    plssvm_model_view_vectors(model, &starts, &indices, &values);
    double *dense = NEW(double, training->columns);
    for (int64_t entry = starts[vector]; entry < starts[vector + 1]; entry++)
        dense[indices[entry] - 1] = values[entry];
    for (int64_t row = 0; row < training->rows; row++) {
        int64_t same = 0;
        while (same < training->columns &&
               dense[same] == training->values[row * training->columns + same])
            same++;
        if (same == training->columns)
            return row;
    }
    fail_msg("a vector is not a training row");
    return 0;
}

static void take_coefficients(fixture *test, const plssvm_model *model, int64_t score,
                              problem *problem) {
    const double *coefficients;
    int64_t width;
    plssvm_model_view_coefficients(model, &coefficients, &width);
    for (int64_t vector = 0; vector < plssvm_model_describe(model)->vectors; vector++) {
        const int64_t row = row_of_vector(test, problem->training, model, vector);
        const int64_t column = problem->classes[1] < 0     ? score
                               : problem->targets[row] > 0 ? problem->classes[1] - 1
                                                           : problem->classes[0];
        problem->alpha[row] = problem->costs[row] > 0 ? coefficients[vector * width + column] : 0;
    }
}

double optimality_residual(fixture *test, const table *training,
                           const plssvm_train_options *options, const plssvm_model *model) {
    double worst = 0;
    for (int64_t score = 0; score < count_scores(training, options); score++) {
        problem problem = problem_of(test, training, options, score);
        const double constant = balancing_bias(&problem, NEW(double, training->rows), 0);
        take_coefficients(test, model, score, &problem);
        problem.bias = -plssvm_model_describe(model)->rho[score];
        double squares[2][2] = {{0}}; /* [plain, weighted][residual, the constant's psi] */
        double total = 0;
        double magnitudes = 0;
        for (int64_t i = 0; i < training->rows; i++) {
            const double cost = problem.costs[i];
            if (cost == 0)
                continue;
            const double fitted = score_at(&problem, training->values + i * training->columns);
            for (int weighted = 0; weighted < 2; weighted++) {
                const double weight = weighted ? cost : 1;
                squares[weighted][0] +=
                    weight * pow(psi(&problem, i, fitted) - problem.alpha[i] / cost, 2);
                squares[weighted][1] += weight * pow(psi(&problem, i, constant), 2);
            }
            total += problem.alpha[i];
            magnitudes += fabs(problem.alpha[i]);
        }
        assert_near(total, 0, 1e-9 * magnitudes);
        worst =
            fmax(worst, sqrt(fmax(squares[0][0] / squares[0][1], squares[1][0] / squares[1][1])));
    }
    return worst;
}
