/* The emulator's device memory, for tests that make it run out. */
#ifndef PLSSVM_TESTS_EMULATOR_ALLOCATIONS_H
#define PLSSVM_TESTS_EMULATOR_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* From now on gpuMalloc() and gpuMallocHost() ask this first, on any thread. No device may be at
 * work. */
void emulator_refuse_if(bool (*refuses)(void));

/* The buffers that are allocated now, on all devices and in pinned memory. */
size_t emulator_buffers(void);

size_t emulator_pinned_bytes(void);

#ifdef __cplusplus
}
#endif

#endif
