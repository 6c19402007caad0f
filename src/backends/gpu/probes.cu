// Kernels whose only purpose is to find a card's limits. Each counts what it did.
#include "backends/gpu/tile.cuh"

namespace gpu {
namespace {

using count = unsigned long long;

// One atomic addition for each block, which is too few to be timed.
ON_DEVICE void add_up(double own, count *total) {
    __shared__ double shares[THREADS];
    shares[thread_number()] = own;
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

struct alignas(16) pair {
    double at[2];
};

__global__ void sum_memory(const pair *values, int64_t runs, count *total) {
    double sum = 0;
    for (int64_t run = blockIdx.x; run < runs; run += gridDim.x) {
        pair loaded[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            loaded[i] = values[(run * LOADS + i) * THREADS + thread_number()];
#pragma unroll
        for (const pair &two : loaded)
            sum += two.at[0] + two.at[1];
    }
    add_up(sum, total);
}

// A thread has this many sums in the making. Each starts from another value, or the compiler would
// keep only one.
constexpr int CHAINS = 32;

template <class Real>
struct chains {
    Real sums[CHAINS / QUAD][QUAD];

    ON_DEVICE explicit chains(Real one) {
#pragma unroll
        for (int i = 0; i < CHAINS; i++)
            sums[i / QUAD][i % QUAD] = one * static_cast<Real>(i);
    }
    ON_DEVICE double gained() const {
        double total = 0;
#pragma unroll
        for (int i = 0; i < CHAINS; i++)
            total += sums[i / QUAD][i % QUAD] - static_cast<Real>(i);
        return total;
    }
};

struct plain_step {
    static constexpr int TERMS = 1; // that each sum gains

    template <class Real>
    static ON_DEVICE void take(Real (&sums)[QUAD], Real one) {
#pragma unroll
        for (Real &sum : sums)
            sum = fma(one, one, sum);
    }
};

// A float's accuracy takes three products of halves, of which the two small ones are zero here.
template <class Unit>
struct half_step {
    static constexpr int TERMS = 16;

    static ON_DEVICE void take(float (&sums)[QUAD], float one) {
        const unsigned high = Unit::pack_halves(one, one);
        const unsigned low = Unit::pack_halves(one - 1, one - 1);
        Unit::multiply(sums, {low, low, low, low}, {high, high});
        Unit::multiply(sums, {high, high, high, high}, {low, low});
        Unit::multiply(sums, {high, high, high, high}, {high, high});
    }
};

template <class Unit>
struct double_step {
    static constexpr int TERMS = 4;

    static ON_DEVICE void take(double (&sums)[QUAD], double one) {
        Unit::multiply(sums, {one, one}, one);
    }
};

template <class Real, class Step>
__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    multiply_ones(Real one, int steps, count *total) {
    chains<Real> own(one);
#pragma unroll 4
    for (int step = 0; step < steps; step++) {
#pragma unroll
        for (auto &sums : own.sums)
            Step::take(sums, one);
    }
    add_up(own.gained(), total);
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

template <class Real, class Step>
plssvm_status run_steps(operation &run, int64_t steps, double *terms, double *sum) {
    const int64_t blocks = 2 * run.card->resident_blocks();
    *terms = static_cast<double>(blocks * THREADS * CHAINS * Step::TERMS * steps);
    return run_counting(run, sum, multiply_ones<Real, Step>, blocks, Real{1},
                        static_cast<int>(steps));
}

template <class Unit>
plssvm_status run_fastest(operation &run, real_type type, int64_t steps, double *terms,
                          double *sum) {
    if constexpr (Unit::BUILT) {
        if (type == REAL_FLOAT && run.card->float_on_units)
            return run_steps<float, half_step<Unit>>(run, steps, terms, sum);
        if (type == REAL_DOUBLE && run.card->double_on_units)
            return run_steps<double, double_step<Unit>>(run, steps, terms, sum);
    }
    return type == REAL_FLOAT ? run_steps<float, plain_step>(run, steps, terms, sum)
                              : run_steps<double, plain_step>(run, steps, terms, sum);
}

} // namespace

plssvm_status probe_memory(device *base, const matrix *ones, double *sum) {
    operation run(base);
    const int64_t runs = matrix_bytes(ones) / (int64_t{sizeof(pair)} * LOADS * THREADS);
    return run_counting(run, sum, sum_memory, 4 * run.card->resident_blocks(),
                        static_cast<const pair *>(ones->data), runs);
}

plssvm_status probe_arithmetic(device *base, real_type type, int64_t steps, double *terms,
                               double *sum) {
    operation run(base);
    return run_fastest<matrix_unit>(run, type, steps, terms, sum);
}

} // namespace gpu
