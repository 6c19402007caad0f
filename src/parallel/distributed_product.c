#include "parallel/distributed_product.h"

#include "parallel/plan_share.h"
#include "parallel/rpc.h"

static void release(device *device, void *object) {
    distributed_product *product = object;
    device->ops->product_free(product->local);
    pool_free(&product->pool);
}

static plssvm_status plan_local(const call *call) {
    distributed_product *product = call->object;
    product_plan plan = *(const product_plan *)call->buffers[0].data;
    plan.blocks = call->buffers[1].data;
    plan.terms = call->buffers[2].data;
    plan.left = call_find_object(call, plan.left);
    plan.right = call_find_object(call, plan.right);
    product->pool.monitor = call->device->monitor;
    if (call->group)
        TRY(plan_share(&product->pool, call->rank, call->size, &plan));
    for (int64_t index = 0; index < plan.block_count; index++)
        product->local_entries += block_entries(&plan, &plan.blocks[index]);
    return call->group && plan.block_count == 0
               ? PLSSVM_OK
               : call->device->ops->product_create(call->device, &plan, &product->local);
}

const handler plan_product_handler = {plan_local, sizeof(distributed_product), release};

plssvm_status distributed_product_create(device_group *group, device *device,
                                         const product_plan *plan, distributed_product *product) {
    *product = (distributed_product){group, device, .in_length = plan->in_length,
                                     .out_length = plan->out_length};
    for (int64_t index = 0; index < plan->term_count; index++)
        product->vectors = larger(product->vectors, plan->terms[index].vector + 1);
    return group_request(
        group, device,
        &(request){HANDLER_plan_product, product,
                   .buffers = {BUFFER(plan, 1), BUFFER(plan->blocks, plan->block_count),
                               BUFFER(plan->terms, plan->term_count)}});
}

/* The results are two totals, followed by the bytes of each rank. */
enum { ALL_ENTRIES, STORED_ENTRIES, STORED_BYTES };

static plssvm_status store_local(const call *call) {
    const distributed_product *product = call->object;
    int64_t bytes = product->local ? *(const int64_t *)call->buffers[0].data : 0;
    double fraction = 0;
    if (product->local)
        call->device->ops->product_store(product->local, &bytes, &fraction);
    call->results[ALL_ENTRIES] = product->local_entries;
    call->results[STORED_ENTRIES] = fraction * product->local_entries;
    call->results[STORED_BYTES + call->rank] = (double)bytes;
    return PLSSVM_OK;
}

const handler store_product_handler = {store_local, sizeof(distributed_product), release};

plssvm_status distributed_product_store(distributed_product *product, int64_t bytes,
                                        stored_tiles *stored) {
    const int64_t count = STORED_BYTES + group_size(product->group);
    double *results = TAKE(&product->pool, double, count);
    TRY(product->pool.status);
    TRY(group_request(
        product->group, product->device,
        &(request){HANDLER_store_product, product, {BUFFER(&bytes, 1)}, results, count}));
    *stored = (stored_tiles){.fraction = results[STORED_ENTRIES] / results[ALL_ENTRIES]};
    for (int64_t index = STORED_BYTES; index < count; index++) {
        stored->bytes += (int64_t)results[index];
        stored->most_bytes = larger(stored->most_bytes, (int64_t)results[index]);
    }
    return PLSSVM_OK;
}

static plssvm_status apply_local(const call *call) {
    const distributed_product *product = call->object;
    return product->local ? call->device->ops->product_apply(product->local, call->buffers[0].data,
                                                             call->buffers[1].data, call->results)
                          : PLSSVM_OK;
}

const handler apply_product_handler = {apply_local, sizeof(distributed_product), release};

plssvm_status distributed_product_apply(distributed_product *product, const bool *active,
                                        const double *in, double *out) {
    const request request = {
        HANDLER_apply_product, product,
        .buffers = {BUFFER(active, product->vectors), BUFFER(in, product->in_length)}, out,
        product->out_length};
    return group_request(product->group, product->device, &request);
}

void distributed_product_free(distributed_product *product) {
    if (!product->device)
        return;
    group_forget(product->group, product);
    release(product->device, product);
    *product = (distributed_product){0};
}

plssvm_status distributed_product_once(device_group *group, device *device,
                                       const product_plan *plan, const double *in, double *out) {
    distributed_product product;
    plssvm_status status = distributed_product_create(group, device, plan, &product);
    if (status == PLSSVM_OK)
        status = distributed_product_apply(&product, NULL, in, out);
    distributed_product_free(&product);
    return status;
}
