// What the parts of the emulator share.
#ifndef PLSSVM_TESTS_EMULATOR_EMULATOR_H
#define PLSSVM_TESTS_EMULATOR_EMULATOR_H

#include "vendor.h"

constexpr unsigned MOST_THREADS = 1024;

unsigned emulated_lanes();
bool emulated_fault(const char *name);

void run_blocks(unsigned blocks, unsigned threads, const std::function<void()> &kernel);

// Waits until all lanes of the warp ask for the same instruction, which then runs once.
void join_warp(void (*instruction)());

[[noreturn]] void kernel_is_wrong(const char *what);

#endif
