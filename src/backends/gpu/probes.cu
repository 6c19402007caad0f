// Kernels whose only purpose is to find a card's limits. Each counts what it did.
#include "backends/gpu/matrix_core_sums.cuh"

namespace gpu {
namespace {

using count = unsigned long long;

// One atomic addition for each block, which is too few to be timed.
ON_DEVICE void add_up(double share, count *total) {
    __shared__ double shares[THREADS];
    shares[thread_number()] = share;
    __syncthreads();
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (thread_number() < half)
            shares[thread_number()] += shares[thread_number() + half];
        __syncthreads();
    }
    if (thread_number() == 0)
        atomicAdd(total, static_cast<count>(shares[0]));
}

// Each thread has several wide loads in flight.
constexpr int LOADS = 8;

__global__ void sum_memory(const double_packet *values, int64_t runs, count *total) {
    double sum = 0;
    for (int64_t run = blockIdx.x; run < runs; run += gridDim.x) {
        double_packet loaded[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            loaded[i] = values[(run * LOADS + i) * THREADS + thread_number()];
#pragma unroll
        for (const double_packet &two : loaded)
            sum += two.at[0] + two.at[1];
    }
    add_up(sum, total);
}

// A thread has this many sums in the making. Each starts from another value, or the compiler would
// keep only one.
constexpr int CHAINS = 32;

// Calls take() on each WIDTH of the sums, `steps` times. Returns what all the sums gained.
template <int WIDTH, int UNROLLED, class Real, class Take>
ON_DEVICE double run_chains(Real one, int steps, Take take) {
    Real sums[CHAINS / WIDTH][WIDTH];
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        sums[i / WIDTH][i % WIDTH] = one * static_cast<Real>(i);
#pragma unroll UNROLLED
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (auto &some : sums)
            take(some);
    }
    double gained = 0;
#pragma unroll
    for (int i = 0; i < CHAINS; i++)
        gained += sums[i / WIDTH][i % WIDTH] - static_cast<Real>(i);
    return gained;
}

template <class Real>
__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    plain_ones(Real one, int steps, count *total) {
    const auto take = [&](Real(&sums)[QUAD]) {
#pragma unroll
        for (Real &sum : sums)
            sum = fma(one, one, sum);
    };
    add_up(run_chains<QUAD, 4>(one, steps, take), total);
}

// What a sum gains in a step on the matrix cores: the features of one instruction.
template <class Real>
constexpr int CORE_TERMS = sizeof(Real) == sizeof(float) ? 16 : 4;

template <class Layout, class Real, class Word>
ON_DEVICE void multiply_filled(Real (&sums)[Layout::ROWS * Layout::COLUMNS], Word of_rows,
                               Word of_columns) {
    typename Layout::row_fragment rows;
    typename Layout::column_fragment columns;
#pragma unroll
    for (Word &word : rows)
        word = of_rows;
#pragma unroll
    for (Word &word : columns)
        word = of_columns;
    Layout::multiply(sums, rows, columns);
}

// A float's accuracy takes three products of halves, of which the two small ones are zero here.
template <class Core, class Real>
ON_DEVICE double run_core_chains(Real one, int steps) {
    using Layout = layout_of<Core, Real>;
    return run_chains<Layout::ROWS * Layout::COLUMNS, 1>(one, steps, [&](auto &sums) {
        if constexpr (sizeof(Real) == sizeof(float)) {
            const unsigned high = Core::pack_halves(one, one);
            const unsigned low = Core::pack_halves(one - 1, one - 1);
            multiply_filled<Layout>(sums, low, high);
            multiply_filled<Layout>(sums, high, low);
            multiply_filled<Layout>(sums, high, high);
        } else {
            multiply_filled<Layout>(sums, one, one);
        }
    });
}

template <class Real>
__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    ones_on_cores(Real one, int steps, count *total) {
    double gained = 0;
    with_core_for<Real>([&](auto core) { gained = run_core_chains<decltype(core)>(one, steps); });
    add_up(gained, total);
}

// Runs a kernel whose last argument is its count.
template <class Kernel, class... Arguments>
plssvm_status run_counting(operation &run, double *sum, Kernel kernel, int64_t blocks,
                           Arguments... arguments) {
    count found = 0;
    count *total = run.scratch<count>(1);
    run.zero(total, sizeof found);
    run.launch(kernel, blocks, arguments..., total);
    run.download(&found, total, sizeof found);
    TRY(run.finish());
    *sum = static_cast<double>(found);
    return PLSSVM_OK;
}

template <class Real>
plssvm_status run_steps(operation &run, void (*kernel)(Real, int, count *), int terms_of_step,
                        int64_t steps, double *terms, double *sum) {
    const int64_t blocks = 2 * run.card->resident_blocks();
    *terms = static_cast<double>(blocks * THREADS * CHAINS * terms_of_step * steps);
    return run_counting(run, sum, kernel, blocks, Real{1}, static_cast<int>(steps));
}

} // namespace

plssvm_status probe_memory(device *base, const matrix *ones, double *sum) {
    operation run(base);
    const int64_t runs = matrix_bytes(ones) / (int64_t{sizeof(double_packet)} * LOADS * THREADS);
    return run_counting(run, sum, sum_memory, 4 * run.card->resident_blocks(),
                        static_cast<const double_packet *>(ones->data), runs);
}

plssvm_status probe_arithmetic(device *base, real_type type, int64_t steps, double *terms,
                               double *sum) {
    operation run(base);
    const bool on_matrix_cores = run.card->on_matrix_cores(type);
    return with_type(type, [&](auto real) {
        using Real = decltype(real);
        return on_matrix_cores
                   ? run_steps(run, ones_on_cores<Real>, CORE_TERMS<Real>, steps, terms, sum)
                   : run_steps(run, plain_ones<Real>, 1, steps, terms, sum);
    });
}

} // namespace gpu
