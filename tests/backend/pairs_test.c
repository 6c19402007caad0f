/* What pairs of classes share: diagonal blocks, a common factor, and on a GPU stacked factors. */
#include "backend/training.h"

/* A cubic in four features has 35 monomials, so right factors leave nothing to iterate. */
TEST(many_small_pairs_get_factors_that_do_their_work) {
    table table = make_table(test, 250, 4, 5, 1);
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_POLYNOMIAL, 1, 10);
    test->context->largest_direct = 1;
    assert_in_range(assert_tolerance_holds(test, &table, &options).iterations, 1, 3);
    options.precision = PLSSVM_PRECISION_DOUBLE;
    options.kernel = PLSSVM_KERNEL_RBF;
    table = with_weights(test, table);
    assert_matches_dense_solve(test, &table, options, 1e-6);
}

TEST(pairs_with_one_very_large_class_share_a_factor_that_does_its_work) {
    const table table = make_table(test, 4300, 2, 4, 1);
    for (int64_t row = 200; row < table.rows; row++)
        table.labels[row] = 2;
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_POLYNOMIAL, 1, 1);
    if (test->options.backend != PLSSVM_BACKEND_OPENMP) /* the emulator would take a minute */
        skip();
    const plssvm_train_report report = assert_tolerance_holds(test, &table, &options);
    assert_in_range(report.iterations, 1, 2);
    /* Three factors of their own would take this much beside the vectors. */
    assert_true(report.working_bytes < 3 * table.rows * (160 + report.rank * 4));
}

/* Forming is made dear, so that the diagonal blocks are kept while the pairs take turns. */
TEST(pairs_that_take_turns_read_the_same_stored_diagonal_blocks) {
    const table table = make_table(test, 300, 3, 5, 1);
    test->options.memory_limit = 1600000;
    restart_context(test);
    test->context->largest_direct = 1;
    device_of(test)->costs.kernel_entry = 1e5;
    device_of(test)->costs.write_byte = 1e4;
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 3, 10);
    assert_in_range(assert_tolerance_holds(test, &table, &options).working_bytes, 1, 1600000);
}
