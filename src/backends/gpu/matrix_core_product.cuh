// A tile of a matrix product on the matrix cores. product_tiles.cuh explains the members.
//
// The operands are ordinary matrices, and a queue has no memory for a split copy of them. So each
// thread fetches one seat of a stage, which is a piece of one line, and splits it on its way to
// shared memory. Each piece of 16 floats has its own power of two, and its products are scaled back
// before they join the long sum.
//
// Halves cannot hold every piece to a float's accuracy. A stage with such a piece is multiplied as
// in the portable tile, so any inputs give what they give there, infinities and NaN included.
#ifndef PLSSVM_BACKENDS_GPU_MATRIX_CORE_PRODUCT_CUH
#define PLSSVM_BACKENDS_GPU_MATRIX_CORE_PRODUCT_CUH

#include "backends/gpu/matrix_core_sums.cuh"
#include "backends/gpu/product_tiles.cuh"

namespace gpu {

// What a float's accuracy is measured against.
enum class accurate_to {
    TERMS, // the sum of the magnitudes of an entry's terms
    NORMS  // the product of the norms of its two lines, so their smallest values may be lost
};

// The steps of one line that fill a seat.
template <class Real>
struct line_piece {
    static constexpr int LENGTH = STEP_PACKETS * sizeof(packet) / sizeof(Real);
    Real at[LENGTH];
};

// The power of two that a piece's halves count in. It brings the largest value just under 2^15.
struct piece_scale {
    // Beyond these exponents of the largest value, a scaled sum could underflow or overflow.
    static constexpr int LOWEST = -85;
    static constexpr int HIGHEST = 100;
    // Halves keep a scaled value to 2^-25. That is 2^-21 of one that is so many bits below the
    // largest.
    static constexpr int WIDEST_RANGE = 18;

    float unit;
    float inverse;
    bool fits; // halves can hold the piece

    ON_DEVICE piece_scale(const line_piece<float> &piece, accurate_to measure) {
        constexpr int BIAS = 127;
        // As integers, magnitudes keep their order, with infinity and NaN above all others.
        unsigned largest = 0;
        unsigned below_least = ~0U; // of those that are not zero
#pragma unroll
        for (const float value : piece.at) {
            const unsigned magnitude = __float_as_uint(value) & 0x7fffffff;
            largest = magnitude > largest ? magnitude : largest;
            below_least = magnitude - 1 < below_least ? magnitude - 1 : below_least;
        }
        const int top = static_cast<int>(largest >> 23) - BIAS;
        const int bottom = static_cast<int>((below_least + 1) >> 23) - BIAS;
        const bool in_range = top >= LOWEST && top <= HIGHEST;
        const int exponent = in_range ? top - 14 : 0;
        unit = __uint_as_float(static_cast<unsigned>(BIAS + exponent) << 23);
        inverse = __uint_as_float(static_cast<unsigned>(BIAS - exponent) << 23);
        fits = largest == 0 ||
               (in_range && (measure == accurate_to::NORMS || top - bottom <= WIDEST_RANGE));
    }
};

// Reads one thread's pieces of a line, one for each stage.
template <class Real, class Stored>
struct piece_reader {
    static constexpr int LENGTH = line_piece<Real>::LENGTH;
    const Stored *from;
    int64_t apart; // from one step to the next
    const Real *weights;
    int left; // steps

    ON_DEVICE piece_reader(const tile_lines<Real, Stored> &side, int line, int step, int steps)
        : from(side.corner +
               (side.steps_contiguous ? step + line * side.stride : line + step * side.stride)),
          apart(side.steps_contiguous ? 1 : side.stride),
          weights(side.weights ? side.weights + step : nullptr),
          left(line < side.count ? steps - step : 0) {
    }

    // Past the end of the matrix, a piece has zeros.
    ON_DEVICE line_piece<Real> next(int stage_steps) {
        line_piece<Real> piece;
        if (apart == 1) {
#pragma unroll
            for (int first = 0; first < LENGTH; first += QUAD) {
                const quad<Stored> values = load_quad(from + first, left - first);
#pragma unroll
                for (int i = 0; i < QUAD; i++)
                    piece.at[first + i] = values.at[i];
            }
        } else {
            const Stored *at = from;
#pragma unroll
            for (int i = 0; i < LENGTH; i++, at += apart)
                piece.at[i] = i < left ? *at : 0;
        }
        if (weights) {
#pragma unroll
            for (int i = 0; i < LENGTH; i++)
                piece.at[i] *= i < left ? weights[i] : 0;
            weights += stage_steps;
        }
        from += stage_steps * apart;
        left -= stage_steps;
        return piece;
    }
};

template <class Real, accurate_to MEASURE>
struct matrix_core_product {
    using real = Real;
    using shape = tile<Real>;
    using on_cores = matrix_core_sums<Real>;
    static constexpr int STAGE_STEPS = on_cores::STEPS * line_piece<Real>::LENGTH;

    struct float_stage {
        union {
            typename on_cores::stage packets;
            typename shape::staging unsplit;
        };
        edge_values<float> units;
        int unsplit_number; // of the last stage here that halves could not hold
    };
    struct double_stage {
        typename on_cores::stage packets;
    };
    using stage = std::conditional_t<on_cores::IN_HALVES, float_stage, double_stage>;
    using staging = stage[2];

    // Neighbours in the grid have neighbouring lines, so that they read and write side by side.
    static ON_DEVICE int line_of(holder line) {
        return line.held * GRID + line.in_grid;
    }
    static ON_DEVICE int row(int held) {
        return line_of({held, shape::grid_row()});
    }
    static ON_DEVICE int column(int held) {
        return line_of({held, shape::grid_column()});
    }

    // The first half of the threads fill the rows' seats, and the rest the columns'.
    static ON_DEVICE bool fills_rows() {
        return thread_number() < THREADS / 2;
    }
    static ON_DEVICE int seat() {
        return thread_number() % shape::SIDE;
    }
    static ON_DEVICE int step_of_seat() {
        return thread_number() % (THREADS / 2) / shape::SIDE;
    }
    template <class Core>
    static ON_DEVICE holder seated_line() {
        const holder column = layout_of<Core, Real>::column_in(seat());
        return {fills_rows() ? seat() / GRID : column.held,
                fills_rows() ? seat() % GRID : column.in_grid};
    }
    // Member by member, since Clang would choose between whole structures in private memory.
    template <class Lines>
    static ON_DEVICE Lines own_side(const Lines &rows, const Lines &columns) {
        const auto own = [](auto of_rows, auto of_columns) {
            return fills_rows() ? of_rows : of_columns;
        };
        Lines side = rows;
        side.corner = own(rows.corner, columns.corner);
        side.stride = own(rows.stride, columns.stride);
        side.count = own(rows.count, columns.count);
        side.steps_contiguous = own(rows.steps_contiguous, columns.steps_contiguous);
        side.weights = own(rows.weights, columns.weights);
        return side;
    }
    static ON_DEVICE packet &seated_packet(stage &into, int number) {
        packet *side = fills_rows() ? into.packets.rows : into.packets.columns;
        return side[step_of_seat() * on_cores::PER_STEP + slot_of(seat(), number)];
    }

    template <class Core>
    static ON_DEVICE void put(const line_piece<double> &piece, int /*number*/, stage &into) {
#pragma unroll
        for (int i = 0; i < line_piece<double>::LENGTH; i++)
            reinterpret_cast<double_packet &>(seated_packet(into, i / 2)).at[i % 2] = piece.at[i];
        __syncthreads();
    }

    // It ends with a barrier, after which the stage holds halves, or floats if it has its number.
    template <class Core>
    static ON_DEVICE void put(const line_piece<float> &piece, int number, stage &into) {
        const piece_scale scale(piece, MEASURE);
        const holder line = seated_line<Core>();
        const int place = shape::place(line.held, line.in_grid);
#pragma unroll
        for (int run = 0; run < STEP_PACKETS / 2; run++) {
            packet split[2];
            split_run<Core>([&](int i) { return piece.at[run * SPLIT_RUN + i] * scale.inverse; },
                            split);
            copy_packet(seated_packet(into, 2 * run), split[0]);
            copy_packet(seated_packet(into, 2 * run + 1), split[1]);
        }
        into.units.lines[fills_rows() ? 0 : 1][place / QUAD].at[place % QUAD] = scale.unit;
        if (!scale.fits)
            atomicExch(&into.unsplit_number, number);
        __syncthreads();
        if (into.unsplit_number != number)
            return;
        auto *side = fills_rows() ? into.unsplit.rows : into.unsplit.columns;
#pragma unroll
        for (int i = 0; i < STAGE_STEPS; i++)
            side[i / shape::STAGE][i % shape::STAGE][place / QUAD].at[place % QUAD] = piece.at[i];
        __syncthreads();
    }

    template <class Core>
    static ON_DEVICE void multiply(const stage &operands, int number, shape &sums) {
        if constexpr (!on_cores::IN_HALVES) {
            on_cores::template multiply_stage<Core>(operands.packets, sums);
        } else if (operands.unsplit_number == number) {
#pragma unroll 1
            for (int part = 0; part < STAGE_STEPS / shape::STAGE; part++)
                add_stage<product_of>(sums, operands.unsplit.rows[part],
                                      operands.unsplit.columns[part]);
        } else {
            held_values<float> x = operands.units.of_rows();
            held_values<float> y = operands.units.of_columns();
            multiply_step<Core>(
                operands.packets.rows, operands.packets.columns, sums,
                [&](float sum, float part, int i, int j) { return fma(part * x[i], y[j], sum); });
        }
    }

    // One stage is multiplied while the next is loaded into registers.
    template <class Stored>
    static ON_DEVICE void add(shape &sums, const tile_lines<Real, Stored> &rows,
                              const tile_lines<Real, Stored> &columns, int steps, staging &stages) {
        with_core_for<Real>([&](auto core) {
            using Core = decltype(core);
            const int line = line_of(seated_line<Core>());
            const int step = step_of_seat() * line_piece<Real>::LENGTH;
            piece_reader<Real, Stored> reader(own_side(rows, columns), line, step, steps);
            line_piece<Real> piece = reader.next(STAGE_STEPS);
            if constexpr (on_cores::IN_HALVES) {
                if (thread_number() < 2)
                    stages[thread_number()].unsplit_number = -1;
                __syncthreads();
            }
#pragma unroll 1
            for (int number = 0, left = steps; left > 0; number++, left -= STAGE_STEPS) {
                put<Core>(piece, number, stages[number % 2]);
                piece = reader.next(STAGE_STEPS);
                multiply<Core>(stages[number % 2], number, sums);
            }
            __syncthreads();
        });
    }
};

} // namespace gpu

#endif
