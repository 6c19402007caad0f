#include "svm/device_matrix.h"

#include <string.h>

plssvm_status buffer_create(device *device, int64_t bytes, void **buffer) {
    const plssvm_status status = device->ops->resize(device, buffer, 0, bytes);
    return status == PLSSVM_ERROR_MEMORY ? out_of_device_memory(device, bytes) : status;
}

plssvm_status buffer_send(device *device, const void *host, int64_t bytes, void **buffer) {
    TRY(buffer_create(device, bytes, buffer));
    return device->ops->upload(device, *buffer, host, bytes);
}

plssvm_status matrix_create(device *device, real_type type, int64_t rows, int64_t columns,
                            matrix *a) {
    *a = (matrix){type, rows, columns, rows, NULL};
    return buffer_create(device, matrix_bytes(a), &a->data);
}

plssvm_status matrix_download(device *device, const matrix *a, double *host) {
    TRY(device->ops->download(device, host, a->data, matrix_bytes(a)));
    for (int64_t i = a->rows * a->columns - 1; a->type == REAL_FLOAT && i >= 0; i--) {
        float value;
        memcpy(&value, (char *)host + i * REAL_FLOAT, sizeof value);
        host[i] = value;
    }
    return PLSSVM_OK;
}

plssvm_status matrix_upload(device *device, const matrix *a, double *host) {
    for (int64_t i = 0; a->type == REAL_FLOAT && i < a->rows * a->columns; i++) {
        const float value = (float)host[i];
        memcpy((char *)host + i * REAL_FLOAT, &value, sizeof value);
    }
    return device->ops->upload(device, a->data, host, matrix_bytes(a));
}
