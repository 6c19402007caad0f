#include "networks.h"

#include <math.h>
#include <string.h>

plssvm_nn *make_network(fixture *test, int64_t inputs, bool sequences, plssvm_nn_loss_kind loss,
                        const char *layers) {
    plssvm_nn_options options = plssvm_nn_defaults();
    options.inputs = inputs;
    options.sequences = sequences;
    options.loss = loss;
    plssvm_nn_free(test->network);
    assert_ok(plssvm_nn_create(test->context, &options, &test->network));
    assert_ok(plssvm_nn_add_text(test->context, test->network, layers));
    return test->network;
}

double *wave(fixture *test, int64_t count, double amplitude, double phase) {
    double *values = NEW(double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = amplitude * sin(phase + 0.7 * (double)i + 0.013 * (double)(i * i));
    return values;
}

void set_wave_parameters(fixture *test, double amplitude) {
    const int64_t count = plssvm_nn_describe(test->network)->parameters;
    memcpy(plssvm_nn_parameters(test->network), wave(test, count, amplitude, 1),
           (size_t)count * sizeof(double));
}

plssvm_nn_data wave_examples(fixture *test) {
    static const int64_t lengths[EXAMPLES] = {4, 1, 3, 4, 2};
    const plssvm_nn_info *info = plssvm_nn_describe(test->network);
    const int64_t width = (info->takes_sequences ? STEPS : 1) * info->inputs;
    double *inputs = wave(test, EXAMPLES * width, 1, 2);
    plssvm_nn_data data = plssvm_nn_data_of(EXAMPLES, inputs);
    if (!info->takes_sequences)
        return data;
    data.steps = STEPS;
    data.lengths = lengths;
    for (int64_t i = 0; i < EXAMPLES * width; i++)
        if (i % width >= lengths[i / width] * info->inputs)
            inputs[i] = NAN;
    return data;
}

int64_t output_rows(fixture *test, const plssvm_nn_data *data) {
    return data->examples * plssvm_nn_output_steps(test->network, 0, data->steps);
}

plssvm_nn_pass_options pass_in(plssvm_precision precision) {
    plssvm_nn_pass_options options = plssvm_nn_pass_defaults();
    options.precision = precision;
    return options;
}

double *parameters_now(fixture *test) {
    const int64_t count = plssvm_nn_describe(test->network)->parameters;
    return memcpy(NEW(double, count), plssvm_nn_parameters(test->network),
                  (size_t)count * sizeof(double));
}
