// A queue is an operation that stays open: its kernels follow each other on one stream.
#include "backends/gpu/gpu.cuh"

#include <new>

struct device_queue : gpu::operation {
    using operation::operation;
};

namespace gpu {
namespace {

// A thread's "vector" is one number.
template <class Real>
struct formulas {
    using real = Real;
    using vector = Real;
    static constexpr int LANES = 1;
#define INLINE static ON_DEVICE

    INLINE real splat(real x) {
        return x;
    }
    INLINE real load_first(const real *from, int /*lanes*/) {
        return *from;
    }
    INLINE void store_first(real *to, real x, int /*lanes*/) {
        *to = x;
    }
    INLINE real where_less(real a, real b, real then, real otherwise) {
        return a < b ? then : otherwise;
    }
    INLINE real where_nan(real a, real then, real otherwise) {
        return std::isnan(a) ? then : otherwise;
    }
    INLINE real vector_sqrt(real x) {
        return std::sqrt(x);
    }
    INLINE real vector_tanh(real x) {
        return std::tanh(x);
    }
    INLINE real vector_sigmoid(real x) {
        return 1 / (1 + std::exp(-x));
    }

#include "backends/formulas.inc"

    // With a constant formula, only its own case remains.
    INLINE void run(formula which, const sweep *job, spot at) {
        switch (which) {
#define RUN(name)                                                                                  \
    case FORMULA_##name:                                                                           \
        return formula_##name(job, at);
            FOR_EACH_FORMULA(RUN)
        }
    }
};

template <class Real, formula FORMULA>
__global__ void sweep_entries(const sweep job) {
    const int64_t entry = global_thread();
    if (entry < job.rows * job.columns)
        formulas<Real>::run(FORMULA, &job, {entry % job.rows, entry / job.rows, 1});
}

// A block sums 16 rows, with 16 threads along each.
constexpr int SUMMED_ROWS = 16;

template <class Real>
__global__ void sum_rows(const row_sums job) {
    __shared__ Real shares[THREADS];
    const int64_t row = int64_t{blockIdx.x} * SUMMED_ROWS + thread_number() % SUMMED_ROWS;
    const auto *terms = static_cast<const Real *>(job.terms.data);
    const auto *factors = static_cast<const Real *>(job.factors.data);
    const int64_t columns = row < job.sums.rows ? job.terms.columns : 0;
    Real sum = 0;
#pragma unroll 4
    for (int64_t column = thread_number() / SUMMED_ROWS; column < columns;
         column += THREADS / SUMMED_ROWS)
        sum += terms[row + column * job.terms.stride] *
               (factors ? factors[row + column * job.factors.stride] : 1);
    shares[thread_number()] = sum;
    __syncthreads();
    if (thread_number() >= SUMMED_ROWS || row >= job.sums.rows)
        return;
    for (int other = thread_number() + SUMMED_ROWS; other < THREADS; other += SUMMED_ROWS)
        sum += shares[other];
    Real &result = static_cast<Real *>(job.sums.data)[row];
    result = job.add ? result + sum : sum;
}

} // namespace

plssvm_status queue_open(device *base, double /*operations*/, device_queue **queue) {
    *queue = new (std::nothrow) device_queue(base);
    return *queue ? PLSSVM_OK : OUT_OF_MEMORY(base->monitor, sizeof(device_queue));
}

plssvm_status queue_finish(device_queue *queue) {
    const plssvm_status status = queue->finish();
    delete queue;
    return status;
}

void queue_multiply(device_queue *queue, const multiplication *job) {
    launch_multiply(*queue, *job);
}

void queue_sweep(device_queue *queue, real_type type, const sweep *job) {
    with_type(type, [&](auto real) {
#define KERNEL_OF(name) sweep_entries<decltype(real), FORMULA_##name>,
        void (*const kernels[])(sweep) = {FOR_EACH_FORMULA(KERNEL_OF)};
        queue->launch(kernels[job->formula], divide_up(job->rows * job->columns, THREADS), *job);
    });
}

void queue_sum(device_queue *queue, const row_sums *job) {
    with_type(job->sums.type, [&](auto real) {
        queue->launch(sum_rows<decltype(real)>, divide_up(job->sums.rows, SUMMED_ROWS), *job);
    });
}

} // namespace gpu
