/* Training and cross-validation, as the caller sees them. */
#include "selection/calibration.h"
#include "selection/folds.h"
#include "selection/groups.h"
#include "selection/huber_threshold.h"
#include "svm/fit.h"
#include "svm/predictor.h"

#include <inttypes.h>
#include <math.h>

static void report_to_caller(monitor *monitor, const train_params *params, plssvm_model *model) {
    plssvm_train_report *report = &model->report;
    monitor_phase(monitor, PLSSVM_PHASE_PREPARING);
    report->seconds_preparing = monitor->seconds[PLSSVM_PHASE_PREPARING];
    report->seconds_preconditioning = monitor->seconds[PLSSVM_PHASE_PRECONDITIONING];
    report->seconds_solving = monitor->seconds[PLSSVM_PHASE_SOLVING];
    report->seconds_checking =
        monitor->seconds[PLSSVM_PHASE_CHECKING] + monitor->seconds[PLSSVM_PHASE_PREDICTING];
    if (model->info.classes == 1 && model->info.names)
        monitor_warn(monitor, "%s has only one class, so the model always predicts %s",
                     params->dataset->name, model->info.names[0]);
    else if (model->info.classes == 1)
        monitor_warn(monitor, "%s has only one class, so the model always predicts %.0f",
                     params->dataset->name, model->labels[0]);
    if (params->options.loss == PLSSVM_LOSS_EPSILON && report->rows_kept == 0)
        monitor_warn(monitor,
                     "one constant is within epsilon, %g, of every target, so the model always "
                     "predicts it",
                     params->options.epsilon);
    if (!report->converged)
        monitor_warn(monitor,
                     "stopped at %s%" PRId64 " iterations, with a residual of %.3g; %s is %g",
                     worded(monitor, "the limit of ", "max_iter="), params->options.max_iterations,
                     report->residual, tolerance_name(monitor), params->options.tolerance);
}

plssvm_status plssvm_train(plssvm_context *context, const plssvm_dataset *dataset,
                           const plssvm_train_options *options, plssvm_model **model) {
    CLEAR_RESULT(model);
    BEGIN_CALL(context, dataset && model);
    train_params params;
    plssvm_status status;
    TRY_OR_CLEAN(params_create(context, dataset, options, &params));
    if (params.options.probabilities || lacks_huber_threshold(&params.options))
        TRY_OR_CLEAN(find_groups(&params));
    TRY_OR_CLEAN(resolve_huber_threshold(&params));
    TRY_OR_CLEAN(fit(&params, model));
    if (params.options.probabilities)
        TRY_OR_CLEAN(calibrate(&params, *model));
    TRY_OR_CLEAN(dataset_schema(&context->monitor, dataset, &(*model)->schema));
    model_note_preparation(*model);
    report_to_caller(&context->monitor, &params, *model);
cleanup:
    if (status != PLSSVM_OK) {
        plssvm_model_free(*model);
        *model = NULL;
    }
    params_free(&params);
    return status;
}

typedef struct validation {
    double *predictions;
    double worst_residual;
} validation;

static plssvm_status predict_fold(void *shared, fold *fold) {
    validation *job = shared;
    const train_params *params = fold->params;
    const plssvm_model *model = fold->model;
    job->worst_residual = fmax(job->worst_residual, model->report.residual);
    /* The most probable class is not always that of the votes. */
    const bool by_probability = params->options.probabilities && model->info.classes > 0;
    if (by_probability)
        TRY(calibrate(params, fold->model));
    const int64_t count = fold->held_out->rows.rows;
    pool pool = {.monitor = &params->context->monitor};
    const int64_t targets = target_count(params->dataset);
    double *values = TAKE(&pool, double, count *targets);
    const prediction_request request = {
        .precision = params->options.precision,
        .labels = targets == 1 ? values : NULL,
        .scores = targets > 1 ? values : NULL,
        .probabilities = by_probability ? TAKE(&pool, double, count * model->info.classes) : NULL};
    plssvm_status status = pool.status;
    if (status == PLSSVM_OK)
        status = predict_rows(params->context, model, fold->held_out, &request);
    for (int64_t i = 0; status == PLSSVM_OK && i < count * targets; i++)
        job->predictions[fold->rows[i / targets] * targets + i % targets] =
            params->multilabel ? values[i] > 0 : values[i];
    pool_free(&pool);
    return status;
}

static plssvm_status cross_validate(train_params *params, int64_t folds, validation *job) {
    monitor *monitor = &params->context->monitor;
    TRY(find_groups(params));
    const int64_t rows = groups_taking_part(params);
    if (folds < 2)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "folds must be at least 2");
    if (rows < 2)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "cross-validation needs two rows or groups, and %s has one",
                    params->dataset->name);
    if (folds > rows)
        monitor_warn(monitor,
                     "there are more folds than the %" PRId64
                     " rows or groups, so this is leave-one-out cross-validation",
                     rows);
    TRY(resolve_huber_threshold(params));
    for (int64_t i = 0;
         params->options.ordered && i < params->dataset->rows.rows * target_count(params->dataset);
         i++)
        job->predictions[i] = NAN;
    TRY(for_each_fold(params, folds, false, predict_fold, job));
    if (job->worst_residual > params->options.tolerance)
        monitor_warn(monitor, "a fold stopped at a residual of %.3g; the tolerance is %g",
                     job->worst_residual, params->options.tolerance);
    return PLSSVM_OK;
}

plssvm_status plssvm_cross_validate(plssvm_context *context, const plssvm_dataset *dataset,
                                    const plssvm_train_options *options, int64_t folds,
                                    double *predictions) {
    BEGIN_CALL(context, dataset && predictions);
    train_params params;
    plssvm_status status = params_create(context, dataset, options, &params);
    if (status == PLSSVM_OK)
        status = cross_validate(&params, folds, &(validation){predictions, 0});
    params_free(&params);
    return status;
}
