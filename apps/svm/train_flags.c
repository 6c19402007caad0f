#include "svm/train_flags.h"

#include "common/shared_flags.h"
#include "common/training_files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static plssvm_train_options *options_of(void *settings) {
    return &((train_settings *)settings)->options;
}

enum { C_SVC, NU_SVC, ONE_CLASS, EPSILON_SVR, NU_SVR };

static bool set_type(const argument *argument, void *settings) {
    return read_integer(argument, C_SVC, NU_SVR, &((train_settings *)settings)->type);
}

/* `numbered` lists the kernels that 0, 1, ... stand for. */
static bool read_kernel(const argument *argument, const plssvm_kernel *numbered, int count,
                        plssvm_kernel *kernel) {
    const char *name = strcmp(argument->value, "chi-squared") == 0 ? "chi_squared"
                       : strcmp(argument->value, "poly") == 0      ? "polynomial"
                                                                   : argument->value;
    for (*kernel = 0; plssvm_kernel_name(*kernel); ++*kernel)
        if (strcmp(name, plssvm_kernel_name(*kernel)) == 0)
            return true;
    double number;
    if (!is_number(name, &number) || number != floor(number) || number < 0 || number >= count)
        return false;
    *kernel = numbered[(int)number];
    return true;
}

static bool set_kernel(const argument *argument, void *settings) {
    static const plssvm_kernel libsvm[] = {PLSSVM_KERNEL_LINEAR, PLSSVM_KERNEL_POLYNOMIAL,
                                           PLSSVM_KERNEL_RBF, PLSSVM_KERNEL_SIGMOID,
                                           PLSSVM_KERNEL_PRECOMPUTED};
    static const plssvm_kernel plssvm[] = {PLSSVM_KERNEL_LINEAR,    PLSSVM_KERNEL_POLYNOMIAL,
                                           PLSSVM_KERNEL_RBF,       PLSSVM_KERNEL_SIGMOID,
                                           PLSSVM_KERNEL_LAPLACIAN, PLSSVM_KERNEL_CHI_SQUARED};
    plssvm_kernel *kernel = &options_of(settings)->kernel;
    if (strcmp(argument->name, "--kernel_type") == 0)
        return read_kernel(argument, plssvm, 6, kernel) ||
               refuse_value(argument, "0 (linear), 1 (polynomial), 2 (rbf), 3 (sigmoid), 4 "
                                      "(laplacian) or 5 (chi-squared)");
    return read_kernel(argument, libsvm, 5, kernel) ||
           refuse_value(argument,
                        "0 (linear), 1 (polynomial), 2 (rbf), 3 (sigmoid), 4 "
                        "(precomputed), laplacian, chi-squared, exponential, matern32 or matern52");
}

static bool set_degree(const argument *argument, void *settings) {
    return read_integer(argument, 0, INT32_MAX, &options_of(settings)->degree);
}

static bool set_gamma(const argument *argument, void *settings) {
    plssvm_train_options *options = options_of(settings);
    const bool scale = strcmp(argument->value, "scale") == 0;
    options->gamma_rule = scale ? PLSSVM_GAMMA_SCALE : PLSSVM_GAMMA_AUTO;
    options->gamma = 0;
    return scale || strcmp(argument->value, "auto") == 0 ||
           strcmp(argument->value, "automatic") == 0 || read_number(argument, &options->gamma);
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
    return read_seed(argument, &options_of(settings)->seed);
}

static bool set_report(const argument *argument, void *settings) {
    ((train_settings *)settings)->report_path = output_path(argument->value);
    return true;
}

static bool read_libsvm_number(const argument *argument, double *number) {
    return read_number(argument, number) ||
           complain(argument->program,
                    "%s is LIBSVM's here; in place of PLSSVM's, use --help or --backend",
                    argument->name);
}

static bool set_idle(const argument *argument, void *settings) {
    ((train_settings *)settings)->idle_flags = true;
    return read_libsvm_number(argument, &(double){0});
}

static bool set_loss(const argument *argument, void *settings) {
    plssvm_loss *loss = &options_of(settings)->loss;
    const char *name =
        strcmp(argument->value, "squared_hinge") == 0 ? "squared-hinge" : argument->value;
    for (*loss = 0; plssvm_loss_name(*loss); ++*loss)
        if (strcmp(name, plssvm_loss_name(*loss)) == 0)
            return true;
    return refuse_value(argument, "squared, squared-hinge, epsilon or huber");
}

static bool set_tube(const argument *argument, void *settings) {
    ((train_settings *)settings)->has_tube = true;
    return read_libsvm_number(argument, &options_of(settings)->epsilon);
}

static bool set_huber_threshold(const argument *argument, void *settings) {
    return read_positive(argument, &options_of(settings)->huber_threshold);
}

static bool set_class_weight(const argument *argument, void *settings) {
    plssvm_train_options *options = options_of(settings);
    return read_class_weight(
        argument, &((train_settings *)settings)->class_weights[options->class_weight_count++]);
}

static bool set_weights(const argument *argument, void *settings) {
    ((train_settings *)settings)->weights_path = argument->value;
    return true;
}

static bool set_folds(const argument *argument, void *settings) {
    return read_integer(argument, 2, INT32_MAX, &((train_settings *)settings)->folds);
}

static bool set_multiclass(const argument *argument, void *settings) {
    int all = 1;
    const bool known = !argument->value || read_choice(argument, "oao|oaa", &all);
    options_of(settings)->multiclass =
        all == 1 ? PLSSVM_SCHEME_ONE_VS_ALL : PLSSVM_SCHEME_ONE_VS_ONE;
    return known;
}

static bool set_landmarks(const argument *argument, void *settings) {
    return read_integer(argument, 1, INT32_MAX, &options_of(settings)->landmarks);
}

static bool set_scaling(const argument *argument, void *settings) {
    int index = 0;
    const bool known = read_choice(argument, "auto|none|standard|range", &index);
    options_of(settings)->scaling = (plssvm_scaling)index;
    return known;
}

static bool set_groups(const argument *argument, void *given) {
    train_settings *settings = given;
    struct stat file;
    const bool none = strcmp(argument->value, "none") == 0;
    const bool is_file = !none && (strcmp(argument->value, "-") == 0 ||
                                   (stat(argument->value, &file) == 0 && !S_ISDIR(file.st_mode)));
    settings->options.grouping = none ? PLSSVM_GROUPING_NONE : PLSSVM_GROUPING_AUTO;
    settings->groups_path = is_file ? argument->value : NULL;
    argument->program->reading.groups = none || is_file ? NULL : argument->value;
    return true;
}

static bool set_ordered(const argument *argument, void *settings) {
    (void)argument;
    options_of(settings)->ordered = 1;
    return true;
}

static bool set_residuals(const argument *argument, void *settings) {
    ((train_settings *)settings)->residuals_path = output_path(argument->value);
    return true;
}

const flag MODEL_FLAGS[] = {
    {"-s", "TYPE", "0 classification, 3 regression (0)", set_type},
    {"-t, --kernel", "K",
     "0 linear, 1 polynomial, 2 rbf, 3 sigmoid, 4 precomputed, laplacian, chi-squared, "
     "exponential, matern32, matern52 (2)",
     set_kernel},
    {"--kernel_type", "K", "the same, but 4 and 5 are laplacian and chi-squared, as in PLSSVM",
     set_kernel},
    {"-d, --degree", "D", "polynomial: (gamma x.y + coef0)^degree (3)", set_degree},
    {"-r, --coef0", "R", "of the polynomial and the sigmoid (0)", set_coef0},
    {"--scale", "HOW",
     "none, standard or range; the model keeps it, and scales new rows alike (standard for CSV, "
     "else none)",
     set_scaling},
    {"-e, --epsilon", "E", "the true relative residual to reach, or fail (0.001)", set_tolerance},
    {"-w", "W", "as -wLABEL W: multiply the cost of that class by W (1)", set_class_weight},
    {"--weights", "FILE", "multiply the cost of each row by its line of the file", set_weights},
    {"--loss", "L",
     "squared keeps every row; squared-hinge for classes, and epsilon for regression, keep few; "
     "huber resists outliers (squared)",
     set_loss},
    {"--huber-threshold", "T", "for --loss huber: larger errors pull no harder (from the data)",
     set_huber_threshold},
    {"-b", "0|1",
     "fit probabilities, or a regression's intervals, which takes five more trainings (0)",
     set_probabilities},
    {"--groups", "FILE|COLUMN|none",
     "rows that are held out together: a file with a line for each row, or a table's column "
     "(copies and tight clumps)",
     set_groups},
    {"--ordered", NULL, "predict held-out rows only from earlier ones, as in forecasting",
     set_ordered},
    {"--max-iter, --max_iter", "N", "stop there, warn, and write the model anyway (no limit)",
     set_max_iterations},
    {"--seed", "N", "of every random choice (0)", set_seed},
    {"--landmarks", "M", "approximate: fit all rows with a model that keeps at most M (exact)",
     set_landmarks},
    {"-p", "P", "for --loss epsilon: errors up to P cost nothing", set_tube},
    {"-h, -n", "X", "accepted for LIBSVM's scripts; they have no effect", set_idle},
    {0},
};

const flag TRAIN_FLAGS[] = {
    {"-g, --gamma", "G",
     "a number, auto for 1/features, or scale for 1/(features * variance) (auto)", set_gamma},
    {"-c, --cost", "C", "the ridge is 1/cost (1)", set_cost},
    {"-v", "N", "cross-validate in N folds, and write no model", set_folds},
    {"--one-vs-all", NULL, "one system for each class, not for each pair", set_multiclass},
    {"--classification", "oao|oaa", "the same choice, as in PLSSVM (oao)", set_multiclass},
    {"--residuals", "FILE", "write each row's leave-one-out residual", set_residuals},
    {"--report", "FILE", "write sizes, strategy, residual, times and memory as JSON", set_report},
    {0},
};

train_settings train_settings_for(int words) {
    return (train_settings){.options = plssvm_train_defaults(),
                            .class_weights = calloc((size_t)words, sizeof(plssvm_class_weight))};
}

/* The library refuses these too, but not in the words of the flags, and only after the reading. */
static bool settle_loss(program *program, const train_settings *settings) {
    const plssvm_train_options *options = &settings->options;
    const char *name = plssvm_loss_name(options->loss);
    if (options->loss == PLSSVM_LOSS_SQUARED_HINGE && settings->type != C_SVC)
        return complain(program, "--loss %s is for classes; with -s 3, use epsilon or huber", name);
    if ((options->loss == PLSSVM_LOSS_EPSILON || options->loss == PLSSVM_LOSS_HUBER) &&
        settings->type == C_SVC)
        return complain(program, "--loss %s is for regression; add -s 3, or use squared-hinge",
                        name);
    if (options->loss == PLSSVM_LOSS_EPSILON && !settings->has_tube)
        return complain(program, "--loss epsilon needs -p, the largest error that costs nothing; "
                                 "--epsilon is the tolerance");
    if (options->loss == PLSSVM_LOSS_EPSILON && options->epsilon < 0)
        return complain(program, "-p must not be negative");
    if (options->loss != PLSSVM_LOSS_HUBER && options->huber_threshold > 0)
        return complain(program, "--huber-threshold needs --loss huber");
    return true;
}

static void note_if_nothing_is_held_out(program *program, const train_settings *settings) {
    if (!settings->tunes && settings->folds == 0 && !program->probabilities &&
        !settings->residuals_path && settings->options.loss != PLSSVM_LOSS_HUBER && !program->quiet)
        complain(program, "note: --groups and --ordered say how rows are held out, and this "
                          "training holds out none");
}

bool read_rows_to_train(program *program, const train_settings *settings, const char *path,
                        plssvm_dataset **data) {
    return read_training_data(program, path, settings->weights_path, settings->options.task,
                              data) &&
           (!settings->groups_path ||
            succeeded(program,
                      plssvm_dataset_read_groups(program->context, *data, settings->groups_path)));
}

bool settle_train_settings(program *program, train_settings *settings) {
    plssvm_train_options *options = &settings->options;
    const int type = (int)settings->type;
    if (type == ONE_CLASS)
        return complain(program, "-s 2: there is no one-class LS-SVM here; use LIBSVM's svm-train, "
                                 "or -s 0 with examples of a second class");
    if (type == NU_SVC || type == NU_SVR)
        return complain(program, "-s %d: an LS-SVM has no nu; use -s %d, with -c", type, type - 1);
    if (options->kernel != PLSSVM_KERNEL_LINEAR && options->kernel != PLSSVM_KERNEL_PRECOMPUTED &&
        (options->gamma < 0 || options->gamma > 1e300))
        return complain(program, "-g (--gamma) must not be negative, or above 1e300");
    if (options->cost < 1e-100 || options->cost > 1e100)
        return complain(program, "-c (--cost) must be from 1e-100 to 1e100");
    if (!settle_loss(program, settings))
        return false;
    options->task = type == C_SVC ? PLSSVM_TASK_CLASSIFICATION : PLSSVM_TASK_REGRESSION;
    options->precision = program->precision;
    options->probabilities = program->probabilities;
    options->class_weights = settings->class_weights;
    if (settings->groups_path || program->reading.groups || options->ordered)
        note_if_nothing_is_held_out(program, settings);
    if (settings->idle_flags && !program->quiet)
        complain(program, "note: -h and -n have no effect on an LS-SVM");
    if (settings->has_tube && options->loss != PLSSVM_LOSS_EPSILON && !program->quiet)
        complain(program, "note: -p has no effect without --loss epsilon");
    return true;
}
