#include "svm/options.h"

#include "data/class_names.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Within these, sums of costs and their inverses stay far from a double's limits. */
static const double SMALLEST_COST = 1e-100;
static const double LARGEST_COST = 1e100;

void plssvm_train_options_init(plssvm_train_options *options, size_t size) {
    const plssvm_train_options defaults = {.kernel = PLSSVM_KERNEL_RBF,
                                           .degree = 3,
                                           .cost = 1,
                                           .tolerance = 0.001,
                                           .multiclass = PLSSVM_SCHEME_ONE_VS_ONE,
                                           .epsilon = -1};
    options_export(options, size, &defaults, sizeof defaults);
}

const char *plssvm_loss_name(plssvm_loss loss) {
    static const char *const names[] = {"squared", "squared-hinge", "epsilon", "huber"};
    return (unsigned)loss < LENGTH(names) ? names[loss] : NULL;
}

static const char *fault_of(const monitor *monitor, const plssvm_train_options *options) {
    if ((unsigned)options->task > PLSSVM_TASK_REGRESSION)
        return "task must be classification or regression";
    if (!plssvm_kernel_name(options->kernel))
        return "kernel is not one of its enumerators";
    if ((unsigned)options->precision > PLSSVM_PRECISION_DOUBLE)
        return "precision is not one of its enumerators";
    if ((unsigned)options->gamma_rule > PLSSVM_GAMMA_SCALE)
        return "gamma_rule is not one of its enumerators";
    if (!(options->cost >= SMALLEST_COST && options->cost <= LARGEST_COST))
        return worded(monitor, "cost must be from 1e-100 to 1e100",
                      "C must be from 1e-100 to 1e100");
    if (!(options->tolerance > 0 && isfinite(options->tolerance)))
        return worded(monitor, "tolerance must be a positive number",
                      "tol must be a positive number");
    if (kernel_has_gamma(options->kernel) && !(options->gamma >= 0 && options->gamma <= 1e300))
        return "gamma must be from 0 to 1e300";
    if (kernel_has_degree(options->kernel) && (options->degree < 0 || options->degree > INT32_MAX))
        return "degree must be from 0 to 2147483647";
    if (kernel_has_coef0(options->kernel) && !isfinite(options->coef0))
        return "coef0 must be finite";
    if ((unsigned)options->multiclass > PLSSVM_SCHEME_ONE_VS_ALL)
        return "multiclass is not one of its enumerators";
    if ((unsigned)options->probabilities > 1)
        return "probabilities must be 0 or 1";
    if ((uint64_t)options->sorted_classes > 1)
        return "sorted_classes must be 0 or 1";
    if (options->class_weight_count < 0 ||
        (options->class_weight_count > 0 && !options->class_weights))
        return "class_weight_count is negative, or class_weights is NULL";
    if (!plssvm_loss_name(options->loss))
        return "loss is not one of its enumerators";
    if ((unsigned)options->scaling > PLSSVM_SCALING_RANGE)
        return "scaling must be auto, none, standard or range";
    if (options->feature_scale_count < 0 ||
        (options->feature_scale_count > 0 && !options->feature_scales))
        return "feature_scale_count is negative, or feature_scales is NULL";
    for (int64_t i = 0; i < options->feature_scale_count; i++)
        if (!(options->feature_scales[i].scale >= 0 &&
              isfinite(options->feature_scales[i].scale)) ||
            (uint64_t)options->feature_scales[i].index > MAX_INDEX)
            return "a feature's scale must be finite and not negative, and its index from 0 to "
                   "2147483647";
    if ((unsigned)options->grouping > PLSSVM_GROUPING_NONE || (uint64_t)options->ordered > 1)
        return "grouping is not one of its enumerators, or ordered is not 0 or 1";
    if ((options->scaling > PLSSVM_SCALING_NONE || options->feature_scale_count > 0) &&
        kernel_is_precomputed(options->kernel))
        return "a precomputed kernel cannot be scaled";
    if (options->reserved != 0)
        return "reserved must be 0";
    if (options->landmarks < 0)
        return "landmarks must not be negative";
    return options->max_iterations < 0 ? "max_iterations must not be negative" : NULL;
}

/* Ends a sentence that begins with the loss's name. */
static const char *fault_of_loss(const plssvm_train_options *options) {
    const plssvm_loss loss = options->loss;
    const bool classes = options->task == PLSSVM_TASK_CLASSIFICATION;
    if (loss == PLSSVM_LOSS_SQUARED)
        return NULL;
    if (classes != (loss == PLSSVM_LOSS_SQUARED_HINGE))
        return classes ? "is for regression, and this is a classification"
                       : "is for classes, and this is a regression";
    if (loss == PLSSVM_LOSS_EPSILON && !(options->epsilon >= 0 && isfinite(options->epsilon)))
        return "needs the width of its tube: epsilon must be a number that is not negative";
    if (loss == PLSSVM_LOSS_HUBER &&
        !(options->huber_threshold >= 0 && isfinite(options->huber_threshold)))
        return "needs a threshold that is a positive number, or 0 to find one";
    if (options->landmarks > 0)
        return "is solved exactly, and cannot be combined with landmarks";
    if (options->kernel == PLSSVM_KERNEL_SIGMOID)
        return "needs a definite kernel, and the sigmoid is not one";
    if (options->kernel == PLSSVM_KERNEL_POLYNOMIAL && options->coef0 < 0)
        return "needs a definite kernel, and a polynomial with a negative coef0 is not one";
    return NULL;
}

/* The variance of all entries, zeros included, with the rows weighted. */
static double entry_variance(const plssvm_dataset *dataset, double features) {
    const csr *rows = &dataset->rows;
    double weight = 0;
    double mean = 0;
    for (int64_t row = 0; row < rows->rows; row++) {
        const double its_weight = row_weight(dataset, row);
        weight += its_weight * features;
        for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
            mean += its_weight * rows->values[entry];
    }
    mean /= weight;
    double squares = 0;
    for (int64_t row = 0; row < rows->rows; row++) {
        double of_row =
            (features - (double)(rows->starts[row + 1] - rows->starts[row])) * mean * mean;
        for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
            of_row += (rows->values[entry] - mean) * (rows->values[entry] - mean);
        squares += row_weight(dataset, row) > 0 ? row_weight(dataset, row) * of_row : 0;
    }
    const bool all_equal =
        isfinite(squares) && squares <= 1e-28 * mean * mean * weight; /* to rounding */
    return all_equal ? 0 : squares / weight;
}

plssvm_status resolve_gamma(monitor *monitor, const plssvm_dataset *dataset,
                            plssvm_train_options *options) {
    if (!kernel_has_gamma(options->kernel) || options->gamma > 0)
        return PLSSVM_OK;
    const int64_t columns = schema_feature_columns(dataset->schema);
    options->gamma = 1 / (double)larger(columns > 0 ? columns : dataset->features, 1);
    if (options->gamma_rule == PLSSVM_GAMMA_AUTO)
        return PLSSVM_OK;
    const double features =
        (double)larger(dataset->features + csr_uses_index_zero(&dataset->rows), 1);
    const double variance = entry_variance(dataset, features);
    options->gamma = variance == 0 ? 1 : 1 / (features * variance);
    if (!(options->gamma > 0 && options->gamma <= 1e300))
        return FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                    "the features' variance is out of range for gamma 'scale'; scale the features");
    return PLSSVM_OK;
}

static plssvm_status weigh_rows(const train_params *params) {
    monitor *monitor = &params->context->monitor;
    const plssvm_dataset *dataset = params->dataset;
    const plssvm_train_options *options = &params->options;
    TRY(weigh_classes(monitor, params->context->c_locale, dataset,
                      (class_weights){options->class_weights, options->class_weight_count,
                                      options->task, .warns = true},
                      params->weights));
    bool any = false;
    for (int64_t row = 0; row < dataset->rows.rows; row++) {
        const double cost = options->cost * params->weights[row];
        if (params->weights[row] > 0 && !(cost >= SMALLEST_COST && cost <= LARGEST_COST))
            return FAIL(
                monitor, PLSSVM_ERROR_DATA,
                "%s: row %" PRId64 ": %s times weight is %g; it must be from 1e-100 to 1e100",
                dataset->name, row_number(dataset, row), worded(monitor, "cost", "C"), cost);
        any |= params->weights[row] > 0;
    }
    return any ? PLSSVM_OK
               : FAIL(monitor, PLSSVM_ERROR_DATA, "every row of %s has the weight 0",
                      dataset->name);
}

/* What was made from a table, by svm-scale's ranges or a network, has no cells. */
static plssvm_scaling usual_scaling(const plssvm_dataset *dataset, plssvm_kernel kernel) {
    if (dataset->format != FORMAT_CSV || !dataset->cells || kernel_is_precomputed(kernel))
        return PLSSVM_SCALING_NONE;
    return scaling_for(kernel);
}

static plssvm_status take_targets(train_params *params) {
    monitor *monitor = &params->context->monitor;
    plssvm_train_options *options = &params->options;
    params->multilabel = options->task == PLSSVM_TASK_CLASSIFICATION;
    options->task = PLSSVM_TASK_REGRESSION;
    const char *fault =
        params->multilabel && (options->probabilities || options->class_weight_count > 0)
            ? worded(monitor,
                     "several labels for each row take no probabilities (-b 1) and no class "
                     "weights (-w)",
                     "several labels for each row take no probability=True and no class_weight")
        : options->loss == PLSSVM_LOSS_HUBER && options->huber_threshold == 0
            ? worded(monitor,
                     "several targets share one threshold of the huber loss, which must be given",
                     "several targets share one huber_threshold, which must be given")
            : NULL;
    return fault ? FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "%s", fault) : PLSSVM_OK;
}

plssvm_status params_create(plssvm_context *context, const plssvm_dataset *dataset,
                            const plssvm_train_options *given, train_params *params) {
    monitor *monitor = &context->monitor;
    *params = (struct train_params){context, dataset, plssvm_train_defaults(), .advises = true};
    plssvm_train_options *options = &params->options;
    TRY(options_import(monitor, given, options, sizeof *options));
    const char *fault = fault_of(monitor, options);
    if (fault)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "%s", fault);
    fault = fault_of_loss(options);
    if (fault)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "the %s loss %s",
                    plssvm_loss_name(options->loss), fault);
    if (kernel_is_precomputed(options->kernel)) /* there is no arithmetic to save */
        options->precision = PLSSVM_PRECISION_DOUBLE;
    TRY(check_labels(monitor, dataset, options->task));
    if (dataset->targets > 1)
        TRY(take_targets(params));
    params->weights = memory_resize(monitor, NULL, dataset->rows.rows, sizeof(double));
    if (!params->weights)
        return PLSSVM_ERROR_MEMORY;
    TRY(weigh_rows(params));
    if (options->scaling == PLSSVM_SCALING_AUTO)
        options->scaling = usual_scaling(dataset, options->kernel);
    return scales_rows(options) ? PLSSVM_OK : resolve_gamma(monitor, dataset, options);
}

void params_free(train_params *params) {
    free(params->weights);
    free(params->row_groups);
}

plssvm_status params_sort_rows(const train_params *params, pool *pool, row_classes *classes) {
    return sort_rows_by_class(pool, params->dataset, params->weights, params->options.task,
                              params->options.sorted_classes, classes);
}
