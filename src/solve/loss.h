/* The losses other than the squared error. Each is quadratic where a row is `active`, and constant
 * or linear elsewhere. With psi the loss's negated derivative, a model is optimal if
 *
 *     alpha = cost psi(target, score) in each row, and alpha sums to zero. */
#ifndef PLSSVM_SOLVE_LOSS_H
#define PLSSVM_SOLVE_LOSS_H

#include <plssvm_c/train.h>

#include <math.h>

typedef struct loss_function {
    plssvm_loss kind;
    double width; /* epsilon, or Huber's threshold */
} loss_function;

/* How far the score is inside the quadratic piece; negative outside it. */
static inline double loss_depth(loss_function loss, double target, double score) {
    const double miss = target - score;
    return loss.kind == PLSSVM_LOSS_SQUARED_HINGE ? target * miss
           : loss.kind == PLSSVM_LOSS_EPSILON     ? fabs(miss) - loss.width
                                                  : loss.width - fabs(miss);
}

static inline double loss_psi(loss_function loss, double target, double score) {
    const double miss = target - score;
    if (loss.kind == PLSSVM_LOSS_SQUARED_HINGE)
        return target * miss > 0 ? miss : 0;
    const double clipped = miss > loss.width ? loss.width : miss < -loss.width ? -loss.width : miss;
    return loss.kind == PLSSVM_LOSS_HUBER ? clipped : miss - clipped;
}

/* Whether the rows that are not active have the coefficient 0. */
static inline bool loss_is_sparse(plssvm_loss kind) {
    return kind == PLSSVM_LOSS_SQUARED_HINGE || kind == PLSSVM_LOSS_EPSILON;
}

/* The rows of one model, or some of them. */
typedef struct loss_rows {
    loss_function loss;
    int64_t size;
    double *targets;
    double *costs;
    /* The squared norms that residuals are relative to, plain and weighted by the costs. */
    double plain_norm;
    double weighted_norm;
} loss_rows;

/* A model, at such rows. */
typedef struct scored_model {
    double *alpha;
    double *scores; /* K alpha + bias */
    double bias;
} scored_model;

/* The constant that is best added to the scores, or to zeros if they are NULL. Where several are as
 * good, as when all the targets fit in the tube, the middle of the misses' range is preferred. */
double best_shift(const loss_rows *rows, const double *scores);

/* Replaces a regression's targets y by (y - shift) / unit, so that its numbers are near 1 however
 * large y is, and scales the loss's width alike. Returns the best constant model of the new
 * targets, and sets the norms to those of its psi. They are 0 if it has no loss. */
double loss_normalize(loss_rows *rows, double *shift, double *unit);

/* The larger of the two relative norms. */
double loss_relative_norm(const loss_rows *rows, const double *residual);

/* The same for the residual of the optimality conditions, psi - alpha / cost. */
double optimality_error(const loss_rows *rows, const scored_model *model);

/* A coefficient has the wrong sign if it pulls its row back to the margin, or to the edge of the
 * tube, from the side that has no loss. At a high cost, alpha / cost is too small for the residual
 * to show this, yet the margin is not the widest. So such coefficients must also be a small share
 * of alpha. `*needed`, unless it is NULL, gets the optimality error at which they would show. */
bool signs_are_right(const loss_rows *rows, const scored_model *model, double tolerance,
                     double *needed);

/* The share of the way between two models, from 0 to 1, at which the objective is least. */
double line_search(const loss_rows *rows, const scored_model *from, const scored_model *to);

#endif
