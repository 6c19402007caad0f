/* A comparison as a web page. */
#ifndef PLSSVM_APPS_BENCH_PAGE_H
#define PLSSVM_APPS_BENCH_PAGE_H

#include "bench/report.h"

void print_page(FILE *out, const run_list *list);

#endif
