#include "train_flags.h"

#include <string.h>

static plssvm_train_options *options_of(void *settings) {
    return &((train_settings *)settings)->options;
}

enum { C_SVC, NU_SVC, ONE_CLASS, EPSILON_SVR, NU_SVR };

static bool set_type(const argument *argument, void *settings) {
    return read_integer(argument, C_SVC, NU_SVR, &((train_settings *)settings)->type);
}

static bool set_kernel(const argument *argument, void *settings) {
    for (plssvm_kernel kernel = 0; plssvm_kernel_name(kernel); kernel++) {
        const char number[] = {(char)('0' + kernel), '\0'};
        if (strcmp(argument->value, number) == 0 ||
            strcmp(argument->value, plssvm_kernel_name(kernel)) == 0) {
            options_of(settings)->kernel = kernel;
            return true;
        }
    }
    return refuse_value(argument, "0 (linear), 1 (polynomial) or 2 (rbf)");
}

static bool set_degree(const argument *argument, void *settings) {
    return read_integer(argument, 0, INT32_MAX, &options_of(settings)->degree);
}

static bool set_gamma(const argument *argument, void *settings) {
    plssvm_train_options *options = options_of(settings);
    const bool scale = strcmp(argument->value, "scale") == 0;
    options->gamma_rule = scale ? PLSSVM_GAMMA_SCALE : PLSSVM_GAMMA_AUTO;
    options->gamma = 0;
    return scale || strcmp(argument->value, "auto") == 0 || read_number(argument, &options->gamma);
}

static bool set_coef0(const argument *argument, void *settings) {
    return read_number(argument, &options_of(settings)->coef0);
}

static bool set_cost(const argument *argument, void *settings) {
    return read_positive(argument, &options_of(settings)->cost);
}

static bool set_tolerance(const argument *argument, void *settings) {
    return read_positive(argument, &options_of(settings)->tolerance);
}

static bool set_max_iterations(const argument *argument, void *settings) {
    return read_integer(argument, 1, INT32_MAX, &options_of(settings)->max_iterations);
}

static bool set_seed(const argument *argument, void *settings) {
    int64_t seed = 0;
    const bool valid = read_integer(argument, 0, (INT64_C(1) << 53) - 1, &seed);
    options_of(settings)->seed = (uint64_t)seed;
    return valid;
}

static bool set_report(const argument *argument, void *settings) {
    ((train_settings *)settings)->report_path = argument->value;
    return true;
}

static bool set_idle(const argument *argument, void *settings) {
    double ignored;
    ((train_settings *)settings)->idle_flags = true;
    return read_number(argument, &ignored);
}

static bool refuse_absent(const argument *argument, void *settings) {
    (void)settings;
    return complain(argument->program,
                    "%s: this version has no cross-validation, weights or one-vs-all",
                    argument->name);
}

const flag TRAIN_FLAGS[] = {
    {"-s", "TYPE", "0 classification, 3 regression (0)", set_type},
    {"-t, --kernel", "K", "0 linear, 1 polynomial, 2 rbf (2)", set_kernel},
    {"-d", "DEGREE", "polynomial: (gamma x.y + coef0)^degree (3)", set_degree},
    {"-g", "GAMMA", "a number, auto for 1/features, or scale for 1/(features * variance) (auto)",
     set_gamma},
    {"-r", "COEF0", "of the polynomial (0)", set_coef0},
    {"-c", "COST", "the ridge is 1/cost (1)", set_cost},
    {"-e", "TOLERANCE", "the true relative residual to reach, or fail (0.001)", set_tolerance},
    {"--max-iter", "N", "stop there, warn, and write the model anyway (no limit)",
     set_max_iterations},
    {"--seed", "N", "of every random choice (0)", set_seed},
    {"--report", "FILE", "write sizes, strategy, residual, times and memory as JSON", set_report},
    {"-h, -p, -n", "X", "accepted for LIBSVM's scripts; they have no effect", set_idle},
    {"-v, -w, --weights, --one-vs-all", NULL, NULL, refuse_absent},
    {0},
};

bool settle_train_settings(program *program, train_settings *settings) {
    plssvm_train_options *options = &settings->options;
    const int type = (int)settings->type;
    if (type == ONE_CLASS)
        return complain(program, "-s 2: there is no one-class LS-SVM here; use LIBSVM's svm-train, "
                                 "or -s 0 with examples of a second class");
    if (type == NU_SVC || type == NU_SVR)
        return complain(program, "-s %d: an LS-SVM has no nu; use -s %d, with -c", type, type - 1);
    if (options->kernel != PLSSVM_KERNEL_LINEAR && (options->gamma < 0 || options->gamma > 1e300))
        return complain(program, "-g must not be negative, or above 1e300");
    if (options->cost < 1e-100 || options->cost > 1e100)
        return complain(program, "-c must be from 1e-100 to 1e100");
    options->task = type == C_SVC ? PLSSVM_TASK_CLASSIFICATION : PLSSVM_TASK_REGRESSION;
    options->precision = program->precision;
    if (settings->idle_flags && !program->quiet)
        complain(program, "note: -h, -p and -n have no effect on an LS-SVM");
    return true;
}
