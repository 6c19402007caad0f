// The emulator's threads: one fiber each, made once and used by every block.
#include "emulator.h"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <ucontext.h>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

emulated_index threadIdx, blockIdx, gridDim;

namespace {

constexpr size_t STACK_BYTES = 64 << 10;

struct fiber {
    ucontext_t start; // used once; swapcontext() would cost two system calls at every barrier
    void *resume[5];
    bool started;
    void (*waits_for)(); // a warp's instruction, or one of the two below
    const void *stack;
    size_t stack_bytes;
    std::vector<char> memory;
};

void barrier() {
}

void end_of_kernel() {
}

std::mutex one_launch;
std::vector<std::unique_ptr<fiber>> fibers;
fiber scheduler;
const std::function<void()> *running_kernel;

// AddressSanitizer has to be told when the stack changes. It reports the stack that was left.
#ifdef __SANITIZE_ADDRESS__
void leave(void **kept, const fiber &to) {
    __sanitizer_start_switch_fiber(kept, to.stack, to.stack_bytes);
}

void arrive(void *kept, fiber &from) {
    __sanitizer_finish_switch_fiber(kept, &from.stack, &from.stack_bytes);
}
#else
void leave(void ** /*kept*/, const fiber & /*to*/) {
}

void arrive(void * /*kept*/, fiber & /*from*/) {
}
#endif

__attribute__((noinline, no_sanitize_address)) void jump_to(fiber &to) {
    if (to.started)
        __builtin_longjmp(to.resume, 1);
    to.started = true;
    setcontext(&to.start);
}

__attribute__((noinline, no_sanitize_address)) void suspend(fiber &from, fiber &to) {
    from.started = true;
    if (__builtin_setjmp(from.resume) == 0)
        jump_to(to);
}

void switch_fiber(fiber &from, fiber &to) {
    void *kept = nullptr;
    leave(&kept, to);
    suspend(from, to);
    arrive(kept, to);
}

void run_threads_forever() {
    arrive(nullptr, scheduler);
    for (fiber &self = *fibers[threadIdx.x];;) {
        (*running_kernel)();
        self.waits_for = end_of_kernel;
        switch_fiber(self, scheduler);
    }
}

void make_fiber() {
    fiber &made = *fibers.emplace_back(std::make_unique<fiber>());
    made.memory.resize(STACK_BYTES);
    made.stack = made.memory.data();
    made.stack_bytes = STACK_BYTES;
    getcontext(&made.start);
    made.start.uc_stack = {made.memory.data(), 0, STACK_BYTES};
    makecontext(&made.start, run_threads_forever, 0);
}

struct order {
    unsigned lanes;
    bool reverse;

    unsigned nth(unsigned turn, unsigned count) const {
        return reverse ? count - 1 - turn : turn;
    }
};

// Runs a warp up to a barrier or the end, and returns which.
auto run_warp(unsigned warp, order order) {
    for (;;) {
        for (unsigned turn = 0; turn < order.lanes; turn++) {
            threadIdx.x = warp * order.lanes + order.nth(turn, order.lanes);
            switch_fiber(scheduler, *fibers[threadIdx.x]);
        }
        const auto next = fibers[threadIdx.x]->waits_for;
        for (unsigned lane = 0; lane < order.lanes; lane++)
            if (fibers[warp * order.lanes + lane]->waits_for != next)
                kernel_is_wrong(
                    "only some lanes of a warp reached a barrier or a matrix instruction");
        if (next == barrier || next == end_of_kernel)
            return next;
        next();
    }
}

void run_block(unsigned warps, order order) {
    for (unsigned finished = 0; finished < warps;) {
        for (unsigned turn = 0; turn < warps; turn++)
            finished += run_warp(order.nth(turn, warps), order) == end_of_kernel;
        if (finished != 0 && finished != warps)
            kernel_is_wrong("only some warps of a block reached a barrier");
    }
}

} // namespace

void kernel_is_wrong(const char *what) {
    fprintf(stderr, "emulator: %s\n", what);
    abort();
}

unsigned emulated_lanes() {
    const char *lanes = getenv("EMULATOR_LANES");
    return lanes && strcmp(lanes, "64") == 0 ? 64 : 32;
}

void join_warp(void (*instruction)()) {
    fiber &self = *fibers[threadIdx.x];
    self.waits_for = instruction;
    switch_fiber(self, scheduler);
}

void __syncthreads() { // NOLINT(bugprone-reserved-identifier)
    join_warp(barrier);
}

void run_blocks(unsigned blocks, unsigned threads, const std::function<void()> &kernel) {
    const std::lock_guard<std::mutex> lock(one_launch);
    const order order{emulated_lanes(), getenv("EMULATOR_REVERSE") != nullptr};
    while (fibers.size() < threads)
        make_fiber();
    running_kernel = &kernel;
    gridDim.x = blocks;
    for (unsigned turn = 0; turn < blocks; turn++) {
        blockIdx.x = order.nth(turn, blocks);
        run_block(threads / order.lanes, order);
    }
}
