#include "data/model.h"

#include <stdlib.h>

static plssvm_status create(monitor *monitor, plssvm_model_info shape, plssvm_model **result) {
    plssvm_model *model = calloc(1, sizeof *model);
    if (!model)
        return OUT_OF_MEMORY(monitor, sizeof *model);
    plssvm_model_info *info = &model->info;
    *info = shape;
    info->scaling = PLSSVM_SCALING_NONE;
    model->group_count = larger(info->classes, 1);
    model->width = info->scheme == PLSSVM_SCHEME_ONE_VS_ONE ? info->classes - 1 : info->scores;

    model->pool.monitor = monitor;
    info->labels = model->labels = TAKE(&model->pool, double, info->classes);
    info->rho = model->rho = TAKE(&model->pool, double, info->scores);
    model->groups = TAKE(&model->pool, span, model->group_count);
    model->pool.monitor = NULL; /* the model may outlive the context */
    if (model->pool.status != PLSSVM_OK) {
        plssvm_model_free(model);
        return PLSSVM_ERROR_MEMORY;
    }
    *result = model;
    return PLSSVM_OK;
}

plssvm_status model_create(monitor *monitor, int64_t classes, plssvm_scheme multiclass,
                           plssvm_model **model) {
    const bool for_each = classes > 1 && multiclass == PLSSVM_SCHEME_ONE_VS_ALL;
    return create(monitor,
                  (plssvm_model_info){PLSSVM_TASK_CLASSIFICATION,
                                      .scheme = for_each ? PLSSVM_SCHEME_ONE_VS_ALL
                                                         : PLSSVM_SCHEME_ONE_VS_ONE,
                                      .classes = classes,
                                      .scores = for_each ? classes : classes * (classes - 1) / 2},
                  model);
}

plssvm_status model_for_targets(monitor *monitor, plssvm_task task, int64_t targets,
                                plssvm_model **model) {
    return create(monitor,
                  (plssvm_model_info){
                      task, .scheme = targets > 1 ? PLSSVM_SCHEME_TARGETS : PLSSVM_SCHEME_SINGLE,
                      .scores = targets},
                  model);
}

void error_model_free(error_model *model) {
    csr_free(&model->basis);
    free(model->costs);
    free(model->amplitudes);
    free(model->errors);
    *model = (error_model){0};
}

void support_free(support *support) {
    free(support->rows);
    free(support->coefficients);
    *support = (struct support){0};
}

void model_set_kernel(plssvm_model *model, const plssvm_train_options *options) {
    plssvm_model_info *info = &model->info;
    info->kernel = options->kernel;
    info->gamma = kernel_has_gamma(info->kernel) ? options->gamma : 0;
    info->coef0 = kernel_has_coef0(info->kernel) ? options->coef0 : 0;
    info->degree = kernel_has_degree(info->kernel) ? options->degree : 0;
}

plssvm_status model_add_probabilities(monitor *monitor, plssvm_model *model) {
    model->pool.monitor = monitor;
    model->slopes = TAKE(&model->pool, double, model->info.scores);
    model->offsets = TAKE(&model->pool, double, model->info.scores);
    model->pool.monitor = NULL;
    model->info.probabilities = true;
    return model->pool.status;
}

int64_t model_class_of(const plssvm_model_info *model, double label) {
    for (int64_t index = 0; index < model->classes; index++)
        if (model->labels[index] == label)
            return index;
    return -1;
}

const plssvm_model_info *plssvm_model_describe(const plssvm_model *model) {
    return &model->info;
}

const plssvm_schema *plssvm_model_schema(const plssvm_model *model) {
    return model->schema;
}

const char *plssvm_scaling_name(plssvm_scaling scaling) {
    static const char *const names[] = {"auto", "none", "standard", "range", "learnt"};
    return (unsigned)scaling < LENGTH(names) ? names[scaling] : NULL;
}

void plssvm_model_view_vectors(const plssvm_model *model, const int64_t **starts,
                               const int32_t **indices, const double **values) {
    *starts = model->vectors.starts;
    *indices = model->vectors.indices;
    *values = model->vectors.values;
}

int64_t plssvm_model_class_vectors(const plssvm_model *model, int64_t index) {
    return index >= 0 && index < model->info.classes ? model->groups[index].count : 0;
}

void plssvm_model_view_coefficients(const plssvm_model *model, const double **coefficients,
                                    int64_t *width) {
    *coefficients = model->coefficients;
    *width = model->width;
}

void plssvm_model_view_sigmoids(const plssvm_model *model, const double **slopes,
                                const double **offsets) {
    *slopes = model->slopes;
    *offsets = model->offsets;
}

int64_t plssvm_model_features(const plssvm_model *model) {
    return model->schema->features;
}

int64_t plssvm_model_view_support(const plssvm_model *model, const int64_t **rows,
                                  const double **coefficients) {
    const bool holds_rows = model->trained && !kernel_is_linear(model->info.kernel);
    *rows = model->support.rows;
    *coefficients = holds_rows ? model->coefficients : model->support.coefficients;
    return model->trained ? model->support.count : -1;
}

const plssvm_train_report *plssvm_model_report(const plssvm_model *model) {
    return model->trained ? &model->report : NULL;
}

void plssvm_model_free(plssvm_model *model) {
    if (!model)
        return;
    csr_free(&model->vectors);
    free(model->coefficients);
    support_free(&model->support);
    free(model->score_iterations);
    names_free(&model->names);
    schema_release(model->schema);
    scaler_free(&model->scaler);
    error_model_free(&model->error_model);
    pool_free(&model->pool);
    free(model);
}
