#include "nn/engine.h"

#include "backends/device_matrix.h"
#include "core/random.h"
#include "core/vector.h"

#include <inttypes.h>
#include <math.h>

/* The limits of a round: forward multiply-adds, which take two cores 30 ms, and results. The last
 * two constants size a batch and the store where the engine may choose. */
static const double ROUND_OPERATIONS = 2e9;
enum { ROUND_RESULTS = 1 << 18, BATCH_COLUMNS = 1024, STORE_BYTES = 64 << 20 };

/* Consecutive updates differ little, so the average skips most of them. */
enum { UPDATES_PER_SAMPLE = 8 };

/* An estimate of the operations that a CPU thread does while a GPU launches one layer's kernels. */
static const double LAUNCH_OPERATIONS = 3e5;

/* Of one pass over the examples. */
typedef struct workload {
    double operations;
    double batches;
    double launches;
} workload;

/* How many columns a step counts as in a batch. A convolution has one for each pixel, but those are
 * short, so several count as one. */
static double columns_of_step(const examples *examples) {
    const double pixels_per_column = 32;
    return fmax((double)pixels_of(&examples->network->in) / pixels_per_column, 1);
}

static workload workload_of(const examples *examples, engine_plan plan) {
    const double count = (double)examples->data.examples;
    const double steps = (double)examples->total_steps / count;
    const double batches = plan.batch ? count / (double)plan.batch
                                      : count * steps * columns_of_step(examples) / BATCH_COLUMNS;
    return (workload){count * network_operations(examples->network, steps) *
                          (plan.use >= USE_GRADIENT ? 6 : 2),
                      ceil(batches), ceil(batches) * ((double)examples->layers + steps)};
}

/* Decides whether the host checks this call, and with how many examples. */
static void plan_verification(const examples *examples, engine_plan plan, workload work,
                              engine *engine) {
    /* Estimates: the time to pack and upload a number, and a check's uploads of the parameters. */
    const double per_number = 2.5 * NANOSECOND;
    const double sendings = 4;
    verifier *verifier = context_verifier(engine->context, NULL, engine->device);
    if (!verifier)
        return;
    const plssvm_nn_info *info = &examples->network->info;
    const double count = (double)examples->data.examples;
    const double inputs = (double)examples->total_steps * (double)info->inputs;
    const double one_pass =
        work.operations / engine->device->costs.host_operation + work.launches * LAUNCH_OPERATIONS;
    const double job =
        per_number * (inputs + (double)info->parameters) + (double)plan.passes * one_pass;
    const double extra_batch = examples->scored ? one_pass / work.batches : 0;
    const double example =
        (work.operations / engine->device->threads + per_number * inputs) / count;
    const double checks = plan.use == USE_TRAINING ? 2 : 1;
    const double least =
        extra_batch + sendings * per_number * (double)info->parameters +
        (double)verifier_sample_size(verifier, examples->data.examples, 0) * example;
    engine->affordable = fmax(VERIFYING_SHARE * job / checks - extra_batch, 0) / example;
    if (verifier_is_due(verifier, plan.use == USE_TRAINING ? NETWORK_TRAINING : NETWORK_PASS,
                        (int64_t)fmin(count * (double)plan.passes, MAX_ROWS), job, checks * least))
        engine->verifier = verifier;
}

/* How many items of `size` fit in `capacity`, from 1 to `most`. */
static int64_t how_many_fit(double capacity, double size, int64_t most) {
    return (int64_t)fmax(1, fmin(capacity / size, (double)most));
}

static plssvm_status choose_sizes(plssvm_context *context, engine_plan plan, engine *engine) {
    runner *runner = &engine->runner;
    const examples *examples = runner->examples;
    const int64_t count = examples->data.examples;
    engine->capacity =
        plan.batch ? count
                   : how_many_fit(STORE_BYTES, store_bytes(examples, runner->type, 1), count);
    runner->batch = plan.batch ? smaller(plan.batch, count)
                               : how_many_fit(BATCH_COLUMNS,
                                              (double)examples->longest * columns_of_step(examples),
                                              engine->capacity);
    int64_t budget;
    const double held = store_bytes(examples, runner->type, engine->capacity);
    TRY(engine->device->ops->free_memory(engine->device, &budget));
    if (held > (double)budget)
        return FAIL(&context->monitor, PLSSVM_ERROR_MEMORY,
                    "a network holds its rows dense: with %" PRId64
                    " inputs they need %.0f bytes on %s, and %" PRId64
                    " are free (an SVM keeps sparse rows sparse)",
                    examples->network->info.inputs, held, engine->device->name, budget);
    TRY(context_memory_budget(context, NULL, engine->device, (int64_t)held, &budget));
    while (!plan.batch && runner->batch > 1 && runner_bytes(runner) > (double)budget)
        runner->batch /= 2;
    if (runner_bytes(runner) > (double)budget)
        return FAIL(&context->monitor, PLSSVM_ERROR_MEMORY,
                    "the network needs %.0f bytes on %s for batches of %" PRId64 ", and %" PRId64
                    " are free or allowed",
                    runner_bytes(runner), engine->device->name, runner->batch, budget);
    return PLSSVM_OK;
}

static plssvm_status allocate_rounds(engine *engine) {
    const examples *examples = engine->runner.examples;
    const int64_t batch = engine->runner.batch;
    const int64_t steps = examples->longest;
    const int64_t width = examples->scored ? 1 : examples->outputs;
    const double operations = (double)batch * network_operations(examples->network, (double)steps);
    const int64_t batches =
        how_many_fit(ROUND_OPERATIONS, operations,
                     how_many_fit(ROUND_RESULTS,
                                  fmax((double)(batch * rows_for(examples, steps)) * (double)width,
                                       (double)list_entries(examples, batch)),
                                  divide_up(engine->capacity, batch)));
    engine->batch_operations = operations;
    engine->round_examples = batches * batch;
    const int64_t columns = engine->round_examples * rows_for(examples, steps);
    engine->results = TAKE(&engine->pool, double, width *columns);
    engine->list = (batch_list){&engine->store, .batch_size = batch};
    TRY(batch_list_allocate(&engine->pool, engine->round_examples, &engine->list));
    return matrix_create(engine->device, engine->runner.type, width, columns,
                         &engine->device_results);
}

static plssvm_status allocate(const examples *examples, real_type type, engine_plan plan,
                              engine *engine) {
    engine->runner = (runner){engine->device, examples, type, .use = plan.use};
    TRY(choose_sizes(engine->context, plan, engine));
    TRY(store_create(engine->device, examples, type, engine->capacity, &engine->store));
    TRY(runner_create(&engine->runner));
    return allocate_rounds(engine);
}

plssvm_status engine_open(plssvm_context *context, const examples *examples, engine_plan plan,
                          engine *engine) {
    *engine = (struct engine){context, .pool = {.monitor = &context->monitor}};
    if ((unsigned)plan.precision > PLSSVM_PRECISION_DOUBLE)
        return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT,
                    "precision is not one of its enumerators");
    const real_type type = plan.precision == PLSSVM_PRECISION_DOUBLE ? REAL_DOUBLE : REAL_FLOAT;
    const workload work = workload_of(examples, plan);
    const double launching = work.launches * LAUNCH_OPERATIONS * context->options.threads;
    if (plan.use >= USE_GRADIENT)
        context_work_alone(context, "a network");
    TRY(context_device(context, (double)plan.passes * (work.operations - launching),
                       &engine->device));
    plan_verification(examples, plan, work, engine);
    return allocate(examples, type, plan, engine);
}

plssvm_status engine_open_on_host(const engine *original, const examples *examples,
                                  engine *engine) {
    plssvm_context *context = original->context;
    *engine = (struct engine){context, context->host, .pool = {.monitor = &context->monitor}};
    const engine_plan plan = {.use = original->runner.use, .batch = examples->data.examples};
    return allocate(examples, original->runner.type, plan, engine);
}

plssvm_status engine_reset(engine *engine, const double *parameters) {
    engine->batches = engine->updates = 0;
    return runner_reset(&engine->runner, parameters);
}

void engine_close(engine *engine) {
    if (engine->device) {
        engine->device->ops->release(engine->device, engine->list.on_device);
        engine->device->ops->release(engine->device, engine->device_results.data);
    }
    runner_free(&engine->runner);
    store_free(&engine->store);
    pool_free(&engine->pool);
}

/* Averaging all the words' vectors may take far longer than a batch that uses a few. */
static int64_t updates_per_sample(const engine *engine) {
    const double parameters = (double)engine->runner.state.parameters.rows;
    return UPDATES_PER_SAMPLE * (int64_t)ceil(parameters / engine->batch_operations);
}

static void queue_batch(engine *engine, device_queue *queue, const cursor *at, const pass *pass,
                        bool ends_pass) {
    runner *runner = &engine->runner;
    batch batch = listed_batch(&engine->list, at);
    batch.queue = queue;
    batch.drops = pass->drops;
    batch.seed = random_stream_of(~pass->seed, (uint64_t)engine->batches++).state;
    const matrix results = columns_of(engine->device_results, at->results.first, at->results.count);
    const matrix outputs = runner_forward(runner, &batch, engine->store.inputs);
    if (runner->examples->scored)
        runner_loss(runner, &batch, outputs, engine->store.targets, pass->learns, results);
    else
        queue_sweep(engine->device, queue, results,
                    (sweep){.formula = FORMULA_add, FROM(each(outputs))});
    update update = pass->update;
    if (pass->learns)
        runner_backward(runner, !update.optimizer);
    if (!update.optimizer)
        return;
    update.step = ++engine->updates;
    for (int64_t column = 0; column < results.columns; column++) {
        const row_role role = listed_role(&engine->list, at, column);
        update.count += role.masks >> PLSSVM_NN_TRAINING & 1 ? role.count : 0;
    }
    runner_update(runner, queue, &update);
    const bool last = ends_pass && at->batch + at->examples == at->end;
    if (pass->averages && (last || engine->updates % updates_per_sample(engine) == 0))
        runner_sample(runner, queue);
}

static plssvm_status refuse_result(engine *engine, int64_t example) {
    engine->overflowed = example;
    return FAIL(engine->device->monitor, PLSSVM_ERROR_NUMERICAL,
                "%s: the network's %s not finite; its inputs or its parameters are too large%s%s",
                name_example(engine->runner.examples, example).text,
                engine->runner.examples->scored ? "loss is" : "outputs are",
                engine->runner.type == REAL_FLOAT ? " for float" : "",
                engine->updates ? "; scale that row, or lower the learning rate" : "");
}

static plssvm_status collect_scores(engine *engine, const cursor *at, const pass *pass) {
    for (int64_t column = 0; column < at->results.count; column++) {
        const row_role role = listed_role(&engine->list, at, column);
        const double loss = engine->results[at->results.first + column];
        if (role.masks && !isfinite(loss))
            return refuse_result(engine, at->batch[column % at->examples]);
        for (unsigned mask = 0; mask < PLSSVM_NN_MASKS; mask++)
            if (role.masks >> mask & 1) {
                pass->scores[mask].sum += loss;
                pass->scores[mask].count += role.count;
            }
    }
    return PLSSVM_OK;
}

static plssvm_status collect_outputs(engine *engine, const cursor *at, const pass *pass) {
    const examples *examples = engine->runner.examples;
    const int64_t width = examples->outputs;
    for (int64_t i = 0; i < at->examples; i++) {
        const span rows = rows_of_example(examples, at->batch[i]);
        double *outputs = pass->outputs + rows.first * width;
        for (int64_t step = 0; step < rows.count; step++)
            copy_vector(width,
                        engine->results + (at->results.first + i + step * at->examples) * width,
                        outputs + step * width);
        for (int64_t entry = 0; entry < rows.count * width; entry++)
            if (!isfinite(outputs[entry]))
                return refuse_result(engine, at->batch[i]);
        for (int64_t entry = rows.count * width; entry < padded_rows(examples) * width; entry++)
            outputs[entry] = 0;
    }
    return PLSSVM_OK;
}

static plssvm_status run_round(engine *engine, const cursor start, const pass *pass,
                               bool ends_pass) {
    device *device = engine->device;
    device_queue *queue;
    cursor at = start;
    TRY(batch_list_send(&engine->list, start, pass->learns));
    TRY(device->ops->queue_open(device, engine->batch_operations * (pass->learns ? 3 : 1), &queue));
    while (next_batch(&engine->list, &at))
        queue_batch(engine, queue, &at, pass, ends_pass);
    TRY(device->ops->queue_finish(queue));
    const matrix results = columns_of(engine->device_results, 0, at.results.first);
    TRY(matrix_download(device, &results, engine->results));
    for (at = start; next_batch(&engine->list, &at);)
        TRY(engine->runner.examples->scored ? collect_scores(engine, &at, pass)
                                            : collect_outputs(engine, &at, pass));
    return PLSSVM_OK;
}

plssvm_status engine_run(engine *engine, const int64_t *order, int64_t count, const pass *pass) {
    for (int64_t done = 0; done < count;) {
        const int64_t end = smaller(done + engine->round_examples, count);
        TRY(run_round(engine, (cursor){.batch = order + done, .end = order + end}, pass,
                      end == count));
        done = end;
        TRY(monitor_poll(engine->device->monitor, (double)done / (double)count));
    }
    return PLSSVM_OK;
}
