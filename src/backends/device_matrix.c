#include "backends/device_matrix.h"

#include "core/memory.h"

#include <stdlib.h>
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

/* Transfers are of packed runs: of a column, or of the whole matrix if both sides are packed. */
static matrix as_runs(const matrix *a, int64_t stride) {
    const int64_t count = a->rows * a->columns;
    return a->stride == a->rows && stride == a->rows ? (matrix){a->type, count, 1, count, a->data}
                                                     : *a;
}

plssvm_status matrix_read(device *device, const matrix *a, double *host, int64_t stride) {
    const matrix runs = as_runs(a, stride);
    for (int64_t column = 0; runs.rows > 0 && column < runs.columns; column++) {
        matrix run = matrix_part(&runs, (span){0, runs.rows}, (span){column, 1});
        run.stride = run.rows;
        TRY(matrix_download(device, &run, host + column * stride));
    }
    return PLSSVM_OK;
}

plssvm_status matrix_write(device *device, const matrix *a, const double *host, int64_t stride) {
    enum { PIECE = 1 << 18 };
    const matrix runs = as_runs(a, stride);
    double *copy = memory_resize(device->monitor, NULL, smaller(runs.rows, PIECE), sizeof *copy);
    plssvm_status status = copy ? PLSSVM_OK : PLSSVM_ERROR_MEMORY;
    for (int64_t column = 0; column < runs.columns; column++)
        for (int64_t piece = 0; status == PLSSVM_OK && piece * PIECE < runs.rows; piece++) {
            const span rows = piece_of(runs.rows, PIECE, piece);
            matrix run = matrix_part(&runs, rows, (span){column, 1});
            run.stride = run.rows;
            memcpy(copy, host + rows.first + column * stride, (size_t)rows.count * sizeof *copy);
            status = matrix_upload(device, &run, copy);
        }
    free(copy);
    return status;
}
