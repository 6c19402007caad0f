/* Making and freeing contexts. */
#include "context/context.h"

#include "backends/backends.h"
#include "core/memory.h"
#include "core/team.h"

#include <omp.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024 };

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
    if ((unsigned)options->verify > PLSSVM_VERIFY_FULL || options->reserved_too != 0)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "verify is not one of its enumerators, or reserved_too is not 0");
    if ((unsigned)options->wording > PLSSVM_WORDING_PYTHON || options->reserved_third != 0)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "wording is not one of its enumerators, or reserved_third is not 0");
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "threads is %d; it must be from 0 to %d",
                    options->threads, MAX_THREADS);
    if (options->device < 0 || options->memory_limit < 0)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "device and memory_limit must not be negative");
    if (options->backend != PLSSVM_BACKEND_AUTO && !plssvm_backend_built(options->backend))
        return FAIL(monitor, PLSSVM_ERROR_DEVICE, "this build has no %s backend",
                    plssvm_backend_name(options->backend));
    if (options->device_count < PLSSVM_ALL_DEVICES || options->device_count > PLSSVM_MAX_DEVICES ||
        (options->device_count > 0 && !options->devices))
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "device_count must be PLSSVM_ALL_DEVICES, or from 0 to %d with a list",
                    PLSSVM_MAX_DEVICES);
    return PLSSVM_OK;
}

/* Points the options to the context's copy of the device list, which has at least one entry. */
static plssvm_status list_devices(plssvm_context *context, bool for_rank) {
    plssvm_context_options *options = &context->options;
    const bool all = options->device_count == PLSSVM_ALL_DEVICES ||
                     (for_rank && options->device_count == 0 && options->device == 0);
    const int32_t *given = options->device_count > 0 ? options->devices : &options->device;
    int64_t count = larger(options->device_count, 1);
    /* Counting the devices is slow, so device 0 is assumed to exist until it is opened. */
    const bool asks = all || count > 1 || given[0] != 0;
    const int64_t present = asks && options->backend != PLSSVM_BACKEND_OPENMP
                                ? larger(plssvm_device_count(gpu_backend()->id), 1)
                                : 1;
    if (all)
        count = smaller(present, PLSSVM_MAX_DEVICES);
    for (int32_t i = 0; i < count; i++) {
        context->devices[i] = all ? i : given[i];
        if (context->devices[i] < 0 || context->devices[i] >= present)
            return FAIL(&context->monitor, PLSSVM_ERROR_DEVICE, "there is no device %d",
                        context->devices[i]);
    }
    options->devices = context->devices;
    options->device_count = count;
    return PLSSVM_OK;
}

static void stop(plssvm_context *context) {
    if (!group_is_root(context->group))
        context_serve(context, context->group);
    group_close(context->group);
    group_close(context->idle_group);
    gpu_start_free(&context->gpu);
    if (context->host)
        context->host->ops->close(context->host);
    team_stop(&context->monitor);
    if (context->c_locale)
        freelocale(context->c_locale);
}

/* Each listed device but the first has a thread, with a context of its own. */
static void serve_on_thread(device_group *group, int rank, void *shared) {
    const plssvm_context *root = shared;
    plssvm_context_options options = root->options;
    options.device = options.devices[rank];
    options.device_count = 0;
    plssvm_context context = {.monitor.root = &root->monitor};
    context.creation = context_start(&context, &options, NULL);
    context_serve(&context, group);
    stop(&context);
}

plssvm_status context_start(plssvm_context *context, const plssvm_context_options *given,
                            const rank_placement *placement) {
    monitor *monitor = &context->monitor;
    plssvm_context_options *options = &context->options;
    monitor_begin(monitor);
    *options = plssvm_context_defaults();
    TRY(options_import(monitor, given, options, sizeof *options));
    TRY(check_options(monitor, options));
    TRY(list_devices(context, placement != NULL));
    options->device = options->devices[placement ? placement->rank % options->device_count : 0];
    if (options->threads == 0)
        options->threads = (int32_t)smaller(
            omp_get_max_threads(),
            placement && !getenv("OMP_NUM_THREADS") ? placement->processors : MAX_THREADS);
    /* Under `ulimit -v`, threads get at most half of the address space. */
    monitor->threads = options->threads = (int32_t)smaller(
        options->threads, larger(address_space_left() / 2 / THREAD_ADDRESS_BYTES, 1));
    monitor->on_progress = options->progress;
    monitor->on_warning = options->warning;
    monitor->user_data = options->user_data;
    monitor->wording = options->wording;

    context->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!context->c_locale)
        return FAIL(monitor, PLSSVM_ERROR_MEMORY, "out of memory: could not make the C locale");
    TRY(openmp_backend.open(monitor, options, &context->host));
    if (options->backend != PLSSVM_BACKEND_AUTO && options->backend != PLSSVM_BACKEND_OPENMP) {
        const bool found = options->device < plssvm_device_count(options->backend);
        gpu_start_begin(&context->gpu, options);
        if (!found)
            return gpu_start_finish(&context->gpu, monitor); /* reports the reason */
    }
    if (placement || options->device_count == 1)
        return PLSSVM_OK;
    context_expect_work(context);
    return group_of_threads(monitor, (int)options->device_count, serve_on_thread, context,
                            &context->group);
}

plssvm_status plssvm_context_create(const plssvm_context_options *options,
                                    plssvm_context **context) {
    if (!context)
        return PLSSVM_ERROR_ARGUMENT;
    *context = calloc(1, sizeof **context);
    if (!*context)
        return PLSSVM_ERROR_MEMORY;
    (*context)->creation = context_start(*context, options, NULL);
    return (*context)->creation;
}

void plssvm_context_free(plssvm_context *context) {
    if (context)
        stop(context);
    free(context);
}

void plssvm_context_cancel(plssvm_context *context) {
    if (context)
        __atomic_store_n(&context->monitor.cancelled, true, __ATOMIC_RELAXED);
}

const plssvm_verification *plssvm_context_verification(const plssvm_context *context) {
    return context ? &context->verifier.report : NULL;
}

const char *plssvm_last_error(const plssvm_context *context) {
    return context ? context->monitor.message : "there is no context";
}
