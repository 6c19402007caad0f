/* What a kind of layer must supply, and what it is given. A new kind is a file in layers/, its
 * enumerator in nn.h, and a line in kinds.c. */
#ifndef PLSSVM_NN_LAYER_H
#define PLSSVM_NN_LAYER_H

#include "backends/device_matrix.h"
#include "nn/shape.h"

#include <plssvm_c/nn.h>

#include <stdio.h>

enum { MAX_BLOCKS = 8, MAX_SCRATCH = 14, MAX_DELAYS = 4096, MAX_WINDOW = 4096, NAME_SIZE = 64 };

/* A scratch matrix has a fixed number of columns; or one for each example, or for each column of
 * the layer's inputs or outputs. */
enum { EACH_EXAMPLE = -1, EACH_INPUT = -2, EACH_OUTPUT = -3 };

typedef struct shape {
    int64_t rows;
    int64_t columns;
} shape;

/* A matrix or a vector among the parameters. */
typedef struct block {
    shape shape;
    bool drawn;    /* a random initializer draws its entries */
    bool identity; /* PLSSVM_NN_INIT_IDENTITY applies to it */
    span ones;     /* entries that a random initializer sets to 1 instead of 0 */
} block;

typedef struct layer {
    const struct layer_kind *kind;
    plssvm_nn_layer options; /* its pointers refer to the copies below, and `values` is NULL */
    char name[NAME_SIZE];
    plssvm_nn_optimizer optimizer;
    int64_t index;
    const struct layer *enclosing; /* the split or branch that began its branch; or NULL */
    value_shape in;
    plssvm_nn_layer_info info;

    /* The kind's lay_out() sets these. */
    value_shape out; /* starts as `in` */
    block blocks[MAX_BLOCKS];
    shape scratch[MAX_SCRATCH];
    window window;
    int64_t uses;    /* of each parameter, for one column of outputs; starts as 1 */
    char fault[256]; /* why the layer does not fit its inputs; or "" */

    int64_t delays[];
} layer;

#define REFUSE_SHAPE(layer, ...) ((void)snprintf((layer)->fault, sizeof(layer)->fault, __VA_ARGS__))

/* The different words of a batch, as FORMULA_lookup_gradient takes them. */
typedef struct word_list {
    const int64_t *list; /* on the device */
    int64_t count;
} word_list;

/* A layer's matrices for one batch. Step t of example e is column e + t * examples of a matrix.
 *
 * Past a sequence's end, values are arbitrary and gradients are zero. A layer may compute with them
 * like any step, provided that no step within the sequence depends on them. */
typedef struct stage {
    const layer *layer;
    const struct stage *enclosing;
    device *device;
    device_queue *queue;
    int64_t examples;
    int64_t steps;          /* of the longest example, in `in` */
    const int64_t *lengths; /* on the device; at the network's input */
    word_list words;
    bool drops;
    uint64_t seed;

    matrix in;
    matrix out;
    matrix parameters[MAX_BLOCKS];
    matrix scratch[MAX_SCRATCH]; /* lasts from forward() to backward() */

    /* For the backward pass: the derivatives of the loss by `out`, `in` and `parameters`. The data
     * of the first two is NULL if those values depend on nothing that learns. */
    matrix out_gradient;
    matrix in_gradient;
    bool learns;
    bool accumulates; /* the gradients are added to, and not overwritten */
    matrix gradients[MAX_BLOCKS];
} stage;

/* Which fields of plssvm_nn_layer a kind reads, besides those of every layer with parameters. */
enum {
    HAS_UNITS = 1 << 0,
    HAS_DROPOUT = 1 << 1,
    HAS_DELAYS = 1 << 2,
    HAS_RECURRENCE = 1 << 3, /* clip and direction */
    HAS_PEEPHOLES = 1 << 4,
    HAS_WORDS = 1 << 5,
    HAS_WINDOW = 1 << 6, /* and stride */
    HAS_PADDING = 1 << 7,
    HAS_POWER = 1 << 8,
};

typedef enum input_need { NEEDS_NOTHING, NEEDS_SEQUENCES, NEEDS_SEQUENCES_OR_IMAGES } input_need;

typedef struct layer_kind {
    const char *name;
    unsigned fields;
    input_need needs;
    void (*lay_out)(layer *layer); /* NULL if there is nothing to set */
    void (*forward)(const stage *stage);
    void (*backward)(const stage *stage);
} layer_kind;

/* NULL past the last. */
const layer_kind *kind_of(plssvm_nn_kind kind);

static inline bool is_kind(const layer *layer, plssvm_nn_kind kind) {
    return layer->options.kind == kind;
}

static inline bool closes_split(const layer *layer) {
    return is_kind(layer, PLSSVM_NN_JOIN) || is_kind(layer, PLSSVM_NN_ADD);
}

/* The split that a branch, a join or an add belongs to; or NULL if none is open. */
static inline const layer *split_of(const layer *marker) {
    do
        marker = marker->enclosing;
    while (marker && !is_kind(marker, PLSSVM_NN_SPLIT));
    return marker;
}

/* The same among stages, where there is always one. */
static inline const stage *split_stage(const stage *marker) {
    do
        marker = marker->enclosing;
    while (!is_kind(marker->layer, PLSSVM_NN_SPLIT));
    return marker;
}

/* ---- The work that a layer can queue ---- */

/* An operand that broadcasts one column. */
static inline operand repeated(matrix column) {
    return (operand){column.data, 0};
}

static inline matrix rows_of(matrix a, int64_t first, int64_t count) {
    return matrix_part(&a, (span){first, count}, (span){0, a.columns});
}

static inline matrix columns_of(matrix a, int64_t first, int64_t count) {
    return matrix_part(&a, (span){0, a.rows}, (span){first, count});
}

static inline matrix steps_of(const stage *stage, matrix a, int64_t first, int64_t count) {
    return columns_of(a, first * stage->examples, count * stage->examples);
}

/* A packed matrix with fewer rows, and as many more columns: one for each pixel, say. */
static inline matrix recut(matrix a, int64_t rows) {
    return (matrix){a.type, rows, a.rows / rows * a.columns, rows, a.data};
}

/* Queues an elementwise formula. The remaining arguments initialize other fields of the sweep. */
#define SWEEP(stage, result, name, ...)                                                            \
    queue_sweep((stage)->device, (stage)->queue, result,                                           \
                (sweep){.formula = FORMULA_##name, __VA_ARGS__})

/* The operands after the result. */
#define FROM(...) .operands = {{0}, __VA_ARGS__}

/* The fields of a sweep that say where the input's sequences end. */
#define SEQUENCES(stage)                                                                           \
    .list = (stage)->lengths, .steps = (stage)->layer->in.steps,                                   \
    .window = {.sequences = (stage)->examples}

static inline void copy_values(const stage *stage, matrix from, matrix to) {
    SWEEP(stage, to, add, FROM(each(from)));
}

/* out = op(w) x, or with `add`, out += op(w) x. */
static inline void apply_weights(const stage *stage, matrix w, bool transpose, matrix x, bool add,
                                 matrix out) {
    const multiplication job = {1, w, transpose, x, false, add, out};
    stage->device->ops->queue_multiply(stage->queue, &job);
}

/* gradient = delta x', for weights that were applied to x. `delta` is the result's gradient. */
static inline void weight_gradient(const stage *stage, matrix delta, matrix x, matrix gradient) {
    const multiplication job = {1, delta, false, x, true, stage->accumulates, gradient};
    if (stage->learns)
        stage->device->ops->queue_multiply(stage->queue, &job);
}

/* The same for diagonal weights, or for a bias if the data of x is NULL. */
static inline void diagonal_gradient(const stage *stage, matrix delta, matrix x, matrix gradient) {
    const row_sums job = {delta, x, stage->accumulates, gradient};
    if (stage->learns)
        stage->device->ops->queue_sum(stage->queue, &job);
}

static inline void bias_gradient(const stage *stage, matrix delta, matrix gradient) {
    diagonal_gradient(stage, delta, (matrix){0}, gradient);
}

/* For a layer whose block 0 multiplies its input: the gradients of that block and of the input. */
static inline void back_through_weights(const stage *stage, matrix delta) {
    weight_gradient(stage, delta, stage->in, stage->gradients[0]);
    if (stage->in_gradient.data)
        apply_weights(stage, stage->parameters[0], true, delta, false, stage->in_gradient);
}

#endif
