#include "bench/suite.h"

#include "bench/spelling.h"
#include "bench/tables.h"
#include "common/training_files.h"

#include <inttypes.h>
#include <time.h>

/* The version goes up whenever a case comes to mean other work, or other data. */
enum { SUITE_VERSION = 1, SEED = 1 };

/* The most that the network's workload takes. */
enum { NETWORK_ROWS = 2048 };

typedef struct suite {
    const char *name;
    size_list rows;
    size_list features;
    int64_t side;
    int32_t repeats;
    double seconds;
    double extra_seconds; /* for measuring a noisy case again */
} suite;

static const suite FULL = {"full", {3, {4096, 16384, 65536}}, {3, {16, 128, 784}}, 2048, 5, 0.2, 5};
static const suite QUICK = {"quick", {2, {2048, 6144}}, {2, {16, 128}}, 1024, 3, 0.03, 0.25};

/* Of rows^2 (features + 32), for each CPU thread: a size past this would take many minutes. */
static const double MOST_WORK = 1.2e11;

typedef struct bench {
    program *program;
    const bench_settings *settings;
    const suite *usual;
    suite suite; /* the same, as the flags have changed it */
    FILE *table;
    plssvm_dataset *data; /* the user's, or NULL */
    bool whole;           /* no device had to be left out */

    /* Of the device at work. */
    run run;
    json_t *results;
} bench;

/* One size of rows. Without a data set, its cases are skipped for the reason. */
typedef struct sized_data {
    int64_t rows;
    int64_t features;
    plssvm_dataset *dataset;
    long_text reason;
} sized_data;

static json_t *describe_measurement(const plssvm_measurement *found) {
    return json_pack("{ss sf sf sf sI sf sf sf sf sf sf}", "status", "ok", "seconds",
                     found->seconds, "spread", found->spread, "fastest_seconds",
                     found->fastest_seconds, "repeats", (json_int_t)found->repeats, "setup_seconds",
                     found->setup_seconds, "warmup_seconds", found->warmup_seconds, "operations",
                     found->operations, "bytes", found->bytes, "error", found->error,
                     "allowed_error", found->allowed_error);
}

/* A message may quote a file's name, which need not be UTF-8. */
static json_t *describe_absence(const char *status, const char *reason) {
    long_text ascii = printable(reason);
    for (char *letter = ascii.text; *letter; letter++)
        *letter = (char)(*letter & 0x80 ? '?' : *letter);
    return json_pack("{ss ss}", "status", status, "reason", ascii.text);
}

static json_t *measure_case(const bench *bench, const sized_data *data,
                            const plssvm_measure_options *options) {
    plssvm_context *context = bench->program->context;
    if (data->reason.text[0])
        return describe_absence("skipped", data->reason.text);
    plssvm_measurement *found;
    const plssvm_status status = plssvm_measure(context, data->dataset, options, &found);
    if (status != PLSSVM_OK)
        return describe_absence(
            status == PLSSVM_ERROR_MEMORY || status == PLSSVM_ERROR_DATA ? "skipped" : "failed",
            plssvm_last_error(context));
    json_t *described = describe_measurement(found);
    plssvm_measurement_free(found);
    return described;
}

static bool has_kernel(plssvm_workload workload) {
    return workload != PLSSVM_WORK_MATRIX && workload != PLSSVM_WORK_NETWORK;
}

static bool run_case(const bench *bench, const sized_data *data,
                     const plssvm_measure_options *options) {
    const int64_t rows = options->workload == PLSSVM_WORK_NETWORK && data->rows > NETWORK_ROWS
                             ? NETWORK_ROWS
                             : data->rows;
    json_t *object = json_pack(
        "{ss ss* ss sI sI}", "workload", plssvm_workload_name(options->workload), "kernel",
        has_kernel(options->workload) ? plssvm_kernel_name(options->kernel) : NULL, "precision",
        options->precision == PLSSVM_PRECISION_FLOAT ? "float" : "double", "rows", (json_int_t)rows,
        "features", (json_int_t)data->features);
    json_error_t error = {.text = "out of memory"};
    result measured;
    if (json_array_append_new(bench->results, object) != 0 ||
        json_object_update_new(object, measure_case(bench, data, options)) != 0 ||
        !read_result(object, &bench->run.ceilings, &measured, &error) ||
        (measured.ok &&
         json_object_update_new(object,
                                json_pack("{ss sf sf}", "bound",
                                          measured.memory_bound ? "memory" : "arithmetic", "rate",
                                          measured.rate, "share", measured.share)) != 0))
        return complain(bench->program, "cannot record a result: %s", error.text);
    if (bench->table) {
        print_result(bench->table, &measured);
        fflush(bench->table);
    }
    return true;
}

static plssvm_measure_options options_for(const bench *bench, plssvm_workload workload,
                                          plssvm_precision precision) {
    plssvm_measure_options options = plssvm_measure_defaults();
    options.workload = workload;
    options.precision = precision;
    options.repeats = bench->suite.repeats;
    options.seconds = bench->suite.seconds;
    options.extra_seconds = bench->suite.extra_seconds;
    options.side = bench->suite.side;
    return options;
}

static bool is_case(const bench_settings *settings, const plssvm_measure_options *options) {
    /* A linear model's weights are found and used in double, whatever is asked for. */
    if ((options->workload == PLSSVM_WORK_TRAINING ||
         options->workload == PLSSVM_WORK_PREDICTION) &&
        options->kernel == PLSSVM_KERNEL_LINEAR && options->precision == PLSSVM_PRECISION_FLOAT)
        return false;
    const unsigned usual =
        1U << PLSSVM_KERNEL_LINEAR | 1U << PLSSVM_KERNEL_POLYNOMIAL | 1U << PLSSVM_KERNEL_RBF;
    const unsigned kernels = settings->kernels ? settings->kernels : usual;
    return is_chosen(settings->workloads, options->workload) &&
           is_chosen(settings->precisions, options->precision) &&
           (has_kernel(options->workload) ? is_chosen(kernels, options->kernel)
                                          : options->kernel == PLSSVM_KERNEL_LINEAR);
}

static bool run_workloads(const bench *bench, const sized_data *data, plssvm_workload first,
                          plssvm_workload last) {
    for (plssvm_workload workload = first; workload <= last; workload++)
        for (plssvm_kernel kernel = PLSSVM_KERNEL_LINEAR; plssvm_kernel_name(kernel); kernel++)
            for (plssvm_precision type = PLSSVM_PRECISION_FLOAT; type <= PLSSVM_PRECISION_DOUBLE;
                 type++) {
                plssvm_measure_options options = options_for(bench, workload, type);
                options.kernel = kernel;
                if (is_case(bench->settings, &options) && !run_case(bench, data, &options))
                    return false;
            }
    return true;
}

/* A network's step does not depend on the rows, so only the smallest size has one. */
static bool run_size(const bench *bench, int64_t rows, int64_t features, bool with_network) {
    const program *program = bench->program;
    const plssvm_workload last = with_network ? PLSSVM_WORK_NETWORK : PLSSVM_WORK_PREDICTION;
    bool needed = false;
    for (plssvm_workload workload = PLSSVM_WORK_FORM; workload <= last; workload++)
        needed |= is_chosen(bench->settings->workloads, workload);
    if (!needed)
        return true;
    sized_data data = {.rows = rows, .features = features};
    const double work = (double)rows * (double)rows * (double)(features + 32);
    if (program->options.backend == PLSSVM_BACKEND_OPENMP && !bench->settings->quick &&
        bench->settings->rows.count == 0 && work > MOST_WORK * (double)bench->run.threads)
        data.reason = printable("too slow for so few threads, unless --rows asks for it");
    else if (plssvm_dataset_synthesize(program->context, rows, features, SEED, &data.dataset) !=
             PLSSVM_OK)
        data.reason = printable(plssvm_last_error(program->context));
    const bool ran = run_workloads(bench, &data, PLSSVM_WORK_FORM, last);
    plssvm_dataset_free(data.dataset);
    return ran;
}

static bool run_cases(const bench *bench) {
    const suite *suite = &bench->suite;
    if (!run_workloads(bench, &(sized_data){.rows = suite->side, .features = suite->side},
                       PLSSVM_WORK_MATRIX, PLSSVM_WORK_MATRIX))
        return false;
    if (bench->data)
        return run_workloads(bench,
                             &(sized_data){plssvm_dataset_rows(bench->data),
                                           plssvm_dataset_features(bench->data),
                                           .dataset = bench->data},
                             PLSSVM_WORK_FORM, PLSSVM_WORK_NETWORK);
    for (int i = 0; i < suite->rows.count; i++)
        for (int j = 0; j < suite->features.count; j++)
            if (!run_size(bench, suite->rows.values[i], suite->features.values[j], i == 0))
                return false;
    return true;
}

/* A ceiling is the best run, and has more time than a case, since every share rests on it. */
static bool measure_ceiling(const bench *bench, plssvm_workload workload,
                            plssvm_precision precision, double *rate) {
    plssvm_measure_options options = options_for(bench, workload, precision);
    options.repeats = 4 * bench->usual->repeats;
    options.seconds = 5 * bench->usual->seconds;
    options.extra_seconds = 0;
    plssvm_measurement *found;
    if (plssvm_measure(bench->program->context, NULL, &options, &found) != PLSSVM_OK)
        return complain(bench->program, "cannot measure the device's %s: %s",
                        plssvm_workload_name(workload), plssvm_last_error(bench->program->context));
    *rate = (workload == PLSSVM_WORK_BANDWIDTH ? found->bytes : found->operations) /
            found->fastest_seconds;
    plssvm_measurement_free(found);
    return true;
}

/* On a shared machine, what neighbours leave of the memory's bandwidth changes by the minute. */
static void check_steadiness(const bench *bench, json_t *device) {
    const double NOTABLE = 1.3;
    const double before = bench->run.ceilings.bytes;
    double after;
    if (!measure_ceiling(bench, PLSSVM_WORK_BANDWIDTH, PLSSVM_PRECISION_DOUBLE, &after))
        return;
    json_object_set_new(device, "final_bytes_per_second", json_real(after));
    if (bench->table && (after > NOTABLE * before || before > NOTABLE * after))
        fprintf(bench->table, "Memory now reads at %s, so the shares of that ceiling are rough.\n",
                spell_bytes_rate(after).text);
}

static bool start_device(program *program, const plssvm_device_info **info, double *seconds) {
    plssvm_context_free(program->context);
    program->context = NULL;
    program->muted = false;
    const double began = seconds_now();
    const bool started = program_start(program) &&
                         succeeded(program, plssvm_device_describe(program->context, info));
    *seconds = seconds_now() - began;
    program->bar.enabled = false; /* the table shows progress, and drawing would be timed */
    program->muted = true;        /* advice on the data would come with every run */
    return started;
}

static bool run_device(bench *bench, json_t *devices) {
    program *program = bench->program;
    const plssvm_device_info *info;
    double startup;
    ceilings limits = {0};
    if (!start_device(program, &info, &startup) ||
        !measure_ceiling(bench, PLSSVM_WORK_BANDWIDTH, PLSSVM_PRECISION_DOUBLE, &limits.bytes) ||
        !measure_ceiling(bench, PLSSVM_WORK_PEAK, PLSSVM_PRECISION_FLOAT,
                         &limits.float_operations) ||
        !measure_ceiling(bench, PLSSVM_WORK_PEAK, PLSSVM_PRECISION_DOUBLE,
                         &limits.double_operations)) {
        bench->whole = false; /* the other devices' results are still worth having */
        return true;
    }
    char name[512];
    snprintf(name, sizeof name, "%" PRId64 " x %s", info->devices, info->processor);
    const int index =
        program->options.device_count > 0 ? program->devices[0] : program->options.device;
    json_t *object = json_pack(
        "{ss ss si sI ss ss ss ss si sI sf s{sf sf sf} s[]}", "name",
        bench->settings->name ? bench->settings->name
        : info->devices > 1   ? name
                              : info->processor,
        "backend", plssvm_backend_name(info->backend), "index", index, "device_count",
        (json_int_t)info->devices, "device", info->name, "processor", info->processor, "driver",
        info->driver, "compiler", info->compiler, "threads", (int)info->threads, "memory_limit",
        (json_int_t)program->options.memory_limit, "startup_seconds", startup, "ceilings",
        "bytes_per_second", limits.bytes, "float_operations_per_second", limits.float_operations,
        "double_operations_per_second", limits.double_operations, "results");
    json_error_t error = {.text = "out of memory"};
    if (json_array_append_new(devices, object) != 0 || !read_run(object, &bench->run, &error))
        return complain(program, "cannot record the device: %s", error.text);
    bench->results = json_object_get(object, "results");
    if (bench->table) {
        fputc('\n', bench->table);
        print_run_heading(bench->table, &bench->run);
    }
    if (!run_cases(bench))
        return false;
    if (json_array_size(bench->results) == 0)
        return complain(
            program, "the flags leave no case: a linear model is trained and used only in double");
    check_steadiness(bench, object);
    return true;
}

static int32_t count_chosen(const bench_settings *settings, plssvm_backend backend) {
    return is_chosen(settings->backends, backend) ? plssvm_device_count(backend) : 0;
}

static int32_t count_gpus(const bench_settings *settings) {
    return count_chosen(settings, PLSSVM_BACKEND_CUDA) + count_chosen(settings, PLSSVM_BACKEND_HIP);
}

static bool run_devices(bench *bench, json_t *devices) {
    const bench_settings *settings = bench->settings;
    plssvm_context_options *options = &bench->program->options;
    for (options->backend = PLSSVM_BACKEND_OPENMP; options->backend <= PLSSVM_BACKEND_HIP;
         options->backend++) {
        const bool on_cpu = options->backend == PLSSVM_BACKEND_OPENMP;
        const int32_t count = count_chosen(settings, options->backend);
        /* Without a list, each device has a run of its own; but ranks share them out. */
        options->device_count = on_cpu && count_gpus(settings) > 0 ? 0 : settings->device_count;
        const bool together = options->device_count != 0 || bench->program->ranks > 1;
        for (options->device = 0; options->device < (together ? count > 0 : count);
             options->device++)
            if (!run_device(bench, devices))
                return false;
    }
    return json_array_size(devices) > 0;
}

/* What is asked for by name must be there, and that shows before any work. */
static bool check_devices(program *program, const bench_settings *settings) {
    const int32_t gpus = count_gpus(settings);
    for (plssvm_backend backend = PLSSVM_BACKEND_CUDA; backend <= PLSSVM_BACKEND_HIP; backend++)
        if (settings->backends >> backend & 1 && plssvm_device_count(backend) == 0)
            return complain(program,
                            plssvm_backend_built(backend) ? "the %s backend finds no GPU"
                                                          : "this build has no %s backend",
                            plssvm_backend_name(backend));
    for (int64_t i = 0; i < settings->device_count; i++)
        if (program->devices[i] >= (gpus > 0 ? gpus : 1))
            return complain(program, "there is no device %d", program->devices[i]);
    return true;
}

static json_t *describe_suite(const bench *bench) {
    if (!bench->data)
        return json_pack("{ss si si}", "name", bench->suite.name, "version", SUITE_VERSION, "seed",
                         SEED);
    char checksum[16];
    snprintf(checksum, sizeof checksum, "%08" PRIx32, plssvm_dataset_checksum(bench->data));
    return json_pack("{ss si ss}", "name", bench->suite.name, "version", SUITE_VERSION,
                     "data_checksum", checksum);
}

static json_t *run_report(bench *bench) {
    char date[32] = "";
    struct tm now;
    if (gmtime_r(&(time_t){time(NULL)}, &now))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &now);
    json_t *root = json_pack("{si so ss ss s[]}", "bench_report_version", REPORT_VERSION, "suite",
                             describe_suite(bench), "library_version", plssvm_version(), "date",
                             date, "devices");
    if (root && bench->table)
        fprintf(bench->table, "svm-bench %s, %s\n", plssvm_version(),
                spell_suite(json_object_get(root, "suite")).text);
    if (root ? run_devices(bench, json_object_get(root, "devices"))
             : complain(bench->program, "out of memory"))
        return root;
    json_decref(root);
    return NULL;
}

json_t *run_suite(program *program, const bench_settings *settings, FILE *table, bool *whole) {
    const suite *usual = settings->quick ? &QUICK : &FULL;
    bench bench = {program, settings, usual, *usual, .table = table, .whole = true};
    if (settings->rows.count > 0)
        bench.suite.rows = settings->rows;
    if (settings->features.count > 0)
        bench.suite.features = settings->features;
    if (settings->repeats > 0) {
        bench.suite.repeats = (int32_t)settings->repeats;
        bench.suite.seconds = bench.suite.extra_seconds = 0;
    }
    const bool ready =
        check_devices(program, settings) &&
        (!settings->data_path || read_training_data(program, settings->data_path, NULL,
                                                    PLSSVM_TASK_CLASSIFICATION, &bench.data)) &&
        (!bench.data ||
         (plssvm_dataset_nonzeros(bench.data) > 0 && plssvm_dataset_features(bench.data) > 0) ||
         complain(program, "%s has no features to compute with", settings->data_path));
    progress_bar_erase(&program->bar);
    json_t *root = ready ? run_report(&bench) : NULL;
    plssvm_dataset_free(bench.data);
    *whole = bench.whole;
    return root;
}
