/* Linked in place of the GPU backend. */
#include "backends/backends.h"

const backend *gpu_backend(void) {
    static const backend none = {.id = PLSSVM_BACKEND_AUTO};
    return &none;
}
