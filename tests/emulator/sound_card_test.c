/* Data that is hard on the arithmetic, on which a sound card must not be called wrong. */
#include "backend/training.h"
#include "backends/device_matrix.h"
#include "networks.h"

#include <math.h>

static void assert_passes(fixture *test, const table *table, plssvm_train_options options,
                          int64_t landmarks) {
    options.landmarks = landmarks;
    plssvm_model *model;
    assert_ok(try_training(test, table, &options, &model));
    plssvm_model_free(model);
    assert_true(plssvm_context_verification(test->context)->rows > 0);
}

static void check_every_row(fixture *test) {
    test->options.verify = PLSSVM_VERIFY_FULL;
    restart_context(test);
}

/* Rows in few dimensions exhaust a factor, whose last pivots magnify the rounding of K. */
TEST(a_sound_card_passes_where_a_factor_overshoots) {
    check_every_row(test);
    for (int64_t columns = 1; columns <= 3; columns++) {
        const table table = make_table(test, 600, columns, 0, 1);
        for (int64_t i = 0; i < table.rows * columns; i++)
            table.values[i] = exp(2 * table.values[i]);
        assert_passes(test, &table, options_for(&table, PLSSVM_KERNEL_RBF, 0.1, 1), 100);
    }
}

TEST(a_sound_card_passes_where_a_root_is_taken_of_nearly_no_distance) {
    check_every_row(test);
    for (plssvm_kernel kernel = PLSSVM_KERNEL_EXPONENTIAL; kernel <= PLSSVM_KERNEL_MATERN52;
         kernel++) {
        const table table = with_near_copies(make_table(test, 400, 3, 0, 1));
        assert_passes(test, &table, options_for(&table, kernel, 0.3, 1), 0);
        assert_passes(test, &table, options_for(&table, kernel, 300, 1), 50);
    }
}

/* The rows' sizes go from 1 down to 10^-digits. */
static table shrinking_rows(fixture *test, double digits) {
    const table table = make_table(test, 200, 6, 2, 1);
    for (int64_t i = 0; i < table.rows * table.columns; i++)
        table.values[i] *= pow(10, -digits * (double)(i / table.columns % 20) / 19);
    return table;
}

TEST(a_sound_card_passes_where_kernel_values_underflow) {
    check_every_row(test);
    for (int digits = 10; digits <= 250; digits *= 5)
        for (int32_t degree = 1; degree <= 7; degree += 3) {
            const table table = shrinking_rows(test, digits);
            plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_POLYNOMIAL, 1, 1);
            options.degree = degree;
            options.coef0 = 0;
            assert_passes(test, &table, options, 30);
        }
}

/* One row, whose kernel value with itself is (2^-70)^2. */
TEST(on_the_device_a_product_in_float_keeps_a_subnormal_kernel_value) {
    device *device = device_of(test);
    const kernel_function kernel = {.form = KERNEL_POWER, .degree = 2};
    device_rows rows = {.type = REAL_FLOAT,
                        .count = 1,
                        .features = 1,
                        .stride = ROW_ALIGNMENT,
                        .largest_norm = 0x1p-70};
    const float values[ROW_ALIGNMENT] = {0x1p-35F};
    assert_ok(buffer_send(device, values, sizeof values, &rows.values));
    assert_ok(buffer_send(device, &(float){-0x1p-71F}, sizeof(float), &rows.offsets));
    assert_ok(device->ops->adopt_rows(device, &kernel, &rows));
    const product_block block = {{0, 1}, {0, 1}, {0, 1}};
    const product_plan plan = {kernel, &rows, &rows, false, &block, 1, &(product_term){0}, 1, 1, 1};
    kernel_product *product;
    double out;
    assert_ok(device->ops->product_create(device, &plan, &product));
    assert_ok(device->ops->product_apply(product, NULL, &(double){-1}, &out));
    device->ops->product_free(product);
    device->ops->release(device, rows.values);
    device->ops->release(device, rows.offsets);
    assert_near(out, -0x1p-140, 0);
}

/* The classes' kernel values with each other are about 1e-200, and their squares are 0. There are
 * too few landmarks for each class to have one. */
TEST(a_sound_card_passes_where_classes_are_far_apart) {
    enum { CLASSES = 6 };
    const table table = make_table(test, 120, CLASSES, CLASSES, 1);
    for (int64_t i = 0; i < table.rows * CLASSES; i++)
        table.values[i] = 0.1 * table.values[i] + 15 * (i % CLASSES == i / CLASSES % CLASSES);
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 1, 1);
    options.precision = PLSSVM_PRECISION_DOUBLE;
    options.multiclass = PLSSVM_SCHEME_ONE_VS_ALL; /* which lets a class go without a landmark */
    assert_passes(test, &table, options, 4);
}

/* The host can afford only some of these sequences, so the card's batch has blanks. */
TEST(a_sound_card_passes_with_blanks_among_sequences) {
    enum { COUNT = 200, LONGEST = 5 };
    static const char *const layers[] = {"lstm:4,dense:2", "lstm:4,mean,dropout:0.3,dense:2",
                                         "lstm:4,last,dense:2"};
    int64_t *lengths = NEW(int64_t, COUNT);
    int32_t *classes = NEW(int32_t, (int64_t)COUNT * LONGEST);
    for (int i = 0; i < COUNT * LONGEST; i++) {
        lengths[i % COUNT] = i % COUNT == 77 ? LONGEST : 1 + i % 3;
        classes[i] = i % 2;
    }
    plssvm_nn_data data = plssvm_nn_data_of(COUNT, wave(test, (int64_t)3 * COUNT * LONGEST, 1, 0));
    data.steps = LONGEST;
    data.lengths = lengths;
    data.classes = classes;
    plssvm_nn_train_options options = plssvm_nn_train_defaults();
    options.epochs = 1;
    options.batch = COUNT;
    for (int i = 0; i < LENGTH(layers); i++) {
        restart_context(test);
        make_network(test, 3, true, PLSSVM_NN_LOSS_SOFTMAX, layers[i]);
        assert_ok(plssvm_nn_train(test->context, test->network, &data, &options));
        assert_in_range(plssvm_context_verification(test->context)->rows, 1, COUNT);
    }
}
