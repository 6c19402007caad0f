/* One right side of a system while it is solved, and the size of its residual. This is all that
 * conjugate gradients and iterative refinement know of a system. */
#ifndef PLSSVM_SOLVE_RIGHT_SIDE_H
#define PLSSVM_SOLVE_RIGHT_SIDE_H

#include "core/base.h"

/* In the units of the centred and scaled targets. */
typedef struct solution {
    double *alpha;
    double *residual; /* with a weighted mean of zero, since the bias takes that */
    double bias;
    double error;   /* the relative residual: the larger of the plain and the weighted one */
    bool estimated; /* the error is from a sample of the rows */
} solution;

/* Why a method stopped improving a solution. */
typedef enum stop_reason {
    STILL_RUNNING,
    STOPPED_AT_GOAL,
    STOPPED_AT_LIMIT,   /* of the iterations */
    STOPPED_BROKE_DOWN, /* rounding left no way on */
    STOPPED_INDEFINITE, /* it met a direction of too little curvature */
    STOPPED_TOO_SLOW,   /* a factorization would finish sooner */
    STOPPED_FACTORIZED, /* so a second attempt would give the same */
    STOPPED_FLIPPED,    /* likewise, with flipped eigenvalues */
} stop_reason;

typedef struct right_side {
    int64_t size;
    const double *costs; /* a row of cost 0 is inactive: its coefficient and its target are 0 */
    double *targets;     /* (y - mean) / unit */
    double mean;
    double unit;
    double plain_norm; /* of the targets, squared */
    double weighted_norm;

    solution best;      /* whose error is the true one, with K in double */
    solution candidate; /* what a method makes of `best` */
    stop_reason stop;   /* of that method */
    int64_t iterations;
    int64_t refinements;
    /* With flipped eigenvalues, the equations are those of the kernel |K|. This is their solution,
     * and alpha is what gives the same scores with K. */
    double *unflipped;
} right_side;

/* Finds the norms of the targets, which must be centred. Zeroes those of inactive rows. */
void measure_targets(right_side *side);

/* The relative size of a residual at the active rows. At the others it only tracks the scores. */
double relative_residual(const right_side *side, const double *residual);

/* The term of D in row i of (K + D) x. */
static inline double ridge_term(const right_side *side, const double *x, int64_t i) {
    return side->costs[i] > 0 ? x[i] / side->costs[i] : 0;
}

/* Sets the candidate's residual, bias and error from `image`, which is K times its alpha. */
void take_true_residual(right_side *side, const double *image);

void solution_copy(int64_t size, const solution *from, solution *to);

#endif
