// Rewrites dense float rows, in place, as the halves that the matrix units multiply.
#include "backends/gpu/unit_sums.cuh"

namespace gpu {
namespace {

// Eight floats become a packet of high halves and one of low halves.
constexpr int RUN = 8;
static_assert(ROW_ALIGNMENT % RUN == 0);

template <class Unit>
__global__ void split_runs(device_rows rows) {
    const int64_t per_row = rows.stride / RUN;
    const int64_t threads = int64_t{gridDim.x} * THREADS;
    for (int64_t at = global_thread(); at < rows.count * per_row; at += threads) {
        const float factor = 1 / half_unit(static_cast<const float *>(rows.offsets)[at / per_row]);
        packet *run = static_cast<packet *>(rows.values) + 2 * at;
        const packet given[] = {run[0], run[1]};
        packet high;
        packet low;
#pragma unroll
        for (int64_t word = 0; word < 4; word++) {
            const float first = factor * __uint_as_float(given[word / 2].words[word % 2 * 2]);
            const float second = factor * __uint_as_float(given[word / 2].words[word % 2 * 2 + 1]);
            high.words[word] = Unit::pack_halves(first, second);
            low.words[word] = Unit::pack_halves(first - Unit::round_to_half(first),
                                                second - Unit::round_to_half(second));
        }
        run[0] = high;
        run[1] = low;
    }
}

template <class Unit>
void split(operation &run, const device_rows &rows) {
    if constexpr (Unit::BUILT)
        run.launch(
            split_runs<Unit>,
            smaller(divide_up(rows.count * rows.stride / RUN, THREADS), run.card->most_blocks),
            rows);
}

} // namespace

plssvm_status adopt_rows(device *base, const kernel_function *kernel, device_rows *rows) {
    operation run(base);
    rows->rewritten = run.card->float_on_units && rows->type == REAL_FLOAT && !rows->sparse &&
                      sums_products(kernel);
    if (rows->rewritten)
        split<matrix_unit>(run, *rows);
    return run.finish();
}

} // namespace gpu
