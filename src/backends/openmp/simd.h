/* Vectors of the type REAL_BITS names, as wide as the instruction set being compiled for. */
#ifndef PLSSVM_BACKENDS_OPENMP_SIMD_H
#define PLSSVM_BACKENDS_OPENMP_SIMD_H

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

#if REAL_BITS == 32
typedef float real;
typedef uint32_t real_bits;
typedef uint16_t lane_mask;
#define X86(name) name##_ps
#define REAL_MIN FLT_MIN
enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };
#else
typedef double real;
typedef uint64_t real_bits;
typedef uint8_t lane_mask;
#define X86(name) name##_pd
#define REAL_MIN DBL_MIN
enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023 };
#endif

/* A dense tile keeps SLAB_ROWS * DENSE_VECTORS sums in registers, beside one feature of the panel
 * and a broadcast: 28 of AVX-512's 32, and all 16 of AVX2's. Without fused multiply-add, products
 * need registers too. */
#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64, SLAB_ROWS = 8, DENSE_VECTORS = 3 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32, SLAB_ROWS = 4, DENSE_VECTORS = 3 };
#else
enum { VECTOR_BYTES = 16, SLAB_ROWS = 4, DENSE_VECTORS = 2 };
#endif

enum { LANES = VECTOR_BYTES / sizeof(real), WIDE_LANES = VECTOR_BYTES / sizeof(double) };

typedef real vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef real loose_vector
    __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(real)), may_alias));
typedef real_bits bit_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef double wide_vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

INLINE vector splat(real value) {
    return value - (vector){0};
}

INLINE vector choose(bit_vector first, vector a, vector b) {
    return (vector)((first & (bit_vector)a) | (~first & (bit_vector)b));
}

INLINE vector where_less(vector a, vector b, vector then, vector otherwise) {
    return choose((bit_vector)(a < b), then, otherwise);
}

/* A bit for each lane in which a < b. */
INLINE unsigned lanes_less(vector a, vector b) {
#if defined(__AVX512F__) && REAL_BITS == 32
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
#elif defined(__AVX512F__)
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#elif defined(__AVX2__)
    return (unsigned)X86(_mm256_movemask)((vector)(a < b));
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (unsigned)(a[lane] < b[lane]) << lane;
    return bits;
#endif
}

INLINE vector where_nan(vector a, vector then, vector otherwise) {
    return choose((bit_vector)(a != a), then, otherwise); /* NOLINT(misc-redundant-expression) */
}

INLINE vector vector_min(vector a, vector b) {
#if defined(__AVX512F__)
    return X86(_mm512_min)(a, b);
#elif defined(__AVX2__)
    return X86(_mm256_min)(a, b);
#else
    return where_less(a, b, a, b);
#endif
}

INLINE vector vector_max(vector a, vector b) {
#if defined(__AVX512F__)
    return X86(_mm512_max)(a, b);
#elif defined(__AVX2__)
    return X86(_mm256_max)(a, b);
#else
    return where_less(b, a, a, b);
#endif
}

INLINE vector vector_sqrt(vector a) {
#if defined(__AVX512F__)
    return X86(_mm512_sqrt)(a);
#elif defined(__AVX2__)
    return X86(_mm256_sqrt)(a);
#else
    for (int lane = 0; lane < LANES; lane++)
        a[lane] = REAL_BITS == 32 ? (real)sqrtf((float)a[lane]) : (real)sqrt(a[lane]);
    return a;
#endif
}

#if defined(__AVX2__) && !defined(__AVX512F__)
INLINE __m256i first_lanes(int lanes) {
    const __m256i words = _mm256_set1_epi32(lanes * (REAL_BITS / 32));
    return _mm256_cmpgt_epi32(words, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
#endif

/* The first lanes from any address, and zeros after them. No other memory is touched. */
INLINE vector load_first(const real *from, int lanes) {
    if (lanes == LANES)
        return *(const loose_vector *)from;
#if defined(__AVX512F__)
    return X86(_mm512_maskz_loadu)((lane_mask)((1U << lanes) - 1), from);
#elif defined(__AVX2__)
    return X86(_mm256_maskload)(from, first_lanes(lanes));
#else
    vector loaded = {0};
    memcpy(&loaded, from, (size_t)lanes * sizeof(real));
    return loaded;
#endif
}

INLINE void store_first(real *to, vector value, int lanes) {
    if (lanes == LANES)
        *(loose_vector *)to = value;
    else
#if defined(__AVX512F__)
        X86(_mm512_mask_storeu)(to, (lane_mask)((1U << lanes) - 1), value);
#elif defined(__AVX2__)
        X86(_mm256_maskstore)(to, first_lanes(lanes), value);
#else
        memcpy(to, &value, (size_t)lanes * sizeof(real));
#endif
}

INLINE bit_vector sign_of(vector a) {
    return (bit_vector)a & (real_bits)1 << (REAL_BITS - 1);
}

INLINE vector vector_abs(vector a) {
    return (vector)((bit_vector)a ^ sign_of(a));
}

/* Part 0 of a vector, in double; and in float, part 1. */
INLINE wide_vector widen(vector value, int part) {
#if REAL_BITS == 64
    (void)part;
    return value;
#elif defined(__AVX512F__)
    return _mm512_cvtps_pd(part ? _mm512_extractf32x8_ps(value, 1) : _mm512_castps512_ps256(value));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(part ? _mm256_extractf128_ps(value, 1) : _mm256_castps256_ps128(value));
#else
    return part ? (wide_vector){value[2], value[3]} : (wide_vector){value[0], value[1]};
#endif
}

INLINE wide_vector load_doubles(const double *values) {
    wide_vector loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

/* WIDE_LANES values, in double. */
INLINE wide_vector load_wide(const real *values) {
#if REAL_BITS == 64
    return load_doubles(values);
#elif defined(__AVX512F__)
    return _mm512_cvtps_pd(_mm256_loadu_ps(values));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(_mm_loadu_ps(values));
#else
    return (wide_vector){values[0], values[1]};
#endif
}

INLINE double wide_sum(wide_vector value) {
#if defined(__AVX512F__)
    return _mm512_reduce_add_pd(value);
#elif defined(__AVX2__)
    return (value[0] + value[2]) + (value[1] + value[3]);
#else
    return value[0] + value[1];
#endif
}

INLINE double lane_sum(vector value) {
    wide_vector sum = widen(value, 0);
    if (REAL_BITS == 32)
        sum += widen(value, 1);
    return wide_sum(sum);
}

/* Of SLAB_ROWS vectors. AVX2 adds four floats of each together, before it widens them. */
INLINE void lane_sums(const vector *values, double *sums) {
#if defined(__AVX2__) && !defined(__AVX512F__) && REAL_BITS == 32
    const vector halves =
        _mm256_hadd_ps(_mm256_hadd_ps(values[0], values[1]), _mm256_hadd_ps(values[2], values[3]));
    _mm256_storeu_pd(sums, widen(halves, 0) + widen(halves, 1));
#else
    UNROLL
    for (int i = 0; i < SLAB_ROWS; i++)
        sums[i] = lane_sum(values[i]);
#endif
}

/* 2^f for f in [0, 1], as 1 + f q(f). In float, q is the minimax polynomial, and the relative error
 * is 2e-9: being smooth, it would add up over a matrix as rounding does not; in double, q
 * interpolates at Chebyshev nodes, and the error is 3e-17. */
INLINE vector exp2_fraction(vector f) {
#if REAL_BITS == 32
    static const real q[] = {0.000215659849F, 0.00124822883F, 0.00967377517F,
                             0.0554861836F,   0.240229085F,   0.693147063F};
#else
    static const real q[] = {6.123092916826387e-10,  6.634445866251414e-09,  1.0236023803275179e-07,
                             1.3210583477765189e-06, 1.5252998899728418e-05, 0.00015403521219107733,
                             0.001333355834393728,   0.009618129105151757,   0.05550410866498067,
                             0.24022650695909673,    0.6931471805599453};
#endif
    vector sum = splat(q[0]);
    UNROLL
    for (size_t i = 1; i < sizeof q / sizeof q[0]; i++)
        sum = sum * f + q[i];
    return sum * f + 1;
}

/* 2^min(x, 0), and 0 where that would be subnormal. */
INLINE vector exp2_negative(vector x) {
    x = vector_min(x, splat(0));
#if defined(__AVX512F__)
    const vector fraction = X86(_mm512_reduce)(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
    return X86(_mm512_scalef)(exp2_fraction(fraction), x);
#else
    /* Adding 1.5 * 2^MANTISSA_BITS rounds to an integer, and leaves it in the low bits. From there
     * a shift makes it the exponent of a power of two; the lowest exponent spells zero. */
    const real rounder = (real)((real_bits)3 << (MANTISSA_BITS - 1)) + EXPONENT_BIAS;
    x = vector_max(x, splat((real)0.5 - EXPONENT_BIAS));
    const vector rounded = (x - (real)0.5) + rounder;
    const vector power = (vector)((bit_vector)rounded << MANTISSA_BITS);
    return exp2_fraction(x - (rounded - rounder)) * power;
#endif
}

/* To within a few roundings of 1, even where the result is small. */
INLINE vector vector_tanh(vector x) {
    const vector decay = exp2_negative((real)(-2 * M_LOG2E) * vector_abs(x));
    return (vector)((bit_vector)((1 - decay) / (1 + decay)) | sign_of(x));
}

/* 1 / (1 + exp(-x)), to within a few roundings of the result. */
INLINE vector vector_sigmoid(vector x) {
    const vector decay = exp2_negative((real)-M_LOG2E * vector_abs(x));
    return where_less(x, splat(0), decay, splat(1)) / (1 + decay);
}

#endif
