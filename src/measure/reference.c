#include "measure/reference.h"

#include "core/vector.h"
#include "kernel/reference_kernel.h"
#include "svm/options.h"

plssvm_status benchmark_options(const benchmark *job, plssvm_train_options *options) {
    *options = plssvm_train_defaults();
    options->task = PLSSVM_TASK_REGRESSION;
    options->kernel = job->options.kernel;
    options->precision = job->options.precision;
    options->gamma_rule = PLSSVM_GAMMA_SCALE;
    options->coef0 = 1;
    return resolve_gamma(job->monitor, job->dataset, options);
}

plssvm_status benchmark_targets(benchmark *job, double **targets) {
    const plssvm_dataset *dataset = job->dataset;
    if (!dataset->labels)
        return FAIL(job->monitor, PLSSVM_ERROR_DATA, "the rows have no labels");
    *targets = TAKE(&job->pool, double, dataset->rows.rows);
    TRY(job->pool.status);
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        (*targets)[row] = dataset->odd_label[0]                        ? dataset->labels[row]
                          : dataset->labels[row] == dataset->labels[0] ? 1
                                                                       : -1;
    return PLSSVM_OK;
}

plssvm_status benchmark_model(benchmark *job, int64_t vectors, plssvm_model **result) {
    plssvm_train_options options;
    TRY(benchmark_options(job, &options));
    TRY(model_for_targets(job->monitor, PLSSVM_TASK_REGRESSION, 1, result));
    plssvm_model *model = *result;
    model_set_kernel(model, &options);
    model->info.vectors = model->groups[0].count = vectors;
    int64_t *order = TAKE(&job->pool, int64_t, vectors);
    model->coefficients = memory_resize(job->monitor, NULL, vectors, sizeof(double));
    if (!order || !model->coefficients)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t row = 0; row < vectors; row++)
        order[row] = row;
    fill_randomly(vectors, 0, model->coefficients);
    return csr_select(job->monitor, job->device->threads, &job->dataset->rows, order, vectors,
                      &model->vectors);
}

plssvm_status reference_rows(benchmark *job, const plssvm_model *model, double **values) {
    const csr *rows = &job->dataset->rows;
    const int64_t count = model->vectors.rows;
    const int64_t samples = sample_count(rows->rows);
    double *out = *values = TAKE(&job->pool, double, count *samples);
    /* Norms serve only for the allowed errors, which are not used here. */
    const double *zeros = TAKE(&job->pool, double, larger(rows->rows, count));
    TRY(job->pool.status);
    feature_space space;
    plssvm_status status = feature_space_create(job->monitor, KERNEL_PARAMS(&model->info),
                                                &model->vectors, false, &space);
    const packing packing = packing_as(job->device, &space, REAL_DOUBLE, true, true);
    reference_kernel kernel = {
        &packing, {rows, NULL, zeros}, {&model->vectors, NULL, zeros}, .column_count = count};
    if (status == PLSSVM_OK)
        status = reference_kernel_start(&kernel);
    for (int64_t sample = 0; status == PLSSVM_OK && sample < samples; sample++) {
        status = reference_kernel_form(&kernel, &(int64_t){sample_row(rows->rows, sample)}, 1);
        for (int64_t vector = 0; vector < count; vector++)
            *out++ = kernel.values[vector][0];
    }
    pool_free(&kernel.pool);
    feature_space_free(&space);
    return status;
}

plssvm_status reference_scores(benchmark *job, const plssvm_model *model, double scores[SAMPLES]) {
    const int64_t count = model->vectors.rows;
    double *values;
    TRY(reference_rows(job, model, &values));
    for (int64_t sample = 0; sample < sample_count(job->dataset->rows.rows); sample++)
        scores[sample] = dot(count, values + sample * count, model->coefficients) - model->rho[0];
    return PLSSVM_OK;
}

plssvm_status check_scores(benchmark *job, const plssvm_model *model, const double *scores) {
    const int64_t rows = job->dataset->rows.rows;
    double expected[SAMPLES] = {0};
    TRY(reference_scores(job, model, expected));
    error_sums sums = {0};
    for (int64_t sample = 0; sample < sample_count(rows); sample++)
        compare_value(&sums, scores[sample_row(rows, sample)], expected[sample]);
    job->result.error = relative_error(sums);
    return PLSSVM_OK;
}
