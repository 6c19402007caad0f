/* A batch of small arrays in one operation of the GPU backend, for tests that are written in C. */
#ifndef PLSSVM_TESTS_EMULATOR_MANY_ARRAYS_H
#define PLSSVM_TESTS_EMULATOR_MANY_ARRAYS_H

#include "backends/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `in` and `out` each hold `count` arrays of these lengths, end to end. Each array is sent by
 * itself, negated by a launch of its own, and downloaded by itself. */
plssvm_status negate_arrays(device *card, int count, const int64_t *lengths, const float *in,
                            float *out);

#ifdef __cplusplus
}
#endif

#endif
