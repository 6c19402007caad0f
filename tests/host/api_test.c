/* The public API's own promises: arrays, options, classes, callbacks and threads. */
#include "data/dataset.h"
#include "data/model.h"
#include "oracle.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

static plssvm_status train_text(fixture *test, const char *text,
                                const plssvm_train_options *options, plssvm_model **model) {
    plssvm_dataset *dataset;
    write_text("data", text);
    assert_ok(plssvm_dataset_read(test->context, "data", &dataset));
    const plssvm_status status = plssvm_train(test->context, dataset, options, model);
    plssvm_dataset_free(dataset);
    return status;
}

TEST(csr_arrays_in_any_order_equal_dense_ones) {
    plssvm_dataset *sets[2];
    assert_ok(plssvm_dataset_from_dense(test->context, 3, 3, (double[]){1, 0, 2, 0, 0, 0, 0, 3, 0},
                                        NULL, &sets[0]));
    assert_ok(plssvm_dataset_from_csr(test->context, 3, 3, (int64_t[]){1, 4, 4, 5},
                                      (int32_t[]){9, 2, 1, 0, 1}, (double[]){9, 2, 0, 1, 3}, NULL,
                                      &sets[1]));
    for (int i = 0; i < 2; i++) {
        assert_memory_equal(sets[i]->rows.starts, ((int64_t[]){0, 2, 2, 3}), 4 * sizeof(int64_t));
        assert_memory_equal(sets[i]->rows.indices, ((int32_t[]){1, 3, 2}), 3 * sizeof(int32_t));
        assert_memory_equal(sets[i]->rows.values, ((double[]){1, 2, 3}), 3 * sizeof(double));
        plssvm_dataset_free(sets[i]);
    }
}

TEST(messages_name_settings_in_the_contexts_wording_and_an_arrays_columns_from_0) {
    const char *const settings[] = {"(--scale range)", "(scale='range')"};
    plssvm_train_options options = plssvm_train_defaults();
    options.kernel = PLSSVM_KERNEL_CHI_SQUARED;
    plssvm_dataset *dataset;
    plssvm_model *model;
    assert_ok(plssvm_dataset_from_dense(test->context, 2, 2, (double[]){1, 2, -3, 4},
                                        (double[]){0, 1}, &dataset));
    for (int wording = 0; wording < LENGTH(settings); wording++) {
        test->options.wording = (plssvm_wording)wording;
        restart_context(test);
        assert_fails(plssvm_train(test->context, dataset, &options, &model), PLSSVM_ERROR_DATA,
                     "row 1: column 0 is negative");
        assert_contains(plssvm_last_error(test->context), settings[wording]);
    }
    plssvm_dataset_free(dataset);
    assert_fails(train_text(test, "0 1:1\n1 1:-3\n", &options, &model), PLSSVM_ERROR_DATA,
                 "row 2: feature 1 is negative");

    plssvm_context *context;
    plssvm_context_options unknown = plssvm_context_defaults();
    unknown.wording = (plssvm_wording)2;
    assert_int_equal(plssvm_context_create(&unknown, &context), PLSSVM_ERROR_ARGUMENT);
    assert_contains(plssvm_last_error(context), "wording");
    plssvm_context_free(context);
}

TEST(bad_arrays_are_refused_with_their_row) {
    plssvm_context *context = test->context;
    plssvm_dataset *set;
    const double two[] = {1, 2};
    assert_fails(plssvm_dataset_from_dense(context, 2, 1, (double[]){1, NAN}, NULL, &set),
                 PLSSVM_ERROR_DATA, "row 1, column 0");
    assert_fails(plssvm_dataset_from_dense(context, 2, 1, two, (double[]){INFINITY, 1}, &set),
                 PLSSVM_ERROR_DATA, "row 0: the label");
    assert_fails(plssvm_dataset_from_dense(context, 0, 1, two, NULL, &set), PLSSVM_ERROR_ARGUMENT,
                 "rows is 0");
    assert_fails(plssvm_dataset_from_dense(context, 2, 1, NULL, NULL, &set), PLSSVM_ERROR_ARGUMENT,
                 "NULL");
    assert_fails(plssvm_dataset_from_csr(context, 1, 2, (int64_t[]){0, 2}, (int32_t[]){0, 2}, two,
                                         NULL, &set),
                 PLSSVM_ERROR_DATA, "column 2");
    assert_fails(plssvm_dataset_from_csr(context, 1, 2, (int64_t[]){0, 2}, (int32_t[]){1, 1},
                                         (double[]){1, 1}, NULL, &set),
                 PLSSVM_ERROR_DATA, "column 1 comes twice");
    assert_fails(plssvm_dataset_from_csr(context, 2, 2, (int64_t[]){0, 2, 1}, (int32_t[]){0, 1},
                                         two, NULL, &set),
                 PLSSVM_ERROR_DATA, "row 1: its start");
    assert_null(set);
    assert_ok(plssvm_dataset_from_dense(context, 2, 1, two, two, &set));
    assert_fails(plssvm_dataset_set_weights(context, set, (double[]){1, -1}), PLSSVM_ERROR_DATA,
                 "row 1: the weight");
    assert_ok(plssvm_dataset_set_weights(context, set, (double[]){0, 0}));
    plssvm_model *model;
    assert_fails(plssvm_train(context, set, NULL, &model), PLSSVM_ERROR_DATA, "the weight 0");
    assert_fails(plssvm_train(context, NULL, NULL, &model), PLSSVM_ERROR_ARGUMENT,
                 "plssvm_train: a required pointer is NULL");
    plssvm_dataset_free(set);
}

TEST(options_of_an_older_or_newer_caller_work) {
    const char *rows = "1 1:1\n-1 1:-1\n";
    struct {
        plssvm_train_options known;
        int64_t added;
    } caller;
    plssvm_model *model;
    memset(&caller, 0xff, sizeof caller);
    plssvm_train_options_init(&caller.known, offsetof(plssvm_train_options, cost));
    assert_true(isnan(caller.known.cost)); /* past the older struct: neither written nor read */
    assert_ok(train_text(test, rows, &caller.known, &model));
    assert_near(model->coefficients[0], 1 / (2 - exp(-4)), 1e-15);
    plssvm_model_free(model);

    plssvm_train_options_init(&caller.known, sizeof caller);
    assert_ok(train_text(test, rows, &caller.known, &model));
    plssvm_model_free(model);
    caller.added = 1;
    assert_fails(train_text(test, rows, &caller.known, &model), PLSSVM_ERROR_ARGUMENT,
                 "does not have");
    assert_fails(train_text(test, rows, &(plssvm_train_options){0}, &model), PLSSVM_ERROR_ARGUMENT,
                 "_defaults()");
}

TEST(options_out_of_range_are_refused_by_name) {
    static const char *const names[] = {"cost", "tolerance", "gamma", "kernel", "degree"};
    plssvm_train_options options[LENGTH(names)];
    for (int i = 0; i < LENGTH(names); i++)
        options[i] = plssvm_train_defaults();
    options[0].cost = 0;
    options[1].tolerance = NAN;
    options[2].gamma = -1;
    options[3].kernel = 99;
    options[4].kernel = PLSSVM_KERNEL_POLYNOMIAL;
    options[4].degree = -1;
    plssvm_model *model;
    for (int i = 0; i < LENGTH(names); i++)
        assert_fails(train_text(test, "1 1:1\n2\n", &options[i], &model), PLSSVM_ERROR_ARGUMENT,
                     names[i]);
}

TEST(a_context_that_failed_keeps_its_message_and_refuses_work) {
    plssvm_context_free(test->context);
    test->options.backend =
        plssvm_backend_built(PLSSVM_BACKEND_HIP) ? PLSSVM_BACKEND_CUDA : PLSSVM_BACKEND_HIP;
    assert_fails(plssvm_context_create(&test->options, &test->context), PLSSVM_ERROR_DEVICE,
                 "this build has no");
    assert_fails(plssvm_output_check(test->context, "file"), PLSSVM_ERROR_DEVICE,
                 "this build has no");
}

TEST(classes_come_in_the_order_of_libsvm) {
    static const struct {
        const char *rows;
        double labels[3];
    } cases[] = {{"-1 1:1\n1 1:2\n", {1, -1}},
                 {"0 1:1\n1 1:2\n", {0, 1}},
                 {"-1 1:1\n5 1:3\n1 1:2\n5\n", {-1, 5, 1}}};
    for (int i = 0; i < LENGTH(cases); i++) {
        plssvm_model *model;
        assert_ok(train_text(test, cases[i].rows, NULL, &model));
        assert_memory_equal(model->info.labels, cases[i].labels,
                            (size_t)model->info.classes * sizeof(double));
        plssvm_model_free(model);
    }
}

TEST(labels_that_are_not_classes_suggest_regression) {
    plssvm_model *model;
    assert_fails(train_text(test, "1 1:1\n\n1.70 1:2\n", NULL, &model), PLSSVM_ERROR_DATA,
                 "data: line 3: '1.70'");
    assert_fails(train_text(test, "1 1:1\n3e9 1:2\n", NULL, &model), PLSSVM_ERROR_DATA, "-s 3");
    assert_fails(train_text(test, "1:1\n1:2\n", NULL, &model), PLSSVM_ERROR_DATA, "has no labels");
    const table table = make_table(test, 4097, 1, 4097, 1);
    plssvm_dataset *dataset = dataset_of(test, &table);
    assert_fails(plssvm_train(test->context, dataset, NULL, &model), PLSSVM_ERROR_DATA,
                 "limit of 4096 classes; regression");
    plssvm_dataset_free(dataset);
}

TEST(gamma_follows_the_largest_index_or_the_variance) {
    plssvm_train_options options = plssvm_train_defaults();
    plssvm_model *model;
    assert_ok(train_text(test, "1 1:2 4:0\n-1 2:2\n", &options, &model));
    assert_near(model->info.gamma, 0.25, 0);
    plssvm_model_free(model);
    options.gamma_rule = PLSSVM_GAMMA_SCALE; /* the entries 2 0 0 0 0 2 0 0 have the variance 3/4 */
    assert_ok(train_text(test, "1 1:2 4:0\n-1 2:2\n", &options, &model));
    assert_near(model->info.gamma, 1.0 / 3, 1e-15);
    plssvm_model_free(model);
}

typedef struct watcher {
    pthread_t caller;
    int calls_left;
    bool wrong;
    bool saw_residual;
} watcher;

static bool watch(const plssvm_progress *progress, void *user_data) {
    watcher *watcher = user_data;
    watcher->wrong |= !pthread_equal(pthread_self(), watcher->caller) || watcher->calls_left == 0 ||
                      !(progress->fraction >= 0 && progress->fraction <= 1);
    watcher->saw_residual |= progress->iteration > 0 && progress->residual > 0;
    return --watcher->calls_left > 0;
}

TEST(training_can_be_cancelled_at_every_call_of_its_callback) {
    const table table = make_table(test, 420, 4, 2, 1);
    watcher watcher = {.caller = pthread_self()};
    test->options.progress = watch;
    test->options.user_data = &watcher;
    restart_context(test);
    plssvm_dataset *dataset = dataset_of(test, &table);
    plssvm_model *model = NULL;
    for (int calls = 1; !model; calls++) {
        watcher.calls_left = calls;
        const plssvm_status status = plssvm_train(test->context, dataset, NULL, &model);
        assert_int_equal(status, watcher.calls_left == 0 ? PLSSVM_CANCELLED : PLSSVM_OK);
    }
    assert_false(watcher.wrong);
    assert_true(watcher.saw_residual);
    plssvm_model_free(model);
    plssvm_dataset_free(dataset);
}

typedef struct worker {
    pthread_t thread;
    const plssvm_dataset *dataset;
    plssvm_model *model;
} worker;

static void *train_alone(void *argument) {
    worker *worker = argument;
    plssvm_context *context;
    if (plssvm_context_create(NULL, &context) == PLSSVM_OK)
        plssvm_train(context, worker->dataset, NULL, &worker->model);
    plssvm_context_free(context);
    return NULL;
}

TEST(eight_threads_with_their_own_contexts_train_equal_models) {
    const table table = make_table(test, 1200, 6, 4, 1);
    plssvm_dataset *dataset = dataset_of(test, &table);
    worker workers[8];
    for (int i = 0; i < LENGTH(workers); i++) {
        workers[i] = (worker){.dataset = dataset};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, train_alone, &workers[i]), 0);
    }
    for (int i = 0; i < LENGTH(workers); i++)
        pthread_join(workers[i].thread, NULL);
    for (int i = LENGTH(workers) - 1; i >= 0; i--) {
        assert_non_null(workers[i].model);
        assert_memory_equal(workers[i].model->coefficients, workers[0].model->coefficients,
                            sizeof(double) * 1200 * 3);
        plssvm_model_free(workers[i].model);
    }
    plssvm_dataset_free(dataset);
}
