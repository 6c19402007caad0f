/* Models, and their files, which are in LIBSVM's format. */
#ifndef PLSSVM_C_MODEL_H
#define PLSSVM_C_MODEL_H

#include <plssvm_c/output.h>

typedef enum plssvm_task {
    PLSSVM_TASK_CLASSIFICATION = 0,
    PLSSVM_TASK_REGRESSION,
    PLSSVM_TASK_NOVELTY, /* LIBSVM's one-class model, which is only loaded: 1 is normal, -1 not */
    PLSSVM_TASK_MULTILABEL, /* what a classification of several labels a row gives: a label applies
                               where its score is positive */
} plssvm_task;

typedef enum plssvm_kernel {
    PLSSVM_KERNEL_LINEAR = 0,  /* x . y */
    PLSSVM_KERNEL_POLYNOMIAL,  /* (gamma x . y + coef0) ^ degree */
    PLSSVM_KERNEL_RBF,         /* exp(-gamma |x - y|^2) */
    PLSSVM_KERNEL_SIGMOID,     /* tanh(gamma x . y + coef0) */
    PLSSVM_KERNEL_PRECOMPUTED, /* x[serial number of y]; see plssvm_train() */
    PLSSVM_KERNEL_LAPLACIAN,   /* exp(-gamma sum |x - y|) */
    PLSSVM_KERNEL_CHI_SQUARED, /* exp(-gamma sum (x - y)^2 / (x + y)); no feature may be negative */
    PLSSVM_KERNEL_EXPONENTIAL, /* exp(-r), where r = sqrt(gamma) |x - y| */
    PLSSVM_KERNEL_MATERN32,    /* (1 + sqrt(3) r) exp(-sqrt(3) r) */
    PLSSVM_KERNEL_MATERN52,    /* (1 + sqrt(5) r + 5 r^2 / 3) exp(-sqrt(5) r) */
} plssvm_kernel;

/* What a model's scores mean. A later release may load models with a task, kernel or scheme that is
 * not listed here, so check before reading meaning into the scores. */
typedef enum plssvm_scheme {
    PLSSVM_SCHEME_SINGLE = 0, /* one score, and no classes */
    PLSSVM_SCHEME_ONE_VS_ONE, /* one for each pair of classes: 01, 02, ..., 12, ... */
    PLSSVM_SCHEME_ONE_VS_ALL, /* one for each class, and the largest wins */
    PLSSVM_SCHEME_TARGETS,    /* one for each of several targets or labels, and no classes */
} plssvm_scheme;

/* What is done to each feature before the kernel sees it. Indicators of categories stay as they
 * are. A feature that is zero in most rows is only divided, so sparse rows stay sparse. */
typedef enum plssvm_scaling {
    PLSSVM_SCALING_AUTO = 0, /* standard for CSV and TSV, or range with chi-squared; else none */
    PLSSVM_SCALING_NONE,
    PLSSVM_SCALING_STANDARD, /* to mean 0 and variance 1 */
    PLSSVM_SCALING_RANGE,    /* to [0, 1] */
    PLSSVM_SCALING_LEARNT,   /* only of a model: it has feature_scales, and no other scaling */
} plssvm_scaling;

/* As --scale spells it, or NULL past the last. */
PLSSVM_API const char *plssvm_scaling_name(plssvm_scaling scaling);

typedef struct plssvm_model_info {
    plssvm_task task;
    plssvm_kernel kernel;
    plssvm_scheme scheme;
    int64_t degree;
    double gamma;
    double coef0;
    int64_t vectors;          /* rows that the model keeps */
    int64_t classes;          /* 0 for regression */
    const double *labels;     /* one a class: what plssvm_predict() writes for it */
    int64_t scores;           /* decision values for each row */
    const double *rho;        /* one a score: the negated bias */
    const char *const *names; /* one a class, if the labels were text; or NULL */
    bool probabilities;       /* it has the estimates that plssvm_predict_all() can write */
    double error_scale;       /* a regression's estimate: of its errors' Laplace distribution */
    plssvm_scaling scaling;   /* which every prediction applies; the vectors are scaled already */
    bool prepares;            /* it scales rows or encodes categories, so LIBSVM refuses its file */
    bool error_bars; /* a regression that was trained with probabilities has what those need */
} plssvm_model_info;

/* Owned by the model. */
PLSSVM_API const plssvm_model_info *plssvm_model_describe(const plssvm_model *model);

/* For the reader of rows that are to be predicted. Owned by the model. */
PLSSVM_API const plssvm_schema *plssvm_model_schema(const plssvm_model *model);

/* The model's vectors in CSR form, without a copy. They are grouped by class, in the order of the
 * labels. Indices are those of a file, so an array's column 0 is index 1. A precomputed kernel's
 * vector has only its serial number, at index 0. */
PLSSVM_API void plssvm_model_view_vectors(const plssvm_model *model, const int64_t **starts,
                                          const int32_t **indices, const double **values);

/* How many of the vectors belong to the class at this index; 0 if there is no such class. */
PLSSVM_API int64_t plssvm_model_class_vectors(const plssvm_model *model, int64_t index);

/* The coefficients, without a copy: `*width` for each vector, vector after vector. Column j is for
 * score j, except with PLSSVM_SCHEME_ONE_VS_ONE. There, as in LIBSVM, a vector of class c has one
 * column for each other class: column j is for its pair with class j if j < c, or else j + 1. */
PLSSVM_API void plssvm_model_view_coefficients(const plssvm_model *model,
                                               const double **coefficients, int64_t *width);

/* The sigmoids that turn a classifier's scores into probabilities, without a copy: LIBSVM's probA
 * and probB, one of each for each score. A score s gives its first or own class the probability
 * 1 / (1 + exp(slope s + offset)). Both are NULL if the model has no such probabilities. */
PLSSVM_API void plssvm_model_view_sigmoids(const plssvm_model *model, const double **slopes,
                                           const double **offsets);

/* How many features the training rows had. Where a file does not say, this is the last index of its
 * vectors. The file of a linear model that was trained here always keeps the number. */
PLSSVM_API int64_t plssvm_model_features(const plssvm_model *model);

/* A kernel's name in model files, or NULL past the last kernel. */
PLSSVM_API const char *plssvm_kernel_name(plssvm_kernel kernel);

/* Replaces `path` atomically: after a failure or a cancellation, an earlier file is whole. */
PLSSVM_API plssvm_status plssvm_model_save(plssvm_context *context, const plssvm_model *model,
                                           const char *path);

/* The same, with other labels: one for each class, in the model's order. They must all be
 * different, and none empty. */
PLSSVM_API plssvm_status plssvm_model_save_as(plssvm_context *context, const plssvm_model *model,
                                              const char *const *labels, const char *path);

/* Writes the model's file to an output, which the caller commits. */
PLSSVM_API plssvm_status plssvm_model_write(plssvm_context *context, const plssvm_model *model,
                                            plssvm_output *output);

/* As a data file, it may be gzipped, and "-" is standard input. */
PLSSVM_API plssvm_status plssvm_model_load(plssvm_context *context, const char *path,
                                           plssvm_model **model);

/* The bytes that plssvm_model_save() would write. A zero byte follows them, which `*size` does not
 * count. Free them with plssvm_bytes_free(). */
PLSSVM_API plssvm_status plssvm_model_to_bytes(plssvm_context *context, const plssvm_model *model,
                                               char **bytes, size_t *size);

/* The same, with other labels, as for plssvm_model_save_as(). */
PLSSVM_API plssvm_status plssvm_model_to_bytes_as(plssvm_context *context,
                                                  const plssvm_model *model,
                                                  const char *const *labels, char **bytes,
                                                  size_t *size);
PLSSVM_API void plssvm_bytes_free(char *bytes);

/* Loads a model from the bytes of its file, plain or gzipped. The model does not refer to them. */
PLSSVM_API plssvm_status plssvm_model_from_bytes(plssvm_context *context, const void *bytes,
                                                 size_t size, plssvm_model **model);

PLSSVM_API void plssvm_model_free(plssvm_model *model);

#endif
