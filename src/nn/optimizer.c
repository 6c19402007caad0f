#include "nn/optimizer.h"

#include "core/context.h"

#include <math.h>

typedef struct method {
    const char *name;
    formula formula;
    double rate;
    double smoothing;
} method;

static const method METHODS[] = {
    [PLSSVM_NN_ADAM] = {"adam", FORMULA_adaptive, 0.001, 0.999},
    [PLSSVM_NN_SGD] = {"sgd", FORMULA_descent, 0.1, 0},
    [PLSSVM_NN_MOMENTUM] = {"momentum", FORMULA_momentum, 0.01, 0},
    [PLSSVM_NN_NESTEROV] = {"nesterov", FORMULA_lookahead, 0.01, 0},
    [PLSSVM_NN_ADAGRAD] = {"adagrad", FORMULA_adaptive, 0.01, 0},
    [PLSSVM_NN_RMSPROP] = {"rmsprop", FORMULA_adaptive, 0.001, 0.99},
};

const char *plssvm_nn_method_name(plssvm_nn_method method) {
    return (unsigned)method < LENGTH(METHODS) ? METHODS[method].name : NULL;
}

void plssvm_nn_optimizer_init(plssvm_nn_optimizer *optimizer, size_t size) {
    const plssvm_nn_optimizer defaults = {.momentum = 0.9, .epsilon = 1e-8};
    options_export(optimizer, size, &defaults, sizeof defaults);
}

const char *optimizer_settle(plssvm_nn_optimizer *optimizer) {
    if (!plssvm_nn_method_name(optimizer->method) || optimizer->reserved != 0)
        return "the optimizer's method is not one of its enumerators, or reserved is not 0";
    if (optimizer->rate == 0)
        optimizer->rate = METHODS[optimizer->method].rate;
    if (optimizer->smoothing == 0)
        optimizer->smoothing = METHODS[optimizer->method].smoothing;
    if (!(optimizer->rate > 0 && optimizer->rate <= 1e30))
        return "the learning rate must be positive, and at most 1e30";
    if (!(optimizer->momentum >= 0 && optimizer->momentum < 1))
        return "momentum must be at least 0, and below 1";
    if (!(optimizer->smoothing >= 0 && optimizer->smoothing < 1))
        return "smoothing must be at least 0, and below 1";
    if (!(optimizer->epsilon >= 1e-20 && optimizer->epsilon <= 1e30))
        return "epsilon must be from 1e-20 to 1e30";
    if (!(optimizer->weight_decay >= 0 && optimizer->weight_decay <= 1e30))
        return "weight decay must be from 0 to 1e30";
    return NULL;
}

/* Adam's averages start from zero. Dividing out that bias comes to a change of two constants. */
static void correct_bias(const plssvm_nn_optimizer *optimizer, int64_t step, double *constants) {
    const double root = sqrt(1 - pow(optimizer->smoothing, (double)step));
    constants[UPDATE_RATE] *= root / (1 - pow(optimizer->momentum, (double)step));
    constants[UPDATE_EPSILON] *= root;
}

void optimizer_step(device *device, device_queue *queue, const plssvm_nn_optimizer *optimizer,
                    const optimizer_state *state, span own, int64_t step, int64_t count) {
    const bool adam = optimizer->method == PLSSVM_NN_ADAM;
    const bool sums = optimizer->method == PLSSVM_NN_ADAGRAD;
    sweep job = {
        .formula = METHODS[optimizer->method].formula,
        .constants = {[UPDATE_SHARE] = 1 / (double)count,
                      [UPDATE_WEIGHT_DECAY] = optimizer->weight_decay,
                      [UPDATE_RATE] = optimizer->rate,
                      [UPDATE_EPSILON] = optimizer->epsilon,
                      [UPDATE_VELOCITY_DECAY] = optimizer->momentum,
                      [UPDATE_VELOCITY_GAIN] = adam ? 1 - optimizer->momentum : 1,
                      [UPDATE_SQUARES_DECAY] = sums ? 1 : optimizer->smoothing,
                      [UPDATE_SQUARES_GAIN] = sums ? 1 : 1 - optimizer->smoothing},
    };
    if (adam)
        correct_bias(optimizer, step, job.constants);
    job.operands[UPDATE_GRADIENT] = each(rows_of(state->gradient, own.first, own.count));
    job.operands[UPDATE_SQUARES] = each(rows_of(state->squares, own.first, own.count));
    if (adam || job.formula != FORMULA_adaptive)
        job.operands[UPDATE_VELOCITY] = each(rows_of(state->velocity, own.first, own.count));
    queue_sweep(device, queue, rows_of(state->parameters, own.first, own.count), job);
}
