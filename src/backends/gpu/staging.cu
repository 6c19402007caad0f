#include "backends/gpu/staging.cuh"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

namespace gpu {

slab *slab_pool::pin(int64_t bytes) {
    int64_t size = SMALLEST;
    while (size < bytes)
        size *= 2;
    if (size > largest || pinned_bytes + size > MOST_BYTES)
        return nullptr;
    void *block = nullptr;
    if (gpuMallocHost(&block, static_cast<size_t>(size)) != gpuSuccess) {
        static_cast<void>(gpuGetLastError());
        largest = size / 2;
        return nullptr;
    }
    pinned_bytes += size;
    return new (block) slab{nullptr, size};
}

slab *slab_pool::take(int64_t bytes) {
    const std::lock_guard lock(turn);
    for (slab **link = &idle; *link; link = &(*link)->next)
        if ((*link)->bytes >= bytes)
            return std::exchange(*link, (*link)->next);
    return pin(bytes);
}

void slab_pool::give_back(slab *list) {
    const std::lock_guard lock(turn);
    while (list) {
        slab *returned = std::exchange(list, list->next);
        slab **link = &idle;
        while (*link && (*link)->bytes < returned->bytes)
            link = &(*link)->next;
        returned->next = std::exchange(*link, returned);
    }
}

gpuError_t slab_pool::free_idle() {
    const std::lock_guard lock(turn);
    gpuError_t failure = gpuSuccess;
    while (idle) {
        pinned_bytes -= idle->bytes;
        if (const gpuError_t error = gpuFreeHost(std::exchange(idle, idle->next));
            error != gpuSuccess)
            failure = error;
    }
    return failure;
}

bool staging_area::make_room(int64_t bytes, int64_t following) {
    if (back - front >= bytes + following)
        return true;
    // Each slab is larger than the last, so that many pieces need few of them.
    const int64_t needed = int64_t{sizeof(slab)} + bytes;
    const int64_t wanted = std::max(needed + following, held ? 2 * held->bytes : 0);
    const bool fits = back - front >= bytes;
    slab *fresh = nullptr;
    if (needed <= slab_pool::LARGEST && !(fits && held->bytes == slab_pool::LARGEST))
        fresh = slabs.take(std::min(wanted, int64_t{slab_pool::LARGEST}));
    if (!fresh && !fits)
        fresh = slabs.take(needed);
    if (!fresh)
        return fits;
    fresh->next = std::exchange(held, fresh);
    front = reinterpret_cast<char *>(fresh + 1);
    back = reinterpret_cast<char *>(fresh) + fresh->bytes;
    return true;
}

char *staging_area::take(int64_t bytes, int64_t following) {
    return make_room(bytes, following) ? std::exchange(front, front + bytes) : nullptr;
}

char *staging_area::take_for(void *host, int64_t skipped, int64_t bytes, int64_t following) {
    if (!make_room(skipped + bytes + int64_t{sizeof(delivery)}, following))
        return nullptr;
    back -= sizeof(delivery);
    auto *added = new (back) delivery{nullptr, host, front + skipped, bytes};
    (last_delivery ? last_delivery->next : first_delivery) = added;
    last_delivery = added;
    return std::exchange(front, front + skipped + bytes);
}

void staging_area::deliver() const {
    for (const delivery *each = first_delivery; each; each = each->next)
        memcpy(each->host, each->staged, static_cast<size_t>(each->bytes));
}

void staging_area::clear() {
    if (held)
        slabs.give_back(std::exchange(held, nullptr));
    front = back = nullptr;
    first_delivery = last_delivery = nullptr;
}

} // namespace gpu
