// Dot products of dense rows on the matrix units.
//
// One instruction has a warp of 32 lanes multiply 16 rows by 8 columns. Lane 4 g + q brings a few
// features of rows g and g + 8 and of column g. It gets back the sums of those two rows with
// columns 2 q and 2 q + 1. Which rows and columns take these seats is our choice. They are chosen
// so that each thread gets just the entries that it owns in the portable tile.
//
// A float is scaled into half's range and split into two halves, x = high + low. Then
// x y = high high + high low + low high, to about a float's accuracy.
#ifndef PLSSVM_BACKENDS_GPU_UNIT_SUMS_CUH
#define PLSSVM_BACKENDS_GPU_UNIT_SUMS_CUH

#include "backends/gpu/dense_sums.cuh"

namespace gpu {

// Rows move in packets of 16 bytes: two doubles, or the high or the low halves of eight floats.
struct alignas(16) packet {
    unsigned words[4];
};

// A step takes this many packets from each row.
constexpr int STEP_PACKETS = 4;
constexpr int UNIT_LANES = 32;

// Where a packet lies in shared memory. The twist keeps the banks apart both for eight threads that
// move two whole rows, and for eight that read the same packet of eight rows.
ON_DEVICE int slot_of(int seat, int packet_number) {
    return seat * STEP_PACKETS + (packet_number ^ (seat / 2 % STEP_PACKETS));
}

// The seats of a warp's first eight rows and columns. A thread's own row i, or its own columns i
// and i + 1, are i * NEXT_OWN slots further on.
ON_DEVICE int first_row_seat() {
    return thread_number() / UNIT_LANES % 2 * 8;
}

ON_DEVICE int first_column_seat() {
    return thread_number() / UNIT_LANES / 2 * 8;
}

constexpr int64_t NEXT_OWN = int64_t{GRID} * STEP_PACKETS;

// The power of two that a row's halves count in. It brings the norm, which the offset bounds, under
// 2^14. Each row has its own, so that a huge row does not take the bits of the others.
ON_DEVICE float half_unit(float offset) {
    constexpr unsigned BIAS = 127;
    const unsigned exponent = __float_as_uint(offset) >> 23 & 0xff; // |x|^2 < 2^(exponent - 125)
    return __uint_as_float((exponent / 2 - 62 - 14 + BIAS) << 23);
}

// Adds one step to the sums. The unit rounds towards zero, so it takes the small terms first, and
// the long sum is kept outside it. A load takes four sets of eight packets, and each lane names
// one.
template <class Unit>
ON_DEVICE void multiply_step(const packet *rows, const packet *columns, tile<float> &sums) {
    constexpr int OWN = tile<float>::OWN;
    const int set = thread_number() % UNIT_LANES / 8;
    const int row_seat = first_row_seat() + set % 2 * GRID + thread_number() % 8;
    const packet *high_rows = rows + slot_of(row_seat, set / 2 * 2);
    const packet *low_rows = rows + slot_of(row_seat, set / 2 * 2 + 1);
    columns += slot_of(first_column_seat() + thread_number() % 8, set % 2 * 2 + set / 2);

    unsigned y[OWN / 2][4]; // two words of high halves, and two of low
#pragma unroll
    for (int j = 0; j < OWN; j += 2)
        Unit::load(y[j / 2], columns + j * NEXT_OWN);
#pragma unroll
    for (int i = 0; i < OWN; i += 2) {
        unsigned high[4];
        unsigned low[4];
        Unit::load(high, high_rows + i * NEXT_OWN);
        Unit::load(low, low_rows + i * NEXT_OWN);
        float parts[OWN / 2][4] = {}; // side by side, so that no instruction waits for the last
#pragma unroll
        for (int pair = 0; pair < OWN / 2; pair++)
            Unit::multiply(parts[pair], low, {y[pair][0], y[pair][1]});
#pragma unroll
        for (int pair = 0; pair < OWN / 2; pair++)
            Unit::multiply(parts[pair], high, {y[pair][2], y[pair][3]});
#pragma unroll
        for (int pair = 0; pair < OWN / 2; pair++)
            Unit::multiply(parts[pair], high, {y[pair][0], y[pair][1]});
#pragma unroll
        for (int j = 0; j < OWN; j++) {
            sums.at[i][j] += parts[j / 2][j % 2];
            sums.at[i + 1][j] += parts[j / 2][2 + j % 2];
        }
    }
}

// A dot product does not mind the order of its features, so lane 4 g + q simply brings packet q.
template <class Unit>
ON_DEVICE void multiply_step(const packet *rows, const packet *columns, tile<double> &sums) {
    constexpr int OWN = tile<double>::OWN;
    const int group = thread_number() % UNIT_LANES / 4;
    rows += slot_of(first_row_seat() + group, thread_number() % 4);
    columns += slot_of(first_column_seat() + group, thread_number() % 4);

    struct alignas(packet) pair {
        double at[2];
    };
#pragma unroll
    for (int i = 0; i < OWN; i += 2) {
        const pair upper = *reinterpret_cast<const pair *>(rows + i * NEXT_OWN);
        const pair lower = *reinterpret_cast<const pair *>(rows + (i + 1) * NEXT_OWN);
#pragma unroll
        for (int j = 0; j < OWN; j += 2) {
            const pair column = *reinterpret_cast<const pair *>(columns + j * NEXT_OWN);
            double part[] = {sums.at[i][j], sums.at[i][j + 1], sums.at[i + 1][j],
                             sums.at[i + 1][j + 1]};
            Unit::multiply(part, {upper.at[0], lower.at[0]}, column.at[0]);
            Unit::multiply(part, {upper.at[1], lower.at[1]}, column.at[1]);
#pragma unroll
            for (int k = 0; k < 4; k++)
                sums.at[i + k / 2][j + k % 2] = part[k];
        }
    }
}

template <class Real, class Unit>
struct unit_sums : plain_sums<Real> {
    using shape = tile<Real>;
    static constexpr bool IN_HALVES = sizeof(Real) == sizeof(float);

    // A stage is 16 features, and each thread fetches two packets of rows and two of columns for
    // it. Two stages are on their way while a third is multiplied.
    static constexpr int FETCHES = 2;
    static constexpr int PER_STEP = shape::SIDE * STEP_PACKETS;
    static constexpr int STEPS = FETCHES * THREADS / PER_STEP;
    static constexpr int STAGES = 3;

    struct stage {
        packet rows[STEPS * PER_STEP];
        packet columns[STEPS * PER_STEP];
    };
    using staging = stage[STAGES];

    // The rows that a thread fetches from.
    struct sources {
        const packet *rows[FETCHES];
        const packet *columns[FETCHES];
    };

    static ON_DEVICE int row_packets(const kernel_inputs &in) {
        return static_cast<int>(in.left.stride / (sizeof(packet) / sizeof(Real)));
    }

    static ON_DEVICE sources find_sources(const kernel_inputs &in, const row_set &rows,
                                          const row_set &columns) {
        const auto start_of = [&](const device_rows &all, int32_t id) {
            return static_cast<const packet *>(all.values) + int64_t{id} * row_packets(in);
        };
        sources found;
#pragma unroll
        for (int fetch = 0; fetch < FETCHES; fetch++) {
            const int seat = (thread_number() + fetch * THREADS) % PER_STEP / STEP_PACKETS;
            const int row = shape::place(seat / GRID, seat % GRID);
            const int column = shape::place(seat / (2 * GRID) * 2 + seat % 2, seat / 2 % GRID);
            found.rows[fetch] = start_of(in.left, rows.id(row));
            found.columns[fetch] = start_of(in.right, columns.id(column));
        }
        return found;
    }

    // Past the end of the rows, a stage gets zeros.
    static ON_DEVICE void start_fetching(const kernel_inputs &in, const sources &from, int number,
                                         stage &into) {
        const int untwisted =
            slot_of(thread_number() / STEP_PACKETS, thread_number() % STEP_PACKETS) % STEP_PACKETS;
#pragma unroll
        for (int fetch = 0; fetch < FETCHES; fetch++) {
            const int slot = thread_number() + fetch * THREADS;
            const int at = (number * STEPS + slot / PER_STEP) * STEP_PACKETS + untwisted;
            const bool inside = at < row_packets(in);
            Unit::start_copy(&into.rows[slot], from.rows[fetch] + (inside ? at : 0), inside);
            Unit::start_copy(&into.columns[slot], from.columns[fetch] + (inside ? at : 0), inside);
        }
    }

    static ON_DEVICE void sum(const kernel_inputs &in, const row_set &rows, const row_set &columns,
                              staging &stages, shape &sums) {
        const sources from = find_sources(in, rows, columns);
        const int count = (row_packets(in) + STEPS * STEP_PACKETS - 1) / (STEPS * STEP_PACKETS);
#pragma unroll
        for (int number = 0; number < STAGES - 1; number++) {
            if (number < count)
                start_fetching(in, from, number, stages[number]);
            Unit::end_copy_group();
        }
#pragma unroll 1
        for (int number = 0, current = 0; number < count; number++) {
            Unit::template await_copy_groups<STAGES - 2>();
            __syncthreads();
            if (number + STAGES - 1 < count) // into the stage that all have just finished with
                start_fetching(in, from, number + STAGES - 1,
                               stages[current ? current - 1 : STAGES - 1]);
            Unit::end_copy_group();
#pragma unroll
            for (int step = 0; step < STEPS * PER_STEP; step += PER_STEP)
                multiply_step<Unit>(stages[current].rows + step, stages[current].columns + step,
                                    sums);
            current = current == STAGES - 1 ? 0 : current + 1;
        }
        __syncthreads();
    }
};

} // namespace gpu

#endif
