#include "nn/nn_flags.h"

#include <stdlib.h>
#include <string.h>

#define METHODS "adam, sgd, momentum, nesterov, adagrad, rmsprop or adadelta"

static plssvm_nn_fit_options *fit_of(void *settings) {
    return &((nn_settings *)settings)->fit;
}

static plssvm_nn_fit_options *building(const argument *argument, void *settings) {
    ((nn_settings *)settings)->building_flag = argument->name;
    return fit_of(settings);
}

static plssvm_nn_train_options *training_of(void *settings) {
    return &((nn_settings *)settings)->training;
}

static plssvm_nn_optimizer *optimizer_of(void *settings) {
    return &((nn_settings *)settings)->optimizer;
}

static bool read_share(const argument *argument, double *value) {
    return (is_number(argument->value, value) && *value >= 0 && *value < 1) ||
           refuse_value(argument, "a number from 0 to below 1");
}

static bool set_type(const argument *argument, void *settings) {
    double type;
    if (!is_number(argument->value, &type) || (type != 0 && type != 3))
        return refuse_value(argument, "0 (classification) or 3 (regression)");
    building(argument, settings)->task =
        type == 0 ? PLSSVM_TASK_CLASSIFICATION : PLSSVM_TASK_REGRESSION;
    return true;
}

static bool set_layers(const argument *argument, void *settings) {
    building(argument, settings)->layers =
        strcmp(argument->value, "none") == 0 ? "" : argument->value;
    return true;
}

static bool set_steps(const argument *argument, void *settings) {
    int64_t *steps = &building(argument, settings)->steps;
    *steps = PLSSVM_NN_STEPS_AUTO;
    if (!is_number(argument->value, &(double){0}))
        return strcmp(argument->value, "auto") == 0 || refuse_value(argument, "a number, or auto");
    return read_integer(argument, 1, 1 << 24, steps);
}

static bool set_shape(const argument *argument, void *settings) {
    plssvm_nn_fit_options *fit = building(argument, settings);
    int64_t *const sides[] = {&fit->height, &fit->width, &fit->channels};
    fit->channels = 1;
    const char *rest = argument->value;
    for (int i = 0; i < 3; i++) {
        char *end;
        *sides[i] = strtoll(rest, &end, 10);
        if (*sides[i] < 1 || *sides[i] > 1 << 24 || !strchr("xX", *end))
            break;
        if (!*end && i > 0 && (double)(fit->height * fit->width) * (double)fit->channels <= 1 << 24)
            return true;
        rest = end + (*end != '\0');
    }
    return refuse_value(
        argument, "HEIGHTxWIDTH or HEIGHTxWIDTHxCHANNELS, as in 28x28, of at most 16777216 values");
}

static bool set_vectors(const argument *argument, void *settings) {
    return (building(argument, settings)->vectors_path = argument->value) != NULL;
}

static bool set_step_features(const argument *argument, void *settings) {
    return read_integer(argument, 1, 1 << 24, &building(argument, settings)->step_features);
}

static bool set_first_index(const argument *argument, void *settings) {
    return read_integer(argument, 0, 1, &building(argument, settings)->first_index);
}

static bool set_raw(const argument *argument, void *settings) {
    building(argument, settings)->standardize = 0;
    return true;
}

static bool set_validation(const argument *argument, void *settings) {
    ((nn_settings *)settings)->has_share = true;
    return read_share(argument, &fit_of(settings)->validation);
}

static bool set_epochs(const argument *argument, void *settings) {
    return read_integer(argument, 1, INT32_MAX, &training_of(settings)->epochs);
}

static bool set_batch(const argument *argument, void *settings) {
    return read_integer(argument, 1, INT32_MAX, &training_of(settings)->batch);
}

static bool set_patience(const argument *argument, void *settings) {
    return read_integer(argument, 0, INT32_MAX, &training_of(settings)->patience);
}

static bool set_average(const argument *argument, void *settings) {
    return read_choice(argument, "0|1", &training_of(settings)->average);
}

static bool set_seed(const argument *argument, void *settings) {
    return read_seed(argument, &training_of(settings)->seed);
}

static bool set_method(const argument *argument, void *settings) {
    plssvm_nn_method *method = &optimizer_of(settings)->method;
    for (*method = 0; plssvm_nn_method_name(*method); ++*method)
        if (strcmp(argument->value, plssvm_nn_method_name(*method)) == 0)
            return true;
    return refuse_value(argument, METHODS);
}

static bool set_rate(const argument *argument, void *settings) {
    return read_positive(argument, &optimizer_of(settings)->rate);
}

static bool set_momentum(const argument *argument, void *settings) {
    return read_share(argument, &optimizer_of(settings)->momentum);
}

static bool set_smoothing(const argument *argument, void *settings) {
    return read_share(argument, &optimizer_of(settings)->smoothing);
}

static bool set_epsilon(const argument *argument, void *settings) {
    return read_positive(argument, &optimizer_of(settings)->epsilon);
}

static bool set_weight_decay(const argument *argument, void *settings) {
    double *decay = &optimizer_of(settings)->weight_decay;
    return (is_number(argument->value, decay) && *decay >= 0) ||
           refuse_value(argument, "a number that is not negative");
}

static bool set_weights(const argument *argument, void *settings) {
    ((nn_settings *)settings)->weights_path = argument->value;
    return true;
}

static bool set_rate_decay(const argument *argument, void *settings) {
    double *decay = &training_of(settings)->rate_decay;
    return (is_number(argument->value, decay) && *decay > 0 && *decay <= 1) ||
           refuse_value(argument, "a factor above 0 and at most 1, such as 0.9");
}

static bool set_clip_norm(const argument *argument, void *settings) {
    return read_positive(argument, &training_of(settings)->clip_norm);
}

static bool set_class_weight(const argument *argument, void *settings) {
    return read_class_weight(
        argument,
        &((nn_settings *)settings)->class_weights[fit_of(settings)->class_weight_count++]);
}

static bool set_validation_file(const argument *argument, void *settings) {
    return (((nn_settings *)settings)->validation_path = argument->value) != NULL;
}

static bool set_html(const argument *argument, void *settings) {
    return (((nn_settings *)settings)->html_path = output_path(argument->value)) != NULL;
}

static bool set_from(const argument *argument, void *settings) {
    return (((nn_settings *)settings)->from_path = argument->value) != NULL;
}

static bool set_frozen(const argument *argument, void *settings) {
    return (((nn_settings *)settings)->frozen = argument->value) != NULL;
}

const flag NN_FLAGS[] = {
    {"-s", "TYPE", "0 classification, 3 regression (0)", set_type},
    {"--layers", "LIST", "the layers before the output layer, or none (dense:64,relu)", set_layers},
    {"--steps", "N|auto", "read each row as a sequence of N steps, or of as many as it has",
     set_steps},
    {"--shape", "HxW[xC]", "read each row, or each step, as an image", set_shape},
    {"--step-features", "N", "of each step (the largest index / the steps; 1 with auto)",
     set_step_features},
    {"--first-index", "0|1", "where the first step or pixel begins (0 if that index is in use)",
     set_first_index},
    {"--vectors", "FILE", "the embedding's first vectors, one a line", set_vectors},
    {"--from", "FILE", "go on from this network", set_from},
    {"--freeze", "LIST", "with --from, the layers to leave alone, as in 1,3, or none (as saved)",
     set_frozen},
    {"--epochs", "N", "the most passes over the rows (60)", set_epochs},
    {"--batch", "N", "rows for each update (32)", set_batch},
    {"--validation", "SHARE",
     "of the rows, held out to choose the best epoch; 0 keeps the last (0.1)", set_validation},
    {"--validation-file", "FILE", "the rows that choose the best epoch, in place of a share",
     set_validation_file},
    {"--patience", "N", "stop after so many epochs that were no better; 0 never does (10)",
     set_patience},
    {"--average", "0|1", "validate and keep a running average of the parameters (1)", set_average},
    {"--optimizer", "NAME", METHODS " (adam)", set_method},
    {"--rate, --learning-rate", "R",
     "0.001 for adam and rmsprop, 0.1 for sgd, 1 for adadelta, otherwise 0.01", set_rate},
    {"--rate-decay", "F", "multiply the learning rate by F after each epoch (1)", set_rate_decay},
    {"--clip-norm", "C", "shrink a batch's whole gradient to at most this norm", set_clip_norm},
    {"--momentum", "M", "what the velocity keeps at each update (0.9)", set_momentum},
    {"--smoothing", "S", "what the mean square keeps (adam 0.999, rmsprop 0.99, adadelta 0.9)",
     set_smoothing},
    {"--epsilon", "E", "keeps the divisor from 0 (1e-8; adadelta 1e-6)", set_epsilon},
    {"--weight-decay", "D", "add D times each parameter to its gradient (0)", set_weight_decay},
    {"-w", "W", "as -wLABEL W: multiply the loss of that class by W (1)", set_class_weight},
    {"--weights", "FILE", "multiply the loss of each row by its line of the file", set_weights},
    {"--raw", NULL, "do not centre and scale the features", set_raw},
    {"--html", "FILE", "write a page with the loss curves", set_html},
    {"--seed", "N", "of every random choice (0)", set_seed},
    {0},
};
