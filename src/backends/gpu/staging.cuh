// Pinned host memory, which copies to and from a card pass through.
//
// A card reads and writes pinned memory by itself while the host goes on. A copy of ordinary memory
// goes through the driver, and may hold the calling thread until all earlier work has ended.
// Pinning is slow, so a card keeps its pinned slabs until it is closed.
#ifndef PLSSVM_BACKENDS_GPU_STAGING_CUH
#define PLSSVM_BACKENDS_GPU_STAGING_CUH

#include "vendor.h"

#include <cstdint>
#include <mutex>

namespace gpu {

// The start of a block of pinned memory. The rest of the block is for data.
struct alignas(16) slab {
    slab *next;
    int64_t bytes; // of the whole block
};

// A card's slabs, for any number of threads. The card must be the calling thread's current one.
class slab_pool {
public:
    // Sizes are powers of two. What is too large for a slab is copied directly: the driver then
    // stages it in overlapping pieces, and its cost for the call is small beside the transfer.
    static constexpr int64_t SMALLEST = int64_t{256} << 10;
    static constexpr int64_t LARGEST = int64_t{16} << 20;
    static constexpr int64_t MOST_BYTES = int64_t{128} << 20; // of all slabs together

    // A slab of at least this size, or null if none can be had.
    slab *take(int64_t bytes);

    // Takes back a list of slabs, on which no copy may be pending.
    void give_back(slab *list);

    gpuError_t free_idle();

private:
    slab *pin(int64_t bytes);

    std::mutex turn;
    slab *idle = nullptr; // from the smallest up
    int64_t pinned_bytes = 0;
    int64_t largest = LARGEST; // a size that the runtime has refused is not asked for again
};

// The pinned memory that one operation uses from one wait to the next.
class staging_area {
public:
    explicit staging_area(slab_pool &of_card) : slabs(of_card) {
    }

    // Room for data, or null if there is no pinned memory for it. Successive pieces are adjacent
    // while their slab lasts. If it can, this picks a slab with room for `following` more bytes.
    char *take(int64_t bytes, int64_t following);

    // The same for a download. deliver() will copy the last `bytes` of the room to `host`, and
    // ignore the `skipped` bytes before them.
    char *take_for(void *host, int64_t skipped, int64_t bytes, int64_t following);

    void deliver() const;

    // Returns the slabs to the card. No copy may be pending on them.
    void clear();

private:
    struct delivery {
        delivery *next;
        void *host;
        const char *staged;
        int64_t bytes;
    };

    bool make_room(int64_t bytes, int64_t following);

    slab_pool &slabs;
    slab *held = nullptr;

    // The free part of the newest slab. Data fills it from the front, and deliveries from the back,
    // so that their list needs no allocation.
    char *front = nullptr;
    char *back = nullptr;
    delivery *first_delivery = nullptr;
    delivery *last_delivery = nullptr;
};

} // namespace gpu

#endif
