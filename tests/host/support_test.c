/* What a model tells of its training: its rows, their coefficients, its sigmoids and its width. */
#include "harness.h"

#include <math.h>

/* The linear kernel's rows are orthogonal, and the last column is empty. Row 1 has the weight 0. */
static plssvm_model *train_on_units(fixture *test, plssvm_train_options options) {
    const double rows[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    plssvm_dataset *dataset;
    plssvm_model *model;
    options.sorted_classes = 1;
    assert_ok(plssvm_dataset_from_dense(test->context, 3, 4, rows, (double[]){7, 7, 5}, &dataset));
    assert_ok(plssvm_dataset_set_weights(test->context, dataset, (double[]){1, 0, 1}));
    assert_ok(plssvm_train(test->context, dataset, &options, &model));
    plssvm_dataset_free(dataset);
    return model;
}

static plssvm_model *reloaded(fixture *test, const plssvm_model *model, const char *const *labels) {
    char *bytes;
    size_t size;
    plssvm_model *loaded;
    assert_ok(plssvm_model_to_bytes_as(test->context, model, labels, &bytes, &size));
    assert_ok(plssvm_model_from_bytes(test->context, bytes, size, &loaded));
    plssvm_bytes_free(bytes);
    return loaded;
}

/* For two rows with k(x, x) = 1 and C = 1, the coefficients are 1 / (2 - k(x, y)) and its negative.
 */
TEST(the_support_lists_the_rows_by_class_with_their_coefficients) {
    plssvm_train_options options = plssvm_train_defaults();
    options.gamma = 1;
    for (int linear = 0; linear < 2; linear++) {
        options.kernel = linear ? PLSSVM_KERNEL_LINEAR : PLSSVM_KERNEL_RBF;
        plssvm_model *model = train_on_units(test, options);
        const int64_t *rows;
        const double *coefficients;
        assert_int_equal(plssvm_model_view_support(model, &rows, &coefficients), 2);
        assert_memory_equal(rows, ((int64_t[]){2, 0}), 2 * sizeof *rows);
        assert_near(coefficients[0], 1 / (2 - (linear ? 0 : exp(-2))), 1e-9);
        assert_near(coefficients[1], -coefficients[0], 1e-9);
        assert_int_equal(plssvm_model_report(model)->score_iterations[0], 1);
        plssvm_model_free(model);
    }
}

TEST(weights_that_are_solved_for_directly_leave_the_rows_without_coefficients) {
    plssvm_train_options options = plssvm_train_defaults();
    options.task = PLSSVM_TASK_REGRESSION;
    options.kernel = PLSSVM_KERNEL_LINEAR;
    const double values[] = {1, 2, 4};
    plssvm_dataset *dataset;
    plssvm_model *model;
    assert_ok(plssvm_dataset_from_dense(test->context, 3, 1, values, values, &dataset));
    assert_ok(plssvm_train(test->context, dataset, &options, &model));
    const int64_t *rows;
    const double *coefficients;
    assert_int_equal(plssvm_model_view_support(model, &rows, &coefficients), 3);
    assert_memory_equal(rows, ((int64_t[]){0, 1, 2}), 3 * sizeof *rows);
    assert_null(coefficients);
    plssvm_model_free(model);
    plssvm_dataset_free(dataset);
}

TEST(a_linear_models_bytes_keep_its_width_and_new_labels_but_no_support) {
    plssvm_train_options options = plssvm_train_defaults();
    options.kernel = PLSSVM_KERNEL_LINEAR;
    plssvm_model *model = train_on_units(test, options);
    plssvm_model *loaded = reloaded(test, model, (const char *[]){"five", "seven"});
    const int64_t *rows;
    const double *coefficients;
    assert_int_equal(plssvm_model_features(loaded), 4);
    assert_string_equal(plssvm_model_describe(loaded)->names[1], "seven");
    assert_int_equal(plssvm_model_view_support(loaded, &rows, &coefficients), -1);
    assert_null(rows);
    assert_null(coefficients);

    char *bytes;
    size_t size;
    assert_fails(
        plssvm_model_to_bytes_as(test->context, model, (const char *[]){"a", "a"}, &bytes, &size),
        PLSSVM_ERROR_DATA, "comes twice");
    assert_null(bytes);
    plssvm_model_free(loaded);
    plssvm_model_free(model);
}

TEST(the_sigmoids_are_those_of_the_file) {
    static const char *const lines[] = {"", "probA -2\nprobB 0.25\n"};
    for (int i = 0; i < LENGTH(lines); i++) {
        write_text("model",
                   formatted(test,
                             "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\n"
                             "label 1 2\n%snr_sv 1 0\nSV\n1 3:1\n",
                             lines[i]));
        plssvm_model *model;
        assert_ok(plssvm_model_load(test->context, "model", &model));
        const double *slopes;
        const double *offsets;
        plssvm_model_view_sigmoids(model, &slopes, &offsets);
        assert_true(i == 0 ? !slopes && !offsets : slopes[0] == -2 && offsets[0] == 0.25);
        assert_int_equal(plssvm_model_features(model), 3);
        plssvm_model_free(model);
    }
}
