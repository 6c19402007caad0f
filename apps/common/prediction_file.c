#include "common/prediction_file.h"

#include "common/csv_text.h"
#include "common/scores.h"

#include <string.h>
#include <strings.h>

typedef struct layout {
    const plssvm_model_info *info;
    bool csv;
    bool shows_scores;
    const double *values; /* that follow each prediction */
    int64_t width;
} layout;

/* Outside CSV, a name is quoted only where it could not be told from what follows it. */
static void print_class(FILE *stream, const layout *layout, int64_t index) {
    char buffer[LABEL_SIZE];
    const char *name = label_text(layout->info, index, buffer);
    if (layout->csv && layout->info->names) {
        print_csv_text(stream, name);
    } else if (strpbrk(name, layout->width > 0 ? " \t\r\n" : "\r\n")) {
        fputc('"', stream);
        print_doubling_quotes(stream, name);
        fputc('"', stream);
    } else {
        fputs(name, stream);
    }
}

static void print_plain_heading(FILE *stream, const layout *layout) {
    if (!layout->shows_scores && layout->info->task == PLSSVM_TASK_NOVELTY) {
        fputs("label normal outlier\n", stream);
        return;
    }
    fputs("labels", stream);
    for (int64_t index = 0; index < layout->info->classes; index++) {
        fputc(' ', stream);
        print_class(stream, layout, index);
    }
    fputc('\n', stream);
}

/* `second` is the other class of a pair, or -1. */
static void print_column_name(FILE *stream, const layout *layout, int64_t first, int64_t second) {
    char buffer[LABEL_SIZE];
    fputs(layout->shows_scores ? ",\"score " : ",\"probability ", stream);
    print_doubling_quotes(stream, label_text(layout->info, first, buffer));
    if (second >= 0) {
        fputs(" against ", stream);
        print_doubling_quotes(stream, label_text(layout->info, second, buffer));
    }
    fputc('"', stream);
}

static void print_csv_heading(FILE *stream, const layout *layout) {
    const int64_t classes = layout->width > 0 ? layout->info->classes : 0;
    const bool pairs = layout->shows_scores && layout->info->scheme == PLSSVM_SCHEME_ONE_VS_ONE;
    fputs("prediction", stream);
    for (int64_t first = 0; first < classes; first++) {
        if (!pairs)
            print_column_name(stream, layout, first, -1);
        for (int64_t second = first + 1; pairs && second < classes; second++)
            print_column_name(stream, layout, first, second);
    }
    fputc('\n', stream);
}

/* Each target has its prediction, and then any of these. */
static void print_value_heading(FILE *stream, const prediction *job) {
    const char *const kinds[] = {"prediction", job->half_widths ? "lower" : NULL,
                                 job->half_widths ? "upper" : NULL,
                                 job->deviations ? "deviation" : NULL};
    const int64_t targets = target_count(job->info);
    char buffer[LABEL_SIZE];
    for (int64_t target = 0; target < targets; target++)
        for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
            if (!kinds[i])
                continue;
            fputs(target == 0 && i == 0 ? "" : ",", stream);
            fprintf(stream, targets > 1 ? "\"%s " : "%s", kinds[i]);
            if (targets > 1) {
                print_doubling_quotes(stream, target_name(job->schema, target, buffer));
                fputc('"', stream);
            }
        }
    fputc('\n', stream);
}

static void print_values(FILE *stream, const prediction *job, int64_t rows, char separator) {
    const int64_t targets = target_count(job->info);
    const bool decides = job->info->task == PLSSVM_TASK_MULTILABEL && !job->decision_values;
    for (int64_t i = 0; i < rows * targets; i++) {
        const double value = job->predictions[i];
        fprintf(stream, "%.17g", decides ? value > 0 : value);
        if (job->half_widths)
            fprintf(stream, "%c%.17g%c%.17g", separator, value - job->half_widths[i], separator,
                    value + job->half_widths[i]);
        if (job->deviations)
            fprintf(stream, "%c%g", separator, job->deviations[i]);
        fputc((i + 1) % targets ? separator : '\n', stream);
    }
}

static void print_chosen_classes(FILE *stream, const prediction *job, int64_t rows, bool csv) {
    const plssvm_model_info *info = job->info;
    layout layout = {info, csv, .shows_scores = job->decision_values};
    layout.values = layout.shows_scores ? job->scores : job->probabilities;
    layout.width = layout.shows_scores ? info->scores : layout.values ? info->classes : 0;
    if (!job->output && csv)
        print_csv_heading(stream, &layout);
    else if (!job->output && layout.values)
        print_plain_heading(stream, &layout);
    for (int64_t row = 0; row < rows; row++) {
        int64_t index = 0;
        while (index < info->classes && info->labels[index] != job->predictions[row])
            index++;
        print_class(stream, &layout, index);
        for (int64_t i = 0; layout.values && i < layout.width; i++)
            fprintf(stream, csv ? ",%g" : " %g", layout.values[row * layout.width + i]);
        fputc('\n', stream);
    }
}

void print_predictions(FILE *stream, const prediction *job, int64_t rows) {
    const char *ending = strrchr(job->files[OUTPUT_FILE], '.');
    const bool csv = ending && strcasecmp(ending, ".csv") == 0;
    if (job->info->classes > 0) {
        print_chosen_classes(stream, job, rows, csv);
        return;
    }
    if (!job->output && csv)
        print_value_heading(stream, job);
    print_values(stream, job, rows, csv ? ',' : ' ');
}
