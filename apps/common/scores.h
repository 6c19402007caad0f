/* The lines that say how good predictions are. Scripts parse LIBSVM's, so those never change. */
#ifndef PLSSVM_APPS_SCORES_H
#define PLSSVM_APPS_SCORES_H

#include <plssvm_c/plssvm.h>

#include <stdio.h>

void print_score(FILE *stream, plssvm_task task, const plssvm_metrics_summary *summary);
/* Without a summary, the scores are NaN. */
void print_validation(FILE *stream, plssvm_task task, const plssvm_metrics_summary *summary);

/* The confusion matrix, and a table of each class's figures. */
void print_classes(FILE *stream, const plssvm_model_info *info,
                   const plssvm_metrics_summary *summary);

/* A table of each target's errors, or each of several labels' accuracy. */
void print_targets(FILE *stream, const plssvm_model_info *info, const plssvm_schema *schema,
                   const plssvm_metrics_summary *summary);

static inline int64_t target_count(const plssvm_model_info *info) {
    return info->scheme == PLSSVM_SCHEME_TARGETS ? info->scores : 1;
}

enum { LABEL_SIZE = 32 };

/* A target's column, or else its number, which may be kept in `buffer`. */
const char *target_name(const plssvm_schema *schema, int64_t target, char buffer[LABEL_SIZE]);

/* A class's label as files spell it, which may be kept in `buffer`. */
const char *label_text(const plssvm_model_info *info, int64_t index, char buffer[LABEL_SIZE]);

#endif
