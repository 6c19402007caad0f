/* Metrics for anything that predicts labels: a model or a network. */
#ifndef PLSSVM_METRICS_METRICS_H
#define PLSSVM_METRICS_METRICS_H

#include "core/names.h"

#include <plssvm_c/metrics.h>
#include <plssvm_c/model.h>

/* As plssvm_metrics_create(), for the classes that `info` and `names` describe. */
plssvm_status metrics_create(monitor *monitor, const plssvm_model_info *info,
                             const name_table *names, const plssvm_schema *schema,
                             plssvm_detail detail, plssvm_metrics **metrics);

#endif
