/* The lifetime of a predictor, the choice between one row and a batch, and the public calls. */
#include "svm/predictor.h"

#include "kernel/input_validation.h"
#include "svm/far_rows.h"
#include "svm/predict_batch.h"
#include "svm/results.h"
#include "table/conform.h"

#include <stdio.h>
#include <stdlib.h>

/* The workspace starts with space for this many non-zeros in a row, beyond the model's features.
 * plssvm_c/predict.h states the number. */
enum { SPARE_NONZEROS = 4096 };

/* Starts a predictor whose context and prepared model are set. */
static plssvm_status start(plssvm_predictor *predictor, plssvm_precision precision) {
    const plssvm_model *model = predictor->model = predictor->prepared->model;
    pool *pool = &predictor->pool;
    pool->monitor = &predictor->context->monitor;
    predictor->space = predictor->prepared->space;
    predictor->space.pool.monitor = pool->monitor;
    /* Where no kernel value is computed, float would save nothing. */
    predictor->precision =
        kernel_is_formed(model->info.kernel) ? precision : PLSSVM_PRECISION_DOUBLE;
    predictor->scores = TAKE(pool, double, model->info.scores);
    predictor->errors = TAKE(pool, double, model->info.scores);
    predictor->decision = decision_workspace_take(pool, model);
    return pool->status;
}

static void stop(plssvm_predictor *predictor) {
    device_scorers_free(&predictor->on_host);
    device_scorers_free(&predictor->on_devices);
    pool_free(&predictor->row_scorer.pool);
    csr_free(&predictor->row.rows);
    csr_free(&predictor->scaled_row);
    pool_free(&predictor->pool);
    prepared_model_release(predictor->prepared);
}

/* Refuses rows at which the kernel is not defined or overflows, and finds the norms of the rest. */
static plssvm_status measure_rows(const plssvm_predictor *predictor, const plssvm_dataset *dataset,
                                  double *norms) {
    plssvm_context *context = predictor->context;
    const feature_space *space = &predictor->space;
    double largest = predictor->prepared->largest_norm;
    TRY(validate_rows(&context->monitor, space, dataset, NULL, dataset->rows.rows));
    TRY(feature_space_norms(space, context->options.threads, &dataset->rows, norms, &largest));
    TRY(refuse_overflow(&context->monitor, space, largest));
    if (predictor->precision == PLSSVM_PRECISION_FLOAT && !fits_float(space, largest))
        return refuse_float(&context->monitor);
    return PLSSVM_OK;
}

static void predict_only_class(const plssvm_model *model, int64_t rows,
                               const prediction_request *request) {
    for (int64_t row = 0; row < rows; row++) {
        if (request->labels)
            request->labels[row] = model->labels[0];
        if (request->probabilities)
            request->probabilities[row] = 1;
    }
}

/* Predicts a data set of one row on the host. Once the row scorer has started, this allocates
 * nothing. */
static plssvm_status predict_single_row(plssvm_predictor *predictor, const plssvm_dataset *dataset,
                                        const prediction_request *request) {
    prepared_model *prepared = predictor->prepared;
    if (prepared->weights.values) {
        linear_weights_score(&prepared->weights, predictor->model, &predictor->space,
                             &dataset->rows, 0, predictor->scores);
    } else {
        double norm;
        TRY(measure_rows(predictor, dataset, &norm));
        TRY(row_scorer_start(&predictor->row_scorer, prepared, predictor->context->host,
                             &predictor->space));
        row_scorer_run(&predictor->row_scorer, &dataset->rows, 0, norm, predictor->scores);
    }
    return results_write(predictor, request, dataset, 0);
}

static plssvm_status advise(plssvm_predictor *predictor, const plssvm_dataset *dataset) {
    if (!predictor->advises || dataset->rows.rows < FEWEST_ROWS_TO_JUDGE)
        return PLSSVM_OK;
    predictor->advises = false;
    return warn_of_far_rows(&predictor->context->monitor, predictor->prepared, dataset);
}

static plssvm_status choose_device(const plssvm_predictor *predictor, int64_t rows,
                                   device **device) {
    return context_device(predictor->context, prediction_operations(predictor->model, rows),
                          device);
}

static bool is_host_alone(const plssvm_context *context, const device *device) {
    return device == context->host && !context->group;
}

static plssvm_status predict_once(plssvm_predictor *predictor, const plssvm_dataset *dataset,
                                  const prediction_request *request) {
    const int64_t rows = dataset->rows.rows;
    pool pool = {.monitor = &predictor->context->monitor};
    double *norms = NULL;
    device *device;
    plssvm_status status;
    if (!predictor->prepared->weights.values) {
        norms = TAKE(&pool, double, rows);
        TRY_OR_CLEAN(pool.status);
        TRY_OR_CLEAN(measure_rows(predictor, dataset, norms));
    }
    TRY_OR_CLEAN(advise(predictor, dataset));
    TRY_OR_CLEAN(choose_device(predictor, rows, &device));
    status = rows == 1 && is_host_alone(predictor->context, device)
                 ? predict_single_row(predictor, dataset, request)
                 : predict_batch(predictor, device, dataset, norms, request);
cleanup:
    pool_free(&pool);
    return status;
}

static plssvm_status predict_features(plssvm_predictor *predictor, const plssvm_dataset *dataset,
                                      const prediction_request *request) {
    if (predictor->model->info.classes == 1) {
        predict_only_class(predictor->model, dataset->rows.rows, request);
        return PLSSVM_OK;
    }
    if (dataset->rows.rows == 1 && predictor->single_rows_on_host)
        return predict_single_row(predictor, dataset, request);
    const plssvm_status status = predict_once(predictor, dataset, request);
    return context_falls_back(predictor->context, status)
               ? predict_once(predictor, dataset, request)
               : status;
}

/* Replaces the view's rows. One row is scaled in the workspace. */
static plssvm_status scale_rows(plssvm_predictor *predictor, plssvm_dataset *view) {
    monitor *monitor = &predictor->context->monitor;
    const scaler *scaler = &predictor->model->scaler;
    const bool in_workspace = view->rows.rows == 1 && predictor->scaled_row.starts;
    csr scaled = in_workspace ? predictor->scaled_row : (csr){0};
    scaled.borrowed = in_workspace;
    const plssvm_status status = in_workspace ? scaler_apply_into(monitor, scaler, view, &scaled)
                                              : scaler_apply(monitor, scaler, view, &scaled);
    csr_free(&view->rows);
    view->rows = scaled;
    return status;
}

static plssvm_status predict(plssvm_predictor *predictor, const plssvm_dataset *dataset,
                             const prediction_request *request) {
    const plssvm_model *model = predictor->model;
    if (!model_scales(model) && dataset_conforms(dataset, model->schema))
        return predict_features(predictor, dataset, request);
    plssvm_dataset view;
    plssvm_status status;
    TRY_OR_CLEAN(dataset_conform(predictor->context, dataset, model->schema, &view));
    if (model_scales(model))
        TRY_OR_CLEAN(scale_rows(predictor, &view));
    status = predict_features(predictor, &view, request);
cleanup:
    csr_free(&view.rows);
    return status;
}

plssvm_status predict_rows(plssvm_context *context, const plssvm_model *model,
                           const plssvm_dataset *dataset, const prediction_request *request) {
    /* Of a file that is read in pieces, only the first piece gets advice. */
    plssvm_predictor predictor = {context,
                                  .advises = request->advises && dataset->rows_before == 0};
    plssvm_status status;
    TRY_OR_CLEAN(prepared_model_create(&context->monitor, context->options.threads, model,
                                       &predictor.prepared));
    TRY_OR_CLEAN(start(&predictor, request->precision));
    TRY_OR_CLEAN(predict(&predictor, dataset, request));
cleanup:
    stop(&predictor);
    return status;
}

void plssvm_predict_options_init(plssvm_predict_options *options, size_t size) {
    const plssvm_predict_options defaults = {0};
    options_export(options, size, &defaults, sizeof defaults);
}

static plssvm_status read_options(monitor *monitor, const plssvm_predict_options *given,
                                  plssvm_precision *precision) {
    plssvm_predict_options options = plssvm_predict_defaults();
    TRY(options_import(monitor, given, &options, sizeof options));
    if ((unsigned)options.precision > PLSSVM_PRECISION_DOUBLE || options.reserved != 0)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "precision is not one of its enumerators, or reserved is not 0");
    *precision = options.precision;
    return PLSSVM_OK;
}

static plssvm_status check_request(monitor *monitor, const plssvm_model *model,
                                   const prediction_request *request) {
    if (request->probabilities && (!model->info.probabilities || model->info.classes == 0))
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "the model has no probabilities of classes");
    if (request->labels && model->info.scheme == PLSSVM_SCHEME_TARGETS)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                    "the model has several targets, so ask for its scores");
    return PLSSVM_OK;
}

plssvm_status plssvm_predict_all(plssvm_context *context, const plssvm_model *model,
                                 const plssvm_dataset *dataset,
                                 const plssvm_predict_options *options, double *predictions,
                                 double *scores, double *probabilities) {
    BEGIN_CALL(context, model && dataset);
    prediction_request request = {
        .labels = predictions, .scores = scores, .probabilities = probabilities, .advises = true};
    TRY(read_options(&context->monitor, options, &request.precision));
    TRY(check_request(&context->monitor, model, &request));
    return predict_rows(context, model, dataset, &request);
}

plssvm_status plssvm_predict(plssvm_context *context, const plssvm_model *model,
                             const plssvm_dataset *dataset, const plssvm_predict_options *options,
                             double *predictions) {
    BEGIN_CALL(context, model && dataset && predictions);
    return plssvm_predict_all(context, model, dataset, options, predictions, NULL, NULL);
}

plssvm_status plssvm_decision_values(plssvm_context *context, const plssvm_model *model,
                                     const plssvm_dataset *dataset,
                                     const plssvm_predict_options *options, double *scores) {
    BEGIN_CALL(context, model && dataset && (scores || model->info.scores == 0));
    return plssvm_predict_all(context, model, dataset, options, NULL, scores, NULL);
}

/* Takes all that a call for one row needs, if the host will serve such calls. */
static plssvm_status prepare_for_single_rows(plssvm_predictor *predictor) {
    plssvm_context *context = predictor->context;
    snprintf(predictor->row.name, sizeof predictor->row.name, "%s", ARRAY_DATASET_NAME);
    predictor->row_capacity = predictor->space.features + SPARE_NONZEROS;
    TRY(csr_allocate(&context->monitor, 1, predictor->row_capacity, &predictor->row.rows));
    if (model_scales(predictor->model))
        TRY(csr_allocate(&context->monitor, 1, predictor->model->scaler.columns.count,
                         &predictor->scaled_row));
    if (predictor->prepared->weights.values || predictor->model->info.classes == 1) {
        predictor->single_rows_on_host = true;
        return PLSSVM_OK;
    }
    device *device;
    TRY(choose_device(predictor, 1, &device));
    predictor->single_rows_on_host = is_host_alone(context, device);
    if (!predictor->single_rows_on_host)
        return PLSSVM_OK;
    return row_scorer_start(&predictor->row_scorer, predictor->prepared, device, &predictor->space);
}

/* Takes over the caller's hold on the prepared model, after a failure too. */
static plssvm_status create(plssvm_context *context, prepared_model *prepared,
                            plssvm_precision precision, plssvm_predictor **result) {
    plssvm_predictor *predictor = malloc(sizeof *predictor);
    if (!predictor) {
        prepared_model_release(prepared);
        return OUT_OF_MEMORY(&context->monitor, sizeof *predictor);
    }
    *predictor = (plssvm_predictor){context, .prepared = prepared, .advises = true};
    plssvm_status status = start(predictor, precision);
    if (status == PLSSVM_OK)
        status = prepare_for_single_rows(predictor);
    if (status == PLSSVM_OK)
        *result = predictor;
    else
        plssvm_predictor_free(predictor);
    return status;
}

plssvm_status plssvm_predictor_create(plssvm_context *context, const plssvm_model *model,
                                      const plssvm_predict_options *options,
                                      plssvm_predictor **predictor) {
    CLEAR_RESULT(predictor);
    BEGIN_CALL(context, model && predictor);
    plssvm_precision precision;
    TRY(read_options(&context->monitor, options, &precision));
    prepared_model *prepared;
    const plssvm_status status =
        prepared_model_create(&context->monitor, context->options.threads, model, &prepared);
    if (status == PLSSVM_OK)
        return create(context, prepared, precision, predictor);
    prepared_model_release(prepared);
    return status;
}

plssvm_status plssvm_predictor_share(plssvm_context *context, const plssvm_predictor *original,
                                     plssvm_predictor **predictor) {
    CLEAR_RESULT(predictor);
    BEGIN_CALL(context, original && predictor);
    return create(context, prepared_model_retain(original->prepared), original->precision,
                  predictor);
}

void plssvm_predictor_free(plssvm_predictor *predictor) {
    if (predictor)
        stop(predictor);
    free(predictor);
}

plssvm_status plssvm_predictor_dataset(plssvm_predictor *predictor, const plssvm_dataset *dataset,
                                       double *predictions, double *scores, double *probabilities) {
    BEGIN_CALL(predictor ? predictor->context : NULL, dataset);
    const prediction_request request = {
        .labels = predictions, .scores = scores, .probabilities = probabilities};
    TRY(check_request(&predictor->context->monitor, predictor->model, &request));
    return predict(predictor, dataset, &request);
}

static plssvm_status predict_array(plssvm_predictor *predictor, const array_rows *array,
                                   const prediction_request *request) {
    plssvm_context *context = predictor->context;
    monitor *monitor = &context->monitor;
    /* A full start of a call reads the clock, which takes as long as a small model's row. */
    if (array->rows == 1 && predictor->single_rows_on_host &&
        !__atomic_load_n(&monitor->cancelled, __ATOMIC_RELAXED))
        monitor_recover(monitor);
    else
        BEGIN_CALL(context, true);
    TRY(check_request(monitor, predictor->model, request));
    if (array->rows == 1) {
        TRY(dataset_set_row(monitor, array, &predictor->row, &predictor->row_capacity));
        return predict(predictor, &predictor->row, request);
    }
    plssvm_dataset *dataset;
    TRY(dataset_from_array(monitor, array, NULL, &dataset));
    const plssvm_status status = predict(predictor, dataset, request);
    plssvm_dataset_free(dataset);
    return status;
}

plssvm_status plssvm_predictor_dense(plssvm_predictor *predictor, int64_t rows, int64_t columns,
                                     const double *values, double *predictions, double *scores,
                                     double *probabilities) {
    if (!predictor)
        return PLSSVM_ERROR_ARGUMENT;
    return predict_array(
        predictor,
        &(array_rows){rows, columns, NULL, NULL, values, predictor->context->options.threads},
        &(prediction_request){
            .labels = predictions, .scores = scores, .probabilities = probabilities});
}

plssvm_status plssvm_predictor_csr(plssvm_predictor *predictor, int64_t rows, int64_t columns,
                                   const int64_t *starts, const int32_t *indices,
                                   const double *values, double *predictions, double *scores,
                                   double *probabilities) {
    if (!predictor || !starts)
        BEGIN_CALL(predictor ? predictor->context : NULL, starts);
    return predict_array(predictor, &(array_rows){rows, columns, starts, indices, values, 1},
                         &(prediction_request){.labels = predictions,
                                               .scores = scores,
                                               .probabilities = probabilities});
}
