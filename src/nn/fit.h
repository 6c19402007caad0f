/* What the first fit of a network to a data set shares with later ones. */
#ifndef PLSSVM_NN_FIT_H
#define PLSSVM_NN_FIT_H

#include "data/classes.h"
#include "nn/encoding.h"
#include "nn/train.h"

/* Set the context and the pool's monitor. */
typedef struct fit_job {
    plssvm_context *context;
    plssvm_nn_fit_options options;
    training_options training;
    pool pool;
} fit_job;

/* Imports and checks both options, which may be NULL. */
plssvm_status fit_job_start(fit_job *job, const plssvm_nn_fit_options *options,
                            const plssvm_nn_train_options *training);

/* A data set's rows with their weights, by class. All of it lives in the job's pool. */
typedef struct labelled_rows {
    const plssvm_dataset *dataset;
    double *weights;
    row_classes classes;
} labelled_rows;

/* Checks the labels. `trains` is false for rows that only validate. */
plssvm_status label_rows(fit_job *job, const plssvm_dataset *dataset, plssvm_task task, bool trains,
                         labelled_rows *rows);

/* Trains a network that has its encoding, on rows that follow its schema. */
plssvm_status train_on_rows(fit_job *job, plssvm_nn *network, const labelled_rows *rows);

#endif
