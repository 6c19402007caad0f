// When a card is opened, each tile forms a small RBF kernel matrix and multiplies a vector by it.
// The matrix cores also multiply two matrices, and form a Gram matrix. Each result must be that of
// a plain loop on the host.
#include "backends/gpu/matrix_core_sums.cuh"
#include "core/memory.h"
#include "core/random.h"

namespace gpu {
namespace {

// More than one tile and all its stages, and ragged at both ends.
template <class Real>
constexpr int64_t ROWS = tile<Real>::SIDE + 11;
constexpr int64_t FEATURES = 56;

// As a share of the input's norm. The rows are close to each other and far from zero, so that every
// entry feels an error in its dot product. Losing the low halves would move a result by 1e-4.
template <class Real>
constexpr double ALLOWED = sizeof(Real) == sizeof(float) ? 1.5e-5 : 1e-13;

template <class Real>
struct sample {
    Real values[ROWS<Real>][FEATURES];
    Real offsets[ROWS<Real>];
    double in[ROWS<Real>];
    double expected[ROWS<Real>];
    double out[ROWS<Real>];
};

// Every fifth row has a lower offset, so that the exponents and the rows' half_scale()s vary.
template <class Real>
void draw(sample<Real> &drawn) {
    random_stream random{1};
    for (int64_t row = 0; row < ROWS<Real>; row++) {
        drawn.in[row] = random_uniform(&random) < 0.5 ? -1 : 1;
        drawn.offsets[row] = static_cast<Real>(row % 5 == 4 ? -6 * random_uniform(&random) : 0);
        for (Real &value : drawn.values[row]) {
            value = static_cast<Real>(0.25 + 0.2 * random_uniform(&random));
            drawn.offsets[row] -= value * value / 2;
        }
    }
}

template <class Real>
void multiply_on_host(sample<Real> &drawn) {
    for (int64_t row = 0; row < ROWS<Real>; row++) {
        drawn.expected[row] = drawn.in[row]; // the diagonal is 1
        for (int64_t column = 0; column < row; column++) {
            double dot = 0;
            for (int64_t feature = 0; feature < FEATURES; feature++)
                dot += double{drawn.values[row][feature]} * drawn.values[column][feature];
            const double entry = std::exp2(dot + drawn.offsets[row] + drawn.offsets[column]);
            drawn.expected[row] += entry * drawn.in[column];
            drawn.expected[column] += entry * drawn.in[row];
        }
    }
}

// On the tile that the card's flags choose.
template <class Real>
plssvm_status multiply_on_card(gpu_device *card, sample<Real> &drawn) {
    constexpr int64_t COUNT = ROWS<Real>;
    operation run(card);
    device_rows rows{};
    rows.type = type_of<Real>;
    rows.count = COUNT;
    rows.features = rows.stride = FEATURES;
    run.reserve(operation::room_for<Real>(COUNT * FEATURES) + operation::room_for<Real>(COUNT));
    rows.values = run.send(&drawn.values[0][0], COUNT * FEATURES);
    rows.offsets = run.send(drawn.offsets, COUNT);
    TRY(run.finish());

    const product_block block{{0, COUNT}, {0, COUNT}, {0, 1}};
    const product_term term{};
    const kernel_function kernel{KERNEL_EXP2_DOT, METRIC_SQUARES, 1, 0, 0, PROFILE_EXP2, false};
    const product_plan plan{kernel, &rows, &rows, true, &block, 1, &term, 1, COUNT, COUNT};
    kernel_product *product = nullptr;
    TRY(adopt_rows(card, &kernel, &rows));
    TRY(product_create(card, &plan, &product));
    const plssvm_status status = product_apply(product, nullptr, drawn.in, drawn.out);
    product_free(product);
    return status;
}

// Returns -1 if there is none. A NaN is wrong too.
template <class Real>
int64_t first_wrong_row(const sample<Real> &drawn) {
    for (int64_t row = 0; row < ROWS<Real>; row++)
        if (!(fabs(drawn.out[row] - drawn.expected[row]) <= ALLOWED<Real> * sqrt(ROWS<Real>)))
            return row;
    return -1;
}

template <class Real>
plssvm_status check_sample(gpu_device *card, sample<Real> &drawn, bool try_cores) {
    const bool in_float = sizeof(Real) == sizeof(float);
    const char *type = in_float ? "float" : "double";
    draw(drawn);
    multiply_on_host(drawn);
    TRY(multiply_on_card(card, drawn));
    if (const int64_t row = first_wrong_row(drawn); row >= 0)
        return FAIL(card->monitor, PLSSVM_ERROR_DEVICE,
                    "%s failed its check at start-up: its portable tile in %s gave %.15g where the "
                    "host has %.15g",
                    card->name, type, drawn.out[row], drawn.expected[row]);
    if (!try_cores)
        return PLSSVM_OK;

    bool &on_matrix_cores = in_float ? card->float_on_matrix_cores : card->double_on_matrix_cores;
    on_matrix_cores = true;
    TRY(multiply_on_card(card, drawn));
    bool right = first_wrong_row(drawn) < 0;
    if (right)
        TRY(check_matrix_products(card, type_of<Real>, &right));
    on_matrix_cores = right;
    if (!on_matrix_cores)
        monitor_warn(card->monitor,
                     "the matrix units of %s failed their check in %s, so the slower portable tile "
                     "is used. Please report this",
                     card->name, type);
    return PLSSVM_OK;
}

template <class Real>
plssvm_status check_tiles(gpu_device *card, bool try_cores) {
    pool memory{card->monitor, PLSSVM_OK, nullptr};
    auto *drawn = TAKE(&memory, sample<Real>, 1);
    const plssvm_status status =
        memory.status == PLSSVM_OK ? check_sample(card, *drawn, try_cores) : memory.status;
    pool_free(&memory);
    return status;
}

// What the card's first kernel answers.
enum : int { RAN = 1, HAS_HALVES = 2, HAS_DOUBLES = 4 };

__global__ void ask_for_cores(int *answer) {
    if (threadIdx.x == 0)
        *answer = RAN | (matrix_core_sums<float>::card_can_run() ? HAS_HALVES : 0) |
                  (matrix_core_sums<double>::card_can_run() ? HAS_DOUBLES : 0);
}

// The code that the card runs is asked, since it may have been built for an older one. This first
// launch also shows now, and not in the middle of a job, if the build has no code for the card.
plssvm_status find_cores(gpu_device *card, int *found) {
    operation run(card);
    int *answer = run.scratch<int>(1);
    run.zero(answer, sizeof(int));
    run.launch(ask_for_cores, 1, answer);
    run.download(found, answer, sizeof(int));
    TRY(run.finish());
    if ((*found & ~(HAS_HALVES | HAS_DOUBLES)) != RAN)
        return FAIL(card->monitor, PLSSVM_ERROR_DEVICE,
                    "%s failed its check at start-up: a kernel was accepted, but did not run",
                    card->name);
    return PLSSVM_OK;
}

} // namespace

plssvm_status choose_tiles(gpu_device *card, plssvm_tile wanted) {
    int found = 0;
    TRY(find_cores(card, &found));
    const int cores = wanted == PLSSVM_TILE_AUTO ? found : 0;
    TRY(check_tiles<float>(card, cores & HAS_HALVES));
    return check_tiles<double>(card, cores & HAS_DOUBLES);
}

} // namespace gpu
