// Products of two matrices, and Gram matrices: on the matrix cores, or on the portable tile.
#include "backends/gpu/matrix_core_product.cuh"
#include "core/memory.h"

namespace gpu {
namespace {

// Calls `function` with a value of the layout in which a matrix's columns, or its rows, are lines.
template <class Real, class Function>
void with_layout(bool columns_are_lines, Function function) {
    columns_are_lines ? function(along_steps<Real>{}) : function(along_lines<Real>{});
}

template <class Way>
__global__ void __launch_bounds__(THREADS, 1) multiply_tiles(const multiplication job) {
    using Real = typename Way::real;
    using shape = typename Way::shape;
    using lines = tile_lines<Real, Real>;
    __shared__ typename Way::staging staging;
    const int64_t strips = (job.c.rows + shape::SIDE - 1) / shape::SIDE;
    const int64_t first_row = blockIdx.x % strips * shape::SIDE;
    const int64_t first_column = blockIdx.x / strips * shape::SIDE;
    const auto steps = static_cast<int>(job.transpose_a ? job.a.rows : job.a.columns);
    shape sums;
    sums.clear();
    Way::add(sums, lines(job.a, job.transpose_a, first_row, 0, nullptr),
             lines(job.b, !job.transpose_b, first_column, 0, nullptr), steps, staging);
    sums.for_each([&](Real &sum, int i, int j) {
        store_product(job, first_row + Way::row(i), first_column + Way::column(j), sum);
    });
}

int64_t count_tiles(const matrix &c) {
    return divide_up(c.rows, tile_side(c.type)) * divide_up(c.columns, tile_side(c.type));
}

// A Gram matrix has few tiles and a long sum, so the sum is cut into slices that each fill a square
// of their own.
struct gram_job {
    matrix a;
    bool columns_are_lines;
    const void *weights; // in the type of the sums
    int64_t length;
    int64_t size;
    int64_t tiles; // along a side
    int64_t slice;
    double *squares;
};

constexpr int GRAM_RUN = 512; // steps that are summed before they are added in double

template <class Real>
using gram_on_cores = matrix_core_product<Real, accurate_to::NORMS>;

// Halves are accurate to the norms of the lines that they are made of. With the weights' roots on
// both sides, those are the roots of the Gram matrix's diagonal, however the weights vary.
template <class Way>
constexpr bool WEIGHS_BOTH_SIDES = std::is_same_v<Way, gram_on_cores<float>>;

template <class Way, class Stored>
__global__ void __launch_bounds__(THREADS, 1) gram_tiles(gram_job job) {
    using Real = typename Way::real;
    using shape = typename Way::shape;
    using lines = tile_lines<Real, Stored>;
    __shared__ typename Way::staging staging;
    const int64_t first_row = blockIdx.x % job.tiles * shape::SIDE;
    const int64_t first_column = blockIdx.x / job.tiles % job.tiles * shape::SIDE;
    const int64_t slice = blockIdx.x / job.tiles / job.tiles;
    if (first_row < first_column)
        return;
    const auto *weights = static_cast<const Real *>(job.weights);
    double *square = job.squares + slice * job.size * job.size;
    const int64_t slice_end = at_most((slice + 1) * job.slice, job.length);
    for (int64_t begin = slice * job.slice; begin < slice_end; begin += GRAM_RUN) {
        const auto steps = static_cast<int>(at_most(slice_end - begin, GRAM_RUN));
        shape sums;
        sums.clear();
        Way::add(sums, lines(job.a, job.columns_are_lines, first_row, begin, weights),
                 lines(job.a, job.columns_are_lines, first_column, begin,
                       WEIGHS_BOTH_SIDES<Way> ? weights : nullptr),
                 steps, staging);
        sums.for_each_column([&](Real(&values)[shape::HELD], int j) {
            const int64_t column = first_column + Way::column(j);
#pragma unroll
            for (int i = 0; i < shape::HELD; i++)
                if (const int64_t row = first_row + Way::row(i);
                    row < job.size && column < job.size)
                    square[row + column * job.size] += values[i];
        });
    }
}

__global__ void add_slices(double *squares, int64_t entries, int64_t slices) {
    const int64_t entry = global_thread();
    for (int64_t slice = 1; entry < entries && slice < slices; slice++)
        squares[entry] += squares[entry + slice * entries];
}

template <class Way, class Stored>
plssvm_status run_gram(operation &run, gram_job job, const double *weights, pool &memory,
                       double *out) {
    using Real = typename Way::real;
    Real *factors = TAKE(&memory, Real, job.length);
    TRY(memory.status);
    for (int64_t i = 0; i < job.length; i++)
        factors[i] = static_cast<Real>(WEIGHS_BOTH_SIDES<Way> ? sqrt(weights[i]) : weights[i]);
    job.weights = run.send(factors, job.length);
    job.tiles = divide_up(job.size, tile<Real>::SIDE);
    const int64_t wanted = divide_up(run.card->resident_blocks(), job.tiles * (job.tiles + 1) / 2);
    job.slice = round_up(divide_up(job.length, wanted), GRAM_RUN);
    const int64_t slices = divide_up(job.length, job.slice);
    const int64_t entries = job.size * job.size;
    job.squares = run.scratch<double>(slices * entries);
    run.zero(job.squares, slices * entries * int64_t{sizeof(double)});
    run.launch(gram_tiles<Way, Stored>, slices * job.tiles * job.tiles, job);
    if (slices > 1)
        run.launch(add_slices, divide_up(entries, THREADS), job.squares, entries, slices);
    run.download(out, job.squares, entries * int64_t{sizeof(double)});
    return run.finish();
}

template <class Real, class Stored>
plssvm_status gram_in(device *base, const gram_job &job, const double *weights, double *out) {
    operation run(base);
    pool memory{base->monitor, PLSSVM_OK, nullptr};
    plssvm_status status = PLSSVM_OK;
    const auto run_on = [&](auto way) {
        status = run_gram<decltype(way), Stored>(run, job, weights, memory, out);
    };
    if (run.card->on_matrix_cores(type_of<Real>))
        run_on(gram_on_cores<Real>{});
    else
        with_layout<Real>(job.columns_are_lines, [&](auto layout) {
            run_on(portable_product<Real, decltype(layout), decltype(layout)>{});
        });
    pool_free(&memory);
    return status;
}

} // namespace

void launch_large_multiply(operation &run, const multiplication &job) {
    const auto launch_on = [&](auto way) {
        run.launch(multiply_tiles<decltype(way)>, count_tiles(job.c), job);
    };
    with_type(job.c.type, [&](auto real) {
        using Real = decltype(real);
        if (run.card->on_matrix_cores(job.c.type))
            return launch_on(matrix_core_product<Real, accurate_to::TERMS>{});
        with_layout<Real>(job.transpose_a, [&](auto layout_a) {
            using LayoutA = decltype(layout_a);
            with_layout<Real>(!job.transpose_b, [&](auto layout_b) {
                launch_on(portable_product<Real, LayoutA, decltype(layout_b)>{});
            });
        });
    });
}

void launch_multiply(operation &run, const multiplication &job) {
    if (2 * count_tiles(job.c) <= run.card->processors)
        launch_small_multiply(run, job);
    else
        launch_large_multiply(run, job);
}

plssvm_status multiply(device *base, double alpha, const matrix *a, bool transpose_a,
                       const matrix *b, bool transpose_b, double beta, const matrix *c) {
    operation run(base);
    launch_multiply(run, {alpha, *a, transpose_a, *b, transpose_b, beta, *c});
    return run.finish();
}

plssvm_status gram(device *base, const matrix *a, bool transpose, const double *weights,
                   real_type sums, double *out) {
    gram_job job{};
    job.a = *a;
    job.columns_are_lines = !transpose;
    job.length = transpose ? a->columns : a->rows;
    job.size = transpose ? a->rows : a->columns;
    if (a->type == REAL_DOUBLE)
        return gram_in<double, double>(base, job, weights, out);
    if (sums == REAL_DOUBLE)
        return gram_in<double, float>(base, job, weights, out);
    return gram_in<float, float>(base, job, weights, out);
}

} // namespace gpu
