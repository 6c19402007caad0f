/* svm-train's own flags. */
#ifndef PLSSVM_APPS_TRAIN_FLAGS_H
#define PLSSVM_APPS_TRAIN_FLAGS_H

#include "command_line.h"

typedef struct train_settings {
    plssvm_train_options options;
    int64_t type; /* as by -s */
    const char *report_path;
    bool idle_flags; /* one was given that means nothing to an LS-SVM */
} train_settings;

extern const flag TRAIN_FLAGS[];

/* Once every flag has its last value: completes the options, or prints what is wrong with them. */
bool settle_train_settings(program *program, train_settings *settings);

#endif
