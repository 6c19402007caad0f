// Sums that many blocks add to in any order, with the same bits every time.
//
// Floating-point addition is not associative, but integer addition is. So each sum is a fixed-point
// number in two 64-bit words: the whole part, and 32 bits of fraction with room for the carries of
// 2^31 additions. Scaled so that its bound is 2^61, each term keeps 93 bits under that bound. So a
// sum is as good as one in double until it is 2^40 times smaller than its bound.
#ifndef PLSSVM_BACKENDS_GPU_FIXED_SUMS_CUH
#define PLSSVM_BACKENDS_GPU_FIXED_SUMS_CUH

#include "backends/gpu/gpu.cuh"

namespace gpu {

// An e with bound < 2^e.
inline int exponent_above(double bound) {
    int exponent = 0;
    frexp(bound, &exponent);
    return exponent;
}

// Sum i stays below 2^(exponent + extra_exponents[i]); the array may be null, for zeros.
struct fixed_sums {
    using word = unsigned long long;
    static constexpr int WHOLE_BITS = 61;
    static constexpr double FRACTION_UNIT = 0x1p-32;

    word *words; // the whole parts, the fractions, and a mark of a term out of range
    int64_t length;
    int exponent;
    const int32_t *extra_exponents;

    ON_DEVICE void add(int64_t index, double term) const {
        const double scaled =
            ldexp(term, WHOLE_BITS - exponent - (extra_exponents ? extra_exponents[index] : 0));
        if (!(fabs(scaled) < 0x1p63)) {
            atomicAdd(&words[2 * length], word{1});
            return;
        }
        const long long whole = llrint(scaled);
        const long long fraction = llrint((scaled - static_cast<double>(whole)) / FRACTION_UNIT);
        atomicAdd(&words[index], static_cast<word>(whole));
        if (fraction != 0)
            atomicAdd(&words[length + index], static_cast<word>(fraction));
    }

    // The sum times 2^shift; or NaN, if any term was out of range.
    ON_DEVICE double value(int64_t index, int shift) const {
        const auto whole = static_cast<double>(static_cast<long long>(words[index]));
        const auto fraction = static_cast<double>(static_cast<long long>(words[length + index]));
        const int scale =
            shift + exponent + (extra_exponents ? extra_exponents[index] : 0) - WHOLE_BITS;
        return words[2 * length] ? static_cast<double>(NAN)
                                 : ldexp(whole + fraction * FRACTION_UNIT, scale);
    }
};

// Zeroed, in scratch memory.
fixed_sums fixed_sums_start(operation &run, int64_t length, int exponent,
                            const int32_t *extra_exponents);

// Downloads the sums times 2^shift, which uses them up. It allocates nothing.
void fixed_sums_download(operation &run, const fixed_sums &sums, int shift, double *host);

} // namespace gpu

#endif
