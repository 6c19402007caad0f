// The emulator's devices, and their memories.
#include "allocations.h"
#include "backends/hip/topology.h"
#include "emulator.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <utility>

namespace {

constexpr size_t TOTAL_BYTES = size_t{32} << 30;

// A buffer this large only has addresses, and gets memory where it is written.
constexpr size_t HUGE_BYTES = size_t{1} << 30;

thread_local int current = 0;

bool (*refuses_allocation)() = nullptr;

size_t bytes_set_by(const char *variable) {
    const char *bytes = getenv(variable);
    return bytes && card_is_chosen_by("EMULATOR_ONLY") ? strtoull(bytes, nullptr, 10) : TOTAL_BYTES;
}

// Spoiled memory is all ones: NaN as a real, and -1 as an index.
void *fresh_memory(size_t bytes, bool spoiled) {
    if (bytes >= HUGE_BYTES) {
        void *mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        return mapped == MAP_FAILED ? nullptr : mapped;
    }
    return memset(own_memory()->allocate(bytes), 0xff, spoiled ? bytes : 0);
}

class buffer_list {
public:
    ~buffer_list() {
        if (!buffers.empty()) {
            fprintf(stderr, "emulator: %zu buffers were never freed\n", buffers.size());
            _Exit(EXIT_FAILURE);
        }
    }

    void *allocate(size_t bytes, size_t limit, bool spoiled) {
        const std::lock_guard<std::mutex> lock(mutex);
        if (used + bytes > limit)
            return nullptr;
        char *buffer = static_cast<char *>(fresh_memory(bytes, spoiled));
        if (!buffer)
            return nullptr;
        buffers[buffer] = bytes;
        used += bytes;
        return buffer;
    }

    void release(void *buffer) {
        const std::lock_guard<std::mutex> lock(mutex);
        const size_t bytes = buffers.at(static_cast<char *>(buffer));
        used -= bytes;
        buffers.erase(static_cast<char *>(buffer));
        if (bytes >= HUGE_BYTES)
            munmap(buffer, bytes);
        else
            own_memory()->deallocate(buffer, bytes);
    }

    bool holds(const void *address, size_t bytes) {
        const std::lock_guard<std::mutex> lock(mutex);
        const char *first = static_cast<const char *>(address);
        const auto after = buffers.upper_bound(first);
        return after != buffers.begin() &&
               first + bytes <= std::prev(after)->first + std::prev(after)->second;
    }

    size_t used_bytes() {
        const std::lock_guard<std::mutex> lock(mutex);
        return used;
    }

    size_t count() {
        const std::lock_guard<std::mutex> lock(mutex);
        return buffers.size();
    }

private:
    std::mutex mutex;
    std::pmr::map<const char *, size_t> buffers{own_memory()};
    size_t used = 0;
};

buffer_list memories[MOST_DEVICES];
buffer_list pinned_memory;

int count_devices() {
    const char *count = getenv("EMULATOR_DEVICES");
    return count ? std::min<int>(count[0] - '0', MOST_DEVICES) : 1;
}

// The devices may be parts of one card: "slices" like NVIDIA's MIG, which differ only in their
// UUID, or "partitions" like an MI300's, which differ only in the function number of their PCI
// address.
bool devices_are(const char *kind) {
    const char *parts = getenv("EMULATOR_PARTS");
    return parts && strcmp(parts, kind) == 0;
}

// As in the real runtime, an error stays until it is asked for.
thread_local gpuError_t last_error = gpuSuccess;

} // namespace

gpuError_t require(bool valid, gpuError_t otherwise) {
    return valid ? gpuSuccess : last_error = otherwise;
}

bool card_holds(const void *address, size_t bytes) {
    return memories[current].holds(address, bytes);
}

bool is_pinned(const void *address, size_t bytes) {
    return pinned_memory.holds(address, bytes);
}

int current_device() {
    return current;
}

bool card_is_chosen_by(const char *variable) {
    const char *chosen = getenv(variable);
    return !chosen || chosen[0] - '0' == current;
}

void emulator_refuse_if(bool (*refuses)()) {
    refuses_allocation = refuses;
}

size_t emulator_buffers() {
    size_t count = pinned_memory.count();
    for (buffer_list &memory : memories)
        count += memory.count();
    return count;
}

size_t emulator_pinned_bytes() {
    return pinned_memory.used_bytes();
}

// With EMULATOR_AMD_ROOT, the runtime is HIP 5's on a machine whose sys/ and dev/ are in that
// folder.
bool gpu_runtime_would_abort(char *reason, size_t size) {
    const char *root = getenv("EMULATOR_AMD_ROOT");
    return root && amd_gpu_lacks_code(root, "gfx90a,gfx1030", reason, size);
}

gpuError_t gpuGetDeviceCount(int *count) {
    if (emulated_fault("no-code"))
        kernel_is_wrong("the runtime was called, though a GPU has no code");
    *count = count_devices();
    if (emulated_fault("driver") || emulated_fault("no-driver"))
        return require(false, gpuErrorInsufficientDriver);
    if (emulated_fault("broken-driver"))
        return require(false);
    return require(*count > 0, gpuErrorNoDevice);
}

gpuError_t gpuDriverGetVersion(int *version) {
    *version = emulated_fault("no-driver") ? 0 : 1;
    return gpuSuccess;
}

gpuError_t gpuGetDeviceProperties(gpuDeviceProp *properties, int device) {
    *properties = {"GPU emulator", TOTAL_BYTES, 2, {1 << 20, 1, 1}};
    return require(device < count_devices());
}

gpuError_t gpuDeviceGetPCIBusId(char *address, int size, int device) {
    const int bus = getenv("EMULATOR_PARTS") ? 0 : device;
    const int function = devices_are("partitions") ? device : 0;
    snprintf(address, size, "0000:%02x:00.%x", bus, function);
    return require(device < count_devices());
}

void gpu_uuid(int device, char (&uuid)[16]) {
    uuid[15] = static_cast<char>(devices_are("slices") ? device : 0);
}

gpuError_t gpuGetDevice(int *device) {
    *device = current;
    return gpuSuccess;
}

gpuError_t gpuSetDevice(int device) {
    current = device < count_devices() ? device : current;
    return require(current == device);
}

gpuError_t gpuGetLastError() {
    return std::exchange(last_error, gpuSuccess);
}

const char *gpuGetErrorString(gpuError_t error) {
    static const char *const texts[] = {"no error", "out of memory", "invalid argument",
                                        "the driver is too old", "no device"};
    return texts[error];
}

gpuError_t gpuMemGetInfo(size_t *available, size_t *total) {
    *available = bytes_set_by("EMULATOR_FREE") - memories[current].used_bytes();
    *total = TOTAL_BYTES;
    return gpuSuccess;
}

gpuError_t gpuMalloc(void **buffer, size_t bytes) {
    count_call(&emulator_counts::allocations);
    const bool refused = refuses_allocation && refuses_allocation();
    *buffer = refused ? nullptr
                      : memories[current].allocate(bytes, bytes_set_by("EMULATOR_MEMORY"), true);
    return require(*buffer != nullptr, gpuErrorMemoryAllocation);
}

gpuError_t gpuFree(void *buffer) {
    if (buffer)
        memories[current].release(buffer);
    return gpuSuccess;
}

// Most of a pinned block is never used, so a download spoils just its own target.
gpuError_t gpuMallocHost(void **block, size_t bytes) {
    count_call(&emulator_counts::pinned_allocations);
    const bool refused = refuses_allocation && refuses_allocation();
    *block =
        refused ? nullptr : pinned_memory.allocate(bytes, bytes_set_by("EMULATOR_PINNED"), false);
    return require(*block != nullptr, gpuErrorMemoryAllocation);
}

gpuError_t gpuFreeHost(void *block) {
    if (block)
        pinned_memory.release(block);
    return gpuSuccess;
}
