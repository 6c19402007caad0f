#include "backends/tasks.h"

#include "core/memory.h"

#include <math.h>

/* Streams grow with a very long block, so that the list stays small; and shrink when a block has
 * very many terms, so that a task's own vectors do. */
enum { MOST_STREAMS = 32, MOST_STREAM_VALUES = 1 << 17 };

typedef struct cutter {
    monitor *monitor;
    const task_shape *shape;
    task_list *list;
    int64_t capacity;
} cutter;

static plssvm_status add_task(cutter *cutter, task next) {
    task_list *list = cutter->list;
    TRY(memory_reserve(cutter->monitor, &list->tasks, &cutter->capacity, list->count + 2,
                       sizeof(task)));
    next.stored_at = list->tasks[list->count].stored_at;
    list->tasks[list->count++] = next;
    list->tasks[list->count] = (task){
        .stored_at = next.stored_at + round_up(next.panel.count, cutter->shape->panel_unit) *
                                          round_up(next.stream.count, cutter->shape->stream_unit)};
    return PLSSVM_OK;
}

/* Cuts a task's stream into even pieces of at most `length`. */
static plssvm_status add_streams(cutter *cutter, task whole, int64_t length) {
    const int64_t pieces = divide_up(whole.stream.count, length);
    for (int64_t index = 0; index < pieces; index++) {
        const int64_t even =
            round_up(divide_up(whole.stream.count, pieces), cutter->shape->stream_unit);
        task next = whole;
        next.stream = piece_of(whole.stream.count, even, index);
        next.stream.first += whole.stream.first;
        if (next.stream.count > 0)
            TRY(add_task(cutter, next));
    }
    return PLSSVM_OK;
}

static plssvm_status cut_block(cutter *cutter, const product_plan *plan, int64_t index) {
    const product_block *block = &plan->blocks[index];
    const task_shape *shape = cutter->shape;
    if (block->terms.count == 0)
        return PLSSVM_OK;
    const bool triangle = plan->symmetric && block->rows.first == block->columns.first;
    const int64_t length =
        round_up(smaller(larger(shape->stream_rows, block->columns.count / MOST_STREAMS),
                         divide_up(MOST_STREAM_VALUES, block->terms.count)),
                 shape->stream_unit);
    for (int64_t strip = 0; strip < divide_up(block->rows.count, shape->panel_rows); strip++) {
        span panel = piece_of(block->rows.count, shape->panel_rows, strip);
        const int64_t skipped = triangle ? panel.first + panel.count : 0;
        panel.first += block->rows.first;
        if (triangle)
            TRY(add_task(
                cutter, (task){.panel = panel, .stream = panel, .block = index, .diagonal = true}));
        const span stream = {block->columns.first + skipped, block->columns.count - skipped};
        const task rest = {
            .panel = panel, .stream = stream, .block = index, .mirrored = plan->symmetric};
        TRY(add_streams(cutter, rest, length));
    }
    return PLSSVM_OK;
}

plssvm_status tasks_cut(monitor *monitor, const product_plan *plan, const task_shape *shape,
                        task_list *list) {
    *list = (task_list){0};
    cutter cutter = {monitor, shape, list, 0};
    TRY(memory_reserve(monitor, &list->tasks, &cutter.capacity, 1, sizeof(task)));
    list->tasks[0] = (task){0};
    for (int64_t block = 0; block < plan->block_count; block++)
        TRY(cut_block(&cutter, plan, block));
    return PLSSVM_OK;
}

double tasks_share(const task_list *list, int64_t count) {
    return (double)list->tasks[count].stored_at /
           (double)larger(list->tasks[list->count].stored_at, 1);
}

void *tasks_store(const task_list *list, real_type type, int64_t *bytes, int64_t *count,
                  void *(*allocate)(void *owner, int64_t bytes), void *owner) {
    *count = list->count;
    for (int64_t limit = *bytes;; limit = *bytes / 2) {
        while (list->tasks[*count].stored_at * type > limit)
            --*count;
        *bytes = list->tasks[*count].stored_at * type;
        void *stored = *count > 0 ? allocate(owner, *bytes) : NULL;
        if (stored || *count == 0)
            return stored;
    }
}

double entry_operations(const kernel_function *kernel, const device_costs *costs,
                        const device_rows *stream) {
    const double row_length = (double)stream->nonzeros / (double)larger(stream->count, 1);
    return entry_cost(costs, kernel->form, stream->type, stream->sparse,
                      stream->sparse ? row_length : (double)stream->features);
}

double input_unit(const double *in, int64_t length) {
    enum { FARTHEST_EXPONENT = 1000 };
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (int64_t i = 0; i < length; i++)
        largest = fabs(in[i]) > largest ? fabs(in[i]) : largest;
    int exponent;
    frexp(largest, &exponent);
    return ldexp(1, (int)larger(-FARTHEST_EXPONENT, smaller(exponent, FARTHEST_EXPONENT)));
}
