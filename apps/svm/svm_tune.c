/* svm-tune: finds gamma and the cost, and trains with them. */
#include "common/training_files.h"
#include "svm/train_flags.h"
#include "svm/train_report.h"
#include "svm/tuning_page.h"

#include <stdlib.h>

typedef struct tune_settings {
    train_settings train; /* first, for the flags that svm-train has too */
    const char *html_path;
} tune_settings;

static bool set_html(const argument *argument, void *settings) {
    ((tune_settings *)settings)->html_path = output_path(argument->value);
    return true;
}

static bool set_gamma(const argument *argument, void *settings) {
    return read_positive(argument, &((tune_settings *)settings)->train.options.gamma);
}

static bool refuse_searched(const argument *argument, void *settings) {
    (void)settings;
    return complain(argument->program,
                    "%s is svm-train's; svm-tune chooses the cost itself, and needs no folds",
                    argument->name);
}

static const flag TUNE_FLAGS[] = {
    {"-g, --gamma", "G", "keep this gamma, and search only the cost", set_gamma},
    {"--html", "FILE", "draw the error over the cost and gamma", set_html},
    {"-c, --cost, -v", NULL, NULL, refuse_searched},
    {0},
};

static const command TUNE_COMMAND = {
    .purpose = "choose gamma and the cost of a least-squares support vector machine",
    .usage = "[options] training_file [model_file]",
    .summary =
        "Searches gamma and the cost by their leave-one-out error, prints the best as flags for\n"
        "svm-train, and writes the model that those give. The files are as for svm-train.",
    .flags = TUNE_FLAGS,
    .shared_flags = MODEL_FLAGS,
    .computes = true,
    .reads_rows = true,
    .fewest_files = 1,
    .most_files = 2,
};

static void print_tuning(program *program, FILE *stream, plssvm_task task,
                         const plssvm_tuning *tuning) {
    progress_bar_erase(&program->bar);
    fprintf(stream, "%s%s\n", program->quiet ? "" : "Best flags: ", spell_flags(tuning).text);
    if (!program->quiet)
        fprintf(stream, "%s\n%s\n", spell_estimate(task, tuning).text, spell_method(tuning).text);
    fflush(stream);
}

static bool write_page(program *program, const tune_settings *settings, const char *data_path,
                       const plssvm_tuning *tuning) {
    memory_text text;
    if (memory_text_open(&text))
        print_tuning_page(text.stream, data_path, settings->train.options.task, tuning);
    const bool written = memory_text_close(program, &text, settings->html_path) &&
                         write_output(program, settings->html_path, text.bytes, text.size);
    memory_text_free(&text);
    return written;
}

static bool tune_and_train(program *program, tune_settings *settings, const plssvm_dataset *data,
                           const char *data_path, const char *model_path) {
    plssvm_train_options *options = &settings->train.options;
    FILE *stream =
        stream_beside(model_path) == stdout ? stream_beside(settings->html_path) : stderr;
    plssvm_tuning *tuning = NULL;
    plssvm_model *model = NULL;
    plssvm_tune_options search = plssvm_tune_defaults();
    search.tries_scaling = true;
    bool success =
        succeeded(program, plssvm_tune_with(program->context, data, options, &search, &tuning));
    if (success) {
        print_tuning(program, stream, options->task, tuning);
        options->gamma = tuning->gamma;
        options->cost = tuning->cost;
        options->scaling = tuning->scaling;
    }
    success = success &&
              succeeded(program, plssvm_train(program->context, data, options, &model)) &&
              (!settings->html_path || write_page(program, settings, data_path, tuning)) &&
              write_model(program, model, model_path);
    if (success && !program->quiet)
        print_summary(stream, &(train_run){.options = &settings->train.options,
                                           .model = model,
                                           .rows = plssvm_dataset_rows(data),
                                           .seconds_total = seconds_now() - program->started});
    success = success && commit_outputs(program);
    if (success)
        note_if_libsvm_cannot_read(program, model);
    plssvm_model_free(model);
    plssvm_tuning_free(tuning);
    return success;
}

static bool run(program *program, tune_settings *settings, const char *const *files) {
    char buffer[PATH_MAX];
    const char *model_path =
        files[1] ? output_path(files[1]) : default_model_path(files[0], ".model", buffer);
    const char *used[] = {model_path, files[0], settings->train.weights_path, NULL};
    plssvm_dataset *data = NULL;
    const bool success =
        settle_train_settings(program, &settings->train) && program_start(program) &&
        check_output(program, model_path, used + 1) &&
        (!settings->html_path || check_output(program, settings->html_path, used)) &&
        read_training_data(program, files[0], settings->train.weights_path,
                           settings->train.options.task, &data) &&
        tune_and_train(program, settings, data, files[0], model_path);
    plssvm_dataset_free(data);
    return success;
}

int main(int count, char **words) {
    program program = program_named("svm-tune");
    tune_settings settings = {.train = train_settings_for(count)};
    if (!settings.train.class_weights)
        return program_finish(&program, complain(&program, "out of memory"));
    const char *files[2] = {0};
    const parse_result parsed =
        parse_command_line(&program, &TUNE_COMMAND, words, &settings, files);
    const bool success =
        parsed == PARSE_RUN ? run(&program, &settings, files) : parsed == PARSE_DONE;
    free(settings.train.class_weights);
    return program_finish(&program, success);
}
