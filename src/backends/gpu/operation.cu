// Every call to the vendor's runtime that an operation makes, each one checked.
#include "backends/gpu/gpu.cuh"

#include <cinttypes>

namespace gpu {

operation::operation(device *base) : card(reinterpret_cast<gpu_device *>(base)) {
    pthread_mutex_lock(&card->turn);
    check(gpuGetDevice(&previous_device), "asking for the current device");
    check(gpuSetDevice(card->index), "selecting the device");
}

operation::~operation() {
    if (previous_device != card->index && gpu_in_use(previous_device))
        forget(gpuSetDevice(previous_device));
    pthread_mutex_unlock(&card->turn);
}

void operation::check(gpuError_t error, const char *doing) {
    if (error == gpuSuccess || status != PLSSVM_OK)
        return;
    forget(error);
    status = FAIL(card->base.monitor, PLSSVM_ERROR_DEVICE, "%s failed while %s: %s",
                  card->base.name, doing, gpuGetErrorString(error));
}

void *operation::try_allocate(int64_t bytes) {
    if (status != PLSSVM_OK)
        return nullptr;
    void *buffer = nullptr;
    const gpuError_t error = gpuMalloc(&buffer, static_cast<size_t>(larger(bytes, 1)));
    if (error == gpuErrorMemoryAllocation)
        forget(error);
    else
        check(error, "allocating memory");
    return error == gpuSuccess ? buffer : nullptr;
}

void *operation::allocate(int64_t bytes) {
    void *buffer = try_allocate(bytes);
    if (!buffer && card->expendable) {
        release(card->expendable->tiles);
        *card->expendable = tile_store{};
        buffer = try_allocate(bytes);
    }
    if (!buffer && status == PLSSVM_OK)
        status = FAIL(card->base.monitor, PLSSVM_ERROR_MEMORY,
                      "out of memory on %s: could not allocate %" PRId64 " bytes", card->base.name,
                      bytes);
    return buffer;
}

// Freeing fails only after an earlier failure, which has been reported.
void operation::release(void *buffer) const {
    forget(gpuFree(buffer));
}

void *operation::next_scratch(int64_t bytes) {
    if (scratch_taken == LENGTH(card->scratch)) {
        status = FAIL(card->base.monitor, PLSSVM_ERROR_DEVICE, "an operation has too many arrays");
        return nullptr;
    }
    auto &slot = card->scratch[scratch_taken++];
    if (!slot.data || slot.bytes < bytes) {
        release(slot.data);
        slot.data = allocate(bytes);
        slot.bytes = bytes;
    }
    return slot.data;
}

void operation::upload(void *buffer, const void *host, int64_t bytes) {
    if (status == PLSSVM_OK && bytes > 0)
        check(gpuMemcpyAsync(buffer, host, bytes, gpuMemcpyHostToDevice, card->stream),
              "copying to it");
}

void operation::download(void *host, const void *buffer, int64_t bytes) {
    if (status == PLSSVM_OK && bytes > 0)
        check(gpuMemcpyAsync(host, buffer, bytes, gpuMemcpyDeviceToHost, card->stream),
              "copying from it");
}

void operation::copy(void *to, const void *from, int64_t bytes) {
    if (status == PLSSVM_OK && bytes > 0)
        check(gpuMemcpyAsync(to, from, bytes, gpuMemcpyDeviceToDevice, card->stream),
              "copying within it");
}

void operation::zero(void *buffer, int64_t bytes) {
    if (status == PLSSVM_OK && bytes > 0)
        check(gpuMemsetAsync(buffer, 0, bytes, card->stream), "clearing memory");
}

plssvm_status operation::finish() {
    check(gpuStreamSynchronize(card->stream), "computing");
    return status;
}

} // namespace gpu
