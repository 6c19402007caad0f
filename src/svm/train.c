/* From a data set and options to a problem, and from its solution to a model. */
#include "core/context.h"
#include "svm/classes.h"
#include "svm/linear.h"
#include "svm/solver.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Within these, sums of costs and their inverses stay far from a double's limits. */
static const double SMALLEST_COST = 1e-100;
static const double LARGEST_COST = 1e100;

void plssvm_train_options_init(plssvm_train_options *options, size_t size) {
    const plssvm_train_options defaults = {
        .kernel = PLSSVM_KERNEL_RBF, .degree = 3, .cost = 1, .tolerance = 0.001};
    options_export(options, size, &defaults, sizeof defaults);
}

static const char *fault_of(const plssvm_train_options *options) {
    if ((unsigned)options->task > PLSSVM_TASK_REGRESSION)
        return "task is not one of its enumerators";
    if (!plssvm_kernel_name(options->kernel))
        return "kernel is not one of its enumerators";
    if ((unsigned)options->precision > PLSSVM_PRECISION_DOUBLE)
        return "precision is not one of its enumerators";
    if ((unsigned)options->gamma_rule > PLSSVM_GAMMA_SCALE)
        return "gamma_rule is not one of its enumerators";
    if (!(options->cost >= SMALLEST_COST && options->cost <= LARGEST_COST))
        return "cost must be from 1e-100 to 1e100";
    if (!(options->tolerance > 0 && isfinite(options->tolerance)))
        return "tolerance must be a positive number";
    if (options->kernel != PLSSVM_KERNEL_LINEAR &&
        !(options->gamma >= 0 && options->gamma <= 1e300))
        return "gamma must be from 0 to 1e300";
    if (options->kernel == PLSSVM_KERNEL_POLYNOMIAL &&
        (options->degree < 0 || options->degree > INT32_MAX || !isfinite(options->coef0)))
        return "degree must be from 0 to 2147483647, and coef0 must be finite";
    return options->max_iterations < 0 ? "max_iterations must not be negative" : NULL;
}

/* The variance of all entries, zeros included, with the rows weighted by their costs. */
static double entry_variance(const problem *problem, double features) {
    const csr *rows = &problem->model->vectors;
    double weight = 0;
    double mean = 0;
    for (int64_t row = 0; row < rows->rows; row++) {
        weight += problem->costs[row] * features;
        for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
            mean += problem->costs[row] * rows->values[entry];
    }
    mean /= weight;
    double squares = 0;
    for (int64_t row = 0; row < rows->rows; row++) {
        double own = (features - (double)(rows->starts[row + 1] - rows->starts[row])) * mean * mean;
        for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
            own += (rows->values[entry] - mean) * (rows->values[entry] - mean);
        squares += problem->costs[row] * own;
    }
    return squares > 1e-28 * mean * mean * weight ? squares / weight
                                                  : 0; /* all equal, to rounding */
}

static bool uses_index_zero(const csr *rows) {
    for (int64_t row = 0; row < rows->rows; row++)
        if (rows->starts[row + 1] > rows->starts[row] && rows->indices[rows->starts[row]] == 0)
            return true;
    return false;
}

static plssvm_status choose_kernel(problem *problem, const plssvm_dataset *dataset) {
    const plssvm_train_options *options = &problem->options;
    plssvm_model_info *info = &problem->model->info;
    info->kernel = options->kernel;
    if (info->kernel == PLSSVM_KERNEL_LINEAR)
        return PLSSVM_OK;
    if (info->kernel == PLSSVM_KERNEL_POLYNOMIAL) {
        info->degree = options->degree;
        info->coef0 = options->coef0;
    }
    info->gamma = options->gamma > 0 ? options->gamma : 1 / (double)larger(dataset->features, 1);
    if (options->gamma > 0 || options->gamma_rule == PLSSVM_GAMMA_AUTO)
        return PLSSVM_OK;
    const double features =
        (double)larger(dataset->features + uses_index_zero(&problem->model->vectors), 1);
    const double variance = entry_variance(problem, features);
    info->gamma = variance == 0 ? 1 : 1 / (features * variance);
    if (!(info->gamma > 0 && info->gamma <= 1e300))
        return FAIL(problem->monitor, PLSSVM_ERROR_NUMERICAL,
                    "the features' variance is out of range for gamma 'scale'; scale the features");
    return PLSSVM_OK;
}

static plssvm_status sort_costs_and_targets(problem *problem, const plssvm_dataset *dataset,
                                            const int64_t *order, pool *pool) {
    const int64_t count = problem->model->info.vectors;
    double *costs = TAKE(pool, double, count);
    double *targets = problem->model->info.classes ? NULL : TAKE(pool, double, count);
    TRY(pool->status);
    for (int64_t row = 0; row < count; row++) {
        costs[row] = problem->options.cost * (dataset->weights ? dataset->weights[order[row]] : 1);
        if (costs[row] < SMALLEST_COST || costs[row] > LARGEST_COST)
            return FAIL(problem->monitor, PLSSVM_ERROR_DATA,
                        "row %" PRId64 ": cost times weight is %g; it must be from 1e-100 to 1e100",
                        order[row], costs[row]);
        problem->largest_cost = fmax(problem->largest_cost, costs[row]);
        problem->weighted |= costs[row] != costs[0];
        if (targets)
            targets[row] = dataset->labels[order[row]];
    }
    problem->costs = costs;
    problem->targets = targets;
    return PLSSVM_OK;
}

/* Copies the rows into the model, and makes room for their coefficients. */
static plssvm_status fill_model(problem *problem, int threads, const plssvm_dataset *dataset,
                                const int64_t *order) {
    enum { NOT_WORTH_ASKING = 1 << 24 };
    plssvm_model *model = problem->model;
    const int64_t coefficients = model->info.vectors * model->width;
    const int64_t bytes =
        coefficients * (int64_t)sizeof(double) +
        csr_nonzeros(&dataset->rows) * (int64_t)(sizeof(double) + sizeof(int32_t));
    if (bytes > NOT_WORTH_ASKING && bytes > memory_available())
        return FAIL(problem->monitor, PLSSVM_ERROR_MEMORY,
                    "the model needs %" PRId64 " bytes, and %" PRId64 " are free", bytes,
                    memory_available());
    TRY(csr_select(problem->monitor, threads, &dataset->rows, order, model->info.vectors,
                   &model->vectors));
    model->coefficients = memory_resize(problem->monitor, NULL, coefficients, sizeof(double));
    return model->coefficients ? PLSSVM_OK : PLSSVM_ERROR_MEMORY;
}

/* A rough count, for choosing a device: K is formed once, and read some twenty times. */
static double operations_of(const plssvm_model *model) {
    const double rows = (double)model->vectors.rows;
    const double row_length = (double)csr_nonzeros(&model->vectors) / rows;
    if (model->info.kernel == PLSSVM_KERNEL_LINEAR)
        return 4 * rows * row_length * row_length;
    return rows * rows / 2 * (3 * row_length + 600);
}

static void finish_report(const problem *problem) {
    plssvm_model *model = problem->model;
    plssvm_train_report *report = &model->report;
    const double *seconds = problem->monitor->seconds;
    monitor_phase(problem->monitor, PLSSVM_PHASE_PREPARING);
    snprintf(model->device_name, sizeof model->device_name, "%s", problem->device->name);
    model->trained = true;
    report->device = model->device_name;
    report->backend = problem->device->backend;
    report->threads = problem->device->threads;
    report->systems = model->info.scores;
    report->layout = (problem->in_float.ready ? problem->in_float : problem->in_double).rows.sparse
                         ? "sparse"
                         : "dense";
    report->converged = report->residual <= problem->options.tolerance;
    report->seconds_preparing = seconds[PLSSVM_PHASE_PREPARING];
    report->seconds_preconditioning = seconds[PLSSVM_PHASE_PRECONDITIONING];
    report->seconds_solving = seconds[PLSSVM_PHASE_SOLVING];
    report->seconds_checking = seconds[PLSSVM_PHASE_CHECKING];
    if (!report->converged)
        monitor_warn(problem->monitor,
                     "stopped at the limit of %" PRId64 " iterations, with a residual of %.3g; "
                     "the tolerance is %g",
                     problem->options.max_iterations, report->residual, problem->options.tolerance);
}

static plssvm_status train(plssvm_context *context, const plssvm_dataset *dataset, problem *problem,
                           pool *pool) {
    int64_t *order = TAKE(pool, int64_t, dataset->rows.rows);
    TRY(pool->status);
    TRY(group_rows(problem->monitor, dataset, problem->options.task, order, &problem->model));
    plssvm_model *model = problem->model;
    model->report = (plssvm_train_report){.strategy = "none", .precision = PLSSVM_PRECISION_FLOAT};
    TRY(sort_costs_and_targets(problem, dataset, order, pool));
    TRY(fill_model(problem, context->options.threads, dataset, order));
    TRY(choose_kernel(problem, dataset));
    TRY(monitor_poll(problem->monitor, 0.5));

    if (model->info.classes == 1) {
        monitor_warn(problem->monitor, "%s has only one class, so the model always predicts %.0f",
                     dataset->name, model->labels[0]);
        model->info.vectors = model->vectors.rows = model->groups[0].count = 0;
        return context_device(context, 0, &problem->device);
    }
    TRY(context_device(context, operations_of(model), &problem->device));
    TRY(problem_measure(problem));
    const int64_t row_bytes = embedding_row_bytes(&problem->in_float.embedding) +
                              embedding_row_bytes(&problem->in_double.embedding);
    TRY(context_memory_budget(context, problem->device, model->vectors.rows * row_bytes,
                              &problem->memory_budget));
    return model->info.kernel == PLSSVM_KERNEL_LINEAR ? solve_linear(problem)
                                                      : solve_systems(problem);
}

plssvm_status plssvm_train(plssvm_context *context, const plssvm_dataset *dataset,
                           const plssvm_train_options *options, plssvm_model **model) {
    CLEAR_RESULT(model);
    BEGIN_CALL(context, dataset && model);
    problem problem = {.monitor = &context->monitor, .options = plssvm_train_defaults()};
    TRY(options_import(problem.monitor, options, &problem.options, sizeof problem.options));
    const char *fault = fault_of(&problem.options);
    if (fault)
        return FAIL(problem.monitor, PLSSVM_ERROR_ARGUMENT, "%s", fault);

    pool pool = {.monitor = problem.monitor};
    const plssvm_status status = train(context, dataset, &problem, &pool);
    if (status == PLSSVM_OK) {
        finish_report(&problem);
        *model = problem.model;
    } else {
        plssvm_model_free(problem.model);
    }
    problem_free(&problem);
    pool_free(&pool);
    return status;
}
