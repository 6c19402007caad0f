// The emulator's streams. Each does its work as late as a card may: when it is waited for. Waiting
// for another stream, or freeing memory, does none of it.
//
// So an upload reads its source late, and a download lands late. That is what a card does with
// pinned memory. It may do the same with pageable memory, so those copies are only counted apart.
#include "emulator.h"

#include <mutex>
#include <variant>
#include <vector>

namespace {

struct copy_request {
    void *to;
    const void *from;
    size_t bytes;
    gpuMemcpyKind kind;
    bool pinned;

    const void *host_side() const {
        return kind == gpuMemcpyHostToDevice ? from : to;
    }

    bool is_valid() const {
        return (!pinned || is_pinned(host_side(), bytes)) &&
               card_holds(to, bytes) == (kind != gpuMemcpyDeviceToHost) &&
               card_holds(from, bytes) == (kind != gpuMemcpyHostToDevice);
    }
};

struct fill_request {
    void *buffer;
    int value;
    size_t bytes;

    bool is_valid() const {
        return card_holds(buffer, bytes);
    }
};

using request = std::variant<copy_request, fill_request, kernel_launch>;

void carry_out(const copy_request &copy) {
    if (!copy.is_valid())
        kernel_is_wrong("a buffer was freed while a copy of it was pending");
    memcpy(copy.to, copy.from, copy.bytes);
}

void carry_out(const fill_request &fill) {
    if (!fill.is_valid())
        kernel_is_wrong("a buffer was freed before it was cleared");
    memset(fill.buffer, fill.value, fill.bytes);
}

void carry_out(const kernel_launch &launch) {
    run_launch(launch);
    own_memory()->deallocate(const_cast<void *>(launch.call.arguments), launch.call.bytes);
}

} // namespace

struct emulated_stream {
    const int device = current_device();
    std::mutex turn;
    std::pmr::vector<request> pending{own_memory()};

    bool is_on_current_card() const {
        return device == current_device();
    }

    void add(const request &work) {
        const std::lock_guard lock(turn);
        pending.push_back(work);
    }
};

gpuError_t gpuStreamCreateWithFlags(gpuStream_t *stream, unsigned flags) {
    note_opening();
    *stream = new (own_memory()->allocate(sizeof(emulated_stream))) emulated_stream;
    return require(flags == gpuStreamNonBlocking);
}

gpuError_t gpuStreamDestroy(gpuStream_t stream) {
    if (!stream->pending.empty())
        kernel_is_wrong("a stream has work that was never waited for");
    const bool valid = stream->is_on_current_card();
    stream->~emulated_stream();
    own_memory()->deallocate(stream, sizeof(emulated_stream));
    return require(valid);
}

gpuError_t gpuStreamSynchronize(gpuStream_t stream) {
    count_call(&emulator_counts::waits);
    if (!stream->is_on_current_card())
        return require(false);
    const std::lock_guard lock(stream->turn);
    for (const request &work : stream->pending)
        std::visit([](const auto &each) { carry_out(each); }, work);
    stream->pending.clear();
    return gpuSuccess;
}

gpuError_t gpuMemcpyAsync(void *to, const void *from, size_t bytes, gpuMemcpyKind kind,
                          gpuStream_t stream) {
    if (kind == gpuMemcpyHostToDevice)
        count_call(&emulator_counts::uploads);
    if (kind == gpuMemcpyDeviceToHost)
        count_call(&emulator_counts::downloads);
    copy_request copy{to, from, bytes, kind, false};
    copy.pinned = is_pinned(copy.host_side(), 1);
    if (kind != gpuMemcpyDeviceToDevice && !copy.pinned)
        count_call(&emulator_counts::pageable_copies);
    const bool valid = stream->is_on_current_card() && copy.is_valid();
    if (valid && copy.pinned && kind == gpuMemcpyDeviceToHost)
        memset(to, 0xff, bytes); // so that an early read does not find an earlier result
    if (valid)
        stream->add(copy);
    return require(valid);
}

gpuError_t gpuMemsetAsync(void *buffer, int value, size_t bytes, gpuStream_t stream) {
    const fill_request fill{buffer, value, bytes};
    const bool valid = stream->is_on_current_card() && fill.is_valid();
    if (valid)
        stream->add(fill);
    return require(valid);
}

void emulate_launch(unsigned blocks, unsigned threads, gpuStream_t stream,
                    const kernel_call &call) {
    count_call(&emulator_counts::launches);
    kernel_launch launch{current_device(), blocks, threads, next_launch_fault(), call};
    if (require(!launch.fault.refused && threads <= MOST_THREADS && stream->is_on_current_card()) !=
        gpuSuccess)
        return;
    launch.call.arguments = memcpy(own_memory()->allocate(call.bytes), call.arguments, call.bytes);
    stream->add(launch);
}
