/* Files that are replaced atomically, as models are, for a program's own results.
 *
 * Bytes go to a temporary file beside the target, which a commit renames. A symbolic link is
 * followed. A device, a pipe, or a file that is named by an open descriptor is written in place. */
#ifndef PLSSVM_C_OUTPUT_H
#define PLSSVM_C_OUTPUT_H

#include <plssvm_c/base.h>

typedef struct plssvm_output plssvm_output;

/* Fails if `path` could not be written now, and changes nothing. Call it before long work. */
PLSSVM_API plssvm_status plssvm_output_check(plssvm_context *context, const char *path);

/* Fails with PLSSVM_ERROR_DATA if an output would replace a data file: one with index:value entries
 * that is no model, or a table that is no result of ours, plain or gzipped. So it does if the file
 * cannot be read as text, which all outputs are. What would be written in place is not opened. */
PLSSVM_API plssvm_status plssvm_output_spare_data(plssvm_context *context, const char *path);

PLSSVM_API plssvm_status plssvm_output_open(plssvm_context *context, const char *path,
                                            plssvm_output **output);

/* Unbuffered: pass large pieces. After a failure the output can only be freed. A closed pipe or a
 * limit on file sizes is PLSSVM_ERROR_FILE, and the caller gets no SIGPIPE or SIGXFSZ. */
PLSSVM_API plssvm_status plssvm_output_write(plssvm_context *context, plssvm_output *output,
                                             const void *bytes, size_t size);

PLSSVM_API plssvm_status plssvm_output_commit(plssvm_context *context, plssvm_output *output);

/* Replaces all the files or none: each is complete on the disk before the first is renamed. If a
 * rename fails, those before it are undone, unless the file system cannot exchange two names. */
PLSSVM_API plssvm_status plssvm_output_commit_all(plssvm_context *context,
                                                  plssvm_output *const *outputs, int64_t count);

/* Discards what was written, unless it was committed. */
PLSSVM_API void plssvm_output_free(plssvm_output *output);

#endif
