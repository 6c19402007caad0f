/* Gives a regression its error model. Each held-out error is divided by the deviation, noise
 * included, that the fold's own rows give it, and an interval is a quantile of those ratios. */
#ifndef PLSSVM_SELECTION_CONFORMAL_H
#define PLSSVM_SELECTION_CONFORMAL_H

#include "selection/held_out.h"

/* Start from {0}, and free it after a failure too. */
typedef struct conformal {
    const train_params *params;
    plssvm_model *model;
    csr rows;          /* scaled as the model's vectors are */
    bool deviates;     /* otherwise all intervals are equally wide */
    double *costs;     /* a workspace, by row */
    int64_t *listed;   /* the held-out rows that count, */
    double *variances; /* and theirs */
    int64_t count;
    pool pool;
} conformal;

plssvm_status conformal_start(const train_params *params, plssvm_model *model, conformal *job);

/* Call this once a fold's rows have their scores. */
plssvm_status conformal_add(conformal *job, const held_out_scores *held, const fold *fold);

plssvm_status conformal_finish(conformal *job, const held_out_scores *held);
void conformal_free(conformal *job);

#endif
