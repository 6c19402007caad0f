/* The closed form of leave-one-out errors against real retrainings, and the search over them. */
#include "backend/training.h"

#include <math.h>

static plssvm_status try_tuning(fixture *test, const table *table,
                                const plssvm_train_options *options, plssvm_tuning **tuning) {
    plssvm_dataset *dataset = dataset_of(test, table);
    const plssvm_status status = plssvm_tune(test->context, dataset, options, tuning);
    plssvm_dataset_free(dataset);
    assert_int_equal(*tuning != NULL, status == PLSSVM_OK);
    return status;
}

static double loss_of(const table *table, int64_t row, const double *scores) {
    const double label = table->labels[row];
    bool loses = false;
    for (int64_t first = 1; first <= table->classes; first++)
        for (int64_t second = first + 1; second <= table->classes; second++, scores++)
            loses |= label == (double)(*scores > 0 ? second : first);
    return table->classes ? loses : (*scores - label) * (*scores - label);
}

/* A linear regression is retrained by its features, so it may have many rows. */
static double *retrained_scores(fixture *test, const table *rest,
                                const plssvm_train_options *options, int64_t row) {
    const table one = {1, rest->columns, .values = rest->values + row * rest->columns};
    if (options->kernel != PLSSVM_KERNEL_LINEAR || rest->classes)
        return exact_scores(test, rest, options, &one);
    double *fit = penalised_fit(test, rest, options->cost, NULL);
    fit[rest->columns] += plain_kernel(options, rest->columns, fit, one.values);
    return fit + rest->columns;
}

static double retrained_error(fixture *test, table table, plssvm_train_options options,
                              double gamma, double cost) {
    options.gamma = gamma;
    options.cost = cost;
    double total = 0;
    double error = 0;
    for (int64_t row = 0; row < table.rows; row++) {
        const double weight = table.weights[row];
        table.weights[row] = 0;
        error += weight * loss_of(&table, row, retrained_scores(test, &table, &options, row));
        total += table.weights[row] = weight;
    }
    return error / total;
}

/* Checks the choice, and a cell of each gamma. The caller frees the result. */
static plssvm_tuning *assert_matches_retraining(fixture *test, const table *table,
                                                const plssvm_train_options *options) {
    plssvm_tuning *tuning;
    assert_ok(try_tuning(test, table, options, &tuning));
    const double best = retrained_error(test, *table, *options, tuning->gamma, tuning->cost);
    assert_near(tuning->error, best, 1e-7 * best);
    for (int64_t g = 0; g < tuning->gamma_count; g++) {
        const int64_t c = 5 * g % tuning->cost_count;
        const double error =
            retrained_error(test, *table, *options, tuning->gammas[g], tuning->costs[c]);
        assert_near(tuning->errors[g * tuning->cost_count + c], error, 1e-7 * error);
    }
    assert_int_equal(tuning->rows, table->rows - 1);
    assert_int_equal(tuning->all_rows, table->rows - 1);
    return tuning;
}

TEST(tuning_gives_the_errors_of_weighted_regressions_retrained_without_each_row) {
    const table table = with_weights(test, make_table(test, 24, 3, 0, 1));
    for (int64_t row = 0; row < table.rows; row++)
        table.labels[row] += 1000; /* which the bias must take */
    const plssvm_kernel kernels[] = {PLSSVM_KERNEL_RBF, PLSSVM_KERNEL_POLYNOMIAL,
                                     PLSSVM_KERNEL_LINEAR};
    for (int i = 0; i < LENGTH(kernels); i++) {
        const plssvm_train_options options = options_for(&table, kernels[i], i ? 0.25 : 0, 1);
        plssvm_tuning *tuning = assert_matches_retraining(test, &table, &options);
        assert_int_equal(tuning->rank, 0);
        assert_int_equal(tuning->gamma_count > 1, i == 0);
        /* A smoother setting may win by a standard error, which for so few rows is large. */
        for (int64_t cell = 0; cell < tuning->gamma_count * tuning->cost_count; cell++)
            assert_true(tuning->error <= (1 + sqrt(2.0 / 23)) * tuning->errors[cell]);
        plssvm_tuning_free(tuning);
    }
}

TEST(tuning_is_exact_where_a_sigmoid_is_safely_definite_and_near_where_it_is_flipped) {
    const table table = with_weights(test, make_table(test, 40, 3, 0, 1));
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_SIGMOID, 0.1, 1);
    plssvm_tuning *tuning;
    assert_ok(try_tuning(test, &table, &options, &tuning));
    assert_true(tuning->flipped);
    assert_near(tuning->errors[0], retrained_error(test, table, options, 0.1, tuning->costs[0]),
                1e-9);
    for (int64_t c = 4; c <= 12; c += 4) {
        const double error = retrained_error(test, table, options, 0.1, tuning->costs[c]);
        assert_near(tuning->errors[c], error, 0.3 * error);
    }
    plssvm_tuning_free(tuning);
}

TEST(tuning_counts_the_rows_that_lose_a_pair_when_retrained_without) {
    for (int64_t classes = 2; classes <= 3; classes++) {
        const table table = with_weights(test, make_table(test, 36, 2, classes, 1));
        const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0, 1);
        plssvm_tuning *tuning = assert_matches_retraining(test, &table, &options);
        assert_true(tuning->error > 0);
        plssvm_tuning_free(tuning);
    }
}

TEST(tuning_by_a_factor_is_exact_where_the_kernel_has_a_low_rank) {
    const table table = with_weights(test, make_table(test, 1030, 3, 0, 1));
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_LINEAR, 0, 1);
    plssvm_tuning *tuning = assert_matches_retraining(test, &table, &options);
    assert_true(tuning->rank > 0);
    assert_near(tuning->unexplained, 0, 1e-9);
    plssvm_tuning_free(tuning);
}

TEST(tuning_takes_its_ranges_from_the_data) {
    const table table = make_table(test, 30, 3, 0, 1);
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0, 1);
    plssvm_tuning *plain;
    plssvm_tuning *stretched;
    assert_ok(try_tuning(test, &table, &options, &plain));
    for (int64_t i = 0; i < table.rows * table.columns; i++)
        table.values[i] = 0x1p30 * (table.values[i] + 100);
    assert_ok(try_tuning(test, &table, &options, &stretched));
    assert_near(stretched->gamma, 0x1p-60 * plain->gamma, 0);
    assert_near(stretched->cost, plain->cost, 0);
    assert_near(stretched->error, plain->error, 1e-6);
    plssvm_tuning_free(plain);
    plssvm_tuning_free(stretched);
}

/* Two far clusters call for a small gamma at first, but the wave within each for a large one. With
 * no noise, it also wants a large cost. */
TEST(tuning_widens_its_ranges_until_the_best_is_inside) {
    const table table = make_table(test, 40, 1, 0, 1);
    for (int64_t row = 0; row < table.rows; row++) {
        table.labels[row] = sin(3 * table.values[row]) + 1e-4 * noise();
        table.values[row] += (double)(row % 2) * 100;
    }
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0, 1);
    plssvm_tuning *tuning;
    assert_ok(try_tuning(test, &table, &options, &tuning));
    assert_near(tuning->error, 0, 1e-4);
    assert_true(tuning->gamma > 0.1 && tuning->gamma < tuning->gammas[tuning->gamma_count - 1]);
    assert_true(tuning->cost > 4096 && tuning->cost < tuning->costs[tuning->cost_count - 1]);
    assert_false(tuning->at_limit);
    plssvm_tuning_free(tuning);
}

static const char *warnings_of(fixture *test, const table *table,
                               const plssvm_train_options *options) {
    plssvm_tuning *tuning;
    test->warnings[0] = 0;
    assert_ok(try_tuning(test, table, options, &tuning));
    plssvm_tuning_free(tuning);
    return test->warnings;
}

TEST(tuning_warns_where_its_result_would_mislead) {
    const table table = make_table(test, 40, 1, 0, 1);
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0, 1);
    assert_string_equal(warnings_of(test, &table, &options), "");

    options.kernel = PLSSVM_KERNEL_LINEAR;
    for (int64_t row = 0; row < table.rows; row++) {
        table.values[row] = (double)row - 19.5;
        table.labels[row] = fabs(table.values[row]);
    }
    assert_string_equal(warnings_of(test, &table, &options),
                        "no setting does better than to predict the same for every row\n");
    for (int64_t row = 0; row < table.rows; row++)
        table.labels[row] = table.values[row];
    assert_contains(warnings_of(test, &table, &options), "edge of the widest search");
}

/* The rare class lies among a few of the other's rows, so most blocks of neighbours lack it. */
TEST(no_setting_looks_perfect_because_a_rare_class_was_passed_over) {
    if (test->options.backend != PLSSVM_BACKEND_OPENMP)
        skip();
    const table table = make_table(test, 10000, 1, 2, 1);
    for (int64_t row = 0; row < table.rows; row++) {
        table.values[row] = (double)row / (double)table.rows;
        table.labels[row] = 1 + (row < 24 && row % 2);
    }
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0, 1);
    plssvm_tuning *tuning;
    assert_ok(try_tuning(test, &table, &options, &tuning));
    for (int64_t cell = 0; cell < tuning->gamma_count * tuning->cost_count; cell++)
        assert_true(tuning->errors[cell] > 0);
    plssvm_tuning_free(tuning);
}

TEST(tuning_refuses_what_it_cannot_judge) {
    table table = make_table(test, 20, 2, 3, 1);
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0, 1);
    plssvm_tuning *tuning;
    options.multiclass = PLSSVM_SCHEME_ONE_VS_ALL;
    assert_fails(try_tuning(test, &table, &options, &tuning), PLSSVM_ERROR_ARGUMENT, "one-vs-all");
    table.rows = 2;
    assert_fails(try_tuning(test, &table, NULL, &tuning), PLSSVM_ERROR_DATA, "fewer than three");
    table = make_table(test, 20, 2, 1, 1);
    assert_fails(try_tuning(test, &table, NULL, &tuning), PLSSVM_ERROR_DATA, "only one class");
}
