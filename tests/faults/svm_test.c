/* Training, and all that is built on it, short of memory. The longer jobs have one thread, since
 * waking another costs more than they do. */
#include "backend/training.h"
#include "data/model.h"
#include "faults/starve.h"

#include <string.h>

enum { ROWS = 24, FEATURES = 3 };

typedef struct setting {
    table table;
    plssvm_dataset *data;
    plssvm_train_options options;
    plssvm_model *model;
    plssvm_predict_options predicting;
} setting;

static setting setting_of(fixture *test, table table, plssvm_kernel kernel) {
    setting made = {table, dataset_of(test, &table), options_for(&table, kernel, 0.5, 2), NULL,
                    plssvm_predict_defaults()};
    made.options.tolerance = 1e-5;
    return made;
}

static setting small_setting(fixture *test, int64_t classes, plssvm_kernel kernel) {
    return setting_of(test, with_weights(test, make_table(test, ROWS, FEATURES, classes, 1)),
                      kernel);
}

/* Float rules out the direct solver, however small the system. */
static setting iterated(setting setting) {
    setting.options.precision = PLSSVM_PRECISION_FLOAT;
    return setting;
}

static void starve_setting(fixture *test, const char *name, job *job, setting setting) {
    starve(test, name, job, &setting);
    plssvm_model_free(setting.model);
    plssvm_dataset_free(setting.data);
}

static void name_device_twice(fixture *test) {
    static const int32_t twice[] = {0, 0};
    test->options.devices = twice;
    test->options.device_count = 2;
    test->options.threads = 1;
}

static plssvm_status train(plssvm_context *context, const void *input, double *results) {
    const setting *setting = input;
    plssvm_model *model;
    TRY(plssvm_train(context, setting->data, &setting->options, &model));
    const plssvm_model_info *info = &model->info;
    for (int64_t score = 0; score < info->scores; score++) {
        *results++ = info->rho[score];
        *results++ = model->slopes ? model->slopes[score] : info->error_scale;
    }
    memcpy(results, model->coefficients,
           (size_t)smaller(info->vectors * model->width, MOST_RESULTS / 2) * sizeof(double));
    plssvm_model_free(model);
    return PLSSVM_OK;
}

static plssvm_status predict(plssvm_context *context, const void *input, double *results) {
    const setting *setting = input;
    const int64_t rows = setting->table.rows;
    double *scores = results + rows;
    return plssvm_predict_all(
        context, setting->model, setting->data, &setting->predicting, results, scores,
        setting->options.probabilities ? scores + rows * setting->model->info.scores : NULL);
}

static setting trained(fixture *test, setting setting) {
    assert_ok(plssvm_train(test->context, setting.data, &setting.options, &setting.model));
    return setting;
}

static setting sparse_setting(fixture *test, plssvm_kernel kernel) {
    return setting_of(test, make_table(test, ROWS, 200, 2, 0.02), kernel);
}

static setting precomputed_setting(fixture *test) {
    const table rows = make_table(test, ROWS, FEATURES, 2, 1);
    const plssvm_train_options options = options_for(&rows, PLSSVM_KERNEL_RBF, 0.5, 2);
    return setting_of(test, kernel_table(test, &options, &rows, &rows), PLSSVM_KERNEL_PRECOMPUTED);
}

static plssvm_status describe(plssvm_context *context, const void *input, double *results) {
    (void)input;
    const plssvm_device_info *info;
    TRY(plssvm_device_describe(context, &info));
    results[0] = (double)info->devices;
    return PLSSVM_OK;
}

TEST(card_or_cpu_a_context_starts_or_says_that_memory_ran_out) {
    starve_with_start(test, "one device", describe, NULL);
    name_device_twice(test);
    starve_with_start(test, "two devices", describe, NULL);
}

TEST(card_or_cpu_a_direct_solve_survives_each_failed_allocation) {
    starve_setting(test, "cholesky", train, small_setting(test, 3, PLSSVM_KERNEL_RBF));
    starve_setting(test, "normal equations", train, small_setting(test, 3, PLSSVM_KERNEL_LINEAR));
}

TEST(card_or_cpu_iterations_survive_each_failed_allocation) {
    starve_setting(test, "conjugate gradients", train,
                   iterated(small_setting(test, 0, PLSSVM_KERNEL_RBF)));
}

TEST(card_or_cpu_prediction_survives_each_failed_allocation) {
    setting classes = small_setting(test, 3, PLSSVM_KERNEL_RBF);
    classes.options.probabilities = 1;
    starve_setting(test, "probabilities", predict, trained(test, classes));
    starve_setting(test, "sparse rows", predict,
                   trained(test, sparse_setting(test, PLSSVM_KERNEL_POLYNOMIAL)));
    starve_setting(test, "a linear model", predict,
                   trained(test, small_setting(test, 0, PLSSVM_KERNEL_LINEAR)));
    starve_setting(test, "a precomputed kernel", predict, trained(test, precomputed_setting(test)));
}

TEST(landmarks_survive_each_failed_allocation) {
    test->options.threads = 1;
    setting setting = small_setting(test, 2, PLSSVM_KERNEL_RBF);
    setting.options.landmarks = 4;
    starve(test, "landmarks", train, &setting);
    setting.options.precision = PLSSVM_PRECISION_FLOAT; /* which has no second try in double */
    starve_setting(test, "landmarks in float", train, setting);
}

TEST(each_loss_survives_each_failed_allocation) {
    setting pairs = small_setting(test, 4, PLSSVM_KERNEL_RBF);
    pairs.options.loss = PLSSVM_LOSS_SQUARED_HINGE;
    starve_setting(test, "the squared hinge", train, pairs);
    test->options.threads = 1;
    setting tube = setting_of(test, make_table(test, 140, 1, 0, 1), PLSSVM_KERNEL_RBF);
    tube.options.loss = PLSSVM_LOSS_EPSILON;
    tube.options.epsilon = 0.3;
    starve_setting(test, "a working set", train, iterated(tube));
    setting robust = setting_of(test, make_table(test, 3, 1, 0, 1), PLSSVM_KERNEL_RBF);
    robust.options.loss = PLSSVM_LOSS_HUBER;
    starve_setting(test, "Huber's threshold", train, robust);
}

TEST(card_or_cpu_many_pairs_survive_each_failed_allocation) {
    test->options.threads = 1;
    starve_setting(test, "ten pairs", train, iterated(small_setting(test, 5, PLSSVM_KERNEL_RBF)));
}

TEST(a_narrow_kernel_survives_each_failed_allocation) {
    test->options.threads = 1;
    const table line = make_table(test, 2048, 1, 0, 1);
    setting narrow = setting_of(test, line, PLSSVM_KERNEL_RBF);
    narrow.options.gamma = 1e6;
    narrow.options.tolerance = 1e-9;
    starve(test, "a sparse inverse factor", train, &narrow);
    narrow = trained(test, narrow);
    plssvm_dataset_free(narrow.data);
    narrow.table.rows = ROWS;
    narrow.data = dataset_of(test, &narrow.table);
    starve_setting(test, "skipped tiles", predict, narrow);
}

TEST(card_or_cpu_two_devices_survive_each_failed_allocation) {
    name_device_twice(test);
    starve_setting(test, "cholesky", train, small_setting(test, 2, PLSSVM_KERNEL_RBF));
    starve_setting(test, "prediction", predict,
                   trained(test, small_setting(test, 2, PLSSVM_KERNEL_RBF)));
}

TEST(iterations_on_two_devices_survive_each_failed_allocation) {
    name_device_twice(test);
    starve_setting(test, "iterations", train, iterated(small_setting(test, 2, PLSSVM_KERNEL_RBF)));
}

TEST(every_other_solver_survives_each_failed_allocation) {
    test->options.threads = 1;
    starve_setting(test, "flipped", train, small_setting(test, 2, PLSSVM_KERNEL_SIGMOID));
    setting approximated = small_setting(test, 3, PLSSVM_KERNEL_SIGMOID);
    approximated.options.landmarks = 9;
    starve_setting(test, "flipped landmarks", train, approximated);
    const table uneven = make_table(test, ROWS, 200, 0, 0.02);
    for (int64_t row = 0; row < uneven.rows; row++)
        uneven.values[row * 200] = 1e8 * noise();
    starve_setting(test, "primal", train, setting_of(test, uneven, PLSSVM_KERNEL_LINEAR));
    starve_setting(test, "precomputed", train, precomputed_setting(test));
    starve_setting(
        test, "sparse pairs", train,
        iterated(setting_of(test, make_table(test, ROWS, 200, 3, 0.02), PLSSVM_KERNEL_LAPLACIAN)));
    starve_setting(test, "linear iterations", train,
                   iterated(sparse_setting(test, PLSSVM_KERNEL_LINEAR)));
    const table stamps = make_table(test, ROWS, 2, 0, 1);
    for (double *row = stamps.values; row < stamps.values + stamps.rows * 2; row += 2) {
        row[0] = 1e10 * row[0];
        row[1] += row[0]; /* too like the first column for the normal equations */
    }
    starve_setting(test, "least squares", train, setting_of(test, stamps, PLSSVM_KERNEL_LINEAR));
    setting narrow = small_setting(test, 2, PLSSVM_KERNEL_RBF);
    narrow.options.gamma = 1e4;
    starve_setting(test, "a gamma that gets a warning", train, narrow);
    setting all = iterated(small_setting(test, 3, PLSSVM_KERNEL_RBF));
    all.options.multiclass = PLSSVM_SCHEME_ONE_VS_ALL;
    all.options.gamma = 0;
    all.options.gamma_rule = PLSSVM_GAMMA_SCALE;
    all.options.class_weights = &(plssvm_class_weight){2, NULL, 3};
    all.options.class_weight_count = 1;
    starve_setting(test, "one against all", train, all);
}

static plssvm_status cross_validate(plssvm_context *context, const void *input, double *results) {
    const setting *setting = input;
    return plssvm_cross_validate(context, setting->data, &setting->options, 2, results);
}

TEST(training_on_folds_survives_each_failed_allocation) {
    test->options.threads = 1;
    starve_setting(test, "cross-validation", cross_validate,
                   small_setting(test, 3, PLSSVM_KERNEL_RBF));
    starve_setting(test, "a precomputed kernel", cross_validate, precomputed_setting(test));
    for (int64_t classes = 0; classes <= 2; classes += 2) {
        setting setting = small_setting(test, classes, PLSSVM_KERNEL_RBF);
        setting.options.probabilities = 1;
        starve_setting(test, classes ? "probabilities" : "the scale of errors", train, setting);
    }
}

static plssvm_status tune(plssvm_context *context, const void *input, double *results) {
    const setting *setting = input;
    plssvm_tuning *tuning;
    TRY(plssvm_tune(context, setting->data, &setting->options, &tuning));
    results[0] = tuning->gamma;
    results[1] = tuning->cost;
    results[2] = tuning->error;
    plssvm_tuning_free(tuning);
    return PLSSVM_OK;
}

TEST(tuning_survives_each_failed_allocation) {
    test->options.threads = 1;
    setting setting = small_setting(test, 0, PLSSVM_KERNEL_RBF);
    setting.options.gamma = 0;
    starve_setting(test, "gamma and cost", tune, setting);
    starve_setting(test, "a linear kernel", tune, small_setting(test, 3, PLSSVM_KERNEL_LINEAR));
    starve_setting(test, "rows enough for a factor", tune,
                   setting_of(test, make_table(test, 1025, 2, 0, 1), PLSSVM_KERNEL_LINEAR));
}

static plssvm_status tune_thoroughly(plssvm_context *context, const void *input, double *results) {
    const setting *setting = input;
    plssvm_tune_options search = plssvm_tune_defaults();
    search.thorough = 1;
    plssvm_tuning *tuning;
    TRY(plssvm_tune_with(context, setting->data, &setting->options, &search, &tuning));
    results[0] = tuning->error;
    results[1] = tuning->importances->scale;
    plssvm_tuning_free(tuning);
    return PLSSVM_OK;
}

TEST(a_thorough_search_survives_each_failed_allocation) {
    test->options.threads = 1;
    setting setting = setting_of(test, make_table(test, 8, 2, 0, 1), PLSSVM_KERNEL_MATERN32);
    setting.options.gamma = 0;
    assert_ok(plssvm_dataset_set_groups(test->context, setting.data,
                                        (int64_t[]){0, 1, 0, 1, 0, 1, 0, 1}));
    starve_setting(test, "a thorough search", tune_thoroughly, setting);
}

static plssvm_status find_residuals(plssvm_context *context, const void *input, double *results) {
    const setting *setting = input;
    return plssvm_residuals(context, setting->data, &setting->options, results);
}

static plssvm_status find_intervals(plssvm_context *context, const void *input, double *results) {
    const setting *setting = input;
    plssvm_error_bars *bars;
    TRY(plssvm_error_bars_create(context, setting->model, NULL, &bars));
    const plssvm_status status =
        plssvm_error_bars_intervals(context, bars, setting->data, 0.5, results);
    plssvm_error_bars_free(bars);
    return status;
}

TEST(several_targets_and_their_error_bars_survive_each_failed_allocation) {
    test->options.threads = 1;
    const table rows = make_table(test, ROWS, FEATURES, 0, 1);
    setting setting = setting_of(test, rows, PLSSVM_KERNEL_RBF);
    assert_ok(plssvm_dataset_set_targets(test->context, setting.data, FEATURES, rows.values));
    setting.options.probabilities = 1;
    starve(test, "several targets", train, &setting);
    starve(test, "residuals", find_residuals, &setting);
    starve_setting(test, "intervals", find_intervals, trained(test, setting));
}

static plssvm_status judge(plssvm_context *context, const void *input, double *results) {
    const setting *setting = input;
    plssvm_metrics *metrics;
    const plssvm_metrics_summary *summary;
    plssvm_status status;
    TRY(predict(context, setting, results));
    TRY(plssvm_metrics_create(context, setting->model, PLSSVM_DETAIL_CLASSES, &metrics));
    for (int piece = 0; piece < 2; piece++)
        TRY_OR_CLEAN(plssvm_metrics_add(context, metrics, setting->data, results, results + ROWS));
    TRY_OR_CLEAN(plssvm_metrics_summarize(context, metrics, &summary));
    results[0] = (double)summary->correct;
    memcpy(results + 1, summary->auc, (size_t)summary->classes * sizeof(double));
cleanup:
    plssvm_metrics_free(metrics);
    return status;
}

TEST(metrics_survive_each_failed_allocation) {
    starve_setting(test, "metrics", judge,
                   trained(test, small_setting(test, 3, PLSSVM_KERNEL_RBF)));
}

static plssvm_status measure(plssvm_context *context, const void *input, double *results) {
    const plssvm_measure_options *options = input;
    plssvm_dataset *data;
    plssvm_measurement *measurement;
    TRY(plssvm_dataset_synthesize(context, ROWS, FEATURES, 1, &data));
    const plssvm_status status = plssvm_measure(context, data, options, &measurement);
    plssvm_dataset_free(data);
    TRY(status);
    results[0] = measurement->error <= measurement->allowed_error;
    plssvm_measurement_free(measurement);
    return PLSSVM_OK;
}

TEST(measuring_survives_each_failed_allocation) {
    plssvm_measure_options options = plssvm_measure_defaults();
    options.repeats = 1;
    options.seconds = 0;
    options.side = 8;
    test->options.memory_limit = 1 << 20;
    for (options.workload = 0; plssvm_workload_name(options.workload); options.workload++)
        if (options.workload != PLSSVM_WORK_PEAK) /* whose number of runs follows the clock */
            starve(test, plssvm_workload_name(options.workload), measure, &options);
}
