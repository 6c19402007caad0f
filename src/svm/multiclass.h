/* From the solutions of a training set's systems to one model, laid out as LIBSVM's are. */
#ifndef PLSSVM_SVM_MULTICLASS_H
#define PLSSVM_SVM_MULTICLASS_H

#include "data/model.h"
#include "svm/training_set.h"

/* The vectors of a model, sorted by class, with their coefficients. Start from {0}. */
typedef struct expansion {
    csr vectors;
    span *ranges;         /* of each class's vectors */
    double *coefficients; /* row-major, with the set's `width` for each vector */
    double *biases;       /* by score */
    support support;
} expansion;

/* Takes zeroed arrays for so many vectors, but for the vectors themselves. Free the expansion after
 * a failure too. */
plssvm_status expansion_create(const training_set *set, int64_t vectors, expansion *result);
void expansion_free(expansion *result);

/* The same, with all the rows of K as the vectors. */
plssvm_status expansion_of_all_rows(const training_set *set, expansion *result);

/* Sets the support to these rows of K, or without a list, to the first `count`. */
plssvm_status expansion_set_support(const training_set *set, const int64_t *list, int64_t count,
                                    expansion *result);

/* The column of the coefficients that holds a score's, for the vectors of its first class or its
 * second. */
static inline int64_t coefficient_column(const linear_system *system, int64_t column, bool second) {
    return system->rows.count == 1 ? system->number + column
                                   : system->rows.classes[!second] - !second;
}

/* The vectors that a system's scores have: those of its two classes, or all. */
row_subset vectors_of_system(const training_set *set, const expansion *result,
                             const linear_system *system);

/* Sets one score, from `alpha` for those vectors and the bias. Fails if they are not finite. */
plssvm_status expansion_store(const training_set *set, expansion *result,
                              const linear_system *system, int64_t column, const double *alpha,
                              double bias);

/* For an expansion in all the rows of K, whose vectors are still to be set: puts each class's in
 * the order of the data set, makes them the support, and unless the kernel is linear, copies them.
 * With a sparse loss it drops those without a coefficient. */
plssvm_status expansion_select_rows(const training_set *set, expansion *result);

/* Moves the expansion's arrays into a new model. Free the model after a failure too. */
plssvm_status build_model(const training_set *set, expansion *result, plssvm_model **model);

#endif
