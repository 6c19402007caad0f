// Tiles of kernel values, from dense or sparse rows.
//
// A block of threads holds one panel of K's rows, and forms tiles of it against range after range
// of K's columns. All threads make each call together.
#ifndef PLSSVM_BACKENDS_GPU_KERNEL_TILE_CUH
#define PLSSVM_BACKENDS_GPU_KERNEL_TILE_CUH

#include "backends/gpu/tile.cuh"

#include "backends/sparse_distance.h"

namespace gpu {

// Up to a tile's worth of rows: a range of a list, or without one, of the rows themselves. Past
// the end the last row repeats, so that every entry of a tile is finite.
struct row_set {
    const int64_t *list;
    int64_t first;
    int64_t count;

    ON_DEVICE int64_t id(int place) const {
        const int64_t at = first + at_most(place, count - 1);
        return list ? list[at] : at;
    }
};

// Each block's own memory for a sparse panel.
struct sparse_panels {
    int32_t *lines; // by feature: its line of `values`, from 1; 0 if the panel lacks it
    void *values;   // a line holds one feature of all the panel's rows
    int64_t most_lines;
};

struct kernel_inputs {
    kernel_function kernel;
    device_rows left;
    device_rows right;
    sparse_panels panels;
};

template <class Real>
struct dense_operand : along_steps<Real> {
    const Real *row;
    int64_t stride;

    ON_DEVICE dense_operand(const device_rows &rows, const row_set &set)
        : row(static_cast<const Real *>(rows.values) + set.id(this->line()) * rows.stride),
          stride(rows.stride) {
    }
    ON_DEVICE quad<Real> fetch(int64_t first) const {
        const int64_t feature = first + this->step();
        return feature < stride ? *reinterpret_cast<const quad<Real> *>(row + feature)
                                : quad<Real>{};
    }
};

// The three ways to sum over the features. Each has hold(), sum() and drop().
struct needs_no_panel {
    static ON_DEVICE void hold(const kernel_inputs & /*in*/, const row_set & /*rows*/) {
    }
    static ON_DEVICE void drop(const kernel_inputs & /*in*/, const row_set & /*rows*/) {
    }
};

template <class Real, class Term>
struct dense_sums : needs_no_panel {
    using real = Real;

    static ON_DEVICE void sum(const kernel_inputs &in, const row_set &rows, const row_set &columns,
                              typename tile<Real>::staging &staging, tile<Real> &sums) {
        accumulate<Term>(sums, dense_operand<Real>(in.left, rows),
                         dense_operand<Real>(in.right, columns), 0, in.left.features, staging);
    }
};

struct sparse_distances : needs_no_panel {
    using real = double;

    static ON_DEVICE void sum(const kernel_inputs &in, const row_set &rows, const row_set &columns,
                              tile<double>::staging & /*staging*/, tile<double> &sums) {
        sums.for_each([&](double &sum, int i, int j) {
            sum = sparse_distance(&in.left, rows.id(tile<double>::row(i)), &in.right,
                                  columns.id(tile<double>::column(j)));
        });
    }
};

// The panel's rows are scattered into dense lines, and the columns' non-zeros stream against them.
// Which feature gets which line is a race, but no sum depends on it.
template <class Real>
struct sparse_sums {
    using real = Real;
    using shape = tile<Real>;

    static ON_DEVICE int32_t *lines(const kernel_inputs &in) {
        return in.panels.lines + blockIdx.x * in.left.features;
    }
    static ON_DEVICE Real *line(const kernel_inputs &in, int64_t number) {
        return static_cast<Real *>(in.panels.values) +
               (blockIdx.x * in.panels.most_lines + number - 1) * shape::SIDE;
    }

    // Shares the panel's non-zeros among the threads: visit(place in the panel, entry).
    template <class Visit>
    static ON_DEVICE void for_each_entry(const kernel_inputs &in, const row_set &rows,
                                         Visit visit) {
        constexpr int PER_ROW = THREADS / shape::SIDE;
        const int place = static_cast<int>(threadIdx.x) / PER_ROW;
        const int64_t id = rows.id(place);
        for (int64_t entry = in.left.starts[id] + threadIdx.x % PER_ROW;
             entry < in.left.starts[id + 1]; entry += PER_ROW)
            visit(place, entry);
        __syncthreads();
    }

    static ON_DEVICE void hold(const kernel_inputs &in, const row_set &rows) {
        __shared__ int used;
        if (threadIdx.x == 0)
            used = 0;
        __syncthreads();
        int *counter = &used;
        for_each_entry(in, rows, [&](int, int64_t entry) {
            int32_t *number = &lines(in)[in.left.indices[entry]];
            if (atomicCAS(number, 0, -1) == 0)
                atomicExch(number, atomicAdd(counter, 1) + 1);
        });
        for (int64_t i = threadIdx.x; i < int64_t{used} * shape::SIDE; i += THREADS)
            line(in, 1)[i] = 0;
        __syncthreads();
        for_each_entry(in, rows, [&](int place, int64_t entry) {
            line(in, lines(in)[in.left.indices[entry]])[place] =
                static_cast<const Real *>(in.left.values)[entry];
        });
    }

    static ON_DEVICE void drop(const kernel_inputs &in, const row_set &rows) {
        __syncthreads();
        for_each_entry(in, rows, [&](int, int64_t entry) {
            atomicExch(&lines(in)[in.left.indices[entry]], 0);
        });
    }

    static ON_DEVICE void sum(const kernel_inputs &in, const row_set & /*rows*/,
                              const row_set &columns, typename shape::staging & /*staging*/,
                              shape &sums) {
#pragma unroll
        for (int j = 0; j < shape::OWN; j++) {
            const int64_t id = columns.id(shape::column(j));
            const int64_t end = in.right.starts[id + 1];
            for (int64_t entry = in.right.starts[id]; entry < end; entry++) {
                const int32_t number = lines(in)[in.right.indices[entry]];
                if (number == 0)
                    continue;
                const Real value = static_cast<const Real *>(in.right.values)[entry];
#pragma unroll
                for (int q = 0; q < shape::QUADS; q++) {
                    const quad<Real> x = reinterpret_cast<const quad<Real> *>(
                        line(in, number))[q * GRID + shape::grid_row()];
#pragma unroll
                    for (int i = 0; i < QUAD; i++)
                        sums.at[q * QUAD + i][j] += x.at[i] * value;
                }
            }
        }
    }
};

template <class Real>
ON_DEVICE Real power(Real base, int32_t degree) {
    Real result = degree & 1 ? base : 1;
    for (degree >>= 1; degree > 0; degree >>= 1) {
        base *= base;
        if (degree & 1)
            result *= base;
    }
    return result;
}

// 2^min(x, 0)
ON_DEVICE float exp2_negative(float x) {
    return exp2f(fminf(x, 0));
}

ON_DEVICE double exp2_negative(double x) {
    return exp2(fmin(x, 0.0));
}

// Forms a tile of the held panel. `diagonal` says that its columns are its rows.
template <class Sums, class Real = typename Sums::real>
ON_DEVICE void form_tile(const kernel_inputs &in, const row_set &rows, const row_set &columns,
                         bool diagonal, typename tile<Real>::staging &staging,
                         tile<Real> &entries) {
    using shape = tile<Real>;
    entries.clear();
    Sums::sum(in, rows, columns, staging, entries);
    if (in.kernel.form == KERNEL_POWER) {
        const auto shift = static_cast<Real>(in.kernel.shift);
        entries.for_each(
            [&](Real &entry, int, int) { entry = power(entry + shift, in.kernel.degree); });
        return;
    }
    Real row_offsets[shape::OWN];
    Real column_offsets[shape::OWN];
#pragma unroll
    for (int i = 0; i < shape::OWN; i++) {
        row_offsets[i] = static_cast<const Real *>(in.left.offsets)[rows.id(shape::row(i))];
        column_offsets[i] =
            static_cast<const Real *>(in.right.offsets)[columns.id(shape::column(i))];
    }
    const auto scale = static_cast<Real>(in.kernel.form == KERNEL_EXP2_DOT ? 1 : -in.kernel.scale);
    const bool on_diagonal = diagonal && shape::grid_row() == shape::grid_column();
    entries.for_each([&](Real &entry, int i, int j) {
        entry = i == j && on_diagonal
                    ? 1
                    : exp2_negative(scale * entry + (row_offsets[i] + column_offsets[j]));
    });
}

// Calls `function` with a value of the type that sums these rows for this kernel.
template <class Function>
void with_sums(const kernel_function &kernel, const device_rows &rows, Function function) {
    if (kernel.form == KERNEL_EXP2_DISTANCE)
        return rows.sparse ? function(sparse_distances{})
                           : function(dense_sums<double, squared_gap_of>{});
    with_type(rows.type, [&](auto real) {
        using Real = decltype(real);
        rows.sparse ? function(sparse_sums<Real>{}) : function(dense_sums<Real, product_of>{});
    });
}

inline int64_t tile_side(real_type type) {
    return type == REAL_FLOAT ? tile<float>::SIDE : tile<double>::SIDE;
}

// Gives sparse rows their panels, in scratch memory. Returns how many blocks may share `tasks`
// tasks: each takes every so-manyth.
inline int64_t provide_panels(operation &run, kernel_inputs &in, int64_t tasks) {
    constexpr int BLOCKS_PER_PROCESSOR = 2;
    constexpr int SHARE_OF_MEMORY = 32;
    if (!in.left.sparse || in.kernel.form == KERNEL_EXP2_DISTANCE)
        return tasks;
    const int64_t side = tile_side(in.left.type);
    in.panels.most_lines = panel_features(&in.left, side);
    const int64_t value_bytes = in.panels.most_lines * side * in.left.type;
    const int64_t line_bytes = in.left.features * int64_t{sizeof(int32_t)};
    const int64_t fitting =
        run.card->total_bytes / SHARE_OF_MEMORY / larger(value_bytes + line_bytes, 1);
    const int64_t blocks = larger(
        smaller(smaller(tasks, fitting), int64_t{BLOCKS_PER_PROCESSOR} * run.card->processors), 1);
    in.panels.values = run.scratch<char>(blocks * value_bytes);
    in.panels.lines = run.scratch<int32_t>(blocks * in.left.features);
    run.zero(in.panels.lines, blocks * line_bytes);
    return blocks;
}

} // namespace gpu

#endif
