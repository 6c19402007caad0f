// What the parts of the emulator share.
#ifndef PLSSVM_TESTS_EMULATOR_EMULATOR_H
#define PLSSVM_TESTS_EMULATOR_EMULATOR_H

#include "counts.h"
#include "vendor.h"

#include <memory_resource>

constexpr unsigned MOST_THREADS = 1024;

unsigned emulated_lanes();

// Whether EMULATOR_FAULT names this fault for the current card.
bool emulated_fault(const char *name);

// What goes wrong in one launch.
struct launch_fault {
    bool refused;
    unsigned first_block; // those before it are sound
    bool idle;
    exponent_factors exponents;
};

// These two are for the current card. Its launches are counted from when it was last opened.
void note_opening();
launch_fault next_launch_fault();

constexpr int MOST_DEVICES = 8;
int current_device();

// Whether the variable is unset, or has the number of the current card.
bool card_is_chosen_by(const char *variable);

// Whether the bytes lie within one buffer of the current card.
bool card_holds(const void *address, size_t bytes);

// Whether they lie within one block of pinned host memory.
bool is_pinned(const void *address, size_t bytes);

// Returns gpuSuccess if `valid`. Otherwise it returns the error, and keeps it for
// gpuGetLastError().
gpuError_t require(bool valid, gpuError_t otherwise = gpuErrorInvalidValue);

// It allocates inside the C++ library, so a suite that wraps malloc() and operator new does not
// take the emulator's own memory for that of the code under test.
inline std::pmr::memory_resource *own_memory() {
    return std::pmr::new_delete_resource();
}

void count_call(int64_t emulator_counts::*kind);

struct kernel_launch {
    int device;
    unsigned blocks;
    unsigned threads;
    launch_fault fault;
    kernel_call call;
};

// Runs all the blocks, and returns when they have ended. Any thread may call it.
void run_launch(const kernel_launch &launch);

// Runs every `step`-th block, from the `first` in turn, on the calling thread.
void run_blocks(const kernel_launch &launch, unsigned first, unsigned step);

// Waits until all lanes of the warp ask for the same instruction, which then runs once.
void join_warp(void (*instruction)());

[[noreturn]] void kernel_is_wrong(const char *what);

#endif
