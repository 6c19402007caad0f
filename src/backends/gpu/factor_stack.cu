// The operations on a factor_stack. A block of threads takes one pair.
#include "backends/gpu/gpu.cuh"

namespace gpu {
namespace {

constexpr int MOST_RANK = STACK_BLOCK * MOST_STACK_BLOCKS;

// This block's pair. Its rows are few, so they are counted in 32 bits.
template <class Real>
struct pair_factor {
    const stacked_pair pair;
    const int rank;
    const int size;
    Real *const *blocks;

    // `shared` takes the blocks' addresses, which a kernel's argument cannot give by a variable.
    ON_DEVICE pair_factor(const factor_stack &stack, Real *(&shared)[MOST_STACK_BLOCKS])
        : pair(stack.pairs[blockIdx.x]), rank(stack.block_count * STACK_BLOCK),
          size(static_cast<int>(pair.rows[0] + pair.rows[1])), blocks(shared) {
#pragma unroll
        for (int block = 0; block < MOST_STACK_BLOCKS; block++)
            if (thread_number() == block)
                shared[block] = static_cast<Real *>(stack.blocks[block]);
        __syncthreads();
    }

    ON_DEVICE Real &at(int row, int column) const {
        const int64_t place =
            row < pair.rows[0]
                ? pair.corners[0] + row + column % STACK_BLOCK * pair.rows[0]
                : pair.corners[1] + (row - pair.rows[0]) + column % STACK_BLOCK * pair.rows[1];
        return blocks[column / STACK_BLOCK][place];
    }

    ON_DEVICE double *square(const factor_stack &stack) const {
        return stack.squares + int64_t{blockIdx.x} * rank * rank;
    }
};

// Left-looking Cholesky, a column at a time.
template <class Real>
__global__ void eliminate(const factor_stack stack, const stack_pivot *pivots, double *gained) {
    __shared__ Real *blocks[MOST_STACK_BLOCKS];
    __shared__ Real known[MOST_RANK]; // the pivot's row
    const pair_factor<Real> factor(stack, blocks);
    for (int column = factor.rank - STACK_BLOCK; column < factor.rank; column++) {
        const stack_pivot pivot = pivots[blockIdx.x * STACK_BLOCK + column % STACK_BLOCK];
        for (int k = thread_number(); k <= column; k += THREADS)
            known[k] = pivot.row < 0 ? 0 : factor.at(static_cast<int>(pivot.row), k);
        __syncthreads();
        Real left = known[column];
        for (int k = 0; k < column; k++)
            left -= known[k] * known[k];
        const Real scale = pivot.row >= 0 && left > pivot.least ? 1 / std::sqrt(left) : 0;
        for (int row = thread_number(); row < factor.size; row += THREADS) {
            Real entry = factor.at(row, column);
            for (int k = 0; k < column; k++)
                entry -= factor.at(row, k) * known[k];
            factor.at(row, column) = scale * entry;
        }
        __syncthreads();
    }
    for (int row = thread_number(); row < factor.size; row += THREADS) {
        Real squares = 0;
        for (int k = factor.rank - STACK_BLOCK; k < factor.rank; k++)
            squares += factor.at(row, k) * factor.at(row, k);
        gained[factor.pair.first + row] = squares;
    }
}

template <class Real>
ON_DEVICE void form_capacitance(const pair_factor<Real> &factor, const double *weights,
                                double *square) {
    for (int entry = thread_number(); entry < factor.rank * factor.rank; entry += THREADS) {
        const int i = entry % factor.rank;
        const int j = entry / factor.rank;
        double sum = i == j;
        for (int row = 0; i >= j && row < factor.size; row++)
            sum += weights[row] * factor.at(row, i) * factor.at(row, j);
        square[entry] = sum;
    }
}

// No pivot is below 1, unless rounding has made it so. The diagonal gets their inverse roots.
ON_DEVICE void factor_in_place(int rank, double *square) {
    for (int j = 0; j < rank; j++) {
        __syncthreads();
        double pivot = square[j + j * rank];
        for (int k = 0; k < j; k++)
            pivot -= square[j + k * rank] * square[j + k * rank];
        const double scale = 1 / sqrt(fmax(pivot, 1.0));
        __syncthreads();
        for (int i = j + thread_number(); i < rank; i += THREADS) {
            double entry = square[i + j * rank];
            for (int k = 0; k < j; k++)
                entry -= square[i + k * rank] * square[j + k * rank];
            square[i + j * rank] = i == j ? scale : scale * entry;
        }
    }
    __syncthreads();
}

// Each thread finds columns of L^-1 by forward substitution, and writes them as rows.
ON_DEVICE void invert_factor(int rank, double *square) {
    for (int j = thread_number(); j < rank; j += THREADS)
        for (int i = j + 1; i < rank; i++) {
            double sum = 0;
            for (int k = j; k < i; k++)
                sum -= square[i + k * rank] * square[j + k * rank];
            square[j + i * rank] = sum * square[i + i * rank];
        }
}

template <class Real>
__global__ void factorize(const factor_stack stack) {
    __shared__ Real *blocks[MOST_STACK_BLOCKS];
    const pair_factor<Real> factor(stack, blocks);
    form_capacitance(factor, stack.inverse_diagonal + factor.pair.first, factor.square(stack));
    factor_in_place(factor.rank, factor.square(stack));
    invert_factor(factor.rank, factor.square(stack));
}

// vector = E^-1 (vector - F L^-T L^-1 F' E^-1 vector), with sums in double.
template <class Real>
__global__ void apply(const factor_stack stack, const bool *active, double *vectors) {
    __shared__ Real *blocks[MOST_STACK_BLOCKS];
    __shared__ double small[2][MOST_RANK];
    if (!active[blockIdx.x])
        return;
    const pair_factor<Real> factor(stack, blocks);
    const int rank = factor.rank;
    const double *weights = stack.inverse_diagonal + factor.pair.first;
    const double *square = factor.square(stack);
    double *vector = vectors + factor.pair.first;
    for (int k = thread_number(); k < rank; k += THREADS) {
        double sum = 0;
        for (int row = 0; row < factor.size; row++)
            sum += weights[row] * vector[row] * factor.at(row, k);
        small[0][k] = sum;
    }
    __syncthreads();
    for (int i = thread_number(); i < rank; i += THREADS) {
        double sum = 0;
        for (int k = 0; k <= i; k++)
            sum += square[k + i * rank] * small[0][k];
        small[1][i] = sum;
    }
    __syncthreads();
    for (int i = thread_number(); i < rank; i += THREADS) {
        double sum = 0;
        for (int k = i; k < rank; k++)
            sum += square[i + k * rank] * small[1][k];
        small[0][i] = sum;
    }
    __syncthreads();
    for (int row = thread_number(); row < factor.size; row += THREADS) {
        double rest = vector[row];
        for (int k = 0; k < rank; k++)
            rest -= factor.at(row, k) * small[0][k];
        vector[row] = weights[row] * rest;
    }
}

template <class Function>
void with_type_of(const factor_stack *stack, Function function) {
    with_type(static_cast<real_type>(stack->type), function);
}

} // namespace

plssvm_status stack_eliminate(device *base, const factor_stack *stack, const stack_pivot *pivots,
                              double *gained) {
    operation run(base);
    const stack_pivot *sent = run.send(pivots, stack->count * STACK_BLOCK);
    auto *result = run.scratch<double>(stack->length);
    with_type_of(stack, [&](auto real) {
        run.launch(eliminate<decltype(real)>, stack->count, *stack, sent, result);
    });
    run.download(gained, result, stack->length * int64_t{sizeof(double)});
    return run.finish();
}

plssvm_status stack_factorize(device *base, const factor_stack *stack) {
    operation run(base);
    with_type_of(stack,
                 [&](auto real) { run.launch(factorize<decltype(real)>, stack->count, *stack); });
    return run.finish();
}

plssvm_status stack_apply(device *base, const factor_stack *stack, const bool *active,
                          const double *in, double *out) {
    operation run(base);
    run.reserve(operation::room_for<bool>(stack->count) +
                operation::room_for<double>(stack->length));
    const bool *flags = run.send(active, stack->count);
    double *vectors = run.send(in, stack->length);
    with_type_of(stack, [&](auto real) {
        run.launch(apply<decltype(real)>, stack->count, *stack, flags, vectors);
    });
    run.download(out, vectors, stack->length * int64_t{sizeof(double)});
    return run.finish();
}

} // namespace gpu
