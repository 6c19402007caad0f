// The emulator's threads: one fiber each, made once and used by every block.
#include "vendor.h"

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
    bool finished;
    const void *stack;
    size_t stack_bytes;
    std::vector<char> memory;
};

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
        self.finished = true;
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

// Runs each thread up to its next barrier. Returns whether the block has finished.
bool run_to_barrier(unsigned threads, bool reverse) {
    unsigned finished = 0;
    for (unsigned turn = 0; turn < threads; turn++) {
        threadIdx.x = reverse ? threads - 1 - turn : turn;
        fiber &thread = *fibers[threadIdx.x];
        thread.finished = false;
        switch_fiber(scheduler, thread);
        finished += thread.finished;
    }
    if (finished != 0 && finished != threads) {
        fputs("emulator: only some threads of a block reached a barrier\n", stderr);
        abort();
    }
    return finished == threads;
}

} // namespace

void __syncthreads() { // NOLINT(bugprone-reserved-identifier)
    switch_fiber(*fibers[threadIdx.x], scheduler);
}

void emulate_launch(unsigned blocks, unsigned threads, const std::function<void()> &kernel) {
    const std::lock_guard<std::mutex> lock(one_launch);
    const bool reverse = getenv("EMULATOR_REVERSE") != nullptr;
    while (fibers.size() < threads)
        make_fiber();
    running_kernel = &kernel;
    gridDim.x = blocks;
    for (unsigned turn = 0; turn < blocks; turn++) {
        blockIdx.x = reverse ? blocks - 1 - turn : turn;
        while (!run_to_barrier(threads, reverse)) {
        }
    }
}
