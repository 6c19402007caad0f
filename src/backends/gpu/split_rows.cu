// Rewrites dense float rows, in place, as the halves that the matrix cores multiply.
#include "backends/gpu/matrix_core_sums.cuh"

namespace gpu {
namespace {

// A thread takes one run.
static_assert(ROW_ALIGNMENT % SPLIT_RUN == 0);

template <class Core>
ON_DEVICE void split_in_place(packet *run, float factor) {
    const packet given[] = {run[0], run[1]};
    packet split[2];
    split_run<Core>([&](int i) { return factor * __uint_as_float(given[i / 4].words[i % 4]); },
                    split);
    run[0] = split[0];
    run[1] = split[1];
}

__global__ void split_runs(device_rows rows) {
    const int64_t per_row = rows.stride / SPLIT_RUN;
    const int64_t threads = int64_t{gridDim.x} * THREADS;
    for (int64_t at = global_thread(); at < rows.count * per_row; at += threads) {
        const float factor = 1 / half_scale(static_cast<const float *>(rows.offsets)[at / per_row]);
        with_core_for<float>([&](auto core) {
            split_in_place<decltype(core)>(static_cast<packet *>(rows.values) + 2 * at, factor);
        });
    }
}

} // namespace

plssvm_status adopt_rows(device *base, const kernel_function *kernel, device_rows *rows) {
    operation run(base);
    rows->rewritten = run.card->float_on_matrix_cores && rows->type == REAL_FLOAT &&
                      !rows->sparse && sums_products(kernel);
    if (rows->rewritten)
        run.launch(split_runs,
                   smaller(divide_up(rows->count * rows->stride / SPLIT_RUN, THREADS),
                           run.card->most_blocks),
                   *rows);
    return run.finish();
}

} // namespace gpu
