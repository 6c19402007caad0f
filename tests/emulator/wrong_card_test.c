/* Cards that pass their start-up check, and then compute wrong results. */
#include "backend/training.h"
#include "emulator/counts.h"
#include "networks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RESULTS = 300 };

/* Writes up to RESULTS numbers of about the size 1, which no rounding moves by 0.01. */
typedef plssvm_status (*job)(fixture *test, double *results);

static table fixed_table(fixture *test, int64_t rows, int64_t columns, int64_t classes) {
    seed_noise(7);
    return make_table(test, rows, columns, classes, 1);
}

/* The model's scores are found on the CPU. */
static plssvm_status train_by(fixture *test, table table, plssvm_train_options options,
                              double *results) {
    options.tolerance = 1e-4;
    plssvm_model *model;
    const plssvm_status status = try_training(test, &table, &options, &model);
    assert_true((model != NULL) == (status == PLSSVM_OK));
    TRY(status);
    plssvm_context_options on_cpu = plssvm_context_defaults();
    on_cpu.backend = PLSSVM_BACKEND_OPENMP;
    plssvm_context *host;
    assert_int_equal(plssvm_context_create(&on_cpu, &host), PLSSVM_OK);
    table.rows = smaller(table.rows, RESULTS / plssvm_model_describe(model)->scores);
    plssvm_dataset *rows = dataset_of(test, &table);
    assert_int_equal(plssvm_decision_values(host, model, rows, NULL, results), PLSSVM_OK);
    plssvm_dataset_free(rows);
    plssvm_context_free(host);
    plssvm_model_free(model);
    return PLSSVM_OK;
}

static plssvm_status train(fixture *test, table table, plssvm_kernel kernel, int64_t landmarks,
                           double *results) {
    plssvm_train_options options = options_for(&table, kernel, 1 / (double)table.columns, 1);
    options.landmarks = landmarks;
    return train_by(test, table, options, results);
}

static plssvm_status train_on_a_working_set(fixture *test, double *results) {
    const table table = fixed_table(test, 300, 2, 0);
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0.5, 1);
    options.loss = PLSSVM_LOSS_EPSILON;
    options.epsilon = 0.3;
    return train_by(test, table, options, results);
}

static plssvm_status train_directly(fixture *test, double *results) {
    return train(test, fixed_table(test, 150, 4, 3), PLSSVM_KERNEL_RBF, 0, results);
}

static plssvm_status train_by_iterations(fixture *test, double *results) {
    return train(test, fixed_table(test, 400, 4, 0), PLSSVM_KERNEL_RBF, 0, results);
}

static plssvm_status train_linear(fixture *test, double *results) {
    return train(test, fixed_table(test, 300, 20, 2), PLSSVM_KERNEL_LINEAR, 0, results);
}

static plssvm_status train_wide_linear(fixture *test, double *results) {
    seed_noise(7);
    return train(test, make_table(test, 420, 3000, 2, 0.004), PLSSVM_KERNEL_LINEAR, 0, results);
}

/* So many landmarks explain these rows, whichever are drawn. */
static plssvm_status train_with_landmarks(fixture *test, double *results) {
    return train(test, fixed_table(test, 300, 2, 0), PLSSVM_KERNEL_RBF, 60, results);
}

static plssvm_status tune_rows(fixture *test, int64_t rows, int64_t columns, double *results) {
    const table table = fixed_table(test, rows, columns, 0);
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0.5, 1);
    plssvm_dataset *dataset = dataset_of(test, &table);
    plssvm_tuning *tuning;
    const plssvm_status status = plssvm_tune(test->context, dataset, &options, &tuning);
    plssvm_dataset_free(dataset);
    TRY(status);
    results[0] = log(tuning->error);
    plssvm_tuning_free(tuning);
    return PLSSVM_OK;
}

static plssvm_status tune(fixture *test, double *results) {
    return tune_rows(test, 140, 3, results);
}

/* Beyond 1,024 rows, a factor stands in for K. */
static plssvm_status tune_by_factor(fixture *test, double *results) {
    return tune_rows(test, 1100, 1, results);
}

/* Its score is 2 exp(-x^2) - exp(-(x - 1)^2) - 0.5. */
static plssvm_status predict_in(fixture *test, plssvm_precision precision, int64_t rows,
                                double *results) {
    write_text("model", "svm_type epsilon_svr\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 2\n"
                        "rho 0.5\nSV\n2 1:0\n-1 1:1\n");
    const table table = fixed_table(test, rows, 1, 0);
    plssvm_model *model;
    assert_ok(plssvm_model_load(test->context, "model", &model));
    plssvm_dataset *dataset = dataset_of(test, &table);
    plssvm_predict_options options = plssvm_predict_defaults();
    options.precision = precision;
    const plssvm_status status = plssvm_predict(test->context, model, dataset, &options, results);
    plssvm_dataset_free(dataset);
    plssvm_model_free(model);
    for (int64_t i = 0; status == PLSSVM_OK && i < rows; i++) {
        const double x = table.values[i];
        assert_near(results[i], 2 * exp(-x * x) - exp(-(x - 1) * (x - 1)) - 0.5, 1e-4);
    }
    return status;
}

static plssvm_status predict_in_float(fixture *test, double *results) {
    return predict_in(test, PLSSVM_PRECISION_FLOAT, RESULTS, results);
}

static plssvm_status predict_in_double(fixture *test, double *results) {
    return predict_in(test, PLSSVM_PRECISION_DOUBLE, RESULTS, results);
}

static plssvm_nn_data start_network(fixture *test) {
    make_network(test, 3, false, PLSSVM_NN_LOSS_SQUARED, "dense:4,tanh,dense:2");
    set_wave_parameters(test, 0.8);
    plssvm_nn_data data = wave_examples(test);
    data.targets = wave(test, (int64_t)2 * EXAMPLES, 1, 0.3);
    return data;
}

static plssvm_status find_outputs(fixture *test, double *results) {
    const plssvm_nn_data data = start_network(test);
    return plssvm_nn_outputs(test->context, test->network, &data, NULL, results);
}

static plssvm_status find_gradient(fixture *test, double *results) {
    const plssvm_nn_data data = start_network(test);
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    return plssvm_nn_gradient(test->context, test->network, &data, NULL, scores, results);
}

static plssvm_status train_network(fixture *test, double *results) {
    const plssvm_nn_data data = start_network(test);
    const size_t bytes = (size_t)plssvm_nn_describe(test->network)->parameters * sizeof(double);
    const double *before = parameters_now(test);
    plssvm_nn_optimizer optimizer = plssvm_nn_optimizer_of(PLSSVM_NN_ADAM);
    optimizer.rate = 0.05;
    plssvm_nn_train_options options = plssvm_nn_train_defaults();
    options.epochs = 3;
    options.optimizer = &optimizer;
    const plssvm_status status = plssvm_nn_train(test->context, test->network, &data, &options);
    memcpy(results, parameters_now(test), bytes);
    if (status != PLSSVM_OK)
        assert_memory_equal(results, before, bytes);
    return status;
}

/* Each job, and a fault besides "idle" that spoils it. */
static const struct {
    job run;
    const char *fault;
} JOBS[] = {
    {train_directly, "double-exponent"},
    {train_by_iterations, "double-exponent"},
    {train_on_a_working_set, "float-exponent"},
    {train_linear, NULL},
    {train_wide_linear, NULL},
    {train_with_landmarks, "double-exponent"},
    {tune, "double-exponent"},
    {tune_by_factor, "double-exponent"},
    {predict_in_float, "float-exponent"},
    {predict_in_double, "double-exponent"},
    {find_outputs, NULL},
    {find_gradient, NULL},
    {train_network, NULL},
};

static void start(fixture *test, plssvm_backend backend, int64_t cards) {
    static const int32_t one_card_twice[] = {0, 0};
    test->options.backend = backend;
    test->options.devices = one_card_twice;
    test->options.device_count = cards;
    test->warnings[0] = '\0';
    restart_context(test);
    assert_ok(context_device(test->context, INFINITY, &(device *){NULL}));
}

static const double *results_on_cpu(fixture *test, job job) {
    double *results = NEW(double, RESULTS);
    start(test, PLSSVM_BACKEND_OPENMP, 1);
    assert_ok(job(test, results));
    return results;
}

/* `limit` is a variable that narrows the fault, or NULL. A job that succeeds must be right. */
static plssvm_status run_with_fault(fixture *test, job job, const double *expected,
                                    const char *fault, const char *limit, const char *value) {
    double *results = NEW(double, RESULTS);
    if (limit)
        setenv(limit, value, 1);
    setenv("EMULATOR_FAULT", fault, 1);
    const plssvm_status status = job(test, results);
    unsetenv("EMULATOR_FAULT");
    if (limit)
        unsetenv(limit);
    for (int i = 0; status == PLSSVM_OK && i < RESULTS; i++)
        assert_near(results[i], expected[i], 0.01);
    return status;
}

static const plssvm_verification *verification(const fixture *test) {
    return plssvm_context_verification(test->context);
}

TEST(every_job_on_a_sound_card_is_checked_and_passes) {
    for (int i = 0; i < LENGTH(JOBS); i++) {
        const double *expected = results_on_cpu(test, JOBS[i].run);
        assert_int_equal(verification(test)->rows, 0);
        start(test, PLSSVM_BACKEND_CUDA, 1);
        assert_ok(run_with_fault(test, JOBS[i].run, expected, "none", NULL, NULL));
        assert_true(verification(test)->rows > 0);
        assert_null(verification(test)->fault);
    }
}

TEST(a_wrong_card_that_was_named_fails_every_job_and_is_not_used_again) {
    for (int i = 0; i < LENGTH(JOBS); i++) {
        const double *expected = results_on_cpu(test, JOBS[i].run);
        for (const char *const *fault = (const char *[]){"idle", JOBS[i].fault, NULL}; *fault;
             fault++) {
            start(test, PLSSVM_BACKEND_CUDA, 1);
            assert_fails(run_with_fault(test, JOBS[i].run, expected, *fault, NULL, NULL),
                         PLSSVM_ERROR_DEVICE, "computes wrong results");
            assert_contains(verification(test)->fault, "computes wrong results");
            assert_fails(JOBS[i].run(test, NEW(double, RESULTS)), PLSSVM_ERROR_DEVICE,
                         "computes wrong results");
        }
    }
}

/* A group takes its GPUs however small the job. */
TEST(auto_leaves_wrong_cards_and_finishes_every_job_on_the_cpu) {
    for (int i = 0; i < LENGTH(JOBS); i++) {
        const double *expected = results_on_cpu(test, JOBS[i].run);
        start(test, PLSSVM_BACKEND_AUTO, 2);
        assert_ok(run_with_fault(test, JOBS[i].run, expected,
                                 JOBS[i].fault ? JOBS[i].fault : "idle", NULL, NULL));
        assert_contains(test->warnings, "computing on the CPU: ");
        assert_contains(test->warnings, "computes wrong results");
    }
}

TEST(a_predictor_keeps_its_vectors_on_the_cards_until_they_turn_wrong) {
    static const char text[] = "svm_type epsilon_svr\nkernel_type rbf\ngamma 1\nnr_class 2\n"
                               "total_sv 2\nrho 0.5\nSV\n2 1:0\n-1 1:1\n";
    test->options.verify = PLSSVM_VERIFY_FULL;
    start(test, PLSSVM_BACKEND_AUTO, 2);
    plssvm_model *model;
    plssvm_predictor *predictor;
    assert_ok(plssvm_model_from_bytes(test->context, text, strlen(text), &model));
    assert_ok(plssvm_predictor_create(test->context, model, NULL, &predictor));
    int64_t uploads[4];
    for (int call = 0; call < LENGTH(uploads); call++) {
        const double x = call / 4.0;
        double score;
        setenv("EMULATOR_FAULT", call < 2 ? "none" : "idle", 1);
        emulator_take_counts();
        const plssvm_status status =
            plssvm_predictor_dense(predictor, 1, 1, &x, &score, NULL, NULL);
        uploads[call] = emulator_take_counts().uploads;
        unsetenv("EMULATOR_FAULT");
        assert_ok(status);
        assert_near(score, 2 * exp(-x * x) - exp(-(x - 1) * (x - 1)) - 0.5, 1e-12);
    }
    assert_in_range(uploads[1], 1, uploads[0] - 1);
    assert_contains(test->warnings, "computing on the CPU: ");
    assert_int_equal(uploads[3], 0);
    plssvm_predictor_free(predictor);
    plssvm_model_free(model);
}

/* This much work repays a GPU that has started, against one thread. */
static plssvm_status train_large(fixture *test, double *results) {
    return train(test, fixed_table(test, 5000, 30, 0), PLSSVM_KERNEL_RBF, 0, results);
}

TEST(auto_leaves_a_single_card_that_is_wrong_or_stops_working) {
    static const char *const faults[][2] = {{"idle", "computes wrong results"},
                                            {"launch", "failed while starting a kernel"}};
    test->options.threads = 1;
    const double *expected = results_on_cpu(test, train_large);
    for (int i = 0; i < LENGTH(faults); i++) {
        start(test, PLSSVM_BACKEND_AUTO, 1);
        assert_ok(run_with_fault(test, train_large, expected, faults[i][0], NULL, NULL));
        assert_contains(test->warnings, faults[i][1]);
    }
}

/* These have enough rows to give each of three cards some. */
static plssvm_status train_on_three(fixture *test, double *results) {
    return train(test, fixed_table(test, 700, 4, 0), PLSSVM_KERNEL_RBF, 0, results);
}

static plssvm_status share_landmarks(fixture *test, double *results) {
    device_of(test)->costs.fewest_shared_rows = 1;
    return train_with_landmarks(test, results);
}

TEST(each_card_of_a_group_is_checked) {
    static const job jobs[] = {train_on_three, share_landmarks, predict_in_float};
    setenv("EMULATOR_DEVICES", "3", 1);
    for (int i = 0; i < LENGTH(jobs); i++) {
        const double *expected = results_on_cpu(test, jobs[i]);
        for (int card = 0; card < 3; card++) {
            start(test, PLSSVM_BACKEND_CUDA, PLSSVM_ALL_DEVICES);
            assert_fails(run_with_fault(test, jobs[i], expected, "idle", "EMULATOR_FAULT_CARD",
                                        formatted(test, "%d", card)),
                         PLSSVM_ERROR_DEVICE, "one of the 3 devices computes wrong results");
        }
    }
    start(test, PLSSVM_BACKEND_OPENMP, 1);
    unsetenv("EMULATOR_DEVICES");
}

/* A product's rows are in blocks of 128. */
TEST(a_prediction_that_is_wrong_only_in_its_last_block_is_found) {
    enum { ROWS = 30 * 128 + 1 };
    start(test, PLSSVM_BACKEND_CUDA, 1);
    setenv("EMULATOR_FAULT", "float-exponent", 1);
    setenv("EMULATOR_FAULT_FROM", "30", 1);
    const plssvm_status status = predict_in(test, PLSSVM_PRECISION_FLOAT, ROWS, NEW(double, ROWS));
    unsetenv("EMULATOR_FAULT");
    unsetenv("EMULATOR_FAULT_FROM");
    assert_fails(status, PLSSVM_ERROR_DEVICE, "a row's score");
}

/* A sweep of this network's first layer has 64 blocks for a whole batch, and one for 32 examples.
 */
enum { BATCH = 1024 };

static plssvm_nn_data start_large_batches(fixture *test, int64_t count, const char *layers) {
    make_network(test, 3, false, PLSSVM_NN_LOSS_SQUARED, layers);
    set_wave_parameters(test, 0.3);
    plssvm_nn_data data = plssvm_nn_data_of(count, wave(test, 3 * count, 1, 0));
    data.targets = wave(test, count, 1, 0.3);
    return data;
}

static plssvm_status find_large_loss(fixture *test, double *results) {
    const plssvm_nn_data data =
        start_large_batches(test, (int64_t)3 * BATCH, "dense:16,tanh,dense:1");
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    TRY(plssvm_nn_loss(test->context, test->network, &data, NULL, scores));
    results[0] = scores[PLSSVM_NN_TRAINING].sum / 100;
    return PLSSVM_OK;
}

static plssvm_status find_large_gradient(fixture *test, double *results) {
    const plssvm_nn_data data =
        start_large_batches(test, (int64_t)3 * BATCH, "dense:16,tanh,dense:1");
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    return plssvm_nn_gradient(test->context, test->network, &data, NULL, scores, results);
}

static plssvm_status train_layers(fixture *test, const char *layers, double *results) {
    const plssvm_nn_data data = start_large_batches(test, (int64_t)2 * BATCH, layers);
    plssvm_nn_optimizer optimizer = plssvm_nn_optimizer_of(PLSSVM_NN_SGD);
    plssvm_nn_train_options options = plssvm_nn_train_defaults();
    options.epochs = 2;
    options.batch = BATCH;
    options.optimizer = &optimizer;
    TRY(plssvm_nn_train(test->context, test->network, &data, &options));
    memcpy(results, parameters_now(test),
           (size_t)plssvm_nn_describe(test->network)->parameters * sizeof(double));
    return PLSSVM_OK;
}

static plssvm_status train_in_large_batches(fixture *test, double *results) {
    return train_layers(test, "dense:16,tanh,dense:1", results);
}

static plssvm_status train_with_dropout(fixture *test, double *results) {
    return train_layers(test, "dense:16,tanh,dropout:0.2,dense:1", results);
}

static const job LARGE_BATCHES[] = {find_large_loss, find_large_gradient, train_in_large_batches,
                                    train_with_dropout};

/* The card stops computing after some launches: ever more, until the job has no more than that. */
static void stop_at_every_point(fixture *test, job job) {
    const double *expected = results_on_cpu(test, job);
    int failures = 0;
    for (int64_t sound = 0;; sound += 1 + sound / 2) {
        emulator_take_counts();
        start(test, PLSSVM_BACKEND_CUDA, 1);
        const char *after = formatted(test, "%d", (int)(emulator_take_counts().launches + sound));
        const plssvm_status status =
            run_with_fault(test, job, expected, "idle", "EMULATOR_FAULT_AFTER", after);
        if (status == PLSSVM_OK)
            break;
        assert_fails(status, PLSSVM_ERROR_DEVICE, "computes wrong results");
        failures++;
    }
    assert_true(failures > 0);
}

TEST(a_card_that_stops_at_any_point_of_a_job_gives_no_wrong_result) {
    for (int i = 0; i < LENGTH(JOBS); i++)
        stop_at_every_point(test, JOBS[i].run);
}

/* What the idle blocks leave is NaN at first, and later an earlier batch's results. */
TEST(a_network_is_checked_in_launches_as_large_as_its_own) {
    setenv("EMULATOR_FAULT_FROM", "32", 1);
    for (int i = 0; i < LENGTH(LARGE_BATCHES); i++)
        stop_at_every_point(test, LARGE_BATCHES[i]);
    unsetenv("EMULATOR_FAULT_FROM");
}

TEST(auto_leaves_a_card_that_makes_nan_of_a_large_batch) {
    for (int i = 0; i < LENGTH(LARGE_BATCHES); i++) {
        const double *expected = results_on_cpu(test, LARGE_BATCHES[i]);
        start(test, PLSSVM_BACKEND_AUTO, 2);
        assert_ok(
            run_with_fault(test, LARGE_BATCHES[i], expected, "idle", "EMULATOR_FAULT_FROM", "32"));
        assert_contains(test->warnings, "computes wrong results");
    }
}

/* The second call is too small to be due for a check. Its network is wider, so it has fresh memory.
 */
TEST(nan_from_a_card_is_not_blamed_on_the_data_in_an_unchecked_call) {
    start(test, PLSSVM_BACKEND_CUDA, 1);
    assert_ok(find_gradient(test, NEW(double, RESULTS)));
    const plssvm_nn_data data = start_large_batches(test, 8, "dense:4000,tanh,dense:1");
    setenv("EMULATOR_FAULT", "idle", 1);
    const plssvm_status status = plssvm_nn_loss(test->context, test->network, &data, NULL,
                                                NEW(plssvm_nn_score, PLSSVM_NN_MASKS));
    unsetenv("EMULATOR_FAULT");
    assert_int_equal(verification(test)->unchecked_calls, 1);
    assert_fails(status, PLSSVM_ERROR_DEVICE, "computes wrong results");
}

TEST(a_full_check_takes_every_row_and_a_sample_takes_few) {
    const table table = fixed_table(test, 400, 4, 0);
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0.25, 1);
    start(test, PLSSVM_BACKEND_CUDA, 1);
    plssvm_train_report report = assert_tolerance_holds(test, &table, &options);
    assert_string_equal(report.verified, "residual");
    assert_in_range(report.verified_rows, 8, 40);

    test->options.verify = PLSSVM_VERIFY_FULL;
    start(test, PLSSVM_BACKEND_CUDA, 1);
    assert_ok(predict_in_double(test, NEW(double, RESULTS)));
    assert_int_equal(verification(test)->rows, RESULTS);
    report = assert_tolerance_holds(test, &table, &options);
    assert_true(report.verified_rows >= table.rows);

    start(test, PLSSVM_BACKEND_OPENMP, 1);
    assert_string_equal(assert_tolerance_holds(test, &table, &options).verified, "nothing");
}

TEST(of_many_tiny_calls_the_first_and_then_some_are_checked) {
    enum { CALLS = 200 };
    const table table = fixed_table(test, 300, 4, 0);
    const plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0.25, 1);
    plssvm_model *model;
    start(test, PLSSVM_BACKEND_OPENMP, 1);
    assert_ok(try_training(test, &table, &options, &model));
    start(test, PLSSVM_BACKEND_CUDA, 1);
    plssvm_dataset *row =
        dataset_of(test, &(struct table){1, 4, 0, table.values, table.labels, NULL});
    for (int call = 0; call < CALLS; call++) {
        assert_ok(plssvm_predict(test->context, model, row, NULL, &(double){0}));
        assert_true(verification(test)->rows > 0);
    }
    assert_in_range(verification(test)->unchecked_calls, CALLS / 2, CALLS - 3);
    plssvm_dataset_free(row);
    plssvm_model_free(model);
}
