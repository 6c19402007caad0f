/* The suite: which cases there are, and running them on each device. */
#ifndef PLSSVM_APPS_BENCH_SUITE_H
#define PLSSVM_APPS_BENCH_SUITE_H

#include "bench/flags.h"

#include <jansson.h>

/* Returns the report, or NULL once it has printed why. Results go to `table`, unless that is NULL,
 * as they come. The program must have started; it is given a context for each device in turn. One
 * that does not start is left out, and the report is then not `whole`. */
json_t *run_suite(program *program, const bench_settings *settings, FILE *table, bool *whole);

#endif
