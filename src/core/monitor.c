#include "core/monitor.h"

#include "core/float_mode.h"
#include "core/memory.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool on_callers_thread(const monitor *monitor) {
    return pthread_equal(pthread_self(), monitor->caller) != 0;
}

void monitor_begin(monitor *monitor) {
    monitor->caller = pthread_self();
    monitor->callers_float_mode = float_mode();
    monitor->most_blas_callers = 0;
    monitor->last_warning[0] = '\0';
    monitor_recover(monitor);
    monitor->progress = (plssvm_progress){.phase = PLSSVM_PHASE_PREPARING};
    monitor->timed_phase = PLSSVM_PHASE_PREPARING;
    monitor->phase_began = omp_get_wtime();
    memset(monitor->seconds, 0, sizeof monitor->seconds);
    monitor_step(monitor, 0, 1);
}

void monitor_record(monitor *monitor, plssvm_status status, const char *format, ...) {
    plssvm_status none = PLSSVM_OK;
    if (!__atomic_compare_exchange_n(&monitor->status, &none, status, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(monitor->message, sizeof monitor->message, format, arguments);
    va_end(arguments);
    const address_limit limit =
        status == PLSSVM_ERROR_MEMORY ? tightest_address_limit() : (address_limit){0};
    if (limit.name && !strstr(monitor->message, limit.name)) /* as one that is passed on may have */
        monitor_append(monitor, " (%s is %" PRId64 ")", limit.name, limit.bytes / 1024);
}

void monitor_append(monitor *monitor, const char *format, ...) {
    const size_t length = strlen(monitor->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(monitor->message + length, sizeof monitor->message - length, format, arguments);
    va_end(arguments);
}

plssvm_status monitor_status(const monitor *monitor) {
    return __atomic_load_n(&monitor->status, __ATOMIC_RELAXED);
}

void monitor_recover(monitor *monitor) {
    monitor->status = PLSSVM_OK;
    monitor->message[0] = '\0';
}

void monitor_warn(monitor *monitor, const char *format, ...) {
    if (!monitor->on_warning)
        return;
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (strcmp(message, monitor->last_warning) == 0)
        return;
    memcpy(monitor->last_warning, message, sizeof message);
    monitor->on_warning(message, monitor->user_data);
}

void monitor_phase(monitor *monitor, plssvm_phase phase) {
    if (!on_callers_thread(monitor))
        return;
    const double now = omp_get_wtime();
    monitor->seconds[monitor->timed_phase] += now - monitor->phase_began;
    monitor->phase_began = now;
    monitor->timed_phase = phase;
    if (monitor->holds_progress)
        return;
    monitor->progress.phase = phase;
    monitor->progress.fraction = 0;
    monitor_step(monitor, 0, 1);
}

void monitor_hold(monitor *monitor, double fraction) {
    if (!on_callers_thread(monitor))
        return;
    if (!monitor->holds_progress) /* other threads may be reading it */
        monitor->holds_progress = true;
    monitor->progress.fraction = fmax(monitor->progress.fraction, fraction);
}

void monitor_show(monitor *monitor, int64_t iteration, double residual) {
    if (!on_callers_thread(monitor))
        return;
    monitor->progress.iteration = iteration;
    monitor->progress.residual = residual;
}

void monitor_release(monitor *monitor) {
    monitor->holds_progress = false;
}

void monitor_step(monitor *monitor, double begin, double end) {
    if (!on_callers_thread(monitor))
        return;
    monitor->step_begin = begin;
    monitor->step_end = end;
}

plssvm_status monitor_poll(monitor *monitor, double done) {
    if (on_callers_thread(monitor) && !monitor->holds_progress)
        monitor->progress.fraction =
            monitor->step_begin + done * (monitor->step_end - monitor->step_begin);
    return monitor_check(monitor);
}

static bool is_cancelled(const monitor *monitor) {
    return __atomic_load_n(&monitor->cancelled, __ATOMIC_RELAXED) ||
           monitor_status(monitor) == PLSSVM_CANCELLED;
}

static bool caller_goes_on(const monitor *monitor) {
    const unsigned library_mode = float_mode();
    set_float_mode(monitor->callers_float_mode);
    const bool goes_on = monitor->on_progress(&monitor->progress, monitor->user_data);
    set_float_mode(library_mode);
    return goes_on;
}

plssvm_status monitor_check(monitor *monitor) {
    if (is_cancelled(monitor) || (monitor->root && is_cancelled(monitor->root)))
        monitor_record(monitor, PLSSVM_CANCELLED, "cancelled");
    if (monitor->on_progress && on_callers_thread(monitor) && !monitor_status(monitor) &&
        !caller_goes_on(monitor))
        monitor_record(monitor, PLSSVM_CANCELLED, "cancelled");
    return monitor_status(monitor);
}

const char *plssvm_phase_name(plssvm_phase phase) {
    static const char *const names[PHASE_COUNT] = {
        "reading",    "preparing", "preconditioning", "solving", "checking",
        "predicting", "writing",   "training",        "tuning",
    };
    return (unsigned)phase < PHASE_COUNT ? names[phase] : "unknown";
}
