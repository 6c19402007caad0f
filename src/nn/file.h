/* What the reader and the writer of network files share. docs/files.md gives the format. */
#ifndef PLSSVM_NN_FILE_H
#define PLSSVM_NN_FILE_H

#include <plssvm_c/nn.h>

#define NETWORK_MAGIC "plssvm_network"

/* The second version has a schema, images and steps that vary, and escapes names. */
enum { NETWORK_VERSION = 2 };

static inline const char *loss_name(plssvm_nn_loss_kind loss) {
    static const char *const names[] = {"squared", "logistic", "softmax"};
    return names[loss];
}

#endif
