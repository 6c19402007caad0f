/* Linked in place of the GPU backend. */
#include "backends/backends.h"

const backend gpu_backend = {.id = PLSSVM_BACKEND_AUTO};
