/* The files of a program that trains. */
#ifndef PLSSVM_APPS_TRAINING_FILES_H
#define PLSSVM_APPS_TRAINING_FILES_H

#include "common/program.h"

#include <limits.h>

/* `weights_path` may be NULL. Free the data after a failure too. */
bool read_training_data(program *program, const char *path, const char *weights_path,
                        plssvm_task task, plssvm_dataset **data);

/* Says how a table's columns were read. */
void note_columns(program *program, const char *path, const plssvm_dataset *data);

/* The file is one of the program's outputs, and waits for their commit. */
bool write_model(program *program, const plssvm_model *model, const char *path);

void note_if_libsvm_cannot_read(program *program, const plssvm_model *model);

/* As in LIBSVM: the data file's name, without its folder, plus an ending. Returns `buffer`. */
const char *default_model_path(const char *data_path, const char *ending, char buffer[PATH_MAX]);

/* Reads rows with the columns and the kind of labels that those of a training have. */
bool read_validation_data(program *program, const char *path, plssvm_task task,
                          const plssvm_dataset *training, plssvm_dataset **data);

#endif
