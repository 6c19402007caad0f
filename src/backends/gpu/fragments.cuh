// What the shared code and a vendor's matrix_core.cuh agree on.
//
// A matrix instruction has a warp multiply a few rows by a few columns. Each lane brings a fragment
// of both, and gets some of the sums. Which lane has what differs from card to card, so only the
// vendor's header knows it. That header defines, in namespace gpu:
//
//   matrix_core          the matrix core that shared memory is laid out for
//   with_matrix_core(f)  in device code, returns f(a value of the running card's matrix core)
//
// A build holds code for several cards, so host code must not depend on either. A core has:
//
//   ADJACENT_COLUMNS     how threads are placed in a tile: see thread_grid
//   halves, doubles      the layouts of its two instructions, or void for one that it lacks
//   STAGES               how many stages of a tile's operands shared memory holds
//   COPIES_ASYNC         whether it has start_copy(), end_copy_group() and await_copy_groups()
//   HALVES_TOGETHER      in a split row, this many high halves alternate with as many low ones
//   FLUSHES_SUBNORMALS   whether the instruction takes a subnormal half for zero
//   round_to_half(), pack_halves(), unpack_half()
//
// A layout has:
//
//   ROWS, COLUMNS        of a thread's rows and columns, how many one instruction covers
//   row_fragment, column_fragment   the arrays that a lane brings
//   column_in(seat)      whose column lies in that seat of a step. Rows lie in the seats
//                        held * GRID + in_grid.
//   load_rows(), load_columns()   two fragments from a step: the high and the low halves, or the
//                        doubles for two instructions. They are for a thread's first rows or
//                        columns; those from its i-th on are i * NEXT_HELD packets further.
//   multiply(sums, rows, columns)   adds to sums[row * COLUMNS + column]
#ifndef PLSSVM_BACKENDS_GPU_FRAGMENTS_CUH
#define PLSSVM_BACKENDS_GPU_FRAGMENTS_CUH

#include "backends/gpu/gpu.cuh"

namespace gpu {

// A block's threads form a square grid with this side. A thread holds several rows and columns of a
// tile, which it shares with the other threads of its row and its column of the grid.
constexpr int GRID = 16;

// Consecutive threads go down the grid, ADJACENT columns at a time.
template <int ADJACENT>
struct thread_grid {
    static ON_DEVICE int row() {
        return thread_number() / ADJACENT % GRID;
    }
    static ON_DEVICE int column() {
        return thread_number() / (ADJACENT * GRID) * ADJACENT + thread_number() % ADJACENT;
    }
};

// A row or column of a tile, as the threads see it.
struct holder {
    int held;    // which of a thread's rows or columns it is
    int in_grid; // of which threads
};

// Rows move in packets of 16 bytes: two doubles, or eight halves.
struct alignas(16) packet {
    unsigned words[4];
};

// Word by word, which compiles to a wide load or store. Clang would copy a whole packet through
// private memory.
ON_DEVICE void copy_packet(packet &to, const packet &from) {
#pragma unroll
    for (int word = 0; word < 4; word++)
        to.words[word] = from.words[word];
}

struct alignas(packet) double_packet {
    double at[2];
};

// A step takes this many packets from each row and column, and puts them in a seat in shared
// memory.
constexpr int STEP_PACKETS = 4;
constexpr int64_t NEXT_HELD = int64_t{GRID} * STEP_PACKETS;

// Where a packet lies in a step. The swizzle keeps the banks apart both for eight threads that
// move two whole rows, and for eight that read the same packet of eight rows.
ON_DEVICE int slot_of(int seat, int packet_number) {
    return seat * STEP_PACKETS + (packet_number ^ (seat / 2 % STEP_PACKETS));
}

// For a card that only has the portable tile.
struct no_matrix_core {
    static constexpr int ADJACENT_COLUMNS = 4;
    static constexpr int STAGES = 1;
    using halves = void;
    using doubles = void;
};

} // namespace gpu

#endif
