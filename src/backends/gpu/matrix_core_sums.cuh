// Dot products of dense rows on the matrix cores, in any of the layouts that fragments.cuh allows.
// Each thread gets just the entries that it holds in the portable tile.
//
// A float is scaled into half's range and split into two halves, x = high + low. Then
// x y = high high + high low + low high, to about a float's accuracy.
#ifndef PLSSVM_BACKENDS_GPU_MATRIX_CORE_SUMS_CUH
#define PLSSVM_BACKENDS_GPU_MATRIX_CORE_SUMS_CUH

#include "backends/gpu/dense_sums.cuh"
#include "backends/gpu/halves.cuh"

#include <type_traits>

namespace gpu {

template <class Core, class Real>
using layout_of = std::conditional_t<sizeof(Real) == sizeof(float), typename Core::halves,
                                     typename Core::doubles>;

// In device code, calls `function` with a value of the card's core, if that serves this type.
template <class Real, class Function>
ON_DEVICE void with_core_for(Function function) {
    with_matrix_core([&](auto core) {
        if constexpr (!std::is_void_v<layout_of<decltype(core), Real>>)
            function(core);
    });
}

// The power of two that a row's halves count in. It brings the norm, which the offset bounds, under
// 2^14. Each row has its own, so that a huge row does not take the bits of the others.
ON_DEVICE float half_scale(float offset) {
    constexpr unsigned BIAS = 127;
    const unsigned exponent = __float_as_uint(offset) >> 23 & 0xff; // |x|^2 < 2^(exponent - 125)
    return __uint_as_float((exponent / 2 - 62 - 14 + BIAS) << 23);
}

// A function that puts a feature of a split row together again.
template <class Core>
ON_DEVICE auto split_row_reader(const device_rows &rows, int32_t id) {
    const uint16_t *halves = static_cast<const uint16_t *>(rows.values) + 2 * rows.stride * id;
    const float scale = half_scale(static_cast<const float *>(rows.offsets)[id]);
    return [=](int feature) {
        const uint16_t *high = halves + feature + (feature - feature % Core::HALVES_TOGETHER);
        const float low = Core::unpack_half(high[Core::HALVES_TOGETHER]) / LOW_FACTOR<Core>;
        return (Core::unpack_half(*high) + low) * scale;
    };
}

// One step's sums of a fragment of rows with each fragment of columns. The fragments go side by
// side, so that no instruction waits for the last. A core may round towards zero, so it takes the
// small terms first.
template <class Core, int COUNT, int RESULTS, class Layout = typename Core::halves>
ON_DEVICE void multiply_halves(float (&parts)[COUNT][RESULTS],
                               const typename Layout::row_fragment (&x)[2],
                               const typename Layout::column_fragment (&y)[COUNT][2]) {
    constexpr int HIGH = 0;
    constexpr int LOW = 1;
    const auto add_products = [&](int of_rows, int of_columns) {
#pragma unroll
        for (int f = 0; f < COUNT; f++)
            Layout::multiply(parts[f], x[of_rows], y[f][of_columns]);
    };
    add_products(LOW, HIGH);
    add_products(HIGH, LOW);
    if constexpr (LOW_FACTOR<Core> != 1) {
#pragma unroll
        for (int k = 0; k < COUNT * RESULTS; k++)
            parts[k / RESULTS][k % RESULTS] *= 1 / LOW_FACTOR<Core>;
    }
    add_products(HIGH, HIGH);
}

// Adds one step to the sums. In float the long sum is kept outside the core, where it is rounded to
// nearest: it becomes join(sum, the step's part, held row, held column).
template <class Core, class Real, class Join>
ON_DEVICE void multiply_step(const packet *rows, const packet *columns, tile<Real> &sums,
                             Join join) {
    using Layout = layout_of<Core, Real>;
    constexpr int COLUMNS = Layout::COLUMNS;
    constexpr int RESULTS = Layout::ROWS * COLUMNS;
    constexpr int COUNT = tile<Real>::HELD / COLUMNS;
    typename Layout::column_fragment y[COUNT][2];
#pragma unroll
    for (int f = 0; f < COUNT; f++)
        Layout::load_columns(y[f], columns + NEXT_HELD * f * COLUMNS);
#pragma unroll
    for (int i = 0; i < tile<Real>::HELD; i += Layout::ROWS) {
        typename Layout::row_fragment x[2];
        Layout::load_rows(x, rows + NEXT_HELD * i);
        Real parts[COUNT][RESULTS] = {};
        const auto for_each_part = [&](auto visit) {
#pragma unroll
            for (int f = 0; f < COUNT; f++) {
#pragma unroll
                for (int k = 0; k < RESULTS; k++) {
                    const int row = i + k / COLUMNS;
                    const int column = f * COLUMNS + k % COLUMNS;
                    visit(parts[f][k], sums.at[row][column], row, column);
                }
            }
        };
        if constexpr (sizeof(Real) == sizeof(float)) {
            multiply_halves<Core>(parts, x, y);
            for_each_part([&](Real &part, Real &sum, int row, int column) {
                sum = join(sum, part, row, column);
            });
        } else {
            for_each_part([](Real &part, Real &sum, int, int) { part = sum; });
#pragma unroll
            for (int f = 0; f < COUNT; f++) {
                Layout::multiply(parts[f], x[0], y[f][0]);
                Layout::multiply(parts[f], x[1], y[f][1]);
            }
            for_each_part([](Real &part, Real &sum, int, int) { sum = part; });
        }
    }
}

template <class Real>
struct matrix_core_sums : plain_sums<Real> {
    using shape = tile<Real>;
    static constexpr bool IN_HALVES = sizeof(Real) == sizeof(float);

    // A stage is 16 features, and each thread fetches two packets of rows and two of columns for
    // it.
    static constexpr int FETCHES = 2;
    static constexpr int PER_STEP = shape::SIDE * STEP_PACKETS;
    static constexpr int STEPS = FETCHES * THREADS / PER_STEP;

    struct stage {
        packet rows[STEPS * PER_STEP];
        packet columns[STEPS * PER_STEP];
    };
    using staging = stage[matrix_core::STAGES];

    // The rows that a thread fetches from.
    struct sources {
        const packet *rows[FETCHES];
        const packet *columns[FETCHES];
    };

    static ON_DEVICE bool card_can_run() {
        return with_matrix_core(
            [](auto core) { return !std::is_void_v<layout_of<decltype(core), Real>>; });
    }

    static ON_DEVICE Real squared_distance(const kernel_inputs &in, int32_t x, int32_t y) {
        Real sum = 0;
        if constexpr (IN_HALVES)
            with_core_for<Real>([&](auto core) {
                sum = sum_squared_gaps<Real>(in.left.features,
                                             split_row_reader<decltype(core)>(in.left, x),
                                             split_row_reader<decltype(core)>(in.right, y));
            });
        else
            sum = plain_sums<Real>::squared_distance(in, x, y);
        return sum;
    }

    static ON_DEVICE int row_packets(const kernel_inputs &in) {
        return static_cast<int>(in.left.stride / (sizeof(packet) / sizeof(Real)));
    }

    static ON_DEVICE int count_stages(const kernel_inputs &in) {
        return (row_packets(in) + STEPS * STEP_PACKETS - 1) / (STEPS * STEP_PACKETS);
    }

    template <class Core>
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
            const holder column = layout_of<Core, Real>::column_in(seat);
            found.rows[fetch] = start_of(in.left, rows.id(row));
            found.columns[fetch] =
                start_of(in.right, columns.id(shape::place(column.held, column.in_grid)));
        }
        return found;
    }

    static ON_DEVICE int thread_slot(int fetch) {
        return thread_number() + fetch * THREADS;
    }

    // Which packet of its row belongs in a thread's slot of a stage. Past the end of the rows, a
    // stage gets zeros.
    static ON_DEVICE int thread_packet(int number, int fetch) {
        const int in_step =
            slot_of(thread_number() / STEP_PACKETS, thread_number() % STEP_PACKETS) % STEP_PACKETS;
        return (number * STEPS + thread_slot(fetch) / PER_STEP) * STEP_PACKETS + in_step;
    }

    template <class Core>
    static ON_DEVICE void multiply_stage(const stage &operands, shape &sums) {
#pragma unroll
        for (int step = 0; step < STEPS * PER_STEP; step += PER_STEP)
            multiply_step<Core>(operands.rows + step, operands.columns + step, sums,
                                [](Real sum, Real part, int, int) { return sum + part; });
    }

    template <class Core>
    static ON_DEVICE void start_copies(const kernel_inputs &in, const sources &from, int number,
                                       stage &into) {
#pragma unroll
        for (int fetch = 0; fetch < FETCHES; fetch++) {
            const int slot = thread_slot(fetch);
            const int at = thread_packet(number, fetch);
            const bool inside = at < row_packets(in);
            Core::start_copy(&into.rows[slot], from.rows[fetch] + (inside ? at : 0), inside);
            Core::start_copy(&into.columns[slot], from.columns[fetch] + (inside ? at : 0), inside);
        }
    }

    // One stage is multiplied while all the others are on their way.
    template <class Core>
    static ON_DEVICE void sum_with_copies(const kernel_inputs &in, const sources &from,
                                          staging &stages, shape &sums) {
        constexpr int STAGES = Core::STAGES;
        const int count = count_stages(in);
#pragma unroll
        for (int number = 0; number < STAGES - 1; number++) {
            if (number < count)
                start_copies<Core>(in, from, number, stages[number]);
            Core::end_copy_group();
        }
#pragma unroll 1
        for (int number = 0, current = 0; number < count; number++) {
            Core::template await_copy_groups<STAGES - 2>();
            __syncthreads();
            if (number + STAGES - 1 < count) // into the stage that all have just finished with
                start_copies<Core>(in, from, number + STAGES - 1,
                                   stages[current ? current - 1 : STAGES - 1]);
            Core::end_copy_group();
            multiply_stage<Core>(stages[current], sums);
            current = current == STAGES - 1 ? 0 : current + 1;
        }
        __syncthreads();
    }

    // A thread's packets of one stage, in registers.
    struct fetched {
        packet rows[FETCHES];
        packet columns[FETCHES];

        ON_DEVICE fetched(const kernel_inputs &in, const sources &from, int number) {
#pragma unroll
            for (int fetch = 0; fetch < FETCHES; fetch++) {
                const int at = thread_packet(number, fetch);
                copy_packet(rows[fetch], {});
                copy_packet(columns[fetch], {});
                if (at < row_packets(in)) {
                    copy_packet(rows[fetch], from.rows[fetch][at]);
                    copy_packet(columns[fetch], from.columns[fetch][at]);
                }
            }
        }
        ON_DEVICE void put(stage &into) const {
#pragma unroll
            for (int fetch = 0; fetch < FETCHES; fetch++) {
                copy_packet(into.rows[thread_slot(fetch)], rows[fetch]);
                copy_packet(into.columns[thread_slot(fetch)], columns[fetch]);
            }
        }
    };

    // One stage is multiplied while the next is loaded into registers.
    template <class Core>
    static ON_DEVICE void sum_with_loads(const kernel_inputs &in, const sources &from,
                                         staging &stages, shape &sums) {
        static_assert(Core::STAGES == 2);
        const int count = count_stages(in);
        fetched(in, from, 0).put(stages[0]);
        __syncthreads();
#pragma unroll 1
        for (int number = 0; number < count; number++) {
            const fetched next(in, from, number + 1);
            multiply_stage<Core>(stages[number % 2], sums);
            next.put(stages[(number + 1) % 2]);
            __syncthreads();
        }
    }

    static ON_DEVICE void sum(const kernel_inputs &in, const row_set &rows, const row_set &columns,
                              staging &stages, shape &sums) {
        with_core_for<Real>([&](auto core) {
            using Core = decltype(core);
            const sources from = find_sources<Core>(in, rows, columns);
            if constexpr (Core::COPIES_ASYNC)
                sum_with_copies<Core>(in, from, stages, sums);
            else
                sum_with_loads<Core>(in, from, stages, sums);
        });
    }
};

} // namespace gpu

#endif
