// The portable tile: a block of threads sums a square of products, each thread's share in
// registers.
//
// The threads form a 16 x 16 grid. A thread owns quads of four neighbouring rows and of four
// neighbouring columns, 64 apart: two by two quads in float, and one in double. The operands pass
// through shared memory a few steps of the sum at a time. While one stage is multiplied, the next
// is on its way from global memory, so each stage costs one barrier.
#ifndef PLSSVM_BACKENDS_GPU_TILE_CUH
#define PLSSVM_BACKENDS_GPU_TILE_CUH

#include "backends/gpu/gpu.cuh"

namespace gpu {

constexpr int GRID = 16;
constexpr int QUAD = 4;

// Moves as 16-byte loads and stores.
template <class Real>
struct alignas(16) quad {
    Real at[QUAD];
};

template <class Real>
struct tile {
    static constexpr int QUADS = sizeof(Real) == sizeof(float) ? 2 : 1; // of a thread, each way
    static constexpr int OWN = QUADS * QUAD;
    static constexpr int SIDE = GRID * OWN;
    static constexpr int STAGE = THREADS * QUAD / SIDE; // so each thread fetches one quad a stage

    // One value for each row or column. The extra quad shifts each line to other banks.
    using line = quad<Real>[SIDE / QUAD + 1];
    using stage = line[STAGE];
    struct staging {
        stage rows[2];
        stage columns[2];
    };

    Real at[OWN][OWN]; // [row][column]

    static ON_DEVICE int grid_row() {
        return static_cast<int>(threadIdx.x) % GRID;
    }
    static ON_DEVICE int grid_column() {
        return static_cast<int>(threadIdx.x) / GRID;
    }
    // Where in the tile a thread's own rows and columns are.
    static ON_DEVICE int row(int own) {
        return (own / QUAD * GRID + grid_row()) * QUAD + own % QUAD;
    }
    static ON_DEVICE int column(int own) {
        return (own / QUAD * GRID + grid_column()) * QUAD + own % QUAD;
    }

    // Calls visit(entry, own row, own column), unrolled so that the entries stay in registers.
    template <class Visit>
    ON_DEVICE void for_each(Visit visit) {
#pragma unroll
        for (int j = 0; j < OWN; j++) {
#pragma unroll
            for (int i = 0; i < OWN; i++)
                visit(at[i][j], i, j);
        }
    }

    ON_DEVICE void clear() {
        for_each([](Real &entry, int, int) { entry = 0; });
    }
};

// How a thread's quad goes into a stage, when its four values are steps of the sum for one line.
template <class Real>
struct along_steps {
    static constexpr int PER_LINE = tile<Real>::STAGE / QUAD;
    static constexpr bool STEPS = true;

    static ON_DEVICE int line() {
        return static_cast<int>(threadIdx.x) / PER_LINE;
    }
    static ON_DEVICE int step() {
        return static_cast<int>(threadIdx.x) % PER_LINE * QUAD;
    }
    static ON_DEVICE void put(typename tile<Real>::stage &stage, const quad<Real> &values) {
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            stage[step() + i][line() / QUAD].at[line() % QUAD] = values.at[i];
    }
};

// And when they are four neighbouring lines at one step.
template <class Real>
struct along_lines {
    static constexpr int PER_STEP = tile<Real>::SIDE / QUAD;
    static constexpr bool STEPS = false;

    static ON_DEVICE int line() {
        return static_cast<int>(threadIdx.x) % PER_STEP * QUAD;
    }
    static ON_DEVICE int step() {
        return static_cast<int>(threadIdx.x) / PER_STEP;
    }
    static ON_DEVICE void put(typename tile<Real>::stage &stage, const quad<Real> &values) {
        stage[step()][line() / QUAD] = values;
    }
};

// What one step adds to a sum.
struct product_of {
    template <class Real>
    static ON_DEVICE Real term(Real x, Real y) {
        return x * y;
    }
};

struct squared_gap_of {
    template <class Real>
    static ON_DEVICE Real term(Real x, Real y) {
        return (x - y) * (x - y);
    }
};

// Adds steps [begin, end) to the sums. An operand has fetch(first step of a stage), which gives
// zeros past `end`, and put(). All threads call this, and the staging is free again afterwards.
template <class Term, class Real, class Rows, class Columns>
ON_DEVICE void accumulate(tile<Real> &sums, const Rows &rows, const Columns &columns, int64_t begin,
                          int64_t end, typename tile<Real>::staging &staging) {
    using shape = tile<Real>;
    rows.put(staging.rows[0], rows.fetch(begin));
    columns.put(staging.columns[0], columns.fetch(begin));
    __syncthreads();
    int current = 0;
    for (int64_t first = begin; first < end; first += shape::STAGE, current ^= 1) {
        const quad<Real> next_rows = rows.fetch(first + shape::STAGE);
        const quad<Real> next_columns = columns.fetch(first + shape::STAGE);
#pragma unroll
        for (int step = 0; step < shape::STAGE; step++) {
            quad<Real> x[shape::QUADS];
            quad<Real> y[shape::QUADS];
#pragma unroll
            for (int q = 0; q < shape::QUADS; q++) {
                x[q] = staging.rows[current][step][q * GRID + shape::grid_row()];
                y[q] = staging.columns[current][step][q * GRID + shape::grid_column()];
            }
            sums.for_each([&](Real &sum, int i, int j) {
                sum += Term::term(x[i / QUAD].at[i % QUAD], y[j / QUAD].at[j % QUAD]);
            });
        }
        rows.put(staging.rows[current ^ 1], next_rows);
        columns.put(staging.columns[current ^ 1], next_columns);
        __syncthreads();
    }
}

} // namespace gpu

#endif
