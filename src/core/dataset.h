/* The inside of a data set. */
#ifndef PLSSVM_CORE_DATASET_H
#define PLSSVM_CORE_DATASET_H

#include "core/csr.h"

#include <plssvm_c/dataset.h>

struct plssvm_dataset {
    csr rows;
    int64_t features; /* the largest index, even if its value was zero */
    double *labels;   /* or NULL */
    double *weights;  /* or NULL */
    char name[MESSAGE_SIZE / 2];
    /* Only training knows whether labels must name classes. For its message, this is where the
     * first label that cannot was found, and how it was spelled; or "". */
    char odd_label[128];
};

/* Model files hold classes as C ints. */
static inline bool is_class_label(double label) {
    return label >= INT32_MIN && label <= INT32_MAX && label == (int32_t)label;
}

#endif
