/* Cards that no test could count on meeting: short of memory, faulty, or slow to start. */
#include "backends/device_matrix.h"
#include "emulator/counts.h"
#include "oracle.h"

#include <stdlib.h>
#include <string.h>

static plssvm_status train_table(fixture *test, const table *table, plssvm_train_report *report) {
    plssvm_dataset *dataset = dataset_of(test, table);
    plssvm_train_options options = plssvm_train_defaults();
    options.gamma = 1.2 / (double)table->columns;
    options.cost = 10;
    options.tolerance = 0.03;
    plssvm_model *model;
    const plssvm_status status = plssvm_train(test->context, dataset, &options, &model);
    plssvm_dataset_free(dataset);
    TRY(status);
    assert_near(true_residual(test, table, &options, model), 0, options.tolerance);
    *report = *plssvm_model_report(model);
    plssvm_model_free(model);
    return PLSSVM_OK;
}

/* The rows take 900 * (160 + 1) * (4 + 8) bytes. */
static plssvm_status train_with(fixture *test, const char *setting, const char *bytes,
                                plssvm_train_report *report) {
    const table table = make_table(test, 900, 160, 2, 1);
    device_of(test);
    setenv(setting, bytes, 1);
    const plssvm_status status = train_table(test, &table, report);
    unsetenv(setting);
    return status;
}

TEST(a_card_with_less_memory_than_it_claims_stores_fewer_tiles) {
    plssvm_train_report report = {0};
    assert_ok(train_with(test, "EMULATOR_MEMORY", "3600000", &report));
    assert_true(report.stored_fraction > 0 && report.stored_fraction < 1);
}

TEST(a_card_whose_memory_is_taken_makes_do_without_a_factor) {
    plssvm_train_report report = {0};
    assert_ok(train_with(test, "EMULATOR_MEMORY", "1950000", &report));
    assert_int_equal(report.rank, 0);
}

TEST(the_factors_of_many_pairs_give_way_to_what_the_products_need) {
    const table table = make_table(test, 800, 6, 3, 1);
    plssvm_train_report report = {0};
    device_of(test);
    setenv("EMULATOR_MEMORY", "350000", 1);
    const plssvm_status status = train_table(test, &table, &report);
    unsetenv("EMULATOR_MEMORY");
    assert_ok(status);
    assert_string_equal(report.strategy, "conjugate gradients");
}

TEST(iterations_go_on_where_a_factorization_finds_no_memory) {
    const table table = make_table(test, 400, 2, 2, 1);
    plssvm_dataset *dataset = dataset_of(test, &table);
    plssvm_train_options options = plssvm_train_defaults();
    options.gamma = 40;
    options.cost = 1e4;
    options.tolerance = 0.05;
    device_of(test);
    for (int short_of_memory = 0; short_of_memory < 2; short_of_memory++) {
        plssvm_model *model;
        setenv("EMULATOR_MEMORY", short_of_memory ? "1270000" : "9000000", 1);
        const plssvm_status status = plssvm_train(test->context, dataset, &options, &model);
        unsetenv("EMULATOR_MEMORY");
        assert_ok(status);
        assert_string_equal(plssvm_model_report(model)->strategy,
                            short_of_memory ? "conjugate gradients" : "cholesky");
        assert_near(true_residual(test, &table, &options, model), 0, options.tolerance);
        plssvm_model_free(model);
    }
    plssvm_dataset_free(dataset);
}

TEST(rows_that_do_not_fit_on_the_card_are_refused_with_their_size) {
    plssvm_train_report report;
    assert_fails(train_with(test, "EMULATOR_FREE", "1700000", &report), PLSSVM_ERROR_MEMORY,
                 "the rows need 1738800 bytes");
    assert_fails(train_with(test, "EMULATOR_MEMORY", "100000", &report), PLSSVM_ERROR_MEMORY,
                 "could not allocate 1152000 bytes");
}

static void restart_with(fixture *test, const char *fault) {
    plssvm_context_free(test->context); /* which waits for its start */
    test->context = NULL;
    test->warnings[0] = '\0';
    setenv("EMULATOR_FAULT", fault, 1);
    restart_context(test);
    context_device(test->context, 0, &(device *){NULL});
    unsetenv("EMULATOR_FAULT");
}

static const char *suite_card(fixture *test) {
    const char *card = getenv("EMULATOR_CARD");
    return formatted(test, "%s", card ? card : "nvidia");
}

TEST(every_kind_of_card_uses_its_matrix_units_unless_they_are_wrong) {
    static const struct {
        const char *name;
        bool has_halves;
        bool has_doubles;
    } cards[] = {{"nvidia", true, true},   {"gfx90a", true, true},   {"gfx942", true, true},
                 {"gfx1100", true, false}, {"gfx1201", true, false}, {"plain", false, false}};
    static const struct {
        const char *name;
        bool in_halves;
        bool in_doubles;
    } faults[] = {{"none", false, false},
                  {"half-layout", true, false},
                  {"coarse-halves", true, false},
                  {"double-layout", false, true}};
    const char *original = suite_card(test);
    device_of(test); /* so that no start is under way while the environment changes */
    for (int c = 0; c < LENGTH(cards); c++)
        for (int f = 0; f < LENGTH(faults); f++) {
            setenv("EMULATOR_CARD", cards[c].name, 1);
            restart_with(test, faults[f].name);
            setenv("EMULATOR_CARD", original, 1);
            const bool halves_fail = cards[c].has_halves && faults[f].in_halves;
            const bool doubles_fail = cards[c].has_doubles && faults[f].in_doubles;
            assert_int_equal(strstr(test->warnings, "their check in float") != NULL, halves_fail);
            assert_int_equal(strstr(test->warnings, "their check in double") != NULL, doubles_fail);
            assert_contains(device_of(test)->name,
                            cards[c].has_halves && !halves_fail ? "matrix units" : "portable tile");
        }
}

TEST(matrix_units_that_are_wrong_stand_down_with_a_warning) {
    static const char *const faults[][2] = {
        {"half-layout", "in float"}, {"coarse-halves", "in float"}, {"double-layout", "in double"}};
    if (!strstr(device_of(test)->name, "matrix units"))
        skip();
    const bool is_radeon = strncmp(suite_card(test), "gfx1", 4) == 0; /* with no unit for double */
    const table table = make_table(test, 400, 20, 2, 1);
    for (int i = 0; i < LENGTH(faults) - is_radeon; i++) {
        restart_with(test, faults[i][0]);
        assert_contains(test->warnings, formatted(test, "failed their check %s", faults[i][1]));
        assert_int_equal(strchr(test->warnings, '\n')[1], '\0');
        assert_ok(train_table(test, &table, &(plssvm_train_report){0}));
    }
}

TEST(the_start_up_check_notices_whichever_of_its_launches_does_nothing) {
    if (!getenv("PLSSVM_GPU_UNCACHED")) /* a cached buffer may hold the other tile's right answer */
        skip();
    device_of(test);
    emulator_take_counts();
    restart_with(test, "none");
    const int launches = (int)emulator_take_counts().launches;
    const bool has_units = strstr(device_of(test)->name, "matrix units");
    int warned = 0;
    for (int launch = 0; launch < launches; launch++) {
        setenv("EMULATOR_FAULT_AFTER", formatted(test, "%d", launch), 1);
        setenv("EMULATOR_FAULT_UNTIL", formatted(test, "%d", launch + 1), 1);
        restart_with(test, "idle");
        unsetenv("EMULATOR_FAULT_AFTER");
        unsetenv("EMULATOR_FAULT_UNTIL");
        if (context_device(test->context, 0, &(device *){NULL}) != PLSSVM_OK)
            continue;
        assert_contains(test->warnings, "failed their check");
        if (strstr(test->warnings, "in float"))
            assert_contains(device_of(test)->name, "portable tile");
        warned++;
    }
    /* In float: the split, the kernel's tiles, their sums, a product and a Gram matrix. */
    assert_true(warned >= 5 * has_units);
}

/* How many of A'A by multiply() and by gram() are wrong, where column j of A is all 2 j + 1. */
static int count_wrong_squares(fixture *test, real_type type) {
    enum { STEPS = 2, SIZE = 130 };
    device *device = device_of(test);
    double *values = NEW(double, (int64_t)SIZE *SIZE);
    for (int j = 0; j < SIZE; j++)
        for (int step = 0; step < STEPS; step++)
            values[step + j * STEPS] = 2 * j + 1;
    matrix a, c;
    assert_ok(matrix_create(device, type, STEPS, SIZE, &a));
    assert_ok(matrix_create(device, type, SIZE, SIZE, &c));
    assert_ok(matrix_upload(device, &a, values));
    assert_ok(device->ops->multiply(device, 1, &a, true, &a, false, 0, &c));
    assert_ok(matrix_download(device, &c, values));
    int wrong = values[0] != STEPS;
    assert_ok(device->ops->gram(device, &a, false, (double[]){1, 1}, type, values));
    wrong += values[0] != STEPS;
    device->ops->release(device, a.data);
    device->ops->release(device, c.data);
    return wrong;
}

TEST(on_the_device_matrix_products_use_the_matrix_units_unless_the_portable_tile_is_asked_for) {
    const bool has_halves = strstr(device_of(test)->name, "matrix units");
    const bool has_doubles = has_halves && strncmp(suite_card(test), "gfx1", 4) != 0;
    for (int portable = 0; portable < 2; portable++) {
        setenv("EMULATOR_FAULT", "half-layout", 1);
        const int in_float = count_wrong_squares(test, REAL_FLOAT);
        setenv("EMULATOR_FAULT", "double-layout", 1);
        const int in_double = count_wrong_squares(test, REAL_DOUBLE);
        unsetenv("EMULATOR_FAULT");
        assert_int_equal(in_float, has_halves && !portable ? 2 : 0);
        assert_int_equal(in_double, has_doubles && !portable ? 2 : 0);
        test->options.tile = PLSSVM_TILE_PORTABLE;
        restart_with(test, "none");
    }
}

TEST(a_card_whose_portable_tile_is_wrong_is_refused_and_auto_takes_the_cpu) {
    static const struct {
        const char *fault;
        const char *first_block;
        const char *words;
    } cases[] = {{"idle", "0", "a kernel was accepted, but did not run"},
                 {"idle", "1", "its portable tile in float gave"},
                 {"float-exponent", "0", "its portable tile in float gave"},
                 {"double-exponent", "0", "its portable tile in double gave"}};
    device_of(test);
    for (int i = 0; i < 2 * LENGTH(cases); i++) {
        const bool named = i % 2;
        const char *words = cases[i / 2].words;
        plssvm_context_free(test->context);
        test->context = NULL;
        test->warnings[0] = '\0';
        test->options.backend = named ? PLSSVM_BACKEND_CUDA : PLSSVM_BACKEND_AUTO;
        setenv("EMULATOR_FAULT", cases[i / 2].fault, 1);
        setenv("EMULATOR_FAULT_FROM", cases[i / 2].first_block, 1);
        restart_context(test);
        device *chosen = NULL;
        const plssvm_status status = context_device(test->context, 1e15, &chosen);
        unsetenv("EMULATOR_FAULT");
        unsetenv("EMULATOR_FAULT_FROM");
        if (named) {
            assert_fails(status, PLSSVM_ERROR_DEVICE, words);
        } else {
            assert_ok(status);
            assert_int_equal(chosen->backend, PLSSVM_BACKEND_OPENMP);
            assert_contains(test->warnings, "computing on the CPU: GPU emulator failed its check");
            assert_contains(test->warnings, words);
        }
    }
}

TEST(a_card_that_fails_to_start_is_an_error_only_if_it_was_named) {
    const table table = make_table(test, 20, 2, 2, 1);
    restart_with(test, "launch");
    assert_fails(train_table(test, &table, &(plssvm_train_report){0}), PLSSVM_ERROR_DEVICE,
                 "failed while starting a kernel");

    test->options.backend = PLSSVM_BACKEND_AUTO;
    restart_context(test);
    device *chosen;
    setenv("EMULATOR_FAULT", "launch", 1);
    assert_ok(context_device(test->context, 1e15, &chosen));
    unsetenv("EMULATOR_FAULT");
    assert_int_equal(chosen->backend, PLSSVM_BACKEND_OPENMP);
    assert_contains(test->warnings, "computing on the CPU: GPU emulator failed while starting");
}

TEST(the_card_starts_while_a_large_file_is_read_and_not_for_a_small_one) {
    test->options.backend = PLSSVM_BACKEND_AUTO;
    restart_context(test);
    for (int large = 0; large < 2; large++) {
        const table table = make_table(test, large ? 3000 : 200, 70, 2, 1);
        plssvm_dataset *dataset;
        write_table(&table, "data");
        assert_ok(plssvm_dataset_read(test->context, "data", &dataset));
        assert_int_equal(test->context->gpu.begun, large);
        plssvm_dataset_free(dataset);
    }
}

TEST(a_driver_that_is_too_old_is_not_passed_over_in_silence) {
    test->options.backend = PLSSVM_BACKEND_AUTO;
    restart_context(test);
    device *chosen;
    setenv("EMULATOR_FAULT", "driver", 1);
    const plssvm_status status = context_device(test->context, 1e15, &chosen);
    unsetenv("EMULATOR_FAULT");
    assert_ok(status);
    assert_contains(test->warnings,
                    "computing on the CPU: the cuda backend finds no GPU with a working driver");
}
