/* svm-scale: scales the features of a data file to common bounds. */
#include "common/command_line.h"
#include "common/training_files.h"

#include <unistd.h>

typedef struct scale_settings {
    plssvm_scale_options options;
    bool scales_labels;
    const char *save_path;
    const char *restore_path;
} scale_settings;

static bool set_lower(const argument *argument, void *settings) {
    return read_number(argument, &((scale_settings *)settings)->options.lower);
}

static bool set_upper(const argument *argument, void *settings) {
    return read_number(argument, &((scale_settings *)settings)->options.upper);
}

static bool set_label_bounds(const argument *first, void *given) {
    scale_settings *settings = given;
    const argument second = {first->program, first->name, first->second_value, NULL};
    settings->scales_labels = true;
    return read_number(first, &settings->options.label_lower) &&
           read_number(&second, &settings->options.label_upper);
}

static bool set_save(const argument *argument, void *settings) {
    ((scale_settings *)settings)->save_path = output_path(argument->value);
    return true;
}

static bool set_restore(const argument *argument, void *settings) {
    ((scale_settings *)settings)->restore_path = argument->value;
    return true;
}

static const flag SCALE_FLAGS[] = {
    {"-l, --lower", "X", "the features' lower bound; 0 keeps sparse data sparse (-1)", set_lower},
    {"-u, --upper", "X", "their upper bound (1)", set_upper},
    {"-y", "LOW HIGH", "scale the labels too, to these bounds", set_label_bounds},
    {"-s, --save_filename", "FILE", "save the ranges, for scaling test data alike", set_save},
    {"-r, --restore_filename", "FILE", "use saved ranges, in place of -l, -u and -y", set_restore},
    {0},
};

static const command SCALE_COMMAND = {
    .purpose = "scale the features of a data file",
    .usage = "[options] data_file [scaled_file]",
    .summary =
        "Writes the rows with each feature scaled to the same bounds, by default to standard\n"
        "output. The data file may be a table, and gzipped; - is standard input.",
    .flags = SCALE_FLAGS,
    .reads_rows = true,
    .fewest_files = 1,
    .most_files = 2,
};

static bool check_settings(program *program, const scale_settings *settings) {
    const plssvm_scale_options *options = &settings->options;
    if (settings->restore_path && settings->save_path)
        return complain(program, "-s saves new ranges and -r uses old ones; choose one");
    if (settings->restore_path && settings->scales_labels)
        complain(program,
                 "warning: -y has no effect with -r; the range file says how labels are scaled");
    if (settings->restore_path)
        return true;
    if (!(options->lower < options->upper))
        return complain(program, "-l must be below -u, and they are %g and %g", options->lower,
                        options->upper);
    return !settings->scales_labels || options->label_lower < options->label_upper ||
           complain(program, "-y needs its lower bound first, and a higher one second");
}

typedef struct scale_job {
    program *program;
    plssvm_reader *reader;
    plssvm_dataset *piece;
    plssvm_ranges *ranges;
} scale_job;

static bool read_piece(scale_job *job) {
    plssvm_dataset_free(job->piece);
    return succeeded(job->program,
                     plssvm_reader_next(job->program->context, job->reader, &job->piece));
}

/* Reads the first piece. */
static bool open_rows(scale_job *job, const char *path) {
    program *program = job->program;
    plssvm_reader_options reading = program->reading;
    reading.for_training = !job->ranges;
    if (job->ranges) {
        reading.piece_rows = reading.piece_nonzeros = 1 << 20;
        reading.schema = plssvm_ranges_schema(job->ranges);
        reading.for_training = reading.schema != NULL;
    }
    const bool read =
        succeeded(program, plssvm_reader_open(program->context, path, &reading, &job->reader)) &&
        read_piece(job);
    if (read)
        note_columns(program, path, job->piece);
    return read;
}

static bool write_ranges(const scale_job *job, const char *path) {
    program *program = job->program;
    plssvm_output *output = open_output(program, path);
    return output && succeeded(program, plssvm_ranges_write(program->context, job->ranges, output));
}

/* Only the first piece that has features to drop gets a warning. */
static bool print_pieces(scale_job *job, const char *path) {
    program *program = job->program;
    plssvm_output *output = open_output(program, path);
    if (!output)
        return false;
    for (bool warned = false; job->piece;) {
        const int warnings = program->warnings;
        program->muted = warned;
        const plssvm_status status =
            plssvm_ranges_print(program->context, job->ranges, job->piece, output);
        program->muted = false;
        warned |= program->warnings > warnings;
        if (!succeeded(program, status) || !read_piece(job))
            return false;
    }
    return true;
}

/* With saved ranges the file is streamed. Otherwise it is one piece, which is measured first. */
static bool scale(program *program, const scale_settings *settings, const char *data_path,
                  const char *scaled_path) {
    plssvm_context *context = program->context;
    scale_job job = {.program = program};
    const bool success =
        (!settings->restore_path ||
         succeeded(program, plssvm_ranges_load(context, settings->restore_path, &job.ranges))) &&
        open_rows(&job, data_path) &&
        (job.ranges ||
         succeeded(program,
                   plssvm_ranges_measure(context, job.piece, &settings->options, &job.ranges))) &&
        (!settings->save_path || write_ranges(&job, settings->save_path)) &&
        print_pieces(&job, scaled_path) && commit_outputs(program);
    plssvm_dataset_free(job.piece);
    plssvm_reader_free(job.reader);
    plssvm_ranges_free(job.ranges);
    return success;
}

int main(int count, char **words) {
    (void)count;
    program program = program_named("svm-scale");
    scale_settings settings = {.options = plssvm_scale_defaults()};
    const char *files[2] = {0};
    const parse_result parsed =
        parse_command_line(&program, &SCALE_COMMAND, words, &settings, files);
    if (parsed != PARSE_RUN)
        return program_finish(&program, parsed == PARSE_DONE);

    const char *scaled_path = output_path(files[1] ? files[1] : "-");
    program.options.backend = PLSSVM_BACKEND_OPENMP; /* so that no GPU starts for nothing */
    program.quiet |=
        !files[1] && isatty(STDOUT_FILENO); /* a progress bar would break into the rows */
    return program_finish(
        &program, check_settings(&program, &settings) && program_start(&program) &&
                      check_outputs(&program, 2,
                                    (const char *[MAX_FILES]){settings.save_path, scaled_path,
                                                              files[0], settings.restore_path}) &&
                      scale(&program, &settings, files[0], scaled_path));
}
