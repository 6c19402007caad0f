#include "common/svg.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum {
    PLOT_HEIGHT = 250,
    LEFT = 58,
    RIGHT = CHART_WIDTH - 20,
    TOP = 26,
    BOTTOM = PLOT_HEIGHT - 38
};
enum { MOST_LETTERS = 46, MOST_TICKS = 6 };

void print_escaped(FILE *out, const char *text) {
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
}

/* After Okabe and Ito's palette. */
const char *colour_of(int64_t index) {
    static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                          "#56b4e9", "#d55e00", "#8c8c8c", "#b8a900"};
    return colours[index % (int64_t)(sizeof colours / sizeof colours[0])];
}

void svg_begin(FILE *out, double height, const char *title, bool alone) {
    enum { MARGIN = 12 };
    if (alone)
        fprintf(out,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"520\" viewBox=\"%d %d %d %g\" "
                "color=\"#1c2128\"",
                -MARGIN, -MARGIN, CHART_WIDTH + 2 * MARGIN, height + 2 * MARGIN);
    else
        fprintf(out, "<svg viewBox=\"0 0 %d %g\"", CHART_WIDTH, height);
    fputs(" font-family=\"system-ui,sans-serif\" font-size=\"11\" fill=\"currentColor\" "
          "role=\"img\" aria-label=\"",
          out);
    print_escaped(out, title);
    fputs("\">\n", out);
    if (alone)
        svg_box(out, -MARGIN, -MARGIN, CHART_WIDTH + 2 * MARGIN, height + 2 * MARGIN, "#fff");
}

void svg_end(FILE *out) {
    fputs("</svg>\n", out);
}

void svg_text(FILE *out, double x, double y, const char *anchor, const char *format, ...) {
    char text[8 * MOST_LETTERS];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char *end = text;
    for (int letters = 0; *end && ((*end & 0xc0) == 0x80 || letters < MOST_LETTERS); end++)
        letters += (*end & 0xc0) != 0x80; /* the later bytes of a letter in UTF-8 */
    const bool cut = *end;
    *end = '\0';
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    print_escaped(out, text);
    fputs(cut ? "&#8230;</text>\n" : "</text>\n", out);
}

void svg_box(FILE *out, double x, double y, double width, double height, const char *colour) {
    fprintf(out,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"2\" fill=\"%s\"/>\n",
            x, y, width, height, colour);
}

void svg_whisker(FILE *out, double left, double right, double y) {
    fprintf(out,
            "<path d=\"M%.1f %.1fv6m0 -3H%.1fm0 -3v6\" fill=\"none\" stroke=\"currentColor\"/>\n",
            left, y - 3, right);
}

short_text spell_tick(double value) {
    short_text spelled;
    snprintf(spelled.text, sizeof spelled.text, value < 1e-3 || value > 1e4 ? "%.0e" : "%g", value);
    return spelled;
}

void axis_include(axis *axis, double value) {
    axis->low = axis->linear || axis->low > 0 ? fmin(axis->low, value) : value;
    axis->high = fmax(axis->high, value);
}

static double place_on(const axis *axis, double value, double from, double to) {
    if (axis->linear)
        return from + (to - from) * (value - axis->low) / (axis->high - axis->low);
    return from + (to - from) * log(value / axis->low) / log(axis->high / axis->low);
}

static double x_of(const plot *plot, double value) {
    return place_on(&plot->x, value, LEFT, RIGHT);
}

static double y_of(const plot *plot, double value) {
    return place_on(&plot->y, value, BOTTOM, TOP);
}

/* Rung 0 is 1, and the next are 2, 5, 10, 20 and so on. */
static double tick_value(int number) {
    const int decade = (int)floor(number / 3.0);
    return (double[]){1, 2, 5}[number - 3 * decade] * pow(10, decade);
}

static int choose_linear_ticks(axis *axis, double ticks[MOST_TICKS]) {
    const double length = fmax(axis->high - axis->low, 1e-9 * fabs(axis->high));
    int number = length > 0 ? 3 * (int)floor(log10(length / MOST_TICKS)) : 0;
    double step, first, steps;
    do {
        step = tick_value(number++);
        first = floor(axis->low / step);
        steps = fmax(ceil(axis->high / step) - first, 1);
    } while (steps >= MOST_TICKS);
    const int count = (int)steps + 1;
    for (int i = 0; i < count; i++)
        ticks[i] = (first + i) * step;
    axis->low = first * step;
    axis->high = (first + steps) * step;
    return count;
}

/* Lists round values that span the axis, and widens it to them. Returns how many. */
static int choose_ticks(axis *axis, double ticks[MOST_TICKS]) {
    if (axis->linear)
        return choose_linear_ticks(axis, ticks);
    int first = 3 * (int)floor(log10(axis->low));
    while (tick_value(first + 1) <= axis->low)
        first++;
    int last = first + 1;
    while (tick_value(last) < axis->high)
        last++;
    axis->low = tick_value(first);
    axis->high = tick_value(last);
    const int step = last - first < MOST_TICKS ? 1 : 3 * ((last - first) / 3 / MOST_TICKS + 1);
    int count = 0;
    for (int number = first; number <= last; number++)
        if (number % step == 0)
            ticks[count++] = tick_value(number);
    return count;
}

static void draw_rule(FILE *out, double x0, double y0, double x1, double y1) {
    fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"currentColor\" opacity=\".15\"/>\n", x0,
            y0, x1, y1);
}

void plot_begin(plot *plot, const char *title) {
    FILE *out = plot->out;
    double ticks[MOST_TICKS];
    svg_begin(out, PLOT_HEIGHT, title, false);
    for (int i = 0, count = choose_ticks(&plot->x, ticks); i < count; i++) {
        const double x = x_of(plot, ticks[i]);
        draw_rule(out, x, TOP, x, BOTTOM);
        svg_text(out, x, BOTTOM + 18, "middle", "%s", plot->x.spell(ticks[i]).text);
    }
    for (int i = 0, count = choose_ticks(&plot->y, ticks); i < count; i++) {
        const double y = y_of(plot, ticks[i]);
        draw_rule(out, LEFT, y, RIGHT, y);
        svg_text(out, LEFT - 6, y + 3, "end", "%s", plot->y.spell(ticks[i]).text);
    }
    svg_text(out, (LEFT + RIGHT) / 2.0, PLOT_HEIGHT - 5, "middle", "%s", plot->x.title);
    svg_text(out, 1, 13, "start", "%s", plot->y.title);
}

void plot_segment(const plot *plot, double x0, double y0, double x1, double y1, const char *colour,
                  bool dashed) {
    fprintf(plot->out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-width=\"1.7\"%s/>\n",
            x_of(plot, x0), y_of(plot, y0), x_of(plot, x1), y_of(plot, y1), colour,
            dashed ? " stroke-dasharray=\"5 4\"" : "");
}

void plot_range(const plot *plot, double x, double low, double high, const char *colour) {
    fprintf(plot->out, "<path d=\"M%.1f %.1fV%.1f\" stroke=\"%s\" opacity=\".25\"/>\n",
            x_of(plot, x), y_of(plot, low), y_of(plot, high), colour);
}

void plot_point(const plot *plot, double x, double y, const char *colour, bool hollow,
                const char *note) {
    fprintf(plot->out,
            "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.6\" stroke=\"%s\" stroke-width=\"1.2\" "
            "fill=\"%s\"><title>",
            x_of(plot, x), y_of(plot, y), colour, hollow ? "transparent" : colour);
    print_escaped(plot->out, note);
    fputs("</title></circle>\n", plot->out);
}

void plot_cell(const plot *plot, double x0, double y0, double x1, double y1, const char *colour,
               const char *note) {
    fprintf(
        plot->out,
        "<path d=\"M%.1f %.1fH%.1fV%.1fH%.1fz\" fill=\"%s\" shape-rendering=\"crispEdges\"><title>",
        x_of(plot, x0), y_of(plot, y0), x_of(plot, x1), y_of(plot, y1), x_of(plot, x0), colour);
    print_escaped(plot->out, note);
    fputs("</title></path>\n", plot->out);
}
