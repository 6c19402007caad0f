/* Making matrices on a device, and moving small ones to and from doubles on the host. */
#ifndef PLSSVM_BACKENDS_DEVICE_MATRIX_H
#define PLSSVM_BACKENDS_DEVICE_MATRIX_H

#include "backends/device.h"

/* `*buffer` must be NULL. */
plssvm_status buffer_create(device *device, int64_t bytes, void **buffer);
plssvm_status buffer_send(device *device, const void *host, int64_t bytes, void **buffer);

/* A packed matrix. Release its `data` after a failure too. */
plssvm_status matrix_create(device *device, real_type type, int64_t rows, int64_t columns,
                            matrix *a);

/* Both sides are packed. `host` is also the room for the change of type, so an upload spoils it. */
plssvm_status matrix_download(device *device, const matrix *a, double *host);
plssvm_status matrix_upload(device *device, const matrix *a, double *host);

/* The same for any strides, and with the host's numbers left as they are. */
plssvm_status matrix_read(device *device, const matrix *a, double *host, int64_t stride);
plssvm_status matrix_write(device *device, const matrix *a, const double *host, int64_t stride);

#endif
