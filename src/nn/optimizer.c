#include "nn/optimizer.h"

#include "core/options.h"

#include <math.h>

typedef struct method {
    const char *name;
    formula formula;
    double rate;
    double momentum; /* NaN where the method has no use for it */
    double smoothing;
    double epsilon;
} method;

static const method METHODS[] = {
    [PLSSVM_NN_ADAM] = {"adam", FORMULA_adaptive, 0.001, 0.9, 0.999, 1e-8},
    [PLSSVM_NN_SGD] = {"sgd", FORMULA_descent, 0.1, NAN, NAN, NAN},
    [PLSSVM_NN_MOMENTUM] = {"momentum", FORMULA_momentum, 0.01, 0.9, NAN, NAN},
    [PLSSVM_NN_NESTEROV] = {"nesterov", FORMULA_lookahead, 0.01, 0.9, NAN, NAN},
    [PLSSVM_NN_ADAGRAD] = {"adagrad", FORMULA_adaptive, 0.01, NAN, NAN, 1e-8},
    [PLSSVM_NN_RMSPROP] = {"rmsprop", FORMULA_adaptive, 0.001, NAN, 0.99, 1e-8},
    [PLSSVM_NN_ADADELTA] = {"adadelta", FORMULA_adadelta, 1, NAN, 0.9, 1e-6},
};

const char *plssvm_nn_method_name(plssvm_nn_method method) {
    return (unsigned)method < LENGTH(METHODS) ? METHODS[method].name : NULL;
}

void plssvm_nn_optimizer_init(plssvm_nn_optimizer *optimizer, size_t size) {
    const plssvm_nn_optimizer defaults = {
        .rate = NAN, .momentum = NAN, .smoothing = NAN, .epsilon = NAN};
    options_export(optimizer, size, &defaults, sizeof defaults);
}

/* False if the setting is given, and the method has no use for it. */
static bool apply_default(double *setting, double usual) {
    if (isnan(*setting))
        *setting = usual;
    return isnan(*setting) || !isnan(usual);
}

const char *optimizer_complete(plssvm_nn_optimizer *optimizer) {
    if (!plssvm_nn_method_name(optimizer->method) || optimizer->reserved != 0)
        return "the optimizer's method is not one of its enumerators, or reserved is not 0";
    const method *method = &METHODS[optimizer->method];
    apply_default(&optimizer->rate, method->rate);
    if (!apply_default(&optimizer->momentum, method->momentum))
        return "only the optimizers momentum, nesterov and adam take a momentum";
    if (!apply_default(&optimizer->smoothing, method->smoothing))
        return "only the optimizers rmsprop, adadelta and adam take a smoothing";
    if (!apply_default(&optimizer->epsilon, method->epsilon))
        return "only the optimizers adagrad, rmsprop, adadelta and adam take an epsilon";
    if (optimizer->rate <= 0 || optimizer->rate > 1e30)
        return "the learning rate must be positive, and at most 1e30";
    if (optimizer->momentum < 0 || optimizer->momentum >= 1)
        return "momentum must be at least 0, and below 1";
    if (optimizer->smoothing < 0 || optimizer->smoothing >= 1)
        return "smoothing must be at least 0, and below 1";
    if (optimizer->epsilon < 1e-20 || optimizer->epsilon > 1e30)
        return "epsilon must be from 1e-20 to 1e30";
    if (!(optimizer->weight_decay >= 0 && optimizer->weight_decay <= 1e30))
        return "weight decay must be from 0 to 1e30";
    return NULL;
}

/* A layer's part of a flat array. An embedding's has a column for each word. */
static matrix part_of(const layer *layer, matrix flat) {
    const matrix part = rows_of(flat, layer->info.first_parameter, layer->info.parameters);
    return layer->options.words > 0 ? recut(part, layer->options.units) : part;
}

void optimizer_step(const stage *stage, const optimizer_state *state, const update *update) {
    const layer *layer = stage->layer;
    const plssvm_nn_optimizer *optimizer =
        layer->options.optimizer ? layer->options.optimizer : update->optimizer;
    const bool adam = optimizer->method == PLSSVM_NN_ADAM;
    const bool sums = optimizer->method == PLSSVM_NN_ADAGRAD;
    sweep job = {
        .formula = METHODS[optimizer->method].formula,
        .constants = {[UPDATE_SHARE] = 1 / (double)update->count,
                      [UPDATE_WEIGHT_DECAY] = optimizer->weight_decay,
                      [UPDATE_RATE] = optimizer->rate * update->rate_share,
                      [UPDATE_EPSILON] = optimizer->epsilon,
                      [UPDATE_VELOCITY_DECAY] = optimizer->momentum,
                      [UPDATE_VELOCITY_GAIN] = adam ? 1 - optimizer->momentum : 1,
                      [UPDATE_SQUARES_DECAY] = sums ? 1 : optimizer->smoothing,
                      [UPDATE_SQUARES_GAIN] = sums ? 1 : 1 - optimizer->smoothing,
                      [UPDATE_NORM_LIMIT] = update->clip_norm},
    };
    if (adam) { /* its bias correction, folded into the rate and epsilon */
        const double root = sqrt(1 - pow(optimizer->smoothing, (double)update->step));
        job.constants[UPDATE_RATE] *= root / (1 - pow(optimizer->momentum, (double)update->step));
        job.constants[UPDATE_EPSILON] *= root;
    }
    job.operands[UPDATE_GRADIENT] = each(part_of(layer, state->gradient));
    job.operands[UPDATE_SQUARES] = each(part_of(layer, state->squares));
    if (!isnan(optimizer->momentum) || optimizer->method == PLSSVM_NN_ADADELTA)
        job.operands[UPDATE_VELOCITY] = each(part_of(layer, state->velocity));
    if (update->clip_norm > 0)
        job.operands[UPDATE_SQUARED_NORM] = each(state->squared_norm);
    matrix parameters = part_of(layer, state->parameters);
    if (layer->options.words > 0) {
        job.list = stage->words.list;
        parameters.columns = stage->words.count;
    }
    queue_sweep(stage->device, stage->queue, parameters, job);
}

void add_squared_gradient(const stage *stage, const optimizer_state *state) {
    matrix gradient = part_of(stage->layer, state->gradient);
    if (stage->layer->options.words > 0) {
        const matrix used = {gradient.type, gradient.rows, stage->words.count, gradient.rows,
                             state->gathered.data};
        SWEEP(stage, used, gather, FROM(each(gradient)), .list = stage->words.list);
        gradient = used;
    }
    const matrix flat = {gradient.type, gradient.rows * gradient.columns, 1, 0, gradient.data};
    const int64_t rest = flat.rows % NORM_SUMS;
    const matrix parts[] = {recut(rows_of(flat, rest, flat.rows - rest), NORM_SUMS),
                            rows_of(flat, 0, rest)};
    for (int i = 0; i < LENGTH(parts); i++) {
        const row_sums job = {parts[i], parts[i], true,
                              rows_of(state->norm_sums, 0, parts[i].rows)};
        stage->device->ops->queue_sum(stage->queue, &job);
    }
}
