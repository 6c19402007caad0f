/* Cross-validation and probabilities. */
#include "data/model.h"
#include "oracle.h"
#include "selection/folds.h"
#include "selection/groups.h"
#include "selection/sigmoid_fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double *validate(fixture *test, const table *table, const plssvm_train_options *options,
                        int64_t folds) {
    plssvm_dataset *dataset = dataset_of(test, table);
    double *predictions = NEW(double, table->rows);
    assert_ok(plssvm_cross_validate(test->context, dataset, options, folds, predictions));
    plssvm_dataset_free(dataset);
    return predictions;
}

static plssvm_train_options regression(void) {
    plssvm_train_options options = plssvm_train_defaults();
    options.task = PLSSVM_TASK_REGRESSION;
    options.gamma = 0.5;
    options.cost = 10;
    return options;
}

TEST(more_folds_than_rows_leave_one_out_as_dense_solves_do) {
    table table = make_table(test, 25, 3, 0, 1);
    const plssvm_train_options options = regression();
    const double *predictions = validate(test, &table, &options, 26);
    assert_contains(test->warnings, "more folds than the 25 rows");
    table.weights = NEW(double, table.rows);
    for (int64_t out = 0; out < table.rows; out++) {
        for (int64_t row = 0; row < table.rows; row++)
            table.weights[row] = row != out;
        assert_near(predictions[out], exact_scores(test, &table, &options, &table)[out], 1e-9);
    }
}

TEST(folds_follow_the_seed_and_not_the_rows_of_weight_zero) {
    table table = make_table(test, 40, 3, 0, 1);
    plssvm_train_options options = regression();
    table.rows = 30;
    const double *first = validate(test, &table, &options, 3);
    table.rows = 40;
    table.weights = NEW(double, 40);
    for (int64_t row = 0; row < 30; row++)
        table.weights[row] = 1;
    const double *padded = validate(test, &table, &options, 3);
    options.seed = 1;
    const double *reseeded = validate(test, &table, &options, 3);
    for (int64_t row = 0; row < 30; row++) {
        assert_near(padded[row], first[row], 1e-12);
        assert_true(fabs(reseeded[row] - first[row]) > 1e-9);
    }
}

static plssvm_status count_classes(void *shared, fold *fold) {
    int *visits = shared;
    int counts[3] = {0};
    for (int64_t i = 0; i < fold->held_out->rows.rows; i++) {
        counts[(int)fold->held_out->labels[i]]++;
        visits[fold->rows[i]]++;
    }
    assert_int_equal(counts[1], 18);
    assert_int_equal(counts[2], 2);
    assert_int_equal(fold->model->info.vectors, 80);
    return PLSSVM_OK;
}

TEST(each_fold_gets_its_share_of_each_class) {
    const table table = make_table(test, 100, 3, 2, 1);
    for (int64_t row = 0; row < table.rows; row++)
        table.labels[row] = row % 10 ? 1 : 2;
    plssvm_dataset *dataset = dataset_of(test, &table);
    train_params params;
    int visits[100] = {0};
    assert_ok(params_create(test->context, dataset, NULL, &params));
    assert_ok(find_groups(&params));
    assert_ok(for_each_fold(&params, 5, false, count_classes, visits));
    for (int row = 0; row < 100; row++)
        assert_int_equal(visits[row], 1);
    params_free(&params);
    plssvm_dataset_free(dataset);
}

TEST(a_fold_that_misses_only_a_tight_tolerance_only_warns) {
    const table table = make_table(test, 30, 3, 0, 1);
    for (plssvm_kernel kernel = PLSSVM_KERNEL_LINEAR; kernel <= PLSSVM_KERNEL_RBF; kernel++) {
        plssvm_train_options options = regression();
        options.kernel = kernel;
        const double *expected = validate(test, &table, &options, 3);
        options.tolerance = 1e-30;
        test->warnings[0] = '\0';
        assert_near(validate(test, &table, &options, 3)[0], expected[0], 1e-9);
        assert_contains(test->warnings, "a fold stopped at a residual of");
    }
}

/* With two values of the score, the best sigmoid passes through the mean target at each. */
TEST(a_sigmoid_passes_through_the_weighted_share_of_positives) {
    for (int power = -8; power <= 8; power += 8) {
        const double size = pow(10, power);
        const scored_row rows[] = {{size, 3 * size, true},
                                   {size, size, false},
                                   {-size, size, true},
                                   {-size, 3 * size, false}};
        const sigmoid fitted = sigmoid_fit(&test->context->monitor, rows, 4);
        const double of_a_class = fmax(4 * size, 2); /* its weight, or else its rows */
        const double target = (of_a_class + 1) / (of_a_class + 2);
        const double expected = (3 * target + (1 - target)) / 4;
        assert_near(1 / (1 + exp(fitted.slope * size + fitted.offset)), expected, 1e-7);
        assert_near(fitted.offset, 0, 1e-7);
    }
}

/* The same shares of positives, 2/3 and 1/7, are noise in 13 rows and certain in 13 million. */
TEST(a_sigmoid_has_an_offset_only_if_the_rows_are_enough_to_show_it) {
    for (int many = 0; many < 2; many++) {
        const double copies = many ? 1e6 : 1;
        const scored_row rows[] = {{1, 4.0 * copies, true},
                                   {1, 2.0 * copies, false},
                                   {-1, copies, true},
                                   {-1, 6.0 * copies, false}};
        const sigmoid fitted = sigmoid_fit(&test->context->monitor, rows, 4);
        /* Without an offset, it is the share of rows on their own side, by Platt's targets. */
        const double own_side = (4 * 6.0 / 7 + 2 * 0.1 + 1.0 / 7 + 6 * 0.9) / 13;
        assert_near(1 / (1 + exp(fitted.slope + fitted.offset)), copies == 1 ? own_side : 2.0 / 3,
                    1e-5);
        assert_near(1 / (1 + exp(fitted.offset - fitted.slope)),
                    copies == 1 ? 1 - own_side : 1.0 / 7, 1e-5);
    }
}

static plssvm_model *train_with_probabilities(fixture *test, const table *table,
                                              plssvm_train_options options) {
    plssvm_dataset *dataset = dataset_of(test, table);
    plssvm_model *model;
    options.probabilities = 1;
    assert_ok(plssvm_train(test->context, dataset, &options, &model));
    plssvm_dataset_free(dataset);
    return model;
}

static double *probabilities_of(fixture *test, const plssvm_model *model, const table *table) {
    plssvm_dataset *dataset = dataset_of(test, table);
    double *probabilities = NEW(double, table->rows * model->info.classes);
    assert_ok(plssvm_predict_all(test->context, model, dataset, NULL, NULL, NULL, probabilities));
    plssvm_dataset_free(dataset);
    return probabilities;
}

/* The model fits its own rows perfectly, but the labels are noise: only the classes' shares count.
 */
TEST(probabilities_come_from_held_out_scores_and_follow_the_weights) {
    for (int variant = 0; variant < 4; variant++) {
        table table = make_table(test, 600, 8, 0, 1);
        table.classes = 3;
        table.weights = NEW(double, table.rows);
        for (int64_t row = 0; row < table.rows; row++) {
            table.labels[row] = (double)(row % 3 + 1);
            table.weights[row] = variant & 1 && row % 3 == 2 ? 4 : 1;
        }
        plssvm_train_options options = plssvm_train_defaults();
        options.gamma = 1;
        options.cost = 100;
        options.multiclass = variant & 2 ? PLSSVM_SCHEME_ONE_VS_ALL : PLSSVM_SCHEME_ONE_VS_ONE;
        plssvm_model *model = train_with_probabilities(test, &table, options);
        const double *probabilities = probabilities_of(test, model, &table);
        double of_last = 0;
        for (int64_t row = 0; row < table.rows; row++) {
            const double *own = probabilities + 3 * row;
            assert_near(own[0] + own[1] + own[2], 1, 1e-12);
            of_last += row % 3 == 2 ? own[2] / 200 : 0;
        }
        assert_near(of_last, variant & 1 ? 4.0 / 6 : 1.0 / 3, 0.12);
        plssvm_model_free(model);
    }
}

/* The scores are a thousandth of the bias, which one row more or less of a class would move. */
TEST(probabilities_survive_a_tiny_cost_and_classes_that_do_not_divide_evenly) {
    const table table = make_table(test, 103, 1, 2, 1);
    for (int64_t row = 0; row < table.rows; row++)
        table.values[row] = table.labels[row] + 0.2 * noise();
    plssvm_train_options options = plssvm_train_defaults();
    options.cost = 1e-6;
    plssvm_model *model = train_with_probabilities(test, &table, options);
    const double *probabilities = probabilities_of(test, model, &table);
    for (int64_t row = 0; row < table.rows; row++)
        assert_true(probabilities[2 * row + row % 2] > 0.9);
    plssvm_model_free(model);
}

TEST(each_of_hundreds_of_classes_gets_its_probability_even_with_one_row) {
    enum { CLASSES = 200 };
    const table table = make_table(test, 4 * CLASSES - 3, 2, CLASSES, 1);
    for (int64_t row = 0; row < table.rows; row++) {
        const int64_t own = row ? 1 + row % (CLASSES - 1) : 0;
        const int64_t line = own / 15;
        table.labels[row] = (double)own;
        table.values[2 * row] = (double)(own % 15) + 0.05 * noise();
        table.values[2 * row + 1] = (double)line + 0.05 * noise();
    }
    plssvm_model *model = train_with_probabilities(test, &table, plssvm_train_defaults());
    const double *probabilities = probabilities_of(test, model, &table);
    for (int64_t row = 0; row < table.rows; row++) {
        const double *own = probabilities + row * CLASSES;
        for (int64_t other = 0; row > 0 && other < CLASSES; other++)
            assert_true(own[other] > 0 &&
                        own[other] <= own[model_class_of(&model->info, table.labels[row])]);
    }
    plssvm_model_free(model);
}

TEST(a_regression_estimates_the_scale_of_its_errors) {
    const table table = make_table(test, 1000, 1, 0, 1);
    for (int64_t row = 0; row < table.rows; row++)
        table.labels[row] = 3 * table.values[row] + 0.4 * noise(); /* whose mean size is 0.2 */
    plssvm_train_options options = regression();
    options.kernel = PLSSVM_KERNEL_LINEAR;
    plssvm_model *model = train_with_probabilities(test, &table, options);
    assert_true(model->info.probabilities);
    assert_near(model->info.error_scale, 0.2, 0.01);
    plssvm_model_free(model);
}
