// The part of a card's start-up check that multiplies matrices. Its shapes are small, and ragged.
#include "backends/gpu/tile.cuh"
#include "core/memory.h"
#include "core/random.h"

namespace gpu {
namespace {

// One matrix serves as all operands. The product takes its first steps from the columns on one
// side, and from the rows on the other. The Gram matrix is that of its first rows.
template <class Real>
struct product_sample {
    static constexpr int64_t SIZE = tile<Real>::SIDE - 3;
    static constexpr int64_t STEPS = 35; // three stages
    static constexpr int64_t GRAM_SIZE = 20;
    static constexpr int64_t GRAM_STEPS = 13;

    // As a share of an entry, whose terms are positive. Losing the low halves would move some
    // entries by 1e-4.
    static constexpr double ALLOWED = sizeof(Real) == sizeof(float) ? 5e-6 : 1e-14;

    Real values[SIZE][SIZE]; // [column][row]
    double weights[GRAM_STEPS];
    Real product[SIZE][SIZE];
    double square[GRAM_SIZE][GRAM_SIZE];

    // The lines' scales vary. In float, one tiny value keeps the product's last stage unsplit.
    void draw() {
        random_stream random{2};
        for (int64_t column = 0; column < SIZE; column++)
            for (int64_t row = 0; row < SIZE; row++)
                values[column][row] =
                    static_cast<Real>((0.5 + random_uniform(&random)) *
                                      static_cast<double>(1 + row % 3 + column % 5));
        values[0][STEPS - 1] = static_cast<Real>(1e-12);
        for (double &weight : weights)
            weight = 0.5 + random_uniform(&random);
    }

    plssvm_status compute(gpu_device *card) {
        operation run(card);
        const matrix all{type_of<Real>, SIZE, SIZE, SIZE, run.send(&values[0][0], SIZE * SIZE)};
        const matrix result{type_of<Real>, SIZE, SIZE, SIZE, run.scratch<Real>(SIZE * SIZE)};
        const matrix first_rows{type_of<Real>, STEPS, SIZE, SIZE, all.data};
        const matrix first_columns{type_of<Real>, SIZE, STEPS, SIZE, all.data};
        run.zero(result.data, sizeof product);
        launch_large_multiply(run, {1, first_rows, true, first_columns, true, 0, result});
        run.download(product, result.data, sizeof product);
        TRY(run.finish());
        const matrix corner{type_of<Real>, GRAM_SIZE, GRAM_STEPS, SIZE, all.data};
        return gram(card, &corner, true, weights, type_of<Real>, &square[0][0]);
    }

    // A NaN is wrong too.
    static bool agrees(double found, double expected) {
        return fabs(found - expected) <= ALLOWED * expected;
    }

    bool product_is_right() const {
        for (int64_t row = 0; row < SIZE; row++) {
            double expected[SIZE] = {};
            for (int64_t step = 0; step < STEPS; step++)
                for (int64_t column = 0; column < SIZE; column++)
                    expected[column] += double{values[row][step]} * values[step][column];
            for (int64_t column = 0; column < SIZE; column++)
                if (!agrees(product[column][row], expected[column]))
                    return false;
        }
        return true;
    }

    bool square_is_right() const {
        for (int64_t column = 0; column < GRAM_SIZE; column++)
            for (int64_t row = column; row < GRAM_SIZE; row++) {
                double expected = 0;
                for (int64_t step = 0; step < GRAM_STEPS; step++)
                    expected += weights[step] * values[step][row] * values[step][column];
                if (!agrees(square[column][row], expected))
                    return false;
            }
        return true;
    }
};

} // namespace

plssvm_status check_matrix_products(gpu_device *card, real_type type, bool *right) {
    pool memory{card->monitor, PLSSVM_OK, nullptr};
    const plssvm_status status = with_type(type, [&](auto real) -> plssvm_status {
        auto *drawn = TAKE(&memory, product_sample<decltype(real)>, 1);
        TRY(memory.status);
        drawn->draw();
        TRY(drawn->compute(card));
        *right = drawn->product_is_right() && drawn->square_is_right();
        return PLSSVM_OK;
    });
    pool_free(&memory);
    return status;
}

} // namespace gpu
