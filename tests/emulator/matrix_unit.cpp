// NVIDIA's mma, ldmatrix and cp.async instructions. Which lane holds which element is as in the PTX
// manual's "Matrix Fragments" sections for m16n8k16 in half precision and m16n8k4 in double.
#include "emulator.h"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

constexpr int LANES = 32;

// 1 sign bit, 5 of exponent and 10 of fraction.
const std::array<float, 1 << 16> HALF_VALUES = []() noexcept {
    std::array<float, 1 << 16> values{};
    for (int bits = 0; bits < 1 << 16; bits++) {
        const int exponent = bits >> 10 & 31;
        const auto fraction = static_cast<float>(bits & 1023);
        const float size = exponent == 31  ? INFINITY
                           : exponent == 0 ? std::ldexp(fraction, -24)
                                           : std::ldexp(1024 + fraction, exponent - 25);
        values[bits] = bits >> 15 ? -size : size;
    }
    return values;
}();

unsigned half_bits(float value) {
    const unsigned sign = std::signbit(value) ? 0x8000 : 0;
    if (!(std::fabs(value) < 65520))
        return sign | 0x7c00;
    const int exponent = std::max(std::ilogb(value), -14);
    const auto steps =
        static_cast<unsigned>(std::nearbyint(std::ldexp(std::fabs(value), 10 - exponent)));
    return sign | ((static_cast<unsigned>(exponent + 14) << 10) + steps);
}

// The operands as whole matrices, and where each lane's results go.
template <class Real, int DEPTH>
struct operands {
    Real a[16][DEPTH];
    Real b[DEPTH][8];
    Real *c[LANES];
};
operands<float, 16> in_half;
operands<double, 4> in_double;

// The real unit's sums are cut off, not rounded.
float towards_zero(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits &= ~uint64_t{0} << 29;
    memcpy(&value, &bits, sizeof bits);
    return static_cast<float>(value);
}

template <class Real, int DEPTH>
__attribute__((no_sanitize("address", "undefined"))) void
multiply_all(const operands<Real, DEPTH> &given) {
    for (int row = 0; row < 16; row++) {
        double sums[8] = {};
        for (int k = 0; k < DEPTH; k++)
            for (int column = 0; column < 8; column++)
                sums[column] += double{given.a[row][k]} * given.b[k][column];
        for (int column = 0; column < 8; column++) {
            Real &c = given.c[row % 8 * 4 + column / 2][row / 8 * 2 + column % 2];
            if constexpr (sizeof(Real) == sizeof(float))
                c = towards_zero(c + sums[column]);
            else
                c += sums[column];
        }
    }
}

const unsigned *named_rows[LANES];
unsigned *loaded_words[LANES];

// Eight rows of 16 bytes are read at once, so they must lie in different banks.
void load_all() {
    for (int set = 0; set < 4; set++) {
        unsigned banks = 0;
        for (int row = 0; row < 8; row++) {
            const unsigned *words = named_rows[8 * set + row];
            banks |= 1U << reinterpret_cast<uintptr_t>(words) / 16 % 8;
            for (int word = 0; word < 4; word++)
                loaded_words[4 * row + word][set] = words[word];
        }
        if (banks != 0xff)
            kernel_is_wrong("the rows of a matrix load meet in a bank");
    }
}

// As present() last found them.
bool swaps_halves;
bool swaps_doubles;
bool loses_small_halves;

struct copy {
    void *to;
    const void *from; // null for zeros
    int age;          // how many groups have ended since it began
};
std::vector<copy> copies[MOST_THREADS];

} // namespace

bool matrix_unit::present() {
    swaps_halves = emulated_fault("half-layout");
    swaps_doubles = emulated_fault("double-layout");
    loses_small_halves = emulated_fault("coarse-halves");
    return emulated_lanes() == LANES;
}

float matrix_unit::round_to_half(float value) {
    return HALF_VALUES[half_bits(value)];
}

unsigned matrix_unit::pack_halves(float first, float second) {
    const unsigned kept = loses_small_halves && std::fabs(first) < 1 ? 0x8000 : 0xffff;
    return (half_bits(first) & kept) | half_bits(second) << 16;
}

void matrix_unit::load(unsigned (&words)[4], const void *packet) {
    named_rows[threadIdx.x % LANES] = static_cast<const unsigned *>(packet);
    loaded_words[threadIdx.x % LANES] = words;
    join_warp(load_all);
}

void matrix_unit::multiply(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
    const unsigned group = threadIdx.x % LANES / 4;
    const unsigned pair = threadIdx.x % 4 * 2;
    for (unsigned i = 0; i < 8; i++) {
        const unsigned word = swaps_halves ? (i / 2) ^ 1 : i / 2;
        in_half.a[group + i / 2 % 2 * 8][pair + i % 2 + i / 4 * 8] =
            HALF_VALUES[a[word] >> i % 2 * 16 & 0xffff];
    }
    for (unsigned i = 0; i < 4; i++)
        in_half.b[pair + i % 2 + i / 2 * 8][group] = HALF_VALUES[b[i / 2] >> i % 2 * 16 & 0xffff];
    in_half.c[threadIdx.x % LANES] = c;
    join_warp([] { multiply_all(in_half); });
}

void matrix_unit::multiply(double (&c)[4], const double (&a)[2], double b) {
    const unsigned group = threadIdx.x % LANES / 4;
    const unsigned k = threadIdx.x % 4;
    in_double.a[group][k] = a[swaps_doubles];
    in_double.a[group + 8][k] = a[!swaps_doubles];
    in_double.b[k][group] = b;
    in_double.c[threadIdx.x % LANES] = c;
    join_warp([] { multiply_all(in_double); });
}

void matrix_unit::start_copy(void *to, const void *from, bool inside) {
    if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % 16 != 0)
        kernel_is_wrong("an asynchronous copy is not aligned");
    memset(to, 0xff, 16);
    copies[threadIdx.x].push_back({to, inside ? from : nullptr, 0});
}

void matrix_unit::end_copy_group() {
    for (copy &pending : copies[threadIdx.x])
        pending.age++;
}

void matrix_unit::finish_copies(int groups_left) {
    std::vector<copy> &own = copies[threadIdx.x];
    auto next = own.begin();
    for (; next != own.end() && next->age > groups_left; ++next)
        next->from ? memcpy(next->to, next->from, 16) : memset(next->to, 0, 16);
    own.erase(own.begin(), next);
}
