/* The inside of a model. */
#ifndef PLSSVM_DATA_MODEL_H
#define PLSSVM_DATA_MODEL_H

#include "data/scaler.h"
#include "kernel/kernel.h"

#include <plssvm_c/train.h>

enum { DENSITY_MARKS = 10 };

/* The most rows whose matrix error bars factorize. It takes 128 MiB, and a second on one core. */
enum { LARGEST_BASIS = 4096 };

/* What a regression's error bars are computed from. Start from {0}. */
typedef struct error_model {
    csr basis;          /* scaled training rows; none if the kernel gives no deviations */
    double *costs;      /* of those, times the rows that each stands for */
    double noise;       /* the variance of a new row's, for an amplitude of 1 */
    double *amplitudes; /* by target */
    /* Held-out errors over the root of variance plus noise. Each target's ascend. */
    int64_t error_count;
    double *errors;
} error_model;

void error_model_free(error_model *model);

/* The training rows that a model is a weighted sum of. Start from {0}. */
typedef struct support {
    int64_t count;
    int64_t *rows;        /* of the data set */
    double *coefficients; /* only of a linear model that was solved for them */
} support;

void support_free(support *support);

struct plssvm_model {
    plssvm_model_info info;
    double *labels; /* what `info` points to */
    double *rho;
    name_table names;

    /* A score s means the probability 1 / (1 + exp(slope s + offset)) for its first or own class.
     * A novelty model has instead the scores at which its probability steps up by a tenth. */
    double *slopes;
    double *offsets;
    double marks[DENSITY_MARKS];

    /* The vectors, grouped by class. Regression has one group, and a novelty model an empty second.
     */
    csr vectors;
    int64_t group_count;
    span *groups;

    /* Row-major, `width` for each vector: one for each other class, or else for each score. */
    int64_t width;
    double *coefficients;

    plssvm_schema *schema; /* NULL for a fold's model */
    scaler scaler;         /* unless info.scaling is none */

    error_model error_model; /* if info.error_bars */

    bool trained;
    plssvm_train_report report;
    support support;
    int64_t *score_iterations; /* what `report` points to */
    char device_name[320];
    pool pool;
};

/* Makes a classifier with zeroed labels, rho and groups, and with no vectors or coefficients yet.
 * One class ignores `multiclass`. */
plssvm_status model_create(monitor *monitor, int64_t classes, plssvm_scheme multiclass,
                           plssvm_model **model);

/* The same for a regression, or for several labels, with a score for each target. */
plssvm_status model_for_targets(monitor *monitor, plssvm_task task, int64_t targets,
                                plssvm_model **model);

/* A parameter that the kernel lacks is 0. */
void model_set_kernel(plssvm_model *model, const plssvm_train_options *options);

static inline bool model_scales(const plssvm_model *model) {
    return model->info.scaling != PLSSVM_SCALING_NONE;
}

/* Call this once the schema and the scaling are set. */
static inline void model_note_preparation(plssvm_model *model) {
    model->info.prepares = model_scales(model) || schema_category_columns(model->schema) > 0;
}

/* Gives the model zeroed slopes and offsets. */
plssvm_status model_add_probabilities(monitor *monitor, plssvm_model *model);

/* The class that has this label, or -1. */
int64_t model_class_of(const plssvm_model_info *model, double label);

/* Where the score of classes a < b stands among the model's scores. */
static inline int64_t pair_index(int64_t classes, int64_t a, int64_t b) {
    return a * (2 * classes - a - 1) / 2 + b - a - 1;
}

/* The score that column `column` of a group's coefficients adds to. */
static inline int64_t score_of_column(const plssvm_model *model, int64_t group, int64_t column) {
    const int64_t classes = model->info.classes;
    if (model->info.scheme != PLSSVM_SCHEME_ONE_VS_ONE)
        return column;
    return column < group ? pair_index(classes, column, group)
                          : pair_index(classes, group, column + 1);
}

#endif
