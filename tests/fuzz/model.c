/* Model files: they predict, and do so in the same way once saved and loaded again. */
#include "parsers.h"
#include "support.h"

#include <math.h>
#include <stdlib.h>

typedef struct answers {
    bool computed;
    double predictions[SAMPLE_ROWS];
    double *scores;
    double *probabilities;
} answers;

static bool is_class(const plssvm_model_info *info, double label) {
    for (int64_t index = 0; index < info->classes; index++)
        if (info->labels[index] == label)
            return true;
    return false;
}

static void require_distribution(int64_t classes, const double *probabilities) {
    double sum = 0;
    for (int64_t index = 0; index < classes; index++) {
        REQUIRE(probabilities[index] >= 0);
        sum += probabilities[index];
    }
    REQUIRE(fabs(sum - 1) < 1e-6);
}

static answers predict(plssvm_context *context, const plssvm_model *model) {
    const plssvm_model_info *info = plssvm_model_describe(model);
    const bool estimates = info->probabilities && info->classes > 0;
    const bool has_labels = info->scheme != PLSSVM_SCHEME_TARGETS;
    answers own = {.scores = allocate(SAMPLE_ROWS * info->scores, sizeof(double)),
                   .probabilities = allocate(SAMPLE_ROWS * info->classes, sizeof(double))};
    plssvm_dataset *rows = sample_rows(context);
    own.computed = was_computed(
        context, plssvm_predict_all(context, model, rows, NULL, has_labels ? own.predictions : NULL,
                                    own.scores, estimates ? own.probabilities : NULL));
    plssvm_dataset_free(rows);
    for (int64_t row = 0; own.computed && row < SAMPLE_ROWS; row++) {
        REQUIRE(are_finite(info->scores, own.scores + row * info->scores));
        REQUIRE(info->classes ? is_class(info, own.predictions[row])
                              : isfinite(own.predictions[row]));
        if (estimates)
            require_distribution(info->classes, own.probabilities + row * info->classes);
    }
    return own;
}

static void require_same_answers(plssvm_context *context, const plssvm_model *a,
                                 const plssvm_model *b) {
    const plssvm_model_info *info = plssvm_model_describe(a);
    REQUIRE(info->scores == plssvm_model_describe(b)->scores);
    REQUIRE(info->classes == plssvm_model_describe(b)->classes);
    const answers both[] = {predict(context, a), predict(context, b)};
    REQUIRE(both[0].computed == both[1].computed);
    if (both[0].computed) {
        REQUIRE(have_same_bits(SAMPLE_ROWS, both[0].predictions, both[1].predictions));
        REQUIRE(have_same_bits(SAMPLE_ROWS * info->scores, both[0].scores, both[1].scores));
        REQUIRE(have_same_bits(SAMPLE_ROWS * info->classes, both[0].probabilities,
                               both[1].probabilities));
    }
    for (int i = 0; i < 2; i++) {
        free(both[i].scores);
        free(both[i].probabilities);
    }
}

static void require_same_when_saved(plssvm_context *context, const plssvm_model *model) {
    const memory_file first = file_of("", 0);
    const memory_file second = file_of("", 0);
    plssvm_model *again;
    REQUIRE_OK(context, plssvm_model_save(context, model, first.path));
    REQUIRE_OK(context, plssvm_model_load(context, first.path, &again));
    REQUIRE_OK(context, plssvm_model_save(context, again, second.path));
    REQUIRE(files_are_equal(&first, &second));
    require_same_answers(context, model, again);
    plssvm_model_free(again);
    file_close(&first);
    file_close(&second);
}

bool check_model(const char *bytes, size_t size) {
    plssvm_context *context = make_context();
    const memory_file file = file_of(bytes, size);
    plssvm_model *model;
    const bool accepted =
        was_accepted(context, plssvm_model_load(context, file.path, &model), &file);
    REQUIRE(accepted == (model != NULL));
    if (accepted)
        require_same_when_saved(context, model);
    plssvm_model_free(model);
    file_close(&file);
    plssvm_context_free(context);
    return accepted;
}
