#include "svm/krylov.h"

#include "core/vector.h"

plssvm_status krylov_break_down(krylov *state) {
    state->system->broke_down = true;
    memset(state->direction, 0, (size_t)state->system->size * sizeof(double));
    return PLSSVM_OK;
}

plssvm_status krylov_begin(krylov *state) {
    const linear_system *system = state->system;
    state->iterate = (solution){.alpha = state->room, .residual = state->room + system->size};
    solution_copy(system->size, &system->trial, &state->iterate);
    TRY(preconditioner_apply(state->inverse, state->iterate.residual, state->direction));
    state->energy = dot(system->size, state->iterate.residual, state->direction);
    return state->energy > 0 && isfinite(state->energy) ? PLSSVM_OK : krylov_break_down(state);
}

/* Moves the trial towards the iterate, as far as makes the residual smallest. */
static void blend(linear_system *system, const solution *iterate) {
    solution *trial = &system->trial;
    double along = 0;
    double length = 0;
#pragma omp simd reduction(+ : along, length)
    for (int64_t i = 0; i < system->size; i++) {
        const double weight = 1 / system->plain_norm + system->costs[i] / system->weighted_norm;
        const double gap = iterate->residual[i] - trial->residual[i];
        along -= weight * gap * trial->residual[i];
        length += weight * gap * gap;
    }
    const double share = along / length;
    if (!isfinite(share))
        return;
    for (int64_t i = 0; i < system->size; i++) {
        trial->alpha[i] += share * (iterate->alpha[i] - trial->alpha[i]);
        trial->residual[i] += share * (iterate->residual[i] - trial->residual[i]);
    }
    trial->bias += share * (iterate->bias - trial->bias);
    trial->error = system_error(system, trial->residual);
}

void krylov_move(krylov *state, double length, const double *step, const double *image) {
    linear_system *system = state->system;
    solution *iterate = &state->iterate;
    add_scaled(system->size, length, step, iterate->alpha);
    add_scaled(system->size, -length, image, iterate->residual);
    iterate->bias += remove_mean(system->size, system->costs, iterate->residual);
    blend(system, iterate);
}
