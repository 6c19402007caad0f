#include "bench/flags.h"

#include "common/shared_flags.h"

#include <jansson.h>
#include <string.h>

static bench_settings *measuring(const argument *argument, void *settings) {
    ((bench_settings *)settings)->measuring_flag = argument->name;
    return settings;
}

static bool take_size(const argument *item, void *target) {
    size_list *sizes = target;
    int64_t size;
    if (item->value[0] == '0' && item->value[1]) /* as in 10,000 */
        return refuse_value(item, "whole numbers with commas only between them");
    if (!read_integer(item, 1, INT32_MAX, &size))
        return false;
    for (int i = 0; i < sizes->count; i++)
        if (sizes->values[i] == size)
            return true;
    if (sizes->count == MAX_SIZES)
        return complain(item->program, "%s takes at most %d sizes", item->name, MAX_SIZES);
    int place = sizes->count++;
    for (; place > 0 && sizes->values[place - 1] > size; place--)
        sizes->values[place] = sizes->values[place - 1];
    sizes->values[place] = size;
    return true;
}

static bool set_sizes(const argument *argument, void *settings) {
    bench_settings *bench = measuring(argument, settings);
    size_list *sizes = strcmp(argument->name, "--rows") == 0 ? &bench->rows : &bench->features;
    sizes->count = 0;
    return read_list(argument, take_size, sizes);
}

typedef struct choices {
    const char *names; /* as read_choice() takes them */
    unsigned first;    /* the enumerator of the first */
    unsigned *chosen;
} choices;

static bool take_choice(const argument *item, void *target) {
    const choices *list = target;
    int index;
    if (!read_choice(item, list->names, &index))
        return false;
    *list->chosen |= 1U << (list->first + (unsigned)index);
    return true;
}

static bool read_choices(const argument *argument, choices list) {
    *list.chosen = 0;
    return strcmp(argument->value, "all") == 0 || read_list(argument, take_choice, &list);
}

static bool set_backends(const argument *argument, void *settings) {
    return read_choices(argument, (choices){"openmp|cuda|hip", PLSSVM_BACKEND_OPENMP,
                                            &measuring(argument, settings)->backends});
}

static bool set_workloads(const argument *argument, void *settings) {
    return read_choices(argument,
                        (choices){"matrix|form|stored|recomputed|training|prediction|network",
                                  PLSSVM_WORK_MATRIX, &measuring(argument, settings)->workloads});
}

static bool set_kernels(const argument *argument, void *settings) {
    static const plssvm_kernel kernels[] = {PLSSVM_KERNEL_LINEAR,   PLSSVM_KERNEL_POLYNOMIAL,
                                            PLSSVM_KERNEL_RBF,      PLSSVM_KERNEL_EXPONENTIAL,
                                            PLSSVM_KERNEL_MATERN32, PLSSVM_KERNEL_MATERN52};
    unsigned places;
    if (!read_choices(argument,
                      (choices){"linear|polynomial|rbf|exponential|matern32|matern52", 0, &places}))
        return false;
    unsigned *chosen = &measuring(argument, settings)->kernels;
    *chosen = 0;
    for (unsigned place = 0; place < sizeof kernels / sizeof *kernels; place++)
        *chosen |= (unsigned)is_chosen(places, place) << kernels[place];
    return true;
}

static bool set_precisions(const argument *argument, void *settings) {
    return read_choices(argument, (choices){"float|double", PLSSVM_PRECISION_FLOAT,
                                            &measuring(argument, settings)->precisions});
}

static bool set_measured_simd(const argument *argument, void *settings) {
    return set_simd(argument, measuring(argument, settings));
}

static bool set_device(const argument *argument, void *settings) {
    return set_devices(argument, measuring(argument, settings));
}

static bool set_repeats(const argument *argument, void *settings) {
    return read_integer(argument, 1, 10000, &measuring(argument, settings)->repeats);
}

static bool set_quick(const argument *argument, void *settings) {
    return measuring(argument, settings)->quick = true;
}

static bool set_check(const argument *argument, void *settings) {
    return measuring(argument, settings)->checks = true;
}

static bool set_data(const argument *argument, void *settings) {
    return (measuring(argument, settings)->data_path = argument->value) != NULL;
}

static bool set_name(const argument *argument, void *settings) {
    json_t *text = json_string(measuring(argument, settings)->name = argument->value);
    const bool valid = text && argument->value[0];
    json_decref(text);
    return valid || refuse_value(argument, "some text in UTF-8");
}

static bool set_output(const argument *argument, void *settings) {
    int index = 0;
    read_choice(&(struct argument){.value = argument->name}, "--json|--csv|--html|--svg", &index);
    bench_settings *bench = index == JSON_OUTPUT ? measuring(argument, settings) : settings;
    bench->outputs[index] = output_path(argument->value);
    return true;
}

static bool set_compare(const argument *argument, void *settings) {
    (void)argument;
    return ((bench_settings *)settings)->compares = true;
}

static bool set_fail_below(const argument *argument, void *settings) {
    return read_positive(argument, &((bench_settings *)settings)->fail_below);
}

const flag BENCH_FLAGS[] = {
    {"--quick", NULL, "a smaller suite, of under half a minute on two cores", set_quick},
    {"--data", "FILE", "your own rows, in place of the suite's sizes", set_data},
    {"--backend, --backends", "LIST", "of openmp, cuda, hip (all that have a device)",
     set_backends},
    {"--device", "LIST",
     "of the GPUs only this one, or these together, or all together (each alone)", set_device},
    {"--workload, --workloads", "LIST",
     "of matrix, form, stored, recomputed, training, prediction, network (all)", set_workloads},
    {"--kernel, --kernels", "LIST",
     "of linear, polynomial, rbf, exponential, matern32, matern52 (the first three)", set_kernels},
    {"--precision, --precisions", "LIST", "of float, double (both)", set_precisions},
    {"--rows", "LIST", "(4096,16384,65536; with --quick 2048,6144)", set_sizes},
    {"--features", "LIST", "(16,128,784; with --quick 16,128)", set_sizes},
    {"--repeats", "N", "timed runs of each case (at least 5; with --quick 3)", set_repeats},
    {"--simd", "NAME", SIMD_HELP, set_measured_simd},
    {"--tile", "NAME", TILE_HELP, set_tile},
    {"-m", "MB", "cap on working memory; a case that needs more is skipped", set_memory},
    {"--name", "TEXT", "what comparisons call this machine (its processor)", set_name},
    {"--json", "FILE", "write the report, for --compare", set_output},
    {"--csv", "FILE", "write a line for each result", set_output},
    {"--html", "FILE", "write a page of charts", set_output},
    {"--svg", "FILE", "write its first chart alone", set_output},
    {"--check", NULL, "time nothing, and compare each GPU's answers with the CPU's", set_check},
    {"--compare", NULL, "measure nothing, and compare the reports that are named", set_compare},
    {"--fail-below", "RATIO",
     "fail if a later report has a case below RATIO times the first's speed", set_fail_below},
    {0},
};
