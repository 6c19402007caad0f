/* nn-train's own flags. */
#ifndef PLSSVM_APPS_NN_FLAGS_H
#define PLSSVM_APPS_NN_FLAGS_H

#include "common/command_line.h"

typedef struct nn_settings {
    plssvm_nn_fit_options fit;
    plssvm_nn_train_options training;
    plssvm_nn_optimizer optimizer;
    plssvm_class_weight *class_weights; /* has room for each word of the command */
    const char *weights_path;
    const char *validation_path;
    const char *html_path;
    const char *from_path;
    const char *frozen;        /* a list of layers; or NULL */
    const char *building_flag; /* one that was given, and is only for a new network */
    bool has_share;            /* --validation was given */
} nn_settings;

extern const flag NN_FLAGS[];

#endif
