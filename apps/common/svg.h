/* Charts as SVG that needs no script and no style sheet. Text is escaped wherever it enters. */
#ifndef PLSSVM_APPS_SVG_H
#define PLSSVM_APPS_SVG_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Narrow enough to be read on a phone without shrinking. */
enum { CHART_WIDTH = 340, LINE_HEIGHT = 16 };

/* For HTML and XML, inside an element or a quoted attribute. */
void print_escaped(FILE *out, const char *text);

/* Colours that are told apart with any colour vision; they repeat after eight. */
const char *colour_of(int64_t index);

/* A chart in a page takes its text's colour from there. One that is `alone` is a file. */
void svg_begin(FILE *out, double height, const char *title, bool alone);
void svg_end(FILE *out);

/* `anchor` is start, middle or end. Text is cut to about the chart's width. */
void svg_text(FILE *out, double x, double y, const char *anchor, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
void svg_box(FILE *out, double x, double y, double width, double height, const char *colour);

/* A level error bar, in the text's colour. */
void svg_whisker(FILE *out, double left, double right, double y);

typedef struct short_text {
    char text[32];
} short_text;

/* Formats any number as the label of a tick on an axis. */
short_text spell_tick(double value);

/* Start with a title and a speller, and include every value. An axis is logarithmic unless it is
 * `linear`; such a one starts with one of its values at both ends. */
typedef struct axis {
    const char *title;
    short_text (*spell)(double value);
    double low;
    double high;
    bool linear;
} axis;

void axis_include(axis *axis, double value);

typedef struct plot {
    FILE *out;
    axis x;
    axis y;
} plot;

/* Begins a chart, widens the axes to round values, and draws them. */
void plot_begin(plot *plot, const char *title);

void plot_segment(const plot *plot, double x0, double y0, double x1, double y1, const char *colour,
                  bool dashed);

/* A faint upright bar. */
void plot_range(const plot *plot, double x, double low, double high, const char *colour);

/* `note` shows when it is pointed at. */
void plot_cell(const plot *plot, double x0, double y0, double x1, double y1, const char *colour,
               const char *note);
void plot_point(const plot *plot, double x, double y, const char *colour, bool hollow,
                const char *note);

#endif
