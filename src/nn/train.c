#include "nn/train.h"

#include "backends/device_matrix.h"
#include "core/random.h"
#include "core/vector.h"
#include "nn/verify.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void plssvm_nn_train_options_init(plssvm_nn_train_options *options, size_t size) {
    const plssvm_nn_train_options defaults = {
        .shuffle = 1, .epochs = 60, .batch = 32, .patience = 10, .average = 1, .rate_decay = 1};
    options_export(options, size, &defaults, sizeof defaults);
}

plssvm_status import_training_options(monitor *monitor, const plssvm_nn_train_options *given,
                                      training_options *options) {
    plssvm_nn_train_options *imported = &options->given;
    *options =
        (training_options){plssvm_nn_train_defaults(), .optimizer = plssvm_nn_optimizer_of(0)};
    TRY(options_import(monitor, given, imported, sizeof *imported));
    TRY(options_import(monitor, imported->optimizer, &options->optimizer,
                       sizeof options->optimizer));
    const char *fault = optimizer_complete(&options->optimizer);
    if (imported->epochs < 1 || imported->batch < 1 || imported->patience < 0)
        fault = "epochs and batch must be positive, and patience not negative";
    if (!(imported->rate_decay > 0 && imported->rate_decay <= 1))
        fault = "the decay of the learning rate must be above 0, and at most 1";
    if (!(imported->clip_norm >= 0 && isfinite(imported->clip_norm)))
        fault = "the norm to clip at must be finite, and not negative";
    if ((uint64_t)imported->resumes > 1 || (unsigned)imported->shuffle > 1 ||
        (unsigned)imported->average > 1 || imported->reserved != 0)
        fault = "shuffle, average and resumes must be 0 or 1, and reserved 0";
    return fault ? FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "%s", fault) : PLSSVM_OK;
}

typedef struct example_list {
    int64_t *examples;
    int64_t count;
} example_list;

typedef struct trainer {
    monitor *monitor;
    const training_options *options;
    engine engine;
    example_list training; /* those with a row in the training mask */
    example_list held_out; /* those with a row in another mask */
    plssvm_nn_report report;
    double *optimizer_state; /* as a network keeps it */
    int64_t updates;
    int64_t earlier_epochs; /* of the trainings that this one resumes */
} trainer;

static plssvm_status list_examples(trainer *trainer) {
    const store *store = &trainer->engine.store;
    const int64_t count = store->held.count;
    trainer->training.examples = TAKE(&trainer->engine.pool, int64_t, count);
    trainer->held_out.examples = TAKE(&trainer->engine.pool, int64_t, count);
    TRY(trainer->engine.pool.status);
    for (int64_t example = 0; example < count; example++) {
        const row_role *roles = store->roles + target_column(store, example);
        unsigned masks = 0;
        for (int64_t row = 0; row < rows_of_example(store->examples, example).count; row++)
            masks |= roles[row].masks;
        if (masks & 1U << PLSSVM_NN_TRAINING)
            trainer->training.examples[trainer->training.count++] = example;
        if (masks & ~(1U << PLSSVM_NN_TRAINING))
            trainer->held_out.examples[trainer->held_out.count++] = example;
    }
    if (trainer->training.count == 0)
        return FAIL(trainer->monitor, PLSSVM_ERROR_DATA,
                    "there is nothing to learn from: no target counts in the training mask");
    return PLSSVM_OK;
}

static plssvm_status keep_if_best(trainer *trainer) {
    plssvm_nn_report *report = &trainer->report;
    const plssvm_nn_score *latest = &report->latest[PLSSVM_NN_VALIDATION];
    /* A sum of 0 means that there are no validation rows, or none with weight. */
    if (report->best[PLSSVM_NN_VALIDATION].count > 0 && latest->sum > 0 &&
        latest->sum >= report->best[PLSSVM_NN_VALIDATION].sum)
        return PLSSVM_OK;
    const runner *runner = &trainer->engine.runner;
    report->best_epoch = report->epochs;
    memcpy(report->best, report->latest, sizeof report->best);
    return sweep_now(runner->device, runner->best,
                     (sweep){.formula = FORMULA_add, FROM(each(runner->state.parameters))});
}

/* Swaps the average with the parameters. */
static plssvm_status exchange_average(const trainer *trainer) {
    const runner *runner = &trainer->engine.runner;
    if (!trainer->options->given.average)
        return PLSSVM_OK;
    return sweep_now(runner->device, runner->average,
                     (sweep){.formula = FORMULA_exchange, FROM(each(runner->state.parameters))});
}

static plssvm_status report_divergence(const trainer *trainer) {
    monitor_recover(trainer->monitor);
    return FAIL(trainer->monitor, PLSSVM_ERROR_NUMERICAL,
                "the loss became NaN or infinite in epoch %" PRId64
                "; lower the learning rate, scale the inputs and targets, or clip the gradient",
                trainer->report.epochs);
}

static pass learning_pass(const trainer *trainer, plssvm_nn_score *scores) {
    const plssvm_nn_train_options *options = &trainer->options->given;
    return (pass){
        .drops = true,
        .seed = options->seed,
        .learns = true,
        .update = {&trainer->options->optimizer,
                   pow(options->rate_decay,
                       (double)(trainer->earlier_epochs + larger(trainer->report.epochs - 1, 0))),
                   .clip_norm = options->clip_norm},
        .averages = options->average,
        .scores = scores};
}

static plssvm_status run_epoch(trainer *trainer, random_stream *random) {
    const plssvm_nn_train_options *options = &trainer->options->given;
    plssvm_nn_report *report = &trainer->report;
    const double begin = (double)report->epochs++ / (double)options->epochs;
    const double end = (double)report->epochs / (double)options->epochs;
    plssvm_nn_score learning[PLSSVM_NN_MASKS] = {0};
    memset(report->latest, 0, sizeof report->latest);
    if (options->shuffle)
        random_shuffle(random, trainer->training.count, trainer->training.examples);
    monitor_step(trainer->monitor, begin, end);
    const pass learns = learning_pass(trainer, learning);
    const plssvm_status status =
        engine_run(&trainer->engine, trainer->training.examples, trainer->training.count, &learns);
    TRY(status == PLSSVM_ERROR_NUMERICAL ? report_divergence(trainer) : status);
    monitor_step(trainer->monitor, end, end);
    TRY(exchange_average(trainer));
    TRY(engine_run(&trainer->engine, trainer->held_out.examples, trainer->held_out.count,
                   &(pass){.scores = report->latest}));
    report->latest[PLSSVM_NN_TRAINING] = learning[PLSSVM_NN_TRAINING];
    TRY(keep_if_best(trainer));
    return exchange_average(trainer);
}

static plssvm_status validate_start(trainer *trainer) {
    if (!trainer->options->may_keep_start || trainer->held_out.count == 0)
        return PLSSVM_OK;
    monitor_step(trainer->monitor, 0, 0);
    TRY(engine_run(&trainer->engine, trainer->held_out.examples, trainer->held_out.count,
                   &(pass){.scores = trainer->report.latest}));
    return keep_if_best(trainer);
}

static plssvm_status run_epochs(trainer *trainer) {
    enum { STREAM = 0x62617463 }; /* an arbitrary stream that no layer uses */
    const plssvm_nn_train_options *options = &trainer->options->given;
    plssvm_nn_report *report = &trainer->report;
    random_stream random = random_stream_of(options->seed, STREAM);
    for (bool more = true; more && report->epochs < options->epochs;) {
        const double began = omp_get_wtime();
        TRY(run_epoch(trainer, &random));
        report->seconds += omp_get_wtime() - began;
        more = (!options->on_epoch || options->on_epoch(report, options->user_data)) &&
               (options->patience == 0 || report->epochs - report->best_epoch < options->patience);
    }
    return PLSSVM_OK;
}

/* Checks one training step from these parameters on the host, and resets the engine to them. */
static plssvm_status verify_training(trainer *trainer, const double *parameters) {
    engine *engine = &trainer->engine;
    if (!engine->verifier)
        return PLSSVM_OK;
    const int64_t before = engine->verifier->report.rows;
    const pass learns = learning_pass(trainer, NULL);
    monitor_step(trainer->monitor, trainer->report.epochs > 0, trainer->report.epochs > 0);
    TRY(verify_step(engine, &learns, parameters, trainer->training.examples,
                    trainer->training.count));
    trainer->report.verified_examples += engine->verifier->report.rows - before;
    return engine_reset(engine, parameters);
}

static plssvm_status resume_optimizers(trainer *trainer, const plssvm_nn *network) {
    engine *engine = &trainer->engine;
    const optimizer_state *state = &engine->runner.state;
    const int64_t count = network->info.parameters;
    if (!trainer->options->given.resumes || !network->optimizer_state ||
        network->state_method != trainer->options->optimizer.method)
        return PLSSVM_OK;
    trainer->earlier_epochs = network->state_epochs;
    engine->batches = engine->updates = network->state_updates; /* the first varies the dropout */
    TRY(matrix_write(engine->device, &state->velocity, network->optimizer_state, count));
    return matrix_write(engine->device, &state->squares, network->optimizer_state + count, count);
}

/* The state stays with the trainer until the training is known to have succeeded. */
static plssvm_status download_optimizers(trainer *trainer) {
    const engine *engine = &trainer->engine;
    const optimizer_state *state = &engine->runner.state;
    const int64_t count = state->parameters.rows;
    if (!trainer->options->given.resumes)
        return PLSSVM_OK;
    trainer->updates = engine->updates;
    trainer->optimizer_state = memory_resize(trainer->monitor, NULL, 2 * count, sizeof(double));
    if (!trainer->optimizer_state)
        return PLSSVM_ERROR_MEMORY;
    TRY(matrix_download(engine->device, &state->velocity, trainer->optimizer_state));
    return matrix_download(engine->device, &state->squares, trainer->optimizer_state + count);
}

/* Copies the best parameters into the network. Frozen ones are skipped, so they keep all digits. */
static plssvm_status download_best(trainer *trainer, plssvm_nn *network) {
    const runner *runner = &trainer->engine.runner;
    double *best = TAKE(&trainer->engine.pool, double, network->info.parameters);
    TRY(trainer->engine.pool.status);
    TRY(matrix_download(runner->device, &runner->best, best));
    if (!all_finite(network->info.parameters, best))
        return report_divergence(trainer);
    TRY(verify_training(trainer, best));
    for (int64_t index = 0; index < network->info.layers; index++) {
        const plssvm_nn_layer_info *layer = &network->layers[index]->info;
        if (!layer->frozen && trainer->report.best_epoch > 0)
            copy_vector(layer->parameters, best + layer->first_parameter,
                        network->parameters + layer->first_parameter);
    }
    if (trainer->report.best_epoch == 0)
        monitor_warn(trainer->monitor,
                     "no epoch validated better than the network did before, so it is unchanged; "
                     "try a lower learning rate, or validate on rows that it was not trained on");
    free(network->optimizer_state);
    network->optimizer_state = trainer->optimizer_state;
    network->state_method = trainer->options->optimizer.method;
    network->state_updates = trainer->updates;
    network->state_epochs = trainer->earlier_epochs + trainer->report.epochs;
    trainer->optimizer_state = NULL;
    network->report = trainer->report;
    snprintf(network->device_name, sizeof network->device_name, "%s", runner->device->name);
    network->report.device = network->device_name;
    return PLSSVM_OK;
}

static plssvm_status train(trainer *trainer, plssvm_nn *network) {
    engine *engine = &trainer->engine;
    if (!engine->runner.learns)
        return FAIL(trainer->monitor, PLSSVM_ERROR_ARGUMENT,
                    "there is nothing to train: every layer is frozen, or has no parameters");
    trainer->report = (plssvm_nn_report){
        .backend = engine->device->backend,
        .precision =
            engine->runner.type == REAL_FLOAT ? PLSSVM_PRECISION_FLOAT : PLSSVM_PRECISION_DOUBLE,
        .device = engine->device->name,
    };
    TRY(store_load(&engine->store, (span){0, engine->capacity}));
    TRY(list_examples(trainer));
    monitor_phase(trainer->monitor, PLSSVM_PHASE_TRAINING);
    TRY(verify_training(trainer, network->parameters));
    TRY(validate_start(trainer));
    TRY(resume_optimizers(trainer, network));
    TRY(run_epochs(trainer));
    TRY(download_optimizers(trainer));
    return download_best(trainer, network);
}

plssvm_status train_network(plssvm_context *context, plssvm_nn *network, const plssvm_nn_data *data,
                            const plssvm_dataset *const datasets[2],
                            const training_options *options) {
    const plssvm_nn_train_options *given = &options->given;
    const engine_plan plan = {given->precision, USE_TRAINING, given->batch, given->epochs};
    examples examples = {
        .network = network, datasets[0], datasets[1], .scored = true, layers_before_loss(network)};
    TRY(examples_complete(&context->monitor, data, &examples));
    plssvm_status status;
    do {
        trainer trainer = {&context->monitor, .options = options};
        const pass learns = learning_pass(&trainer, NULL);
        status = engine_open(context, &examples, plan, &trainer.engine);
        if (status == PLSSVM_OK)
            status = verify_overflow(&trainer.engine, &learns, train(&trainer, network));
        engine_close(&trainer.engine);
        free(trainer.optimizer_state);
    } while (context_falls_back(context, status));
    return status;
}

plssvm_status plssvm_nn_train(plssvm_context *context, plssvm_nn *network,
                              const plssvm_nn_data *data, const plssvm_nn_train_options *given) {
    BEGIN_CALL(context, network && data);
    training_options options;
    TRY(import_training_options(&context->monitor, given, &options));
    return train_network(context, network, data, (const plssvm_dataset *[2]){0}, &options);
}
