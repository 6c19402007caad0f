#include "svm/tuning_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static short_text spell_exactly(double value) {
    short_text spelled;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(spelled.text, sizeof spelled.text, "%.*g", digits, value);
        if (strtod(spelled.text, NULL) == value)
            break;
    }
    return spelled;
}

sentence spell_flags(const tuned_run *run) {
    const plssvm_tuning *tuning = run->tuning;
    sentence spelled = {""};
    char *end = spelled.text;
    if (tuning->chose_scaling)
        end += sprintf(end, "--scale %s ", plssvm_scaling_name(tuning->scaling));
    if (tuning->kernel != run->given_kernel)
        end += sprintf(end, "-t %s ", plssvm_kernel_name(tuning->kernel));
    if (tuning->gamma > 0)
        end += sprintf(end, "-g %s ", spell_exactly(tuning->gamma).text);
    stpcpy(stpcpy(end, "-c "), spell_exactly(tuning->cost).text);
    return spelled;
}

sentence spell_estimate(const tuned_run *run) {
    static const char *const names[] = {[PLSSVM_METRIC_ACCURACY] = "accuracy",
                                        [PLSSVM_METRIC_BALANCED_ACCURACY] = "balanced accuracy",
                                        [PLSSVM_METRIC_AUC] = "AUC",
                                        [PLSSVM_METRIC_SQUARED_ERROR] = "mean squared error",
                                        [PLSSVM_METRIC_ABSOLUTE_ERROR] = "mean absolute error"};
    const plssvm_tuning *tuning = run->tuning;
    const bool percent = tuning->metric < PLSSVM_METRIC_AUC;
    const double figure = percent                               ? 100 * (1 - tuning->error)
                          : tuning->metric == PLSSVM_METRIC_AUC ? 1 - tuning->error
                                                                : tuning->error;
    sentence spelled;
    snprintf(spelled.text, sizeof spelled.text, "%s %s = %g%s",
             tuning->folds > 0 ? "Cross-validated" : "Leave-one-out", names[tuning->metric], figure,
             percent ? "%" : "");
    return spelled;
}

sentence spell_method(const tuned_run *run) {
    const plssvm_tuning *tuning = run->tuning;
    sentence spelled;
    char *end = spelled.text;
    if (tuning->folds > 0)
        end +=
            sprintf(end, "Confirmed by %" PRId64 " trainings, on %" PRId64 " %s rows",
                    tuning->trainings, tuning->validated_rows, run->ordered ? "later" : "held-out");
    else if (tuning->rank > 0)
        end += sprintf(end,
                       "Estimated on all rows, from a factor of rank at most %" PRId64
                       " that leaves %.2g%% of the kernel unexplained",
                       tuning->rank, 100 * tuning->unexplained);
    else
        end = stpcpy(end,
                     tuning->flipped
                         ? "Estimated on all rows, with the kernel's negative eigenvalues flipped"
                         : "Computed exactly, on all rows");
    if (tuning->groups < tuning->all_rows)
        sprintf(end, "; each of the %" PRId64 " groups is left out together", tuning->groups);
    return spelled;
}

static int compare_importances(const void *a, const void *b) {
    const importance *left = a;
    const importance *right = b;
    return left->share != right->share
               ? (left->share < right->share) - (left->share > right->share)
               : (left->number > right->number) - (left->number < right->number);
}

static void sum_by_column(tuned_run *run, const plssvm_schema *schema, const double *by_feature) {
    for (int64_t column = 0; column < plssvm_schema_columns(schema); column++) {
        importance total = {0, column + 1, plssvm_schema_name(schema, column)};
        for (int64_t i = 0; i < plssvm_schema_features(schema, column); i++)
            total.share += *by_feature++;
        if (plssvm_schema_features(schema, column) > 0)
            run->importances[run->importance_count++] = total;
    }
    qsort(run->importances, (size_t)run->importance_count, sizeof *run->importances,
          compare_importances);
}

bool list_importances(tuned_run *run, const plssvm_schema *schema) {
    const plssvm_tuning *tuning = run->tuning;
    const int64_t columns = plssvm_schema_columns(schema);
    if (tuning->importance_count == 0)
        return true;
    int64_t features = 0;
    for (int64_t column = 0; column < columns; column++)
        features += plssvm_schema_features(schema, column);
    run->importances =
        calloc((size_t)(columns + tuning->importance_count), sizeof *run->importances);
    double *by_feature = calloc((size_t)features + 1, sizeof *by_feature);
    for (int64_t i = 0; run->importances && by_feature && i < tuning->importance_count; i++) {
        const plssvm_feature_scale feature = tuning->importances[i];
        if (columns > 0)
            by_feature[feature.index - 1] = feature.scale;
        else
            run->importances[run->importance_count++] =
                (importance){feature.scale, feature.index, NULL};
    }
    const bool listed = run->importances && by_feature;
    if (listed && columns > 0)
        sum_by_column(run, schema, by_feature);
    free(by_feature);
    return listed;
}

sentence spell_feature(const importance *feature) {
    sentence spelled;
    if (feature->name)
        snprintf(spelled.text, sizeof spelled.text, "%s", feature->name);
    else
        snprintf(spelled.text, sizeof spelled.text, "feature %" PRId64, feature->number);
    for (char *letter = spelled.text; *letter; letter++)
        *letter = (char)((unsigned char)*letter < ' ' ? ' ' : *letter);
    return spelled;
}

void print_importances(FILE *stream, const tuned_run *run) {
    enum { SHOWN = 12 };
    if (run->importance_count > 0)
        fputs("Features by their share in the model's variation:\n", stream);
    for (int64_t i = 0; i < run->importance_count && i < SHOWN; i++)
        fprintf(stream, "%7.1f%%  %s\n", 100 * run->importances[i].share,
                spell_feature(&run->importances[i]).text);
    if (run->importance_count > SHOWN)
        fprintf(stream, "          and %" PRId64 " more\n", run->importance_count - SHOWN);
}
