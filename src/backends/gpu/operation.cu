// Every call to the vendor's runtime that an operation makes, each one checked.
#include "backends/gpu/gpu.cuh"

#include <cinttypes>
#include <cstring>
#include <utility>

namespace gpu {

operation::operation(device *base)
    : card(static_cast<gpu_device *>(base)), queue(card->queues[card->operations++ % QUEUES]),
      staging(card->slabs) {
    static_cast<void>(gpuGetLastError()); // the caller's own, which is not our first launch's
    check(gpuGetDevice(&previous_device), "asking for the current device");
    check(gpuSetDevice(card->index), "selecting the device");
}

// A download that nobody finished is dropped, since its target may be gone.
operation::~operation() {
    wait();
    staging.clear();
    for (int index = 0; index < scratch_count; index++)
        release(scratch_buffers[index]);
    if (previous_device != card->index && gpu_in_use(previous_device))
        check(gpuSetDevice(previous_device), "selecting the caller's device again");
}

void operation::check(gpuError_t error, const char *doing) {
    forget(error);
    if (error != gpuSuccess && status == PLSSVM_OK)
        status = FAIL(card->monitor, PLSSVM_ERROR_DEVICE, "%s failed while %s: %s", card->name,
                      doing, gpuGetErrorString(error));
}

void *operation::try_allocate(int64_t bytes) {
    void *buffer = nullptr;
    if (status != PLSSVM_OK)
        return buffer;
    const gpuError_t error = card->buffers.take(larger(bytes, 1), &buffer);
    if (error != gpuErrorMemoryAllocation)
        check(error, "allocating memory");
    return buffer;
}

void *operation::allocate(int64_t bytes) {
    void *buffer = try_allocate(bytes);
    if (!buffer && status == PLSSVM_OK)
        status = out_of_device_memory(card, bytes);
    return buffer;
}

void operation::release(void *buffer) {
    check(card->buffers.give_back(buffer), "freeing memory");
}

void *operation::scratch_buffer(int64_t bytes) {
    if (scratch_count < LENGTH(scratch_buffers))
        return scratch_buffers[scratch_count++] = allocate(bytes);
    status = FAIL(card->monitor, PLSSVM_ERROR_DEVICE, "an operation has too many arrays");
    return nullptr;
}

void operation::reserve(int64_t bytes) {
    start_held_back();
    reserved = static_cast<char *>(scratch_buffer(bytes));
    reserved_bytes = reserved ? bytes / ALIGNMENT * ALIGNMENT : 0;
    reserved_used = 0;
}

void *operation::next_scratch(int64_t bytes) {
    if (!reserved || bytes > reserved_bytes - reserved_used)
        return scratch_buffer(bytes);
    return reserved + std::exchange(reserved_used, reserved_used + room_for<char>(bytes));
}

// The bytes from the address to the end of the reserve, or 0 if it is outside.
int64_t operation::reserved_from(const void *address) const {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(reserved);
    return offset < static_cast<uintptr_t>(reserved_bytes)
               ? reserved_bytes - static_cast<int64_t>(offset)
               : 0;
}

bool operation::may_start(int64_t size) {
    start_held_back();
    const bool starts = status == PLSSVM_OK && size > 0;
    pending |= starts;
    return starts;
}

bool operation::may_launch(int64_t blocks) {
    if (blocks > card->most_blocks && status == PLSSVM_OK)
        status = FAIL(card->monitor, PLSSVM_ERROR_DEVICE,
                      "the job needs %" PRId64 " blocks in one launch, and %s allows %" PRId64,
                      blocks, card->name, card->most_blocks);
    return may_start(blocks);
}

void operation::start_copy(bool to_card, void *to, const void *from, int64_t bytes) {
    if (status != PLSSVM_OK || bytes == 0)
        return;
    pending = true;
    if (to_card)
        check(gpuMemcpyAsync(to, from, bytes, gpuMemcpyHostToDevice, queue), "copying to it");
    else
        check(gpuMemcpyAsync(to, from, bytes, gpuMemcpyDeviceToHost, queue), "copying from it");
}

void operation::start_held_back() {
    const transfer whole = std::exchange(held_back, {});
    if (whole.to_card)
        start_copy(true, whole.on_card, whole.pinned, whole.bytes);
    else
        start_copy(false, whole.pinned, whole.on_card, whole.bytes);
}

// One copy may not span two buffers even if they touch, so only those in the reserve are joined.
void operation::hold_back(const transfer &next) {
    if (reserved_from(held_back.on_card) > held_back.bytes && next.to_card == held_back.to_card &&
        next.on_card == held_back.on_card + held_back.bytes &&
        next.pinned == held_back.pinned + held_back.bytes) {
        held_back.bytes += next.bytes;
        return;
    }
    start_held_back();
    held_back = next;
}

// The `padding` bytes that follow on the card may be overwritten.
void operation::upload_padded(void *buffer, const void *host, int64_t bytes, int64_t padding) {
    if (status != PLSSVM_OK || bytes <= 0)
        return;
    const int64_t padded = bytes + padding;
    char *pinned = staging.take(padded, larger(reserved_from(buffer) - padded, 0));
    if (!pinned) {
        start_held_back();
        return start_copy(true, buffer, host, bytes);
    }
    memcpy(pinned, host, static_cast<size_t>(bytes));
    memset(pinned + bytes, 0, static_cast<size_t>(padding));
    hold_back({true, static_cast<char *>(buffer), pinned, padded});
}

void operation::upload(void *buffer, const void *host, int64_t bytes) {
    upload_padded(buffer, host, bytes, 0);
}

void *operation::send_bytes(const void *host, int64_t bytes) {
    void *buffer = next_scratch(bytes);
    upload_padded(buffer, host, bytes, reserved_from(buffer) ? room_for<char>(bytes) - bytes : 0);
    return buffer;
}

void operation::download(void *host, const void *buffer, int64_t bytes) {
    if (status != PLSSVM_OK || bytes <= 0)
        return;
    // The padding after the last download comes along, so that the two can be joined.
    const int64_t left = reserved_from(buffer);
    const int64_t gap = reserved_from(held_back.on_card) - held_back.bytes - left;
    const int64_t skipped = left > 0 && !held_back.to_card && gap > 0 && gap < ALIGNMENT ? gap : 0;
    char *pinned = staging.take_for(host, skipped, bytes, larger(left - bytes, 0));
    if (!pinned) {
        start_held_back();
        return start_copy(false, host, buffer, bytes);
    }
    char *on_card = static_cast<char *>(const_cast<void *>(buffer));
    hold_back({false, on_card - skipped, pinned, skipped + bytes});
}

void operation::copy(void *to, const void *from, int64_t bytes) {
    if (may_start(bytes))
        check(gpuMemcpyAsync(to, from, bytes, gpuMemcpyDeviceToDevice, queue), "copying within it");
}

void operation::zero(void *buffer, int64_t bytes) {
    if (may_start(bytes))
        check(gpuMemsetAsync(buffer, 0, bytes, queue), "clearing memory");
}

void operation::wait() {
    start_held_back();
    if (pending)
        check(gpuStreamSynchronize(queue), "computing");
    pending = false;
}

plssvm_status operation::finish() {
    wait();
    if (status == PLSSVM_OK)
        staging.deliver();
    staging.clear();
    return status;
}

} // namespace gpu
