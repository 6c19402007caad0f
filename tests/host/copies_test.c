/* Copies of a row are held out together, and natural repeats apart. */
#include "backend/training.h"
#include "selection/groups.h"

#include <math.h>

/* All the rows, and then all again. */
static table repeated(fixture *test, table once, int64_t times) {
    table all = once;
    all.rows *= times;
    all.values = NEW(double, all.rows *all.columns);
    all.labels = NEW(double, all.rows);
    for (int64_t i = 0; i < all.rows * all.columns; i++)
        all.values[i] = once.values[i % (once.rows * once.columns)];
    for (int64_t row = 0; row < all.rows; row++)
        all.labels[row] = once.labels[row % once.rows];
    return all;
}

static int64_t count_groups(fixture *test, const table *table) {
    plssvm_dataset *dataset = dataset_of(test, table);
    const plssvm_train_options options = options_for(table, PLSSVM_KERNEL_RBF, 1, 1);
    train_params params;
    assert_ok(params_create(test->context, dataset, &options, &params));
    assert_ok(find_groups(&params));
    int64_t groups = 0;
    for (int64_t row = 0; row < table->rows; row++)
        groups += params.row_groups[row] == row;
    params_free(&params);
    plssvm_dataset_free(dataset);
    return groups;
}

/* Each category has three levels, and an indicator column for each. The label follows from them. */
static table categories(fixture *test, int64_t rows, int64_t count, double off) {
    const table table = make_table(test, rows, 3 * count, 2, 1);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t category = 0; category < count; category++) {
            const int level = (int)(1.5 * (noise() + 1));
            for (int i = 0; i < 3; i++)
                table.values[3 * (row * count + category) + i] = i == level ? 1 : off;
            table.labels[row] = 1 + (level == 0);
        }
    return table;
}

TEST(repeats_that_chance_explains_stay_apart_however_indicators_are_scaled) {
    for (int off = -1; off <= 0; off++) {
        for (int64_t count = 4; count <= 10; count += 3) {
            const table table = categories(test, 2000, count, off);
            assert_int_equal(count_groups(test, &table), 2000);
        }
        const table copied = repeated(test, categories(test, 200, 20, off), 3);
        assert_int_equal(count_groups(test, &copied), 200);
    }
}

TEST(repeats_with_different_labels_are_observations_of_their_own) {
    const table table = repeated(test, make_table(test, 50, 6, 0, 1), 4);
    assert_int_equal(count_groups(test, &table), 50);
    for (int64_t row = 0; row < table.rows; row++)
        table.labels[row] += noise();
    assert_int_equal(count_groups(test, &table), 200);
}

TEST(copies_are_left_out_together_as_one_heavier_row_would_be) {
    table once = make_table(test, 30, 4, 0, 1);
    const table thrice = repeated(test, once, 3);
    plssvm_train_options options = options_for(&once, PLSSVM_KERNEL_RBF, 2, 10);
    plssvm_dataset *dataset = dataset_of(test, &thrice);
    double predictions[90];
    assert_ok(plssvm_cross_validate(test->context, dataset, &options, 30, predictions));
    plssvm_tuning *tuning;
    assert_ok(plssvm_tune(test->context, dataset, &options, &tuning));
    once.weights = NEW(double, once.rows);
    double error = 0;
    for (int64_t out = 0; out < once.rows; out++) {
        for (int64_t row = 0; row < once.rows; row++)
            once.weights[row] = row == out ? 0 : 3;
        options.cost = 10;
        const double expected = exact_scores(test, &once, &options, &once)[out];
        for (int64_t row = out; row < thrice.rows; row += once.rows)
            assert_near(predictions[row], expected, 1e-9);
        options.cost = tuning->cost;
        error += pow(exact_scores(test, &once, &options, &once)[out] - once.labels[out], 2) / 30;
    }
    assert_near(tuning->error, error, 1e-8);
    plssvm_tuning_free(tuning);
    plssvm_dataset_free(dataset);
}

static double *probabilities_of(fixture *test, const table *training, plssvm_train_options options,
                                const table *other) {
    options.probabilities = 1;
    plssvm_model *model;
    assert_ok(try_training(test, training, &options, &model));
    plssvm_dataset *dataset = dataset_of(test, other);
    double *probabilities = NEW(double, 2 * other->rows);
    assert_ok(plssvm_predict_all(test->context, model, dataset, NULL, NULL, NULL, probabilities));
    plssvm_dataset_free(dataset);
    plssvm_model_free(model);
    return probabilities;
}

TEST(copies_give_the_probabilities_of_a_row_with_their_weight) {
    table once = make_table(test, 60, 4, 2, 1);
    const table thrice = repeated(test, once, 3);
    once.weights = NEW(double, once.rows);
    for (int64_t row = 0; row < once.rows; row++)
        once.weights[row] = 3;
    const plssvm_train_options options = options_for(&once, PLSSVM_KERNEL_RBF, 2, 10);
    const double *expected = probabilities_of(test, &once, options, &once);
    const double *found = probabilities_of(test, &thrice, options, &once);
    for (int64_t i = 0; i < 2 * once.rows; i++)
        assert_near(found[i], expected[i], 1e-6);
}

TEST(class_weights_leave_the_mean_probability_at_the_true_rate) {
    const table table = make_table(test, 600, 3, 2, 1);
    double rate = 0;
    for (int64_t row = 0; row < table.rows; row++) {
        table.labels[row] = row > 0 && table.values[3 * row] + noise() > 0.9 ? 2 : 1;
        rate += (table.labels[row] - 1) / (double)table.rows;
    }
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0.3, 1);
    options.class_weights = &(plssvm_class_weight){2, NULL, (1 - rate) / rate};
    options.class_weight_count = 1;
    const double *probabilities = probabilities_of(test, &table, options, &table);
    double mean = 0;
    for (int64_t row = 0; row < table.rows; row++)
        mean += probabilities[2 * row + 1] / (double)table.rows;
    assert_near(mean, rate, 0.02);
}

/* Age, sex, a rating and height: chance would repeat a few of these rows, but not nearly all. */
TEST(an_oversampled_class_is_found_among_features_with_few_values) {
    static const double levels[] = {60, 2, 5, 40};
    enum { ROWS = 1000, RARE = 100 };
    for (int64_t times = 2; times <= 9; times += 7) {
        const table table = make_table(test, ROWS + (times - 1) * RARE, 4, 2, 1);
        for (int64_t row = 0; row < table.rows; row++) {
            table.labels[row] = row < RARE || row >= ROWS ? 1 : 2;
            for (int64_t i = 0; i < 4; i++)
                table.values[4 * row + i] = row < ROWS ? floor(levels[i] * (noise() + 1) / 2)
                                                       : table.values[4 * (row % RARE) + i];
        }
        /* A few rare rows share their features with a common one by chance, and stay apart. */
        assert_in_range(count_groups(test, &table), ROWS - 2, ROWS + 10 * (times - 1));
    }
}

TEST(rows_whose_labels_differ_do_not_hide_the_copies_of_others) {
    const table table = make_table(test, 300, 8, 2, 1);
    for (int64_t row = 200; row < table.rows; row++) {
        const int64_t source = row < 290 ? row % 10 : row - 200;
        for (int64_t i = 0; i < 8; i++)
            table.values[8 * row + i] = table.values[8 * source + i];
        table.labels[row] = row < 290 ? table.labels[source] : 3 - table.labels[source];
    }
    assert_int_equal(count_groups(test, &table), 210);
}
