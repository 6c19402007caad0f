#include "common/training_files.h"

#include <string.h>

void note_columns(program *program, const char *path, const plssvm_dataset *data) {
    if (plssvm_dataset_summary(data) && !program->quiet)
        complain(program, "note: %s: %s", strcmp(path, "-") == 0 ? "standard input" : path,
                 plssvm_dataset_summary(data));
}

static bool read_whole(program *program, const char *path, plssvm_task task,
                       plssvm_reader_options options, plssvm_dataset **data) {
    plssvm_context *context = program->context;
    if (task == PLSSVM_TASK_REGRESSION && options.labels == PLSSVM_LABELS_AUTO)
        options.labels = PLSSVM_LABELS_QUANTITIES;
    plssvm_reader *reader = NULL;
    const bool read = succeeded(program, plssvm_reader_open(context, path, &options, &reader)) &&
                      succeeded(program, plssvm_reader_next(context, reader, data));
    plssvm_reader_free(reader);
    return read;
}

bool read_validation_data(program *program, const char *path, plssvm_task task,
                          const plssvm_dataset *training, plssvm_dataset **data) {
    plssvm_reader_options options = program->reading;
    options.schema = options.schema ? options.schema : plssvm_dataset_schema(training);
    options.for_training = options.schema != NULL; /* otherwise a table must keep its cells */
    options.labels = plssvm_dataset_label_name(training, 0) ? PLSSVM_LABELS_TEXT : options.labels;
    return read_whole(program, path, task, options, data);
}

bool read_training_data(program *program, const char *path, const char *weights_path,
                        plssvm_task task, plssvm_dataset **data) {
    plssvm_context *context = program->context;
    plssvm_reader_options options = program->reading;
    options.for_training = true;
    const bool read = read_whole(program, path, task, options, data);
    if (read)
        note_columns(program, path, *data);
    return read && (!weights_path ||
                    succeeded(program, plssvm_dataset_read_weights(context, *data, weights_path)));
}

const char *default_model_path(const char *data_path, const char *ending, char buffer[PATH_MAX]) {
    const char *slash = strrchr(data_path, '/');
    snprintf(buffer, PATH_MAX, "%s%s", slash ? slash + 1 : data_path, ending);
    return buffer;
}

void note_if_libsvm_cannot_read(program *program, const plssvm_model *model) {
    const plssvm_model_info *info = plssvm_model_describe(model);
    const char *reason = info->scheme == PLSSVM_SCHEME_ONE_VS_ALL ? "is one-vs-all"
                         : info->scheme == PLSSVM_SCHEME_TARGETS  ? "has several targets"
                         : info->kernel > PLSSVM_KERNEL_PRECOMPUTED
                             ? "has a kernel that LIBSVM lacks"
                         : info->prepares ? "scales or encodes its rows"
                         : info->names    ? "has text labels"
                                          : NULL;
    /* Whoever trains on a table does not expect it. */
    if (reason && !program->quiet &&
        (!info->prepares || plssvm_schema_columns(plssvm_model_schema(model)) == 0))
        complain(program, "note: the model %s, so LIBSVM's own programs cannot read it", reason);
}

bool write_model(program *program, const plssvm_model *model, const char *path) {
    plssvm_output *output = open_output(program, path);
    const bool written =
        output && succeeded(program, plssvm_model_write(program->context, model, output));
    progress_bar_erase(&program->bar);
    return written;
}
