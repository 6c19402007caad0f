/* Predicts the rows of a data file a piece at a time, and scores them if they have labels.
 * svm-predict and nn-predict share this, and differ only in their models. */
#ifndef PLSSVM_APPS_PREDICTION_H
#define PLSSVM_APPS_PREDICTION_H

#include "common/command_line.h"

enum { TEST_FILE, MODEL_FILE, OUTPUT_FILE, PREDICTION_FILES };

/* The most that a piece of the file has, unless its model needs larger ones. */
enum { PIECE_ROWS = 1 << 17, PIECE_RESULTS = 1 << 21, PIECE_NONZEROS = 1 << 21 };

typedef struct prediction prediction;
struct prediction {
    program *program;
    const char *files[PREDICTION_FILES];
    bool decision_values;
    bool shows_metrics;
    double level; /* of the intervals; 0 if there are none */
    bool shows_deviations;
    bool prompt; /* rows from a pipe are answered as they arrive */

    /* The program sets these once it has its model. */
    const void *model;           /* a network, */
    plssvm_predictor *predictor; /* or a support vector machine */
    const plssvm_model_info *info;
    const plssvm_schema *schema;
    plssvm_metrics *metrics;
    plssvm_status (*predict)(const prediction *job, const plssvm_dataset *piece);
    /* For a second output, or else NULL: its path, what sees each piece's results, and what writes
     * it once all rows are scored. */
    const char *other_output;
    bool (*observe)(const prediction *job, const plssvm_dataset *piece);
    bool (*finish)(const prediction *job, const plssvm_metrics_summary *summary);

    plssvm_reader *reader;
    plssvm_output *output; /* the program's; NULL until the first piece is written */

    /* The results of one piece. All but the first are NULL unless they are needed. */
    double *predictions; /* with several targets, a value for each */
    double *half_widths; /* likewise */
    double *deviations;
    double *scores;
    double *probabilities;
};

/* For flags, whose settings begin with a `prediction`. */
bool set_decision_values(const argument *argument, void *settings);
bool set_metrics(const argument *argument, void *settings);

/* Checks the flags and the output, and starts the program. */
bool prediction_start(prediction *job);

static inline plssvm_detail prediction_detail(const prediction *job) {
    return (job->shows_metrics || job->finish) && job->info->classes > 0 ? PLSSVM_DETAIL_CLASSES
                                                                         : PLSSVM_DETAIL_TOTALS;
}

/* Opens the test file. `results` is how many numbers a row yields. Returns the most rows that a
 * piece will have, or 0 after a failure. */
int64_t prediction_open_rows(prediction *job, int64_t results);

/* Opens the output unless it is open. Signals are deferred from here on. */
bool prediction_open_output(prediction *job);

bool prediction_run(prediction *job);
void prediction_free(prediction *job);

#endif
