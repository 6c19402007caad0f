/* Examples on the host, checked against the network that they are for. */
#ifndef PLSSVM_NN_EXAMPLES_H
#define PLSSVM_NN_EXAMPLES_H

#include "core/memory.h"
#include "nn/network.h"

typedef struct examples {
    plssvm_nn_data data;
    const plssvm_nn *network;
    /* If not NULL, its rows stand for `data.inputs`; and after them those of the second, if any. */
    const plssvm_dataset *dataset;
    const plssvm_dataset *second_dataset;
    bool scored;    /* targets are needed */
    int64_t layers; /* of the network, that are to run */

    const value_shape *out; /* of those layers */
    int64_t outputs;
    int64_t target_width; /* 1 for classes */
    int64_t longest;
    int64_t total_steps;
    int64_t total_rows;
} examples;

/* The caller sets the fields up to `layers`; `data` is imported from `given`. */
plssvm_status examples_complete(monitor *monitor, const plssvm_nn_data *given, examples *examples);

static inline int64_t length_of(const examples *examples, int64_t example) {
    return examples->data.lengths ? examples->data.lengths[example] : examples->data.steps;
}

/* The rows of outputs that an example of so many steps gives. */
static inline int64_t rows_for(const examples *examples, int64_t steps) {
    return columns_of_example(examples->out, steps);
}

/* The rows that each example has in the caller's outputs, targets and masks, padding included. */
static inline int64_t padded_rows(const examples *examples) {
    return rows_for(examples, examples->data.steps);
}

static inline span rows_of_example(const examples *examples, int64_t example) {
    return (span){example * padded_rows(examples),
                  rows_for(examples, length_of(examples, example))};
}

/* Copies the listed examples into arrays, which live in the pool. */
plssvm_status examples_select(pool *pool, const examples *all, real_type type, const int64_t *list,
                              int64_t count, examples *selection);

/* How a row is scored: the number of its targets that count, and the masks that it is in. */
typedef struct row_role {
    int32_t count;
    uint8_t masks; /* a bit for each; none if the count is 0 */
} row_role;

/* These write an example's steps, or a row's targets, weights and whether it trains, as columns for
 * the device. They fail on a value that is out of range for `type`, or for an embedding. */
plssvm_status write_inputs(monitor *monitor, const examples *examples, int64_t example,
                           real_type type, double *columns);
plssvm_status write_targets(monitor *monitor, const examples *examples, int64_t row, real_type type,
                            double *column, row_role *role);

static inline int64_t target_column_height(const examples *examples) {
    return examples->scored ? 2 * examples->target_width + 1 : 0;
}

/* "example 3", or "a.txt: row 4". */
typedef struct example_name {
    char text[MESSAGE_SIZE / 2 + 32];
} example_name;

example_name name_example(const examples *examples, int64_t example);

#endif
