/* Training with the kernels other than linear, polynomial and RBF. */
#include "backend/training.h"

#include <math.h>
#include <string.h>

TEST(the_tolerance_holds_for_laplacian_and_chi_squared_kernels_dense_or_sparse) {
    rule_out_cholesky(test);
    for (int variant = 0; variant < 4; variant++) {
        const plssvm_kernel kernel =
            variant & 2 ? PLSSVM_KERNEL_CHI_SQUARED : PLSSVM_KERNEL_LAPLACIAN;
        const bool sparse = variant & 1;
        const table table =
            fit_for(kernel, make_table(test, LARGE, sparse ? 100 : 4, 2, sparse ? 0.02 : 1));
        const plssvm_train_options options = options_for(&table, kernel, 0.3, 2);
        const plssvm_train_report report = assert_tolerance_holds(test, &table, &options);
        assert_string_equal(report.strategy, "conjugate gradients");
        assert_string_equal(report.layout, sparse ? "sparse" : "dense");
        assert_int_equal(report.precision, PLSSVM_PRECISION_FLOAT);
    }
}

TEST(the_tolerance_holds_for_matern_kernels_with_repeated_and_nearly_repeated_rows) {
    rule_out_cholesky(test);
    for (plssvm_kernel kernel = PLSSVM_KERNEL_EXPONENTIAL; kernel <= PLSSVM_KERNEL_MATERN52;
         kernel++)
        for (int variant = 0; variant < 4; variant++) {
            const bool sparse = variant & 1;
            const table table =
                with_near_copies(make_table(test, LARGE, sparse ? 300 : 4, 0, sparse ? 0.02 : 1));
            plssvm_train_options options = options_for(&table, kernel, 0.7, 30);
            options.tolerance = variant & 2 ? 1e-10 : 1e-3;
            const plssvm_train_report report = assert_tolerance_holds(test, &table, &options);
            assert_string_equal(report.layout, sparse ? "sparse" : "dense");
        }
}

/* Each new row is a training row with one more feature, of 1e200, 1, 1e-1, ... or 0. */
TEST(a_feature_that_the_model_lacks_counts_in_a_matern_distance_however_small) {
    for (plssvm_kernel kernel = PLSSVM_KERNEL_EXPONENTIAL; kernel <= PLSSVM_KERNEL_MATERN52;
         kernel++)
        for (int variant = 0; variant < 8; variant++) {
            const bool in_double = variant & 2;
            const int64_t width = variant & 1 ? 200 : 9;
            const table training = make_table(test, 60, width, 0, variant & 1 ? 0.02 : 1);
            table other = training;
            other.values = NEW(double, other.rows *width);
            for (int64_t row = 0; row < other.rows; row++) {
                training.values[row * width] = 0;
                memcpy(other.values + row * width, training.values + row * width,
                       (size_t)width * sizeof(double));
                other.values[row * width] = row % 12 < 11 ? pow(10, -(double)(row % 12)) : 0;
            }
            const plssvm_train_options options = options_for(&training, kernel, 0.5, 3);
            plssvm_model *model;
            assert_ok(try_training(test, &training, &options, &model));
            other.values[0] = variant & 4 ? 1e100 : 1;
            const double *expected = model_scores(test, &training, &options, model, &other);
            other.values[0] *= other.values[0]; /* whose square overflows */
            plssvm_dataset *dataset = dataset_of(test, &other);
            plssvm_predict_options predicting = plssvm_predict_defaults();
            predicting.precision = in_double     ? PLSSVM_PRECISION_DOUBLE
                                   : variant & 4 ? PLSSVM_PRECISION_AUTO
                                                 : PLSSVM_PRECISION_FLOAT;
            double *scores = NEW(double, other.rows);
            assert_ok(plssvm_decision_values(test->context, model, dataset, &predicting, scores));
            for (int64_t row = 0; row < other.rows; row++)
                assert_near(scores[row], expected[row], in_double ? 1e-12 : 1e-5);
            plssvm_dataset_free(dataset);
            plssvm_model_free(model);
        }
}

TEST(a_laplacian_kernel_is_not_upset_by_far_apart_clusters) {
    const table table = make_table(test, SMALL, 40, 2, 0.05);
    for (int64_t row = 0; row < table.rows; row++)
        table.values[row * table.columns] += row % 3 ? 1e13 : 0;
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_LAPLACIAN, 0.5, 50);
    options.tolerance = 1e-8;
    assert_tolerance_holds(test, &table, &options);
}

TEST(the_chi_squared_kernel_refuses_a_negative_feature_in_training_and_prediction) {
    const table table = {2, 2, 2, (double[]){1, 0, 2, 3}, (double[]){1, 2}, NULL};
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_CHI_SQUARED, 1, 1);
    plssvm_model *model;
    assert_ok(try_training(test, &table, &options, &model));
    table.values[3] = -3;
    assert_refused(test, &table, &options, PLSSVM_ERROR_DATA, "row 1: column 1 is negative");
    plssvm_dataset *dataset = dataset_of(test, &table);
    assert_fails(plssvm_predict(test->context, model, dataset, NULL, (double[2]){0}),
                 PLSSVM_ERROR_DATA, "row 1: column 1 is negative");
    plssvm_dataset_free(dataset);
    plssvm_model_free(model);
}

static void assert_precomputed_matches(fixture *test, const table *training,
                                       plssvm_train_options options) {
    const table other = make_table(test, 20, training->columns, training->classes, 1);
    const double *expected = exact_scores(test, training, &options, &other);
    const table given = kernel_table(test, &options, training, training);
    const table asked = kernel_table(test, &options, &other, training);
    for (int64_t i = 0; i < given.rows; i++) /* which the mean with the transpose takes away */
        for (int64_t j = 0; j < given.rows; j++)
            given.values[i * given.rows + j] += 1e-4 * sin((double)(i - j));
    options.kernel = PLSSVM_KERNEL_PRECOMPUTED;
    options.tolerance = 1e-9;
    plssvm_model *model;
    assert_ok(try_training(test, &given, &options, &model));
    assert_contains(test->warnings, "differs from its transpose by up to 0.0002");
    const int64_t count = other.rows * plssvm_model_describe(model)->scores;
    double *scores = NEW(double, count);
    plssvm_dataset *dataset = dataset_of(test, &asked);
    assert_ok(plssvm_decision_values(test->context, model, dataset, NULL, scores));
    for (int64_t i = 0; i < count; i++)
        assert_near(scores[i], expected[i], 1e-6);
    plssvm_dataset_free(dataset);
    plssvm_model_free(model);
}

TEST(a_precomputed_kernel_gives_the_scores_of_the_kernel_that_it_was_computed_with) {
    rule_out_cholesky(test);
    table small = make_table(test, SMALL, 4, 3, 1);
    small.weights = NEW(double, SMALL);
    for (int64_t row = 0; row < SMALL; row++)
        small.weights[row] = row % 7 != 5;
    assert_precomputed_matches(test, &small, options_for(&small, PLSSVM_KERNEL_SIGMOID, 0.5, 2));
    const table large = make_table(test, LARGE, 3, 2, 1);
    assert_precomputed_matches(test, &large, options_for(&large, PLSSVM_KERNEL_POLYNOMIAL, 3, 1));
}

TEST(a_precomputed_kernel_that_is_not_symmetric_or_not_whole_is_refused) {
    table table = {2, 2, 2, (double[]){1, 0.5, 0.25, 1}, (double[]){1, 2}, NULL};
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_PRECOMPUTED, 0, 1);
    assert_refused(test, &table, &options, PLSSVM_ERROR_DATA,
                   "row 0 has 0.5 in column 1, but row 1 has 0.25");
    table.values[2] = 0.5;
    plssvm_model *model;
    assert_ok(try_training(test, &table, &options, &model));
    table.columns = 1;
    assert_refused(test, &table, &options, PLSSVM_ERROR_DATA, "row 1: a precomputed kernel's row");
    plssvm_dataset *dataset = dataset_of(test, &table);
    assert_fails(plssvm_predict(test->context, model, dataset, NULL, (double[2]){0}),
                 PLSSVM_ERROR_DATA, "lacks the kernel values for training row 1");
    plssvm_dataset_free(dataset);
    plssvm_model_free(model);
}

TEST(one_warning_names_the_remedy_for_data_that_would_make_a_useless_model) {
    static const struct {
        plssvm_kernel kernel;
        double gamma, stretch;
        const char *words;
    } cases[] = {
        {PLSSVM_KERNEL_RBF, 0.25, 1, NULL},
        {PLSSVM_KERNEL_RBF, 0.25, 5000, "column 1 spans"},
        {PLSSVM_KERNEL_LINEAR, 0, 5000, NULL},
        {PLSSVM_KERNEL_RBF, 100, 1, "most rows resemble no other"},
        {PLSSVM_KERNEL_LAPLACIAN, 100, 1, "lower gamma"},
        {PLSSVM_KERNEL_SIGMOID, 0.25, 1, NULL},
        {PLSSVM_KERNEL_SIGMOID, 1e5, 1, "saturated"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        const table table = make_table(test, SMALL, 4, 2, 1);
        for (int64_t row = 0; row < SMALL; row++)
            table.values[row * 4 + 1] *= cases[i].stretch;
        const plssvm_train_options options =
            options_for(&table, cases[i].kernel, cases[i].gamma, 0.3);
        plssvm_model *model;
        test->warnings[0] = '\0';
        assert_ok(try_training(test, &table, &options, &model));
        plssvm_model_free(model);
        if (!cases[i].words) {
            assert_string_equal(test->warnings, "");
            continue;
        }
        assert_contains(test->warnings, cases[i].words);
        assert_contains(test->warnings, "--scale");
        assert_string_equal(strchr(test->warnings, '\n'), "\n");
    }
}
