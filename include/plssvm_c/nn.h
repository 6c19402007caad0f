/* Small neural networks: a list of layers, with one flat array of parameters.
 *
 * Like a model, a network belongs to no context, and keeps its numbers on the host, in double. Any
 * number of threads may read one at once. Each call takes it to the context's device. */
#ifndef PLSSVM_C_NN_H
#define PLSSVM_C_NN_H

#include <plssvm_c/context.h>
#include <plssvm_c/matrix.h>
#include <plssvm_c/metrics.h>
#include <plssvm_c/model.h>
#include <plssvm_c/output.h>
#include <plssvm_c/train.h>

typedef struct plssvm_nn plssvm_nn;

/* ---- Building ---- */

/* For outputs y, targets t and error weights w. The last two take y before its sigmoid or softmax;
 * if the network ends in that very layer, they take the layer's input. */
typedef enum plssvm_nn_loss_kind {
    PLSSVM_NN_LOSS_SQUARED = 0, /* w (y - t)^2, for each output */
    PLSSVM_NN_LOSS_LOGISTIC,    /* -w (t log p + (1 - t) log(1 - p)), for each output */
    PLSSVM_NN_LOSS_SOFTMAX,     /* -sum(w t log p), for all outputs together */
} plssvm_nn_loss_kind;

typedef struct plssvm_nn_options {
    uint64_t size;
    int64_t inputs;    /* of a row, or of a step */
    int32_t sequences; /* 0; with 1, each example is a sequence of steps */
    plssvm_nn_loss_kind loss;
    uint64_t seed; /* of the initial parameters */
    /* 0; or the inputs are an image: line after line, pixel after pixel, channel after channel. */
    int64_t height;
    int64_t width;
} plssvm_nn_options;

/* Each `_init` function writes `size` bytes of defaults. They are for bindings; C programs call the
 * inline function that follows. */
PLSSVM_API void plssvm_nn_options_init(plssvm_nn_options *options, size_t size);

static inline plssvm_nn_options plssvm_nn_defaults(void) {
    plssvm_nn_options options;
    plssvm_nn_options_init(&options, sizeof options);
    return options;
}

PLSSVM_API plssvm_status plssvm_nn_create(plssvm_context *context, const plssvm_nn_options *options,
                                          plssvm_nn **network);
PLSSVM_API void plssvm_nn_free(plssvm_nn *network);

/* For the gradient g of a batch's mean loss, plus weight_decay times the parameter. */
typedef enum plssvm_nn_method {
    PLSSVM_NN_ADAM = 0, /* v and s average g and g^2, without their bias; step v / (sqrt(s) + e) */
    PLSSVM_NN_SGD,      /* step g */
    PLSSVM_NN_MOMENTUM, /* v = momentum v + g; step v */
    PLSSVM_NN_NESTEROV, /* the same v; step g + momentum v */
    PLSSVM_NN_ADAGRAD,  /* s sums g^2; step g / (sqrt(s) + e) */
    PLSSVM_NN_RMSPROP,  /* s averages g^2; the same step */
    PLSSVM_NN_ADADELTA, /* the same s; step g sqrt(v + e) / sqrt(s + e); v averages its square */
} plssvm_nn_method;

/* The four settings that start as NaN take the method's default if they stay so. It is an error to
 * set one that the method has no use for. */
typedef struct plssvm_nn_optimizer {
    uint64_t size;
    plssvm_nn_method method;
    int32_t reserved; /* must stay 0 */
    double rate; /* 0.001 for Adam and RMSProp, 0.1 for SGD, 1 for Adadelta, and otherwise 0.01 */
    double momentum;     /* what v keeps at each step: 0.9 */
    double smoothing;    /* what s keeps: 0.999 for Adam, 0.99 for RMSProp, and 0.9 for Adadelta */
    double epsilon;      /* 1e-8; for Adadelta 1e-6 */
    double weight_decay; /* 0 */
} plssvm_nn_optimizer;

PLSSVM_API void plssvm_nn_optimizer_init(plssvm_nn_optimizer *optimizer, size_t size);

static inline plssvm_nn_optimizer plssvm_nn_optimizer_of(plssvm_nn_method method) {
    plssvm_nn_optimizer optimizer;
    plssvm_nn_optimizer_init(&optimizer, sizeof optimizer);
    optimizer.method = method;
    return optimizer;
}

/* A layer's parameters are in the order in which they are named here. Matrices are column-major:
 * the weight from input j to output i is at i + j * rows. A layer that says nothing of steps takes
 * a sequence step by step. States are zero before the first step. docs/networks.md has more. */
typedef enum plssvm_nn_kind {
    PLSSVM_NN_WEIGHTING = 0, /* W x */
    PLSSVM_NN_BIAS,          /* x + b */
    PLSSVM_NN_DENSE,         /* W x + b */
    PLSSVM_NN_TANH,
    PLSSVM_NN_SIGMOID,
    PLSSVM_NN_RELU,
    PLSSVM_NN_SOFTMAX,
    PLSSVM_NN_DROPOUT,   /* in training, zeroes some values and scales up the rest */
    PLSSVM_NN_DELAYS,    /* x(t - d) for each delay d, one after the other */
    PLSSVM_NN_RECURRENT, /* h(t) = tanh(W x(t) + U h(t - 1) + b) */
    PLSSVM_NN_LSTM,      /* W, U and b, with rows for the gates i, f, g, o; peepholes for i, f, o */
    PLSSVM_NN_LAST,      /* a sequence's last step */
    PLSSVM_NN_MEAN,      /* the mean of its steps; or of an image's pixels */
    PLSSVM_NN_MAX,       /* likewise the largest of each value */
    PLSSVM_NN_EMBEDDING, /* each input is a word's number, from 0, and becomes that column of W */
    PLSSVM_NN_CONV,      /* W p + b for each window p of an image, or else of a sequence's steps */
    PLSSVM_NN_MAXPOOL,   /* the largest in each such window, channel by channel */
    PLSSVM_NN_AVGPOOL,   /* the mean */
    PLSSVM_NN_GRU,       /* W, U and b, with rows for r, z, n; and the bias of n's product with U */
    PLSSVM_NN_LAYERNORM, /* g (x - mean) / deviation + b; in an image, for each pixel */
    PLSSVM_NN_EXP,
    PLSSVM_NN_NORMALIZE, /* x over its norm; in an image, for each pixel */

    /* Layers side by side: split, the first branch's layers, branch, the second's, ..., and then
     * join or add. A branch may be empty, and may hold a split of its own. */
    PLSSVM_NN_SPLIT,
    PLSSVM_NN_BRANCH, /* begins the next branch, from the values that the split was given */
    PLSSVM_NN_JOIN,   /* the branches' outputs one after another; of images, their channels */
    PLSSVM_NN_ADD,    /* their sum */
} plssvm_nn_kind;

/* The random ones draw the weights, or a bias layer's biases. They leave all else at 0, but for the
 * biases of an LSTM's forget gates and a layer norm's gains, which are 1. Zero, constant and values
 * set every parameter. */
typedef enum plssvm_nn_initializer {
    PLSSVM_NN_INIT_AUTO = 0, /* Glorot's; but zero for a bias layer */
    PLSSVM_NN_INIT_ZERO,
    PLSSVM_NN_INIT_CONSTANT, /* `scale` */
    PLSSVM_NN_INIT_UNIFORM,  /* from -scale to scale */
    PLSSVM_NN_INIT_GAUSSIAN, /* with the standard deviation `scale` */
    PLSSVM_NN_INIT_GLOROT,   /* uniform, with the variance 2 / (rows + columns) */
    PLSSVM_NN_INIT_HE,       /* Gaussian, with the variance 2 / columns */
    PLSSVM_NN_INIT_VALUES,
    /* As Glorot's, but W, or each gate's U in a recurrent layer, is the identity times `scale`. A
     * scale of 0 stands for 1. */
    PLSSVM_NN_INIT_IDENTITY,
} plssvm_nn_initializer;

/* Of a recurrent layer. An output stays at the step of its input. */
typedef enum plssvm_nn_direction {
    PLSSVM_NN_FORWARD = 0,
    PLSSVM_NN_REVERSE,
    PLSSVM_NN_BIDIRECTIONAL, /* the parameters and outputs of the one, and then of the other */
} plssvm_nn_direction;

/* So many zeros that a stride of 1 keeps the size. */
enum { PLSSVM_NN_PADDING_SAME = -1 };

/* It is an error to set a field that the kind has no use for. */
typedef struct plssvm_nn_layer {
    uint64_t size;
    plssvm_nn_kind kind;
    int32_t frozen;   /* 0; with 1, training leaves the parameters alone, and their gradient is 0 */
    const char *name; /* or NULL. A letter, and up to 62 more letters, digits, '_', '-' or '.' */
    int64_t units;    /* the rows of W: outputs, filters, or the length of a word's vector */
    double dropout;   /* the share to drop, below 1 */
    const int64_t *delays;
    int64_t delay_count;
    double clip; /* if positive, bounds each entry of one example's gradient on its way to the step
                    before, in a recurrent layer, an LSTM or a GRU */
    int32_t peepholes; /* 0 or 1 */
    plssvm_nn_initializer initializer;
    double scale;
    const double *values;
    int64_t value_count;
    const plssvm_nn_optimizer *optimizer; /* or NULL for the training's */
    int64_t words;                        /* of an embedding */
    int64_t window;  /* its steps, or the pixels along each side; at most 4096 */
    int64_t stride;  /* from window to window; 0 is 1 for a convolution, and a pool's window */
    int64_t padding; /* a convolution's zeros at each end, fewer than its window */
    int64_t power;   /* of normalize's norm: 1 or 2; 0 is 1 */
    plssvm_nn_direction direction;
    int32_t reserved; /* must stay 0 */
} plssvm_nn_layer;

PLSSVM_API void plssvm_nn_layer_init(plssvm_nn_layer *layer, size_t size);

static inline plssvm_nn_layer plssvm_nn_layer_of(plssvm_nn_kind kind, int64_t units) {
    plssvm_nn_layer layer;
    plssvm_nn_layer_init(&layer, sizeof layer);
    layer.kind = kind;
    layer.units = units;
    return layer;
}

/* Appends a copy of the layer, with its initial parameters. After a failure the network is as it
 * was. The limits are 1,024 layers, 2^24 values in a step, and 2^28 parameters. */
PLSSVM_API plssvm_status plssvm_nn_add(plssvm_context *context, plssvm_nn *network,
                                       const plssvm_nn_layer *layer);

/* The same for layers as nn-train's --layers spells them, such as "lstm:48:clip=1,last,dense:3". */
PLSSVM_API plssvm_status plssvm_nn_add_text(plssvm_context *context, plssvm_nn *network,
                                            const char *layers);

/* Layers are numbered from 0. */
PLSSVM_API plssvm_status plssvm_nn_freeze(plssvm_context *context, plssvm_nn *network,
                                          int64_t layer, bool frozen);

/* The layer that has this name; or else this place, counted from 1; or else this kind, alone. */
PLSSVM_API plssvm_status plssvm_nn_find(plssvm_context *context, const plssvm_nn *network,
                                        const char *name, int64_t *layer);

/* A row's last index says how many steps it has. In an array or a table, its last non-zero does. */
enum { PLSSVM_NN_STEPS_AUTO = -1 };

typedef struct plssvm_nn_info {
    int64_t inputs;
    int64_t outputs;
    int64_t layers;
    int64_t parameters;
    plssvm_nn_loss_kind loss;
    bool takes_sequences;
    bool gives_sequences;
    /* If plssvm_nn_fit() made the network; or NULL. Only these fields mean something: task, scheme,
     * classes, labels, names, scores and probabilities. */
    const plssvm_model_info *predicts;
    int64_t steps;  /* into which such a network cuts a row; or 0, or PLSSVM_NN_STEPS_AUTO */
    int64_t height; /* of the inputs, if they are an image; or 0 */
    int64_t width;
} plssvm_nn_info;

typedef struct plssvm_nn_layer_info {
    plssvm_nn_kind kind;
    bool frozen;
    bool gives_sequences;
    const char *name; /* or "" */
    int64_t inputs;
    int64_t outputs;
    int64_t first_parameter;
    int64_t parameters;
    int64_t height; /* of the outputs, if they are an image; or 0 */
    int64_t width;
} plssvm_nn_layer_info;

/* These are owned by the network. The second is NULL if there is no such layer. The parameters may
 * be changed, and adding a layer moves them. */
PLSSVM_API const plssvm_nn_info *plssvm_nn_describe(const plssvm_nn *network);
PLSSVM_API const plssvm_nn_layer_info *plssvm_nn_describe_layer(const plssvm_nn *network,
                                                                int64_t layer);
PLSSVM_API double *plssvm_nn_parameters(const plssvm_nn *network);

/* The steps that so many first layers make of a sequence of `steps`, since windows change their
 * number. It is 1 if they give no sequences. With a `layers` of 0, it is for all. */
PLSSVM_API int64_t plssvm_nn_output_steps(const plssvm_nn *network, int64_t layers, int64_t steps);

/* For the reader of rows that are to be predicted; NULL unless it was fitted to a data set. */
PLSSVM_API const plssvm_schema *plssvm_nn_schema(const plssvm_nn *network);

/* Names as text spells them, or NULL past the last. */
PLSSVM_API const char *plssvm_nn_kind_name(plssvm_nn_kind kind);
PLSSVM_API const char *plssvm_nn_method_name(plssvm_nn_method method);

/* As for models: saving is atomic, and a file may be gzipped. */
PLSSVM_API plssvm_status plssvm_nn_save(plssvm_context *context, const plssvm_nn *network,
                                        const char *path);
PLSSVM_API plssvm_status plssvm_nn_load(plssvm_context *context, const char *path,
                                        plssvm_nn **network);
PLSSVM_API plssvm_status plssvm_nn_write(plssvm_context *context, const plssvm_nn *network,
                                         plssvm_output *output);

/* The file in memory. Free it with plssvm_bytes_free(). */
PLSSVM_API plssvm_status plssvm_nn_to_bytes(plssvm_context *context, const plssvm_nn *network,
                                            char **bytes, size_t *size);
PLSSVM_API plssvm_status plssvm_nn_from_bytes(plssvm_context *context, const void *bytes,
                                              size_t size, plssvm_nn **network);

/* ---- Computing on arrays: for any network that plssvm_nn_fit() did not make ---- */

/* Arrays have this length, so unlike other enumerations it will never grow. */
enum { PLSSVM_NN_TRAINING, PLSSVM_NN_VALIDATION, PLSSVM_NN_TEST, PLSSVM_NN_MASKS };

/* Examples, in the caller's memory, row-major. The network gives one row of outputs for each
 * example, or if it gives sequences, plssvm_nn_output_steps() rows. Steps past a sequence's length
 * are padding: no array is read there, and outputs are 0. */
typedef struct plssvm_nn_data {
    uint64_t size;
    int64_t examples;
    int64_t steps;          /* 1 */
    const int64_t *lengths; /* each from 1 to `steps`; or NULL, if all are `steps` */
    const double *inputs;   /* [example][step][input], finite */

    /* A loss needs one of these two. */
    const double
        *targets; /* [row][output]; NaN does not count, nor for the softmax loss does its row */
    const int32_t *classes; /* [row]: the output that should be 1, while all others are 0; or -1,
                               which does not count */
    const double *weights;  /* one for each of those, not negative; or NULL */

    /* [row]: whether it is scored. A mask that is NULL has no rows, except that the training mask
     * then has all that the others lack. */
    const bool *masks[PLSSVM_NN_MASKS];
} plssvm_nn_data;

PLSSVM_API void plssvm_nn_data_init(plssvm_nn_data *data, size_t size);

static inline plssvm_nn_data plssvm_nn_data_of(int64_t examples, const double *inputs) {
    plssvm_nn_data data;
    plssvm_nn_data_init(&data, sizeof data);
    data.examples = examples;
    data.inputs = inputs;
    return data;
}

/* The mean loss is sum / count. Being used in arrays, this struct will not grow. */
typedef struct plssvm_nn_score {
    double sum;
    int64_t count; /* of targets, whatever their weights; for the softmax loss, of rows */
} plssvm_nn_score;

typedef struct plssvm_nn_pass_options {
    uint64_t size;
    plssvm_precision precision; /* for a network, PLSSVM_PRECISION_AUTO is float */
    int32_t dropout;            /* 0; with 1, dropout layers drop as they do in training */
    uint64_t seed;              /* of what they drop */
    int64_t layers; /* for outputs and features: those of so many first layers. 0: of all */
} plssvm_nn_pass_options;

PLSSVM_API void plssvm_nn_pass_options_init(plssvm_nn_pass_options *options, size_t size);

static inline plssvm_nn_pass_options plssvm_nn_pass_defaults(void) {
    plssvm_nn_pass_options options;
    plssvm_nn_pass_options_init(&options, sizeof options);
    return options;
}

/* The three entry points; `options` may be NULL. The gradient is that of the training mask's sum,
 * laid out as the parameters. A result that is not finite is PLSSVM_ERROR_NUMERICAL. */
PLSSVM_API plssvm_status plssvm_nn_outputs(plssvm_context *context, const plssvm_nn *network,
                                           const plssvm_nn_data *data,
                                           const plssvm_nn_pass_options *options, double *outputs);
PLSSVM_API plssvm_status plssvm_nn_loss(plssvm_context *context, const plssvm_nn *network,
                                        const plssvm_nn_data *data,
                                        const plssvm_nn_pass_options *options,
                                        plssvm_nn_score scores[PLSSVM_NN_MASKS]);
PLSSVM_API plssvm_status plssvm_nn_gradient(plssvm_context *context, const plssvm_nn *network,
                                            const plssvm_nn_data *data,
                                            const plssvm_nn_pass_options *options,
                                            plssvm_nn_score scores[PLSSVM_NN_MASKS],
                                            double *gradient);

/* ---- Training ---- */

typedef struct plssvm_nn_report {
    plssvm_backend backend;
    plssvm_precision precision;
    const char *device;
    int64_t epochs;     /* so far */
    int64_t best_epoch; /* from 1: that of the least validation loss, or without one, the latest */
    /* The training mask's is summed while the weights change, and with dropout. */
    plssvm_nn_score latest[PLSSVM_NN_MASKS];
    plssvm_nn_score best[PLSSVM_NN_MASKS];
    double seconds;            /* of all the epochs */
    int64_t verified_examples; /* that the host took through a step, to compare with a GPU's */
} plssvm_nn_report;

/* Runs after each epoch. Returning false ends the training, which still succeeds. */
typedef bool (*plssvm_nn_epoch_callback)(const plssvm_nn_report *report, void *user_data);

typedef struct plssvm_nn_train_options {
    uint64_t size;
    plssvm_precision precision;
    int32_t shuffle;  /* 1; with 0, batches take the examples in order */
    int64_t epochs;   /* 60 */
    int64_t batch;    /* 32 examples */
    int64_t patience; /* 10 epochs without a better validation loss end the training; 0: none do */
    uint64_t seed;    /* of the batches, and of dropout */
    const plssvm_nn_optimizer *optimizer; /* for layers without their own; NULL is Adam */
    plssvm_nn_epoch_callback on_epoch;
    void *user_data;
    /* 1: what is validated and kept is an average of the parameters over about the last tenth of
     * the updates, which evens out their noise. 0: it is the parameters as they are. */
    int32_t average;
    int32_t reserved;  /* must stay 0 */
    double rate_decay; /* 1: what every learning rate is multiplied by after each epoch */
    double clip_norm;  /* if positive, a longer gradient of a batch's mean loss is shrunk to this */
    /* 0; with 1, the optimizers and the rates' decay go on from where the last such training of
     * this network left them. That suits many short trainings. A file does not hold their state. */
    int64_t resumes;
} plssvm_nn_train_options;

PLSSVM_API void plssvm_nn_train_options_init(plssvm_nn_train_options *options, size_t size);

static inline plssvm_nn_train_options plssvm_nn_train_defaults(void) {
    plssvm_nn_train_options options;
    plssvm_nn_train_options_init(&options, sizeof options);
    return options;
}

/* Goes on from the network's parameters, and leaves those of the best epoch.
 * After a failure or a cancellation they are as they were. `options` may be NULL. */
PLSSVM_API plssvm_status plssvm_nn_train(plssvm_context *context, plssvm_nn *network,
                                         const plssvm_nn_data *data,
                                         const plssvm_nn_train_options *options);

/* Of the latest training; owned by the network. NULL if it was only built or loaded. */
PLSSVM_API const plssvm_nn_report *plssvm_nn_last_report(const plssvm_nn *network);

/* ---- Data sets, as nn-train and nn-predict take them ---- */

typedef struct plssvm_nn_fit_options {
    uint64_t size;
    plssvm_task task;    /* classification */
    int32_t standardize; /* 1: centre and scale the features, as a regression's labels always are */
    const char *layers;  /* "dense:64,relu": all but the output layer */
    int64_t steps; /* 0; or each row is a sequence of so many steps; or PLSSVM_NN_STEPS_AUTO */
    int64_t step_features; /* 0: the largest index, divided by the steps; 1 if those vary */
    int64_t
        first_index;   /* of the first step: 0 or 1; or -1, the default, for 0 if that is in use */
    double validation; /* 0.1: the share of each class that is held out for early stopping */
    const plssvm_dataset *validation_set;     /* or NULL; takes the place of that share */
    const plssvm_class_weight *class_weights; /* each multiplies the losses of a class */
    int64_t class_weight_count;

    /* 0; or a row, or each of its steps, is an image as in plssvm_nn_options. */
    int64_t height;
    int64_t width;
    int64_t channels; /* 0 is 1 */

    /* The first vectors of the embeddings that have no initializer: word after word, or as a file
     * of the kind that docs/networks.md describes. Either or both are NULL. */
    const double *vectors;
    int64_t vector_count;
    int64_t vector_length;
    const char *vectors_path;

    /* For rows that are only the first of more. With `incremental` 1, a feature that is constant or
     * absent in them is still an input. If `classes` is not 0, the labels are 0, 1, ... below it.
     */
    int64_t incremental;
    int64_t classes;
} plssvm_nn_fit_options;

PLSSVM_API void plssvm_nn_fit_options_init(plssvm_nn_fit_options *options, size_t size);

static inline plssvm_nn_fit_options plssvm_nn_fit_defaults(void) {
    plssvm_nn_fit_options options;
    plssvm_nn_fit_options_init(&options, sizeof options);
    return options;
}

/* Builds and trains a network that remembers its classes, and how rows become its inputs. Layers
 * that end in a sequence are followed by its last step. Either options may be NULL. */
PLSSVM_API plssvm_status plssvm_nn_fit(plssvm_context *context, const plssvm_dataset *dataset,
                                       const plssvm_nn_fit_options *options,
                                       const plssvm_nn_train_options *training,
                                       plssvm_nn **network);

/* The rest are for such a network. This trains it further, as plssvm_nn_train() does. Its inputs,
 * their scaling and its classes stay, so only the options of validation and weights are read. If no
 * epoch validates better than the network did before, it stays as it was, with a warning, and the
 * best epoch is 0. */
PLSSVM_API plssvm_status plssvm_nn_refit(plssvm_context *context, plssvm_nn *network,
                                         const plssvm_dataset *dataset,
                                         const plssvm_nn_fit_options *options,
                                         const plssvm_nn_train_options *training);

/* As plssvm_predict_all(); a class's score is its output. */
PLSSVM_API plssvm_status plssvm_nn_predict(plssvm_context *context, const plssvm_nn *network,
                                           const plssvm_dataset *dataset,
                                           const plssvm_nn_pass_options *options,
                                           double *predictions, double *scores,
                                           double *probabilities);

/* As plssvm_metrics_create(). */
PLSSVM_API plssvm_status plssvm_nn_metrics_create(plssvm_context *context, const plssvm_nn *network,
                                                  plssvm_detail detail, plssvm_metrics **metrics);

/* A data set with the same labels, whose features are the outputs of the options' `layers`; for a
 * sequence, step after step. */
PLSSVM_API plssvm_status plssvm_nn_features(plssvm_context *context, const plssvm_nn *network,
                                            const plssvm_dataset *dataset,
                                            const plssvm_nn_pass_options *options,
                                            plssvm_dataset **features);

#endif
