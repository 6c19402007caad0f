#include "io/line_writer.h"

#include "core/memory.h"

#include <stdlib.h>

/* The room in a thread's piece, of which lines fill about a megabyte. */
enum { PIECE_BYTES = 3 << 20 };

typedef struct piece {
    span lines;
    char *begin;
    char *end;
    int64_t capacity;
} piece;

/* Gives a piece the next lines from `*line` on. */
static plssvm_status assign(monitor *monitor, const line_source *source, int64_t *line,
                            piece *piece) {
    int64_t bytes = 0;
    piece->lines.first = *line;
    while (*line < source->lines && bytes < PIECE_BYTES)
        bytes += source->most_bytes(source->content, (*line)++);
    piece->lines.count = *line - piece->lines.first;
    return memory_reserve(monitor, &piece->begin, &piece->capacity, bytes, 1);
}

static plssvm_status write_pieces(plssvm_context *context, const line_source *source, piece *pieces,
                                  plssvm_output *output) {
    monitor *monitor = &context->monitor;
    for (int64_t line = 0; line < source->lines;) {
        int count = 0;
        while (count < context->options.threads && line < source->lines)
            TRY(assign(monitor, source, &line, &pieces[count++]));
#pragma omp parallel for num_threads(count)
        for (int i = 0; i < count; i++) {
            char *end = pieces[i].begin;
            for (int64_t own = 0; own < pieces[i].lines.count; own++)
                end = source->print(source->content, pieces[i].lines.first + own, end,
                                    context->c_locale);
            pieces[i].end = end;
        }
        for (const piece *piece = pieces; piece < pieces + count; piece++)
            TRY(output_write(monitor, output, piece->begin, (size_t)(piece->end - piece->begin)));
        TRY(monitor_poll(monitor, (double)line / (double)source->lines));
    }
    return PLSSVM_OK;
}

plssvm_status write_lines(plssvm_context *context, const line_source *source,
                          plssvm_output *output) {
    pool pool = {.monitor = &context->monitor};
    piece *pieces = TAKE(&pool, piece, context->options.threads);
    TRY(pool.status);
    const plssvm_status status = write_pieces(context, source, pieces, output);
    for (int i = 0; i < context->options.threads; i++)
        free(pieces[i].begin);
    pool_free(&pool);
    return status;
}

plssvm_status save_lines(plssvm_context *context, const line_source *head, const line_source *body,
                         const char *path) {
    monitor *monitor = &context->monitor;
    monitor_phase(monitor, PLSSVM_PHASE_WRITING);
    plssvm_output *output = NULL;
    plssvm_status status;
    TRY_OR_CLEAN(output_open(monitor, path, &output));
    monitor_step(monitor, 0, 0);
    TRY_OR_CLEAN(write_lines(context, head, output));
    monitor_step(monitor, 0, 1);
    TRY_OR_CLEAN(write_lines(context, body, output));
    TRY_OR_CLEAN(output_commit(monitor, output));
cleanup:
    plssvm_output_free(output);
    return status;
}
