/* Training solves (K + D) a + b = y with sum(a) = 0 and D = diag(1 / (cost * weight)):
 * once for regression, and once for each pair of classes, or for each class.
 *
 * Where K has negative eigenvalues that would spoil this, they are flipped: exactly in systems of
 * up to 3,200 rows, and with landmarks in larger ones. The manual's "Method" has the rule. */
#ifndef PLSSVM_C_TRAIN_H
#define PLSSVM_C_TRAIN_H

#include <plssvm_c/context.h>
#include <plssvm_c/model.h>

/* Where gamma comes from when the options leave it at 0. */
typedef enum plssvm_gamma_rule {
    PLSSVM_GAMMA_AUTO = 0, /* 1 / features; a table's column of categories counts as one */
    PLSSVM_GAMMA_SCALE,    /* 1 / (features * variance of all entries, weighted by row) */
} plssvm_gamma_rule;

/* What a row's error costs. All but the first need a definite kernel, and no landmarks. */
typedef enum plssvm_loss {
    PLSSVM_LOSS_SQUARED = 0,   /* the LS-SVM, whose model keeps every row */
    PLSSVM_LOSS_SQUARED_HINGE, /* for classes; keeps only the rows inside the margin */
    PLSSVM_LOSS_EPSILON,       /* for regression; keeps only the rows that miss by over `epsilon` */
    PLSSVM_LOSS_HUBER, /* for regression; an error beyond `huber_threshold` pulls no harder */
} plssvm_loss;

/* As --loss spells it, or NULL past the last loss. */
PLSSVM_API const char *plssvm_loss_name(plssvm_loss loss);

/* Multiplies the cost of a class. Being used in arrays, this struct will not grow. */
typedef struct plssvm_class_weight {
    double label;     /* says which class, */
    const char *name; /* unless this is not NULL: its text, or for numeric labels its number */
    double weight;    /* 0 leaves the class out */
} plssvm_class_weight;

/* Multiplies a feature, after any other scaling. Being used in arrays, this struct will not grow.
 */
typedef struct plssvm_feature_scale {
    int64_t index; /* as in a file, so an array's column 0 is 1 */
    double scale;
} plssvm_feature_scale;

/* Which rows are held out together. */
typedef enum plssvm_grouping {
    PLSSVM_GROUPING_AUTO = 0, /* the data set's groups; or without any, copies and tight clumps */
    PLSSVM_GROUPING_NONE,
} plssvm_grouping;

typedef struct plssvm_train_options {
    uint64_t size;
    plssvm_task task;     /* classification */
    plssvm_kernel kernel; /* RBF */
    plssvm_precision precision;
    plssvm_gamma_rule gamma_rule;
    double gamma;             /* 0 */
    double coef0;             /* 0 */
    int64_t degree;           /* 3 */
    double cost;              /* 1 */
    double tolerance;         /* 0.001: the true relative residual to reach, or fail */
    int64_t max_iterations;   /* 0: no limit. At the limit, training warns and succeeds */
    uint64_t seed;            /* 0 */
    plssvm_scheme multiclass; /* one-vs-one, unless this says one-vs-all */
    int32_t probabilities;    /* 0; with 1, they are fitted to the scores of five more trainings */
    const plssvm_class_weight *class_weights; /* the last one for a class counts */
    int64_t class_weight_count;
    /* 0: the model is exact. Otherwise it keeps at most so many rows, and is fitted to all; the
     * tolerance then has no part. A linear model, or one that has no more rows, is still exact.
     * Pairs of three or more classes need at least one for each class. */
    int64_t landmarks;
    /* A tied vote goes to the model's earlier class. 0: classes are in their order of appearance,
     * as in LIBSVM. 1: their labels ascend, as in scikit-learn. */
    int64_t sorted_classes;
    /* Each of these two numbers counts only with its loss, and is in the units of the targets. */
    double epsilon;         /* -1: that loss is refused until this is set, to 0 or more */
    double huber_threshold; /* 0: found from held-out errors, which takes a few more trainings */
    plssvm_loss loss;       /* squared */
    int32_t reserved;       /* 0 */
    plssvm_scaling
        scaling; /* auto. It is fitted to the rows, by their weights; a fold fits its own */
    plssvm_grouping grouping;
    int64_t ordered; /* 0. With 1, held-out rows are predicted only from earlier rows */
    const plssvm_feature_scale *feature_scales; /* as plssvm_tune_with() learns them */
    int64_t feature_scale_count;
} plssvm_train_options;

/* Writes `size` bytes of defaults. For bindings; C programs call plssvm_train_defaults(). */
PLSSVM_API void plssvm_train_options_init(plssvm_train_options *options, size_t size);

static inline plssvm_train_options plssvm_train_defaults(void) {
    plssvm_train_options options;
    plssvm_train_options_init(&options, sizeof options);
    return options;
}

/* `options` may be NULL. The model does not refer to the data set.
 *
 * For a precomputed kernel, index 0 of a file's row is its serial number, and index s is its kernel
 * value with the row of serial s. Row i of an array has the serial i + 1. K must be symmetric to
 * within 0.1%; its mean with its transpose is solved, always in double. */
PLSSVM_API plssvm_status plssvm_train(plssvm_context *context, const plssvm_dataset *dataset,
                                      const plssvm_train_options *options, plssvm_model **model);

/* Deals the rows into folds, each class evenly and by the seed, and predicts each fold from the
 * others: one of the data set's labels, or a value, for each row. A group of rows stays in one
 * fold. With more folds than rows, it warns and leaves out one row at a time. A fold that cannot be
 * solved fails the call; one that reaches 0.001 but not a tighter tolerance only warns.
 *
 * With several targets, each row gets a value for each, or for labels 1 or 0. If the rows are
 * `ordered`, they are cut into one more block than there are folds, and the first gets NaN. */
PLSSVM_API plssvm_status plssvm_cross_validate(plssvm_context *context,
                                               const plssvm_dataset *dataset,
                                               const plssvm_train_options *options, int64_t folds,
                                               double *predictions);

/* Writes what each row would be missed by, had training left it out: for each of its targets, that
 * less the prediction; or for classes, 1 less its least margin, so that it would be wrong from 1
 * on. A row that takes no part gets NaN. This is exact for the squared loss and systems of up to
 * 4,096 rows that are neither grouped nor ordered. Otherwise it takes ten folds, and warns of that.
 */
PLSSVM_API plssvm_status plssvm_residuals(plssvm_context *context, const plssvm_dataset *dataset,
                                          const plssvm_train_options *options, double *residuals);

/* How a model was trained. Where there are several systems, a figure is the largest of theirs. */
typedef struct plssvm_train_report {
    plssvm_backend backend;
    plssvm_precision precision; /* the highest that a solve needed */
    const char *device;
    const char *strategy; /* in words, such as "cholesky" or "conjugate gradients" */
    const char *layout;   /* of the rows on the device, such as "dense" or "sparse" */
    int32_t threads;
    int64_t systems;
    int64_t rank;        /* of the preconditioner */
    int64_t iterations;  /* a direct solve counts as one */
    int64_t refinements; /* further solves for the residual that the first one left */
    double residual;
    bool residual_sampled; /* estimated from a sample of the rows, not computed for all */
    bool converged;        /* false only if max_iterations stopped the solve */
    double
        stored_fraction;   /* of all systems' kernel tiles; the rest were formed for each product */
    int64_t working_bytes; /* the most that was counted against the memory limit */
    double seconds_preparing;
    double seconds_preconditioning;
    double seconds_solving;
    double seconds_checking;
    int64_t
        landmarks; /* 0 for an exact model. Otherwise the residual is that of their own equations */
    int64_t devices;           /* that shared the work; `working_bytes` is for each */
    int64_t stored_bytes;      /* of kernel tiles, on all the devices */
    int64_t most_stored_bytes; /* on any one */
    /* What the host computed again of a GPU's work, in words: "residual", "scatter matrix" or
     * "landmark sums". It is "nothing" for a training on the CPU. */
    const char *verified;
    int64_t verified_rows;    /* one that was checked twice counts twice */
    double seconds_verifying; /* a part of the times above */
    int64_t rows_kept;        /* that have a coefficient; a linear model holds only their sum */
    /* 0 for the squared loss. Otherwise `iterations` is the sum over the steps, and `residual` is
     * that of the optimality conditions. */
    int64_t newton_steps;
    double huber_threshold;          /* as given or found; 0 for another loss */
    const int64_t *score_iterations; /* one for each of the model's scores */
} plssvm_train_report;

/* Owned by the model; NULL if the model was loaded from a file. */
PLSSVM_API const plssvm_train_report *plssvm_model_report(const plssvm_model *model);

/* The training rows that a model is a weighted sum of, without a copy. Returns their number; or -1,
 * with both pointers NULL, if the model was loaded from a file.
 *
 * `rows` has their places in the data set, from 0, grouped by class in the order of the labels.
 * `coefficients` is laid out as by plssvm_model_view_coefficients(). These are the model's own
 * vectors and coefficients, except with the linear kernel, whose model holds only their sum.
 * Where its weights were solved for directly, `coefficients` is NULL: each is then the row's cost
 * times its target less its score. */
PLSSVM_API int64_t plssvm_model_view_support(const plssvm_model *model, const int64_t **rows,
                                             const double **coefficients);

#endif
