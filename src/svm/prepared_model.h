/* What prediction needs of a model, worked out once. It depends on no row that is to be predicted,
 * and belongs to no context, so the predictors of several threads can share it. */
#ifndef PLSSVM_SVM_PREPARED_MODEL_H
#define PLSSVM_SVM_PREPARED_MODEL_H

#include "kernel/narrow.h"
#include "kernel/packed_rows.h"
#include "svm/linear_weights.h"

typedef struct prepared_model {
    const plssvm_model *model; /* the one given, or `sorted` */
    feature_space space;       /* each user works with a copy that has its monitor */
    linear_weights weights;    /* if these have values, the rest is not needed */

    double *norms; /* of the vectors, from feature_space_norms() */
    double largest_norm;
    double *coefficients; /* a column-major matrix for each group, one after another */

    /* For a narrow kernel: the model with each group's vectors sorted in space, and their trees. */
    double reach;        /* as from narrow_reach() */
    double most_skipped; /* that skipped vectors could add to any score */
    plssvm_model sorted;
    row_forest forest;

    pthread_mutex_t lock; /* guards the next three fields */
    device_rows float_vectors;
    device_rows double_vectors;
    int64_t users;
    pool pool;
} prepared_model;

/* The model must outlive the result, whose first user is the caller. Release it after a failure
 * too. */
plssvm_status prepared_model_create(monitor *monitor, int threads, const plssvm_model *model,
                                    prepared_model **prepared);

/* Adds a user, or removes one; the last to go frees it. Releasing accepts NULL. */
prepared_model *prepared_model_retain(prepared_model *prepared);
void prepared_model_release(prepared_model *prepared);

/* The layout of the vectors, and so of the rows, on a device. `space` is the caller's copy. */
packing prepared_model_packing(const prepared_model *prepared, device *device,
                               const feature_space *space, real_type type);

/* The vectors in host memory, in such a layout for the host. They are packed when first asked for,
 * and last as long as the prepared model. */
plssvm_status prepared_model_host_vectors(prepared_model *prepared, const packing *packing,
                                          device_rows *vectors);

/* Whether a row of this norm lies so far from all vectors that its kernel values are zero. Tiles
 * must not be given such a row, since its dot products may overflow. */
static inline bool is_out_of_reach(const prepared_model *prepared, double norm) {
    return prepared->space.radial && norm > 1e30 * (1 + prepared->largest_norm);
}

#endif
