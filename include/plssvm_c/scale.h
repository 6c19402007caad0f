/* Scales each feature from the range that it has in one data set to common bounds, as LIBSVM's
 * svm-scale does. An absent entry counts as zero. Constant features are dropped. */
#ifndef PLSSVM_C_SCALE_H
#define PLSSVM_C_SCALE_H

#include <plssvm_c/output.h>

typedef struct plssvm_ranges plssvm_ranges;

typedef struct plssvm_scale_options {
    uint64_t size;
    double lower;       /* -1 */
    double upper;       /* 1 */
    double label_lower; /* while both of these are 0, labels stay as they are */
    double label_upper;
} plssvm_scale_options;

/* Writes `size` bytes of defaults. For bindings; C programs call plssvm_scale_defaults(). */
PLSSVM_API void plssvm_scale_options_init(plssvm_scale_options *options, size_t size);

static inline plssvm_scale_options plssvm_scale_defaults(void) {
    plssvm_scale_options options;
    plssvm_scale_options_init(&options, sizeof options);
    return options;
}

/* `options` may be NULL. */
PLSSVM_API plssvm_status plssvm_ranges_measure(plssvm_context *context,
                                               const plssvm_dataset *dataset,
                                               const plssvm_scale_options *options,
                                               plssvm_ranges **ranges);

/* LIBSVM's range files, and for loading PLSSVM's too. Saving is atomic. */
PLSSVM_API plssvm_status plssvm_ranges_save(plssvm_context *context, const plssvm_ranges *ranges,
                                            const char *path);
PLSSVM_API plssvm_status plssvm_ranges_load(plssvm_context *context, const char *path,
                                            plssvm_ranges **ranges);

/* Writes the range file to an output, which the caller commits. */
PLSSVM_API plssvm_status plssvm_ranges_write(plssvm_context *context, const plssvm_ranges *ranges,
                                             plssvm_output *output);

/* For the reader of rows that are to be scaled. Owned by the ranges. */
PLSSVM_API const plssvm_schema *plssvm_ranges_schema(const plssvm_ranges *ranges);

/* Makes a scaled copy. Features that the ranges lack are dropped, with a warning. */
PLSSVM_API plssvm_status plssvm_ranges_apply(plssvm_context *context, const plssvm_ranges *ranges,
                                             const plssvm_dataset *dataset,
                                             plssvm_dataset **scaled);

/* Writes the same rows as a LIBSVM file, with six digits to a feature, and without holding them.
 * The caller commits the output. */
PLSSVM_API plssvm_status plssvm_ranges_print(plssvm_context *context, const plssvm_ranges *ranges,
                                             const plssvm_dataset *dataset, plssvm_output *output);

PLSSVM_API void plssvm_ranges_free(plssvm_ranges *ranges);

#endif
