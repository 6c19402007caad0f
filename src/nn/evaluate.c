#include "nn/evaluate.h"

#include "backends/device_matrix.h"
#include "core/vector.h"
#include "nn/engine.h"

#include <inttypes.h>
#include <string.h>

void plssvm_nn_pass_options_init(plssvm_nn_pass_options *options, size_t size) {
    const plssvm_nn_pass_options defaults = {0};
    options_export(options, size, &defaults, sizeof defaults);
}

plssvm_status import_pass_options(monitor *monitor, const plssvm_nn *network,
                                  const plssvm_nn_pass_options *given,
                                  plssvm_nn_pass_options *options) {
    *options = plssvm_nn_pass_defaults();
    TRY(options_import(monitor, given, options, sizeof *options));
    if ((unsigned)options->dropout > 1 || options->layers < 0 ||
        options->layers > network->info.layers)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "dropout must be 0 or 1, and layers from 0 to the network's %" PRId64,
                    network->info.layers);
    if (options->layers == 0)
        options->layers = network->info.layers;
    return PLSSVM_OK;
}

static plssvm_status run_all(engine *engine, const pass *pass) {
    const int64_t count = engine->runner.examples->data.examples;
    int64_t *order = TAKE(&engine->pool, int64_t, engine->capacity);
    TRY(engine->pool.status);
    for (int64_t part = 0; part < divide_up(count, engine->capacity); part++) {
        const span held = piece_of(count, engine->capacity, part);
        for (int64_t i = 0; i < held.count; i++)
            order[i] = held.first + i;
        monitor_step(engine->device->monitor, (double)held.first / (double)count,
                     (double)(held.first + held.count) / (double)count);
        TRY(store_load(&engine->store, held));
        TRY(engine_run(engine, order, held.count, pass));
    }
    return PLSSVM_OK;
}

/* `pass` says only where the results go. */
static plssvm_status evaluate(plssvm_context *context, const examples *examples,
                              const plssvm_nn_pass_options *options, pass pass, double *gradient) {
    monitor *monitor = &context->monitor;
    const engine_plan plan = {options->precision, gradient ? USE_GRADIENT : USE_FORWARD,
                              .passes = 1};
    pass.drops = options->dropout;
    pass.seed = options->seed;
    pass.learns = gradient != NULL;
    engine engine;
    plssvm_status status;
    monitor_phase(monitor, PLSSVM_PHASE_PREDICTING);
    TRY_OR_CLEAN(engine_open(context, examples, plan, &engine));
    TRY_OR_CLEAN(run_all(&engine, &pass));
    if (!gradient || examples->network->info.parameters == 0)
        goto cleanup;
    TRY_OR_CLEAN(matrix_download(engine.device, &engine.runner.state.gradient, gradient));
    if (!all_finite(examples->network->info.parameters, gradient))
        status = FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                      "the gradient is not finite; scale the inputs, or clip it");
cleanup:
    engine_close(&engine);
    return status;
}

plssvm_status find_outputs(plssvm_context *context, const examples *examples,
                           const plssvm_nn_pass_options *options, double *outputs) {
    return evaluate(context, examples, options, (pass){.outputs = outputs}, NULL);
}

plssvm_status plssvm_nn_outputs(plssvm_context *context, const plssvm_nn *network,
                                const plssvm_nn_data *data, const plssvm_nn_pass_options *given,
                                double *outputs) {
    BEGIN_CALL(context, network && data && outputs);
    plssvm_nn_pass_options options;
    TRY(import_pass_options(&context->monitor, network, given, &options));
    examples examples = {.network = network, .layers = options.layers};
    TRY(examples_complete(&context->monitor, data, &examples));
    return find_outputs(context, &examples, &options, outputs);
}

static plssvm_status score(plssvm_context *context, const plssvm_nn *network,
                           const plssvm_nn_data *data, const plssvm_nn_pass_options *given,
                           plssvm_nn_score *scores, double *gradient) {
    plssvm_nn_pass_options options;
    TRY(import_pass_options(&context->monitor, network, given, &options));
    if (options.layers != network->info.layers)
        return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT, "a loss is that of all the layers");
    examples examples = {.network = network, .scored = true, .layers = layers_before_loss(network)};
    TRY(examples_complete(&context->monitor, data, &examples));
    memset(scores, 0, PLSSVM_NN_MASKS * sizeof *scores);
    return evaluate(context, &examples, &options, (pass){.scores = scores}, gradient);
}

plssvm_status plssvm_nn_loss(plssvm_context *context, const plssvm_nn *network,
                             const plssvm_nn_data *data, const plssvm_nn_pass_options *options,
                             plssvm_nn_score scores[PLSSVM_NN_MASKS]) {
    BEGIN_CALL(context, network && data && scores);
    return score(context, network, data, options, scores, NULL);
}

plssvm_status plssvm_nn_gradient(plssvm_context *context, const plssvm_nn *network,
                                 const plssvm_nn_data *data, const plssvm_nn_pass_options *options,
                                 plssvm_nn_score scores[PLSSVM_NN_MASKS], double *gradient) {
    BEGIN_CALL(context, network && data && scores && gradient);
    return score(context, network, data, options, scores, gradient);
}
