#include "solve/cg.h"

#include "core/vector.h"

static bool is_positive(double value) {
    return value > 0 && isfinite(value);
}

static plssvm_status stop(cg_state *cg, stop_reason reason) {
    cg->side->stop = reason;
    memset(cg->direction, 0, (size_t)cg->side->size * sizeof(double)); /* it may not be finite */
    return PLSSVM_OK;
}

/* `workspace` may be the direction itself if nothing of that is to be kept. */
static plssvm_status next_direction(cg_state *cg, bool first, double *workspace) {
    right_side *side = cg->side;
    if (side->candidate.error <= cg->goal)
        return stop(cg, STOPPED_AT_GOAL);
    if (side->iterations >= cg->last_iteration)
        return stop(cg, STOPPED_AT_LIMIT);
    TRY(cg->precondition(cg->preconditioner, cg->iterate.residual, workspace));
    const double energy = dot(side->size, cg->iterate.residual, workspace);
    if (!is_positive(energy))
        return stop(cg, STOPPED_BROKE_DOWN);
    const double kept = energy / cg->energy;
    for (int64_t i = 0; !first && i < side->size; i++)
        cg->direction[i] = workspace[i] + kept * cg->direction[i];
    cg->energy = energy;
    side->stop = STILL_RUNNING;
    return PLSSVM_OK;
}

plssvm_status cg_start(cg_state *cg) {
    solution_copy(cg->side->size, &cg->side->candidate, &cg->iterate);
    return next_direction(cg, true, cg->direction);
}

static void smooth(right_side *side, const solution *iterate) {
    solution *candidate = &side->candidate;
    double along = 0;
    double length = 0;
#pragma omp simd reduction(+ : along, length)
    for (int64_t i = 0; i < side->size; i++) {
        const double weight =
            (side->costs[i] > 0) / side->plain_norm + side->costs[i] / side->weighted_norm;
        const double gap = iterate->residual[i] - candidate->residual[i];
        along -= weight * gap * candidate->residual[i];
        length += weight * gap * gap;
    }
    const double share = along / length;
    if (!isfinite(share))
        return;
    for (int64_t i = 0; i < side->size; i++) {
        candidate->alpha[i] += share * (iterate->alpha[i] - candidate->alpha[i]);
        candidate->residual[i] += share * (iterate->residual[i] - candidate->residual[i]);
    }
    candidate->bias += share * (iterate->bias - candidate->bias);
    candidate->error = relative_residual(side, candidate->residual);
}

void cg_advance(cg_state *cg, double *image) {
    right_side *side = cg->side;
    solution *iterate = &cg->iterate;
    side->iterations++;
    double of_ridge = 0;
#pragma omp simd reduction(+ : of_ridge)
    for (int64_t i = 0; i < side->size; i++) {
        const double term = ridge_term(side, cg->direction, i);
        image[i] += term;
        of_ridge += term * cg->direction[i];
    }
    const double curvature = dot(side->size, cg->direction, image);
    const bool indefinite = curvature < (1 + cg->least_eigenvalue) * of_ridge;
    const double length = cg->energy / curvature;
    if (indefinite || !is_positive(length)) {
        stop(cg, indefinite ? STOPPED_INDEFINITE : STOPPED_BROKE_DOWN);
        return;
    }
    add_scaled(side->size, length, cg->direction, iterate->alpha);
    add_scaled(side->size, -length, image, iterate->residual);
    iterate->bias += remove_mean(side->size, side->costs, iterate->residual);
    smooth(side, iterate);
}

plssvm_status cg_turn(cg_state *cg, double *workspace) {
    return cg->side->stop == STILL_RUNNING ? next_direction(cg, false, workspace) : PLSSVM_OK;
}
