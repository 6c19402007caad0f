// What every way of summing a tile of a matrix product is given, and the portable way.
//
// A way has the types `real`, `shape` and `staging`, and:
//
//   row(held), column(held)   where in the tile a thread's entries are
//   add(sums, rows, columns, steps, staging)   adds that many steps to the sums. All threads call
//                             it, and the staging is free again afterwards.
#ifndef PLSSVM_BACKENDS_GPU_PRODUCT_TILES_CUH
#define PLSSVM_BACKENDS_GPU_PRODUCT_TILES_CUH

#include "backends/gpu/tile.cuh"

namespace gpu {

// One side of a product: a matrix seen as lines, each a vector of steps, from a tile's first line
// and first step on. `Stored` may be narrower than the tile's type.
template <class Real, class Stored>
struct tile_lines {
    const Stored *corner;
    int64_t stride;
    int count;             // of the lines that are inside the matrix, at most a tile's
    bool steps_contiguous; // the lines are the matrix's columns
    const Real *weights;   // by step, or null

    ON_DEVICE tile_lines(const matrix &a, bool columns_are_lines, int64_t first_line,
                         int64_t first_step, const Real *by_step)
        : corner(static_cast<const Stored *>(a.data) + (columns_are_lines
                                                            ? first_step + first_line * a.stride
                                                            : first_line + first_step * a.stride)),
          stride(a.stride),
          count(static_cast<int>(
              at_most((columns_are_lines ? a.columns : a.rows) - first_line, tile<Real>::SIDE))),
          steps_contiguous(columns_are_lines), weights(by_step ? by_step + first_step : nullptr) {
    }
};

// The first `inside` values of a quad, and zeros for the rest. It takes one wide load, unless the
// quad crosses an edge or is not aligned.
template <class Stored>
ON_DEVICE quad<Stored> load_quad(const Stored *from, int inside) {
    if (inside >= QUAD && reinterpret_cast<uintptr_t>(from) % alignof(quad<Stored>) == 0)
        return *reinterpret_cast<const quad<Stored> *>(from);
    quad<Stored> values;
#pragma unroll
    for (int i = 0; i < QUAD; i++)
        values.at[i] = i < inside ? from[i] : 0;
    return values;
}

// A thread's quads of one side, for accumulate(). `Layout` says which way they are contiguous.
template <class Real, class Stored, class Layout>
struct matrix_operand : Layout {
    const Stored *from;
    int64_t advance; // from one stage to the next
    int lines;       // of this thread's quad that are inside the matrix, or more
    const Real *weights;

    ON_DEVICE explicit matrix_operand(const tile_lines<Real, Stored> &side)
        : from(side.corner + (Layout::STEPS ? Layout::step() + Layout::line() * side.stride
                                            : Layout::line() + Layout::step() * side.stride)),
          advance(tile<Real>::STAGE * (Layout::STEPS ? 1 : side.stride)),
          lines(side.count - Layout::line()),
          weights(side.weights ? side.weights + Layout::step() : nullptr) {
    }

    ON_DEVICE quad<Real> next(int left) {
        const int steps = left - Layout::step();
        const quad<Stored> stored =
            load_quad(from, Layout::STEPS ? (lines > 0 ? steps : 0) : (steps > 0 ? lines : 0));
        quad<Real> values;
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            const int step = Layout::STEPS ? i : 0;
            values.at[i] = stored.at[i];
            if (weights && step < steps)
                values.at[i] *= weights[step];
        }
        from += advance;
        weights += weights ? tile<Real>::STAGE : 0;
        return values;
    }
};

template <class Real, class RowLayout, class ColumnLayout>
struct portable_product {
    using real = Real;
    // No matrix core has a say here. Any 32 neighbouring threads cover 8 by 4 of the grid, and so
    // read few different quads.
    using shape = tile<Real, thread_grid<4>>;
    using staging = typename shape::staging;

    static ON_DEVICE int row(int held) {
        return shape::row(held);
    }
    static ON_DEVICE int column(int held) {
        return shape::column(held);
    }

    template <class Stored>
    static ON_DEVICE void add(shape &sums, const tile_lines<Real, Stored> &rows,
                              const tile_lines<Real, Stored> &columns, int steps, staging &stages) {
        accumulate<product_of>(sums, matrix_operand<Real, Stored, RowLayout>(rows),
                               matrix_operand<Real, Stored, ColumnLayout>(columns), steps, stages);
    }
};

} // namespace gpu

#endif
