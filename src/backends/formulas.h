/* Element-wise work, as data that a backend can sweep over a matrix. formulas.inc says what each
 * formula computes from its operands. */
#ifndef PLSSVM_BACKENDS_FORMULAS_H
#define PLSSVM_BACKENDS_FORMULAS_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
#define FOR_EACH_FORMULA(X)                                                                        \
    X(fill) X(add) X(product) X(clip) X(replace_nan) X(diagonalize) X(transpose) X(gather)         \
    X(tanh) X(tanh_gradient) X(sigmoid) X(sigmoid_gradient) X(relu) X(relu_gradient) X(exp)        \
    X(softmax) X(softmax_gradient) X(dropout) X(lookup) X(lookup_gradient)                         \
    X(standardize) X(standardize_gradient) X(normalize) X(normalize_gradient)                      \
    X(reverse) X(end_step) X(end_step_gradient) X(lstm) X(lstm_gradient) X(gru) X(gru_gradient)    \
    X(unfold) X(fold) X(max_pool) X(max_pool_gradient) X(mean_pool) X(mean_pool_gradient)          \
    X(squared_loss) X(logistic_loss) X(softmax_loss)                                               \
    X(descent) X(momentum) X(lookahead) X(adaptive) X(adadelta) X(blend) X(exchange)
/* clang-format on */

typedef enum formula {
#define ENUMERATOR(name) FORMULA_##name,
    FOR_EACH_FORMULA(ENUMERATOR)
#undef ENUMERATOR
} formula;

static inline bool slides_window(formula which) {
    return which >= FORMULA_unfold && which <= FORMULA_mean_pool_gradient;
}

/* A column-major matrix. With a stride of 0, one column stands for all. Where a formula says that
 * an operand is optional, NULL data reads as zeros. */
typedef struct operand {
    void *data;
    int64_t stride;
} operand;

enum { MAX_OPERANDS = 8, MAX_CONSTANTS = 9 };

/* The operands of the formulas that have many. */
enum {
    LSTM_GATES, /* four blocks of rows */
    LSTM_CELL,
    LSTM_CELL_BEFORE,    /* optional */
    LSTM_PEEPHOLES,      /* optional; three blocks of rows */
    LSTM_OUTPUT,         /* going back, its gradient */
    LSTM_BIASES,         /* going forward only */
    LSTM_OUTPUT_CARRIED, /* going back only */
    LSTM_CELL_CARRIED,
};
enum { GATE_I, GATE_F, GATE_G, GATE_O, GATES };
enum { PEEPHOLE_I, PEEPHOLE_F, PEEPHOLE_O, PEEPHOLES };

enum {
    GRU_INPUT_SUMS,     /* W x, in three blocks of rows */
    GRU_RECURRENT_SUMS, /* U h', likewise */
    GRU_OUTPUT_BEFORE,  /* optional */
    GRU_OUTPUT,         /* going back, its gradient */
    GRU_BIASES,         /* going forward only */
    GRU_INNER_BIASES,   /* likewise */
    GRU_CARRIED,        /* going back only */
};
enum { GRU_R, GRU_Z, GRU_N, GRU_GATES };

enum {
    LOSS_RESULT,    /* one row */
    LOSS_GRADIENTS, /* optional */
    LOSS_OUTPUTS,
    LOSS_TARGETS,
    LOSS_WEIGHTS,
    LOSS_TRAINS, /* one row: where it is 0, so are the gradients */
};

enum {
    UPDATE_PARAMETERS,
    UPDATE_GRADIENT,
    UPDATE_VELOCITY,
    UPDATE_SQUARES,
    UPDATE_SQUARED_NORM, /* optional; one number, of the whole gradient */
};

/* An update's constants. */
enum {
    UPDATE_SHARE, /* turns the gradient of a sum into that of a mean */
    UPDATE_WEIGHT_DECAY,
    UPDATE_RATE,
    UPDATE_EPSILON,
    UPDATE_VELOCITY_DECAY,
    UPDATE_VELOCITY_GAIN,
    UPDATE_SQUARES_DECAY,
    UPDATE_SQUARES_GAIN,
    UPDATE_NORM_LIMIT,
};

/* How many steps a sequence has at a layer, from those that it had at the network's input. Any
 * chain of windows comes down to one such rule. */
typedef struct step_rule {
    int64_t shift;
    int64_t stride;
    int64_t least;
} step_rule;

#define STEPS_BY(rule, given)                                                                      \
    ((given) + (rule).shift < (rule).least * (rule).stride                                         \
         ? (rule).least                                                                            \
         : ((given) + (rule).shift) / (rule).stride)

typedef struct extent {
    int64_t height;
    int64_t width;
} extent;

/* A window that slides over a grid of pixels, each of which is one column of `channels` rows. The
 * grids of a batch follow each other, unless they are sequences. A sequence is a grid of width 1,
 * whose lines are its steps, and step t of example e is column e + t * sequences. */
typedef struct window {
    int64_t sequences; /* 0 for images */
    int64_t channels;
    extent in;
    extent out;
    extent size;
    extent padding; /* before the first line, and before a line's first pixel */
    int64_t stride;
} window;

typedef struct sweep {
    enum formula formula;
    int64_t rows; /* the formula runs once for each of rows * columns entries, in any order */
    int64_t columns;
    int64_t depth; /* of the loop that each entry runs; or without one, its cost in plain entries */
    operand operands[MAX_OPERANDS];
    double constants[MAX_CONSTANTS];
    const int64_t *list; /* on the device */
    uint64_t seed;
    step_rule steps; /* for a list of sequences' lengths */
    struct window window;
} sweep;

#endif
