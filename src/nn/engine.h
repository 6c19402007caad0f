/* Runs examples through a network, in rounds of many batches.
 *
 * A round uploads one list of the columns that make up each batch, queues all its work, waits once,
 * and downloads one array of losses or outputs. The caller can cancel between rounds. */
#ifndef PLSSVM_NN_ENGINE_H
#define PLSSVM_NN_ENGINE_H

#include "nn/batches.h"

typedef struct engine_plan {
    plssvm_precision precision;
    runner_use use;
    int64_t batch;  /* if 0, the engine chooses, and loads the examples in parts */
    int64_t passes; /* over the examples, for the choice of a device */
} engine_plan;

typedef struct engine {
    plssvm_context *context;
    device *device;
    verifier *verifier; /* NULL on the CPU, and for a call that is not checked */
    double affordable;  /* how many examples one check has time for */
    runner runner;
    store store;
    int64_t capacity;        /* examples in the store */
    int64_t round_examples;  /* a whole number of batches */
    double batch_operations; /* of the forward pass */
    int64_t batches;         /* so far */
    int64_t updates;
    int64_t overflowed; /* the example whose result was not finite, if one was not */

    batch_list list;
    double *results;
    matrix device_results;
    pool pool;
} engine;

/* The store is still to be loaded. Close the engine after a failure too. */
plssvm_status engine_open(plssvm_context *context, const examples *examples, engine_plan plan,
                          engine *engine);
void engine_close(engine *engine);

/* An engine like `original`, but on the CPU, that takes all these examples as one batch. */
plssvm_status engine_open_on_host(const engine *original, const examples *examples, engine *engine);

/* Resets the counters and the runner, with these parameters. The store stays loaded. */
plssvm_status engine_reset(engine *engine, const double *parameters);

typedef struct pass {
    bool drops;
    uint64_t seed;
    bool learns;
    /* Without an optimizer, gradients add up. With one, each batch is followed by this update, of
     * which the engine sets the step and the count. */
    update update;

    bool averages; /* updates the running average every few steps, and at the end */

    /* Scored examples add to `scores`. Others write their part of `outputs`. */
    plssvm_nn_score *scores;
    double *outputs;
} pass;

/* `order` lists examples that the store holds. A result that is not finite is a failure. */
plssvm_status engine_run(engine *engine, const int64_t *order, int64_t count, const pass *pass);

#endif
