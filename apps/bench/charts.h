/* The charts of a comparison. A run keeps its colour in all but the rooflines. */
#ifndef PLSSVM_APPS_BENCH_CHARTS_H
#define PLSSVM_APPS_BENCH_CHARTS_H

#include "bench/report.h"

/* Each workload's mean speed-up; or for a single run, its mean share of the ceiling. */
void draw_overview(FILE *out, const run_list *list, bool alone);

/* A case that stands for its workload: of the size for which most runs have times, the largest
 * such, and with the last kernel. NULL if there are no times. */
const bench_case *typical_case(const run_list *list, const char *workload);

/* All kernels and precisions at that size. */
void draw_bars(FILE *out, const run_list *list, const bench_case *typical);

/* Time against the rows, or the features, with all else as in that case. */
bool has_curve(const run_list *list, const bench_case *typical, bool by_rows);
void draw_curve(FILE *out, const run_list *list, const bench_case *typical, bool by_rows);

/* All rooflines of a list have the same axes. Workloads have the colours of their places. */
void draw_roofline(FILE *out, const run_list *list, int run);

#endif
