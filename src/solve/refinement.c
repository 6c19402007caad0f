#include "solve/refinement.h"

#include "core/vector.h"

/* Keeps the better of a side's two solutions in both. Returns whether another round like the last
 * is likely to help. */
static bool keep_better(right_side *side, bool is_last) {
    const double gain = side->best.error / side->candidate.error;
    if (gain > 1)
        solution_copy(side->size, &side->candidate, &side->best);
    else
        solution_copy(side->size, &side->best, &side->candidate);
    if (side->stop == STOPPED_FACTORIZED || side->stop == STOPPED_FLIPPED)
        return false;
    const bool failed = side->stop == STOPPED_BROKE_DOWN || side->stop == STOPPED_INDEFINITE;
    return gain > least_gain(is_last) && (is_last || !failed);
}

static void judge_round(refinement *job, bool is_last) {
    for (int64_t index = 0; index < job->count; index++) {
        right_side *side = &job->sides[index];
        if (!job->open[index])
            continue;
        const bool gains = keep_better(side, is_last);
        const bool done = side->best.error <= job->tolerance ||
                          (job->max_iterations > 0 && side->iterations >= job->max_iterations);
        if (!done && !gains && is_last)
            job->stalled_at = fmax(job->stalled_at, side->best.error);
        if (!done && !gains && !is_last)
            job->type = REAL_DOUBLE;
        job->open[index] = !done && (gains || !is_last);
        side->refinements += job->open[index];
    }
}

plssvm_status refine(refinement *job) {
    while (count_true(job->count, job->open) > 0 && job->stalled_at <= job->acceptable) {
        const bool is_last = job->type == REAL_DOUBLE || !job->may_use_double;
        TRY(job->improve(job->shared, job->type, job->open));
        for (int64_t index = 0; index < job->count; index++) {
            const stop_reason stop = job->sides[index].stop;
            if (job->open[index] && stop == STOPPED_INDEFINITE && is_last)
                return PLSSVM_OK;
            job->open[index] &= stop != STOPPED_TOO_SLOW;
        }
        TRY(job->check(job->shared, job->type, job->open));
        judge_round(job, is_last);
    }
    return PLSSVM_OK;
}
