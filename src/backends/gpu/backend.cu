// The GPU backend: finding and opening a card, its memory, and its table of operations.
#include "backends/backends.h"
#include "backends/gpu/gpu.cuh"

#include <cstdio>
#include <cstdlib>

namespace gpu {
namespace {

void close_card(device *base) {
    auto *card = reinterpret_cast<gpu_device *>(base);
    {
        const operation run(base);
        for (const auto &slot : card->scratch)
            run.release(slot.data);
        if (card->stream)
            forget(gpuStreamDestroy(card->stream));
    }
    pthread_mutex_destroy(&card->turn);
    free(card);
}

plssvm_status free_memory(device *base, int64_t *bytes) {
    operation run(base);
    size_t available = 0;
    size_t total = 0;
    run.check(gpuMemGetInfo(&available, &total), "asking for its free memory");
    *bytes = static_cast<int64_t>(available);
    return run.finish();
}

plssvm_status resize(device *base, void **buffer, int64_t kept, int64_t bytes) {
    operation run(base);
    void *resized = run.allocate(bytes);
    run.copy(resized, *buffer, smaller(kept, bytes));
    const plssvm_status status = run.finish();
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

constexpr device_ops OPS = [] {
    device_ops ops{};
    ops.close = close_card;
    ops.free_memory = free_memory;
    ops.resize = resize;
    ops.release = release;
    ops.upload = upload;
    ops.download = download;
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
    return ops;
}();

// From an H100's data sheet, not yet from measurement: 40 TFLOP/s in the tile against 3 TB/s of
// memory, and against 20 GFLOP/s on a thread of the host.
device_costs nominal_costs() {
    device_costs costs{};
    costs.read_byte = 13;
    costs.write_byte = 20;
    costs.kernel_entry = 30;
    costs.sparse_nonzero = 24;
    costs.double_factor = 3;
    costs.host_operation = 2000;
    return costs;
}

int32_t device_count() {
    int count = 0;
    const gpuError_t error = gpuGetDeviceCount(&count);
    forget(error);
    return error == gpuSuccess ? count : 0;
}

bool device_name(int32_t index, char *name, size_t size) {
    gpuDeviceProp properties{};
    return gpuGetDeviceProperties(&properties, index) == gpuSuccess &&
           snprintf(name, size, "%s", properties.name) >= 0;
}

__global__ void do_nothing(int /*unused*/) {
}

// A first launch shows now, not in the middle of a job, whether this build has code for the card.
plssvm_status start(gpu_device *card) {
    operation run(&card->base);
    gpuDeviceProp properties{};
    run.check(gpuGetDeviceProperties(&properties, card->index), "asking for its properties");
    if (properties.name[0])
        snprintf(card->base.name, sizeof card->base.name, "%s", properties.name);
    card->processors = properties.multiProcessorCount;
    card->total_bytes = static_cast<int64_t>(properties.totalGlobalMem);
    run.check(gpuStreamCreateWithFlags(&card->stream, gpuStreamNonBlocking), "starting");
    run.launch(do_nothing, 1, 0);
    return run.finish();
}

plssvm_status open_card(monitor *monitor, const plssvm_context_options *options, device **result) {
    const char *vendor = plssvm_backend_name(GPU_BACKEND_ID);
    int count = 0;
    const gpuError_t error = gpuGetDeviceCount(&count);
    if (error != gpuSuccess)
        return FAIL(monitor, PLSSVM_ERROR_DEVICE,
                    "the %s backend finds no GPU with a working driver: %s", vendor,
                    gpuGetErrorString(error));
    if (options->device >= count)
        return FAIL(monitor, PLSSVM_ERROR_DEVICE, "the %s backend has no device %d", vendor,
                    options->device);

    auto *card = static_cast<gpu_device *>(calloc(1, sizeof(gpu_device)));
    if (!card)
        return OUT_OF_MEMORY(monitor, sizeof(gpu_device));
    pthread_mutex_init(&card->turn, nullptr);
    card->index = options->device;
    card->base.ops = &OPS;
    card->base.monitor = monitor;
    card->base.backend = GPU_BACKEND_ID;
    card->base.threads = options->threads;
    card->base.costs = nominal_costs();
    snprintf(card->base.name, sizeof card->base.name, "%s device %d", vendor, card->index);
    const plssvm_status status = start(card);
    if (status == PLSSVM_OK)
        *result = &card->base;
    else
        close_card(&card->base);
    return status;
}

} // namespace
} // namespace gpu

const backend gpu_backend = {GPU_BACKEND_ID, gpu::device_count, gpu::device_name, gpu::open_card};
