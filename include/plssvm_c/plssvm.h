/* plssvm_c: least-squares support vector machines. This header includes the whole API. */
#ifndef PLSSVM_C_PLSSVM_H
#define PLSSVM_C_PLSSVM_H

#include <plssvm_c/context.h>
#include <plssvm_c/dataset.h>
#include <plssvm_c/error_bars.h>
#include <plssvm_c/matrix.h>
#include <plssvm_c/measure.h>
#include <plssvm_c/metrics.h>
#include <plssvm_c/model.h>
#include <plssvm_c/nn.h>
#include <plssvm_c/output.h>
#include <plssvm_c/predict.h>
#include <plssvm_c/reader.h>
#include <plssvm_c/scale.h>
#include <plssvm_c/train.h>
#include <plssvm_c/tune.h>

#endif
