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

// A float as digits * 2^exponent.
struct float_digits {
    int digits; // with the sign; fewer than 24 of them if the float is subnormal
    int exponent;
    bool is_finite;

    ON_DEVICE explicit float_digits(float value) {
        const unsigned bits = __float_as_uint(value);
        const int field = static_cast<int>(bits >> 23 & 0xff); // 0 for a subnormal
        const int magnitude = static_cast<int>(bits & 0x7fffff) | (field ? 1 << 23 : 0);
        digits = bits >> 31 ? -magnitude : magnitude;
        exponent = (field ? field : 1) - 127 - 23;
        is_finite = field != 0xff;
    }

    // Whether its magnitude is under 2^power.
    ON_DEVICE bool is_below(int power) const {
        const int room = power - exponent;
        const int magnitude = digits < 0 ? -digits : digits;
        return is_finite && (room >= 24 || magnitude >> (room > 0 ? room : 0) == 0);
    }
};

// Sum i stays below 2^(exponent + extra_exponents[i]); the array may be null, for zeros.
struct fixed_sums {
    using word = unsigned long long;
    static constexpr int WHOLE_BITS = 61;
    static constexpr int FRACTION_BITS = 32;
    static constexpr double FRACTION_UNIT = 1.0 / (1LL << FRACTION_BITS);

    word *words;       // the whole parts, the fractions, and a mark of a term out of range
    double *converted; // room for the results
    int64_t length;
    int exponent;
    const int32_t *extra_exponents;

    // The power of two that a sum's terms are multiplied by.
    ON_DEVICE int scaling(int64_t index) const {
        return WHOLE_BITS - exponent - (extra_exponents ? extra_exponents[index] : 0);
    }

    ON_DEVICE void mark_out_of_range() const {
        atomicAdd(&words[2 * length], word{1});
    }

    ON_DEVICE void add_words(int64_t index, word whole, long long fraction) const {
        atomicAdd(&words[index], whole);
        if (fraction != 0)
            atomicAdd(&words[length + index], static_cast<word>(fraction));
    }

    ON_DEVICE void add(int64_t index, double term) const {
        const double scaled = ldexp(term, scaling(index));
        if (!(fabs(scaled) < 0x1p63))
            return mark_out_of_range();
        const long long whole = llrint(scaled);
        add_words(index, static_cast<word>(whole),
                  llrint((scaled - static_cast<double>(whole)) / FRACTION_UNIT));
    }

    template <int COUNT>
    ON_DEVICE void add(int64_t index, const double (&terms)[COUNT]) const {
        double total = 0;
#pragma unroll
        for (const double term : terms)
            total += term;
        add(index, total);
    }

    // A few floats are added with integer arithmetic alone: graphics cards are slow in
    // double, and in converting to 64 bits. Each float is rounded only to the fraction's last bit.
    template <int COUNT>
    ON_DEVICE void add(int64_t index, const float (&terms)[COUNT]) const {
        static_assert(COUNT <= 64); // each adds less than 2^56 to `fine`
        constexpr long long ONE = 1LL << FRACTION_BITS;
        const int shift = scaling(index);
        word whole = 0;
        long long fine = 0; // in units of the fraction
        bool in_range = true;
#pragma unroll
        for (const float term : terms) {
            const float_digits value(term);
            const int up = value.exponent + shift;
            in_range &= value.is_below(63 - shift);
            if (up >= 0)
                whole += static_cast<word>(value.digits) << (up & 63);
            else // to nearest: all but the last bit of the shift, then a half, then that bit
                fine += ((value.digits * ONE >> (up > -63 ? -up - 1 : 62)) + 1) >> 1;
        }
        const long long carry = (fine + ONE / 2) >> FRACTION_BITS;
        in_range ? add_words(index, whole + static_cast<word>(carry), fine - carry * ONE)
                 : mark_out_of_range();
    }

    // The sum times 2^shift; or NaN, if any term was out of range.
    ON_DEVICE double value(int64_t index, int shift) const {
        const auto whole = static_cast<double>(static_cast<long long>(words[index]));
        const auto fraction = static_cast<double>(static_cast<long long>(words[length + index]));
        return words[2 * length] ? static_cast<double>(NAN)
                                 : ldexp(whole + fraction * FRACTION_UNIT, shift - scaling(index));
    }
};

// Zeroed, in scratch memory.
fixed_sums fixed_sums_start(operation &run, int64_t length, int exponent,
                            const int32_t *extra_exponents);

// Downloads the sums times 2^shift. It allocates nothing.
void fixed_sums_download(operation &run, const fixed_sums &sums, int shift, double *host);

} // namespace gpu

#endif
