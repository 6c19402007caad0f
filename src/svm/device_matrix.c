#include "svm/device_matrix.h"

#include <string.h>

plssvm_status matrix_create(device *device, real_type type, int64_t rows, int64_t columns,
                            matrix *a) {
    *a = (matrix){type, rows, columns, rows, NULL};
    return device->ops->resize(device, &a->data, 0, matrix_bytes(a));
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
