/* How a data set's rows become a network's inputs, and its outputs become labels. */
#ifndef PLSSVM_NN_ENCODING_H
#define PLSSVM_NN_ENCODING_H

#include "data/scaler.h"

#include <plssvm_c/nn.h>

typedef struct encoding {
    plssvm_model_info predicts; /* set its `classes`, and network_adopt() sets the rest */
    double labels[MAX_CLASSES];
    name_table names;
    scaling label; /* for a regression */

    /* A table's inputs are the indices that training saw. Sequences and images have consecutive
     * indices, and `inputs` has those of their first step's first pixel. */
    int64_t steps;  /* 0 without sequences; or PLSSVM_NN_STEPS_AUTO */
    int64_t pixels; /* 0 without images */
    scaler inputs;

    plssvm_schema *schema;
} encoding;

/* The new encoding has no classes and no inputs yet. */
plssvm_status encoding_create(monitor *monitor, int64_t steps, int64_t pixels, encoding **encoding);
void encoding_free(encoding *encoding);

static inline bool is_consecutive(const encoding *encoding) {
    return encoding->steps != 0 || encoding->pixels > 0;
}

/* The network's inputs. */
static inline int64_t step_width(const encoding *encoding) {
    return encoding->inputs.columns.count * larger(encoding->pixels, 1);
}

/* Chooses the inputs, which are not scaled yet. */
plssvm_status encoding_choose(monitor *monitor, encoding *encoding, const plssvm_dataset *dataset,
                              const plssvm_nn_fit_options *options);

/* Fits the scalings of the inputs to the listed rows. */
plssvm_status encoding_standardize(pool *pool, encoding *encoding, const plssvm_dataset *dataset,
                                   weighted_rows rows);

/* Sets the steps and the lengths of data whose examples are the rows of one data set, and then of
 * another, which may be NULL. It warns of indices that no input takes. */
plssvm_status encoding_measure(pool *pool, const encoding *encoding,
                               const plssvm_dataset *const datasets[2], plssvm_nn_data *data);

/* The feature index at a position among the inputs of all steps. */
int64_t encoding_index(const encoding *encoding, int64_t position);

/* Writes the `count` inputs of all a row's steps. */
void encode_row(const encoding *encoding, const csr *rows, int64_t row, int64_t count,
                double *inputs);

#endif
