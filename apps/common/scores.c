#include "common/scores.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char OTHERS[] = "(other)";

static double percent_correct(const plssvm_metrics_summary *summary) {
    return (double)summary->correct / (double)summary->rows * 100;
}

void print_score(FILE *stream, plssvm_task task, const plssvm_metrics_summary *summary) {
    if (task == PLSSVM_TASK_REGRESSION)
        fprintf(stream,
                "Mean squared error = %g (regression)\n"
                "Squared correlation coefficient = %g (regression)\n",
                summary->mean_squared_error, summary->squared_correlation);
    else
        fprintf(stream, "Accuracy = %g%% (%" PRId64 "/%" PRId64 ") (classification)\n",
                percent_correct(summary), summary->correct, summary->rows);
}

void print_validation(FILE *stream, plssvm_task task, const plssvm_metrics_summary *summary) {
    if (task == PLSSVM_TASK_REGRESSION)
        fprintf(stream,
                "Cross Validation Mean squared error = %g\n"
                "Cross Validation Squared correlation coefficient = %g\n",
                summary ? summary->mean_squared_error : NAN,
                summary ? summary->squared_correlation : NAN);
    else
        fprintf(stream, "Cross Validation Accuracy = %g%%\n",
                summary ? percent_correct(summary) : NAN);
}

const char *label_text(const plssvm_model_info *info, int64_t index, char buffer[LABEL_SIZE]) {
    if (info->names)
        return info->names[index];
    snprintf(buffer, LABEL_SIZE, "%d", (int)info->labels[index]);
    return buffer;
}

const char *target_name(const plssvm_schema *schema, int64_t target, char buffer[LABEL_SIZE]) {
    const int64_t column = plssvm_schema_label(schema, target);
    if (column >= 0)
        return plssvm_schema_name(schema, column);
    snprintf(buffer, LABEL_SIZE, "%" PRId64, target + 1);
    return buffer;
}

void print_targets(FILE *stream, const plssvm_model_info *info, const plssvm_schema *schema,
                   const plssvm_metrics_summary *summary) {
    const bool labels = info->task == PLSSVM_TASK_MULTILABEL;
    char buffer[LABEL_SIZE];
    if (labels)
        fprintf(stream, "\n%12s  Label\n", "Accuracy");
    else
        fprintf(stream, "\n%12s%12s%12s  Target\n", "RMSE", "MAE", "R2");
    for (int64_t target = 0; target < summary->targets; target++) {
        const plssvm_target_errors *errors = &summary->by_target[target];
        if (labels)
            fprintf(stream, "%12.4f", errors->accuracy);
        else
            fprintf(stream, " %11.5g %11.5g %11.4f", sqrt(errors->mean_squared_error),
                    errors->mean_absolute_error, errors->determination);
        fprintf(stream, "  %s\n", target_name(schema, target, buffer));
    }
}

static int widest_label(const plssvm_model_info *info, int at_least) {
    char buffer[LABEL_SIZE];
    size_t widest = (size_t)at_least;
    for (int64_t index = 0; index < info->classes; index++)
        widest = strlen(label_text(info, index, buffer)) > widest
                     ? strlen(label_text(info, index, buffer))
                     : widest;
    return (int)widest;
}

static void print_confusion(FILE *stream, const plssvm_model_info *info,
                            const plssvm_metrics_summary *summary, int margin) {
    const int64_t classes = info->classes;
    const int width = 2 + widest_label(info, snprintf(NULL, 0, "%" PRId64, summary->rows));
    char buffer[LABEL_SIZE];
    int64_t others = 0;
    fprintf(stream, "\nConfusion matrix (a row is a true class, a column a predicted one)\n%*s",
            margin, "");
    for (int64_t chosen = 0; chosen < classes; chosen++) {
        fprintf(stream, "%*s", width, label_text(info, chosen, buffer));
        others += summary->confusion[classes * classes + chosen];
    }
    for (int64_t truth = 0; truth < classes + (others > 0); truth++) {
        fprintf(stream, "\n%-*s", margin,
                truth < classes ? label_text(info, truth, buffer) : OTHERS);
        for (int64_t chosen = 0; chosen < classes; chosen++)
            fprintf(stream, "%*" PRId64, width, summary->confusion[truth * classes + chosen]);
    }
    fputc('\n', stream);
}

static void print_figure(FILE *stream, double figure) {
    if (isnan(figure))
        fprintf(stream, "%11s", "-");
    else
        fprintf(stream, "%11.4f", figure);
}

static double mean_of_defined(int64_t count, const double *figures) {
    double total = 0;
    double defined = 0;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(figures[i])) {
            total += figures[i];
            defined++;
        }
    return total / defined;
}

void print_classes(FILE *stream, const plssvm_model_info *info,
                   const plssvm_metrics_summary *summary) {
    const double *const columns[] = {summary->precision, summary->recall, summary->f1,
                                     summary->auc};
    const int margin = widest_label(info, (int)strlen(OTHERS));
    char buffer[LABEL_SIZE];
    print_confusion(stream, info, summary, margin);
    fprintf(stream, "\n%-*s%11s%11s%11s%11s\n", margin, "Class", "Precision", "Recall", "F1",
            "AUC");
    for (int64_t index = 0; index <= info->classes; index++) {
        const bool mean = index == info->classes;
        fprintf(stream, "%-*s", margin, mean ? "(mean)" : label_text(info, index, buffer));
        for (size_t i = 0; i < sizeof columns / sizeof columns[0]; i++)
            print_figure(stream,
                         mean ? mean_of_defined(info->classes, columns[i]) : columns[i][index]);
        fputc('\n', stream);
    }
}
