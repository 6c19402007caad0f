#include "solve/right_side.h"

#include "core/vector.h"

void measure_targets(right_side *side) {
    side->plain_norm = side->weighted_norm = 0;
    for (int64_t i = 0; i < side->size; i++) {
        const double target = side->targets[i] = side->costs[i] > 0 ? side->targets[i] : 0;
        side->plain_norm += target * target;
        side->weighted_norm += side->costs[i] * target * target;
    }
}

double relative_residual(const right_side *side, const double *residual) {
    double plain = 0;
    double weighted = 0;
#pragma omp simd reduction(+ : plain, weighted)
    for (int64_t i = 0; i < side->size; i++) {
        plain += side->costs[i] > 0 ? residual[i] * residual[i] : 0;
        weighted += side->costs[i] * residual[i] * residual[i];
    }
    const double error = sqrt(fmax(plain / side->plain_norm, weighted / side->weighted_norm));
    return isfinite(plain + weighted) ? error : INFINITY;
}

void take_true_residual(right_side *side, const double *image) {
    solution *candidate = &side->candidate;
    const double *ridged = side->stop == STOPPED_FLIPPED ? side->unflipped : candidate->alpha;
    for (int64_t i = 0; i < side->size; i++)
        candidate->residual[i] = side->targets[i] - image[i] - ridge_term(side, ridged, i);
    candidate->bias = remove_mean(side->size, side->costs, candidate->residual);
    candidate->error = relative_residual(side, candidate->residual);
    candidate->estimated = false;
}

void solution_copy(int64_t size, const solution *from, solution *to) {
    copy_vector(size, from->alpha, to->alpha);
    copy_vector(size, from->residual, to->residual);
    *to = (solution){to->alpha, to->residual, from->bias, from->error, from->estimated};
}
