// A block of kernel values, written out as a matrix.
#include "backends/gpu/kernel_tile.cuh"

namespace gpu {
namespace {

struct block_job {
    const int64_t *row_list;
    const int64_t *column_list;
    bool square;
    matrix out;
    int64_t strips;     // of rows
    int64_t task_width; // in columns
    int64_t tasks;
};

template <class Sums>
__global__ void __launch_bounds__(THREADS, 1) form_block(kernel_inputs in, block_job job) {
    using Real = typename Sums::real;
    using shape = tile<Real>;
    __shared__ typename shape::staging staging;
    for (int64_t index = blockIdx.x; index < job.tasks; index += gridDim.x) {
        const int64_t first_row = index % job.strips * shape::SIDE;
        const row_set rows{job.row_list, first_row, job.out.rows - first_row};
        const int64_t begin = index / job.strips * job.task_width;
        const int64_t end = at_most(begin + job.task_width, job.out.columns);
        Sums::hold(in, rows);
        for (int64_t first = begin; first < end; first += shape::SIDE) {
            const row_set columns{job.column_list, first, end - first};
            shape entries;
            form_tile<Sums>(in, rows, columns, job.square && first == first_row, staging, entries);
            Real *corner = static_cast<Real *>(job.out.data) + first_row + first * job.out.stride;
            entries.for_each([&](Real &entry, int i, int j) {
                if (shape::row(i) < rows.count && shape::column(j) < columns.count)
                    corner[shape::row(i) + shape::column(j) * job.out.stride] = entry;
            });
        }
        Sums::drop(in, rows);
    }
}

} // namespace

plssvm_status kernel_block(device *base, const kernel_function *kernel, const device_rows *rows,
                           const int64_t *row_list, const int64_t *column_list, const matrix *out) {
    constexpr int TILES_PER_SPARSE_PANEL = 4; // to repay scattering it
    operation run(base);
    const int64_t side = tile_side(rows->type);
    block_job job{};
    job.square = !column_list;
    job.row_list = run.send(row_list, out->rows);
    job.column_list = job.square ? job.row_list : run.send(column_list, out->columns);
    job.out = *out;
    job.strips = divide_up(out->rows, side);
    job.task_width = rows->sparse ? TILES_PER_SPARSE_PANEL * side : side;
    job.tasks = job.strips * divide_up(out->columns, job.task_width);

    kernel_inputs in{*kernel, *rows, *rows, {}};
    const int64_t blocks = provide_panels(run, in, job.tasks);
    with_sums(*kernel, *rows,
              [&](auto sums) { run.launch(form_block<decltype(sums)>, blocks, in, job); });
    return run.finish();
}

} // namespace gpu
