/* The shape of the values that pass from one layer to the next. */
#ifndef PLSSVM_NN_SHAPE_H
#define PLSSVM_NN_SHAPE_H

#include "backends/formulas.h"
#include "core/base.h"

/* Below this, a float holds the number of every output, word and step. */
enum { MAX_WIDTH = 1 << 24 };

/* A value of `reversed`: the channels cannot be split into forward ones and then backward ones. */
enum { MIXED_DIRECTIONS = -1 };

/* The values of an example, or of each of its steps, are one column of a matrix. */
typedef struct value_shape {
    int64_t channels; /* of each pixel; without an image, all the values */
    extent image;     /* or zeros */
    bool sequence;
    step_rule steps;  /* of a sequence */
    int64_t reversed; /* the last so many channels were computed backwards; or MIXED_DIRECTIONS */
    bool is_input;    /* the values are the network's inputs, unchanged */
} value_shape;

static inline int64_t pixels_of(const value_shape *shape) {
    return larger(shape->image.height * shape->image.width, 1);
}

static inline int64_t values_of(const value_shape *shape) {
    return shape->channels * pixels_of(shape);
}

/* The columns of an example that had so many steps at the network's input. */
static inline int64_t columns_of_example(const value_shape *shape, int64_t steps) {
    return shape->sequence ? STEPS_BY(shape->steps, steps) : 1;
}

/* For a layer each of whose channels depends on all that it is given. */
static inline void mix_channels(value_shape *shape, int64_t channels) {
    if (shape->reversed != 0)
        shape->reversed = shape->reversed == shape->channels ? channels : MIXED_DIRECTIONS;
    shape->channels = channels;
}

/* The same for one that makes a plain vector, for each step. */
static inline void make_vector(value_shape *shape, int64_t values) {
    mix_channels(shape, values);
    shape->image = (extent){0};
}

/* "12 values", or "sequences of 4x4x3 values". */
typedef struct shape_name {
    char text[96];
} shape_name;

shape_name name_shape(const value_shape *shape);

#endif
