/* svm-train's flags. */
#ifndef PLSSVM_APPS_TRAIN_FLAGS_H
#define PLSSVM_APPS_TRAIN_FLAGS_H

#include "common/command_line.h"

typedef struct train_settings {
    plssvm_train_options options;
    int64_t type;  /* as by -s */
    int64_t folds; /* or 0 */
    const char *report_path;
    const char *weights_path;
    const char *groups_path;
    const char *residuals_path;
    bool tunes;
    plssvm_class_weight *class_weights; /* room for one in each word of the command */
    bool idle_flags;                    /* one was given that means nothing to an LS-SVM */
    bool has_tube;                      /* -p was given */
} train_settings;

extern const flag MODEL_FLAGS[]; /* those that svm-tune has too */
extern const flag TRAIN_FLAGS[];

/* For a command of so many words. Free `class_weights`, which is NULL if there was no memory. */
train_settings train_settings_for(int words);

/* With their weights and groups. Free the data after a failure too. */
bool read_rows_to_train(program *program, const train_settings *settings, const char *path,
                        plssvm_dataset **data);

/* Once every flag has its last value: completes the options, or prints what is wrong with them. */
bool settle_train_settings(program *program, train_settings *settings);

#endif
