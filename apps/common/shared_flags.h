/* The flags that several programs have. They set fields of the `program`. */
#ifndef PLSSVM_APPS_SHARED_FLAGS_H
#define PLSSVM_APPS_SHARED_FLAGS_H

#include "common/command_line.h"

extern const flag COMPUTING_FLAGS[];
extern const flag TABLE_FLAGS[];
extern const flag COMMON_FLAGS[];

#define SIMD_HELP "the CPU's instructions: auto, baseline, avx2 or avx512 (auto)"
#define TILE_HELP "auto or portable (auto: a GPU's matrix cores, if it has them)"

/* For the programs that list these among their own. */
bool set_memory(const argument *argument, void *settings);
bool set_simd(const argument *argument, void *settings);
bool set_devices(const argument *argument, void *settings);
bool set_tile(const argument *argument, void *settings);
bool set_probabilities(const argument *argument, void *settings);

#endif
