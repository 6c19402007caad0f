// Counts the calls of the runtime. With EMULATOR_COUNTS set, a program prints them as it ends.
#include "emulator.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace {

std::mutex turn;
emulator_counts counts;

__attribute__((destructor)) void print_counts() {
    if (getenv("EMULATOR_COUNTS"))
        fprintf(stderr,
                "emulator: %" PRId64 " launches, %" PRId64 " waits, %" PRId64 " uploads, %" PRId64
                " downloads, %" PRId64 " of those copies pageable, %" PRId64
                " allocations, %" PRId64 " of pinned memory\n",
                counts.launches, counts.waits, counts.uploads, counts.downloads,
                counts.pageable_copies, counts.allocations, counts.pinned_allocations);
}

} // namespace

void count_call(int64_t emulator_counts::*kind) {
    const std::lock_guard lock(turn);
    ++(counts.*kind);
}

emulator_counts emulator_take_counts() {
    const std::lock_guard lock(turn);
    return std::exchange(counts, {});
}
