/* A product with the kernel matrix, divided among a group. Each rank stores its share's tiles. */
#ifndef PLSSVM_PARALLEL_DISTRIBUTED_PRODUCT_H
#define PLSSVM_PARALLEL_DISTRIBUTED_PRODUCT_H

#include "core/memory.h"
#include "parallel/group.h"

/* The struct must not move until it is freed. */
typedef struct distributed_product {
    device_group *group;
    device *device; /* NULL until it is created */
    int64_t in_length;
    int64_t out_length;
    int64_t vectors;

    kernel_product *local; /* this rank's share; NULL if that is empty */
    double local_entries;
    pool pool;
} distributed_product;

typedef struct stored_tiles {
    double fraction;
    int64_t bytes;      /* summed over the ranks */
    int64_t most_bytes; /* the most on one rank */
} stored_tiles;

/* The plan's rows must be replicated on the same group. Free the product after a failure too. */
plssvm_status distributed_product_create(device_group *group, device *device,
                                         const product_plan *plan, distributed_product *product);

/* These work like product_store() and product_apply() in device.h. `bytes` is for each rank. */
plssvm_status distributed_product_store(distributed_product *product, int64_t bytes,
                                        stored_tiles *stored);
plssvm_status distributed_product_apply(distributed_product *product, const bool *active,
                                        const double *in, double *out);
void distributed_product_free(distributed_product *product);

/* Creates a product, applies it with all its vectors, and frees it. */
plssvm_status distributed_product_once(device_group *group, device *device,
                                       const product_plan *plan, const double *in, double *out);

#endif
