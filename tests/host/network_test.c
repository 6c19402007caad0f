/* Building networks, and what does not depend on the backend. */
#include "networks.h"

#include <math.h>
#include <string.h>

TEST(shapes_are_inferred_and_layers_are_found_by_name_number_or_kind) {
    plssvm_nn *network = make_network(
        test, 3, true, 0, " Delays:2 , lstm : 4 : peepholes : name=memory,,mean,dense:2");
    plssvm_nn_layer layer = plssvm_nn_layer_of(PLSSVM_NN_DENSE, 5);
    layer.name = "top";
    assert_ok(plssvm_nn_add(test->context, network, &layer));
    const plssvm_nn_info *info = plssvm_nn_describe(network);
    assert_int_equal(info->layers, 5);
    assert_int_equal(info->outputs, 5);
    assert_int_equal(info->parameters, 16 * (9 + 4 + 1) + 12 + 10 + 15);
    assert_int_equal(plssvm_nn_describe_layer(network, 3)->first_parameter, 236);
    assert_true(plssvm_nn_describe_layer(network, 1)->gives_sequences && !info->gives_sequences);
    assert_null(plssvm_nn_describe_layer(network, 5));
    static const char *const names[] = {"delays", "memory", "mean", "4", "top"};
    int64_t found;
    for (int64_t i = 0; i < LENGTH(names); i++) {
        assert_ok(plssvm_nn_find(test->context, network, names[i], &found));
        assert_int_equal(found, i);
    }
    assert_fails(plssvm_nn_find(test->context, network, "dense", &found), PLSSVM_ERROR_ARGUMENT,
                 "1 delays, 2 lstm named memory, 3 mean, 4 dense, 5 dense named top");
}

TEST(a_wrong_layer_is_refused_by_its_place_and_changes_nothing) {
    static const char *const cases[][2] = {
        {"last,lstm:2", "layer 3 (lstm): it needs sequences, and an earlier layer"},
        {"gelu", "layer 2: 'gelu' is none of weighting, bias, dense"},
        {"conv:3", "it needs the size of its window"},
        {"conv:3:2:padding=2", "its padding must be smaller than its window"},
        {"conv:3:2:stride=0", "the least is 1"},
        {"maxpool:2:padding=1", "only a convolution has padding"},
        {"maxpool:4096,maxpool:4096,maxpool:2", "the strides so far multiply to more than"},
        {"dense:16777216,conv:16777216:4096", "its window holds 68719476736 values"},
        {"max,conv:1:1", "an earlier layer (last, mean or max) has ended them"},
        {"embedding:9:2", "so it must come first"},
        {"embedding:9", "and the length of their vectors"},
        {"bidirectional", "is a setting of a recurrent layer"},
        {"dense:2:reverse", "or has a direction"},
        {"gru:2:reverse:bidirectional", "is a second direction"},
        {"normalize:3", "is 1 or 2"},
        {"dense:1,layernorm", "into a constant"},
        {"conv:2:2:init=identity", "no matrix that could start as the identity"},
        {"gru:2:bidirectional,dense:2,last", "mix forward and reverse outputs"},
        {"split,gru:2:reverse,branch,gru:2,join,last", "mix forward and reverse outputs"},
        {"split,gru:3:reverse,branch,add,last", "mix forward and reverse outputs"},
        {"branch", "no split is open"},
        {"split,relu,join", "it needs a split and a branch before it"},
        {"split,branch,add,add", "layer 5 (add): it needs a split"},
        {"split,dense:2,branch,add", "gives sequences of 2 values, and another sequences of 3"},
        {"split,max,branch,join", "one branch gives 3 values, and another sequences of 3"},
        {"split,conv:2:2,branch,conv:2:3,join", "sequences of different lengths"},
        {"dense", "it needs a number of units"},
        {"dense:2.5", "'2.5' is not a whole number"},
        {"dense:2:3", "'3' is not frozen, peepholes, reverse, bidirectional or KEY=VALUE"},
        {"relu:3", "this kind of layer has no size"},
        {"relu:frozen", "no parameters to initialize, optimize or freeze"},
        {"dropout", "needs the share to drop"},
        {"dropout:1", "below 1"},
        {"delays", "from 1 to 4096 delays"},
        {"dense:2:peepholes", "only an LSTM has peepholes"},
        {"dense:2:clip=1", "only a recurrent layer"},
        {"dense:2:name=first", "an earlier layer has that name"},
        {"dense:2:name=a b", "a name is a letter"},
        {"dense:2:init=uniform", "a positive one"},
        {"dense:2:scale=2", "takes a scale"},
        {"dense:2:optimizer=adam:rate=0", "the learning rate must be positive"},
        {"dense:2:optimizer=sgd:momentum=0.9", "take a momentum"},
        {"dense:2:decay=0.1", "'decay' tunes the layer's own optimizer"},
        {"dense:2:colour=red", "'colour' is none of name"},
        {"dense:16777216,dense:16777216", "past the limit of 268435456"},
        {"dense:16777216,delays:1", "33554432 outputs are past the limit"},
    };
    plssvm_nn *network = make_network(test, 2, true, 0, "dense:3:name=first");
    const plssvm_nn_info before = *plssvm_nn_describe(network);
    for (int i = 0; i < LENGTH(cases); i++) {
        assert_fails(plssvm_nn_add_text(test->context, network, cases[i][0]), PLSSVM_ERROR_ARGUMENT,
                     cases[i][1]);
        const plssvm_nn_info *after = plssvm_nn_describe(network);
        assert_true(after->layers == 1 && after->outputs == before.outputs &&
                    after->parameters == before.parameters && after->gives_sequences);
    }
    assert_fails(plssvm_nn_add_text(test->context, make_network(test, 2, false, 0, ""), "delays:1"),
                 PLSSVM_ERROR_ARGUMENT, "the network takes none");
}

/* The kurtosis tells a uniform distribution, 1.8, from a Gaussian one, 3. */
static void check_draws(fixture *test, const char *settings, double variance, double kurtosis) {
    enum { INPUTS = 100, UNITS = 300, WEIGHTS = INPUTS * UNITS };
    const double *values = plssvm_nn_parameters(
        make_network(test, INPUTS, false, 0, formatted(test, "dense:300%s", settings)));
    double moments[5] = {0};
    for (int i = 0; i < WEIGHTS; i++)
        for (int power = 1; power < 5; power++)
            moments[power] += pow(values[i] / sqrt(variance), power) / WEIGHTS;
    assert_near(moments[1], 0, 0.03);
    assert_near(moments[2], 1, 0.03);
    assert_near(moments[4], kurtosis, 0.25);
    for (int i = 0; i < UNITS; i++)
        assert_true(values[WEIGHTS + i] == 0);
}

TEST(initializers_give_their_distributions_or_values) {
    check_draws(test, "", 2.0 / 400, 1.8);
    check_draws(test, ":init=glorot", 2.0 / 400, 1.8);
    check_draws(test, ":init=he", 2.0 / 100, 3);
    check_draws(test, ":init=uniform:scale=3", 3, 1.8);
    check_draws(test, ":init=gaussian:scale=3", 9, 3);

    plssvm_nn *network = make_network(
        test, 1, true, 0, "lstm:1,dense:1:init=zero,bias,dense:1:init=constant:scale=-2");
    plssvm_nn_layer layer = plssvm_nn_layer_of(PLSSVM_NN_DENSE, 1);
    layer.initializer = PLSSVM_NN_INIT_VALUES;
    layer.values = (double[]){7, 8};
    layer.value_count = 1;
    assert_fails(plssvm_nn_add(test->context, network, &layer), PLSSVM_ERROR_ARGUMENT,
                 "with 1 inputs it has 2 parameters, and 1 values are given");
    layer.value_count = 2;
    assert_ok(plssvm_nn_add(test->context, network, &layer));
    const double expected[] = {0, 1, 0, 0, 0, 0, 0, -2, -2, 7, 8};
    assert_memory_equal(plssvm_nn_parameters(network) + 8, expected, sizeof expected);
}

TEST(the_identity_initializer_sets_w_or_each_gate_of_u) {
    const double *values = plssvm_nn_parameters(
        make_network(test, 2, true, 0, "weighting:3:init=identity,gru:2:init=identity:scale=0.5"));
    const double of_w[] = {1, 0, 0, 0, 1, 0};
    const double of_u[] = {0.5, 0, 0.5, 0, 0.5, 0, 0, 0.5, 0, 0.5, 0, 0.5};
    assert_memory_equal(values, of_w, sizeof of_w);
    assert_true(values[6] != 0 && values[7] != 0);
    assert_memory_equal(values + 6 + 18, of_u, sizeof of_u);
}

static void assert_refused(fixture *test, plssvm_nn_data data, plssvm_status status,
                           const char *words) {
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    assert_fails(plssvm_nn_loss(test->context, test->network, &data, NULL, scores), status, words);
    assert_fails(plssvm_nn_train(test->context, test->network, &data, NULL), status, words);
}

TEST(wrong_examples_are_refused_by_their_number) {
    make_network(test, 1, true, PLSSVM_NN_LOSS_SOFTMAX, "last,dense:2");
    plssvm_nn_data good = plssvm_nn_data_of(2, (double[]){1, 2});
    assert_refused(test, good, PLSSVM_ERROR_ARGUMENT, "either targets or classes");
    plssvm_nn_data data = good;
    data.targets = (double[]){0, 1, -1, 1};
    assert_refused(test, data, PLSSVM_ERROR_DATA, "example 1: the target -1 is not a probability");
    good.classes = (int32_t[]){0, 1};
    data = good, data.classes = (int32_t[]){0, 2};
    assert_refused(test, data, PLSSVM_ERROR_DATA, "example 1: the class 2 is neither");
    data = good, data.weights = (double[]){-3, 1};
    assert_refused(test, data, PLSSVM_ERROR_DATA, "example 0: the weight -3 is negative");
    data = good, data.lengths = (int64_t[]){1, 2};
    assert_refused(test, data, PLSSVM_ERROR_DATA, "example 1: its length is 2");
    data = good, data.inputs = (double[]){1, NAN};
    assert_refused(test, data, PLSSVM_ERROR_DATA, "example 1: input 0 of step 0 is not finite");
    data = good, data.inputs = (double[]){1e39, 1};
    assert_refused(test, data, PLSSVM_ERROR_DATA, "too large for float");
    data = good, data.classes = (int32_t[]){-1, -1};
    assert_fails(plssvm_nn_train(test->context, test->network, &data, NULL), PLSSVM_ERROR_DATA,
                 "nothing to learn from");
    make_network(test, 1, true, PLSSVM_NN_LOSS_SOFTMAX, "embedding:3:2,last");
    const double no_words[] = {3, -1, 0.5, NAN};
    for (int i = 0; i < LENGTH(no_words); i++) {
        data = good, data.inputs = (double[]){2, no_words[i]};
        assert_refused(test, data, PLSSVM_ERROR_DATA, "words are the whole numbers from 0 to 2");
    }
    make_network(test, 1, true, PLSSVM_NN_LOSS_SOFTMAX, "last,split,dense:2");
    assert_refused(test, good, PLSSVM_ERROR_ARGUMENT, "a split is never closed");
    make_network(test, 1, true, PLSSVM_NN_LOSS_SOFTMAX, "dense:2,softmax,last");
    assert_refused(test, good, PLSSVM_ERROR_ARGUMENT, "would repeat a softmax");
    make_network(test, 1, false, PLSSVM_NN_LOSS_SOFTMAX, "bias");
    assert_refused(test, good, PLSSVM_ERROR_ARGUMENT, "the softmax of one output");
    plssvm_nn_free(test->network);
    assert_ok(plssvm_nn_load(test->context, SOURCE_FOLDER "/tests/fixtures/0.1/regression.network",
                             &test->network));
    assert_refused(test, good, PLSSVM_ERROR_ARGUMENT, "fitted to a data set");
}

/* So many that the store takes them in two parts, each in several rounds. */
TEST(a_pass_over_many_examples_misses_none) {
    enum { WIDTH = 1000, COUNT = 9001 };
    const plssvm_nn *network =
        make_network(test, WIDTH, false, 0, "dense:40:init=constant:scale=1");
    double *inputs = NEW(double, (int64_t)COUNT *WIDTH);
    double *outputs = NEW(double, (int64_t)COUNT * 40);
    double *gradient = NEW(double, (int64_t)40 * (WIDTH + 1));
    for (int64_t i = 0; i < COUNT; i++)
        inputs[i * WIDTH + i % WIDTH] = (double)i;
    plssvm_nn_data data = plssvm_nn_data_of(COUNT, inputs);
    const plssvm_nn_pass_options options = pass_in(PLSSVM_PRECISION_DOUBLE);
    assert_ok(plssvm_nn_outputs(test->context, network, &data, &options, outputs));
    for (int64_t i = 0; i < (int64_t)COUNT * 40; i++)
        assert_int_equal(outputs[i]--, i / 40 + 1);
    data.targets = outputs;
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    assert_ok(plssvm_nn_gradient(test->context, network, &data, &options, scores, gradient));
    assert_true(scores[0].sum == 40 * COUNT && scores[0].count == (int64_t)40 * COUNT);
    assert_true(gradient[(int64_t)40 * WIDTH] == 2 * COUNT);
}

TEST(the_number_of_threads_changes_no_bit_of_a_training) {
    const double *results[2];
    for (int run = 0; run < 2; run++) {
        test->options.threads = run ? 5 : 1;
        restart_context(test);
        make_network(test, 30, true, 0,
                     "lstm:70:peepholes,dropout:0.1,conv:40:3:padding=same,dense:30");
        plssvm_nn_data data = plssvm_nn_data_of(100, wave(test, 12000, 1, 0));
        data.steps = 4;
        data.targets = data.inputs;
        plssvm_nn_train_options options = plssvm_nn_train_defaults();
        options.epochs = 2;
        options.batch = 75;
        assert_ok(plssvm_nn_train(test->context, test->network, &data, &options));
        results[run] = parameters_now(test);
    }
    assert_memory_equal(results[0], results[1],
                        plssvm_nn_describe(test->network)->parameters * sizeof(double));
}

TEST(a_memory_limit_shrinks_the_batches_of_a_pass_and_refuses_those_of_a_training) {
    test->options.memory_limit = 200000;
    restart_context(test);
    plssvm_nn *network = make_network(test, 1, false, 0, "dense:1000,dense:1:init=zero");
    plssvm_nn_data data = plssvm_nn_data_of(500, NEW(double, 500));
    data.targets = wave(test, 500, 1, 0);
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    assert_ok(plssvm_nn_loss(test->context, network, &data, NULL, scores));
    assert_int_equal(scores[0].count, 500);
    assert_fails(plssvm_nn_train(test->context, network, &data, NULL), PLSSVM_ERROR_MEMORY,
                 "for batches of 32, and 200000 are free or allowed");
}
