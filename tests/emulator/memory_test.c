/* A card whose memory another program has taken. */
#include "oracle.h"

#include <stdlib.h>

static plssvm_status train_within(fixture *test, const char *bytes, plssvm_model **model) {
    const table table = make_table(test, 1400, 120, 2, 1);
    plssvm_dataset *dataset = dataset_of(test, &table);
    plssvm_train_options options = plssvm_train_defaults();
    options.gamma = 0.01;
    setenv("EMULATOR_MEMORY", bytes, 1);
    const plssvm_status status = plssvm_train(test->context, dataset, &options, model);
    unsetenv("EMULATOR_MEMORY");
    plssvm_dataset_free(dataset);
    if (status == PLSSVM_OK)
        assert_near(true_residual(test, &table, &options, *model), 0, options.tolerance);
    return status;
}

TEST(a_card_with_less_memory_than_it_claims_stores_fewer_tiles) {
    plssvm_model *model;
    assert_ok(train_within(test, "5300000", &model));
    assert_true(plssvm_model_report(model)->stored_fraction < 1);
    plssvm_model_free(model);
}

TEST(rows_that_do_not_fit_on_the_card_are_refused_with_their_size) {
    plssvm_model *model;
    assert_fails(train_within(test, "100000", &model), PLSSVM_ERROR_MEMORY,
                 "could not allocate 672000 bytes");
}
