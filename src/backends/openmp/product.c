/* The product with a list of kernel blocks.
 *
 * Tasks run in waves. Within a wave, threads take tasks as they come free, and each task leaves its
 * sums in a place of its own; the sums are then added up in the order of the tasks. So the result
 * does not depend on the threads, and between waves the caller gets to see progress and to cancel.
 */
#include "backends/openmp/openmp.h"

#include <stdlib.h>
#include <string.h>

/* For each thread, a wave ends at this many operations (50 ms) or sums (1 MiB), but not before it
 * has a few tasks to even out the load. */
static const double WAVE_OPERATIONS = 4e9;
enum { WAVE_SUMS = 1 << 17, WAVE_FEWEST_TASKS = 4, WAVE_MOST_TASKS = 256 };

typedef struct scheduled_task {
    const task *task;
    double *sums; /* for each active term: the panel's, then the stream's if it is mirrored */
} scheduled_task;

typedef struct thread_vectors {
    void *inputs;
    slab_vector *vectors;
} thread_vectors;

typedef struct cpu_product {
    device *device;
    const cpu_kernels *kernels;
    product_plan plan;
    task_shape shape;
    task_list list;
    int threads;
    workbench *benches;
    thread_vectors *thread_vectors;
    pool pool;

    void *storage;
    char *stored;
    int64_t stored_tasks;
    bool *formed;

    scheduled_task *wave;
    int64_t wave_tasks;
    double *wave_sums;
    int64_t wave_capacity;

    /* The product that is running. */
    const bool *active;
    const double *in;
    double unit;
    double *out;
} cpu_product;

static int64_t padded_panel(const cpu_product *product, const task *task) {
    return round_up(task->panel.count, product->shape.panel_unit);
}

/* Rounded up further than a slab needs, so that the next term's panel is aligned. */
static int64_t padded_stream(const task *task) {
    return round_up(task->stream.count, 64 / REAL_FLOAT);
}

static int64_t sums_per_term(const cpu_product *product, const task *task) {
    return padded_panel(product, task) + (task->mirrored ? padded_stream(task) : 0);
}

/* Where an active term's share of a task begins, in `in` and in `out`. */
typedef struct term_offsets {
    int64_t panel;
    int64_t stream;
} term_offsets;

/* Steps `*cursor`, which starts at 0, through the active terms of a task. */
static bool next_term(const cpu_product *product, const task *task, int64_t *cursor,
                      term_offsets *offsets) {
    const product_block *block = &product->plan.blocks[task->block];
    while (*cursor < block->terms.count) {
        const product_term *term = &product->plan.terms[block->terms.first + (*cursor)++];
        if (product->active && !product->active[term->vector])
            continue;
        offsets->panel = term->row_offset + task->panel.first - block->rows.first;
        offsets->stream = term->column_offset + task->stream.first - block->columns.first;
        return true;
    }
    return false;
}

static int64_t active_terms(const cpu_product *product, const task *task) {
    int64_t count = 0;
    term_offsets offsets;
    for (int64_t cursor = 0; next_term(product, task, &cursor, &offsets);)
        count++;
    return count;
}

/* Copies the task's inputs into the kernels' type, and clears its sums. Returns how many. */
static int64_t load_vectors(const cpu_product *product, const scheduled_task *scheduled,
                            const thread_vectors *local) {
    const task *task = scheduled->task;
    const real_type type = product->plan.left->type;
    const int64_t width = padded_panel(product, task);
    const int64_t length = padded_stream(task);
    char *input = local->inputs;
    int64_t count = 0;
    term_offsets offsets;
    for (int64_t cursor = 0; next_term(product, task, &cursor, &offsets); count++) {
        double *sums = scheduled->sums + count * sums_per_term(product, task);
        local->vectors[count] = (slab_vector){.stream_in = input, .panel_out = sums};
        memset(sums, 0, (size_t)width * sizeof(double));
        product->kernels->narrow(product->in + offsets.stream, 1 / product->unit,
                                 task->stream.count, length, input);
        input += length * type;
        if (!task->mirrored)
            continue;
        local->vectors[count].panel_in = input;
        local->vectors[count].stream_out = sums + width;
        product->kernels->narrow(product->in + offsets.panel, 1 / product->unit, task->panel.count,
                                 width, input);
        input += width * type;
    }
    return count;
}

static plssvm_status run_task(void *shared, int64_t index, int thread) {
    cpu_product *product = shared;
    const cpu_kernels *kernels = product->kernels;
    const product_plan *plan = &product->plan;
    const task *task = product->wave[index].task;
    const thread_vectors *local = &product->thread_vectors[thread];
    const int64_t vectors = load_vectors(product, &product->wave[index], local);

    const int64_t number = task - product->list.tasks;
    const bool kept = number < product->stored_tasks;
    const bool formed = kept && product->formed[number];
    workbench *bench = &product->benches[thread];
    char *slab = kept ? product->stored + task->stored_at * plan->left->type : bench->slab;
    const int64_t step =
        kept ? padded_panel(product, task) * kernels->slab_rows * plan->left->type : 0;
    if (!formed) {
        bench->panel.count = task->panel.count;
        for (int64_t row = 0; row < task->panel.count; row++)
            bench->panel.ids[row] = task->panel.first + row;
        kernels->pack(&plan->kernel, &bench->panel);
    }
    for (int64_t first = 0; first < task->stream.count; first += kernels->slab_rows, slab += step) {
        if (!formed) {
            int64_t ids[MAX_SLAB_ROWS];
            for (int64_t row = 0; row < kernels->slab_rows; row++)
                ids[row] = task->stream.first + smaller(first + row, task->stream.count - 1);
            kernels->form(&plan->kernel, &bench->panel, plan->right, ids,
                          task->diagonal ? first : -1, slab);
        }
        kernels->apply(slab, task->panel.count, first, local->vectors, vectors, formed);
    }
    if (!formed)
        kernels->unpack(&bench->panel);
    if (kept)
        product->formed[number] = true;
    return PLSSVM_OK;
}

/* out[target] += unit * sums, where `target` falls within `share`. */
static void add_within(const cpu_product *product, span share, span target, const double *sums) {
    const int64_t end = smaller(share.first + share.count, target.first + target.count);
    const double unit = product->unit;
    double *out = product->out;
    for (int64_t i = larger(share.first, target.first); i < end; i++)
        out[i] += unit * sums[i - target.first];
}

/* Adds what the wave has for one share of `out`. There is a share for each thread. */
static plssvm_status add_wave(void *shared, int64_t owner, int thread) {
    (void)thread;
    const cpu_product *product = shared;
    const int64_t length = product->plan.out_length;
    const span share = piece_of(length, divide_up(length, product->threads), owner);
    for (int64_t index = 0; index < product->wave_tasks; index++) {
        const task *task = product->wave[index].task;
        const double *sums = product->wave[index].sums;
        term_offsets offsets;
        for (int64_t cursor = 0; next_term(product, task, &cursor, &offsets);) {
            add_within(product, share, (span){offsets.panel, task->panel.count}, sums);
            if (task->mirrored)
                add_within(product, share, (span){offsets.stream, task->stream.count},
                           sums + padded_panel(product, task));
            sums += sums_per_term(product, task);
        }
    }
    return PLSSVM_OK;
}

/* Fills the wave with the active tasks from `next` on, and returns the first that is left. */
static int64_t schedule_wave(cpu_product *product, int64_t next) {
    const double per_entry =
        entry_operations(&product->plan.kernel, &product->device->costs, product->plan.right);
    const int64_t threads = product->threads;
    double operations = 0;
    int64_t sums = 0;
    product->wave_tasks = 0;
    for (; next < product->list.count && product->wave_tasks < WAVE_MOST_TASKS * threads; next++) {
        const task *task = &product->list.tasks[next];
        const int64_t needed = active_terms(product, task) * sums_per_term(product, task);
        if (sums + needed > product->wave_capacity ||
            (operations > WAVE_OPERATIONS * (double)threads &&
             product->wave_tasks >= WAVE_FEWEST_TASKS * threads))
            break;
        if (needed == 0)
            continue;
        product->wave[product->wave_tasks++] = (scheduled_task){task, product->wave_sums + sums};
        sums += needed;
        operations += per_entry * (double)(task->panel.count * task->stream.count);
    }
    return next;
}

plssvm_status cpu_product_apply(kernel_product *handle, const bool *active, const double *in,
                                double *out) {
    cpu_product *product = (cpu_product *)handle;
    monitor *monitor = product->device->monitor;
    product->active = active;
    product->in = in;
    product->unit = input_unit(in, product->plan.in_length);
    product->out = out;
    memset(out, 0, (size_t)product->plan.out_length * sizeof(double));
    for (int64_t next = 0; next < product->list.count;) {
        next = schedule_wave(product, next);
        TRY(parallel_for(monitor, product->threads, product->wave_tasks, run_task, product));
        TRY(parallel_for(monitor, product->wave_tasks > WAVE_FEWEST_TASKS ? product->threads : 1,
                         product->threads, add_wave, product));
        TRY(monitor_poll(monitor, tasks_share(&product->list, next)));
    }
    return PLSSVM_OK;
}

static plssvm_status take_scratch(cpu_product *product) {
    int64_t most_terms = 0;
    int64_t most_values = 0;
    int64_t all_values = 0;
    for (const task *task = product->list.tasks; task < product->list.tasks + product->list.count;
         task++) {
        const int64_t terms = product->plan.blocks[task->block].terms.count;
        const int64_t values =
            terms * (sums_per_term(product, task) + (task->mirrored ? 0 : padded_stream(task)));
        most_terms = larger(most_terms, terms);
        most_values = larger(most_values, values);
        all_values += values;
    }
    const int threads = product->threads;
    pool *pool = &product->pool;
    product->wave_capacity = smaller(all_values, threads * larger(WAVE_SUMS, 2 * most_values));
    product->wave_sums = TAKE(pool, double, product->wave_capacity);
    product->wave = TAKE(pool, scheduled_task, (int64_t)WAVE_MOST_TASKS * threads);
    product->formed = TAKE(pool, bool, product->list.count);
    product->benches = workbenches_take(
        pool, product->plan.left, &product->shape,
        panel_features(product->plan.left, product->shape.panel_rows, false), threads);
    product->thread_vectors = TAKE(pool, thread_vectors, threads);
    for (int i = 0; product->thread_vectors && i < threads; i++)
        product->thread_vectors[i] = (thread_vectors){
            pool_take(pool, most_values, product->plan.left->type),
            TAKE(pool, slab_vector, most_terms),
        };
    return pool->status;
}

plssvm_status cpu_product_create(device *device, const product_plan *plan,
                                 kernel_product **result) {
    cpu_product *product = calloc(1, sizeof *product);
    if (!product)
        return OUT_OF_MEMORY(device->monitor, sizeof *product);
    product->device = device;
    product->kernels = kernels_for(device, plan->left->type);
    product->plan = *plan;
    product->shape = cpu_task_shape(device, plan->left);
    product->threads = team_size(device->threads);
    product->pool.monitor = device->monitor;

    plssvm_status status = tasks_cut(device->monitor, plan, &product->shape, &product->list);
    if (status == PLSSVM_OK)
        status = take_scratch(product);
    if (status == PLSSVM_OK)
        *result = (kernel_product *)product;
    else
        cpu_product_free((kernel_product *)product);
    return status;
}

/* Less memory than was hoped for is no failure, so the error goes nowhere. */
static void *try_allocate(void *owner, int64_t bytes) {
    enum { CACHE_LINE = 64 };
    cpu_product *product = owner;
    cpu_device *cpu = (cpu_device *)product->device;
    pthread_mutex_lock(&cpu->lock);
    char *block = memory_resize(&(monitor){0}, cpu->spare_tiles, bytes + CACHE_LINE, 1);
    if (block) {
        cpu->spare_tiles = NULL;
        cpu->storing_products++;
    }
    pthread_mutex_unlock(&cpu->lock);
    product->storage = block;
    return block ? block + CACHE_LINE - (uintptr_t)block % CACHE_LINE : NULL;
}

static void release_storage(const cpu_product *product) {
    cpu_device *cpu = (cpu_device *)product->device;
    pthread_mutex_lock(&cpu->lock);
    free(cpu->spare_tiles);
    cpu->spare_tiles = product->storage;
    if (--cpu->storing_products == 0) {
        free(cpu->spare_tiles);
        cpu->spare_tiles = NULL;
    }
    pthread_mutex_unlock(&cpu->lock);
}

void cpu_product_store(kernel_product *handle, int64_t *bytes, double *fraction) {
    cpu_product *product = (cpu_product *)handle;
    product->stored = tasks_store(&product->list, product->plan.left->type, bytes,
                                  &product->stored_tasks, try_allocate, product);
    *fraction = tasks_share(&product->list, product->stored_tasks);
}

void cpu_product_free(kernel_product *handle) {
    cpu_product *product = (cpu_product *)handle;
    if (!product)
        return;
    if (product->stored)
        release_storage(product);
    pool_free(&product->pool);
    free(product->list.tasks);
    free(product);
}
