/* Preconditioned MINRES (Paige and Saunders), for a kernel that need not be definite. */
#include "core/vector.h"
#include "svm/krylov.h"

/* Past this reduction the recurrences hold only rounding error. */
static const double EXHAUSTED = 1e-14;

static plssvm_status start(krylov *state) {
    const int64_t size = state->system->size;
    TRY(krylov_begin(state));
    if (state->system->broke_down)
        return PLSSVM_OK;
    double *room = state->room + 2 * size;
    memset(room, 0, 6 * (size_t)size * sizeof(double));
    state->lanczos = (lanczos){.basis = {room, room + size},
                               .steps = {room + 2 * size, room + 3 * size},
                               .images = {room + 4 * size, room + 5 * size},
                               .cosine = -1,
                               .remaining = sqrt(state->energy)};
    add_scaled(size, 1 / sqrt(state->energy), state->iterate.residual, state->lanczos.basis[0]);
    scale_vector(size, 1 / sqrt(state->energy), state->direction);
    return PLSSVM_OK;
}

/* A three-term recurrence: vector - newer * pair[0] - older * pair[1] becomes pair[0]. */
static void recur(int64_t size, const double *vector, double newer, double older, double *pair[2]) {
    double *next = pair[1];
    for (int64_t i = 0; i < size; i++)
        next[i] = vector[i] - newer * pair[0][i] - older * next[i];
    pair[1] = pair[0];
    pair[0] = next;
}

static plssvm_status take_step(krylov *state, double *image, double goal) {
    linear_system *system = state->system;
    lanczos *own = &state->lanczos;
    const int64_t size = system->size;
    double *direction = state->direction;

    for (int64_t i = 0; i < size; i++)
        image[i] += direction[i] / system->costs[i];
    const double diagonal = dot(size, direction, image);
    const double beside = own->cosine * own->above[0] + own->sine * diagonal;
    const double unrotated = own->sine * own->above[0] - own->cosine * diagonal;
    recur(size, direction, beside, own->above[1], own->steps);
    recur(size, image, beside, own->above[1], own->images);

    recur(size, image, diagonal, own->coupling, own->basis);
    remove_mean(size, system->costs, own->basis[0]);
    TRY(preconditioner_apply(state->inverse, own->basis[0], direction));
    own->coupling = sqrt(fmax(dot(size, own->basis[0], direction), 0));

    const double pivot = hypot(unrotated, own->coupling);
    if (!(pivot > 0 && isfinite(pivot)))
        return krylov_break_down(state);
    own->above[0] = -own->cosine * own->coupling;
    own->above[1] = own->sine * own->coupling;
    own->cosine = unrotated / pivot;
    own->sine = own->coupling / pivot;
    scale_vector(size, 1 / pivot, own->steps[0]);
    scale_vector(size, 1 / pivot, own->images[0]);
    krylov_move(state, own->cosine * own->remaining, own->steps[0], own->images[0]);
    own->remaining *= own->sine;

    if (!(own->remaining > EXHAUSTED * sqrt(state->energy))) {
        krylov_break_down(state);
        system->broke_down = system->trial.error > goal;
        return PLSSVM_OK;
    }
    scale_vector(size, 1 / own->coupling, own->basis[0]);
    scale_vector(size, 1 / own->coupling, direction);
    return PLSSVM_OK;
}

const krylov_method MINRES = {"minres", 8, start, take_step};
