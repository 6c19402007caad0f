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

    /* A table's inputs are the indices that training saw. A sequence's first step has consecutive
     * indices, and each further step the next ones. */
    int64_t steps; /* 0 for a table */
    scaler inputs;

    plssvm_schema *schema;
} encoding;

/* The new encoding has no classes and no inputs yet. */
plssvm_status encoding_create(monitor *monitor, int64_t steps, encoding **encoding);
void encoding_free(encoding *encoding);

/* Chooses the inputs, and fits the scalings to the `count` listed rows. */
plssvm_status encoding_fit(monitor *monitor, encoding *encoding, const plssvm_dataset *dataset,
                           const int64_t *rows, int64_t count,
                           const plssvm_nn_fit_options *options);

/* A feature's position among the inputs of all steps, or -1. */
int64_t encoding_position(const encoding *encoding, int32_t index);

/* The feature index at a position. */
int64_t encoding_index(const encoding *encoding, int64_t position);

/* Writes the inputs of all steps. */
void encode_row(const encoding *encoding, const csr *rows, int64_t row, double *inputs);

#endif
