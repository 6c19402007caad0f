#include "core/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* The first write to fresh memory was four times faster with huge pages on a Skylake server. */
static void advise_huge_pages(char *block, size_t bytes) {
    if (bytes < 2 * (size_t)HUGE_PAGE)
        return;
    const size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise(block - into_page, bytes + into_page, MADV_HUGEPAGE);
}

static bool too_many(int64_t count, size_t item_size) {
    return count < 0 || (uint64_t)count > (uint64_t)(PTRDIFF_MAX / 2) / item_size;
}

void *memory_resize(monitor *monitor, void *block, int64_t count, size_t item_size) {
    const size_t bytes = (size_t)count * item_size;
    char *resized = too_many(count, item_size) ? NULL : realloc(block, bytes ? bytes : 1);
    if (!resized) {
        (void)OUT_OF_MEMORY(monitor, (double)count * (double)item_size);
        return NULL;
    }
    advise_huge_pages(resized, bytes);
    return resized;
}

plssvm_status memory_reserve(monitor *monitor, void *array, int64_t *capacity, int64_t needed,
                             size_t item_size) {
    void *block;
    memcpy(&block, array, sizeof block);
    if (block && needed <= *capacity)
        return PLSSVM_OK;
    const int64_t grown = larger(needed, 2 * *capacity);
    block = memory_resize(monitor, block, grown, item_size);
    if (!block)
        return PLSSVM_ERROR_MEMORY;
    memcpy(array, &block, sizeof block);
    *capacity = grown;
    return PLSSVM_OK;
}

/* The number after `key` on the first line that starts with it, or -1. */
static int64_t number_in_file(const char *path, const char *key) {
    FILE *file = fopen(path, "re");
    if (!file)
        return -1;
    int64_t number = -1;
    char line[256];
    while (number < 0 && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *end;
        const int64_t parsed = strtoll(line + strlen(key), &end, 10);
        if (end != line + strlen(key))
            number = parsed;
    }
    fclose(file);
    return number;
}

/* What the tightest limit on this process's control group, or on one above it, leaves. Containers
 * and batch schedulers set these, and /proc/meminfo does not show them. */
static int64_t left_in_control_group(void) {
    char group[512] = "";
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (file) {
        char line[sizeof group];
        while (fgets(line, sizeof line, file))
            sscanf(line, "0::%511s", group);
        fclose(file);
    }
    int64_t left = INT64_MAX;
    for (;;) {
        char path[sizeof group + 64];
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        const int64_t limit = number_in_file(path, "");
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.stat", group);
        if (limit >= 0)
            left = smaller(left, larger(0, limit - number_in_file(path, "anon ")));
        char *slash = strrchr(group, '/');
        if (!slash)
            return left;
        *slash = '\0';
    }
}

int64_t memory_available(void) {
    const int64_t kibibytes = number_in_file("/proc/meminfo", "MemAvailable:");
    const int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return smaller(kibibytes >= 0 ? kibibytes * 1024 : physical, left_in_control_group());
}

int64_t address_space_left(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur > INT64_MAX)
        return INT64_MAX;
    return (int64_t)limit.rlim_cur - number_in_file("/proc/self/status", "VmSize:") * 1024;
}

/* Each block begins with a pointer to the block taken before it. */
void *pool_take(pool *pool, int64_t count, size_t item_size) {
    const size_t bytes = (size_t)count * item_size + 2 * (size_t)CACHE_LINE;
    char *block = too_many(count, item_size) ? NULL : calloc(bytes, 1);
    if (!block) {
        pool->status = OUT_OF_MEMORY(pool->monitor, (double)count * (double)item_size);
        return NULL;
    }
    advise_huge_pages(block, bytes);
    memcpy(block, &pool->newest, sizeof pool->newest);
    pool->newest = block;
    return block + CACHE_LINE - (uintptr_t)block % CACHE_LINE;
}

void pool_free(pool *pool) {
    while (pool->newest) {
        void *block = pool->newest;
        memcpy(&pool->newest, block, sizeof pool->newest);
        free(block);
    }
}
