// A GPU made of fibers, so that the real kernels and launch code run where there is no card.
//
// It stands in for a vendor's header. A stream holds its work until that very stream is waited for.
// Blocks then run one after another, or under ThreadSanitizer on several threads. A block's warps
// take turns from one barrier to the next, and a warp's lanes meet only at a matrix instruction.
//
// It catches a missing wait or barrier, a barrier that only some threads reach, a read of memory
// that nothing wrote, a copy in the wrong direction, and a leak. AddressSanitizer adds accesses out
// of bounds, and ThreadSanitizer races between blocks. It says nothing of speed.
//
// The environment sets it up: docs/development.md lists the variables.
#ifndef PLSSVM_TESTS_EMULATOR_VENDOR_H
#define PLSSVM_TESTS_EMULATOR_VENDOR_H

#include "matrix_core.h"

#include <cmath>
#include <cstddef>
#include <cstring>
#include <type_traits>

#define GPU_BACKEND_ID PLSSVM_BACKEND_CUDA
#define ON_DEVICE inline

// Marks what belongs to the running block. Only the build for ThreadSanitizer has several blocks
// running at once, because AddressSanitizer does not guard the ends of thread-local arrays.
#ifdef EMULATOR_WORKERS
#define PER_BLOCK thread_local
#else
#define PER_BLOCK
#endif

// NOLINTBEGIN(bugprone-reserved-identifier): these are the language's own names
#define __global__
#define __launch_bounds__(...)
#define __shared__ static PER_BLOCK

void __syncthreads();

inline unsigned __float_as_uint(float value) {
    unsigned bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline float __uint_as_float(unsigned bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
// NOLINTEND(bugprone-reserved-identifier)

#define GPU_COMPILER HOST_COMPILER

constexpr int UNROLLED_STEPS = 1;
constexpr long MOST_LAUNCH_THREADS = 1L << 32;

using std::fma;
using std::fmax;
using std::fmin;

#define __ffs __builtin_ffs // NOLINT(bugprone-reserved-identifier)

// Factors on the argument of exp2. They are 1, except in the blocks that a fault makes wrong.
struct exponent_factors {
    float in_float = 1;
    double in_double = 1;
};
inline thread_local exponent_factors emulated_exponents;

namespace gpu {
// In the backend's namespace, this hides the C library's.
inline double exp2(double x) {
    return ::exp2(x * emulated_exponents.in_double);
}
} // namespace gpu

inline float gpu_exp2(float x) {
    x *= emulated_exponents.in_float;
    return x < -126 ? 0 : exp2f(x);
}

inline float gpu_sqrt(float x) {
    return sqrtf(x);
}

inline float gpu_divide(float x, float y) {
    return x / y;
}

struct emulated_index {
    unsigned x;
};
inline PER_BLOCK emulated_index threadIdx, blockIdx, gridDim;

// As on a card, these order no other access to memory.
template <class Integer>
Integer atomicExch(Integer *address, Integer value) {
    return __atomic_exchange_n(address, value, __ATOMIC_RELAXED);
}

template <class Integer>
Integer atomicAdd(Integer *address, Integer value) {
    return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

inline int atomicCAS(int *address, int expected, int value) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
}

enum gpuError_t {
    gpuSuccess,
    gpuErrorMemoryAllocation,
    gpuErrorInvalidValue,
    gpuErrorInsufficientDriver,
    gpuErrorNoDevice
};
enum gpuMemcpyKind { gpuMemcpyHostToDevice, gpuMemcpyDeviceToHost, gpuMemcpyDeviceToDevice };
constexpr unsigned gpuStreamNonBlocking = 1;
using gpuStream_t = struct emulated_stream *;

struct gpuDeviceProp {
    char name[256];
    size_t totalGlobalMem;
    int multiProcessorCount;
    int maxGridSize[3];
};

gpuError_t gpuGetDeviceCount(int *count);
gpuError_t gpuGetDeviceProperties(gpuDeviceProp *properties, int device);
gpuError_t gpuDeviceGetPCIBusId(char *address, int size, int device);
gpuError_t gpuDriverGetVersion(int *version);
gpuError_t gpuGetDevice(int *device);
gpuError_t gpuSetDevice(int device);
gpuError_t gpuGetLastError();
const char *gpuGetErrorString(gpuError_t error);
gpuError_t gpuMemGetInfo(size_t *available, size_t *total);
gpuError_t gpuMalloc(void **buffer, size_t bytes);
gpuError_t gpuFree(void *buffer);
gpuError_t gpuMallocHost(void **block, size_t bytes);
gpuError_t gpuFreeHost(void *block);
gpuError_t gpuMemcpyAsync(void *to, const void *from, size_t bytes, gpuMemcpyKind kind,
                          gpuStream_t stream);
gpuError_t gpuMemsetAsync(void *buffer, int value, size_t bytes, gpuStream_t stream);
gpuError_t gpuStreamCreateWithFlags(gpuStream_t *stream, unsigned flags);
gpuError_t gpuStreamDestroy(gpuStream_t stream);
gpuError_t gpuStreamSynchronize(gpuStream_t stream);

void gpu_uuid(int device, char (&uuid)[16]);
bool gpu_runtime_would_abort(char *reason, size_t size);

inline gpuError_t gpuRuntimeGetVersion(int *version) {
    return gpuDriverGetVersion(version);
}

inline int gpu_double_ratio(int /*device*/) {
    return 2;
}

inline bool gpu_in_use(int /*device*/) {
    return true;
}

// A kernel with its arguments: `bytes` bytes that may be copied, and the function that runs them.
struct kernel_call {
    void (*run)(const void *arguments);
    const void *arguments;
    size_t bytes;
};

void emulate_launch(unsigned blocks, unsigned threads, gpuStream_t stream, const kernel_call &call);

template <class Closure>
kernel_call call_of(const Closure &closure) {
    static_assert(std::is_trivially_copyable_v<Closure>);
    static_assert(alignof(Closure) <= alignof(std::max_align_t));
    return {[](const void *copy) { (*static_cast<const Closure *>(copy))(); }, &closure,
            sizeof closure};
}

#define GPU_LAUNCH(kernel, blocks, threads, stream, ...)                                           \
    emulate_launch(blocks, threads, stream, call_of([=] { (kernel)(__VA_ARGS__); }))

#endif
