// The emulator's one device, and its memory.
#include "vendor.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

struct emulated_stream {};

namespace {

constexpr size_t TOTAL_BYTES = size_t{4} << 30;

class device_memory {
public:
    ~device_memory() {
        if (!buffers.empty()) {
            fprintf(stderr, "emulator: %zu buffers were never freed\n", buffers.size());
            _Exit(EXIT_FAILURE);
        }
    }

    // Fresh memory is all ones: NaN as a real, and -1 as an index.
    void *allocate(size_t bytes) {
        const std::lock_guard<std::mutex> lock(mutex);
        const char *limit = getenv("EMULATOR_MEMORY");
        if (used + bytes > (limit ? strtoull(limit, nullptr, 10) : TOTAL_BYTES))
            return nullptr;
        char *buffer = static_cast<char *>(malloc(bytes));
        if (!buffer)
            return nullptr;
        memset(buffer, 0xff, bytes);
        buffers[buffer] = bytes;
        used += bytes;
        return buffer;
    }

    void release(void *buffer) {
        const std::lock_guard<std::mutex> lock(mutex);
        used -= buffers.at(static_cast<char *>(buffer));
        buffers.erase(static_cast<char *>(buffer));
        free(buffer);
    }

    bool holds(const void *address, size_t bytes) {
        const std::lock_guard<std::mutex> lock(mutex);
        const char *first = static_cast<const char *>(address);
        const auto after = buffers.upper_bound(first);
        return after != buffers.begin() &&
               first + bytes <= std::prev(after)->first + std::prev(after)->second;
    }

    size_t available() {
        const std::lock_guard<std::mutex> lock(mutex);
        return TOTAL_BYTES - used;
    }

private:
    std::mutex mutex;
    std::map<const char *, size_t> buffers;
    size_t used = 0;
};

device_memory memory;
emulated_stream only_stream;

// As in the real runtime, an error stays until it is asked for.
thread_local gpuError_t last_error = gpuSuccess;

gpuError_t require(bool valid, gpuError_t otherwise = gpuErrorInvalidValue) {
    return valid ? gpuSuccess : last_error = otherwise;
}

} // namespace

gpuError_t gpuGetDeviceCount(int *count) {
    *count = 1;
    return gpuSuccess;
}

gpuError_t gpuGetDeviceProperties(gpuDeviceProp *properties, int device) {
    *properties = {"GPU emulator", TOTAL_BYTES, 2};
    return require(device == 0);
}

gpuError_t gpuGetDevice(int *device) {
    *device = 0;
    return gpuSuccess;
}

gpuError_t gpuSetDevice(int device) {
    return require(device == 0);
}

gpuError_t gpuGetLastError() {
    return std::exchange(last_error, gpuSuccess);
}

const char *gpuGetErrorString(gpuError_t error) {
    return error == gpuErrorMemoryAllocation ? "out of memory" : "invalid argument";
}

gpuError_t gpuMemGetInfo(size_t *available, size_t *total) {
    *available = memory.available();
    *total = TOTAL_BYTES;
    return gpuSuccess;
}

gpuError_t gpuMalloc(void **buffer, size_t bytes) {
    *buffer = memory.allocate(bytes);
    return require(*buffer != nullptr, gpuErrorMemoryAllocation);
}

gpuError_t gpuFree(void *buffer) {
    if (buffer)
        memory.release(buffer);
    return gpuSuccess;
}

gpuError_t gpuMemcpyAsync(void *to, const void *from, size_t bytes, gpuMemcpyKind kind,
                          gpuStream_t stream) {
    const bool valid = stream == &only_stream &&
                       memory.holds(to, bytes) == (kind != gpuMemcpyDeviceToHost) &&
                       memory.holds(from, bytes) == (kind != gpuMemcpyHostToDevice);
    if (valid)
        memcpy(to, from, bytes);
    return require(valid);
}

gpuError_t gpuMemsetAsync(void *buffer, int value, size_t bytes, gpuStream_t stream) {
    const bool valid = stream == &only_stream && memory.holds(buffer, bytes);
    if (valid)
        memset(buffer, value, bytes);
    return require(valid);
}

gpuError_t gpuStreamCreateWithFlags(gpuStream_t *stream, unsigned flags) {
    *stream = &only_stream;
    return require(flags == gpuStreamNonBlocking);
}

gpuError_t gpuStreamDestroy(gpuStream_t stream) {
    return require(stream == &only_stream);
}

gpuError_t gpuStreamSynchronize(gpuStream_t stream) {
    return require(stream == &only_stream);
}
