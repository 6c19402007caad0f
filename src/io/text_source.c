#include "io/text_source.h"

#include "core/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char STANDARD_INPUT[] = "standard input";

static plssvm_status start(byte_source file, int64_t window_size, text_source *source) {
    *source = (text_source){.monitor = file.monitor,
                            .name = file.name,
                            .line = 1,
                            .longest_line = MAX_LINE_BYTES,
                            .file = file};
    TRY(byte_source_open(&source->file));
    TRY(memory_reserve(file.monitor, &source->buffer, &source->capacity,
                       smaller(window_size, MAX_LINE_BYTES), 1));
    source->window = (text){source->buffer, source->buffer};
    return PLSSVM_OK;
}

plssvm_status text_source_open(monitor *monitor, const char *path, int64_t window_size,
                               text_source *source) {
    *source = (text_source){0};
    const bool standard_input = strcmp(path, "-") == 0;
    const char *name = standard_input ? STANDARD_INPUT : path;
    const int descriptor =
        standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(monitor, PLSSVM_ERROR_FILE, "cannot open %s: %m", name);
    return start((byte_source){monitor, name, .descriptor = descriptor}, window_size, source);
}

plssvm_status text_source_open_memory(monitor *monitor, const char *name, const void *bytes,
                                      int64_t size, int64_t window_size, text_source *source) {
    return start((byte_source){monitor, name, .descriptor = -1, .memory = bytes, .size = size},
                 window_size, source);
}

void text_source_close(text_source *source) {
    byte_source_close(&source->file);
    free(source->buffer);
}

/* Reads into the buffer, and leaves one byte free for the line end that a last line may lack. */
static plssvm_status read_more(text_source *source) {
    const int64_t wanted = source->capacity - 1 - source->filled;
    int64_t got;
    TRY(byte_source_read(&source->file, source->buffer + source->filled, wanted, &got));
    source->filled += got;
    return PLSSVM_OK;
}

static plssvm_status refuse_binary(const text_source *source) {
    static const struct {
        const char *magic;
        const char *tool;
    } compressors[] = {{"\xfd\x37zXZ", "xz -dc"},
                       {"BZh", "bzip2 -dc"},
                       {"\x28\xb5\x2f\xfd", "zstd -dc"},
                       {"PK\3\4", "unzip -p"}};
    const size_t filled = (size_t)source->filled;
    for (int i = 0; source->line == 1 && i < LENGTH(compressors); i++) {
        const size_t length = strlen(compressors[i].magic);
        if (filled >= length && memcmp(source->buffer, compressors[i].magic, length) == 0)
            return FAIL(
                source->monitor, PLSSVM_ERROR_DATA,
                "%s is compressed, and not by gzip; name the file '-', and pipe it in: %s %s | ...",
                source->name, compressors[i].tool,
                source->name == STANDARD_INPUT ? "FILE" : source->name);
    }
    if (memchr(source->buffer, 0, filled))
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s holds zero bytes, so it is UTF-16 or not text at all; save it as UTF-8",
                    source->name);
    return PLSSVM_OK;
}

/* The bytes up to the last line end. A CR at the very end waits for the LF that may follow. */
static int64_t whole_lines(const text_source *source) {
    int64_t length = source->filled;
    if (!source->file.ended && length > 0 && source->buffer[length - 1] == '\r')
        length--;
    const char *feed = memrchr(source->buffer, '\n', (size_t)length);
    const int64_t whole = feed ? feed + 1 - source->buffer : 0;
    const char *carriage_return = memrchr(source->buffer + whole, '\r', (size_t)(length - whole));
    return carriage_return ? carriage_return + 1 - source->buffer : whole;
}

/* Enlarges the buffer for a line that fills it. */
static plssvm_status widen(text_source *source) {
    enum { SPARE_BYTES = 3 }; /* for CR LF, and the byte that read_more() leaves */
    const int64_t capacity = smaller(2 * source->capacity, source->longest_line + SPARE_BYTES);
    if (capacity <= source->capacity)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s: line %" PRId64 " is longer than the limit of %" PRId64 " MiB",
                    source->name, source->line, source->longest_line >> 20);
    char *buffer = memory_resize(source->monitor, source->buffer, capacity, 1);
    if (buffer) {
        source->buffer = buffer;
        source->capacity = capacity;
        return monitor_check(source->monitor);
    }
    monitor_recover(source->monitor);
    return FAIL(source->monitor, PLSSVM_ERROR_MEMORY,
                "out of memory: %s: line %" PRId64 " has no end in its first %" PRId64 " bytes",
                source->name, source->line, source->filled);
}

static void stop_if_asked(text_source *source) {
    const size_t length = strlen(source->stop_at);
    for (char *at = source->window.begin;
         (at = memmem(at, (size_t)(source->window.end - at), source->stop_at, length)); at++)
        if (at == source->window.begin || is_line_end(at[-1])) {
            source->window.end = at;
            source->stopped = true;
            source->unterminated = false;
            return;
        }
}

void text_source_resume(text_source *source) {
    source->window.end = source->buffer + whole_lines(source);
    source->stop_at = NULL;
    source->stopped = false;
}

static plssvm_status fill(text_source *source, bool waits) {
    if (source->window.begin < source->window.end || source->file.ended || source->stopped)
        return PLSSVM_OK;
    source->filled -= source->window.end - source->buffer;
    memmove(source->buffer, source->window.end, (size_t)source->filled);
    while (waits || !byte_source_would_wait(&source->file)) {
        TRY(read_more(source));
        TRY(refuse_binary(source));
        if (source->file.ended || whole_lines(source) > 0)
            break;
        if (source->filled == source->capacity - 1)
            TRY(widen(source));
    }
    source->unterminated = source->file.ended && whole_lines(source) < source->filled;
    if (source->unterminated)
        source->buffer[source->filled++] = '\n';
    source->window = (text){source->buffer, source->buffer + whole_lines(source)};
    if (source->stop_at)
        stop_if_asked(source);

    const double size = (double)source->file.size;
    return monitor_poll(source->monitor, size > 0 ? fmin(1, (double)source->file.taken / size) : 0);
}

plssvm_status text_source_fill(text_source *source) {
    return fill(source, true);
}

plssvm_status text_source_fill_ready(text_source *source) {
    return fill(source, false);
}

text text_source_peek(const text_source *source) {
    text line = {source->window.begin, source->window.begin};
    while (!is_line_end(*line.end))
        line.end++;
    return line;
}

void text_source_skip(text_source *source) {
    source->window.begin = next_line(source->window.begin, source->window.end);
    source->line++;
}
