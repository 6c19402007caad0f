/* Contexts, and the choice of a device. */
#include "core/context.h"

#include "backends/backends.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024 };

/* Starting a GPU takes about 0.3 s, in which a server core does this many operations. */
static const double GPU_START_OPERATIONS_PER_THREAD = 2e10;

const char *plssvm_version(void) {
    return PLSSVM_VERSION;
}

void plssvm_context_options_init(plssvm_context_options *options, size_t size) {
    const plssvm_context_options defaults = {0};
    options_export(options, size, &defaults, sizeof defaults);
}

static plssvm_status check_options(monitor *monitor, const plssvm_context_options *options) {
    if ((unsigned)options->backend > PLSSVM_BACKEND_HIP)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "there is no backend %d",
                    (int)options->backend);
    if ((unsigned)options->tile > PLSSVM_TILE_PORTABLE || options->reserved != 0)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "tile is not one of its enumerators, or reserved is not 0");
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "threads is %d; it must be from 0 to %d",
                    options->threads, MAX_THREADS);
    if (options->device < 0 || options->memory_limit < 0)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "device and memory_limit must not be negative");
    if (options->backend != PLSSVM_BACKEND_AUTO && !plssvm_backend_built(options->backend))
        return FAIL(monitor, PLSSVM_ERROR_DEVICE, "this build has no %s backend",
                    plssvm_backend_name(options->backend));
    if (options->device > 0 && (options->backend == PLSSVM_BACKEND_OPENMP ||
                                options->device >= plssvm_device_count(gpu_backend()->id)))
        return FAIL(monitor, PLSSVM_ERROR_DEVICE, "there is no device %d", options->device);
    return PLSSVM_OK;
}

static plssvm_status start(plssvm_context *context, const plssvm_context_options *given) {
    monitor *monitor = &context->monitor;
    plssvm_context_options *options = &context->options;
    *options = plssvm_context_defaults();
    TRY(options_import(monitor, given, options, sizeof *options));
    TRY(check_options(monitor, options));
    if (options->threads == 0)
        options->threads = (int32_t)smaller(omp_get_max_threads(), MAX_THREADS);
    monitor->on_progress = options->progress;
    monitor->on_warning = options->warning;
    monitor->user_data = options->user_data;

    context->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!context->c_locale)
        return FAIL(monitor, PLSSVM_ERROR_MEMORY, "out of memory: could not make the C locale");
    TRY(openmp_backend.open(monitor, options, &context->host));
    if (options->backend == PLSSVM_BACKEND_AUTO || options->backend == PLSSVM_BACKEND_OPENMP)
        return PLSSVM_OK;
    const bool found = options->device < plssvm_device_count(options->backend);
    gpu_start_begin(&context->gpu, options);
    return found ? PLSSVM_OK : gpu_start_finish(&context->gpu, monitor); /* which says why not */
}

plssvm_status plssvm_context_create(const plssvm_context_options *options,
                                    plssvm_context **context) {
    if (!context)
        return PLSSVM_ERROR_ARGUMENT;
    *context = calloc(1, sizeof **context);
    if (!*context)
        return PLSSVM_ERROR_MEMORY;
    monitor_begin(&(*context)->monitor);
    (*context)->creation = start(*context, options);
    return (*context)->creation;
}

void plssvm_context_free(plssvm_context *context) {
    if (!context)
        return;
    gpu_start_free(&context->gpu);
    if (context->host)
        context->host->ops->close(context->host);
    if (context->c_locale)
        freelocale(context->c_locale);
    free(context);
}

void plssvm_context_cancel(plssvm_context *context) {
    if (context)
        __atomic_store_n(&context->monitor.cancelled, true, __ATOMIC_RELAXED);
}

const char *plssvm_last_error(const plssvm_context *context) {
    return context ? context->monitor.message : "there is no context";
}

void context_expect_work(plssvm_context *context) {
    if (context->options.backend == PLSSVM_BACKEND_AUTO)
        gpu_start_begin(&context->gpu, &context->options);
}

plssvm_status context_device(plssvm_context *context, double operations, device **device) {
    const plssvm_context_options *options = &context->options;
    /* A start that has begun will be waited for anyway; only the copies remain to be repaid. */
    const double repaying =
        GPU_START_OPERATIONS_PER_THREAD * options->threads / (context->gpu.begun ? 32 : 1);
    *device = context->host;
    if (options->backend == PLSSVM_BACKEND_OPENMP ||
        (options->backend == PLSSVM_BACKEND_AUTO && operations < repaying))
        return PLSSVM_OK;
    gpu_start_begin(&context->gpu, options);
    TRY(gpu_start_finish(&context->gpu, &context->monitor));
    if (context->gpu.device)
        *device = context->gpu.device;
    return PLSSVM_OK;
}

plssvm_status plssvm_device_describe(plssvm_context *context, const plssvm_device_info **info) {
    CLEAR_RESULT(info);
    BEGIN_CALL(context, info);
    device *device;
    device_details *details = &context->details;
    TRY(context_device(context, INFINITY, &device));
    device->ops->describe(device, details);
    context->info = (plssvm_device_info){device->backend,    device->threads, device->name,
                                         details->processor, details->driver, details->compiler};
    *info = &context->info;
    return PLSSVM_OK;
}

plssvm_status context_memory_budget(plssvm_context *context, device *device, int64_t row_bytes,
                                    int64_t *bytes) {
    TRY(device->ops->free_memory(device, bytes));
    if (row_bytes > *bytes)
        return FAIL(&context->monitor, PLSSVM_ERROR_MEMORY,
                    "the rows need %" PRId64 " bytes on %s, and %" PRId64 " are free", row_bytes,
                    device->name, *bytes);
    *bytes -= row_bytes;
    /* The solver's plan depends on the budget. Keeping its three leading bits lets runs repeat
     * while free memory wavers. */
    *bytes -= *bytes / 8;
    int64_t unit = 1;
    while (unit <= *bytes / 8)
        unit *= 2;
    *bytes -= *bytes % unit;
    if (context->options.memory_limit > 0)
        *bytes = smaller(*bytes, context->options.memory_limit);
    return PLSSVM_OK;
}
