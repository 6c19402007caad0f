#include "many_arrays.h"

#include "backends/gpu/gpu.cuh"

#include <vector>

namespace {

__global__ void negate(const float *in, int64_t length, float *out) {
    for (int64_t i = gpu::thread_number(); i < length; i += gpu::THREADS)
        out[i] = -in[i];
}

} // namespace

plssvm_status negate_arrays(device *card, int count, const int64_t *lengths, const float *in,
                            float *out) {
    gpu::operation run(card);
    int64_t room = 0;
    for (int i = 0; i < count; i++)
        room += 2 * gpu::operation::room_for<float>(lengths[i]);
    run.reserve(room);
    std::vector<float *> sent(count);
    std::vector<float *> results(count);
    for (int i = 0; i < count; in += lengths[i++])
        sent[i] = run.send(in, lengths[i]);
    for (int i = 0; i < count; i++) {
        results[i] = run.scratch<float>(lengths[i]);
        run.launch(negate, 1, sent[i], lengths[i], results[i]);
    }
    for (int i = 0; i < count; out += lengths[i++])
        run.download(out, results[i], lengths[i] * int64_t{sizeof(float)});
    return run.finish();
}
