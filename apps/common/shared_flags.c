#include "common/shared_flags.h"

#include <math.h>
#include <string.h>

static bool set_quiet(const argument *argument, void *settings) {
    (void)settings;
    argument->program->quiet = true;
    return true;
}

static bool set_force(const argument *argument, void *settings) {
    (void)settings;
    argument->program->force = true;
    return true;
}

bool set_memory(const argument *argument, void *settings) {
    (void)settings;
    double megabytes;
    if (!read_positive(argument, &megabytes))
        return false;
    argument->program->options.memory_limit = (int64_t)ceil(fmin(megabytes * 0x1p20, 0x1p62));
    return true;
}

static bool set_backend(const argument *argument, void *settings) {
    (void)settings;
    int index = 0;
    const bool known = strcmp(argument->value, "automatic") == 0 ||
                       read_choice(argument, "auto|openmp|cuda|hip", &index);
    argument->program->options.backend = (plssvm_backend)index;
    return known;
}

bool set_tile(const argument *argument, void *settings) {
    (void)settings;
    int index;
    const bool known = read_choice(argument, "auto|portable", &index);
    argument->program->options.tile = (plssvm_tile)index;
    return known;
}

static bool set_verify(const argument *argument, void *settings) {
    (void)settings;
    int index;
    const bool known = read_choice(argument, "sample|full", &index);
    argument->program->options.verify = (plssvm_verify)index;
    return known;
}

static bool set_precision(const argument *argument, void *settings) {
    (void)settings;
    int index;
    const bool known = read_choice(argument, "auto|float|double", &index);
    argument->program->precision = (plssvm_precision)index;
    return known;
}

static bool take_device(const argument *item, void *target) {
    program *program = target;
    int64_t index;
    if (program->options.device_count == PLSSVM_MAX_DEVICES)
        return complain(program, "%s takes at most %d devices", item->name, PLSSVM_MAX_DEVICES);
    if (!read_integer(item, 0, INT32_MAX, &index))
        return false;
    program->devices[program->options.device_count++] = (int32_t)index;
    return true;
}

bool set_devices(const argument *argument, void *settings) {
    (void)settings;
    program *program = argument->program;
    const bool all = strcmp(argument->value, "all") == 0;
    program->options.devices = program->devices;
    program->options.device_count = all ? PLSSVM_ALL_DEVICES : 0;
    return all || read_list(argument, take_device, program);
}

bool set_simd(const argument *argument, void *settings) {
    (void)settings;
    int index = 0;
    const bool known = read_choice(argument, "auto|baseline|avx2|avx512", &index);
    argument->program->options.simd = (plssvm_simd)index;
    return known;
}

static bool set_threads(const argument *argument, void *settings) {
    (void)settings;
    int64_t count = 0;
    const bool valid = read_integer(argument, 0, INT32_MAX, &count);
    argument->program->options.threads = (int32_t)count;
    return valid;
}

bool set_probabilities(const argument *argument, void *settings) {
    (void)settings;
    int wanted = 0;
    const bool known = read_choice(argument, "0|1", &wanted);
    argument->program->probabilities = wanted == 1;
    return known ||
           complain(argument->program,
                    "-b is for probabilities, as in LIBSVM; a backend is named by --backend");
}

static bool set_text_labels(const argument *argument, void *settings) {
    (void)settings;
    argument->program->reading.labels = PLSSVM_LABELS_TEXT;
    return true;
}

static bool set_label(const argument *argument, void *settings) {
    (void)settings;
    argument->program->reading.label = argument->value;
    return true;
}

static bool set_ignored(const argument *argument, void *settings) {
    (void)settings;
    argument->program->reading.ignored = argument->value;
    return true;
}

static bool set_header(const argument *argument, void *settings) {
    (void)settings;
    int index = 0;
    const bool known = read_choice(argument, "auto|0|1", &index);
    argument->program->reading.header = (plssvm_header)index;
    return known;
}

static bool refuse_foreign(const argument *argument, void *settings) {
    static const char *const remedies[][2] = {
        {"--target_platform", "use --backend and --device"},
        {"--use_float_as_real_type", "use --precision float"},
        {"--verbosity", "use -q, or svm-train's --report"},
        {"--performance_tracking", "use svm-train's --report"},
        {"--solver", "the solver is chosen for you; limit its memory with -m"},
        {"-l", "the solver is chosen for you; limit its memory with -m"},
        {"--svm_type", "use -s 0 for classification, or -s 3 for regression"},
        {"-i", "use --max-iter"},
        {"-a", "use --classification or --one-vs-all"},
        {"--format", "the output is always a LIBSVM file"},
        {"-f", "the output is always a LIBSVM file"},
        {"--mpi_load_balancing_weights", "all ranks get equal shares"},
    };
    (void)settings;
    const char *remedy = "use --backend openmp, cuda or hip";
    for (size_t i = 0; i < sizeof remedies / sizeof remedies[0]; i++)
        if (strcmp(argument->name, remedies[i][0]) == 0)
            remedy = remedies[i][1];
    return complain(argument->program, "%s is PLSSVM's, and not an option here; %s", argument->name,
                    remedy);
}

const flag COMPUTING_FLAGS[] = {
    {"-m", "MB", "cap on working memory, beside the data and the model (most of what is free)",
     set_memory},
    {"--backend", "NAME", "auto, openmp, cuda or hip (auto: a GPU, if the job repays its start-up)",
     set_backend},
    {"--device", "LIST", "which GPU; or several that share the work, as in 0,1; or all (0)",
     set_devices},
    {"--tile", "NAME", TILE_HELP, set_tile},
    {"--simd", "NAME", SIMD_HELP, set_simd},
    {"--verify", "NAME", "sample or full: the rows of a GPU's results that the CPU checks (sample)",
     set_verify},
    {"--precision", "NAME", "auto, float or double (auto: float, and double where needed)",
     set_precision},
    {"--solver, -l, --svm_type, -i, -a, --target_platform, --sycl_kernel_invocation_type, "
     "--sycl_data_parallel_kernel, --sycl_implementation_type, --kokkos_execution_space, "
     "--mpi_load_balancing_weights",
     NULL, NULL, refuse_foreign},
    {0},
};

const flag TABLE_FLAGS[] = {
    {"--label", "COLUMN",
     "a table's label: a name, a number from 1, several as in a,b, or none (the model's, or the "
     "last column)",
     set_label},
    {"--ignore", "LIST", "a table's columns to leave out, as in name,3", set_ignored},
    {"--header", "0|1", "whether a CSV file's first row holds the columns' names (from the rows)",
     set_header},
    {0},
};

const flag COMMON_FLAGS[] = {
    {"--threads", "N", "CPU threads (all)", set_threads},
    {"--use_strings_as_labels", NULL, "read the labels as text, numbers too", set_text_labels},
    {"--force", NULL, "let an output replace a data file", set_force},
    {"-q, --quiet", NULL, "print only results that were asked for, errors and warnings", set_quiet},
    {"--help", NULL, "print this text", NULL},
    {"--manual", NULL, NULL, NULL}, /* for the build */
    {"--version", NULL, "print the version, the backends built and the devices found", NULL},
    {"--use_float_as_real_type, --verbosity, --performance_tracking, --format, -f", NULL, NULL,
     refuse_foreign},
    {0},
};
