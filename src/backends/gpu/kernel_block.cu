// A block of kernel values, written out as a matrix.
#include "backends/gpu/kernel_tile.cuh"

namespace gpu {
namespace {

struct block_job {
    const int64_t *row_list;
    const int64_t *column_list;
    bool square;
    matrix out;
    int64_t strips; // of rows
    int64_t tasks;
};

template <class Real>
ON_DEVICE void write_tile(const tile<Real> &entries, int rows, int columns, int64_t stride,
                          Real *corner) {
    using shape = tile<Real>;
#pragma unroll
    for (int j = 0; j < shape::HELD; j++) {
        if (shape::column(j) >= columns)
            return;
        Real *column = corner + shape::column(j) * stride + shape::row(0);
#pragma unroll
        for (int i = 0; i < shape::HELD; i++)
            if (shape::row(i) < rows)
                column[shape::place(i, 0)] = entries.at[i][j];
    }
}

// A task has several tiles if they must repay scattering a panel.
template <class Sums>
constexpr int TASK_TILES = Sums::HAS_PANEL ? 4 : 1;

template <class Sums>
__global__ void __launch_bounds__(THREADS, 1) form_block(kernel_inputs in, block_job job) {
    using Real = typename Sums::real;
    using shape = tile<Real>;
    __shared__ tile_workspace<Sums, char> shared;
    for_block_tasks<Sums>(job.tasks, [&](int64_t number) {
        const int64_t first_row = number % job.strips * shape::SIDE;
        const row_set rows(job.row_list, first_row, job.out.rows - first_row);
        int64_t first = number / job.strips * TASK_TILES<Sums> * shape::SIDE;
        Sums::hold(in, rows);
#pragma unroll 1
        for (int done = 0; done < TASK_TILES<Sums> && first < job.out.columns;
             done++, first += shape::SIDE) {
            const row_set columns(job.column_list, first, job.out.columns - first);
            shape entries;
            form_tile<Sums>(in, rows, columns, job.square && first == first_row, shared, entries);
            __syncthreads();
            write_tile(entries, rows.count, columns.count, job.out.stride,
                       static_cast<Real *>(job.out.data) + first_row + first * job.out.stride);
        }
        Sums::drop(in, rows);
    });
}

} // namespace

plssvm_status kernel_block(device *base, const kernel_function *kernel, const device_rows *rows,
                           const int64_t *row_list, const int64_t *column_list, const matrix *out) {
    operation run(base);
    const int64_t side = tile_side(rows->type);
    block_job job{};
    job.square = !column_list;
    run.reserve(operation::room_for<int64_t>(out->rows) +
                operation::room_for<int64_t>(job.square ? 0 : out->columns));
    job.row_list = run.send(row_list, out->rows);
    job.column_list = job.square ? job.row_list : run.send(column_list, out->columns);
    job.out = *out;
    job.strips = divide_up(out->rows, side);
    kernel_inputs in{*kernel, *rows, *rows, {}};
    with_sums(*run.card, *kernel, *rows, [&](auto sums) {
        using Sums = decltype(sums);
        job.tasks = job.strips * divide_up(out->columns, TASK_TILES<Sums> * side);
        const int64_t blocks = provide_panels(run, in, true, job.tasks);
        run.launch(form_block<Sums>, blocks, in, job);
    });
    return run.finish();
}

} // namespace gpu
