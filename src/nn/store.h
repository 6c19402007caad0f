/* Examples on the device, packed without their padding, so that a batch is one gather. */
#ifndef PLSSVM_NN_STORE_H
#define PLSSVM_NN_STORE_H

#include "core/memory.h"
#include "nn/examples.h"

typedef struct store {
    device *device;
    const examples *examples;
    span held;
    int64_t *starts;        /* each held example's first column of `inputs`, */
    int64_t *target_starts; /* and of `targets` */
    int32_t *words;         /* a copy of `inputs` on the host, if they are words */
    matrix inputs;
    matrix targets;
    row_role *roles; /* by column of `targets` */

    double *staging;
    int64_t staging_size;
    pool pool;
} store;

double store_bytes(const examples *examples, real_type type, int64_t capacity);

/* Allocates for `capacity` examples at a time. Free the store after a failure too. */
plssvm_status store_create(device *device, const examples *examples, real_type type,
                           int64_t capacity, store *store);
void store_free(store *store);

plssvm_status store_load(store *store, span examples);

static inline int64_t input_column(const store *store, int64_t example) {
    return store->starts[example - store->held.first];
}

static inline int64_t target_column(const store *store, int64_t example) {
    return store->target_starts[example - store->held.first];
}

#endif
