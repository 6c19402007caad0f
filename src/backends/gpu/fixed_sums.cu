#include "backends/gpu/fixed_sums.cuh"

namespace gpu {
namespace {

__global__ void convert_sums(fixed_sums sums, int shift) {
    if (global_thread() < sums.length)
        sums.converted[global_thread()] = sums.value(global_thread(), shift);
}

} // namespace

fixed_sums fixed_sums_start(operation &run, int64_t length, int exponent,
                            const int32_t *extra_exponents) {
    const int64_t count = 2 * length + 1;
    const fixed_sums sums{run.scratch<fixed_sums::word>(count), run.scratch<double>(length), length,
                          exponent, extra_exponents};
    run.zero(sums.words, count * int64_t{sizeof(fixed_sums::word)});
    return sums;
}

void fixed_sums_download(operation &run, const fixed_sums &sums, int shift, double *host) {
    run.launch(convert_sums, divide_up(sums.length, THREADS), sums, shift);
    run.download(host, sums.converted, sums.length * int64_t{sizeof(double)});
}

} // namespace gpu
