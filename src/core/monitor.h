/* What a call reports to its caller: the error message, warnings, progress and each phase's time.
 *
 * Any thread of a call may fail or poll. The first failure's message is kept, and only the caller's
 * thread runs the callbacks. */
#ifndef PLSSVM_CORE_MONITOR_H
#define PLSSVM_CORE_MONITOR_H

#include "core/base.h"

#include <plssvm_c/context.h>

#include <pthread.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MESSAGE_SIZE = 1024, PHASE_COUNT = PLSSVM_PHASE_TUNING + 1 };

typedef struct monitor {
    plssvm_progress_callback on_progress;
    plssvm_warning_callback on_warning;
    void *user_data;
    plssvm_wording wording;
    pthread_t caller;
    unsigned callers_float_mode;

    int threads;           /* of the context */
    struct team *team;     /* its helpers, from the first loop that needs them until team_stop() */
    int most_blas_callers; /* 0 until it is known; accessed atomically */

    const struct monitor *root; /* if not NULL, cancelling that monitor cancels this one */
    bool cancelled;             /* never cleared; accessed atomically */
    plssvm_status status;       /* of the first failure; accessed atomically */
    char message[MESSAGE_SIZE];
    char last_warning[MESSAGE_SIZE];

    plssvm_progress progress;
    bool holds_progress; /* see monitor_hold() */
    double step_begin;   /* the part of the phase that the running operation covers */
    double step_end;
    plssvm_phase timed_phase;
    double phase_began;
    double seconds[PHASE_COUNT];
} monitor;

/* Starts a public call on this thread. */
void monitor_begin(monitor *monitor);

void monitor_record(monitor *monitor, plssvm_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Chooses between two spellings of a part of a message that mentions a setting. */
static inline const char *worded(const monitor *monitor, const char *for_programs,
                                 const char *for_python) {
    return monitor->wording == PLSSVM_WORDING_PYTHON ? for_python : for_programs;
}

static inline const char *cost_name(const monitor *monitor) {
    return worded(monitor, "the cost", "C");
}

static inline const char *tolerance_name(const monitor *monitor) {
    return worded(monitor, "the tolerance", "tol");
}

/* Adds to the message of the failure. No other thread may be at work. */
void monitor_append(monitor *monitor, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Records a failure, and evaluates to its status. */
#define FAIL(monitor, status, ...) (monitor_record(monitor, status, __VA_ARGS__), (status))

#define OUT_OF_MEMORY(monitor, bytes)                                                              \
    FAIL(monitor, PLSSVM_ERROR_MEMORY, "out of memory: could not allocate %.0f bytes",             \
         (double)(bytes))

/* The first failure so far, on any thread. Loops that cannot return early end on this. */
plssvm_status monitor_status(const monitor *monitor);

/* Clears the failure, for a caller that has a fallback. No other thread may be running. */
void monitor_recover(monitor *monitor);

/* A warning that repeats the call's last one, as each fold's might, is dropped. */
void monitor_warn(monitor *monitor, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Charges the time so far to the phase that ends, and starts another. Only the caller's thread
 * counts. */
void monitor_phase(monitor *monitor, plssvm_phase phase);

/* For a job that repeats the phases many times, perhaps on several threads. Until
 * monitor_release(), the caller sees the present phase, with the largest fraction that was given
 * here on the caller's thread. Call it first while no other thread is at work. */
void monitor_hold(monitor *monitor, double fraction);
void monitor_release(monitor *monitor);

/* Sets the iteration and the residual that the caller sees, if this is the caller's thread. */
void monitor_show(monitor *monitor, int64_t iteration, double residual);

/* Says which part of the phase the next operation covers. */
void monitor_step(monitor *monitor, double begin, double end);

/* Reports how much of the operation is done, and returns monitor_status(). */
plssvm_status monitor_poll(monitor *monitor, double done);

/* Only gives the caller a chance to cancel. */
plssvm_status monitor_check(monitor *monitor);

#ifdef __cplusplus
}
#endif

#endif
