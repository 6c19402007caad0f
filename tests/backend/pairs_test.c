/* What pairs of classes share: diagonal blocks, a common factor, and on a GPU stacked factors. */
#include "backend/training.h"
#include "precondition/stacked_factors.h"
#include "solve/system.h"

TEST(many_small_pairs_are_solved_together) {
    const table table = with_weights(test, make_table(test, 200, 4, 5, 1));
    test->context->largest_direct = 1;
    assert_matches_dense_solve(test, &table, options_for(&table, PLSSVM_KERNEL_RBF, 1, 10), 1e-6);
}

/* A cubic in two features has ten monomials, so the factors leave nothing out. The classes are
 * unequal, and each pair's vector is zero but for two rows. */
TEST(stacked_factors_invert_every_pair_of_a_kernel_of_low_rank) {
    enum { ROWS = 150, CLASSES = 3 };
    const span classes[CLASSES] = {{0, 70}, {70, 20}, {90, 60}};
    const table table = make_table(test, ROWS, 2, 0, 1);
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_POLYNOMIAL, 1, 1);
    const double *values = kernel_table(test, &options, &table, &table).values;
    if (!device_of(test)->ops->stack_apply)
        skip();
    int64_t order[ROWS];
    double costs[ROWS];
    for (int64_t row = 0; row < ROWS; row++)
        costs[order[row] = row] = (double)(1 + row % 5);
    plssvm_dataset *dataset = dataset_of(test, &table);
    kernel_matrix kernel = {device_of(test), .dataset = dataset, .order = order, .size = ROWS};
    assert_ok(kernel_matrix_start(&kernel, KERNEL_PARAMS(&options), 1e-14));
    assert_ok(kernel_matrix_pack(&kernel, REAL_DOUBLE));

    row_subset pairs[CLASSES];
    vector_layout layout = {classes, CLASSES, 0, NEW(const row_subset *, CLASSES),
                            .offsets = NEW(int64_t, CLASSES)};
    double in[2 * ROWS];
    double out[2 * ROWS];
    for (linear_system next = {0}; next_system(&(system_list){classes, CLASSES, 1}, &next);
         layout.count++) {
        pairs[layout.count] = next.rows;
        layout.subsets[layout.count] = &pairs[layout.count];
        layout.offsets[layout.count] = layout.length;
        const int64_t first = subset_row(&next.rows, 0);
        const int64_t last = subset_row(&next.rows, next.rows.size - 1);
        for (int64_t i = 0, row; i < next.rows.size; i++) {
            row = subset_row(&next.rows, i);
            in[layout.length++] = values[row * ROWS + first] - values[row * ROWS + last] +
                                  ((row == first) - (row == last)) / costs[row];
        }
    }
    stacked_factors factors = {&kernel, REAL_DOUBLE, &layout, .costs = costs};
    assert_ok(stacked_factors_start(&factors, &(rank_budget){1e15, 1e15, .bytes = 1e9}, 1e6));
    assert_true(stacked_rank(&factors) > STACK_BLOCK);
    assert_ok(stacked_factors_apply(&factors, (bool[]){true, true, true}, in, out));
    for (int64_t index = 0; index < CLASSES; index++)
        for (int64_t i = 0; i < pairs[index].size; i++)
            assert_near(out[layout.offsets[index] + i], (i == 0) - (i == pairs[index].size - 1),
                        1e-8);
    stacked_factors_free(&factors);
    kernel_matrix_free(&kernel);
    plssvm_dataset_free(dataset);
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
