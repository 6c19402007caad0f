/* How good predictions are, summed over any number of data sets. A row of weight 0 is left out, and
 * all others count alike. A figure that would divide by zero is NaN. */
#ifndef PLSSVM_C_METRICS_H
#define PLSSVM_C_METRICS_H

#include <plssvm_c/base.h>

typedef struct plssvm_metrics plssvm_metrics;

typedef enum plssvm_detail {
    PLSSVM_DETAIL_TOTALS = 0,
    PLSSVM_DETAIL_CLASSES, /* also by class; this keeps classes - 1 scores of every row */
} plssvm_detail;

/* `model` makes the predictions, and must outlive the metrics. It is NULL for those of
 * plssvm_cross_validate(), which have only totals. */
PLSSVM_API plssvm_status plssvm_metrics_create(plssvm_context *context, const plssvm_model *model,
                                               plssvm_detail detail, plssvm_metrics **metrics);

/* The arrays are as from plssvm_predict_all(); only figures by class need `scores`. A data set
 * without labels adds nothing, and text labels are an error for a regression. With several targets,
 * `predictions` has a value for each: the model's scores. A row whose first is NaN is left out. */
PLSSVM_API plssvm_status plssvm_metrics_add(plssvm_context *context, plssvm_metrics *metrics,
                                            const plssvm_dataset *dataset,
                                            const double *predictions, const double *scores);

/* Writes each row's labels, row after row, as the model numbers them; NaN where a row has none, or
 * one that the model lacks. */
PLSSVM_API plssvm_status plssvm_metrics_truths(plssvm_context *context,
                                               const plssvm_metrics *metrics,
                                               const plssvm_dataset *dataset, double *labels);

/* Being used in arrays, this struct will not grow. */
typedef struct plssvm_target_errors {
    double mean_squared_error;
    double mean_absolute_error;
    double determination; /* R squared: the share of the variance that the predictions explain */
    double squared_correlation;
    double accuracy; /* for one of several labels */
} plssvm_target_errors;

typedef struct plssvm_metrics_summary {
    int64_t rows;
    int64_t correct;           /* for classes */
    double mean_squared_error; /* for a regression, as is the next */
    double squared_correlation;

    int64_t classes; /* the model's, in its order; 0 if there are only totals */
    /* Rows counted at [true class * classes + predicted class]. The true class `classes` stands for
     * all labels that the model lacks. */
    const int64_t *confusion;
    const double *precision;
    const double *recall;
    const double *f1;
    /* The chance that the scores rank a row of this class above a row of another, averaged over the
     * other classes (Hand and Till). With two classes it is the area under the ROC curve. */
    const double *auc;

    /* With several targets, the totals are means over them, and a row is correct if all its labels
     * are. */
    int64_t targets;
    const plssvm_target_errors *by_target;
} plssvm_metrics_summary;

/* The summary is owned by the metrics, and holds until more is added. */
PLSSVM_API plssvm_status plssvm_metrics_summarize(plssvm_context *context, plssvm_metrics *metrics,
                                                  const plssvm_metrics_summary **summary);

PLSSVM_API void plssvm_metrics_free(plssvm_metrics *metrics);

#endif
