/* Optimizers, as sweeps over a layer's parameters. */
#ifndef PLSSVM_NN_OPTIMIZER_H
#define PLSSVM_NN_OPTIMIZER_H

#include "nn/layer.h"

/* Replaces each NaN setting by the method's default. Returns an error message, or NULL. */
const char *optimizer_complete(plssvm_nn_optimizer *optimizer);

/* The squares of a gradient are first added into so many sums, side by side. */
enum { NORM_SUMS = 1024 };

typedef struct optimizer_state {
    /* Flat arrays, with an entry for each parameter. The last two start as zeros. */
    matrix parameters;
    matrix gradient;
    matrix velocity;
    matrix squares;

    /* For clipping the whole gradient. */
    matrix norm_sums;
    matrix squared_norm;
    matrix gathered; /* a workspace with room for an embedding's outputs */
} optimizer_state;

typedef struct update {
    const plssvm_nn_optimizer *optimizer; /* for layers that have none of their own */
    double rate_share;                    /* of every learning rate */
    double clip_norm;                     /* or 0 */
    int64_t step;                         /* from 1 */
    int64_t count;                        /* of the losses whose sum the gradient is of */
} update;

/* Both are for a stage that has been through the backward pass. */
void add_squared_gradient(const stage *stage, const optimizer_state *state);
void optimizer_step(const stage *stage, const optimizer_state *state, const update *update);

#endif
