/* Preconditioned conjugate gradients. */
#include "core/vector.h"
#include "svm/krylov.h"

static plssvm_status take_step(krylov *state, double *image, double goal) {
    linear_system *system = state->system;
    const int64_t size = system->size;
    double *direction = state->direction;
    const double *residual = state->iterate.residual;

    for (int64_t i = 0; i < size; i++)
        image[i] += direction[i] / system->costs[i];
    const double length = state->energy / dot(size, direction, image);
    if (!(length > 0 && isfinite(length)))
        return krylov_break_down(state);
    krylov_move(state, length, direction, image);
    if (system->trial.error <= goal)
        return PLSSVM_OK;

    double *preconditioned = image;
    TRY(preconditioner_apply(state->inverse, residual, preconditioned));
    const double energy = dot(size, residual, preconditioned);
    if (!(energy > 0 && isfinite(energy)))
        return krylov_break_down(state);
    const double kept = energy / state->energy;
    for (int64_t i = 0; i < size; i++)
        direction[i] = preconditioned[i] + kept * direction[i];
    state->energy = energy;
    return PLSSVM_OK;
}

const krylov_method CONJUGATE_GRADIENTS = {"conjugate gradients", 2, krylov_begin, take_step};
