/* A context says where to compute, and holds the callbacks and the last error.
 *
 * A context serves one call at a time. Contexts share nothing, so each thread can have its own.
 * Data sets and models belong to no context, and any number of threads may read one at once. */
#ifndef PLSSVM_C_CONTEXT_H
#define PLSSVM_C_CONTEXT_H

#include <plssvm_c/base.h>

typedef enum plssvm_backend {
    PLSSVM_BACKEND_AUTO = 0, /* a GPU, if there is one and the job repays its start-up */
    PLSSVM_BACKEND_OPENMP,
    PLSSVM_BACKEND_CUDA,
    PLSSVM_BACKEND_HIP,
} plssvm_backend;

/* The vector instructions of the OpenMP backend. */
typedef enum plssvm_simd {
    PLSSVM_SIMD_AUTO = 0, /* the widest that the processor has */
    PLSSVM_SIMD_BASELINE, /* 128 bits: SSE2 or NEON */
    PLSSVM_SIMD_AVX2,
    PLSSVM_SIMD_AVX512,
} plssvm_simd;

/* How a GPU forms dense dot products. */
typedef enum plssvm_tile {
    PLSSVM_TILE_AUTO = 0, /* on the matrix cores, if the card has them and they pass a check */
    PLSSVM_TILE_PORTABLE, /* by ordinary arithmetic, as on any card */
} plssvm_tile;

/* How much of a GPU's results the host computes again. A GPU that differs by more than rounding is
 * not used again by its context. The call then fails with PLSSVM_ERROR_DEVICE; or with
 * PLSSVM_BACKEND_AUTO, it warns and finishes on the CPU. */
typedef enum plssvm_verify {
    PLSSVM_VERIFY_SAMPLE = 0, /* some rows of each training and prediction */
    PLSSVM_VERIFY_FULL,       /* every row, which can take longer than the job */
} plssvm_verify;

/* Whose names the errors and warnings use, where they mention a setting. */
typedef enum plssvm_wording {
    PLSSVM_WORDING_PROGRAMS = 0, /* the flags of svm-train, such as --scale standard */
    PLSSVM_WORDING_PYTHON,       /* the parameters of LSSVC and LSSVR, such as scale='standard' */
} plssvm_wording;

typedef enum plssvm_phase {
    PLSSVM_PHASE_READING = 0,
    PLSSVM_PHASE_PREPARING,
    PLSSVM_PHASE_PRECONDITIONING,
    PLSSVM_PHASE_SOLVING,
    PLSSVM_PHASE_CHECKING,
    PLSSVM_PHASE_PREDICTING,
    PLSSVM_PHASE_WRITING,
    PLSSVM_PHASE_TRAINING, /* of a network */
    PLSSVM_PHASE_TUNING,
} plssvm_phase;

typedef struct plssvm_progress {
    plssvm_phase phase;
    double fraction;   /* of this phase, estimated, from 0 to 1; phases can recur */
    int64_t iteration; /* 0 until the solver has taken a step */
    double residual;   /* the largest relative residual, once `iteration` is positive */
} plssvm_progress;

/* Callbacks run on the thread that called the library, perhaps within an OpenMP region, and must
 * not use the same context.
 * The progress callback runs often; returning false ends the call with PLSSVM_CANCELLED. */
typedef bool (*plssvm_progress_callback)(const plssvm_progress *progress, void *user_data);
typedef void (*plssvm_warning_callback)(const char *message, void *user_data);

enum { PLSSVM_ALL_DEVICES = -1, PLSSVM_MAX_DEVICES = 64 };

typedef struct plssvm_context_options {
    uint64_t size;
    plssvm_backend backend; /* one that is asked for by name never falls back */
    plssvm_simd simd;
    int32_t device;       /* which GPU, from 0 */
    int32_t threads;      /* 0: OpenMP's default, which is every processor */
    int64_t memory_limit; /* working bytes, as docs/method.md counts them; 0: most of those free */
    plssvm_progress_callback progress;
    plssvm_warning_callback warning;
    void *user_data; /* passed to both callbacks */
    plssvm_tile tile;
    int32_t reserved; /* must stay 0 */

    /* With a count, these replace `device`. Several devices share the work of training and
     * prediction, and `memory_limit` holds for each. One that is listed twice counts twice. */
    const int32_t *devices; /* read only while the context is created */
    int64_t device_count;   /* up to PLSSVM_MAX_DEVICES; or PLSSVM_ALL_DEVICES, with no list */

    plssvm_verify verify;
    int32_t reserved_too; /* must stay 0 */

    plssvm_wording wording;
    int32_t reserved_third; /* must stay 0 */
} plssvm_context_options;

/* Writes `size` bytes of defaults. For bindings; C programs call plssvm_context_defaults(). */
PLSSVM_API void plssvm_context_options_init(plssvm_context_options *options, size_t size);

static inline plssvm_context_options plssvm_context_defaults(void) {
    plssvm_context_options options;
    plssvm_context_options_init(&options, sizeof options);
    return options;
}

/* `options` may be NULL. On failure `*context` still holds the message, refuses all work, and
 * must be freed; it is NULL only if there was no memory for it.
 *
 * A GPU that is named must exist. It then starts in the background, and if that fails, so does the
 * first call that needs it. */
PLSSVM_API plssvm_status plssvm_context_create(const plssvm_context_options *options,
                                               plssvm_context **context);

/* The one call that another thread, or a signal handler, may make while the context is at work.
 * That work, and all that the context is given later, ends with PLSSVM_CANCELLED. */
PLSSVM_API void plssvm_context_cancel(plssvm_context *context);

/* Like every `_free` function, this accepts NULL. */
PLSSVM_API void plssvm_context_free(plssvm_context *context);

/* Why the latest call with this context failed, or "". Valid until the next such call. */
PLSSVM_API const char *plssvm_last_error(const plssvm_context *context);

/* What the host has checked of a context's GPUs, over all its calls so far. */
typedef struct plssvm_verification {
    int64_t rows; /* that were computed again; one that was checked twice counts twice */
    double seconds;
    int64_t unchecked_calls; /* calls of a few rows each, between those that were checked */
    const char *fault;       /* why the GPUs are no longer used, or NULL */
} plssvm_verification;

/* Owned by the context, whose calls keep it up to date. */
PLSSVM_API const plssvm_verification *plssvm_context_verification(const plssvm_context *context);

PLSSVM_API const char *plssvm_phase_name(plssvm_phase phase);
PLSSVM_API const char *plssvm_backend_name(plssvm_backend backend);
PLSSVM_API bool plssvm_backend_built(plssvm_backend backend);

/* The devices that a backend finds here: 0 if it is not built, or has no driver. */
PLSSVM_API int32_t plssvm_device_count(plssvm_backend backend);

/* Writes a device's name, cut to `size` bytes. Returns false if there is no such device. */
PLSSVM_API bool plssvm_device_name(plssvm_backend backend, int32_t device, char *name, size_t size);

#endif
