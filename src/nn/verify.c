/* A network has no a priori bound on its rounding error: a recurrence can amplify it, and a ReLU at
 * its kink turns it into a jump of the gradient. So where device and host differ, the host measures
 * the sensitivity. It perturbs every parameter by a little more than rounding, in one direction and
 * then in the opposite one, and sees how far its results move. */
#include "nn/verify.h"

#include "backends/device_matrix.h"
#include "core/vector.h"

#include <omp.h>

/* A step's sample has at least a batch of the usual size. */
enum { FEWEST_OF_A_STEP = 32 };

typedef struct tolerances {
    double share;        /* of a result's norm, by which it may always differ */
    double perturbation; /* of the parameters, relative */
    double roundoff;
} tolerances;

static const tolerances IN_FLOAT = {1e-3, 0x1p-17, 0x1p-24};
static const tolerances IN_DOUBLE = {1e-8, 0x1p-40, 0x1p-53};

/* A result may differ by this many times what the perturbation did to it. */
static const double SENSITIVITY_SAFETY = 4;

/* A sample of examples, repeated on an engine on the host. */
typedef struct replay {
    engine *original;
    tolerances tolerances;
    pass pass;
    int64_t first_batch; /* its number, which seeds the dropout */
    const double *parameters;
    double began;
    bool overflows; /* on the host, so that nothing was compared */

    examples sample;
    engine engine;
    int64_t *order;

    /* The results: the outputs; or the losses, and perhaps the gradient after them. */
    int64_t length;
    double *on_device;
    double *on_host;
    double *moved[2]; /* with the perturbed parameters; NULL until they are needed */
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    pool pool;
} replay;

static int64_t outputs_of_example(const examples *examples) {
    return examples->outputs * padded_rows(examples);
}

static plssvm_status replay_open(replay *replay, const int64_t *list, int64_t count) {
    const engine *original = replay->original;
    const runner *runner = &original->runner;
    const int64_t parameters = runner->examples->network->info.parameters;
    pool *pool = &replay->pool;
    pool->monitor = original->device->monitor;
    replay->began = omp_get_wtime();
    replay->tolerances = runner->type == REAL_FLOAT ? IN_FLOAT : IN_DOUBLE;
    replay->length = runner->examples->scored
                         ? PLSSVM_NN_MASKS + (replay->pass.learns ? parameters : 0)
                         : count * outputs_of_example(runner->examples);
    replay->order = TAKE(pool, int64_t, count);
    replay->on_device = TAKE(pool, double, replay->length);
    replay->on_host = TAKE(pool, double, replay->length);
    TRY(pool->status);
    for (int64_t i = 0; i < count; i++)
        replay->order[i] = i;
    TRY(examples_select(pool, runner->examples, runner->type, list, count, &replay->sample));
    TRY(engine_open_on_host(original, &replay->sample, &replay->engine));
    return store_load(&replay->engine.store, (span){0, count});
}

/* Frees the replay, reports its examples as checked if `status` is a success, and returns that. */
static plssvm_status replay_close(replay *replay, plssvm_status status) {
    engine_close(&replay->engine);
    pool_free(&replay->pool);
    if (status == PLSSVM_OK)
        verifier_count(replay->original->verifier, replay->sample.data.examples, replay->began);
    return status;
}

/* Results that are not finite are no failure here, but are returned as NaN. */
static plssvm_status run(replay *replay, engine *engine, pass pass, const double *parameters,
                         const int64_t *order, int64_t count, double *results) {
    const runner *runner = &engine->runner;
    TRY(engine_reset(engine, parameters));
    engine->batches = replay->first_batch;
    memset(replay->scores, 0, sizeof replay->scores);
    pass.scores = replay->scores;
    pass.outputs = results;
    const plssvm_status status = engine_run(engine, order, count, &pass);
    if (status == PLSSVM_ERROR_NUMERICAL) {
        monitor_recover(engine->device->monitor);
        for (int64_t i = 0; i < replay->length; i++)
            results[i] = NAN;
        return PLSSVM_OK;
    }
    TRY(status);
    for (int mask = 0; runner->examples->scored && mask < PLSSVM_NN_MASKS; mask++)
        results[mask] = replay->scores[mask].sum;
    return pass.learns && runner->state.gradient.rows > 0
               ? matrix_download(engine->device, &runner->state.gradient, results + PLSSVM_NN_MASKS)
               : PLSSVM_OK;
}

static plssvm_status run_on_host(replay *replay, const double *parameters, double *results) {
    pass pass = replay->pass;
    pass.update.optimizer = NULL;
    return run(replay, &replay->engine, pass, parameters, replay->order,
               replay->sample.data.examples, results);
}

static plssvm_status run_perturbed(replay *replay) {
    const int64_t count = replay->sample.network->info.parameters;
    double *perturbed = TAKE(&replay->pool, double, count);
    replay->moved[0] = TAKE(&replay->pool, double, replay->length);
    replay->moved[1] = TAKE(&replay->pool, double, replay->length);
    TRY(replay->pool.status);
    for (int side = 0; side < 2; side++) {
        random_stream random = random_stream_of(0, 0);
        const double size = (side ? 1 : -1) * replay->tolerances.perturbation;
        for (int64_t i = 0; i < count; i++)
            perturbed[i] = replay->parameters[i] * (1 + size * (4 * random_uniform(&random) - 2));
        TRY(run_on_host(replay, perturbed, replay->moved[side]));
    }
    return PLSSVM_OK;
}

/* The norm of x - y, or without y, of x. */
static double distance(span part, const double *x, const double *y) {
    double squares = 0;
    for (int64_t i = part.first; i < part.first + part.count; i++)
        squares += (x[i] - (y ? y[i] : 0)) * (x[i] - (y ? y[i] : 0));
    return sqrt(squares);
}

/* Judges the norm of the difference, and if that is too large, names the entry that differs most.
 */
static plssvm_status compare_norms(verifier *verifier, const char *what, span part,
                                   const double *on_device, const double *on_host, double allowed) {
    if (distance(part, on_device, on_host) <= allowed || !isfinite(allowed))
        return PLSSVM_OK;
    int64_t worst = part.first;
    for (int64_t i = part.first; i < part.first + part.count && !isnan(on_device[worst]); i++)
        if (!(fabs(on_device[i] - on_host[i]) <= fabs(on_device[worst] - on_host[worst])))
            worst = i;
    return verifier_compare(verifier, what, on_device[worst], on_host[worst],
                            allowed / sqrt((double)part.count));
}

/* `floor` is a difference that is always allowed. */
static plssvm_status compare(replay *replay, const char *what, span part, double floor) {
    double allowed = floor + replay->tolerances.share * distance(part, replay->on_host, NULL);
    if (distance(part, replay->on_device, replay->on_host) <= allowed)
        return PLSSVM_OK;
    if (!replay->moved[0])
        TRY(run_perturbed(replay));
    for (int side = 0; side < 2; side++)
        allowed += SENSITIVITY_SAFETY * distance(part, replay->moved[side], replay->on_host);
    return compare_norms(replay->original->verifier, what, part, replay->on_device, replay->on_host,
                         allowed);
}

static plssvm_status compare_outputs(replay *replay, const int64_t *list, int64_t count) {
    const int64_t width = outputs_of_example(replay->original->runner.examples);
    TRY(replay_open(replay, list, count));
    for (int64_t i = 0; i < count; i++)
        copy_vector(width, replay->pass.outputs + list[i] * width, replay->on_device + i * width);
    TRY(run_on_host(replay, replay->parameters, replay->on_host));
    /* A function that saturates, such as the sigmoid, is accurate only to the roundoff of 1. */
    const double floor = 4 * replay->tolerances.roundoff * sqrt((double)replay->length);
    return compare(replay, "a network's output", (span){0, replay->length}, floor);
}

static plssvm_status check_outputs(engine *engine, const pass *pass, int64_t first_batch,
                                   const int64_t *list, int64_t count) {
    replay replay = {engine, .pass = *pass, first_batch,
                     engine->runner.examples->network->parameters};
    return replay_close(&replay, compare_outputs(&replay, list, count));
}

/* Dropout depends on an example's position in its batch, so then only whole batches can be
 * repeated: the first and the last. */
static plssvm_status check_held_outputs(engine *engine, const pass *pass, int64_t *list) {
    verifier *verifier = engine->verifier;
    const span held = engine->store.held;
    const int64_t batches = divide_up(held.count, engine->runner.batch);
    if (!pass->drops && !verifier->full) {
        const int64_t count = smaller(
            verifier_sample_size(verifier, held.count, engine->affordable), engine->runner.batch);
        random_stream random = verifier_random(verifier);
        for (int64_t i = 0; i < count; i++)
            list[i] = held.first + spread_row(&random, held.count, count, i);
        return check_outputs(engine, pass, 0, list, count);
    }
    for (int64_t batch = 0; batch < batches; batch += verifier->full ? 1 : larger(batches - 1, 1)) {
        const span part = piece_of(held.count, engine->runner.batch, batch);
        for (int64_t i = 0; i < part.count; i++)
            list[i] = held.first + part.first + i;
        TRY(check_outputs(engine, pass, engine->batches - batches + batch, list, part.count));
    }
    return PLSSVM_OK;
}

plssvm_status verify_outputs(engine *engine, const pass *pass) {
    if (!engine->verifier)
        return PLSSVM_OK;
    pool pool = {.monitor = engine->device->monitor};
    int64_t *list = TAKE(&pool, int64_t, engine->runner.batch);
    const plssvm_status status = list ? check_held_outputs(engine, pass, list) : pool.status;
    pool_free(&pool);
    const span held = engine->store.held;
    const int64_t width = outputs_of_example(engine->runner.examples);
    for (int64_t i = 0; status != PLSSVM_OK && i < held.count * width; i++)
        pass->outputs[held.first * width + i] = NAN;
    return status;
}

/* The host updates with the device's gradient. Where a gradient is nearly zero, an adaptive
 * optimizer would turn a difference in rounding into a whole step. */
static plssvm_status compare_update(replay *replay) {
    const runner *original = &replay->original->runner;
    runner *host = &replay->engine.runner;
    const span all = {0, host->state.parameters.rows};
    double *on_device = TAKE(&replay->pool, double, all.count);
    double *on_host = TAKE(&replay->pool, double, all.count);
    TRY(replay->pool.status);
    TRY(runner_reset(host, replay->parameters));
    TRY(matrix_write(host->device, &host->state.gradient, replay->on_device + PLSSVM_NN_MASKS,
                     all.count));
    device_queue *queue;
    TRY(host->device->ops->queue_open(host->device, (double)all.count, &queue));
    update update = replay->pass.update;
    update.step = 1;
    update.count = replay->scores[PLSSVM_NN_TRAINING].count;
    runner_update(host, queue, &update);
    TRY(host->device->ops->queue_finish(queue));
    TRY(matrix_download(host->device, &host->state.parameters, on_host));
    TRY(matrix_download(original->device, &original->state.parameters, on_device));
    const double allowed = 0.01 * distance(all, on_host, replay->parameters) +
                           4 * replay->tolerances.roundoff * distance(all, on_host, NULL);
    return compare_norms(replay->original->verifier, "a network's parameter after a step", all,
                         on_device, on_host, allowed);
}

/* The device runs these examples spread over a batch of `width`, with blanks between them. Its
 * launches are then as large as the job's, however few examples the host has time for. */
typedef struct step_sample {
    const int64_t *examples;
    int64_t count;
    int64_t width;
} step_sample;

static plssvm_status run_on_device(replay *replay, step_sample sample) {
    int64_t *order = TAKE(&replay->pool, int64_t, sample.width);
    TRY(replay->pool.status);
    for (int64_t i = 0; i < sample.width; i++)
        order[i] = BLANK_EXAMPLE;
    random_stream random = verifier_random(replay->original->verifier);
    for (int64_t i = 0; i < sample.count; i++)
        order[spread_row(&random, sample.width, sample.count, i)] = sample.examples[i];
    return run(replay, replay->original, replay->pass, replay->parameters, order, sample.width,
               replay->on_device);
}

static plssvm_status compare_step(replay *replay, step_sample sample) {
    /* If a probability rounds to 1, the loss and its gradient consist of rounding error alone. */
    const double floor =
        replay->original->runner.examples->network->info.loss == PLSSVM_NN_LOSS_SQUARED ? 0 : 1e-9;
    TRY(replay_open(replay, sample.examples, sample.count));
    TRY(run_on_device(replay, sample));
    TRY(run_on_host(replay, replay->parameters, replay->on_host));
    replay->overflows = !all_finite(replay->length, replay->on_host);
    if (replay->overflows)
        return PLSSVM_OK;
    TRY(compare(replay, "a network's loss", (span){0, PLSSVM_NN_MASKS}, floor));
    TRY(compare(replay, "a slope of a network's loss",
                (span){PLSSVM_NN_MASKS, replay->length - PLSSVM_NN_MASKS}, floor));
    return replay->pass.update.optimizer ? compare_update(replay) : PLSSVM_OK;
}

/* If the caller's parameters overflow on the host, the job itself reports that. Trained ones come
 * from the device and may be wrong, so if those overflow, check the caller's instead. */
static plssvm_status check_step(engine *engine, const pass *pass, const double *parameters,
                                step_sample sample) {
    const double *callers = engine->runner.examples->network->parameters;
    for (bool again = true; again; parameters = callers) {
        replay replay = {engine, .pass = *pass, .parameters = parameters};
        TRY(replay_close(&replay, compare_step(&replay, sample)));
        again = replay.overflows && parameters != callers;
    }
    return PLSSVM_OK;
}

/* Draws `size` of the listed examples. The last is the longest, which sets a batch's steps. */
static int64_t *draw_examples(engine *engine, const int64_t *list, int64_t count, int64_t size) {
    const examples *examples = engine->runner.examples;
    int64_t *drawn = TAKE(&engine->pool, int64_t, size);
    if (!drawn)
        return NULL;
    random_stream random = verifier_random(engine->verifier);
    for (int64_t i = 0; i < size; i++)
        drawn[i] = list[size <= count ? spread_row(&random, count, size, i) : i % count];
    for (int64_t i = 0; examples->data.lengths && i < count; i++)
        if (length_of(examples, list[i]) > length_of(examples, drawn[size - 1]))
            drawn[size - 1] = list[i];
    return drawn;
}

static bool has_dropout(const examples *examples) {
    for (int64_t index = 0; index < examples->layers; index++)
        if (examples->network->layers[index]->options.dropout > 0)
            return true;
    return false;
}

plssvm_status verify_step(engine *engine, const pass *pass, const double *parameters,
                          const int64_t *list, int64_t count) {
    if (!engine->verifier)
        return PLSSVM_OK;
    const int64_t batch = engine->runner.batch;
    if (engine->verifier->full) {
        for (int64_t first = 0; first < count; first += batch) {
            const int64_t size = smaller(batch, count - first);
            TRY(check_step(engine, pass, parameters, (step_sample){list + first, size, size}));
        }
        return PLSSVM_OK;
    }
    const int64_t size = (int64_t)fmin(fmax(engine->affordable, FEWEST_OF_A_STEP), (double)batch);
    const int64_t *drawn = draw_examples(engine, list, count, size);
    TRY(engine->pool.status);
    if (size == batch || !pass->drops || !has_dropout(engine->runner.examples))
        return check_step(engine, pass, parameters, (step_sample){drawn, size, batch});
    /* Dropout depends on an example's position in its batch, so half of the sample goes with
     * dropout, and the other half with blanks. */
    const int64_t half = size / 2;
    struct pass plain = *pass;
    plain.drops = false;
    TRY(check_step(engine, pass, parameters, (step_sample){drawn, half, half}));
    return check_step(engine, &plain, parameters, (step_sample){drawn + half, size - half, batch});
}

/* The job has already failed, so time no longer matters, and the host checks a whole batch. */
static plssvm_status check_whole_batch(engine *engine, const pass *pass, int64_t example) {
    const span held = engine->store.held;
    const int64_t batch = engine->runner.batch;
    int64_t *list = TAKE(&engine->pool, int64_t, held.count);
    TRY(engine->pool.status);
    for (int64_t i = 0; i < held.count; i++)
        list[i] = held.first + i;
    int64_t *drawn = draw_examples(engine, list, held.count, batch);
    TRY(engine->pool.status);
    drawn[0] = example;
    return check_step(engine, pass, engine->runner.examples->network->parameters,
                      (step_sample){drawn, batch, batch});
}

plssvm_status verify_overflow(engine *engine, const pass *pass, plssvm_status status) {
    if (status != PLSSVM_ERROR_NUMERICAL)
        return status;
    engine->verifier = context_verifier(engine->context, NULL, engine->device);
    if (!engine->verifier)
        return status;
    monitor *monitor = engine->device->monitor;
    char message[MESSAGE_SIZE];
    memcpy(message, monitor->message, sizeof message);
    monitor_recover(monitor);
    const int64_t example = larger(engine->overflowed, engine->store.held.first);
    TRY(pass->outputs ? check_outputs(engine, pass, 0, &example, 1)
                      : check_whole_batch(engine, pass, example));
    return FAIL(monitor, status, "%s", message);
}
