/* Layers for words, images and sequences, on the cases of fixtures/pytorch_layers.py. */
#include "networks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct layer_case {
    char *cursor; /* in the file */
    const char *layers;
    plssvm_nn_data data;
    int64_t outputs; /* of all the examples */
    int64_t parameters;
} layer_case;

static plssvm_nn_data make_inputs(fixture *test, bool words) {
    static const int64_t lengths[EXAMPLES] = {7, 1, 4, 6, 2};
    const plssvm_nn_info *info = plssvm_nn_describe(test->network);
    const int64_t width = (info->takes_sequences ? lengths[0] : 1) * info->inputs;
    double *inputs = wave(test, EXAMPLES * width, 1, 2);
    plssvm_nn_data data = plssvm_nn_data_of(EXAMPLES, inputs);
    data.steps = width / info->inputs;
    data.lengths = info->takes_sequences ? lengths : NULL;
    for (int64_t i = 0; i < EXAMPLES * width; i++)
        inputs[i] = i % width >= lengths[i / width] * info->inputs ? NAN
                    : words                                        ? floor(2.5 + 2.5 * inputs[i])
                                                                   : inputs[i];
    return data;
}

/* Builds the next line's network and examples. Start from {0}. */
static bool next_case(fixture *test, layer_case *next) {
    const bool first = !next->cursor;
    if (first)
        next->cursor = read_text(test, SOURCE_FOLDER "/tests/fixtures/pytorch_layers.expected");
    next->cursor = strchr(next->cursor, '\n') + 1;
    if (!*next->cursor) {
        assert_false(first);
        return false;
    }
    const char *kind = strsep(&next->cursor, " ");
    const bool words = strcmp(kind, "words") == 0;
    const bool images = strcmp(kind, "image") == 0 || strcmp(kind, "film") == 0;
    plssvm_nn_options options = plssvm_nn_defaults();
    options.sequences = strcmp(kind, "table") != 0 && strcmp(kind, "image") != 0;
    options.inputs = images ? 5 * 4 * 2 : words ? 1 : options.sequences ? 2 : 3;
    options.height = images ? 5 : 0;
    options.width = images ? 4 : 0;
    next->layers = strsep(&next->cursor, " ");
    plssvm_nn_free(test->network);
    assert_ok(plssvm_nn_create(test->context, &options, &test->network));
    assert_ok(plssvm_nn_add_text(test->context, test->network, next->layers));
    set_wave_parameters(test, 0.8);
    const plssvm_nn_info *info = plssvm_nn_describe(test->network);
    next->data = make_inputs(test, words);
    next->outputs = output_rows(test, &next->data) * info->outputs;
    next->data.targets = wave(test, next->outputs, 1, 3);
    next->parameters = info->parameters;
    return true;
}

/* The outputs, the loss and the gradient. */
static double *results_of(fixture *test, const layer_case *job, plssvm_precision precision) {
    const plssvm_nn_pass_options options = pass_in(precision);
    double *values = NEW(double, job->outputs + 1 + job->parameters);
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    assert_ok(plssvm_nn_outputs(test->context, test->network, &job->data, &options, values));
    assert_ok(plssvm_nn_gradient(test->context, test->network, &job->data, &options, scores,
                                 values + job->outputs + 1));
    values[job->outputs] = scores[PLSSVM_NN_TRAINING].sum;
    return values;
}

static void assert_close(const layer_case *job, int64_t place, double value, double expected,
                         double share) {
    if (!(fabs(value - expected) <= share * (1 + fabs(expected))))
        fail_msg("%s: number %d is %.15g, and not %.15g", job->layers, (int)place, value, expected);
}

TEST(on_the_device_each_layer_has_the_outputs_and_gradient_of_pytorch) {
    for (layer_case job = {0}; next_case(test, &job);) {
        const double *in_double = results_of(test, &job, PLSSVM_PRECISION_DOUBLE);
        const double *in_float = results_of(test, &job, PLSSVM_PRECISION_FLOAT);
        for (int64_t i = 0; i < job.outputs + 1 + job.parameters; i++) {
            const double expected = strtod(job.cursor, &job.cursor);
            assert_close(&job, i, in_double[i], expected, 1e-11);
            assert_close(&job, i, in_float[i], expected, 3e-4);
        }
        assert_int_equal(*job.cursor, '\n');
    }
}

static double loss_at(fixture *test, const layer_case *job, const double *direction, double step) {
    const plssvm_nn_pass_options options = pass_in(PLSSVM_PRECISION_DOUBLE);
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    set_wave_parameters(test, 0.8);
    for (int64_t i = 0; i < job->parameters; i++)
        plssvm_nn_parameters(test->network)[i] += step * direction[i];
    assert_ok(plssvm_nn_loss(test->context, test->network, &job->data, &options, scores));
    return scores[PLSSVM_NN_TRAINING].sum;
}

/* Each direction moves all the parameters. */
TEST(each_layer_for_words_images_and_sequences_passes_a_finite_difference_check) {
    const double step = 1e-6;
    for (layer_case job = {0}; next_case(test, &job);) {
        const double *gradient = results_of(test, &job, PLSSVM_PRECISION_DOUBLE) + job.outputs + 1;
        for (int phase = 4; phase < 7; phase++) {
            const double *direction = wave(test, job.parameters, 1, phase * phase);
            double slope = 0;
            for (int64_t i = 0; i < job.parameters; i++)
                slope += gradient[i] * direction[i];
            const double change =
                loss_at(test, &job, direction, step) - loss_at(test, &job, direction, -step);
            assert_close(&job, phase, slope, change / (2 * step), 1e-6);
        }
    }
}

/* Freezing changes which values need a gradient, above all in branches. */
TEST(freezing_a_layer_changes_the_gradient_of_no_other) {
    for (layer_case job = {0}; next_case(test, &job);) {
        if (!strstr(job.layers, "split") && !strstr(job.layers, "bidirectional"))
            continue;
        const double *whole = results_of(test, &job, PLSSVM_PRECISION_DOUBLE) + job.outputs + 1;
        const plssvm_nn_layer_info *layer;
        for (int64_t index = 0; (layer = plssvm_nn_describe_layer(test->network, index)); index++) {
            if (layer->parameters == 0)
                continue;
            assert_ok(plssvm_nn_freeze(test->context, test->network, index, true));
            const double *rest = results_of(test, &job, PLSSVM_PRECISION_DOUBLE) + job.outputs + 1;
            for (int64_t i = 0; i < job.parameters; i++)
                assert_close(&job, i, rest[i],
                             i < layer->first_parameter + layer->parameters ? 0 : whole[i], 0);
        }
    }
}

TEST(every_layer_is_the_same_once_it_is_saved_and_loaded) {
    for (layer_case job = {0}; next_case(test, &job);) {
        const double *before = results_of(test, &job, PLSSVM_PRECISION_FLOAT);
        char *bytes;
        size_t size;
        assert_ok(plssvm_nn_to_bytes(test->context, test->network, &bytes, &size));
        plssvm_nn_free(test->network);
        assert_ok(plssvm_nn_from_bytes(test->context, bytes, size, &test->network));
        plssvm_bytes_free(bytes);
        assert_memory_equal(results_of(test, &job, PLSSVM_PRECISION_FLOAT), before,
                            (job.outputs + 1 + job.parameters) * sizeof(double));
    }
}

/* PyTorch too gives it to the first. An image's plain background is full of such ties. */
TEST(the_gradient_of_a_tied_maximum_goes_to_one_input) {
    make_network(test, 1, true, PLSSVM_NN_LOSS_SQUARED, "bias,max");
    plssvm_nn_data data = plssvm_nn_data_of(1, (double[]){3, 3, 3});
    data.steps = 3;
    data.targets = (double[]){0};
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    double gradient;
    assert_ok(plssvm_nn_gradient(test->context, test->network, &data, NULL, scores, &gradient));
    assert_true(gradient == 2 * 3);
}
