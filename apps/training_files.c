#include "training_files.h"

#include <string.h>

bool read_training_data(program *program, const char *path, const char *weights_path,
                        plssvm_dataset **data) {
    plssvm_context *context = program->context;
    plssvm_reader_options options = plssvm_reader_defaults();
    options.labels = program->labels;
    plssvm_reader *reader = NULL;
    const bool read = succeeded(program, plssvm_reader_open(context, path, &options, &reader)) &&
                      succeeded(program, plssvm_reader_next(context, reader, data));
    plssvm_reader_free(reader);
    return read && (!weights_path ||
                    succeeded(program, plssvm_dataset_read_weights(context, *data, weights_path)));
}

const char *default_model_path(const char *data_path, const char *ending, char room[PATH_MAX]) {
    const char *slash = strrchr(data_path, '/');
    snprintf(room, PATH_MAX, "%s%s", slash ? slash + 1 : data_path, ending);
    return room;
}
