// The product with a list of kernel blocks: its tasks, its stored tiles and its launches.
#include "backends/gpu/product_kernels.cuh"
#include "core/memory.h"

#include <algorithm>
#include <cfloat>
#include <cstdlib>

namespace gpu {
namespace {

// A stream is long enough to repay a sparse panel, unless that leaves too few tasks to fill the
// card several times over.
constexpr int MOST_STREAM_TILES = 8;
constexpr int ROUNDS_OF_TASKS = 4;

// For each processor of the card, a launch has about this many operations (a tenth of a second).
// Between launches the caller sees progress, and can cancel.
constexpr double LAUNCH_OPERATIONS = 3e10;

struct gpu_product {
    gpu_device *card;
    product_plan plan;
    task_list list;
    tile_store stored;

    // On the host.
    pool memory;
    live_block *blocks;
    product_term *terms;
    void *narrowed; // the input, in the rows' type

    // On the device.
    task *tasks;

    int32_t *exponents; // of each sum's largest entry; null where no entry is above 1
};

// By Cauchy and Schwarz, no entry of a row exceeds (|x| max |y| + |shift|)^degree. One bound for
// all rows would not do: a single huge row would take the bits of all the others.
template <class Real>
plssvm_status bound_entries(operation &run, gpu_product &product) {
    const product_plan &plan = product.plan;
    Real *offsets = TAKE(&product.memory, Real, plan.left->count);
    int32_t *of_rows = TAKE(&product.memory, int32_t, plan.left->count);
    int32_t *of_sums = TAKE(&product.memory, int32_t, plan.out_length);
    TRY(product.memory.status);
    run.download(offsets, plan.left->offsets, plan.left->count * int64_t{sizeof(Real)});
    TRY(run.finish());
    // A table's entry is the product with a unit vector.
    const double longest = plan.kernel.form == KERNEL_TABLE ? 1 : sqrt(plan.right->largest_norm);
    for (int64_t row = 0; row < plan.left->count; row++) {
        const double dot = sqrt(-2.0 * offsets[row]) * longest;
        of_rows[row] = exponent_above(pow(dot + fabs(plan.kernel.shift), plan.kernel.degree));
    }
    std::fill_n(of_sums, plan.out_length, DBL_MIN_EXP);
    const auto cover = [&](span rows, int64_t offset) {
        for (int64_t i = 0; i < rows.count; i++)
            of_sums[offset + i] = std::max(of_sums[offset + i], of_rows[rows.first + i]);
    };
    for (const product_block *block = plan.blocks; block < plan.blocks + plan.block_count; block++)
        for (int64_t index = 0; index < block->terms.count; index++) {
            const product_term &term = plan.terms[block->terms.first + index];
            cover(block->rows, term.row_offset);
            if (plan.symmetric)
                cover(block->columns, term.column_offset);
        }
    const int64_t bytes = plan.out_length * int64_t{sizeof(int32_t)};
    product.exponents = static_cast<int32_t *>(run.allocate(bytes));
    run.upload(product.exponents, of_sums, bytes);
    return run.finish();
}

task_shape shape_for(const gpu_device &card, const product_plan &plan) {
    const int64_t side = tile_side(plan.left->type);
    int64_t tiles = 0;
    for (const product_block *block = plan.blocks; block < plan.blocks + plan.block_count;
         block++) {
        if (block->terms.count > 0)
            tiles += divide_up(block->rows.count, side) * divide_up(block->columns.count, side) /
                     (is_triangle(&plan, block) ? 2 : 1);
    }
    const int64_t stream_tiles = std::clamp<int64_t>(
        tiles / (ROUNDS_OF_TASKS * card.resident_blocks()), 1, MOST_STREAM_TILES);
    // The blocks that run together then cover a square, and read the fewest rows.
    const int64_t band = llround(sqrt(static_cast<double>(card.resident_blocks())));
    return {side, side, stream_tiles * side, side, band};
}

plssvm_status prepare(gpu_product &product) {
    const product_plan &plan = product.plan;
    const task_shape shape = shape_for(*product.card, plan);
    TRY(tasks_cut(product.card->monitor, &plan, &shape, &product.list));
    product.blocks = TAKE(&product.memory, live_block, plan.block_count);
    product.terms = TAKE(&product.memory, product_term, plan.term_count);
    product.narrowed = pool_take(&product.memory, plan.in_length, plan.left->type);
    TRY(product.memory.status);

    operation run(product.card);
    const int64_t bytes = product.list.count * int64_t{sizeof(task)};
    product.tasks = static_cast<task *>(run.allocate(bytes));
    run.upload(product.tasks, product.list.tasks, bytes);
    if (plan.kernel.form != KERNEL_POWER && plan.kernel.form != KERNEL_TABLE)
        return run.finish();
    return with_type(plan.left->type,
                     [&](auto real) { return bound_entries<decltype(real)>(run, product); });
}

// Lists the active terms block by block. Returns how many there are.
int64_t select_terms(gpu_product &product, const bool *active) {
    const product_plan &plan = product.plan;
    int64_t count = 0;
    for (int64_t index = 0; index < plan.block_count; index++) {
        product_block &block = product.blocks[index].block = plan.blocks[index];
        const int64_t first = count;
        for (int64_t term = block.terms.first; term < block.terms.first + block.terms.count; term++)
            if (!active || active[plan.terms[term].vector])
                product.terms[count++] = plan.terms[term];
        block.terms = span{first, count - first};
    }
    return count;
}

// Returns the sum of the narrowed values' magnitudes.
template <class Real>
double narrow(const double *in, int64_t length, double factor, Real *out) {
    double total = 0;
    for (int64_t i = 0; i < length; i++) {
        out[i] = static_cast<Real>(factor * in[i]);
        total += fabs(factor * in[i]);
    }
    return total;
}

// Tasks that run together, and which of the two kernels has work among them. A wave has whole
// rounds of tasks, each of which fills the card once. With many wide rows even one round is too
// long for a launch, and then each launch takes only some columns of every task's stream.
struct wave {
    span tasks;
    bool reads;
    bool forms;
    int64_t columns;        // of its longest stream
    int64_t launch_columns; // whole tiles
};

wave next_wave(const gpu_product &product, int64_t first) {
    const gpu_device &card = *product.card;
    const double forming = entry_operations(&product.plan.kernel, &card.costs, product.plan.right);
    const double reading = card.costs.read_byte * int{product.plan.left->type};
    wave next{{first, 0}, false, false, 0, 0};
    double operations = 0; // for each processor
    double heaviest = 0;   // of one task, which only one processor can work on
    int64_t working = 0;   // tasks that have an active term
    for (int64_t index = first; index < product.list.count; index++, next.tasks.count++) {
        if (next.tasks.count == card.most_blocks ||
            (operations > LAUNCH_OPERATIONS && working % card.resident_blocks() == 0))
            break;
        const task &work = product.list.tasks[index];
        const live_block &live = product.blocks[work.block];
        if (live.block.terms.count == 0)
            continue;
        const bool formed = live.formed && index < product.stored.tasks;
        const double of_task = (formed ? reading : forming) *
                               static_cast<double>(work.panel.count * work.stream.count);
        (formed ? next.reads : next.forms) = true;
        next.columns = larger(next.columns, work.stream.count);
        operations += of_task / card.processors;
        heaviest = std::max(heaviest, of_task);
        working++;
    }
    const auto launches = static_cast<int64_t>(std::max(operations, heaviest) / LAUNCH_OPERATIONS);
    next.launch_columns =
        round_up(divide_up(next.columns, larger(launches, 1)), tile_side(product.plan.left->type));
    return next;
}

bool all_are_formed(const gpu_product &product) {
    return std::all_of(
        product.blocks, product.blocks + product.plan.block_count,
        [](const live_block &live) { return live.formed || live.block.terms.count == 0; });
}

// The same task with only `columns` of its stream, or with none if the stream ends before them.
task part_of(task work, span columns, int64_t side) {
    work.stream.first += columns.first;
    work.stream.count = std::clamp<int64_t>(work.stream.count - columns.first, 0, columns.count);
    work.stored_at += columns.first * side;
    return work;
}

// Calls `launch` for each part of a wave, with the device's tasks cut down to that part's columns.
// Its argument is the share of the wave that is still left after it.
template <class Launch>
plssvm_status launch_in_parts(operation &run, const gpu_product &product, const wave &next,
                              Launch launch) {
    const task *whole = product.list.tasks + next.tasks.first;
    task *on_device = product.tasks + next.tasks.first;
    const int64_t bytes = next.tasks.count * int64_t{sizeof(task)};
    const int64_t count = divide_up(next.columns, next.launch_columns);
    pool memory{};
    memory.monitor = run.card->monitor;
    task *parts = TAKE(&memory, task, next.tasks.count);
    plssvm_status status = memory.status;
    for (int64_t index = 0; index < count && status == PLSSVM_OK; index++) {
        const span columns = piece_of(next.columns, next.launch_columns, index);
        for (int64_t i = 0; i < next.tasks.count; i++)
            parts[i] = part_of(whole[i], columns, tile_side(product.plan.left->type));
        run.upload(on_device, parts, bytes);
        status = launch(static_cast<double>(count - 1 - index) / static_cast<double>(count));
    }
    run.upload(on_device, whole, bytes); // also after a cancellation, for the next product
    pool_free(&memory);
    return status;
}

// `most_blocks` is how many blocks may form tiles at once. A last wave of one launch is left
// running, so that one wait serves both it and the download of its sums.
plssvm_status launch_wave(operation &run, const gpu_product &product, const wave &next,
                          const kernel_inputs &in, int64_t most_blocks, product_job job) {
    const product_plan &plan = product.plan;
    const double before = tasks_share(&product.list, next.tasks.first);
    const double after = tasks_share(&product.list, next.tasks.first + next.tasks.count);
    const bool in_parts = next.launch_columns < next.columns;
    job.range = next.tasks;
    const auto launch = [&](double share_left) -> plssvm_status {
        if (next.reads)
            with_type(plan.left->type, [&](auto real) {
                run.launch(multiply_stored<decltype(real)>,
                           smaller(job.range.count, job.stored.tasks - job.range.first), job);
            });
        if (next.forms)
            with_sums(*run.card, plan.kernel, *plan.left, [&](auto sums) {
                run.launch(form_and_multiply<decltype(sums)>, smaller(job.range.count, most_blocks),
                           in, job);
            });
        if (!in_parts && next.tasks.first + next.tasks.count == product.list.count)
            return PLSSVM_OK;
        TRY(run.finish());
        return monitor_poll(run.card->monitor, after - share_left * (after - before));
    };
    return in_parts ? launch_in_parts(run, product, next, launch) : launch(0);
}

plssvm_status launch_waves(operation &run, gpu_product &product, product_job job) {
    const product_plan &plan = product.plan;
    kernel_inputs in{plan.kernel, *plan.left, *plan.right, {}};
    int64_t most_blocks = 0;
    run.card->buffers.withdraw(&product.stored);
    if (product.stored.tasks < product.list.count || !all_are_formed(product)) {
        run.card->buffers.offer(&product.stored); // the panels may need its memory
        most_blocks = provide_panels(run, in, false, product.list.count);
        run.card->buffers.withdraw(&product.stored);
    }
    job.stored = product.stored;
    for (int64_t first = 0; first < product.list.count;) {
        const wave next = next_wave(product, first);
        TRY(launch_wave(run, product, next, in, most_blocks, job));
        first += next.tasks.count;
    }
    return PLSSVM_OK;
}

} // namespace

plssvm_status product_create(device *base, const product_plan *plan, kernel_product **result) {
    auto *product = static_cast<gpu_product *>(calloc(1, sizeof(gpu_product)));
    if (!product)
        return OUT_OF_MEMORY(base->monitor, sizeof(gpu_product));
    product->card = static_cast<gpu_device *>(base);
    product->plan = *plan;
    product->memory.monitor = base->monitor;
    const plssvm_status status = prepare(*product);
    if (status == PLSSVM_OK)
        *result = reinterpret_cast<kernel_product *>(product);
    else
        product_free(reinterpret_cast<kernel_product *>(product));
    return status;
}

void product_store(kernel_product *handle, int64_t *bytes, double *fraction) {
    gpu_product &product = *reinterpret_cast<gpu_product *>(handle);
    operation run(product.card);

    product.stored.tiles = tasks_store(
        &product.list, product.plan.left->type, bytes, &product.stored.tasks,
        [](void *owner, int64_t wanted) {
            return static_cast<operation *>(owner)->try_allocate(wanted);
        },
        &run);
    *fraction = tasks_share(&product.list, product.stored.tasks);
    run.card->buffers.offer(&product.stored);
}

plssvm_status product_apply(kernel_product *handle, const bool *active, const double *in,
                            double *out) {
    gpu_product &product = *reinterpret_cast<gpu_product *>(handle);
    const product_plan &plan = product.plan;
    const int64_t term_count = select_terms(product, active);
    const double unit = input_unit(in, plan.in_length);
    const double total = with_type(plan.left->type, [&](auto real) {
        return narrow(in, plan.in_length, 1 / unit,
                      static_cast<decltype(real) *>(product.narrowed));
    });

    operation run(product.card);
    product_job job{};
    job.tasks = product.tasks;

    const int64_t in_bytes = plan.in_length * plan.left->type;
    run.reserve(operation::room_for<live_block>(plan.block_count) +
                operation::room_for<product_term>(term_count) +
                operation::room_for<char>(in_bytes));
    job.blocks = run.send(product.blocks, plan.block_count);
    job.terms = run.send(product.terms, term_count);
    job.in = run.send(static_cast<const char *>(product.narrowed), in_bytes);
    job.out = fixed_sums_start(run, plan.out_length, exponent_above(total), product.exponents);
    TRY(launch_waves(run, product, job));
    fixed_sums_download(run, job.out, ilogb(unit), out);
    TRY(run.finish());
    for (int64_t index = 0; product.stored.tiles && index < plan.block_count; index++)
        product.blocks[index].formed |= product.blocks[index].block.terms.count > 0;
    if (product.stored.tiles)
        run.card->buffers.offer(&product.stored);
    return monitor_poll(run.card->monitor, 1);
}

void product_free(kernel_product *handle) {
    auto *product = reinterpret_cast<gpu_product *>(handle);
    if (!product)
        return;
    operation run(product->card);
    run.card->buffers.withdraw(&product->stored);
    run.release(product->stored.tiles);
    run.release(product->tasks);
    run.release(product->exponents);
    pool_free(&product->memory);
    free(product->list.tasks);
    free(product);
}

} // namespace gpu
