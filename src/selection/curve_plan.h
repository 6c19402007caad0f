/* Which rows a search's closed form sees. They are the same for every gamma.
 *
 * A global plan has all rows, or a sample, and a factor of low rank stands in for a large system.
 * That hides narrow kernels, whose K is of full rank. A local plan serves those: it cuts the rows
 * into blocks that lie together in space, and solves some of the blocks exactly, each as if it were
 * alone. */
#ifndef PLSSVM_SELECTION_CURVE_PLAN_H
#define PLSSVM_SELECTION_CURVE_PLAN_H

#include "selection/judge.h"
#include "svm/training_set.h"

enum { CURVE_COSTS = 41, USUAL_COST = 16 };

/* Set the first two fields, and the pool's monitor. */
typedef struct curve_plan {
    const judge *judge;
    bool local;

    int64_t all_rows;
    int64_t rows; /* of all the parts, which are numbered one after another */
    stratified_sample *parts;
    int64_t part_count;        /* 0 if the groups or the classes leave no use for a local plan */
    int64_t rank;              /* of the factors; 0 if every system is solved exactly */
    double bytes;              /* the most that a system needs */
    int64_t *groups;           /* by row of K, as a closed_form takes them; or NULL */
    double *shares;            /* of the parts' rows in an error */
    double costs[CURVE_COSTS]; /* powers of two; the one at USUAL_COST balances the kernel */
    pool pool;
} curve_plan;

/* The set's cost must be 1, and its rows must keep their order. */
plssvm_status curve_plan_make(const training_set *set, curve_plan *plan);

/* The rank of the factor for a system of this size, or the size if it is solved exactly. */
int64_t planned_rank(const training_set *set, int64_t size);

/* The mean of K's diagonal at the listed rows, or without a list the first, times their weights. */
double mean_diagonal(const kernel_matrix *kernel, int64_t count, const int64_t *rows,
                     const double *weights);

#endif
