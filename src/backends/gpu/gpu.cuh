// What the files of the GPU backend share. The operations are those of device.h.
#ifndef PLSSVM_BACKENDS_GPU_GPU_CUH
#define PLSSVM_BACKENDS_GPU_GPU_CUH

#include "backends/gpu/buffers.cuh"
#include "backends/gpu/staging.cuh"
#include "backends/tasks.h"

#include <atomic>
#include <cmath>

namespace gpu {

// Every kernel runs blocks of this many threads. Only the matrix cores' tile knows a warp's width.
constexpr int THREADS = 256;

// The hot kernels are compiled so that this many blocks fit a processor, and one computes
// while another waits.
constexpr int RESIDENT_BLOCKS = 2;

// Operations take these in turn, so those of several threads, such as the preconditioners of
// different pairs of classes, run side by side.
constexpr int QUEUES = 8;

struct gpu_device : device {
    int index;
    int processors;
    int64_t most_blocks; // in a launch
    int64_t total_bytes;
    int double_ratio;           // how many times slower than float its arithmetic in double is
    bool float_on_matrix_cores; // dense dot products and matrix products run on the matrix cores
    bool double_on_matrix_cores;

    gpuStream_t queues[QUEUES];
    std::atomic<unsigned> operations;
    buffer_cache buffers;
    slab_pool slabs;

    bool on_matrix_cores(real_type type) const {
        return type == REAL_FLOAT ? float_on_matrix_cores : double_on_matrix_cores;
    }
    int64_t resident_blocks() const {
        return int64_t{RESIDENT_BLOCKS} * processors;
    }
};

// One operation's use of the device. It leaves the thread's current device as it found it, if that
// one is in use.
//
// After a failure, every further request does nothing and allocations are null. So an operation
// reads as a plain sequence, and asks once, by finish(), how it went.
//
// Uploads and downloads pass through pinned memory, or go directly where there is none for them.
// Many small arrays can travel in one copy each way:
//
//   run.reserve(the sum of their room_for());
//   for each input:  run.send(...);
//   for each result: run.scratch<double>(...);
//   run.launch(...);
//   for each result, in the same order: run.download(...);
//   run.finish();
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
    // No work may be pending on it.
    void release(void *buffer);

    // Memory that lasts as long as the operation.
    template <class Item>
    Item *scratch(int64_t count) {
        return static_cast<Item *>(next_scratch(count * int64_t{sizeof(Item)}));
    }

    // The scratch arrays that follow, however many, lie side by side in one buffer of this size
    // while it lasts. Successive sends into it become one copy, and so do successive downloads of
    // its arrays in their order.
    void reserve(int64_t bytes);

    // What an array takes of a reserve.
    template <class Item>
    static int64_t room_for(int64_t count) {
        return round_up(count * int64_t{sizeof(Item)}, ALIGNMENT);
    }

    // A copy of a host array, in scratch memory.
    template <class Item>
    Item *send(const Item *host, int64_t count) {
        return static_cast<Item *>(send_bytes(host, count * int64_t{sizeof(Item)}));
    }

    // Host memory that these name must stay as it is until finish(), which completes a download.
    void upload(void *buffer, const void *host, int64_t bytes);
    void download(void *host, const void *buffer, int64_t bytes);
    void copy(void *to, const void *from, int64_t bytes);
    void zero(void *buffer, int64_t bytes);

    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(Parameters...), int64_t blocks, Arguments... arguments) {
        if (!may_launch(blocks))
            return;
        GPU_LAUNCH(kernel, static_cast<unsigned>(blocks), THREADS, queue, arguments...);
        check(gpuGetLastError(), "starting a kernel");
    }

    // Waits for all that was requested so far.
    plssvm_status finish();

private:
    static constexpr int64_t ALIGNMENT = 16; // of the widest load

    // A copy between the card and pinned memory. It is held back until the next request, which may
    // extend it.
    struct transfer {
        bool to_card;
        char *on_card;
        char *pinned;
        int64_t bytes;
    };

    void *scratch_buffer(int64_t bytes);
    void *next_scratch(int64_t bytes);
    void *send_bytes(const void *host, int64_t bytes);
    void upload_padded(void *buffer, const void *host, int64_t bytes, int64_t padding);
    int64_t reserved_from(const void *address) const;
    void hold_back(const transfer &next);
    void start_held_back();
    void start_copy(bool to_card, void *to, const void *from, int64_t bytes);
    void wait();
    bool may_start(int64_t size);
    bool may_launch(int64_t blocks);

    gpuStream_t queue;
    plssvm_status status = PLSSVM_OK;
    bool pending = false;
    int previous_device = 0;
    void *scratch_buffers[8] = {};
    int scratch_count = 0;
    char *reserved = nullptr;
    int64_t reserved_bytes = 0;
    int64_t reserved_used = 0;
    staging_area staging;
    transfer held_back{};
};

// The runtime keeps an error until it is asked for, and the next launch would be blamed for it.
inline void forget(gpuError_t error) {
    if (error != gpuSuccess)
        static_cast<void>(gpuGetLastError());
}

template <class Real>
constexpr real_type type_of = static_cast<real_type>(sizeof(Real));

// Calls `function` with a value of the C++ type that `type` names.
template <class Function>
auto with_type(real_type type, Function function) {
    return type == REAL_FLOAT ? function(float{}) : function(double{});
}

// Compilers divide it with shifts only if they know that it is small.
ON_DEVICE int thread_number() {
    return static_cast<int>(threadIdx.x % THREADS);
}

// This thread's number in the whole launch.
ON_DEVICE int64_t global_thread() {
    return int64_t{blockIdx.x} * THREADS + threadIdx.x;
}

ON_DEVICE int64_t at_most(int64_t value, int64_t limit) {
    return value < limit ? value : limit;
}

// Turns on the matrix cores for each type whose tile passes, and warns of the others.
plssvm_status choose_tiles(gpu_device *card, plssvm_tile wanted);

// Whether a matrix product and a Gram matrix are right, on the tile that the card's flags choose.
plssvm_status check_matrix_products(gpu_device *card, real_type type, bool *right);

// The first takes the tile that suits the result's size.
void launch_multiply(operation &run, const multiplication &job);
void launch_small_multiply(operation &run, const multiplication &job);
void launch_large_multiply(operation &run, const multiplication &job);

// Finishes an entry of a product from its sum, if the result has that entry.
template <class Real>
ON_DEVICE void store_product(const multiplication &job, int64_t row, int64_t column, Real sum) {
    if (row >= job.c.rows || column >= job.c.columns)
        return;
    const auto alpha = static_cast<Real>(job.alpha);
    const auto beta = static_cast<Real>(job.beta);
    Real &entry = static_cast<Real *>(job.c.data)[row + column * job.c.stride];
    entry = beta == 0 ? alpha * sum : alpha * sum + beta * entry;
}

plssvm_status adopt_rows(device *base, const kernel_function *kernel, device_rows *rows);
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

plssvm_status stack_eliminate(device *base, const factor_stack *stack, const stack_pivot *pivots,
                              double *gained);
plssvm_status stack_factorize(device *base, const factor_stack *stack);
plssvm_status stack_apply(device *base, const factor_stack *stack, const bool *active,
                          const double *in, double *out);

plssvm_status queue_open(device *base, double operations, device_queue **queue);
void queue_multiply(device_queue *queue, const multiplication *job);
void queue_sweep(device_queue *queue, real_type type, const sweep *job);
void queue_sum(device_queue *queue, const row_sums *job);
plssvm_status queue_finish(device_queue *queue);

plssvm_status probe_memory(device *base, const matrix *ones, double *sum);
plssvm_status probe_arithmetic(device *base, real_type type, int64_t steps, double *terms,
                               double *sum);

} // namespace gpu

#endif
