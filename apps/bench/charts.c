#include "bench/charts.h"

#include "bench/comparison.h"
#include "bench/spelling.h"

#include <math.h>
#include <string.h>

enum { BAR_LEFT = 14, LONGEST_BAR = 205, GROUP_GAP = 7 };

static double group_height(const run_list *list) {
    return LINE_HEIGHT * (1 + list->count) + GROUP_GAP;
}

/* `length` is a share of the longest bar's; at 0 there is only the text. */
static void draw_bar(FILE *out, double group_top, int run, double length, const char *text) {
    const double top = group_top + LINE_HEIGHT * (1 + run);
    const double width = length > 0 ? fmax(length * LONGEST_BAR, 1) : 0;
    svg_text(out, 1, top + 11, "start", "%c", letter_of(run));
    svg_box(out, BAR_LEFT, top + 1, width, LINE_HEIGHT - 4, colour_of(run));
    svg_text(out, BAR_LEFT + width + 5, top + 11, "start", "%s", text);
}

static double overview_value(const run_list *list, int run, const char *workload) {
    return list->count > 1 ? mean_speedup(list, run, workload) : mean_share(list, run, workload);
}

void draw_overview(FILE *out, const run_list *list, bool alone) {
    const char *title =
        list->count > 1 ? "Speed-up over A; longer is faster" : "Share of the ceiling";
    double top = alone ? group_height(list) + GROUP_GAP : 0;
    double height = top;
    double longest = list->count == 1;
    int64_t cursor = 0;
    for (const char *workload; (workload = next_workload(list, &cursor));) {
        height += group_height(list);
        for (int run = 0; run < list->count; run++)
            longest = fmax(longest, overview_value(list, run, workload));
    }
    svg_begin(out, height, title, alone);
    if (alone)
        svg_text(out, 1, 12, "start", "%s", title);
    for (int run = 0; alone && run < list->count; run++)
        draw_bar(out, 0, run, 12.0 / LONGEST_BAR, spell_run(list, run).text);
    cursor = 0;
    for (const char *workload; (workload = next_workload(list, &cursor));) {
        svg_text(out, 1, top + 12, "start", "%s", workload);
        for (int run = 0; run < list->count; run++) {
            const double value = overview_value(list, run, workload);
            const short_text text = list->count > 1 ? spell_speedup(value) : spell_share(value);
            draw_bar(out, top, run, value / longest, value > 0 ? text.text : "no times");
        }
        top += group_height(list);
    }
    svg_end(out);
}

static bool is_same_size(const bench_case *a, const bench_case *b) {
    return strcmp(a->workload, b->workload) == 0 && a->rows == b->rows &&
           a->features == b->features;
}

static int64_t times_at_size(const run_list *list, const bench_case *key) {
    int64_t count = 0;
    for (const run *run = list->runs; run < list->runs + list->count; run++)
        for (const result *own = run->results; own < run->results + run->count; own++)
            count += own->ok && is_same_size(&own->key, key);
    return count;
}

static double work_of(const bench_case *key) {
    return (double)key->rows * (double)key->rows * (double)key->features;
}

const bench_case *typical_case(const run_list *list, const char *workload) {
    const bench_case *best = NULL;
    int64_t most = 1;
    int64_t cursor = 0;
    for (const bench_case *key; (key = next_case(list, &cursor));) {
        const int64_t count = strcmp(key->workload, workload) == 0 ? times_at_size(list, key) : 0;
        if (count > most || (count == most && (!best || work_of(key) >= work_of(best)))) {
            best = key;
            most = count;
        }
    }
    return best;
}

/* Of a run that has a time: its speed beside the fastest run's; or alone, its share. */
static double length_of(const run_list *list, const result *own) {
    double fastest = own->seconds;
    for (int run = 0; run < list->count; run++) {
        const result *other = find_result(&list->runs[run], &own->key);
        fastest = other && other->ok ? fmin(fastest, other->seconds) : fastest;
    }
    return list->count > 1 ? fastest / own->seconds : fmin(own->share, 1);
}

static void draw_case(FILE *out, const run_list *list, const bench_case *key, double top) {
    svg_text(out, 1, top + 12, "start", "%s%s%s", key->kernel, key->kernel[0] ? ", " : "",
             key->precision);
    for (int run = 0; run < list->count; run++) {
        const result *own = find_result(&list->runs[run], key);
        char text[80];
        if (own && own->ok)
            snprintf(text, sizeof text, "%s (%s)", spell_seconds(own->seconds).text,
                     spell_share(own->share).text);
        draw_bar(out, top, run, own && own->ok ? length_of(list, own) : 0,
                 !own      ? "not run"
                 : own->ok ? text
                           : own->status);
    }
}

void draw_bars(FILE *out, const run_list *list, const bench_case *typical) {
    double height = 0;
    int64_t cursor = 0;
    for (const bench_case *key; (key = next_case(list, &cursor));)
        height += is_same_size(key, typical) ? group_height(list) : 0;
    svg_begin(out, height, typical->workload, false);
    double top = 0;
    cursor = 0;
    for (const bench_case *key; (key = next_case(list, &cursor));)
        if (is_same_size(key, typical)) {
            draw_case(out, list, key, top);
            top += group_height(list);
        }
    svg_end(out);
}

/* Where a result lies along the curve, or 0 if it is not on it. */
static double along(const result *result, const bench_case *typical, bool by_rows) {
    const bench_case *key = &result->key;
    const bool on = result->ok && strcmp(key->workload, typical->workload) == 0 &&
                    strcmp(key->kernel, typical->kernel) == 0 &&
                    (by_rows ? key->features == typical->features : key->rows == typical->rows);
    return on ? (double)(by_rows ? key->rows : key->features) : 0;
}

static plot measure_curve(const run_list *list, const bench_case *typical, bool by_rows) {
    plot plot = {.x = {by_rows ? "rows" : "features", .spell = spell_round_number},
                 .y = {"time", .spell = spell_round_seconds}};
    for (const run *run = list->runs; run < list->runs + list->count; run++)
        for (const result *own = run->results; own < run->results + run->count; own++)
            if (along(own, typical, by_rows) > 0) {
                axis_include(&plot.x, along(own, typical, by_rows));
                axis_include(&plot.y, own->seconds);
            }
    return plot;
}

bool has_curve(const run_list *list, const bench_case *typical, bool by_rows) {
    const plot plot = measure_curve(list, typical, by_rows);
    return plot.x.low < plot.x.high;
}

static void draw_result(const plot *plot, double x, double y, const char *colour, int run,
                        const result *result) {
    char note[sizeof(long_text) + 128];
    snprintf(note, sizeof note, "%c: %s: %s, %s, %s of the ceiling", letter_of(run),
             spell_case(&result->key).text, spell_seconds(result->seconds).text,
             spell_rate(result).text, spell_share(result->share).text);
    plot_point(plot, x, y, colour, is_double(&result->key), note);
}

/* The point before this one on its line, or NULL. */
static const result *point_before(const run *run, const result *own, const bench_case *typical,
                                  bool by_rows) {
    const result *before = NULL;
    double nearest = 0;
    for (const result *other = run->results; other < run->results + run->count; other++) {
        const double x = along(other, typical, by_rows);
        if (x > nearest && x < along(own, typical, by_rows) &&
            is_double(&other->key) == is_double(&own->key)) {
            before = other;
            nearest = x;
        }
    }
    return before;
}

void draw_curve(FILE *out, const run_list *list, const bench_case *typical, bool by_rows) {
    plot plot = measure_curve(list, typical, by_rows);
    plot.out = out;
    plot_begin(&plot, typical->workload);
    for (int index = 0; index < list->count; index++) {
        const run *run = &list->runs[index];
        for (const result *own = run->results; own < run->results + run->count; own++) {
            const double x = along(own, typical, by_rows);
            const result *before = x > 0 ? point_before(run, own, typical, by_rows) : NULL;
            if (before)
                plot_segment(&plot, along(before, typical, by_rows), before->seconds, x,
                             own->seconds, colour_of(index), is_double(&own->key));
            if (x > 0)
                draw_result(&plot, x, own->seconds, colour_of(index), index, own);
        }
    }
    svg_end(out);
}

static plot measure_rooflines(const run_list *list) {
    plot plot = {.x = {"operations for each byte", .spell = spell_round_number},
                 .y = {"operations a second", .spell = spell_round_number}};
    for (const run *run = list->runs; run < list->runs + list->count; run++) {
        const double peaks[] = {run->ceilings.float_operations, run->ceilings.double_operations};
        for (int i = 0; i < 2; i++) {
            axis_include(&plot.x, peaks[i] / run->ceilings.bytes / 4);
            axis_include(&plot.x, peaks[i] / run->ceilings.bytes * 4);
            axis_include(&plot.y, peaks[i] / 4);
            axis_include(&plot.y, peaks[i] * 1.2);
        }
        for (const result *own = run->results; own < run->results + run->count; own++)
            if (own->ok) {
                axis_include(&plot.x, own->operations / own->bytes);
                axis_include(&plot.y, own->operations / own->seconds);
            }
    }
    return plot;
}

static void draw_roof(const plot *plot, double bandwidth, double peak, bool dashed) {
    const double start = fmax(plot->x.low, plot->y.low / bandwidth);
    plot_segment(plot, start, start * bandwidth, peak / bandwidth, peak, "currentColor", dashed);
    plot_segment(plot, peak / bandwidth, peak, plot->x.high, peak, "currentColor", dashed);
}

void draw_roofline(FILE *out, const run_list *list, int index) {
    const run *run = &list->runs[index];
    plot plot = measure_rooflines(list);
    plot.out = out;
    plot_begin(&plot, "roofline");
    draw_roof(&plot, run->ceilings.bytes, run->ceilings.float_operations, false);
    draw_roof(&plot, run->ceilings.bytes, run->ceilings.double_operations, true);
    int64_t cursor = 0;
    int64_t place = 0;
    for (const char *workload; (workload = next_workload(list, &cursor)); place++)
        for (const result *own = run->results; own < run->results + run->count; own++)
            if (own->ok && strcmp(own->key.workload, workload) == 0)
                draw_result(&plot, own->operations / own->bytes, own->operations / own->seconds,
                            colour_of(place), index, own);
    svg_end(out);
}
