/* Reports as aligned text, and as CSV. */
#ifndef PLSSVM_APPS_BENCH_TABLES_H
#define PLSSVM_APPS_BENCH_TABLES_H

#include "bench/report.h"

/* A device, and the heading of its results. The widths are fixed, so rows can follow as they come.
 */
void print_run_heading(FILE *out, const run *run);
void print_result(FILE *out, const result *result);

void print_comparison(FILE *out, const run_list *list);
void print_csv(FILE *out, const run_list *list);

#endif
