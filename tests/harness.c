/* Usage: suite TARGET [PATTERN], where TARGET is baseline, avx2, avx512, openmp, cuda, hip, or
 * portable: CUDA without its matrix units. */
#include "harness.h"

#include "backends/device.h"

#include <dirent.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_TESTS = 256, EXIT_SKIPPED = 77 };

static struct CMUnitTest tests[MAX_TESTS];
static void (*bodies[MAX_TESTS])(fixture *);
static size_t test_count;
static plssvm_context_options target;
static fixture current;
static monitor pool_monitor;

static void note_warning(const char *message, void *user_data) {
    (void)user_data;
    const size_t used = strlen(current.warnings);
    snprintf(current.warnings + used, sizeof current.warnings - used, "%s\n", message);
}

void restart_context(fixture *test) {
    plssvm_context_free(test->context);
    assert_ok(plssvm_context_create(&test->options, &test->context));
}

struct device *device_of(fixture *test) {
    struct device *device = NULL;
    assert_ok(context_device(test->context, 0, &device));
    return device;
}

void require_huge_card(fixture *test) {
    device *device = device_of(test);
    int64_t bytes = 0;
    assert_ok(device->ops->free_memory(device, &bytes));
    if (device->host_memory || bytes < INT64_C(18) << 30)
        skip();
}

static int set_up(void **state) {
    (void)state;
    current = (fixture){
        .options = target, .pool = {.monitor = &pool_monitor}, .folder = "/tmp/plssvm-test-XXXXXX"};
    restart_context(&current);
    return !mkdtemp(current.folder) || chdir(current.folder) != 0;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk) {
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

static int tear_down(void **state) {
    (void)state;
    plssvm_nn_free(current.network);
    plssvm_context_free(current.context);
    pool_free(&current.pool);
    return chdir("/") != 0 || nftw(current.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
}

static void run_body(void **state) {
    (*(void (**)(fixture *)) * state)(&current);
}

void register_test(const char *name, void (*body)(fixture *)) {
    if (test_count == MAX_TESTS)
        abort();
    bodies[test_count] = body;
    tests[test_count] = (struct CMUnitTest){name, run_body, set_up, tear_down, &bodies[test_count]};
    test_count++;
}

void check_contains(const char *text, const char *words, const char *file, int line) {
    if (text && strstr(text, words))
        return;
    print_error("'%s' is not in: %s\n", words, text ? text : "nothing");
    _fail(file, line);
}

void check_status(fixture *test, plssvm_status status, plssvm_status expected, const char *words,
                  const char *file, int line) {
    if (status != expected) {
        print_error("status %d, not %d: %s\n", status, expected, plssvm_last_error(test->context));
        _fail(file, line);
    }
    check_contains(plssvm_last_error(test->context), words, file, line);
}

void check_near(double value, double expected, double allowed, const char *file, int line) {
    if (fabs(value - expected) <= allowed)
        return;
    print_error("%.17g is not within %.3g of %.17g\n", value, allowed, expected);
    _fail(file, line);
}

char *formatted(fixture *test, const char *format, ...) {
    enum { SIZE = 4096 };
    char *text = NEW(char, SIZE);
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, SIZE, format, arguments);
    va_end(arguments);
    assert_in_range(length, 0, SIZE - 1);
    return text;
}

void write_bytes(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

char *read_text(fixture *test, const char *path) {
    struct stat properties;
    assert_int_equal(stat(path, &properties), 0);
    char *text = NEW(char, properties.st_size + 1);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(text, 1, (size_t)properties.st_size, file), properties.st_size);
    fclose(file);
    return text;
}

bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

int count_files(void) {
    DIR *folder = opendir(".");
    int count = -2;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static bool choose_target(const char *name) {
    static const struct {
        const char *name;
        plssvm_backend backend;
        plssvm_simd simd;
        plssvm_tile tile;
    } targets[] = {
        {"openmp", PLSSVM_BACKEND_OPENMP, PLSSVM_SIMD_AUTO, PLSSVM_TILE_AUTO},
        {"baseline", PLSSVM_BACKEND_OPENMP, PLSSVM_SIMD_BASELINE, PLSSVM_TILE_AUTO},
        {"avx2", PLSSVM_BACKEND_OPENMP, PLSSVM_SIMD_AVX2, PLSSVM_TILE_AUTO},
        {"avx512", PLSSVM_BACKEND_OPENMP, PLSSVM_SIMD_AVX512, PLSSVM_TILE_AUTO},
        {"cuda", PLSSVM_BACKEND_CUDA, PLSSVM_SIMD_AUTO, PLSSVM_TILE_AUTO},
        {"portable", PLSSVM_BACKEND_CUDA, PLSSVM_SIMD_AUTO, PLSSVM_TILE_PORTABLE},
        {"hip", PLSSVM_BACKEND_HIP, PLSSVM_SIMD_AUTO, PLSSVM_TILE_AUTO},
    };
    target = plssvm_context_defaults();
    target.warning = note_warning;
    target.threads = 2;
    for (int i = 0; i < LENGTH(targets); i++)
        if (strcmp(name, targets[i].name) == 0) {
            target.backend = targets[i].backend;
            target.simd = targets[i].simd;
            target.tile = targets[i].tile;
            return true;
        }
    return false;
}

/* Asked of the processor and the driver, so that a backend that is there and does not start fails.
 */
static bool target_is_present(void) {
#ifdef __x86_64__
    if (target.simd == PLSSVM_SIMD_AVX2)
        return __builtin_cpu_supports("avx2");
    if (target.simd == PLSSVM_SIMD_AVX512)
        return __builtin_cpu_supports("avx512dq");
#endif
    return target.simd <= PLSSVM_SIMD_BASELINE && plssvm_device_count(target.backend) > 0;
}

int main(int count, char **words) {
    if (count < 2 || !choose_target(words[1]))
        return EXIT_FAILURE;
    if (!target_is_present()) {
        printf("This machine has no %s\n", words[1]);
        return EXIT_SKIPPED;
    }
    if (count > 2)
        cmocka_set_test_filter(words[2]);
    return _cmocka_run_group_tests(words[1], tests, test_count, NULL, NULL) != 0;
}
