/* Outputs, gradients and optimizers' steps against PyTorch's, from fixtures/pytorch.py. */
#include "networks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int32_t CLASSES[EXAMPLES] = {2, 0, 1, 1, 0};
static const plssvm_precision PRECISIONS[] = {PLSSVM_PRECISION_DOUBLE, PLSSVM_PRECISION_FLOAT};

static void assert_as_pytorch(fixture *test, const char *name, plssvm_precision precision,
                              const double *values, int64_t count) {
    char *text = read_text(test, SOURCE_FOLDER "/tests/fixtures/pytorch.expected");
    char *cursor = strstr(text, formatted(test, "\n%s ", name));
    assert_non_null(cursor);
    cursor += strlen(name) + 1;
    for (int64_t i = 0; i < count; i++)
        assert_near(values[i], strtod(cursor, &cursor),
                    precision == PLSSVM_PRECISION_DOUBLE ? 1e-13 : 1e-5);
    assert_int_equal(*cursor, '\n');
}

static void check_network(fixture *test, const char *name, bool sequences, plssvm_nn_loss_kind loss,
                          const char *layers) {
    const plssvm_nn *network = make_network(test, sequences ? 2 : 4, sequences, loss, layers);
    set_wave_parameters(test, 0.8);
    plssvm_nn_data data = wave_examples(test);
    data.classes = CLASSES;
    enum { OUTPUTS = 3 * EXAMPLES };
    const int64_t count = OUTPUTS + 1 + plssvm_nn_describe(network)->parameters;
    for (int i = 0; i < LENGTH(PRECISIONS); i++) {
        const plssvm_nn_pass_options options = pass_in(PRECISIONS[i]);
        double *values = NEW(double, count);
        plssvm_nn_score scores[PLSSVM_NN_MASKS];
        assert_ok(plssvm_nn_outputs(test->context, network, &data, &options, values));
        assert_ok(plssvm_nn_gradient(test->context, network, &data, &options, scores,
                                     values + OUTPUTS + 1));
        values[OUTPUTS] = scores[PLSSVM_NN_TRAINING].sum;
        assert_as_pytorch(test, name, PRECISIONS[i], values, count);
    }
}

TEST(on_the_device_a_dense_network_has_the_outputs_and_gradient_of_pytorch) {
    check_network(test, "dense", false, PLSSVM_NN_LOSS_SOFTMAX, "dense:19,relu,dense:3");
    check_network(test, "dense", false, PLSSVM_NN_LOSS_SOFTMAX, "weighting:19,bias,relu,dense:3");
}

TEST(on_the_device_recurrent_networks_have_the_outputs_and_gradient_of_pytorch) {
    check_network(test, "lstm", true, PLSSVM_NN_LOSS_SOFTMAX, "lstm:5,last,dense:3");
    check_network(test, "recurrent", true, PLSSVM_NN_LOSS_LOGISTIC, "recurrent:3,mean");
}

TEST(peepholes_and_clipping_through_time_match_pytorch_with_hooks) {
    check_network(test, "clipped_peepholes", true, PLSSVM_NN_LOSS_SQUARED,
                  "lstm:3:peepholes:clip=0.05,last");
    check_network(test, "clipped_recurrent", true, PLSSVM_NN_LOSS_SQUARED,
                  "recurrent:3:clip=0.05,last");
}

/* In double the optimizer is the training's, and in float the layer's own. */
TEST(on_the_device_each_optimizer_takes_the_steps_of_pytorch) {
    for (plssvm_nn_method method = 0; plssvm_nn_method_name(method); method++)
        for (int own = 0; own < 2; own++) {
            const char *name = plssvm_nn_method_name(method);
            plssvm_nn *network = make_network(
                test, 4, false, PLSSVM_NN_LOSS_SOFTMAX,
                own ? formatted(test, "dense:3:optimizer=%s:decay=0.1", name) : "dense:3");
            set_wave_parameters(test, 0.8);
            plssvm_nn_data data = wave_examples(test);
            data.classes = CLASSES;
            plssvm_nn_optimizer optimizer = plssvm_nn_optimizer_of(method);
            optimizer.weight_decay = 0.1;
            plssvm_nn_train_options options = plssvm_nn_train_defaults();
            options.optimizer = own ? NULL : &optimizer;
            options.precision = PRECISIONS[own];
            options.epochs = 2;
            options.batch = 3;
            options.shuffle = options.average = 0;
            assert_ok(plssvm_nn_train(test->context, network, &data, &options));
            assert_as_pytorch(test, name, options.precision, plssvm_nn_parameters(network), 15);
        }
}

static plssvm_nn_data two_words_each(fixture *test) {
    static const double words[] = {0, 3, 3, 3, 1, 0, 4, 1, 1, 3};
    set_wave_parameters(test, 0.8);
    plssvm_nn_data data = plssvm_nn_data_of(EXAMPLES, words);
    data.steps = 2;
    data.classes = CLASSES;
    return data;
}

TEST(on_the_device_a_clipped_gradient_and_a_decaying_rate_take_the_steps_of_pytorch) {
    for (int i = 0; i < LENGTH(PRECISIONS); i++) {
        plssvm_nn *network =
            make_network(test, 1, true, PLSSVM_NN_LOSS_SOFTMAX, "embedding:5:2,mean,dense:3");
        const plssvm_nn_data data = two_words_each(test);
        const plssvm_nn_optimizer optimizer = plssvm_nn_optimizer_of(PLSSVM_NN_SGD);
        plssvm_nn_train_options options = plssvm_nn_train_defaults();
        options.optimizer = &optimizer;
        options.precision = PRECISIONS[i];
        options.epochs = options.batch = 3;
        options.shuffle = options.average = 0;
        options.rate_decay = 0.5;
        options.clip_norm = 0.6;
        assert_ok(plssvm_nn_train(test->context, network, &data, &options));
        assert_as_pytorch(test, "clipped_and_decayed", options.precision,
                          plssvm_nn_parameters(network), 19);
    }
}

/* Weight decay would move word 2 as well, and momentum would move word 0 a second time. Adam's
 * first step is as long as its rate. */
TEST(an_update_moves_only_the_words_of_its_batch) {
    plssvm_nn *network = make_network(test, 1, true, PLSSVM_NN_LOSS_SOFTMAX,
                                      "embedding:5:2:optimizer=adam:decay=0.1,mean,dense:3");
    const plssvm_nn_data data = two_words_each(test);
    const double *before = parameters_now(test);
    plssvm_nn_train_options options = plssvm_nn_train_defaults();
    options.precision = PLSSVM_PRECISION_DOUBLE;
    options.epochs = 1;
    options.batch = 3;
    options.shuffle = options.average = 0;
    assert_ok(plssvm_nn_train(test->context, network, &data, &options));
    const double *after = plssvm_nn_parameters(network);
    assert_memory_equal(after + 4, before + 4, 2 * sizeof(double));
    assert_near(fabs(after[0] - before[0]), 0.001, 1e-8);
}

TEST(trainings_that_resume_take_the_steps_of_one) {
    plssvm_nn *network =
        make_network(test, 4, false, PLSSVM_NN_LOSS_SOFTMAX, "dense:3:optimizer=adam:decay=0.1");
    set_wave_parameters(test, 0.8);
    plssvm_nn_data data = wave_examples(test);
    data.classes = CLASSES;
    plssvm_nn_train_options options = plssvm_nn_train_defaults();
    options.precision = PLSSVM_PRECISION_DOUBLE;
    options.epochs = options.resumes = 1;
    options.batch = 3;
    options.shuffle = options.average = 0;
    for (int epoch = 0; epoch < 2; epoch++)
        assert_ok(plssvm_nn_train(test->context, network, &data, &options));
    assert_as_pytorch(test, "adam", options.precision, plssvm_nn_parameters(network), 15);
}
