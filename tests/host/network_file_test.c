/* Network files. */
#include "networks.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

#define FIXTURES SOURCE_FOLDER "/tests/fixtures/0.1/"

static void load(fixture *test, const char *path) {
    plssvm_nn_free(test->network);
    assert_ok(plssvm_nn_load(test->context, path, &test->network));
}

TEST(a_saved_network_has_the_same_layers_and_bits) {
    make_network(test, 2, true, PLSSVM_NN_LOSS_LOGISTIC,
                 "delays:taps=3/0,lstm:2:peepholes:clip=0.1:name=a.b,dropout:0.25,"
                 "recurrent:2:frozen,mean,dense:2:optimizer=nesterov:decay=1e-5");
    set_wave_parameters(test, 1e-3);
    const double *saved = parameters_now(test);
    assert_ok(plssvm_nn_save(test->context, test->network, "first"));
    assert_contains(
        read_text(test, "first"),
        "plssvm_network 2\ninputs 2\nsequences 1\nloss logistic\nlayer delays:taps=3/0\n"
        "layer lstm:2:clip=0.1:peepholes:name=a.b\nlayer dropout:0.25\n"
        "layer recurrent:2:frozen\nlayer mean\n"
        "layer dense:2:optimizer=nesterov:rate=0.01:momentum=0.9:decay=");
    load(test, "first");
    assert_memory_equal(plssvm_nn_parameters(test->network), saved, 78 * sizeof(double));
    assert_ok(plssvm_nn_save(test->context, test->network, "second"));
    assert_string_equal(read_text(test, "first"), read_text(test, "second"));

    plssvm_nn_parameters(test->network)[5] = NAN;
    assert_fails(plssvm_nn_save(test->context, test->network, "first"), PLSSVM_ERROR_DATA,
                 "finite");
    assert_string_equal(read_text(test, "first"), read_text(test, "second"));
}

TEST(the_first_releases_network_for_arrays_still_opens) {
    load(test, FIXTURES "arrays.network");
    plssvm_nn_data data = plssvm_nn_data_of(1, (double[]){1, 10});
    data.steps = 2;
    double outputs[2];
    assert_ok(plssvm_nn_outputs(test->context, test->network, &data, NULL, outputs));
    assert_true(outputs[0] == 2 * 1 + 0.5 && outputs[1] == 2 * 10 - 3 * 1 + 0.5);
    assert_true(plssvm_nn_describe_layer(test->network, 1)->frozen);
    assert_string_equal(plssvm_nn_describe_layer(test->network, 1)->name, "filter");
}

static void assert_damaged(fixture *test, const char *bytes, size_t size, const char *words) {
    plssvm_nn *network;
    write_bytes("damaged", bytes, size);
    assert_fails(plssvm_nn_load(test->context, "damaged", &network), PLSSVM_ERROR_DATA, words);
    assert_null(network);
}

TEST(a_network_file_that_is_cut_or_changed_anywhere_is_an_error) {
    static const char *const paths[] = {FIXTURES "sequences.network",
                                        FIXTURES "regression.network"};
    for (int i = 0; i < LENGTH(paths); i++) {
        load(test, paths[i]);
        char *text = read_text(test, paths[i]);
        const size_t size = strlen(text);
        for (size_t place = 0; place < size - 1; place++) {
            assert_damaged(test, text, place, "damaged");
            text[place] ^= 2;
            assert_damaged(test, text, size, "damaged");
            text[place] ^= 2;
        }
        text = formatted(test, "%s0\n", text);
        assert_damaged(test, text, strlen(text), "the file's end should be here");
    }
}

TEST(a_foreign_newer_or_boastful_file_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"svm_type c_svc\n", "it is a model for svm-predict"},
        {"plssvm_network 3\n", "of version 3"},
        {"plssvm_network 1 inputs 2 sequences 0 loss squared\nlayer lstm:2\n",
         "line 2: 'lstm:2': layer 1 (lstm): it needs sequences"},
        {"plssvm_network 1 inputs 16777216 sequences 0 loss squared layer weighting:2\n"
         "parameters 33554432 1 2 3\n",
         "cut short"},
        {"plssvm_network 1 inputs 1 sequences 0 loss softmax layer dense:3 steps 0 1 0 1\n"
         "labels 3 7 8 7.0\n",
         "line 2: '7.0': the file is damaged: the label of another class should be here"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        assert_damaged(test, cases[i][0], strlen(cases[i][0]), cases[i][1]);
}

/* The prediction is 0 + feature / 1e-300. */
TEST(a_regression_whose_prediction_overflows_is_an_error) {
    static const char tokens[] = "plssvm_network 1 inputs 1 sequences 0 loss squared steps 0 1 0 1 "
                                 "regression 0 1e-300 parameters 0 ";
    write_text("network", formatted(test, "%schecksum %lu\n", tokens,
                                    crc32_z(0, (const Bytef *)tokens, strlen(tokens))));
    load(test, "network");
    plssvm_dataset *rows;
    assert_ok(plssvm_dataset_from_dense(test->context, 2, 1, (double[]){2, 1e9}, NULL, &rows));
    double predictions[2];
    assert_fails(
        plssvm_nn_predict(test->context, test->network, rows, NULL, predictions, NULL, NULL),
        PLSSVM_ERROR_NUMERICAL, "the prediction for row 1 overflows");
    plssvm_dataset_free(rows);
}
