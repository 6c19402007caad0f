// What the files of the GPU backend share. The operations are those of device.h.
#ifndef PLSSVM_BACKENDS_GPU_GPU_CUH
#define PLSSVM_BACKENDS_GPU_GPU_CUH

#include "vendor.h"

#include "backends/tasks.h"

#include <cmath>

#define ON_DEVICE __device__ __forceinline__

namespace gpu {

// Every kernel runs blocks of this many threads. None depends on the width of a warp.
constexpr int THREADS = 256;

// The tiles of a product's first `tasks` tasks.
struct tile_store {
    void *tiles;
    int64_t tasks;
};

struct gpu_device {
    device base;
    int index;
    int processors;
    int64_t total_bytes;
    gpuStream_t stream;
    pthread_mutex_t turn;
    tile_store *expendable; // tiles can be formed again, so they give way when memory runs out

    // Memory that an operation needs only while it runs, kept from one to the next. Each request
    // of an operation takes the next slot.
    struct {
        void *data;
        int64_t bytes;
    } scratch[8];
};

// One operation's use of the device. It takes its turn among the host's threads, and leaves the
// thread's current device as it found it, if that one is in use.
//
// After a failure, every further request does nothing and allocations are null. So an operation
// reads as a plain sequence, and asks once, by finish(), how it went.
class operation {
public:
    explicit operation(device *base);
    ~operation();
    operation(const operation &) = delete;
    operation &operator=(const operation &) = delete;

    gpu_device *const card;

    void check(gpuError_t error, const char *doing);

    void *allocate(int64_t bytes);
    // Returns null, and records no failure, if memory is short.
    void *try_allocate(int64_t bytes);
    void release(void *buffer) const;

    template <class Item>
    Item *scratch(int64_t count) {
        return static_cast<Item *>(next_scratch(count * int64_t{sizeof(Item)}));
    }

    // A copy of a host array, in scratch memory.
    template <class Item>
    const Item *send(const Item *host, int64_t count) {
        Item *copy = scratch<Item>(count);
        upload(copy, host, count * int64_t{sizeof(Item)});
        return copy;
    }

    // Host memory that these name must stay as it is until finish().
    void upload(void *buffer, const void *host, int64_t bytes);
    void download(void *host, const void *buffer, int64_t bytes);
    void copy(void *to, const void *from, int64_t bytes);
    void zero(void *buffer, int64_t bytes);

    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(Parameters...), int64_t blocks, Arguments... arguments) {
        if (status != PLSSVM_OK || blocks == 0)
            return;
        GPU_LAUNCH(kernel, static_cast<unsigned>(blocks), THREADS, card->stream, arguments...);
        check(gpuGetLastError(), "starting a kernel");
    }

    // Waits for all that was requested so far.
    plssvm_status finish();

private:
    void *next_scratch(int64_t bytes);

    plssvm_status status = PLSSVM_OK;
    int previous_device = 0;
    int scratch_taken = 0;
};

// The runtime keeps an error until it is asked for, and the next launch would be blamed for it.
inline void forget(gpuError_t error) {
    if (error != gpuSuccess)
        static_cast<void>(gpuGetLastError());
}

// Calls `function` with a value of the C++ type that `type` names.
template <class Function>
auto with_type(real_type type, Function function) {
    return type == REAL_FLOAT ? function(float{}) : function(double{});
}

// This thread's number in the whole launch.
ON_DEVICE int64_t global_thread() {
    return int64_t{blockIdx.x} * THREADS + threadIdx.x;
}

ON_DEVICE int64_t at_most(int64_t value, int64_t limit) {
    return value < limit ? value : limit;
}

plssvm_status multiply(device *base, double alpha, const matrix *a, bool transpose_a,
                       const matrix *b, bool transpose_b, double beta, const matrix *c);
plssvm_status gram(device *base, const matrix *a, bool transpose, const double *weights,
                   real_type sums, double *out);
plssvm_status matrix_vector(device *base, const matrix *a, bool transpose, const double *in,
                            double *out);
plssvm_status sparse_vector(device *base, const device_rows *rows, span range, bool transpose,
                            const double *in, double *out);
plssvm_status row_norms(device *base, const matrix *a, double *out);
plssvm_status gather_rows(device *base, const matrix *a, const int64_t *list, const matrix *out);
plssvm_status kernel_block(device *base, const kernel_function *kernel, const device_rows *rows,
                           const int64_t *row_list, const int64_t *column_list, const matrix *out);

plssvm_status product_create(device *base, const product_plan *plan, kernel_product **result);
void product_store(kernel_product *handle, int64_t *bytes, double *fraction);
plssvm_status product_apply(kernel_product *handle, const bool *active, const double *in,
                            double *out);
void product_free(kernel_product *handle);

} // namespace gpu

#endif
