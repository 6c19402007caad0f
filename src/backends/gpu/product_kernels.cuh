// The kernels of a product with a list of blocks: part of product.cu.
//
// A block of threads takes a task, and goes along its stream a tile at a time. Each tile is formed,
// or read from where it was stored, and then multiplied by all its terms while it is in registers.
#ifndef PLSSVM_BACKENDS_GPU_PRODUCT_KERNELS_CUH
#define PLSSVM_BACKENDS_GPU_PRODUCT_KERNELS_CUH

#include "backends/gpu/fixed_sums.cuh"
#include "backends/gpu/kernel_tile.cuh"

namespace gpu {

// A block with its active terms only.
struct live_block {
    product_block block;
    bool formed; // its stored tasks hold their entries
};

struct product_job {
    const task *tasks;
    span range; // of the tasks, for this launch
    tile_store stored;
    const live_block *blocks;
    const product_term *terms;
    const void *in;
    fixed_sums out;
};

// A term's inputs; and each thread's sums along its rows and columns, on their way to be added
// across the grid. In float, the padding puts the quads of eight neighbouring threads in different
// banks.
template <class Real>
struct term_workspace {
    static constexpr int ADJACENT = matrix_core::ADJACENT_COLUMNS;
    edge_values<Real> inputs;
    quad<Real> rows[GRID][tile<Real>::SIDE / QUAD + 8 / ADJACENT % 8];
    quad<Real> columns[GRID][tile<Real>::SIDE / QUAD + ADJACENT];
};

template <bool FOR_ROWS, class Real>
ON_DEVICE held_values<Real> multiply_held(tile<Real> &entries, held_values<Real> factors) {
    held_values<Real> sums{};
    entries.for_each([&](Real &entry, int i, int j) {
        sums[FOR_ROWS ? i : j] = fma(entry, factors[FOR_ROWS ? j : i], sums[FOR_ROWS ? i : j]);
    });
    return sums;
}

// Sums in float stay short, because a class's coefficients mostly share their sign. So the grid's
// sums for a row or a column are added in a few groups.
constexpr int GROUPS_ACROSS = GRID / 4;

template <class Real, int LENGTH>
ON_DEVICE void add_across(const quad<Real> (&lines)[GRID][LENGTH], int place,
                          Real (&groups)[GROUPS_ACROSS]) {
    const auto part = [&](int line) { return lines[line][place / QUAD].at[place % QUAD]; };
#pragma unroll
    for (int line = 0; line < GRID; line += 4)
        groups[line / 4] = (part(line) + part(line + 1)) + (part(line + 2) + part(line + 3));
}

// `first` is the tile's first column within the task's stream. A thread that looks after a row or a
// column fetches its input, and later delivers its sum.
template <class Real>
ON_DEVICE void multiply_terms(const product_job &job, const task &work, const product_block &block,
                              int64_t first, tile<Real> &entries, term_workspace<Real> &shared) {
    using shape = tile<Real>;
    using edge = edge_values<Real>;
    const bool is_row = edge::has_row();
    const bool inside =
        edge::has_any() && edge::place() < (is_row ? work.panel.count : work.stream.count - first);
    const int in_block = // a block has fewer than 2^31 rows and columns
        edge::place() + static_cast<int>(is_row ? work.panel.first - block.rows.first
                                                : work.stream.first - block.columns.first + first);
    const bool mirrored = work.mirrored;
    const product_term *term = job.terms + block.terms.first;
#pragma unroll 1
    for (int left = static_cast<int>(block.terms.count); left > 0; left--, term++) {
        const int64_t at = in_block + (is_row ? term->row_offset : term->column_offset);
        shared.inputs.put(inside && (mirrored || !is_row) ? static_cast<const Real *>(job.in)[at]
                                                          : 0);
        __syncthreads();
        multiply_held<true>(entries, shared.inputs.of_columns())
            .store(shared.rows[shape::grid_column()], shape::grid_row());
        if (mirrored)
            multiply_held<false>(entries, shared.inputs.of_rows())
                .store(shared.columns[shape::grid_row()], shape::grid_column());
        __syncthreads();
        if (inside && (mirrored || is_row)) {
            Real groups[GROUPS_ACROSS];
            is_row ? add_across(shared.rows, edge::place(), groups)
                   : add_across(shared.columns, edge::place(), groups);
            job.out.add(at, groups);
        }
    }
}

// Moves a tile to or from its stored place, where neighbouring threads' quads are neighbours.
template <bool STORING, class Real>
ON_DEVICE void move_tile(const product_job &job, const task &work, int64_t first,
                         tile<Real> &entries) {
    using shape = tile<Real>;
    auto *quads = reinterpret_cast<quad<Real> *>(static_cast<Real *>(job.stored.tiles) +
                                                 work.stored_at + first * shape::SIDE) +
                  threadIdx.x;
#pragma unroll
    for (int q = 0; q < shape::HELD * shape::QUADS; q++) {
        quad<Real> values{};
        if (!STORING)
            values = quads[int64_t{q} * THREADS];
#pragma unroll
        for (int j = 0; j < QUAD; j++) {
            Real &entry = entries.at[q / shape::QUADS][q % shape::QUADS * QUAD + j];
            STORING ? values.at[j] = entry : entry = values.at[j];
        }
        if (STORING)
            quads[int64_t{q} * THREADS] = values;
    }
}

// For the stored tasks that are formed.
template <class Real>
__global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS) multiply_stored(product_job job) {
    __shared__ term_workspace<Real> shared;
    const task &work = job.tasks[job.range.first + blockIdx.x];
    const live_block &live = job.blocks[work.block];
    if (!live.formed || live.block.terms.count == 0)
        return;
    for (int64_t first = 0; first < work.stream.count; first += tile<Real>::SIDE) {
        tile<Real> entries;
        move_tile<false>(job, work, first, entries);
        multiply_terms(job, work, live.block, first, entries, shared);
    }
}

// For all the other tasks.
template <class Sums>
__global__ void __launch_bounds__(THREADS, Sums::BLOCKS)
    form_and_multiply(kernel_inputs in, product_job job) {
    using Real = typename Sums::real;
    __shared__ tile_workspace<Sums, term_workspace<Real>> shared;
    for_block_tasks<Sums>(job.range.count, [&](int64_t number) {
        const int64_t index = job.range.first + number;
        const task &work = job.tasks[index];
        const live_block &live = job.blocks[work.block];
        const bool kept = index < job.stored.tasks;
        if (live.block.terms.count == 0 || (kept && live.formed))
            return;
        const row_set rows{nullptr, work.panel.first, work.panel.count};
        Sums::hold(in, rows);
        for (int64_t first = 0; first < work.stream.count; first += tile<Real>::SIDE) {
            const row_set columns{nullptr, work.stream.first + first, work.stream.count - first};
            tile<Real> entries;
            form_tile<Sums>(in, rows, columns, work.diagonal, shared, entries);
            if (kept)
                move_tile<true>(job, work, first, entries);
            multiply_terms(job, work, live.block, first, entries, shared.after.rest);
            __syncthreads();
        }
        Sums::drop(in, rows);
    });
}

} // namespace gpu

#endif
