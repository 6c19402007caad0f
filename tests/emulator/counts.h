/* How often the emulator's runtime has been called, for tests that bound a job's cost on a card. */
#ifndef PLSSVM_TESTS_EMULATOR_COUNTS_H
#define PLSSVM_TESTS_EMULATOR_COUNTS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct emulator_counts {
    int64_t launches;
    int64_t waits;
    int64_t uploads;
    int64_t downloads;
    int64_t pageable_copies; /* the uploads and downloads whose host memory is not pinned */
    int64_t allocations;
    int64_t pinned_allocations;
} emulator_counts;

/* Returns the calls on all cards since the last time, and counts from zero again. */
emulator_counts emulator_take_counts(void);

#ifdef __cplusplus
}
#endif

#endif
