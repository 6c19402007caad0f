#include "svm/prediction_page.h"

#include "common/html.h"
#include "common/scores.h"
#include "common/svg.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_POINTS = 600, THRESHOLDS = 2048, CALIBRATION_BINS = 10 };

static const char GREY[] = "#8c8c8c";

static short_text spell_value(double value) {
    short_text spelled;
    snprintf(spelled.text, sizeof spelled.text, "%g", value);
    return spelled;
}

static void begin_figure(FILE *out, const char *caption) {
    fputs("<figure>", out);
    html_element(out, "figcaption", caption);
}

/* Both axes have the same range, and the diagonal is dashed. */
static plot begin_square(FILE *out, const char *title, const char *x, const char *y, axis range) {
    plot plot = {out,
                 {x, spell_value, range.low, range.high, true},
                 {y, spell_value, range.low, range.high, true}};
    begin_figure(out, title);
    plot_begin(&plot, title);
    plot_segment(&plot, plot.x.low, plot.y.low, plot.x.high, plot.y.high, GREY, true);
    return plot;
}

/* One column of the sample against another, which says whether a row is a positive one. */
typedef struct scored_rows {
    const prediction_sample *sample;
    int64_t score_column;
    int64_t truth_column;
    double positive;
} scored_rows;

/* Counts the negative and the positive rows in equal bins of their scores. */
static void count_rows(scored_rows rows, axis range, int bins, double counts[][2], double *sums) {
    const prediction_sample *sample = rows.sample;
    for (int64_t i = 0; i < sample->count; i++) {
        const double *row = sample->rows + i * sample->width;
        const double share = (row[rows.score_column] - range.low) / (range.high - range.low);
        const int bin = (int)fmin(fmax(share * bins, 0), bins - 1);
        counts[bin][row[rows.truth_column] == rows.positive]++;
        if (sums)
            sums[bin] += row[rows.score_column];
    }
}

static void draw_roc(const plot *plot, scored_rows rows, const char *colour) {
    const prediction_sample *sample = rows.sample;
    axis range = {.low = INFINITY, .high = -INFINITY, .linear = true};
    for (int64_t i = 0; i < sample->count; i++)
        axis_include(&range, sample->rows[i * sample->width + rows.score_column]);
    double counts[THRESHOLDS][2] = {0};
    count_rows(rows, range, THRESHOLDS, counts, NULL);
    double totals[2] = {0};
    for (int bin = 0; bin < THRESHOLDS; bin++)
        for (int side = 0; side < 2; side++)
            totals[side] += counts[bin][side];
    double drawn[2] = {0};
    double rates[2] = {0};
    for (int bin = THRESHOLDS - 1; bin >= 0 && totals[0] > 0 && totals[1] > 0; bin--) {
        for (int side = 0; side < 2; side++)
            rates[side] += counts[bin][side] / totals[side];
        if (bin > 0 && rates[0] + rates[1] < drawn[0] + drawn[1] + 0.01)
            continue;
        plot_segment(plot, drawn[0], drawn[1], rates[0], rates[1], colour, false);
        drawn[0] = rates[0];
        drawn[1] = rates[1];
    }
}

static void draw_calibration(const plot *plot, scored_rows rows, const char *colour) {
    double counts[CALIBRATION_BINS][2] = {0};
    double sums[CALIBRATION_BINS] = {0};
    count_rows(rows, plot->x, CALIBRATION_BINS, counts, sums);
    double last[2] = {NAN, NAN};
    for (int bin = 0; bin < CALIBRATION_BINS; bin++) {
        const double count = counts[bin][0] + counts[bin][1];
        if (count == 0)
            continue;
        const double x = sums[bin] / count;
        const double y = counts[bin][1] / count;
        char note[64];
        snprintf(note, sizeof note, "%g of %g rows", counts[bin][1], count);
        if (!isnan(last[0]))
            plot_segment(plot, last[0], last[1], x, y, colour, false);
        plot_point(plot, x, y, colour, false, note);
        last[0] = x;
        last[1] = y;
    }
}

/* A curve for each class, or each of several labels. */
static void draw_curves(FILE *out, const prediction *job, const prediction_sample *sample,
                        bool calibration) {
    const plssvm_model_info *info = job->info;
    const axis unit = {.high = 1};
    const plot plot =
        calibration ? begin_square(out, "Calibration", "predicted probability", "true share", unit)
                    : begin_square(out, "ROC", "false positive rate", "true positive rate", unit);
    const int64_t curves = info->classes > 0 ? sample->width - 1 : sample->width / VALUES_OF_TARGET;
    for (int64_t i = 0; i < curves; i++) {
        const scored_rows rows = info->classes > 0
                                     ? (scored_rows){sample, 1 + i, TRUTH, info->labels[i]}
                                     : (scored_rows){sample, VALUES_OF_TARGET * i + PREDICTED,
                                                     VALUES_OF_TARGET * i + TRUTH, 1};
        (calibration ? draw_calibration : draw_roc)(&plot, rows, colour_of(i));
    }
    svg_end(out);
    fputs("<p class=\"note\">", out);
    for (int64_t i = 0; i < curves; i++) {
        char buffer[LABEL_SIZE];
        fputs("<span>", out);
        html_swatch(out, colour_of(i));
        print_escaped(out, info->classes > 0 ? label_text(info, i, buffer)
                                             : target_name(job->schema, i, buffer));
        fputs("</span> ", out);
    }
    fputs("</p></figure>\n", out);
}

static void print_confusion(FILE *out, const plssvm_model_info *info, int64_t shown,
                            const plssvm_metrics_summary *summary) {
    char buffer[LABEL_SIZE];
    fputs("<h2>Confusion matrix</h2><p class=\"note\">A row is a true class, and a column a "
          "predicted one.</p>\n<div class=\"scroll\"><table><tr><th></th>",
          out);
    for (int64_t chosen = 0; chosen < shown; chosen++)
        html_element(out, "th", label_text(info, chosen, buffer));
    fputs("<th>Recall</th><th>AUC</th></tr>\n", out);
    for (int64_t truth = 0; truth < shown; truth++) {
        const int64_t *counts = summary->confusion + truth * info->classes;
        int64_t total = 0;
        for (int64_t chosen = 0; chosen < info->classes; chosen++)
            total += counts[chosen];
        fputs("<tr>", out);
        html_element(out, "th class=\"text\"", label_text(info, truth, buffer));
        for (int64_t chosen = 0; chosen < shown; chosen++)
            fprintf(out, "<td style=\"background:rgba(%s,%.2f)\">%" PRId64 "</td>",
                    chosen == truth ? "0,114,178" : "213,94,0",
                    0.5 * sqrt((double)counts[chosen] / fmax((double)total, 1)), counts[chosen]);
        const double figures[] = {summary->recall[truth], summary->auc[truth]};
        for (int i = 0; i < 2; i++)
            fprintf(out, isnan(figures[i]) ? "<td>-</td>" : "<td>%.3f</td>", figures[i]);
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
}

static void draw_target(FILE *out, const prediction *job, const prediction_sample *sample,
                        int64_t target, const plssvm_target_errors *errors) {
    const double *values = sample->rows + VALUES_OF_TARGET * target;
    const int64_t stride = (sample->count + MOST_POINTS - 1) / MOST_POINTS;
    axis range = {.low = values[TRUTH], .high = values[TRUTH], .linear = true};
    int64_t covered = 0;
    for (int64_t i = 0; i < sample->count; i++) {
        const double *row = values + i * sample->width;
        covered += fabs(row[TRUTH] - row[PREDICTED]) <= row[HALF_WIDTH];
        if (i % stride != 0)
            continue;
        axis_include(&range, row[TRUTH]);
        axis_include(&range, row[PREDICTED] - row[HALF_WIDTH]);
        axis_include(&range, row[PREDICTED] + row[HALF_WIDTH]);
    }
    char buffer[LABEL_SIZE];
    const bool named = target_count(job->info) > 1 || plssvm_schema_label(job->schema, 0) >= 0;
    const plot plot = begin_square(out, named ? target_name(job->schema, target, buffer) : "Target",
                                   "true", "predicted", range);
    for (int64_t i = 0; i < sample->count; i += stride) {
        const double *row = values + i * sample->width;
        const bool missed = job->half_widths && fabs(row[TRUTH] - row[PREDICTED]) > row[HALF_WIDTH];
        char note[96];
        snprintf(note, sizeof note, "true %g, predicted %g", row[TRUTH], row[PREDICTED]);
        if (job->half_widths)
            plot_range(&plot, row[TRUTH], row[PREDICTED] - row[HALF_WIDTH],
                       row[PREDICTED] + row[HALF_WIDTH], colour_of(missed));
        plot_point(&plot, row[TRUTH], row[PREDICTED], colour_of(missed), true, note);
    }
    svg_end(out);
    fprintf(out, "<p class=\"note\">RMSE %.4g, MAE %.4g", sqrt(errors->mean_squared_error),
            errors->mean_absolute_error);
    fprintf(out, isnan(errors->determination) ? "." : ", R&#178; %.4f.", errors->determination);
    if (job->half_widths)
        fprintf(out, " The %g%% intervals hold %.1f%% of the true values; orange ones miss.",
                100 * job->level, 100 * (double)covered / (double)sample->count);
    if (stride > 1)
        fprintf(out, " One row in %" PRId64 " is drawn.", stride * sample->stride);
    fputs("</p></figure>\n", out);
}

static void print_figures(FILE *out, const prediction *job, const plssvm_metrics_summary *summary,
                          const prediction_sample *sample) {
    const plssvm_model_info *info = job->info;
    fputs("<p>", out);
    if (info->task == PLSSVM_TASK_REGRESSION)
        fprintf(out, "%" PRId64 " rows with a true value.", summary->rows);
    else
        fprintf(out, "%" PRId64 " of %" PRId64 " rows are right: %.2f%%.", summary->correct,
                summary->rows, 100 * (double)summary->correct / (double)summary->rows);
    if (info->classes > MOST_DRAWN || target_count(info) > MOST_DRAWN)
        fprintf(out, "<br>Only the first %d %s are shown.", MOST_DRAWN,
                info->classes > 0 ? "classes" : "targets");
    fputs("</p>\n<div class=\"cards\">\n", out);
    if (info->task == PLSSVM_TASK_REGRESSION)
        for (int64_t target = 0; target < sample->width / VALUES_OF_TARGET; target++)
            draw_target(out, job, sample, target, &summary->by_target[target]);
    else
        draw_curves(out, job, sample, false);
    if (job->probabilities)
        draw_curves(out, job, sample, true);
    fputs("</div>\n", out);
    if (info->classes > 0 && !job->probabilities)
        fputs("<p class=\"note\">Train and predict with -b 1 for a calibration curve.</p>\n", out);
    if (info->classes > 0)
        print_confusion(out, info, sample->width - 1, summary);
}

void print_prediction_page(FILE *out, const prediction *job, const plssvm_metrics_summary *summary,
                           const prediction_sample *sample) {
    html_begin(out, "svm-predict");
    html_element(out, "p class=\"note\"", job->files[TEST_FILE]);
    if (sample->count > 0)
        print_figures(out, job, summary, sample);
    else
        fputs("<p>No row has a label to compare its prediction with.</p>\n", out);
    html_end(out);
}
