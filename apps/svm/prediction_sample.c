#include "svm/prediction_sample.h"

#include "common/scores.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 1 << 15 };

static double least_score(const plssvm_model_info *info, const double *scores, int64_t index) {
    if (info->scheme != PLSSVM_SCHEME_ONE_VS_ONE)
        return info->scores > 1 ? scores[index] : index == 0 ? *scores : -*scores;
    double least = INFINITY;
    /* The pairs' scores come in the order (0, 1), (0, 2), ..., (1, 2), ... */
    for (int64_t first = 0; first < index; first++) {
        least = fmin(least, -scores[index - first - 1]);
        scores += info->classes - first - 1;
    }
    for (int64_t second = index + 1; second < info->classes; second++)
        least = fmin(least, *scores++);
    return least;
}

static void copy_row(const prediction *job, const double *truths, int64_t row, int64_t width,
                     double *kept) {
    const plssvm_model_info *info = job->info;
    if (info->classes > 0) {
        kept[TRUTH] = truths[row];
        for (int64_t index = 0; index + 1 < width; index++)
            kept[1 + index] = job->probabilities
                                  ? job->probabilities[row * info->classes + index]
                                  : least_score(info, job->scores + row * info->scores, index);
        return;
    }
    for (int64_t at = row * target_count(info); width > 0; at++, width -= VALUES_OF_TARGET) {
        kept[TRUTH] = truths[at];
        kept[PREDICTED] = job->predictions[at];
        kept[HALF_WIDTH] = job->half_widths ? job->half_widths[at] : 0;
        kept += VALUES_OF_TARGET;
    }
}

/* A full sample keeps every second of its rows. */
static void thin_out(prediction_sample *sample) {
    sample->count /= 2;
    sample->stride *= 2;
    for (int64_t row = 1; row < sample->count; row++)
        memcpy(sample->rows + row * sample->width, sample->rows + 2 * row * sample->width,
               (size_t)sample->width * sizeof(double));
}

bool prediction_sample_add(prediction_sample *sample, const prediction *job,
                           const plssvm_dataset *piece) {
    const plssvm_model_info *info = job->info;
    const int64_t rows = plssvm_dataset_rows(piece);
    const int64_t targets = target_count(info);
    if (!sample->rows) {
        const int64_t all = info->classes > 0 ? info->classes : targets;
        const int64_t drawn = all < MOST_DRAWN ? all : MOST_DRAWN;
        sample->width = info->classes > 0 ? 1 + drawn : VALUES_OF_TARGET * drawn;
        sample->stride = 1;
        sample->rows = malloc((size_t)(MOST_ROWS * sample->width) * sizeof(double));
    }
    double *truths = malloc((size_t)(rows * targets) * sizeof *truths);
    const bool success =
        sample->rows && truths
            ? succeeded(job->program,
                        plssvm_metrics_truths(job->program->context, job->metrics, piece, truths))
            : complain(job->program, "out of memory for the page");
    for (int64_t row = 0; success && sample->rows && truths && row < rows; row++) {
        if (isnan(truths[row * targets]) || sample->seen++ % sample->stride != 0)
            continue;
        copy_row(job, truths, row, sample->width, sample->rows + sample->count++ * sample->width);
        if (sample->count == MOST_ROWS)
            thin_out(sample);
    }
    free(truths);
    return success;
}
