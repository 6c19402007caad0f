/* svm-train's own flags. */
#ifndef PLSSVM_APPS_TRAIN_FLAGS_H
#define PLSSVM_APPS_TRAIN_FLAGS_H

#include "command_line.h"

typedef struct train_settings {
    plssvm_train_options options;
    const char *report_path;
    bool idle_flags; /* one was given that means nothing to an LS-SVM */
} train_settings;

extern const flag TRAIN_FLAGS[];

#endif
