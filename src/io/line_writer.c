#include "io/line_writer.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <stdlib.h>

/* The capacity of a thread's share. Typical lines fill about a megabyte of it. */
enum { SHARE_BYTES = 3 << 20 };

typedef struct share {
    span lines;
    char *begin;
    char *end;
    int64_t capacity;
} share;

/* Gives a share the next lines from `*line` on. */
static plssvm_status assign(monitor *monitor, const line_source *source, int64_t *line,
                            share *share) {
    int64_t bytes = 0;
    share->lines.first = *line;
    while (*line < source->lines && bytes < SHARE_BYTES)
        bytes += source->most_bytes(source->content, (*line)++);
    share->lines.count = *line - share->lines.first;
    return memory_reserve(monitor, &share->begin, &share->capacity, bytes, 1);
}

typedef struct printing {
    const line_source *source;
    share *shares;
    locale_t c_locale;
} printing;

static void print_shares(void *shared, span shares) {
    const printing *job = shared;
    const line_source *source = job->source;
    for (share *part = job->shares + shares.first; part < job->shares + shares.first + shares.count;
         part++) {
        char *end = part->begin;
        for (int64_t i = 0; i < part->lines.count; i++)
            end = source->print(source->content, part->lines.first + i, end, job->c_locale);
        part->end = end;
    }
}

static plssvm_status write_shares(plssvm_context *context, const line_source *source, share *shares,
                                  plssvm_output *output) {
    monitor *monitor = &context->monitor;
    for (int64_t line = 0; line < source->lines;) {
        int count = 0;
        while (count < context->options.threads && line < source->lines)
            TRY(assign(monitor, source, &line, &shares[count++]));
        printing job = {source, shares, context->c_locale};
        TRY(parallel_pass(monitor, count, count, SHARE_BYTES, print_shares, &job));
        for (const share *share = shares; share < shares + count; share++)
            TRY(output_write(monitor, output, share->begin, (size_t)(share->end - share->begin)));
        TRY(monitor_poll(monitor, (double)line / (double)source->lines));
    }
    return PLSSVM_OK;
}

plssvm_status write_lines(plssvm_context *context, const line_source *source,
                          plssvm_output *output) {
    pool pool = {.monitor = &context->monitor};
    share *shares = TAKE(&pool, share, context->options.threads);
    TRY(pool.status);
    const plssvm_status status = write_shares(context, source, shares, output);
    for (int i = 0; i < context->options.threads; i++)
        free(shares[i].begin);
    pool_free(&pool);
    return status;
}

plssvm_status write_file(plssvm_context *context, const line_source *head, const line_source *body,
                         plssvm_output *output) {
    monitor *monitor = &context->monitor;
    monitor_phase(monitor, PLSSVM_PHASE_WRITING);
    monitor_step(monitor, 0, 0);
    TRY(write_lines(context, head, output));
    monitor_step(monitor, 0, 1);
    return write_lines(context, body, output);
}

plssvm_status save_file(plssvm_context *context, file_writer *write, const void *content,
                        const char *path) {
    plssvm_output *output = NULL;
    plssvm_status status;
    TRY_OR_CLEAN(output_open(&context->monitor, path, &output));
    TRY_OR_CLEAN(write(context, content, output));
    TRY_OR_CLEAN(output_commit(&context->monitor, output));
cleanup:
    plssvm_output_free(output);
    return status;
}

plssvm_status save_bytes(plssvm_context *context, file_writer *write, const void *content,
                         char **bytes, size_t *size) {
    plssvm_output *output = NULL;
    plssvm_status status;
    TRY_OR_CLEAN(output_open_memory(&context->monitor, &output));
    TRY_OR_CLEAN(write(context, content, output));
    *bytes = output_take_bytes(output, size);
cleanup:
    plssvm_output_free(output);
    return status;
}
