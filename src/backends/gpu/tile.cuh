// The portable tile: a block of threads sums a square of products, each thread's share in
// registers.
//
// The threads form a 16 x 16 grid. A thread holds quads of four neighbouring rows and of four
// neighbouring columns, 64 apart: two by two quads in float, and one in double. The operands pass
// through shared memory a few steps of the sum at a time. While one stage is multiplied, the next
// is on its way from global memory, so each stage costs one barrier.
#ifndef PLSSVM_BACKENDS_GPU_TILE_CUH
#define PLSSVM_BACKENDS_GPU_TILE_CUH

#include "matrix_core.cuh"

namespace gpu {

constexpr int QUAD = 4;

// Moves as 16-byte loads and stores.
template <class Real>
struct alignas(16) quad {
    Real at[QUAD];
};

// Threads hold the entries that the card's matrix core hands them, whichever way a tile is formed.
struct matrix_core_grid {
    static ON_DEVICE int row() {
        return with_matrix_core(
            [](auto core) { return thread_grid<decltype(core)::ADJACENT_COLUMNS>::row(); });
    }
    static ON_DEVICE int column() {
        return with_matrix_core(
            [](auto core) { return thread_grid<decltype(core)::ADJACENT_COLUMNS>::column(); });
    }
};

template <class Real, class Grid = matrix_core_grid>
struct tile {
    static constexpr int QUADS = sizeof(Real) == sizeof(float) ? 2 : 1; // of a thread, each way
    static constexpr int HELD = QUADS * QUAD;
    static constexpr int SIDE = GRID * HELD;
    static constexpr int STAGE = THREADS * QUAD / SIDE; // so each thread fetches one quad a stage

    // One value for each row or column. In float, an extra quad shifts each line to other banks. In
    // double none is needed, and two blocks just fit in 64 KiB.
    using line = quad<Real>[SIDE / QUAD + (sizeof(Real) == sizeof(float))];
    using stage = line[STAGE];
    struct staging {
        stage rows[2];
        stage columns[2];
    };

    Real at[HELD][HELD]; // [row][column]

    static ON_DEVICE int grid_row() {
        return Grid::row();
    }
    static ON_DEVICE int grid_column() {
        return Grid::column();
    }

    // Where in the tile a thread's rows and columns are.
    static ON_DEVICE int place(int held, int in_grid) {
        return (held / QUAD * GRID + in_grid) * QUAD + held % QUAD;
    }
    static ON_DEVICE int row(int held) {
        return place(held, grid_row());
    }
    static ON_DEVICE int column(int held) {
        return place(held, grid_column());
    }

    // Calls visit(entry, held row, held column), unrolled so that the entries stay in registers.
    template <class Visit>
    ON_DEVICE void for_each(Visit visit) {
#pragma unroll
        for (int j = 0; j < HELD; j++) {
#pragma unroll
            for (int i = 0; i < HELD; i++)
                visit(at[i][j], i, j);
        }
    }

    // Calls visit(values, held column), for work that would take too many registers if unrolled.
    // The columns rotate, so that the loop always finds its column in the same registers.
    template <class Visit>
    ON_DEVICE void for_each_column(Visit visit) {
#pragma unroll 1
        for (int turn = 0; turn < HELD; turn++) {
            Real values[HELD];
#pragma unroll
            for (int i = 0; i < HELD; i++)
                values[i] = at[i][0];
            visit(values, turn);
            for_each([&](Real &entry, int i, int j) {
                entry = j + 1 < HELD ? at[i][(j + 1) % HELD] : values[i];
            });
        }
    }

    ON_DEVICE void clear() {
        for_each([](Real &entry, int, int) { entry = 0; });
    }
};

inline int64_t tile_side(real_type type) {
    return type == REAL_FLOAT ? tile<float>::SIDE : tile<double>::SIDE;
}

// A value for each of a thread's rows, or columns.
template <class Real>
struct held_values {
    quad<Real> quads[tile<Real>::QUADS];

    ON_DEVICE Real &operator[](int held) {
        return quads[held / QUAD].at[held % QUAD];
    }
    ON_DEVICE void load(const quad<Real> *line, int in_grid) {
#pragma unroll
        for (int q = 0; q < tile<Real>::QUADS; q++)
            quads[q] = line[q * GRID + in_grid];
    }
    ON_DEVICE void store(quad<Real> *line, int in_grid) const {
#pragma unroll
        for (int q = 0; q < tile<Real>::QUADS; q++)
            line[q * GRID + in_grid] = quads[q];
    }
};

// A value for each row and each column of a tile, in shared memory. The first threads look after a
// row each, and the next a column.
template <class Real>
struct edge_values {
    static constexpr int SIDE = tile<Real>::SIDE;
    quad<Real> lines[2][SIDE / QUAD];

    static ON_DEVICE bool has_row() {
        return thread_number() < SIDE;
    }
    static ON_DEVICE bool has_any() {
        return thread_number() < 2 * SIDE;
    }
    static ON_DEVICE int place() {
        return thread_number() % SIDE;
    }
    ON_DEVICE void put(Real value) {
        if (has_any())
            lines[thread_number() / SIDE][place() / QUAD].at[place() % QUAD] = value;
    }
    ON_DEVICE Real of_row(int row) const {
        return lines[0][row / QUAD].at[row % QUAD];
    }
    ON_DEVICE Real of_column(int column) const {
        return lines[1][column / QUAD].at[column % QUAD];
    }
    ON_DEVICE held_values<Real> of_rows() const {
        held_values<Real> values;
        values.load(lines[0], tile<Real>::grid_row());
        return values;
    }
    ON_DEVICE held_values<Real> of_columns() const {
        held_values<Real> values;
        values.load(lines[1], tile<Real>::grid_column());
        return values;
    }
};

// How a thread's quad goes into a stage, when its four values are steps of the sum for one line.
template <class Real>
struct along_steps {
    static constexpr int PER_LINE = tile<Real>::STAGE / QUAD;
    static constexpr bool STEPS = true;

    // In double, a line's quads would meet in one bank; so neighbours take different lines.
    static constexpr int APART = sizeof(Real) == sizeof(float) ? 1 : 16;

    static ON_DEVICE int line() {
        return thread_number() / (APART * PER_LINE) * APART + thread_number() % APART;
    }
    static ON_DEVICE int step() {
        return thread_number() / APART % PER_LINE * QUAD;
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
        return thread_number() % PER_STEP * QUAD;
    }
    static ON_DEVICE int step() {
        return thread_number() / PER_STEP;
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

template <class Term, class Real, class Grid>
ON_DEVICE void add_stage(tile<Real, Grid> &sums, const typename tile<Real, Grid>::stage &rows,
                         const typename tile<Real, Grid>::stage &columns) {
    using shape = tile<Real, Grid>;
#pragma unroll UNROLLED_STEPS
    for (int step = 0; step < shape::STAGE; step++) {
        held_values<Real> x;
        held_values<Real> y;
        x.load(rows[step], shape::grid_row());
        y.load(columns[step], shape::grid_column());
        sums.for_each([&](Real &sum, int i, int j) { sum += Term::term(x[i], y[j]); });
    }
}

// Adds `steps` steps to the sums. An operand has put(), and next(left), which fetches for the stage
// that has `left` steps to go, with zeros past them. All threads call this, and the staging is free
// again afterwards.
template <class Term, class Real, class Grid, class Rows, class Columns>
ON_DEVICE void accumulate(tile<Real, Grid> &sums, Rows rows, Columns columns, int steps,
                          typename tile<Real, Grid>::staging &staging) {
    using shape = tile<Real, Grid>;
    rows.put(staging.rows[0], rows.next(steps));
    columns.put(staging.columns[0], columns.next(steps));
    __syncthreads();
#pragma unroll 1
    for (int left = steps, current = 0; left > 0; left -= shape::STAGE, current ^= 1) {
        const quad<Real> next_rows = rows.next(left - shape::STAGE);
        const quad<Real> next_columns = columns.next(left - shape::STAGE);
        add_stage<Term>(sums, staging.rows[current], staging.columns[current]);
        rows.put(staging.rows[current ^ 1], next_rows);
        columns.put(staging.columns[current ^ 1], next_columns);
        __syncthreads();
    }
}

} // namespace gpu

#endif
