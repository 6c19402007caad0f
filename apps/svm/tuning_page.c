#include "svm/tuning_page.h"

#include "common/html.h"
#include "common/svg.h"

#include <math.h>

/* A cell's shade says by how much its error is above the least. */
static const struct {
    double ratio;
    const char *colour;
    const char *words;
} SHADES[] = {
    {1.02, "#08306b", "within 2%"},   {1.05, "#1361a9", "5%"}, {1.1, "#3c8cc3", "10%"},
    {1.25, "#74b3d8", "25%"},         {1.5, "#abd0e6", "50%"}, {2, "#d4e4f4", "100%"},
    {INFINITY, "#f0f4f9", "further"},
};

static double shown(plssvm_metric metric, double error) {
    return metric >= PLSSVM_METRIC_AUC ? error : 100 * error;
}

/* Halfway to the neighbour below place i, on a logarithmic axis. */
static double border(const double *values, int64_t count, int64_t i) {
    return i == 0       ? values[0] / M_SQRT2
           : i == count ? values[i - 1] * M_SQRT2
                        : sqrt(values[i - 1]) * sqrt(values[i]);
}

static void draw_map(FILE *out, const tuned_run *run) {
    const plssvm_tuning *tuning = run->tuning;
    const plssvm_metric metric = tuning->metric;
    const int64_t width = tuning->cost_count;
    const int64_t height = tuning->gamma_count;
    plot plot = {out,
                 {"cost", spell_tick, border(tuning->costs, width, 0),
                  border(tuning->costs, width, width), false},
                 {"gamma", spell_tick, border(tuning->gammas, height, 0),
                  border(tuning->gammas, height, height), false}};
    double least = INFINITY;
    for (int64_t i = 0; i < width * height; i++)
        least = fmin(least, tuning->errors[i]);
    plot_begin(&plot, "error over cost and gamma");
    for (int64_t g = 0; g < height; g++)
        for (int64_t c = 0; c < width; c++) {
            const double error = tuning->errors[g * width + c];
            if (isinf(error))
                continue;
            size_t shade = 0;
            while (isfinite(SHADES[shade].ratio) && error > SHADES[shade].ratio * least)
                shade++;
            char note[128];
            snprintf(note, sizeof note, "-g %g -c %g: %.4g", tuning->gammas[g], tuning->costs[c],
                     shown(metric, error));
            plot_cell(&plot, border(tuning->costs, width, c), border(tuning->gammas, height, g),
                      border(tuning->costs, width, c + 1), border(tuning->gammas, height, g + 1),
                      SHADES[shade].colour, note);
        }
    plot_point(&plot, tuning->cost, tuning->gamma, colour_of(1), false, spell_flags(run).text);
    svg_end(out);
    fputs("<p class=\"note\">Above the least error: ", out);
    for (size_t shade = 0; shade < sizeof SHADES / sizeof SHADES[0]; shade++) {
        fputs("<span>", out);
        html_swatch(out, SHADES[shade].colour);
        fprintf(out, "%s</span> ", SHADES[shade].words);
    }
    fputs("</p>", out);
}

static const char *const ERROR_NAMES[] = {[PLSSVM_METRIC_ACCURACY] = "wrong rows, %",
                                          [PLSSVM_METRIC_BALANCED_ACCURACY] =
                                              "wrong rows of a class, %",
                                          [PLSSVM_METRIC_AUC] = "1 - AUC",
                                          [PLSSVM_METRIC_SQUARED_ERROR] = "mean squared error",
                                          [PLSSVM_METRIC_ABSOLUTE_ERROR] = "mean absolute error"};

/* Errors that are `stride` apart. A logarithmic axis has no place for one that is 0 or infinite. */
static void draw_slice(FILE *out, plssvm_metric metric, const char *title, const double *values,
                       int64_t count, const double *errors, int64_t stride, double chosen) {
    plot plot = {out, {title, .spell = spell_tick}, {ERROR_NAMES[metric], .spell = spell_tick}};
    for (int64_t i = 0; i < count; i++) {
        axis_include(&plot.x, values[i]);
        if (isnormal(errors[i * stride]))
            axis_include(&plot.y, shown(metric, errors[i * stride]));
    }
    if (plot.y.high == 0) {
        fputs("<p>The error is 0 throughout.</p>", out);
        return;
    }
    plot_begin(&plot, title);
    for (int64_t i = 0; i < count; i++) {
        const double error = shown(metric, errors[i * stride]);
        char note[96];
        snprintf(note, sizeof note, "%s %g: %.4g", title, values[i], error);
        if (i + 1 < count && isnormal(errors[i * stride]) && isnormal(errors[(i + 1) * stride]))
            plot_segment(&plot, values[i], error, values[i + 1],
                         shown(metric, errors[(i + 1) * stride]), colour_of(0), false);
        if (isnormal(errors[i * stride]))
            plot_point(&plot, values[i], error, colour_of(values[i] == chosen), false, note);
    }
    svg_end(out);
}

static void draw_importances(FILE *out, const tuned_run *run) {
    enum { SHOWN = 20, ROW_HEIGHT = 28, BAR_HEIGHT = 7 };
    const int64_t count = run->importance_count < SHOWN ? run->importance_count : SHOWN;
    fputs("<figure><figcaption>Features by importance</figcaption>\n", out);
    svg_begin(out, (double)(count * ROW_HEIGHT), "features by importance", false);
    for (int64_t i = 0; i < count; i++) {
        const importance *feature = &run->importances[i];
        const double top = (double)(i * ROW_HEIGHT);
        svg_text(out, 0, top + 11, "start", "%s", spell_feature(feature).text);
        svg_text(out, CHART_WIDTH, top + 11, "end", "%.1f%%", 100 * feature->share);
        svg_box(out, 0, top + 15,
                feature->share > 0 ? CHART_WIDTH * feature->share / run->importances->share : 0,
                BAR_HEIGHT, colour_of(0));
    }
    svg_end(out);
    fputs("</figure>\n", out);
}

void print_tuning_page(FILE *out, const tuned_run *run) {
    const plssvm_tuning *tuning = run->tuning;
    const plssvm_metric metric = tuning->metric;
    int64_t g = 0;
    int64_t c = 0;
    while (tuning->gammas[g] != tuning->gamma)
        g++;
    while (tuning->costs[c] != tuning->cost)
        c++;
    html_begin(out, "svm-tune");
    html_element(out, "p class=\"note\"", run->data_name);
    html_element(out, "h2", spell_flags(run).text);
    fprintf(
        out,
        "<p class=\"note\">%s. %s. The orange point is the choice.</p>\n<div class=\"cards\">\n",
        spell_estimate(run).text, spell_method(run).text);
    if (run->importance_count > 0)
        draw_importances(out, run);
    if (tuning->gamma_count > 1) {
        fputs("<figure><figcaption>Error over cost and gamma</figcaption>\n", out);
        draw_map(out, run);
        fputs("</figure>\n<figure><figcaption>At the chosen cost</figcaption>\n", out);
        draw_slice(out, metric, "gamma", tuning->gammas, tuning->gamma_count, tuning->errors + c,
                   tuning->cost_count, tuning->gamma);
        fputs("</figure>\n", out);
    }
    fprintf(out, "<figure><figcaption>%s</figcaption>\n",
            tuning->gamma_count > 1 ? "At the chosen gamma" : "Error over the cost");
    draw_slice(out, metric, "cost", tuning->costs, tuning->cost_count,
               tuning->errors + g * tuning->cost_count, 1, tuning->cost);
    fputs("</figure>\n</div>\n", out);
    html_end(out);
}
