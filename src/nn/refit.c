/* Trains a network on a data set's rows, once it knows its inputs and its classes. */
#include "core/random.h"
#include "data/class_names.h"
#include "data/model.h"
#include "nn/fit.h"
#include "table/conform.h"

#include <inttypes.h>

plssvm_status label_rows(fit_job *job, const plssvm_dataset *dataset, plssvm_task task, bool trains,
                         labelled_rows *rows) {
    monitor *monitor = job->pool.monitor;
    *rows = (labelled_rows){dataset, .weights = TAKE(&job->pool, double, dataset->rows.rows)};
    TRY(job->pool.status);
    TRY(refuse_targets(monitor, dataset, "a network"));
    TRY(check_labels(monitor, dataset, task));
    const class_weights given = {job->options.class_weights, job->options.class_weight_count, task,
                                 .warns = trains && !job->options.incremental};
    TRY(weigh_classes(monitor, job->context->c_locale, dataset, given, rows->weights));
    TRY(sort_rows_by_class(&job->pool, dataset, rows->weights, task, false, &rows->classes));
    return rows->classes.rows > 0 ? PLSSVM_OK
                                  : FAIL(monitor, PLSSVM_ERROR_DATA,
                                         "every row of %s has the weight 0", dataset->name);
}

/* The arrays of a plssvm_nn_data, while they are filled. */
typedef struct target_arrays {
    int32_t *classes;
    double *targets;
    double *weights;
    bool *training;
    bool *validation;
} target_arrays;

/* A row that only validates, and whose class the network lacks, is left out. */
static plssvm_status find_class(const fit_job *job, const encoding *encoding,
                                const plssvm_dataset *dataset, int64_t row, bool trains,
                                int64_t *output) {
    *output =
        model_class_of(&encoding->predicts, label_in_model(&encoding->predicts, &encoding->names,
                                                           dataset, row, job->context->c_locale));
    if (*output >= 0)
        return PLSSVM_OK;
    char number[32];
    snprintf(number, sizeof number, "%.0f", dataset->labels[row]);
    const char *name = plssvm_dataset_label_name(dataset, dataset->labels[row]);
    if (trains)
        return FAIL(job->pool.monitor, PLSSVM_ERROR_DATA,
                    "%s: row %" PRId64
                    " has the class %.40s, and the network has no output for that",
                    dataset->name, row_number(dataset, row), name ? name : number);
    monitor_warn(job->pool.monitor,
                 "%s: the network has no class %.40s, so those rows do not validate", dataset->name,
                 name ? name : number);
    return PLSSVM_OK;
}

/* The rows become the examples from `first` on. Of rows that train, a share of each class is held
 * out, but never the whole of one. */
static plssvm_status set_targets(const fit_job *job, const encoding *encoding,
                                 const labelled_rows *rows, int64_t first,
                                 const target_arrays *arrays) {
    enum { STREAM = 0x686f6c64 }; /* an arbitrary stream that training does not use */
    const bool trains = first == 0;
    const double share = job->options.validation_set ? 0 : job->options.validation;
    random_stream random = random_stream_of(job->training.given.seed, STREAM);
    int64_t taken = 0;
    for (int64_t group = 0; group < rows->classes.range_count; group++) {
        const int64_t count = rows->classes.ranges[group].count;
        int64_t *members = rows->classes.order + rows->classes.ranges[group].first;
        int64_t output = 0;
        if (encoding->predicts.classes > 0)
            TRY(find_class(job, encoding, rows->dataset, members[0], trains, &output));
        random_shuffle(&random, count, members);
        for (int64_t i = 0; output >= 0 && i < count; i++, taken++) {
            const int64_t example = first + members[i];
            arrays->validation[example] =
                !trains || (i < count - 1 && (double)i + 0.5 <= share * (double)count);
            arrays->training[example] = !arrays->validation[example];
            arrays->classes[example] = (int32_t)output;
            arrays->targets[example] =
                (rows->dataset->labels[members[i]] - encoding->label.centre) * encoding->label.gain;
            arrays->weights[example] = rows->weights[members[i]];
        }
    }
    return taken > 0 ? PLSSVM_OK
                     : FAIL(job->pool.monitor, PLSSVM_ERROR_DATA,
                            "%s has no row of any of the network's classes", rows->dataset->name);
}

/* `validation` follows the network's schema, or is NULL. */
static plssvm_status train_and_validate(fit_job *job, plssvm_nn *network, const labelled_rows *rows,
                                        const plssvm_dataset *validation) {
    const encoding *encoding = network->encoding;
    const plssvm_dataset *datasets[] = {rows->dataset, validation};
    const int64_t count = rows->dataset->rows.rows + (validation ? validation->rows.rows : 0);
    pool *pool = &job->pool;
    const target_arrays arrays = {TAKE(pool, int32_t, count), TAKE(pool, double, count),
                                  TAKE(pool, double, count), TAKE(pool, bool, count),
                                  TAKE(pool, bool, count)};
    TRY(pool->status);
    TRY(set_targets(job, encoding, rows, 0, &arrays));
    if (validation) {
        labelled_rows held_out;
        TRY(label_rows(job, validation, encoding->predicts.task, false, &held_out));
        TRY(set_targets(job, encoding, &held_out, rows->dataset->rows.rows, &arrays));
    }
    plssvm_nn_data data = plssvm_nn_data_of(count, NULL);
    data.classes = encoding->predicts.classes > 0 ? arrays.classes : NULL;
    data.targets = encoding->predicts.classes > 0 ? NULL : arrays.targets;
    data.weights = arrays.weights;
    data.masks[PLSSVM_NN_TRAINING] = arrays.training;
    data.masks[PLSSVM_NN_VALIDATION] = arrays.validation;
    TRY(encoding_measure(pool, encoding, datasets, &data));
    return train_network(job->context, network, &data, datasets, &job->training);
}

plssvm_status train_on_rows(fit_job *job, plssvm_nn *network, const labelled_rows *rows) {
    if (!job->options.validation_set)
        return train_and_validate(job, network, rows, NULL);
    plssvm_dataset view;
    plssvm_status status = dataset_conform(job->context, job->options.validation_set,
                                           network->encoding->schema, &view);
    if (status == PLSSVM_OK)
        status = train_and_validate(job, network, rows, &view);
    csr_free(&view.rows);
    return status;
}

plssvm_status plssvm_nn_refit(plssvm_context *context, plssvm_nn *network,
                              const plssvm_dataset *dataset, const plssvm_nn_fit_options *options,
                              const plssvm_nn_train_options *training) {
    BEGIN_CALL(context, network && dataset);
    TRY(require_fitted(&context->monitor, network));
    fit_job job = {context, .pool = {.monitor = &context->monitor}};
    plssvm_dataset view = {0};
    labelled_rows rows;
    plssvm_status status;
    TRY_OR_CLEAN(fit_job_start(&job, options, training));
    job.training.may_keep_start = true;
    TRY_OR_CLEAN(dataset_conform(context, dataset, network->encoding->schema, &view));
    TRY_OR_CLEAN(label_rows(&job, &view, network->info.predicts->task, true, &rows));
    status = train_on_rows(&job, network, &rows);
cleanup:
    csr_free(&view.rows);
    pool_free(&job.pool);
    return status;
}
