/* Prediction, against plain sums over the model's coefficients. */
#include "oracle.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A model, and enough new rows that prediction starts in float. */
typedef struct trial {
    table training;
    table other;
    plssvm_train_options options;
    plssvm_model *model;
} trial;

static trial make_trial(fixture *test, int64_t classes, plssvm_kernel kernel, double gamma,
                        double cost) {
    trial made = {make_table(test, 360, 6, classes, 1), make_table(test, 12000, 6, classes, 1),
                  plssvm_train_defaults(), NULL};
    made.options.task = classes ? PLSSVM_TASK_CLASSIFICATION : PLSSVM_TASK_REGRESSION;
    made.options.kernel = kernel;
    made.options.gamma = gamma;
    made.options.coef0 = 1;
    made.options.cost = cost;
    plssvm_dataset *dataset = dataset_of(test, &made.training);
    assert_ok(plssvm_train(test->context, dataset, &made.options, &made.model));
    plssvm_dataset_free(dataset);
    return made;
}

static double *predict(fixture *test, const trial *trial, plssvm_precision precision, bool scores) {
    plssvm_predict_options options = plssvm_predict_defaults();
    options.precision = precision;
    plssvm_dataset *dataset = dataset_of(test, &trial->other);
    double *out = NEW(double, trial->other.rows *plssvm_model_describe(trial->model)->scores);
    assert_ok((scores ? plssvm_decision_values : plssvm_predict)(test->context, trial->model,
                                                                 dataset, &options, out));
    plssvm_dataset_free(dataset);
    return out;
}

static double *expected_scores(fixture *test, const trial *trial) {
    return model_scores(test, &trial->training, &trial->options, trial->model, &trial->other);
}

static int64_t wrong_labels(const trial *trial, const double *labels, const double *scores) {
    int64_t wrong = 0;
    for (int64_t row = 0; row < trial->other.rows; row++)
        wrong +=
            labels[row] != winner_of(trial->training.classes,
                                     scores + row * plssvm_model_describe(trial->model)->scores);
    return wrong;
}

/* As a share of the expected values' range. */
static double worst_error(int64_t count, const double *values, const double *expected) {
    double lowest = INFINITY;
    double highest = -INFINITY;
    double worst = 0;
    for (int64_t i = 0; i < count; i++) {
        lowest = fmin(lowest, expected[i]);
        highest = fmax(highest, expected[i]);
        worst = fmax(worst, fabs(values[i] - expected[i]));
    }
    return worst / (highest - lowest);
}

TEST(labels_that_float_would_flip_are_found_again_in_double) {
    for (plssvm_kernel kernel = PLSSVM_KERNEL_POLYNOMIAL; kernel <= PLSSVM_KERNEL_RBF; kernel++) {
        const trial trial =
            make_trial(test, kernel == PLSSVM_KERNEL_RBF ? 3 : 2, kernel, 0.01, 1e5);
        const double *scores = expected_scores(test, &trial);
        assert_true(
            wrong_labels(&trial, predict(test, &trial, PLSSVM_PRECISION_FLOAT, false), scores) > 0);
        assert_int_equal(
            wrong_labels(&trial, predict(test, &trial, PLSSVM_PRECISION_AUTO, false), scores), 0);
        plssvm_model_free(trial.model);
    }
}

TEST(regression_scores_that_float_would_move_are_found_again_in_double) {
    const trial trial = make_trial(test, 0, PLSSVM_KERNEL_RBF, 0.01, 1e5);
    const double *scores = expected_scores(test, &trial);
    assert_true(worst_error(trial.other.rows, predict(test, &trial, PLSSVM_PRECISION_FLOAT, false),
                            scores) > 1e-4);
    assert_near(
        worst_error(trial.other.rows, predict(test, &trial, PLSSVM_PRECISION_AUTO, false), scores),
        0, 1e-4);
    plssvm_model_free(trial.model);
}

/* Two vectors, each in both classes thousands of times, as a large cost leaves them. */
TEST(rounding_errors_that_all_lean_one_way_are_found_too) {
    enum { COPIES = 5000, ROWS = 300 };
    static const double coefficients[] = {1000.00003, 999.99997};
    FILE *file = fopen("model", "w");
    fprintf(file,
            "svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv %d\nrho 0\n"
            "label 1 -1\nnr_sv %d %d\nSV\n",
            4 * COPIES, 2 * COPIES, 2 * COPIES);
    for (int part = 0; part < 4; part++)
        for (int copy = 0; copy < COPIES; copy++)
            fprintf(file, "%.17g 1:%d\n", part < 2 ? coefficients[part] : -1000, part % 2 ? -1 : 1);
    assert_int_equal(fclose(file), 0);
    trial trial = {.other = make_table(test, ROWS, 1, 2, 1)};
    assert_ok(plssvm_model_load(test->context, "model", &trial.model));
    const double *in_float = predict(test, &trial, PLSSVM_PRECISION_FLOAT, false);
    const double *labels = predict(test, &trial, PLSSVM_PRECISION_AUTO, false);
    for (int row = 0; row < ROWS; row++) /* the score is 0.15 (k(x, 1) - k(x, -1)) */
        assert_near(labels[row], trial.other.values[row] > 0 ? 1 : -1, 0);
    assert_memory_not_equal(in_float, labels, ROWS * sizeof(double));
    plssvm_model_free(trial.model);
}

TEST(decision_values_of_a_mild_model_stay_in_float_and_are_close) {
    test->options.memory_limit = 400000; /* several chunks */
    restart_context(test);
    const trial trial = make_trial(test, 4, PLSSVM_KERNEL_RBF, 0.3, 1);
    const double *scores = expected_scores(test, &trial);
    const int64_t count = trial.other.rows * 6;
    const double error =
        worst_error(count, predict(test, &trial, PLSSVM_PRECISION_AUTO, true), scores);
    assert_true(error > 1e-10 && error < 1e-5);
    assert_near(worst_error(count, predict(test, &trial, PLSSVM_PRECISION_DOUBLE, true), scores), 0,
                1e-13);
    plssvm_model_free(trial.model);
}

static double score_text(fixture *test, const char *model_text, const char *row) {
    plssvm_model *model;
    plssvm_dataset *dataset;
    double score;
    write_text("model", model_text);
    write_text("row", row);
    assert_ok(plssvm_model_load(test->context, "model", &model));
    assert_ok(plssvm_dataset_read(test->context, "row", &dataset));
    assert_ok(plssvm_predict(test->context, model, dataset, NULL, &score));
    plssvm_dataset_free(dataset);
    plssvm_model_free(model);
    return score;
}

TEST(a_feature_that_the_model_has_not_seen_counts_in_distances_only) {
    const char *rest = "nr_class 2\ntotal_sv 2\nrho 0.25\nSV\n2 1:1 2000000000:2\n-1 1:3\n";
    const char *row = "1:2 5:3 2000000000:1";
    assert_near(
        score_text(test,
                   formatted(test, "svm_type epsilon_svr\nkernel_type rbf\ngamma 0.1\n%s", rest),
                   row),
        2 * exp(-1.1) - exp(-1.1) - 0.25, 1e-15);
    assert_near(score_text(test,
                           formatted(test, "svm_type epsilon_svr\nkernel_type linear\n%s", rest),
                           row),
                2 * 4 - 6 - 0.25, 1e-14);
    assert_near(
        score_text(
            test,
            formatted(
                test,
                "svm_type epsilon_svr\nkernel_type polynomial\ndegree 2\ngamma 0.5\ncoef0 1\n%s",
                rest),
            row),
        2 * 9 - 16 - 0.25, 1e-13);
    assert_near(
        score_text(test,
                   formatted(test, "svm_type epsilon_svr\nkernel_type rbf\ngamma 0.1\n%s", rest),
                   "1:1e200 7:1e200"),
        -0.25, 0);
}

TEST(a_tied_vote_goes_to_the_earlier_class_and_a_zero_score_to_the_later) {
    const char *model = "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 0\nrho %s\nlabel "
                        "7 5 6\nnr_sv 0 0 0\nSV\n";
    assert_near(score_text(test, formatted(test, model, "-1 1 -1"), "1:1"), 7, 0);
    assert_near(score_text(test, formatted(test, model, "0 0 0"), "1:1"), 6, 0);
}
