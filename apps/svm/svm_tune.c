/* svm-tune: finds gamma and the cost, and trains with them. */
#include "common/training_files.h"
#include "svm/train_flags.h"
#include "svm/train_report.h"
#include "svm/tuning_page.h"

#include <stdlib.h>
#include <string.h>

typedef struct tune_settings {
    train_settings train; /* first, for the flags that svm-train has too */
    plssvm_tune_options search;
    const char *html_path;
} tune_settings;

static bool set_html(const argument *argument, void *settings) {
    ((tune_settings *)settings)->html_path = output_path(argument->value);
    return true;
}

static bool set_gamma(const argument *argument, void *settings) {
    return read_positive(argument, &((tune_settings *)settings)->train.options.gamma);
}

static bool set_thorough(const argument *argument, void *settings) {
    (void)argument;
    ((tune_settings *)settings)->search.thorough = 1;
    return true;
}

static bool set_metric(const argument *argument, void *settings) {
    static const char *const short_names[] = {[PLSSVM_METRIC_BALANCED_ACCURACY] = "balanced",
                                              [PLSSVM_METRIC_SQUARED_ERROR] = "mse",
                                              [PLSSVM_METRIC_ABSOLUTE_ERROR] = "mae"};
    plssvm_metric *metric = &((tune_settings *)settings)->search.metric;
    for (*metric = 0; *metric <= PLSSVM_METRIC_ABSOLUTE_ERROR; ++*metric)
        if (strcmp(argument->value, plssvm_metric_name(*metric)) == 0 ||
            (short_names[*metric] && strcmp(argument->value, short_names[*metric]) == 0))
            return true;
    return refuse_value(argument,
                        "accuracy, balanced-accuracy, auc, squared-error or absolute-error");
}

static bool refuse_searched(const argument *argument, void *settings) {
    (void)settings;
    return complain(argument->program,
                    "%s is svm-train's; svm-tune chooses the cost itself, and needs no folds",
                    argument->name);
}

static const flag TUNE_FLAGS[] = {
    {"-g, --gamma", "G", "keep this gamma, and search only the cost", set_gamma},
    {"--thorough", NULL,
     "also try the Matern kernels, learn a scale for each feature, and list the features by "
     "importance",
     set_thorough},
    {"--metric", "NAME",
     "accuracy, balanced-accuracy, auc, squared-error or absolute-error (accuracy, or "
     "squared-error; with --loss huber, absolute-error)",
     set_metric},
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

static void print_choice(program *program, FILE *stream, const tuned_run *run) {
    progress_bar_erase(&program->bar);
    if (!program->quiet)
        fprintf(stream, "%s: %s\n%s\n%s\n",
                run->tuning->feature_scales ? "Best, with a scale for each feature" : "Best flags",
                spell_flags(run).text, spell_estimate(run).text, spell_method(run).text);
    else if (!run->thorough)
        fprintf(stream, "%s\n", spell_flags(run).text);
    fflush(stream);
}

/* The features' names are the model's. */
static bool write_results(program *program, FILE *stream, const tune_settings *settings,
                          tuned_run *run, const plssvm_model *model) {
    if (!list_importances(run, plssvm_model_schema(model)))
        return complain(program, "out of memory for the features");
    progress_bar_erase(&program->bar);
    if (!program->quiet)
        print_importances(stream, run);
    if (!settings->html_path)
        return true;
    memory_text text;
    if (memory_text_open(&text))
        print_tuning_page(text.stream, run);
    return write_printed(program, settings->html_path, &text);
}

static bool tune_and_train(program *program, tune_settings *settings, const plssvm_dataset *data,
                           const char *data_path, const char *model_path) {
    plssvm_train_options *options = &settings->train.options;
    FILE *stream = STREAM_BESIDE(model_path, settings->html_path);
    plssvm_tuning *tuning = NULL;
    plssvm_model *model = NULL;
    bool success = succeeded(
        program, plssvm_tune_with(program->context, data, options, &settings->search, &tuning));
    tuned_run run = {tuning, data_path, options->kernel, options->ordered,
                     .thorough = settings->search.thorough};
    if (success) {
        print_choice(program, stream, &run);
        plssvm_tuning_apply(tuning, options);
    }
    success = success &&
              succeeded(program, plssvm_train(program->context, data, options, &model)) &&
              write_results(program, stream, settings, &run, model) &&
              write_model(program, model, model_path);
    free(run.importances);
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
    const char *const used[MAX_FILES] = {settings->html_path, model_path, files[0],
                                         settings->train.weights_path, settings->train.groups_path};
    plssvm_dataset *data = NULL;
    const bool success = settle_train_settings(program, &settings->train) &&
                         program_start(program) && check_outputs(program, 2, used) &&
                         read_rows_to_train(program, &settings->train, files[0], &data) &&
                         tune_and_train(program, settings, data, files[0], model_path);
    plssvm_dataset_free(data);
    return success;
}

int main(int count, char **words) {
    program program = program_named("svm-tune");
    tune_settings settings = {.train = train_settings_for(count), .search = plssvm_tune_defaults()};
    settings.train.tunes = true;
    settings.search.tries_scaling = 1;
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
