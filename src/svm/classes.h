/* Sorts training rows by class, in LIBSVM's order: that of first appearance, except that +1 comes
 * before -1 when those are the only two. */
#ifndef PLSSVM_SVM_CLASSES_H
#define PLSSVM_SVM_CLASSES_H

#include "svm/recipe.h"

/* Makes a model with its labels and groups, but no vectors yet, and lists in `order` the rows that
 * will be its vectors: all but those of weight zero. Free the model after a failure too. */
plssvm_status group_rows(const recipe *recipe, int64_t *order, plssvm_model **model);

#endif
