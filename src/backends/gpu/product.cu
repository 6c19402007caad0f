// The product with a list of kernel blocks: its tasks, its stored tiles and its launches.
#include "backends/gpu/product_kernels.cuh"
#include "core/memory.h"

#include <algorithm>
#include <cfloat>
#include <cstdlib>

namespace gpu {
namespace {

// Long enough to repay a sparse panel, and short enough to fill a card at ten thousand rows.
constexpr int STREAM_TILES = 8;

// For each processor of the card, a launch has about this many operations (a tenth of a second),
// and at least a few tasks. Between launches the caller sees progress, and can cancel.
constexpr double LAUNCH_OPERATIONS = 3e10;
constexpr int LAUNCH_FEWEST_TASKS = 8;

struct gpu_product {
    device *base;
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
    for (int64_t row = 0; row < plan.left->count; row++) {
        const double dot = sqrt(-2.0 * offsets[row]) * sqrt(plan.right->largest_norm);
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

plssvm_status prepare(gpu_product &product) {
    const product_plan &plan = product.plan;
    const int64_t side = tile_side(plan.left->type);
    const task_shape shape{side, side, STREAM_TILES * side, side};
    TRY(tasks_cut(product.base->monitor, &plan, &shape, &product.list));
    product.blocks = TAKE(&product.memory, live_block, plan.block_count);
    product.terms = TAKE(&product.memory, product_term, plan.term_count);
    product.narrowed = pool_take(&product.memory, plan.in_length, plan.left->type);
    TRY(product.memory.status);

    operation run(product.base);
    const int64_t bytes = product.list.count * int64_t{sizeof(task)};
    product.tasks = static_cast<task *>(run.allocate(bytes));
    run.upload(product.tasks, product.list.tasks, bytes);
    if (plan.kernel.form != KERNEL_POWER)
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

// The tasks of one launch of each kernel, and which of the two has work among them.
struct wave {
    span tasks;
    bool reads;
    bool forms;
};

wave next_wave(const gpu_product &product, int processors, int64_t first) {
    const double forming =
        entry_operations(&product.plan.kernel, &product.base->costs, product.plan.right);
    const double reading = product.base->costs.read_byte * int{product.plan.left->type};
    wave next{{first, 0}, false, false};
    double operations = 0;
    for (int64_t index = first; index < product.list.count; index++, next.tasks.count++) {
        if (operations > LAUNCH_OPERATIONS * processors &&
            next.tasks.count >= int64_t{LAUNCH_FEWEST_TASKS} * processors)
            break;
        const task &work = product.list.tasks[index];
        const live_block &live = product.blocks[work.block];
        if (live.block.terms.count == 0)
            continue;
        const bool formed = live.formed && index < product.stored.tasks;
        (formed ? next.reads : next.forms) = true;
        operations += (formed ? reading : forming) *
                      static_cast<double>(work.panel.count * work.stream.count);
    }
    return next;
}

plssvm_status launch_waves(operation &run, const gpu_product &product, product_job job) {
    const product_plan &plan = product.plan;
    kernel_inputs in{plan.kernel, *plan.left, *plan.right, {}};
    const int64_t most_blocks = provide_panels(run, in, product.list.count);
    job.stored = product.stored; // only now, since any allocation may have taken it back
    for (int64_t first = 0; first < product.list.count; first += job.range.count) {
        const wave next = next_wave(product, run.card->processors, first);
        job.range = next.tasks;
        if (next.reads)
            with_type(plan.left->type, [&](auto real) {
                run.launch(multiply_stored<decltype(real)>,
                           smaller(job.range.count, job.stored.tasks - first), job);
            });
        if (next.forms)
            with_sums(plan.kernel, *plan.left, [&](auto sums) {
                run.launch(form_and_multiply<decltype(sums)>, smaller(job.range.count, most_blocks),
                           in, job);
            });
        TRY(run.finish());
        TRY(monitor_poll(product.base->monitor,
                         tasks_share(&product.list, first + job.range.count)));
    }
    return PLSSVM_OK;
}

} // namespace

plssvm_status product_create(device *base, const product_plan *plan, kernel_product **result) {
    auto *product = static_cast<gpu_product *>(calloc(1, sizeof(gpu_product)));
    if (!product)
        return OUT_OF_MEMORY(base->monitor, sizeof(gpu_product));
    product->base = base;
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
    operation run(product.base);
    run.card->expendable = &product.stored;
    product.stored.tiles = tasks_store(
        &product.list, product.plan.left->type, bytes, &product.stored.tasks,
        [](void *owner, int64_t wanted) {
            return static_cast<operation *>(owner)->try_allocate(wanted);
        },
        &run);
    *fraction = tasks_share(&product.list, product.stored.tasks);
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

    operation run(product.base);
    product_job job{};
    job.tasks = product.tasks;

    job.blocks = run.send(product.blocks, plan.block_count);
    job.terms = run.send(product.terms, term_count);
    job.in =
        run.send(static_cast<const char *>(product.narrowed), plan.in_length * plan.left->type);
    job.out = fixed_sums_start(run, plan.out_length, exponent_above(total), product.exponents);
    TRY(launch_waves(run, product, job));
    fixed_sums_download(run, job.out, ilogb(unit), out);
    TRY(run.finish());
    for (int64_t index = 0; product.stored.tiles && index < plan.block_count; index++)
        product.blocks[index].formed |= product.blocks[index].block.terms.count > 0;
    return PLSSVM_OK;
}

void product_free(kernel_product *handle) {
    auto *product = reinterpret_cast<gpu_product *>(handle);
    if (!product)
        return;
    const operation run(product->base);
    run.release(product->tasks);
    run.release(product->stored.tiles);
    if (run.card->expendable == &product->stored)
        run.card->expendable = nullptr;
    run.release(product->exponents);
    pool_free(&product->memory);
    free(product->list.tasks);
    free(product);
}

} // namespace gpu
