#include "svm/training_set.h"

#include "core/vector.h"
#include "kernel/narrow.h"
#include "kernel/precomputed.h"
#include "solve/direct.h"
#include "solve/loss_schedule.h"

#include <inttypes.h>

/* Sorts each class's rows in space, if that lets products skip tiles. */
static plssvm_status sort_if_narrow(training_set *set) {
    const plssvm_train_options *options = &set->params->options;
    const csr *rows = &set->params->dataset->rows;
    if (set->params->keeps_order || !kernel_is_formed(options->kernel) ||
        asks_for_landmarks(options, set->classes.rows) ||
        csr_nonzeros(rows) > MOST_DIMENSIONS * rows->rows)
        return PLSSVM_OK;
    feature_space space;
    plssvm_status status;
    TRY_OR_CLEAN(
        feature_space_create(set->pool.monitor, KERNEL_PARAMS(options), rows, false, &space));
    set->kernel.reach =
        narrow_reach(&space, (listed_rows){rows, set->classes.order, set->classes.rows});
    if (kernel_is_narrow(&set->kernel))
        status =
            sort_rows_in_space(&space, set->params->context->options.threads, rows,
                               set->classes.ranges, set->classes.range_count, set->classes.order);
cleanup:
    feature_space_free(&space);
    return status;
}

static plssvm_status set_up_systems(training_set *set) {
    const train_params *params = set->params;
    const row_classes *classes = &set->classes;
    const int64_t rows = classes->rows;
    const bool pairs = classes->count > 0 && params->options.multiclass != PLSSVM_SCHEME_ONE_VS_ALL;
    set->all_rows = (span){0, rows};
    set->width = pairs            ? classes->count - 1
                 : classes->count ? classes->count
                                  : target_count(params->dataset);
    set->scores = pairs ? classes->count * set->width / 2 : set->width;
    set->systems = pairs ? (system_list){classes->ranges, classes->count, 1}
                         : (system_list){&set->all_rows, 1, set->scores};

    set->costs = TAKE(&set->pool, double, rows);
    double *values = TAKE(&set->pool, double, classes->count ? 0 : 2 * rows * set->width);
    set->target_means = TAKE(&set->pool, double, larger(classes->count, set->width));
    set->target_units = TAKE(&set->pool, double, larger(classes->count, set->width));
    TRY(set->pool.status);
    set->settings.right_sides = set->systems.columns;
    for (int64_t row = 0; row < rows; row++)
        set->costs[row] = params->options.cost * params->weights[classes->order[row]];
    set->targets = set->scaled_targets = (target_matrix){.rows = rows, .classes = classes->ranges};
    for (int64_t c = 0; c < classes->count; c++)
        set->target_units[c] = 1;
    if (classes->count > 0)
        return PLSSVM_OK;
    set->targets.values = values;
    set->scaled_targets.values = values + rows * set->width;
    for (int64_t target = 0; target < set->width; target++, values += rows) {
        double *scaled = values + rows * set->width;
        for (int64_t row = 0; row < rows; row++)
            values[row] = scaled[row] = params_target(params, classes->order[row], target);
        centre_targets(rows, set->costs, scaled, &set->target_means[target],
                       &set->target_units[target]);
    }
    return PLSSVM_OK;
}

static int64_t count_nonzeros(const training_set *set) {
    const int64_t *starts = set->params->dataset->rows.starts;
    if (kernel_is_precomputed(set->params->options.kernel)) /* the serial numbers */
        return set->classes.rows;
    int64_t count = 0;
    for (const int64_t *row = set->classes.order; row < set->classes.order + set->classes.rows;
         row++)
        count += starts[*row + 1] - starts[*row];
    return count;
}

/* A rough count, for choosing a device: K is formed once, and read some twenty times. */
static double count_operations(const training_set *set, int64_t nonzeros) {
    enum { FORMING_A_NONZERO = 3, READING_AN_ENTRY = 20 * 30 };
    const plssvm_train_options *options = &set->params->options;
    const double rows = (double)set->classes.rows;
    const double row_length = (double)nonzeros / rows;
    if (kernel_is_linear(options->kernel))
        return 4 * rows * row_length * row_length;
    if (asks_for_landmarks(options, set->classes.rows))
        return 2 * rows * (double)options->landmarks * (row_length + (double)options->landmarks);
    return rows * rows / 2 * (FORMING_A_NONZERO * row_length + READING_AN_ENTRY);
}

/* Linux would grant the model's arrays, and end the process once they are written. */
static plssvm_status refuse_huge_model(const training_set *set, int64_t nonzeros) {
    enum { NOT_WORTH_ASKING = 1 << 24 };
    const bool landmarks = asks_for_landmarks(&set->params->options, set->classes.rows);
    const int64_t bytes = (landmarks ? 0 : set->classes.rows * set->width * REAL_DOUBLE) +
                          nonzeros * (int64_t)(sizeof(double) + sizeof(int32_t));
    if (bytes <= NOT_WORTH_ASKING || bytes <= memory_available())
        return PLSSVM_OK;
    return FAIL(set->pool.monitor, PLSSVM_ERROR_MEMORY,
                "the model needs %" PRId64 " bytes, and %" PRId64 " are free", bytes,
                memory_available());
}

static plssvm_status set_up_kernel(training_set *set, device_group *group) {
    const train_params *params = set->params;
    const plssvm_train_options *options = &params->options;
    const int64_t rows = set->classes.rows;
    const int64_t nonzeros = count_nonzeros(set);
    const bool keeps_rows = !kernel_is_linear(options->kernel) &&
                            !asks_for_landmarks(options, rows) && !loss_is_sparse(options->loss);
    TRY(refuse_huge_model(set, keeps_rows || rows < params->dataset->rows.rows ? nonzeros : 0));
    kernel_matrix *kernel = &set->kernel;
    TRY(context_device(params->context, count_operations(set, nonzeros), &kernel->device));
    kernel->verifier = context_verifier(params->context, group, kernel->device);

    /* Coefficients reach C times the targets, so an error in K comes out up to C times larger in
     * the residual. It must stay far below the tolerance, or the check itself would be fooled. */
    const double largest_cost = set->costs[earliest_largest(rows, set->costs)];
    const double accuracy =
        fmax(1e-3 * options->tolerance / fmax(largest_cost, 1), 64 * DOUBLE_ROUNDOFF);
    TRY(kernel_matrix_start(kernel, KERNEL_PARAMS(options), accuracy));
    const double harmless = 4 * options->tolerance / largest_cost / sqrt((double)rows);
    if (kernel_is_precomputed(options->kernel))
        TRY(precomputed_check_symmetry(kernel, params->for_fold ? INFINITY : harmless));
    const int64_t row_bytes = packing_row_bytes(&kernel->in_float.packing) +
                              packing_row_bytes(&kernel->in_double.packing);
    return context_memory_budget(params->context, group, kernel->device, rows * row_bytes,
                                 &set->settings.memory);
}

plssvm_status training_set_create(const train_params *params, device_group *group,
                                  training_set *set) {
    plssvm_context *context = params->context;
    const plssvm_train_options *options = &params->options;
    *set = (training_set){params, .pool = {.monitor = &context->monitor}};
    set->settings = (solver_settings){
        .tolerance = options->tolerance,
        .acceptable = params->for_fold ? plssvm_train_defaults().tolerance : 0,
        .precision = options->precision,
        .max_iterations = options->max_iterations,
        .seed = options->seed,
        .largest_direct = context->largest_direct ? context->largest_direct : LARGEST_DIRECT};
    TRY(params_sort_rows(params, &set->pool, &set->classes));
    set->kernel = (kernel_matrix){.group = group,
                                  .dataset = params->dataset,
                                  .order = set->classes.order,
                                  .size = set->classes.rows};
    if (set->classes.count == 1)
        return context_device(context, 0, &set->kernel.device);
    TRY(sort_if_narrow(set));
    TRY(set_up_systems(set));
    return set_up_kernel(set, group);
}

plssvm_status training_set_solve(training_set *set, solver_statistics *statistics,
                                 solution_sink take, void *shared) {
    const plssvm_train_options *options = &set->params->options;
    if (options->loss == PLSSVM_LOSS_SQUARED)
        return solve_all(&set->kernel, &set->systems, set->costs, &set->targets, set->settings,
                         statistics, take, shared);
    const bool huber = options->loss == PLSSVM_LOSS_HUBER;
    const loss_function loss = {options->loss, huber ? options->huber_threshold : options->epsilon};
    return minimize_all(&set->kernel, loss, &set->systems, set->costs, &set->targets, set->settings,
                        statistics, take, shared);
}

void training_set_free(training_set *set) {
    kernel_matrix_free(&set->kernel);
    pool_free(&set->pool);
}
