#include "svm/conjugate_gradients.h"

#include "core/vector.h"

#include <math.h>

static plssvm_status break_down(conjugate_gradients *state) {
    state->system->broke_down = true;
    memset(state->direction, 0, (size_t)state->system->size * sizeof(double));
    return PLSSVM_OK;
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

plssvm_status conjugate_gradients_start(conjugate_gradients *state) {
    const linear_system *system = state->system;
    solution_copy(system->size, &system->trial, &state->iterate);
    TRY(preconditioner_apply(state->inverse, state->iterate.residual, state->direction));
    state->energy = dot(system->size, state->iterate.residual, state->direction);
    return state->energy > 0 && isfinite(state->energy) ? PLSSVM_OK : break_down(state);
}

plssvm_status conjugate_gradients_step(conjugate_gradients *state, double *image, double goal) {
    linear_system *system = state->system;
    const int64_t size = system->size;
    double *direction = state->direction;
    double *residual = state->iterate.residual;
    system->iterations++;

    for (int64_t i = 0; i < size; i++)
        image[i] += direction[i] / system->costs[i];
    const double step = state->energy / dot(size, direction, image);
    /* With an indefinite kernel a step may go backwards; the blend then equals MINRES. */
    if (!isfinite(step) || (step <= 0 && state->definite_kernel))
        return break_down(state);
    add_scaled(size, step, direction, state->iterate.alpha);
    add_scaled(size, -step, image, residual);
    state->iterate.bias += remove_mean(size, system->costs, residual);
    blend(system, &state->iterate);
    if (system->trial.error <= goal)
        return PLSSVM_OK;

    double *preconditioned = image;
    TRY(preconditioner_apply(state->inverse, residual, preconditioned));
    const double energy = dot(size, residual, preconditioned);
    if (!(energy > 0 && isfinite(energy)))
        return break_down(state);
    const double kept = energy / state->energy;
    for (int64_t i = 0; i < size; i++)
        direction[i] = preconditioned[i] + kept * direction[i];
    state->energy = energy;
    return PLSSVM_OK;
}
