/* What a program can ask about the backends without a context. */
#include "backends/backends.h"

static const backend *find_backend(plssvm_backend id) {
    if (id == openmp_backend.id)
        return &openmp_backend;
    return id == gpu_backend()->id && id != PLSSVM_BACKEND_AUTO ? gpu_backend() : NULL;
}

const char *plssvm_backend_name(plssvm_backend id) {
    static const char *const names[] = {"auto", "openmp", "cuda", "hip"};
    return (unsigned)id < LENGTH(names) ? names[id] : "unknown";
}

bool plssvm_backend_built(plssvm_backend id) {
    return find_backend(id) != NULL;
}

int32_t plssvm_device_count(plssvm_backend id) {
    const backend *backend = find_backend(id);
    return backend ? backend->device_count() : 0;
}

bool plssvm_device_name(plssvm_backend id, int32_t device, char *name, size_t size) {
    return name && device >= 0 && device < plssvm_device_count(id) &&
           find_backend(id)->device_name(device, name, size);
}
