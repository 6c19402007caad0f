/* A tuning in words. */
#ifndef PLSSVM_APPS_TUNING_TEXT_H
#define PLSSVM_APPS_TUNING_TEXT_H

#include "common/svg.h"

#include <plssvm_c/plssvm.h>

/* Of a table's column, or else of a feature. */
typedef struct importance {
    double share;
    int64_t number;
    const char *name; /* the column's, or NULL */
} importance;

typedef struct tuned_run {
    const plssvm_tuning *tuning;
    const char *data_name;
    plssvm_kernel given_kernel;
    bool ordered;
    bool thorough;
    importance *importances; /* falling; the caller frees them */
    int64_t importance_count;
} tuned_run;

typedef struct sentence {
    char text[256];
} sentence;

/* Such as "-g 0.125 -c 4", with all their digits. */
sentence spell_flags(const tuned_run *run);
sentence spell_estimate(const tuned_run *run);
sentence spell_method(const tuned_run *run);

/* Sums the features' importances by column. Returns false if there is no memory. */
bool list_importances(tuned_run *run, const plssvm_schema *schema);
sentence spell_feature(const importance *feature);

/* The first few. */
void print_importances(FILE *stream, const tuned_run *run);

#endif
