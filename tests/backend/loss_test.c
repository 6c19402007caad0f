/* The squared hinge, the epsilon-insensitive loss and Huber's. */
#include "backend/training.h"
#include "loss_oracle.h"

#include <math.h>

enum { FEW = 36 };

static plssvm_train_options with_loss(plssvm_train_options options, plssvm_loss loss) {
    options.loss = loss;
    options.epsilon = 0.2;
    options.huber_threshold = 0.1;
    return options;
}

static table table_for(fixture *test, plssvm_loss loss, int64_t rows, int64_t columns) {
    return make_table(test, rows, columns, loss == PLSSVM_LOSS_SQUARED_HINGE ? 3 : 0, 1);
}

/* Returns the scores, and frees the model. */
static double *scores_of(fixture *test, plssvm_model *model, const table *rows) {
    double *scores = NEW(double, rows->rows *plssvm_model_describe(model)->scores);
    plssvm_dataset *dataset = dataset_of(test, rows);
    plssvm_predict_options exactly = plssvm_predict_defaults();
    exactly.precision = PLSSVM_PRECISION_DOUBLE;
    assert_ok(plssvm_decision_values(test->context, model, dataset, &exactly, scores));
    plssvm_dataset_free(dataset);
    plssvm_model_free(model);
    return scores;
}

static void assert_matches_dual_solve(fixture *test, table training, plssvm_train_options options,
                                      bool precomputed) {
    table other = fit_for(options.kernel, make_table(test, 8, training.columns, 0, 1));
    int64_t kept;
    const double *expected = dual_scores(test, &training, &options, &other, &kept);
    if (precomputed) {
        other = kernel_table(test, &options, &other, &training);
        training = kernel_table(test, &options, &training, &training);
        options.kernel = PLSSVM_KERNEL_PRECOMPUTED;
    }
    options.tolerance = 1e-9;
    plssvm_model *model;
    assert_ok(try_training(test, &training, &options, &model));
    assert_int_equal(plssvm_model_report(model)->rows_kept, kept);
    if (options.kernel != PLSSVM_KERNEL_LINEAR)
        assert_int_equal(plssvm_model_describe(model)->vectors, kept);
    const int64_t count = other.rows * plssvm_model_describe(model)->scores;
    const double *scores = scores_of(test, model, &other);
    for (int64_t i = 0; i < count; i++)
        assert_near(scores[i], expected[i], 1e-6);
}

static plssvm_train_report assert_optimal(fixture *test, const table *table,
                                          plssvm_train_options options) {
    plssvm_model *model;
    assert_ok(try_training(test, table, &options, &model));
    const plssvm_train_report report = *plssvm_model_report(model);
    const double residual = optimality_residual(test, table, &options, model);
    plssvm_model_free(model);
    assert_near(residual, 0, options.tolerance);
    assert_near(report.residual, residual, 0.01 * options.tolerance);
    return report;
}

TEST(each_loss_gives_the_solution_of_the_dual_problem_with_every_definite_kernel) {
    int turn = 0;
    for (plssvm_kernel kernel = 0; plssvm_kernel_name(kernel); kernel++) {
        if (kernel == PLSSVM_KERNEL_SIGMOID)
            continue;
        const bool precomputed = kernel == PLSSVM_KERNEL_PRECOMPUTED;
        const plssvm_kernel formula = precomputed ? PLSSVM_KERNEL_RBF : kernel;
        const bool tries_all = precomputed || kernel == PLSSVM_KERNEL_LINEAR;
        for (int i = 0; i < (tries_all ? 3 : 1); i++) {
            const plssvm_loss loss = PLSSVM_LOSS_SQUARED_HINGE + turn++ % 3;
            const table table = with_weights(test, fit_for(kernel, table_for(test, loss, FEW, 3)));
            assert_matches_dual_solve(
                test, table, with_loss(options_for(&table, formula, 0.5, 1), loss), precomputed);
        }
    }
}

TEST(one_against_all_keeps_the_rows_that_any_class_needs) {
    const table table = make_table(test, FEW, 2, 4, 1);
    plssvm_train_options options =
        with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 1, 2), PLSSVM_LOSS_SQUARED_HINGE);
    options.multiclass = PLSSVM_SCHEME_ONE_VS_ALL;
    assert_matches_dual_solve(test, table, options, false);
}

TEST(each_loss_meets_its_tolerance_at_all_rows_though_it_solves_on_few) {
    for (plssvm_loss loss = PLSSVM_LOSS_SQUARED_HINGE; plssvm_loss_name(loss); loss++) {
        const table table = with_weights(test, table_for(test, loss, LARGE, 3));
        plssvm_train_options options =
            with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 1, 10), loss);
        const plssvm_train_report report = assert_optimal(test, &table, options);
        assert_string_equal(report.strategy, "newton");
        assert_true(report.newton_steps > 1);
        assert_int_equal(report.rows_kept < LARGE - 1, loss != PLSSVM_LOSS_HUBER);
    }
}

TEST(a_tolerance_beyond_float_is_reached_by_refinement_and_one_beyond_double_fails) {
    const table table = table_for(test, PLSSVM_LOSS_EPSILON, 200, 3);
    plssvm_train_options options =
        with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 1, 10), PLSSVM_LOSS_EPSILON);
    options.epsilon = 0.02;
    options.tolerance = 1e-10;
    assert_true(assert_optimal(test, &table, options).refinements > 0);
    const struct table few = table_for(test, PLSSVM_LOSS_EPSILON, FEW, 3);
    options.tolerance = 1e-19;
    assert_refused(test, &few, &options, PLSSVM_ERROR_NUMERICAL, "the residual reached");
}

TEST(the_limit_of_the_iterations_leaves_a_model_and_its_true_residual) {
    const table table = table_for(test, PLSSVM_LOSS_EPSILON, LARGE, 3);
    plssvm_train_options options =
        with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 1, 10), PLSSVM_LOSS_EPSILON);
    options.max_iterations = 1;
    plssvm_model *model;
    assert_ok(try_training(test, &table, &options, &model));
    const plssvm_train_report *report = plssvm_model_report(model);
    assert_true(report->iterations == 1 && !report->converged);
    assert_near(report->residual, optimality_residual(test, &table, &options, model), 1e-9);
    assert_contains(test->warnings, "stopped at the limit");
    plssvm_model_free(model);
}

/* Only the rows at -1 and 1 touch the widest margin, so the score is x. Any line through other
 * rows' margins would leave as small a residual at this cost. */
TEST(a_huge_cost_gives_the_widest_margin) {
    table table = make_table(test, FEW, FEW, 2, 1);
    for (int64_t row = 0; row < FEW; row++) {
        table.labels[row] = (double)(1 + row % 2);
        for (int64_t column = 0; column < FEW; column++)
            table.values[row * FEW + column] = row > 1 && column == row ? 1 : 0;
        table.values[row * FEW] = (row % 2 ? -1 : 1) * (row > 1 ? 1.2 + 0.01 * (double)row : 1);
    }
    const plssvm_train_options options =
        with_loss(options_for(&table, PLSSVM_KERNEL_LINEAR, 0, 1e7), PLSSVM_LOSS_SQUARED_HINGE);
    plssvm_model *model;
    assert_ok(try_training(test, &table, &options, &model));
    assert_int_equal(plssvm_model_report(model)->rows_kept, 2);
    const double *scores = scores_of(test, model, &table);
    for (int64_t row = 0; row < FEW; row++)
        assert_near(scores[row], table.values[row * FEW], 1e-3);
}

TEST(a_class_of_two_rows_among_many_is_learnt) {
    table table = make_table(test, LARGE, 2, 2, 1);
    for (int64_t row = 0; row < LARGE; row++)
        table.labels[row] = row == 100 || row == 300 ? 2 : 1;
    assert_optimal(
        test, &table,
        with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 8, 100), PLSSVM_LOSS_SQUARED_HINGE));
}

TEST(targets_that_fit_in_the_tube_give_its_middle_and_no_vectors) {
    const table table = make_table(test, FEW, 2, 0, 1);
    for (int64_t row = 0; row < FEW; row++)
        table.labels[row] = row % 5 ? 0.3 : 0.7;
    const plssvm_train_options options =
        with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 1, 1), PLSSVM_LOSS_EPSILON);
    plssvm_model *model;
    assert_ok(try_training(test, &table, &options, &model));
    assert_int_equal(plssvm_model_describe(model)->vectors, 0);
    assert_contains(test->warnings, "always predicts");
    assert_near(scores_of(test, model, &table)[0], 0.5, 1e-15);
}

TEST(how_far_an_outlier_lies_does_not_change_a_huber_model) {
    const table table = make_table(test, FEW, 2, 0, 1);
    plssvm_train_options options =
        with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 1, 5), PLSSVM_LOSS_HUBER);
    options.tolerance = 1e-8;
    table.labels[3] = 50;
    const double *expected = dual_scores(test, &table, &options, &table, &(int64_t){0});
    table.labels[3] = 1e300;
    plssvm_model *model;
    assert_ok(try_training(test, &table, &options, &model));
    const double *scores = scores_of(test, model, &table);
    for (int64_t row = 0; row < FEW; row++)
        assert_near(scores[row], expected[row], 1e-6);
}

/* Every row but the median's is an outlier, and they pull it equally from both sides. */
TEST(a_threshold_far_below_the_gaps_between_targets_gives_their_median) {
    const table table = {3, 1, 0, (double[]){0, 1, 2}, .labels = (double[]){1000, 0, 3}};
    plssvm_train_options options =
        with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 1, 1), PLSSVM_LOSS_HUBER);
    options.huber_threshold = 0.01;
    plssvm_model *model;
    assert_ok(try_training(test, &table, &options, &model));
    assert_near(scores_of(test, model, &table)[2], 3, 1e-4);
}

/* The median magnitude of noise that is even in +-0.1 is 0.05, and a twentieth more for the
 * outliers. Such a threshold is 0.105. */
TEST(hubers_threshold_follows_the_noise_and_not_the_outliers) {
    const table table = make_table(test, 300, 1, 0, 1);
    for (int64_t row = 0; row < table.rows; row++)
        table.labels[row] = 10 * table.values[row] + 0.1 * noise() + (row % 20 ? 0 : 1e4);
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_LINEAR, 0, 100);
    options.loss = PLSSVM_LOSS_HUBER;
    plssvm_model *model;
    assert_ok(try_training(test, &table, &options, &model));
    assert_near(plssvm_model_report(model)->huber_threshold, 0.105, 0.02);
    const double *scores = scores_of(test, model, &table);
    for (int64_t row = 0; row < table.rows; row++)
        assert_near(scores[row], 10 * table.values[row], 0.04);
}

TEST(several_devices_share_a_loss) {
    static const int32_t zeros[3];
    test->options.devices = zeros;
    test->options.device_count = 3;
    test->options.threads = 1;
    restart_context(test);
    device_of(test)->costs.fewest_shared_rows = 100;
    const table table = make_table(test, LARGE, 3, 2, 1);
    assert_int_equal(assert_optimal(test, &table,
                                    with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 1, 1),
                                              PLSSVM_LOSS_SQUARED_HINGE))
                         .devices,
                     3);
}

TEST(a_loss_stays_within_the_memory_limit_or_names_what_it_needs) {
    const table table = make_table(test, LARGE, 3, 4, 1);
    const plssvm_train_options options =
        with_loss(options_for(&table, PLSSVM_KERNEL_RBF, 1, 1), PLSSVM_LOSS_SQUARED_HINGE);
    test->options.memory_limit = 100000; /* enough for one pair, and not for two at once */
    restart_context(test);
    assert_in_range(assert_optimal(test, &table, options).working_bytes, 1, 100000);
    test->options.memory_limit = 10000;
    restart_context(test);
    assert_refused(test, &table, &options, PLSSVM_ERROR_MEMORY, "bytes of working memory");
}

TEST(a_loss_that_makes_no_sense_with_the_other_options_is_refused_by_name) {
    const table table = make_table(test, FEW, 2, 0, 1);
    const plssvm_train_options plain = options_for(&table, PLSSVM_KERNEL_RBF, 1, 10);
    plssvm_train_options options = with_loss(plain, PLSSVM_LOSS_SQUARED_HINGE);
    assert_refused(test, &table, &options, PLSSVM_ERROR_ARGUMENT,
                   "squared-hinge loss is for classes");
    options = plain;
    options.loss = PLSSVM_LOSS_EPSILON;
    assert_refused(test, &table, &options, PLSSVM_ERROR_ARGUMENT, "needs the width");
    options = with_loss(plain, PLSSVM_LOSS_HUBER);
    options.landmarks = 5;
    assert_refused(test, &table, &options, PLSSVM_ERROR_ARGUMENT, "landmarks");
    options = with_loss(options_for(&table, PLSSVM_KERNEL_SIGMOID, 2, 10), PLSSVM_LOSS_HUBER);
    assert_refused(test, &table, &options, PLSSVM_ERROR_ARGUMENT, "the sigmoid is not one");
    const struct table values = kernel_table(test, &options, &table, &table);
    options.kernel = PLSSVM_KERNEL_PRECOMPUTED;
    assert_refused(test, &values, &options, PLSSVM_ERROR_DATA, "negative eigenvalues");
}
