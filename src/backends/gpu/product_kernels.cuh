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

// Each thread's sums along its own rows and columns, on their way to be added across the grid.
template <class Real>
struct partial_sums {
    typename tile<Real>::line rows[GRID];
    typename tile<Real>::line columns[GRID];
};

// Leaves in `line` the thread's sums for its own rows, or its own columns. `in` starts at the
// tile's corner, and has `count` values.
template <bool FOR_ROWS, class Real>
ON_DEVICE void multiply_own(tile<Real> &entries, const Real *in, int64_t count,
                            typename tile<Real>::line &line) {
    using shape = tile<Real>;
    Real factors[shape::OWN];
#pragma unroll
    for (int i = 0; i < shape::OWN; i++) {
        const int place = FOR_ROWS ? shape::column(i) : shape::row(i);
        factors[i] = place < count ? in[place] : 0;
    }
    quad<Real> sums[shape::QUADS] = {};
    entries.for_each([&](Real &entry, int i, int j) {
        const int own = FOR_ROWS ? i : j;
        sums[own / QUAD].at[own % QUAD] += entry * factors[FOR_ROWS ? j : i];
    });
#pragma unroll
    for (int q = 0; q < shape::QUADS; q++)
        line[q * GRID + (FOR_ROWS ? shape::grid_row() : shape::grid_column())] = sums[q];
}

// `first` is the tile's first column within the task's stream.
template <class Real>
ON_DEVICE void multiply_terms(const product_job &job, const task &work, const product_block &block,
                              int64_t first, tile<Real> &entries, partial_sums<Real> &partial) {
    using shape = tile<Real>;
    const auto *in = static_cast<const Real *>(job.in);
    const int64_t column_count = work.stream.count - first;
    for (int64_t index = 0; index < block.terms.count; index++) {
        const product_term &term = job.terms[block.terms.first + index];
        const int64_t rows_at = term.row_offset + work.panel.first - block.rows.first;
        const int64_t columns_at =
            term.column_offset + work.stream.first - block.columns.first + first;
        multiply_own<true>(entries, in + columns_at, column_count,
                           partial.rows[shape::grid_column()]);
        if (work.mirrored)
            multiply_own<false>(entries, in + rows_at, work.panel.count,
                                partial.columns[shape::grid_row()]);
        __syncthreads();

        // The first SIDE threads finish a row each, and the next SIDE a column.
        const int side = static_cast<int>(threadIdx.x) / shape::SIDE;
        const int place = static_cast<int>(threadIdx.x) % shape::SIDE;
        if (side == 0 ? place < work.panel.count
                      : side == 1 && work.mirrored && place < column_count) {
            const auto &lines = side == 0 ? partial.rows : partial.columns;
            double total = 0;
#pragma unroll
            for (int other = 0; other < GRID; other++)
                total += lines[other][place / QUAD].at[place % QUAD];
            job.out.add((side == 0 ? rows_at : columns_at) + place, total);
        }
        __syncthreads();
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
    for (int q = 0; q < shape::OWN * shape::QUADS; q++) {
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
__global__ void __launch_bounds__(THREADS, 2) multiply_stored(product_job job) {
    __shared__ partial_sums<Real> partial;
    const task &work = job.tasks[job.range.first + blockIdx.x];
    const live_block &live = job.blocks[work.block];
    if (!live.formed || live.block.terms.count == 0)
        return;
    for (int64_t first = 0; first < work.stream.count; first += tile<Real>::SIDE) {
        tile<Real> entries;
        move_tile<false>(job, work, first, entries);
        multiply_terms(job, work, live.block, first, entries, partial);
    }
}

// For all the other tasks.
template <class Sums>
__global__ void __launch_bounds__(THREADS, 1) form_and_multiply(kernel_inputs in, product_job job) {
    using Real = typename Sums::real;
    __shared__ union {
        typename tile<Real>::staging staging;
        partial_sums<Real> partial;
    } shared;
    for (int64_t index = job.range.first + blockIdx.x; index < job.range.first + job.range.count;
         index += gridDim.x) {
        const task &work = job.tasks[index];
        const live_block &live = job.blocks[work.block];
        const bool kept = index < job.stored.tasks;
        if (live.block.terms.count == 0 || (kept && live.formed))
            continue;
        const row_set rows{nullptr, work.panel.first, work.panel.count};
        Sums::hold(in, rows);
        for (int64_t first = 0; first < work.stream.count; first += tile<Real>::SIDE) {
            const row_set columns{nullptr, work.stream.first + first, work.stream.count - first};
            tile<Real> entries;
            form_tile<Sums>(in, rows, columns, work.diagonal, shared.staging, entries);
            if (kept)
                move_tile<true>(job, work, first, entries);
            multiply_terms(job, work, live.block, first, entries, shared.partial);
        }
        Sums::drop(in, rows);
    }
}

} // namespace gpu

#endif
