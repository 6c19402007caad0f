/* Small things that all of the library uses: the error path, spans and integer arithmetic. */
#ifndef PLSSVM_CORE_BASE_H
#define PLSSVM_CORE_BASE_H

#include <plssvm_c/base.h>

/* Returns a call's status if it failed. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const plssvm_status status_of_call = (call);                                               \
        if (status_of_call != PLSSVM_OK)                                                           \
            return status_of_call;                                                                 \
    } while (0)

/* The same in a function that has a `status` and a `cleanup:` label. */
#define TRY_OR_CLEAN(call)                                                                         \
    do {                                                                                           \
        status = (call);                                                                           \
        if (status != PLSSVM_OK)                                                                   \
            goto cleanup;                                                                          \
    } while (0)

#define LENGTH(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

enum { MAX_ROWS = INT32_MAX, MAX_INDEX = INT32_MAX, MAX_CLASSES = 4096, MAX_TARGETS = 65536 };

/* A plain pass over fewer numbers than this does not justify waking the other threads. */
enum { PARALLEL_MINIMUM = 1 << 15 };

/* A range of consecutive indices. */
typedef struct span {
    int64_t first;
    int64_t count;
} span;

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t value, int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline int64_t round_up(int64_t value, int64_t multiple) {
    return divide_up(value, multiple) * multiple;
}

/* Piece `index` of `total` things that are cut into pieces of `size`. */
static inline span piece_of(int64_t total, int64_t size, int64_t index) {
    const span piece = {index * size, smaller(size, total - index * size)};
    return piece;
}

#endif
