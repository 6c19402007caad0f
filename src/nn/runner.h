/* A network on the device: its parameters, and the workspace for one batch's forward and backward
 * pass. All of it is one allocation. */
#ifndef PLSSVM_NN_RUNNER_H
#define PLSSVM_NN_RUNNER_H

#include "nn/examples.h"
#include "nn/optimizer.h"

/* Each use also needs the memory of those before it. */
typedef enum runner_use { USE_FORWARD, USE_GRADIENT, USE_TRAINING } runner_use;

typedef struct runner {
    /* The caller sets these. */
    device *device;
    const examples *examples;
    real_type type;
    runner_use use;
    int64_t batch; /* the largest number of examples */

    void *memory;
    stage *stages;
    bool learns; /* some parameters have a gradient */
    optimizer_state state;
    matrix average; /* the running average of the parameters */
    matrix best;
    int64_t samples; /* in the average */
    matrix inputs;
    matrix targets;
    matrix deltas[2]; /* the gradients of values; a layer reads one and writes the other */
} runner;

double runner_bytes(const runner *runner);

/* Allocates, uploads the parameters, and zeroes the gradient, the optimizer's state and the
 * average. Free the runner after a failure too. */
plssvm_status runner_create(runner *runner);
void runner_free(runner *runner);

/* Restores that initial state, with these parameters. */
plssvm_status runner_reset(runner *runner, const double *parameters);

typedef struct batch {
    device_queue *queue;
    int64_t examples;
    int64_t steps;
    /* On the device. The first two say where each column comes from, or -1 for padding. */
    const int64_t *input_list;
    const int64_t *target_list;
    const int64_t *lengths;
    word_list words;
    bool drops;
    uint64_t seed;
} batch;

/* The functions below only queue work. This one gathers the batch from `all_inputs`, and returns
 * the outputs. */
matrix runner_forward(runner *runner, const batch *batch, matrix all_inputs);

/* Writes each column's loss; with `learns`, also the gradient for runner_backward(). */
void runner_loss(runner *runner, const batch *batch, matrix outputs, matrix all_targets,
                 bool learns, matrix losses);
void runner_backward(runner *runner, bool accumulates);

/* Steps along the gradient of the latest batch. */
void runner_update(runner *runner, device_queue *queue, const update *update);

/* Adds the parameters to their running average. */
void runner_sample(runner *runner, device_queue *queue);

#endif
