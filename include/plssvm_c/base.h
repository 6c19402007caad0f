/* What every part of the API shares: the version, statuses and handles.
 *
 * Two rules let the API grow under compiled programs. A struct that the caller fills begins with
 * its own size, which its `_defaults` function sets; fields that the caller was compiled without
 * keep their defaults. A struct that the library fills is handed out by pointer. Both kinds, and
 * every enumeration, only ever grow at the end. So a program runs with any later library, and
 * may not with one older than its headers. */
#ifndef PLSSVM_C_BASE_H
#define PLSSVM_C_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLSSVM_VERSION "0.2.0"

#ifdef __cplusplus
#define PLSSVM_API extern "C" __attribute__((visibility("default")))
#else
#define PLSSVM_API __attribute__((visibility("default")))
#endif

/* After any status but PLSSVM_OK, plssvm_last_error() names the cause. */
typedef enum plssvm_status {
    PLSSVM_OK = 0,
    PLSSVM_ERROR_ARGUMENT,  /* an argument or option is missing or out of range */
    PLSSVM_ERROR_FILE,      /* a file cannot be opened, read or written */
    PLSSVM_ERROR_DATA,      /* data or a model is malformed, or unfit for the task */
    PLSSVM_ERROR_MEMORY,    /* the job does not fit, on the host or on the device */
    PLSSVM_ERROR_DEVICE,    /* the backend is absent, or its runtime failed */
    PLSSVM_ERROR_NUMERICAL, /* the tolerance is out of reach, or a value overflows */
    PLSSVM_CANCELLED,       /* by the progress callback, or plssvm_context_cancel() */
} plssvm_status;

typedef enum plssvm_precision {
    PLSSVM_PRECISION_AUTO = 0, /* float, and double wherever the answer needs it */
    PLSSVM_PRECISION_FLOAT,
    PLSSVM_PRECISION_DOUBLE,
} plssvm_precision;

typedef struct plssvm_context plssvm_context;
typedef struct plssvm_dataset plssvm_dataset;
typedef struct plssvm_model plssvm_model;
typedef struct plssvm_schema plssvm_schema;

/* The version of the library that is running; PLSSVM_VERSION is the one compiled against. */
PLSSVM_API const char *plssvm_version(void);

#endif
