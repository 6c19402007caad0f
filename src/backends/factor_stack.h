/* The Nystrom preconditioners of many small pairs of classes, which a GPU builds and applies all at
 * once. One after another, they would leave it idle between thousands of tiny copies.
 *
 * Each pair has a factor F of the same rank, which grows by blocks of STACK_BLOCK columns. A block
 * is one buffer for all the pairs. In it, each of a pair's two classes has a column-major matrix.
 * Vectors are on the host, and hold the pairs' parts one after another. */
#ifndef PLSSVM_BACKENDS_FACTOR_STACK_H
#define PLSSVM_BACKENDS_FACTOR_STACK_H

#include "core/base.h"

enum { STACK_BLOCK = 48, MOST_STACK_BLOCKS = 6 };

typedef struct stacked_pair {
    int64_t rows[2];    /* of each class */
    int64_t corners[2]; /* where their matrices begin in a block, counted in entries */
    int64_t first;      /* where its part of a vector begins */
} stacked_pair;

/* All its arrays are on the device. */
typedef struct factor_stack {
    int type; /* a real_type, of the blocks */
    int block_count;
    int64_t count;
    int64_t length; /* of a vector */
    stacked_pair *pairs;
    void *blocks[MOST_STACK_BLOCKS];
    double *inverse_diagonal; /* E^-1, as a vector */
    /* For each pair, a square that holds L below its diagonal and L^-T on and above it, where L L'
     * = I + F' E^-1 F. */
    double *squares;
} factor_stack;

/* A pivot is a row of its pair, or -1 for none. */
typedef struct stack_pivot {
    int64_t row;
    double least; /* it is dropped if the columns before it leave no more of its diagonal entry */
} stack_pivot;

#endif
