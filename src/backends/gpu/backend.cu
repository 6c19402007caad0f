// The GPU backend: finding and opening a card, its memory, and its table of operations.
#include "backends/backends.h"
#include "backends/gpu/gpu.cuh"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

namespace gpu {
namespace {

void close_card(device *base) {
    auto *card = static_cast<gpu_device *>(base);
    {
        operation run(card);
        run.check(card->buffers.free_idle(), "freeing memory");
        run.check(card->slabs.free_idle(), "freeing pinned memory");
        for (gpuStream_t queue : card->queues)
            if (queue)
                run.check(gpuStreamDestroy(queue), "closing");
    }
    delete card;
}

plssvm_status free_memory(device *base, int64_t *bytes) {
    operation run(base);
    size_t available = 0;
    size_t total = 0;
    run.check(run.card->buffers.free_idle(), "freeing memory");
    run.check(gpuMemGetInfo(&available, &total), "asking for its free memory");
    *bytes = static_cast<int64_t>(available);
    return run.finish();
}

plssvm_status resize(device *base, void **buffer, int64_t kept, int64_t bytes) {
    operation run(base);
    void *resized = run.try_allocate(bytes);
    if (resized)
        run.copy(resized, *buffer, smaller(kept, bytes));
    const plssvm_status status = run.finish();
    if (!resized && status == PLSSVM_OK)
        return PLSSVM_ERROR_MEMORY;
    run.release(status == PLSSVM_OK ? *buffer : resized);
    if (status == PLSSVM_OK)
        *buffer = resized;
    return status;
}

void release(device *base, void *buffer) {
    if (buffer)
        operation(base).release(buffer);
}

plssvm_status upload(device *base, void *buffer, const void *host, int64_t bytes) {
    operation run(base);
    run.upload(buffer, host, bytes);
    return run.finish();
}

plssvm_status download(device *base, void *host, const void *buffer, int64_t bytes) {
    operation run(base);
    run.download(host, buffer, bytes);
    return run.finish();
}

bool device_name(int32_t index, char *name, size_t size) {
    gpuDeviceProp properties{};
    const gpuError_t error = gpuGetDeviceProperties(&properties, index);
    forget(error);
    return error == gpuSuccess && snprintf(name, size, "%s", properties.name) >= 0;
}

// A version that the runtime will not tell stays 0.
void describe(device *base, device_details *details) {
    int driver = 0;
    int runtime = 0;
    forget(gpuDriverGetVersion(&driver));
    forget(gpuRuntimeGetVersion(&runtime));
    if (!device_name(static_cast<gpu_device *>(base)->index, details->processor,
                     sizeof details->processor))
        snprintf(details->processor, sizeof details->processor, "%s", base->name);
    snprintf(details->driver, sizeof details->driver, "driver %d, runtime %d", driver, runtime);
    details->compiler = GPU_COMPILER;
}

constexpr device_ops OPS = [] {
    device_ops ops{};
    ops.close = close_card;
    ops.free_memory = free_memory;
    ops.resize = resize;
    ops.release = release;
    ops.upload = upload;
    ops.download = download;
    ops.adopt_rows = adopt_rows;
    ops.multiply = multiply;
    ops.matrix_vector = matrix_vector;
    ops.sparse_vector = sparse_vector;
    ops.gram = gram;
    ops.row_norms = row_norms;
    ops.gather_rows = gather_rows;
    ops.kernel_block = kernel_block;
    ops.product_create = product_create;
    ops.product_store = product_store;
    ops.product_apply = product_apply;
    ops.product_free = product_free;
    ops.stack_eliminate = stack_eliminate;
    ops.stack_factorize = stack_factorize;
    ops.stack_apply = stack_apply;
    ops.queue_open = queue_open;
    ops.queue_multiply = queue_multiply;
    ops.queue_sweep = queue_sweep;
    ops.queue_sum = queue_sum;
    ops.queue_finish = queue_finish;
    ops.probe_memory = probe_memory;
    ops.probe_arithmetic = probe_arithmetic;
    ops.describe = describe;
    return ops;
}();

// From an H100's data sheet, not yet from measurement. Each of its 132 processors does 300 GFLOP/s
// in the portable tile, against 23 GB/s of memory, and against 20 GFLOP/s on a thread of the host.
device_costs nominal_costs(const gpu_device &card) {
    device_costs costs{};
    costs.read_byte = 13;
    costs.write_byte = 20;
    costs.kernel_entry = 20;
    costs.float_feature = card.float_on_matrix_cores ? 0.5 : 2;
    costs.sparse_nonzero = 24;
    costs.double_factor = card.double_ratio;
    costs.host_operation = 15.0 * card.processors;
    costs.fewest_shared_rows = int64_t{240} * card.processors;
    return costs;
}

// How many cards the runtime has, and why it has none.
struct card_count {
    int cards;
    bool would_abort; // so the runtime was not asked
    bool is_failure;  // and not just a machine without a card
    char reason[MESSAGE_SIZE / 2];
};

// With no driver at all, CUDA gives the error for one that is too old, and the version 0.
bool means_no_card(gpuError_t error) {
    int version = 0;
    if (error != gpuErrorInsufficientDriver)
        return error == gpuErrorNoDevice;
    forget(gpuDriverGetVersion(&version));
    return version == 0;
}

// Every use of the backend begins here, so nothing calls a runtime that would abort.
card_count count_cards() {
    card_count count{};
    count.would_abort = gpu_runtime_would_abort(count.reason, sizeof count.reason);
    count.is_failure = count.would_abort;
    if (count.would_abort)
        return count;
    const gpuError_t error = gpuGetDeviceCount(&count.cards);
    forget(error);
    if (error != gpuSuccess) {
        count.cards = 0;
        count.is_failure = !means_no_card(error);
        snprintf(count.reason, sizeof count.reason, "%s", gpuGetErrorString(error));
    }
    return count;
}

int32_t device_count() {
    return count_cards().cards;
}

bool worth_opening() {
    const card_count count = count_cards();
    return count.cards > 0 || count.is_failure;
}

// A hash (FNV-1a) of the PCI address and the UUID. Neither is enough: NVIDIA's MIG slices share an
// address, and not all of AMD's cards have a UUID. An MI300's partitions differ only in the
// address's function number, which the device's properties leave out.
int64_t identify(operation &run) {
    constexpr int BITS = 52; // devices exchange it as a double
    struct {
        char address[32];
        char uuid[16];
    } identity{};
    run.check(gpuDeviceGetPCIBusId(identity.address, sizeof identity.address, run.card->index),
              "asking for its address");
    gpu_uuid(run.card->index, identity.uuid);
    const auto *bytes = reinterpret_cast<const unsigned char *>(&identity);
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < sizeof identity; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return 1 + static_cast<int64_t>(hash >> (64 - BITS));
}

plssvm_status read_properties(gpu_device *card) {
    constexpr int IDLE_SHARE_OF_MEMORY = 32;
    operation run(card);
    gpuDeviceProp properties{};
    run.check(gpuGetDeviceProperties(&properties, card->index), "asking for its properties");
    TRY(run.finish());
    snprintf(card->name, sizeof card->name, "%s", properties.name);
    card->card = identify(run);
    card->processors = properties.multiProcessorCount;
    card->most_blocks = smaller(properties.maxGridSize[0], MOST_LAUNCH_THREADS / THREADS);
    card->total_bytes = static_cast<int64_t>(properties.totalGlobalMem);
    // A buffer that is used again hides stale reads and overruns from a memory checker.
    if (!getenv("PLSSVM_GPU_UNCACHED"))
        card->buffers.most_idle_bytes = card->total_bytes / IDLE_SHARE_OF_MEMORY;
    card->double_ratio = static_cast<int>(larger(gpu_double_ratio(card->index), 2));
    for (gpuStream_t &queue : card->queues)
        run.check(gpuStreamCreateWithFlags(&queue, gpuStreamNonBlocking), "starting");
    return run.finish();
}

plssvm_status start(gpu_device *card, plssvm_tile tile) {
    TRY(read_properties(card));
    card->costs = nominal_costs(*card); // for the check's own products
    TRY(choose_tiles(card, tile));
    card->costs = nominal_costs(*card);
    const size_t length = strlen(card->name);
    snprintf(card->name + length, sizeof card->name - length, " (%s)",
             card->float_on_matrix_cores ? "matrix units" : "portable tile");
    return PLSSVM_OK;
}

plssvm_status open_card(monitor *monitor, const plssvm_context_options *options, device **result) {
    const char *vendor = plssvm_backend_name(GPU_BACKEND_ID);
    const card_count count = count_cards();
    if (count.reason[0])
        return FAIL(monitor, PLSSVM_ERROR_DEVICE, "the %s backend finds no GPU %s: %s", vendor,
                    count.would_abort ? "that it can use" : "with a working driver", count.reason);
    if (options->device >= count.cards)
        return FAIL(monitor, PLSSVM_ERROR_DEVICE, "the %s backend has no device %d", vendor,
                    options->device);

    auto *card = new (std::nothrow) gpu_device();
    if (!card)
        return OUT_OF_MEMORY(monitor, sizeof(gpu_device));
    card->index = options->device;
    card->ops = &OPS;
    card->monitor = monitor;
    card->backend = GPU_BACKEND_ID;
    card->threads = options->threads;
    snprintf(card->name, sizeof card->name, "%s device %d", vendor, card->index);
    const plssvm_status status = start(card, options->tile);
    if (status == PLSSVM_OK)
        *result = card;
    else
        close_card(card);
    return status;
}

} // namespace
} // namespace gpu

const backend *gpu_backend() {
    static const backend table = {GPU_BACKEND_ID, gpu::device_count, gpu::device_name,
                                  gpu::open_card, gpu::worth_opening};
    return &table;
}
