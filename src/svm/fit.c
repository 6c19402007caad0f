#include "svm/fit.h"

#include "svm/diagnostics.h"
#include "svm/landmarks.h"
#include "svm/linear.h"
#include "svm/scaling.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct fit_job {
    training_set set;
    solver_statistics statistics;
    int64_t *score_iterations;
    expansion result;
} fit_job;

static const solver_statistics NOTHING_SOLVED = {
    .report = {.strategy = "none", .precision = PLSSVM_PRECISION_FLOAT}};

static plssvm_status store(void *shared, const linear_system *system, int64_t column,
                           const double *alpha, double bias) {
    fit_job *job = shared;
    return expansion_store(&job->set, &job->result, system, column, alpha, bias);
}

/* The model keeps every row that has a coefficient; unless the kernel proves indefinite where it
 * cannot be flipped. */
static plssvm_status fit_exactly(fit_job *job) {
    training_set *set = &job->set;
    TRY(expansion_of_all_rows(set, &job->result));
    TRY(training_set_solve(set, &job->statistics, store, job));
    if (!job->statistics.indefinite)
        return expansion_select_rows(set, &job->result);
    const int64_t landmarks = landmarks_for_flipping(set);
    if (set->params->advises)
        monitor_warn(
            set->pool.monitor,
            "the kernel is not definite, and a system has too many rows to flip its eigenvalues "
            "exactly (over 3200, or too many for %s); the model is approximated by %" PRId64
            " landmarks, and %s sets their number",
            worded(set->pool.monitor, "-m", "cache_size"), landmarks,
            worded(set->pool.monitor, "--landmarks", "the parameter landmarks"));
    expansion_free(&job->result);
    job->statistics = NOTHING_SOLVED;
    job->statistics.score_iterations = job->score_iterations;
    return fit_landmarks(set, landmarks, &job->statistics, &job->result);
}

static plssvm_status solve(const train_params *params, fit_job *job) {
    training_set *set = &job->set;
    const bool linear = kernel_is_linear(params->options.kernel);
    if (linear && params->advises)
        context_work_alone(params->context, "training with the linear kernel");
    TRY(training_set_create(params, linear ? NULL : params->context->group, set));
    job->score_iterations = memory_resize(set->pool.monitor, NULL, set->scores, sizeof(int64_t));
    if (!job->score_iterations)
        return PLSSVM_ERROR_MEMORY;
    job->statistics.score_iterations = job->score_iterations;
    if (set->classes.count == 1) {
        TRY(expansion_create(set, 0, &job->result));
        return csr_allocate(set->pool.monitor, 0, 0, &job->result.vectors);
    }
    if (params->advises)
        TRY(warn_of_useless_settings(set));
    if (linear)
        return fit_linear(set, &job->statistics, &job->result);
    if (asks_for_landmarks(&params->options, set->classes.rows))
        return fit_landmarks(set, params->options.landmarks, &job->statistics, &job->result);
    return fit_exactly(job);
}

/* `before` is what the context had verified before the training. */
static void write_report(fit_job *job, plssvm_verification before, plssvm_model *model) {
    const kernel_matrix *kernel = &job->set.kernel;
    const plssvm_train_options *options = &job->set.params->options;
    const plssvm_verification after = job->set.params->context->verifier.report;
    plssvm_train_report *report = &model->report;
    const packed_rows *packed = kernel->in_float.ready ? &kernel->in_float : &kernel->in_double;
    group_name(kernel->group, kernel->device, model->device_name);
    model->trained = true;
    *report = job->statistics.report;
    report->score_iterations = model->score_iterations = job->score_iterations;
    job->score_iterations = NULL;
    report->device = model->device_name;
    report->backend = kernel->device->backend;
    report->threads = kernel->device->threads;
    report->devices = group_size(kernel->group);
    report->systems = job->set.scores;
    report->layout = packed->packing.sparse ? "sparse" : "dense";
    report->converged = report->landmarks > 0 || report->residual <= job->set.settings.tolerance;
    if (options->loss == PLSSVM_LOSS_SQUARED && job->set.classes.count != 1)
        report->rows_kept = report->landmarks > 0 ? report->landmarks : job->set.classes.rows;
    report->huber_threshold = options->loss == PLSSVM_LOSS_HUBER ? options->huber_threshold : 0;
    report->verified_rows = after.rows - before.rows;
    report->seconds_verifying = after.seconds - before.seconds;
    if (report->verified_rows == 0)
        report->verified = "nothing";
}

static plssvm_status fit_once(const train_params *params, plssvm_model **model) {
    monitor *monitor = &params->context->monitor;
    const plssvm_verification before = params->context->verifier.report;
    fit_job job = {.statistics = NOTHING_SOLVED};
    *model = NULL;
    monitor_phase(monitor, PLSSVM_PHASE_PREPARING);
    plssvm_status status;
    TRY_OR_CLEAN(solve(params, &job));
    monitor_phase(monitor, PLSSVM_PHASE_PREPARING);
    TRY_OR_CLEAN(build_model(&job.set, &job.result, model));
    write_report(&job, before, *model);
cleanup:
    if (status == PLSSVM_ERROR_NUMERICAL && job.statistics.shortfall > 0)
        add_remedies(&job.set, &job.statistics);
    if (status != PLSSVM_OK) {
        plssvm_model_free(*model);
        *model = NULL;
    }
    expansion_free(&job.result);
    free(job.score_iterations);
    training_set_free(&job.set);
    return status;
}

plssvm_status fit(const train_params *params, plssvm_model **model) {
    scaled_params scaled;
    plssvm_status status;
    *model = NULL;
    TRY_OR_CLEAN(scale_params(params, &scaled));
    status = fit_once(&scaled.params, model);
    scaled.params.advises = false; /* the first attempt has given the warnings */
    if (context_falls_back(params->context, status))
        status = fit_once(&scaled.params, model);
    if (status == PLSSVM_OK) {
        const bool only_learnt =
            params->options.scaling == PLSSVM_SCALING_NONE && scales_rows(&params->options);
        (*model)->info.scaling = only_learnt ? PLSSVM_SCALING_LEARNT : params->options.scaling;
        (*model)->scaler = scaled.scaler;
        scaled.scaler = (scaler){0};
    }
cleanup:
    scaled_params_free(&scaled);
    return status;
}
