/* Narrow kernels in few dimensions: skipped tiles, and the sparse inverse Cholesky factor. */
#include "backend/training.h"
#include "core/vector.h"
#include "kernel/narrow.h"
#include "loss_oracle.h"

#include <math.h>
#include <stdio.h>

enum { ROWS = 2200 };

/* Points along a strip, in no order. */
static table strip_table(fixture *test, int64_t rows, int64_t classes) {
    const table table = make_table(test, rows, 2, classes, 1);
    for (int64_t row = 0; row < rows; row++)
        table.values[2 * row] *= 300;
    return table;
}

TEST(a_tree_finds_every_leaf_that_has_a_point_within_the_limit) {
    enum { COUNT = 1003, DIMENSIONS = 3, LEAF = 8 };
    const table table = make_table(test, COUNT, DIMENSIONS, 0, 1);
    const point_set points = {COUNT, DIMENSIONS, NEW(double, (int64_t)COUNT *DIMENSIONS)};
    int64_t *ids = NEW(int64_t, COUNT);
    copy_vector((int64_t)COUNT * DIMENSIONS, table.values, points.values);
    for (int64_t i = 0; i < COUNT; i++)
        ids[i] = i;
    box_tree tree;
    assert_ok(sort_points(test->pool.monitor, 1, points, LEAF, ids));
    assert_ok(box_tree_build(&test->pool, points, LEAF, &tree));
    for (int absolute = 0; absolute < 2; absolute++) {
        const double query[DIMENSIONS] = {noise(), noise(), noise()};
        const double limit = absolute ? 0.6 : 0.15;
        bool found[COUNT / LEAF + 1] = {0};
        for (int64_t leaf = 0; (leaf = next_near_leaf(&tree, (box){query, query}, absolute, limit,
                                                      leaf)) < tree.leaves;
             leaf++)
            found[leaf] = true;
        assert_in_range(count_true(LENGTH(found), found), 1, LENGTH(found) / 4);
        for (int64_t i = 0; i < COUNT; i++) {
            double distance = 0;
            for (int j = 0; j < DIMENSIONS; j++)
                distance +=
                    pow(fabs(table.values[ids[i] * DIMENSIONS + j] - query[j]), 2 - absolute);
            assert_true(distance >= limit || found[i / LEAF]);
        }
    }
}

/* With a factor of low rank, this takes over 40 iterations. */
TEST(a_narrow_regression_is_exact_in_a_few_iterations_and_keeps_its_rows_in_order) {
    const table table = with_weights(test, strip_table(test, ROWS, 0));
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 2, 100);
    const plssvm_train_report report = assert_tolerance_holds(test, &table, &options);
    assert_in_range(report.iterations, 1, 8);
    assert_int_equal(report.rank, 0);
}

TEST(a_narrow_model_of_several_classes_scores_rows_together_and_alone_as_its_sums_do) {
    const table training = strip_table(test, ROWS, 3);
    const plssvm_train_options options = options_for(&training, PLSSVM_KERNEL_LAPLACIAN, 2, 3);
    plssvm_model *model;
    assert_ok(try_training(test, &training, &options, &model));
    assert_near(true_residual(test, &training, &options, model), 0, options.tolerance);

    table other = strip_table(test, 300, 3);
    other.values[0] = 1e6; /* within reach of no vector */
    const double *expected = model_scores(test, &training, &options, model, &other);
    plssvm_predict_options exactly = plssvm_predict_defaults();
    exactly.precision = PLSSVM_PRECISION_DOUBLE;
    double *scores = NEW(double, 3 * other.rows);
    plssvm_dataset *dataset = dataset_of(test, &other);
    assert_ok(plssvm_decision_values(test->context, model, dataset, &exactly, scores));
    plssvm_dataset_free(dataset);
    for (int64_t i = 0; i < 3 * other.rows; i++)
        assert_near(scores[i], expected[i], 1e-9);

    plssvm_predictor *predictor;
    assert_ok(plssvm_predictor_create(test->context, model, NULL, &predictor));
    for (int64_t row = 0; row < 20; row++) {
        assert_ok(
            plssvm_predictor_dense(predictor, 1, 2, other.values + 2 * row, NULL, scores, NULL));
        for (int64_t score = 0; score < 3; score++)
            assert_near(scores[score], expected[3 * row + score], 1e-9);
    }
    plssvm_predictor_free(predictor);
    plssvm_model_free(model);
}

TEST(clusters_that_lie_apart_keep_their_factor_of_low_rank) {
    const table table = make_table(test, ROWS, 2, 0, 1);
    for (int64_t row = 0; row < ROWS; row++)
        table.values[2 * row] += (double)(row % 8) * 1000;
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0.02, 10);
    assert_true(assert_tolerance_holds(test, &table, &options).rank > 0);
}

/* The vectors are 100 apart along a line, and the first half are of one class. A row that is 10
 * from one has the score of +-exp(-100). */
TEST(a_label_that_only_tiny_kernel_values_decide_is_kept) {
    FILE *file = fopen("model", "w");
    fprintf(file,
            "svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv %d\nrho 0\n"
            "label 1 2\nnr_sv %d %d\nSV\n",
            ROWS, ROWS / 2, ROWS / 2);
    for (int row = 0; row < ROWS; row++)
        fprintf(file, "%d 1:%d 2:1\n", row < ROWS / 2 ? 1 : -1, 100 * (row + 1));
    fclose(file);
    plssvm_model *model;
    assert_ok(plssvm_model_load(test->context, "model", &model));
    const table rows = make_table(test, 40, 2, 2, 1);
    for (int64_t row = 0; row < rows.rows; row++) {
        rows.values[2 * row] = 100 + 100.0 * ROWS * (double)row / (double)rows.rows;
        rows.values[2 * row + 1] = 11;
    }
    double labels[40];
    plssvm_dataset *dataset = dataset_of(test, &rows);
    assert_ok(plssvm_predict(test->context, model, dataset, NULL, labels));
    plssvm_dataset_free(dataset);
    plssvm_model_free(model);
    for (int64_t row = 0; row < rows.rows; row++)
        assert_near(labels[row], row < rows.rows / 2 ? 1 : 2, 0);
}

TEST(a_sparse_loss_is_optimal_with_a_narrow_kernel) {
    const table table = strip_table(test, ROWS, 0);
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_MATERN52, 4, 1);
    options.loss = PLSSVM_LOSS_EPSILON;
    options.epsilon = 0.8;
    plssvm_model *model;
    assert_ok(try_training(test, &table, &options, &model));
    assert_in_range(plssvm_model_describe(model)->vectors, 100, ROWS - 100);
    assert_near(optimality_residual(test, &table, &options, model), 0, options.tolerance);
    plssvm_model_free(model);
}
