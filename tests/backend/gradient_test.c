/* The three entry points: against finite differences, and against values worked by hand. */
#include "networks.h"

#include <math.h>
#include <string.h>

static plssvm_nn_score loss_of(fixture *test, const plssvm_nn_data *data,
                               const plssvm_nn_pass_options *options) {
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    assert_ok(plssvm_nn_loss(test->context, test->network, data, options, scores));
    return scores[PLSSVM_NN_TRAINING];
}

static double *gradient_of(fixture *test, const plssvm_nn_data *data,
                           const plssvm_nn_pass_options *options) {
    double *gradient = NEW(double, plssvm_nn_describe(test->network)->parameters);
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    assert_ok(plssvm_nn_gradient(test->context, test->network, data, options, scores, gradient));
    return gradient;
}

/* Soft targets with uneven weights, of which some do not count, and one row is held out. */
static plssvm_nn_data awkward_examples(fixture *test) {
    plssvm_nn_data data = wave_examples(test);
    const int64_t rows = output_rows(test, &data);
    const int64_t count = rows * plssvm_nn_describe(test->network)->outputs;
    double *targets = wave(test, count, 1, 3);
    double *weights = wave(test, count, 2, 4);
    bool *held = NEW(bool, rows);
    for (int64_t i = 0; i < count; i++) {
        targets[i] = i == 1 ? NAN : fabs(targets[i]);
        weights[i] = fabs(weights[i]);
    }
    held[2] = true;
    data.targets = targets;
    data.weights = weights;
    data.masks[PLSSVM_NN_VALIDATION] = held;
    return data;
}

static void check_each_parameter(fixture *test, bool sequences, plssvm_nn_loss_kind loss,
                                 const char *layers) {
    const double step = 1e-5;
    plssvm_nn *network = make_network(test, 2, sequences, loss, layers);
    set_wave_parameters(test, 0.8);
    const plssvm_nn_data data = awkward_examples(test);
    plssvm_nn_pass_options options = pass_in(PLSSVM_PRECISION_DOUBLE);
    options.dropout = 1;
    const double *gradient = gradient_of(test, &data, &options);
    double *parameters = plssvm_nn_parameters(network);
    for (int64_t i = 0; i < plssvm_nn_describe(network)->parameters; i++) {
        const double value = parameters[i];
        parameters[i] = value + step;
        const double above = loss_of(test, &data, &options).sum;
        parameters[i] = value - step;
        const double below = loss_of(test, &data, &options).sum;
        parameters[i] = value;
        assert_near(gradient[i], (above - below) / (2 * step), 2e-8);
    }
    assert_true(fabs(gradient[0]) + fabs(gradient[1]) + fabs(gradient[2]) > 1e-4);
}

/* A layer with parameters comes first, so that the gradient at each input is checked too. */
TEST(every_layer_passes_a_finite_difference_check) {
    static const char *const of_rows[] = {"weighting:3", "bias", "dense:3", "tanh",
                                          "sigmoid",     "relu", "softmax", "dropout:0.3"};
    static const char *const of_sequences[] = {"delays:taps=2/0/9/1", "recurrent:2", "lstm:2",
                                               "lstm:2:peepholes",    "last",        "mean"};
    for (int i = 0; i < LENGTH(of_rows); i++)
        check_each_parameter(test, i % 2, PLSSVM_NN_LOSS_SQUARED,
                             formatted(test, "dense:2,%s", of_rows[i]));
    for (int i = 0; i < LENGTH(of_sequences); i++)
        check_each_parameter(test, true, PLSSVM_NN_LOSS_SQUARED,
                             formatted(test, "weighting:2,%s", of_sequences[i]));
}

TEST(on_the_device_every_loss_passes_a_finite_difference_check) {
    for (plssvm_nn_loss_kind loss = 0; loss <= PLSSVM_NN_LOSS_SOFTMAX; loss++)
        for (int sequences = 0; sequences < 2; sequences++)
            check_each_parameter(test, sequences, loss, "dense:3");
}

/* Widths that end in the middle of a vector and of a tile; along one direction, to be quick. */
TEST(on_the_device_a_deep_and_wide_network_passes_a_finite_difference_check) {
    plssvm_nn *network = make_network(
        test, 21, true, PLSSVM_NN_LOSS_SOFTMAX,
        "dense:35,tanh,delays:1,dropout:0.2,lstm:19:peepholes,recurrent:17,sigmoid,mean,"
        "softmax,weighting:18,bias,softmax");
    set_wave_parameters(test, 0.4);
    const plssvm_nn_data data = awkward_examples(test);
    plssvm_nn_pass_options options = pass_in(PLSSVM_PRECISION_DOUBLE);
    options.dropout = 1;
    const int64_t count = plssvm_nn_describe(network)->parameters;
    const double *gradient = gradient_of(test, &data, &options);
    const double *direction = wave(test, count, 1e-6, 5);
    double change = 0;
    for (int side = 1; side >= -1; side -= 2) {
        set_wave_parameters(test, 0.4);
        for (int64_t i = 0; i < count; i++)
            plssvm_nn_parameters(network)[i] += side * direction[i];
        change += side * loss_of(test, &data, &options).sum / 2;
    }
    double predicted = 0;
    for (int64_t i = 0; i < count; i++)
        predicted += gradient[i] * direction[i];
    assert_near(change / predicted, 1, 1e-6);

    options.precision = PLSSVM_PRECISION_FLOAT;
    const double *rounded = gradient_of(test, &data, &options);
    for (int64_t i = 0; i < count; i++)
        assert_near(rounded[i], gradient[i], 1e-4);
}

static void assert_outputs(fixture *test, const char *layers, const double *expected, int count) {
    static const double inputs[] = {1, -2, 4, 8, 16, NAN};
    plssvm_nn_data data = plssvm_nn_data_of(2, inputs);
    data.steps = 3;
    data.lengths = (const int64_t[]){3, 2};
    double *outputs = wave(test, count + 1, 1, 1);
    const double after = outputs[count];
    const plssvm_nn_pass_options options = pass_in(PLSSVM_PRECISION_DOUBLE);
    assert_ok(plssvm_nn_outputs(test->context, make_network(test, 1, true, 0, layers), &data,
                                &options, outputs));
    for (int i = 0; i < count; i++)
        assert_near(outputs[i], expected[i], 1e-15);
    assert_true(outputs[count] == after);
}

TEST(layers_without_parameters_give_what_their_definitions_say) {
    assert_outputs(test, "", (double[]){1, -2, 4, 8, 16, 0}, 6);
    assert_outputs(test, "relu,dropout:0.9", (double[]){1, 0, 4, 8, 16, 0}, 6);
    assert_outputs(test, "delays:taps=2/0", (double[]){0, 1, 0, -2, 1, 4, 0, 8, 0, 16, 0, 0}, 12);
    assert_outputs(test, "mean", (double[]){1, 12}, 2);
    assert_outputs(test, "last,tanh", (double[]){tanh(4), tanh(16)}, 2);
    assert_outputs(test, "mean,sigmoid", (double[]){1 / (1 + exp(-1)), 1 / (1 + exp(-12))}, 2);
    assert_outputs(
        test, "delays:1,last,softmax",
        (double[]){1 / (1 + exp(-6)), 1 / (1 + exp(6)), 1 / (1 + exp(-8)), 1 / (1 + exp(8))}, 4);
}

TEST(a_padded_batch_has_the_gradient_of_its_sequences_taken_alone) {
    plssvm_nn *network = make_network(test, 2, true, 0, "delays:1,lstm:3:peepholes,dense:2");
    set_wave_parameters(test, 0.8);
    plssvm_nn_data data = wave_examples(test);
    data.targets = data.inputs;
    const plssvm_nn_pass_options options = pass_in(PLSSVM_PRECISION_DOUBLE);
    double *rest = gradient_of(test, &data, &options);
    const int64_t count = plssvm_nn_describe(network)->parameters;
    assert_int_equal(loss_of(test, &data, &options).count, 2 * (4 + 1 + 3 + 4 + 2));
    for (int64_t example = 0; example < EXAMPLES; example++) {
        plssvm_nn_data alone = plssvm_nn_data_of(1, data.inputs + example * STEPS * 2);
        alone.steps = data.lengths[example];
        alone.targets = alone.inputs;
        const double *own = gradient_of(test, &alone, &options);
        for (int64_t i = 0; i < count; i++)
            rest[i] -= own[i];
    }
    for (int64_t i = 0; i < count; i++)
        assert_near(rest[i], 0, 1e-13);
}

TEST(three_masks_are_scored_at_once_and_only_the_first_has_a_gradient) {
    const plssvm_nn *network = make_network(test, 2, false, PLSSVM_NN_LOSS_SQUARED, "bias");
    plssvm_nn_data data = plssvm_nn_data_of(4, (double[]){1, 2, 3, 4, 5, 6, 7, 8});
    data.targets = (double[]){0, NAN, 1, 1, 1, 1, INFINITY, 0};
    data.weights = (double[]){2, NAN, 1, 0, 0.5, 1, -1, -1};
    data.masks[PLSSVM_NN_TRAINING] = (bool[]){true, true, false, false};
    data.masks[PLSSVM_NN_VALIDATION] = (bool[]){false, true, true, false};
    data.masks[PLSSVM_NN_TEST] = (bool[]){false, false, true, false};
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    double gradient[2];
    assert_ok(plssvm_nn_gradient(test->context, network, &data, NULL, scores, gradient));
    const plssvm_nn_score expected[] = {{2 + 4, 3}, {4 + 8 + 25, 4}, {8 + 25, 2}};
    assert_memory_equal(scores, expected, sizeof expected);
    assert_true(gradient[0] == 4 + 4 && gradient[1] == 0);
}

TEST(a_loss_includes_a_last_softmax_or_sigmoid_and_survives_huge_outputs) {
    plssvm_nn_data data = plssvm_nn_data_of(3, (double[]){0, log(3), -5000, 5000, 1, 1});
    data.classes = (int32_t[]){1, 0, -1};
    for (int ends = 0; ends < 2; ends++) {
        make_network(test, 2, false, PLSSVM_NN_LOSS_SOFTMAX, ends ? "bias,softmax" : "bias");
        assert_near(loss_of(test, &data, NULL).sum, -log(0.75) + 10000, 1e-6);
        assert_int_equal(loss_of(test, &data, NULL).count, 2);
        make_network(test, 2, false, PLSSVM_NN_LOSS_LOGISTIC, ends ? "bias,sigmoid" : "bias");
        assert_near(loss_of(test, &data, NULL).sum, -log(0.5) - log(0.75) + 10000, 1e-6);
        assert_int_equal(loss_of(test, &data, NULL).count, 4);
    }
}

TEST(one_nan_target_takes_its_whole_row_out_of_the_softmax_loss) {
    make_network(test, 2, false, PLSSVM_NN_LOSS_SOFTMAX, "bias");
    plssvm_nn_data data = plssvm_nn_data_of(2, (double[]){0, 0, 0, 0});
    data.targets = (double[]){1, NAN, 0, 1};
    assert_int_equal(loss_of(test, &data, NULL).count, 1);
    assert_near(gradient_of(test, &data, NULL)[0], 0.5, 1e-7);
}

TEST(dropout_drops_its_share_evenly_and_keeps_the_mean) {
    enum { SIDE = 100, COUNT = SIDE * SIDE };
    const plssvm_nn *network = make_network(test, SIDE, false, 0, "sigmoid,dropout:0.75");
    const plssvm_nn_data data = plssvm_nn_data_of(SIDE, NEW(double, COUNT));
    plssvm_nn_pass_options options = plssvm_nn_pass_defaults();
    options.dropout = 1;
    double *outputs[] = {NEW(double, COUNT), NEW(double, COUNT)};
    for (options.seed = 0; options.seed < 2; options.seed++)
        assert_ok(
            plssvm_nn_outputs(test->context, network, &data, &options, outputs[options.seed]));
    double kept[4] = {0}; /* alone; and with its neighbour, the next row's, and the next seed's */
    for (int i = 0; i < COUNT; i++) {
        assert_true(outputs[0][i] == 0 || outputs[0][i] == 2);
        const double others[] = {2, outputs[0][(i + 1) % COUNT], outputs[0][(i + SIDE) % COUNT],
                                 outputs[1][i]};
        for (int other = 0; other < 4; other++)
            kept[other] += outputs[0][i] * others[other] / 4 / COUNT;
    }
    for (int other = 0; other < 4; other++)
        assert_near(kept[other], other ? 0.0625 : 0.25, 0.015);
}

TEST(no_activation_hides_an_overflow) {
    static const char *const activations[] = {"tanh",        "sigmoid", "relu",     "softmax",
                                              "dropout:0.5", "exp",     "normalize"};
    const plssvm_nn_data data = plssvm_nn_data_of(1, (double[]){1e30});
    for (int i = 0; i < LENGTH(activations); i++) {
        /* Infinity times zero. */
        const char *layers = "weighting:1:init=constant:scale=1e30,weighting:1:init=zero";
        double output;
        make_network(test, 1, false, 0, formatted(test, "%s,%s", layers, activations[i]));
        assert_fails(plssvm_nn_outputs(test->context, test->network, &data, NULL, &output),
                     PLSSVM_ERROR_NUMERICAL, "example 0: the network's outputs are not finite");
    }
}
