/* The OpenMP backend: its instruction sets, its memory, and its table of operations. */
#include "backends/backends.h"
#include "backends/openmp/openmp.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct instruction_set {
    const char *name;
    const cpu_kernels *float_kernels;
    const cpu_kernels *double_kernels;
    double speed; /* of arithmetic, against AVX-512 */
} instruction_set;

static const instruction_set INSTRUCTION_SETS[] = {
    [PLSSVM_SIMD_BASELINE] = {"128-bit vectors", &kernels_baseline_float, &kernels_baseline_double,
                              0.2},
#ifdef __x86_64__
    [PLSSVM_SIMD_AVX2] = {"AVX2", &kernels_avx2_float, &kernels_avx2_double, 0.6},
    [PLSSVM_SIMD_AVX512] = {"AVX-512", &kernels_avx512_float, &kernels_avx512_double, 1},
#endif
};

/* On Zen 5, our kernel ran a factor's products, whose side is at most this, as fast as OpenBLAS's
 * best, and faster than the one for AVX2 that OpenBLAS takes on a processor newer than itself. */
enum { AVX512_THIN_SIDE = 256 };

static plssvm_simd widest_simd(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return PLSSVM_SIMD_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return PLSSVM_SIMD_AVX2;
#endif
    return PLSSVM_SIMD_BASELINE;
}

static void close_cpu(device *device) {
    free(device);
}

static plssvm_status free_memory(device *device, int64_t *bytes) {
    /* The threads may have mapped their shares already, so some of what is left is always free. */
    const int64_t left = address_space_left();
    const int64_t addresses =
        larger(left - (int64_t)device->threads * THREAD_ADDRESS_BYTES, left / 4);
    *bytes = larger(smaller(memory_available(), addresses), 0);
    return PLSSVM_OK;
}

static plssvm_status resize(device *device, void **buffer, int64_t kept, int64_t bytes) {
    (void)device, (void)kept;
    void *resized = memory_resize(&(monitor){0}, *buffer, bytes, 1);
    if (!resized)
        return PLSSVM_ERROR_MEMORY;
    *buffer = resized;
    return PLSSVM_OK;
}

static void release(device *device, void *buffer) {
    (void)device;
    free(buffer);
}

static plssvm_status copy(device *device, void *to, const void *from, int64_t bytes) {
    (void)device;
    memcpy(to, from, (size_t)bytes);
    return PLSSVM_OK;
}

static plssvm_status adopt_rows(device *device, const kernel_function *kernel, device_rows *rows) {
    (void)device, (void)kernel, (void)rows;
    return PLSSVM_OK;
}

/* It tells which processor OpenBLAS takes this one for. Another BLAS lacks it. */
extern char *openblas_get_config(void) __attribute__((weak));

static void describe(device *device, device_details *details) {
    snprintf(details->processor, sizeof details->processor, "%s", device->name);
    FILE *file = fopen("/proc/cpuinfo", "re");
    for (char line[256]; file && fgets(line, sizeof line, file);)
        if (sscanf(line, "model name : %255[^\n]", details->processor) == 1)
            break;
    if (file)
        fclose(file);
    snprintf(details->driver, sizeof details->driver, "OpenMP %d, %s", _OPENMP,
             openblas_get_config ? openblas_get_config() : "an unknown BLAS");
    details->compiler = HOST_COMPILER;
}

static const device_ops CPU_OPS = {
    .close = close_cpu,
    .free_memory = free_memory,
    .resize = resize,
    .release = release,
    .upload = copy,
    .download = copy,
    .adopt_rows = adopt_rows,
    .multiply = cpu_multiply,
    .matrix_vector = cpu_matrix_vector,
    .sparse_vector = cpu_sparse_vector,
    .gram = cpu_gram,
    .row_norms = cpu_row_norms,
    .gather_rows = cpu_gather_rows,
    .kernel_block = cpu_kernel_block,
    .product_create = cpu_product_create,
    .product_store = cpu_product_store,
    .product_apply = cpu_product_apply,
    .product_free = cpu_product_free,
    .queue_open = cpu_queue_open,
    .queue_multiply = cpu_queue_multiply,
    .queue_sweep = cpu_queue_sweep,
    .queue_sum = cpu_queue_sum,
    .queue_finish = cpu_queue_finish,
    .probe_memory = cpu_probe_memory,
    .probe_arithmetic = cpu_probe_arithmetic,
    .describe = describe,
};

static int32_t device_count(void) {
    return 1;
}

static void write_name(plssvm_simd simd, char *name, size_t size) {
    snprintf(name, size, "CPU (%s)", INSTRUCTION_SETS[simd].name);
}

static bool device_name(int32_t index, char *name, size_t size) {
    write_name(widest_simd(), name, size);
    return index == 0;
}

static plssvm_status open_cpu(monitor *monitor, const plssvm_context_options *options,
                              device **result) {
    const plssvm_simd simd = options->simd == PLSSVM_SIMD_AUTO ? widest_simd() : options->simd;
    if ((unsigned)simd > widest_simd())
        return FAIL(monitor, PLSSVM_ERROR_DEVICE,
                    "this processor lacks the vector instructions asked for; its widest are %s",
                    INSTRUCTION_SETS[widest_simd()].name);
    cpu_device *cpu = calloc(1, sizeof *cpu);
    if (!cpu)
        return OUT_OF_MEMORY(monitor, sizeof *cpu);
    const instruction_set *set = &INSTRUCTION_SETS[simd];
    cpu->float_kernels = set->float_kernels;
    cpu->double_kernels = set->double_kernels;
    cpu->thin_side = simd == PLSSVM_SIMD_AVX512 ? AVX512_THIN_SIDE : 0;
    cpu->base = (device){
        .ops = &CPU_OPS,
        .monitor = monitor,
        .backend = PLSSVM_BACKEND_OPENMP,
        .threads = options->threads,
        .host_memory = true,
        /* Measured on two cores of a Skylake server: 130 GFLOP/s; 16 GB/s read; and
         * from 0.8 to 3 GB/s for a first write, with the host's help. */
        .costs = {.read_byte = 8 * set->speed,
                  .write_byte = 128 * set->speed,
                  .kernel_entry = 34,
                  .float_feature = 2,
                  .sparse_nonzero = 3.5,
                  .double_factor = 2.2,
                  .host_operation = 4.0 * options->threads,
                  .fewest_shared_rows = INT64_C(512) * options->threads},
    };
    cpu->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    cpu->alone = (device_queue){&cpu->base, 1};
    cpu->team = (device_queue){&cpu->base, options->threads};
    write_name(simd, cpu->base.name, sizeof cpu->base.name);
    *result = &cpu->base;
    return PLSSVM_OK;
}

const backend openmp_backend = {PLSSVM_BACKEND_OPENMP, device_count, device_name, open_cpu, NULL};
