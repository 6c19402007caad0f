// How floats, once scaled into half's range, become the high and low halves that matrix cores take.
#ifndef PLSSVM_BACKENDS_GPU_HALVES_CUH
#define PLSSVM_BACKENDS_GPU_HALVES_CUH

#include "backends/gpu/fragments.cuh"

namespace gpu {

// The low halves of a row's small features are subnormal. For a core that would lose them, all low
// halves are stored this many times larger. A low half is at most 2^-11 of its value, so it fits.
template <class Core>
constexpr float LOW_FACTOR = Core::FLUSHES_SUBNORMALS ? 2048 : 1;

// So many floats make two packets of halves.
constexpr int SPLIT_RUN = 8;

// What the instruction would take for zero is left to the low half.
template <class Core>
ON_DEVICE float high_half(float value) {
    constexpr float LEAST_NORMAL = 0x1p-14F;
    return Core::FLUSHES_SUBNORMALS && fabsf(value) < LEAST_NORMAL ? 0 : Core::round_to_half(value);
}

// Splits value_at(i) for each i of a run, in the order that the core reads.
template <class Core, class Values>
ON_DEVICE void split_run(Values value_at, packet (&split)[2]) {
    constexpr int TOGETHER = Core::HALVES_TOGETHER / 2; // words
#pragma unroll
    for (int word = 0; word < SPLIT_RUN / 2; word++) {
        float high[2];
        float low[2];
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const float value = value_at(2 * word + i);
            high[i] = high_half<Core>(value);
            low[i] = (value - high[i]) * LOW_FACTOR<Core>;
        }
        const int high_at = word / TOGETHER * 2 * TOGETHER + word % TOGETHER;
        const int low_at = high_at + TOGETHER;
        split[high_at / 4].words[high_at % 4] = Core::pack_halves(high[0], high[1]);
        split[low_at / 4].words[low_at % 4] = Core::pack_halves(low[0], low[1]);
    }
}

} // namespace gpu

#endif
