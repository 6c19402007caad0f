#include "common/program.h"

#include "common/address_limit.h"
#include "common/ranks.h"

#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile sig_atomic_t deferred_signal;

static void note_signal(int number) {
    deferred_signal = number;
}

/* Ctrl-C ends the program at once, except after this call: a file is then being written, and the
 * library is asked to stop, so that it removes its temporary file. So it is with SIGTERM, SIGHUP,
 * and the SIGPIPE of a message to a closed pipe. */
static void defer_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
}

static bool on_progress(const plssvm_progress *progress, void *user_data) {
    program *program = user_data;
    progress_bar_draw(&program->bar, progress);
    return deferred_signal == 0;
}

static void on_warning(const char *message, void *user_data) {
    program *program = user_data;
    program->warnings++;
    if (!program->muted)
        complain(program, "warning: %s", message);
}

program program_named(const char *name) {
    restore_thread_count();
    const int ranks = ranks_join();
    return (program){.name = name,
                     .ranks = ranks,
                     .started = seconds_now(),
                     .reading = plssvm_reader_defaults(),
                     .options = plssvm_context_defaults()};
}

bool program_start(program *program) {
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes becomes an error like any other */
    progress_bar_start(&program->bar, !program->quiet);
    program->options.progress = on_progress;
    program->options.warning = on_warning;
    program->options.user_data = program;
    return succeeded(program, ranks_create_context(&program->options, &program->context));
}

bool complain(program *program, const char *format, ...) {
    progress_bar_erase(&program->bar);
    fprintf(stderr, "%s: ", program->name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

bool succeeded(program *program, plssvm_status status) {
    if (status != PLSSVM_OK && status != PLSSVM_CANCELLED)
        complain(program, "%s", plssvm_last_error(program->context));
    return status == PLSSVM_OK;
}

const char *output_path(const char *name) {
    return name && strcmp(name, "-") == 0 ? "/dev/stdout" : name;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Where a file that does not exist yet would be made, at the end of any symbolic links. */
static bool find_place(const char *given, struct stat *folder, char name[PATH_MAX]) {
    enum { MAX_LINKS = 40 };
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", given);
    for (int links = 0; links < MAX_LINKS; links++) {
        const ssize_t length = readlink(path, name, PATH_MAX - 1);
        if (length < 0)
            break;
        const size_t kept = name[0] == '/' ? 0 : (size_t)(base_name(path) - path);
        snprintf(path + kept, sizeof path - kept, "%.*s", (int)length, name);
    }
    const size_t kept = (size_t)(base_name(path) - path);
    snprintf(name, PATH_MAX, "%s", path + kept);
    snprintf(path + kept, sizeof path - kept, ".");
    return stat(path, folder) == 0;
}

static bool would_replace(const char *path, const char *other) {
    struct stat file;
    struct stat other_file;
    if (stat(path, &file) != 0) {
        char name[PATH_MAX];
        char other_name[PATH_MAX];
        return find_place(path, &file, name) && find_place(other, &other_file, other_name) &&
               strcmp(name, other_name) == 0 && is_same_file(&file, &other_file);
    }
    const int found =
        strcmp(other, "-") == 0 ? fstat(STDIN_FILENO, &other_file) : stat(other, &other_file);
    return S_ISREG(file.st_mode) && found == 0 && is_same_file(&file, &other_file);
}

bool check_output(program *program, const char *path, const char *const *others) {
    for (; *others; others++)
        if (would_replace(path, *others))
            return complain(program, "writing %s would replace %s, which this command also uses",
                            path, *others);
    if (!succeeded(program, plssvm_output_check(program->context, path)))
        return false;
    const plssvm_status status =
        program->force ? PLSSVM_OK : plssvm_output_spare_data(program->context, path);
    if (status == PLSSVM_ERROR_DATA)
        return complain(program, "%s; name another output, or give --force to replace it",
                        plssvm_last_error(program->context));
    return succeeded(program, status);
}

bool check_outputs(program *program, int outputs, const char *const files[MAX_FILES]) {
    for (int output = 0; output < outputs; output++) {
        const char *others[MAX_FILES] = {0};
        for (int other = output + 1, count = 0; other < MAX_FILES; other++)
            if (files[other])
                others[count++] = files[other];
        if (files[output] && !check_output(program, files[output], others))
            return false;
    }
    return true;
}

bool memory_text_open(memory_text *text) {
    *text = (memory_text){0};
    text->stream = open_memstream(&text->bytes, &text->size);
    return text->stream != NULL;
}

bool memory_text_close(program *program, memory_text *text, const char *path) {
    const bool printed = text->stream && !ferror(text->stream);
    const bool closed = text->stream && fclose(text->stream) == 0;
    return (printed && closed) || complain(program, "out of memory while writing %s", path);
}

void memory_text_free(memory_text *text) {
    free(text->bytes);
}

plssvm_output *open_output(program *program, const char *path) {
    progress_bar_erase(&program->bar);
    defer_signals();
    if (program->last_is_pipe) /* its reader may wait for the end before it opens the next one */
        plssvm_output_free(program->outputs[--program->output_count]);
    program->last_is_pipe = false;
    if (program->output_count == MAX_OUTPUTS) {
        complain(program, "cannot write more than %d files", MAX_OUTPUTS);
        return NULL;
    }
    plssvm_output *output;
    if (!succeeded(program, plssvm_output_open(program->context, path, &output)))
        return NULL;
    struct stat file;
    program->last_is_pipe = stat(path, &file) == 0 && S_ISFIFO(file.st_mode);
    program->outputs[program->output_count++] = output;
    return output;
}

bool write_output(program *program, const char *path, const char *bytes, size_t size) {
    plssvm_output *output = open_output(program, path);
    return output && succeeded(program, plssvm_output_write(program->context, output, bytes, size));
}

bool write_printed(program *program, const char *path, memory_text *text) {
    const bool written = memory_text_close(program, text, path) &&
                         write_output(program, path, text->bytes, text->size);
    memory_text_free(text);
    return written;
}

/* A failure is reported once. */
static bool flush_results(program *program) {
    bool flushed = true;
    if (fflush(stdout) != 0)
        flushed = complain(program, "cannot write to standard output: %m");
    else if (ferror(stdout)) /* an earlier flush failed, and its cause is lost */
        flushed = complain(program, "cannot write to standard output");
    clearerr(stdout);
    return flushed;
}

bool commit_outputs(program *program) {
    return flush_results(program) &&
           succeeded(program, plssvm_output_commit_all(program->context, program->outputs,
                                                       program->output_count));
}

FILE *stream_beside(const char *const paths[MAX_OUTPUTS]) {
    struct stat file;
    struct stat output;
    for (int i = 0; i < MAX_OUTPUTS; i++)
        if (paths[i] && stat(paths[i], &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
            is_same_file(&file, &output) && !S_ISCHR(file.st_mode))
            return stderr;
    return stdout;
}

int program_finish(program *program, bool success) {
    progress_bar_erase(&program->bar);
    while (program->output_count > 0)
        plssvm_output_free(program->outputs[--program->output_count]);
    plssvm_context_free(program->context);
    success &= flush_results(program);
    ranks_leave();
    if (deferred_signal) {
        signal(deferred_signal, SIG_DFL);
        raise(deferred_signal);
    }
    return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
