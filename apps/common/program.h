/* What every program does around its job: messages, the context, signals and its exit status. */
#ifndef PLSSVM_APPS_PROGRAM_H
#define PLSSVM_APPS_PROGRAM_H

#include "common/progress_bar.h"

#include <plssvm_c/plssvm.h>

#include <stdio.h>

enum { MAX_OUTPUTS = 4 };

typedef struct program {
    const char *name;
    int ranks;
    double started;
    bool quiet;
    bool muted; /* the library's warnings are not shown, but still counted */
    int warnings;
    bool force; /* an output may replace a data file */
    bool probabilities;
    plssvm_precision precision;
    plssvm_reader_options reading;
    plssvm_context_options options;
    int32_t devices[PLSSVM_MAX_DEVICES]; /* the options' list */
    plssvm_context *context;
    progress_bar bar;
    plssvm_output *outputs[MAX_OUTPUTS]; /* open, and waiting for commit_outputs() */
    int output_count;
    bool last_is_pipe;
} program;

/* The first thing that a program does. Under MPI, it returns only on rank 0. */
program program_named(const char *name);

/* Makes the context from `options`. The program must not move afterwards. */
bool program_start(program *program);

/* Prints "name: ..." on standard error, and returns false. */
bool complain(program *program, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether a call succeeded; if not, prints why. */
bool succeeded(program *program, plssvm_status status);

/* An output named "-" is standard output. */
const char *output_path(const char *name);

/* Checks, before the work, that `path` can be written, is not one of the `others`, a list that
 * ends in NULL, and without --force is no data file. */
bool check_output(program *program, const char *path, const char *const *others);

/* The same for each of the first files, against all those after it. Any may be NULL. */
enum { MAX_FILES = 8 };
bool check_outputs(program *program, int outputs, const char *const files[MAX_FILES]);

/* Text that is printed into memory, and written later. Print only if it opened; then close and free
 * it either way. Closing says whether all went well, and if not, that `path` cannot be written. */
typedef struct memory_text {
    FILE *stream;
    char *bytes;
    size_t size;
} memory_text;

bool memory_text_open(memory_text *text);
bool memory_text_close(program *program, memory_text *text, const char *path);
void memory_text_free(memory_text *text);

/* Opens an output, which the program owns, once the one before is complete; or returns NULL.
 * Signals are deferred from here on. */
plssvm_output *open_output(program *program, const char *path);

/* Opens an output, and writes all of it. */
bool write_output(program *program, const char *path, const char *bytes, size_t size);

/* Closes the text, writes it as an output, and frees it. */
bool write_printed(program *program, const char *path, memory_text *text);

/* Replaces the files of all the outputs, or of none; and none if the results so far could not be
 * printed. */
bool commit_outputs(program *program);

/* Where a line for the user goes: standard output, unless one of these outputs is written there.
 * Any may be NULL. */
FILE *stream_beside(const char *const paths[MAX_OUTPUTS]);
#define STREAM_BESIDE(...) stream_beside((const char *[MAX_OUTPUTS]){__VA_ARGS__})

/* Discards uncommitted outputs, frees the context, and returns the exit status; or ends by the
 * signal that was deferred. */
int program_finish(program *program, bool success);

#endif
