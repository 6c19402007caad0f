/* Conjugate gradients and iterative refinement alone, on a small dense matrix. */
#include "oracle.h"
#include "solve/cg.h"
#include "solve/refinement.h"

#include <math.h>

enum { SIZE = 24 };

typedef struct dense_system {
    double kernel[SIZE][SIZE];
    double costs[SIZE];
    double vectors[8][SIZE];
    right_side side;
    cg_state cg;
    int rounds[2]; /* in float, and in double */
} dense_system;

/* The identity, projected so that results sum to zero. */
static plssvm_status project(const void *system, const double *in, double *out) {
    (void)system;
    double mean = 0;
    for (int i = 0; i < SIZE; i++)
        mean += in[i] / SIZE;
    for (int i = 0; i < SIZE; i++)
        out[i] = in[i] - mean;
    return PLSSVM_OK;
}

/* An RBF kernel of points on a line, with targets that sum to zero. */
static dense_system *make_system(fixture *test, double cost) {
    dense_system *system = NEW(dense_system, 1);
    double(*vectors)[SIZE] = system->vectors;
    system->side =
        (right_side){SIZE, system->costs, vectors[0], .best = {vectors[1], vectors[2], .error = 1},
                     .candidate = {vectors[3], vectors[4], .error = 1}};
    system->cg = (cg_state){&system->side,
                            project,
                            system,
                            .goal = 1e-11,
                            .last_iteration = 1000,
                            .least_eigenvalue = -INFINITY,
                            .direction = vectors[5],
                            .iterate = {.alpha = vectors[6], .residual = vectors[7]}};
    for (int i = 0; i < SIZE; i++) {
        for (int j = 0; j < SIZE; j++)
            system->kernel[i][j] = exp(-0.02 * (i - j) * (i - j));
        system->costs[i] = cost;
        vectors[0][i] = vectors[2][i] = vectors[4][i] = (i % 2 ? 1 : -1) * (1 + (i >> 1) % 3);
    }
    measure_targets(&system->side);
    return system;
}

static void multiply(const dense_system *system, real_type type, const double *in, double *out) {
    for (int i = 0; i < SIZE; i++) {
        out[i] = 0;
        for (int j = 0; j < SIZE; j++)
            out[i] +=
                (type == REAL_FLOAT ? (float)system->kernel[i][j] : system->kernel[i][j]) * in[j];
    }
}

static stop_reason run_cg(dense_system *system, real_type type) {
    assert_int_equal(cg_start(&system->cg), PLSSVM_OK);
    while (system->side.stop == STILL_RUNNING) {
        const double before = system->side.candidate.error;
        double image[SIZE];
        multiply(system, type, system->cg.direction, image);
        cg_advance(&system->cg, image);
        assert_int_equal(cg_turn(&system->cg, image), PLSSVM_OK);
        assert_true(system->side.candidate.error <= before * (1 + 1e-12));
    }
    return system->side.stop;
}

/* The largest error in any of the equations, the sum of alpha included. */
static double equations_error(const dense_system *system, const solution *found) {
    double image[SIZE];
    multiply(system, REAL_DOUBLE, found->alpha, image);
    double worst = 0;
    double total = 0;
    for (int i = 0; i < SIZE; i++) {
        const double left = image[i] + found->alpha[i] / system->costs[i] + found->bias;
        worst = fmax(worst, fabs(system->side.targets[i] - left));
        total += found->alpha[i] / system->costs[i];
    }
    return fmax(worst, fabs(total));
}

TEST(conjugate_gradients_solve_the_equations_with_a_residual_that_never_rises) {
    dense_system *system = make_system(test, 10);
    assert_int_equal(run_cg(system, REAL_DOUBLE), STOPPED_AT_GOAL);
    assert_in_range(system->side.iterations, 5, SIZE);
    assert_near(equations_error(system, &system->side.candidate), 0, 1e-9);
}

TEST(conjugate_gradients_stop_at_their_limit_and_go_on_from_that_guess) {
    dense_system *system = make_system(test, 10);
    system->cg.last_iteration = 3;
    assert_int_equal(run_cg(system, REAL_DOUBLE), STOPPED_AT_LIMIT);
    assert_int_equal(system->side.iterations, 3);
    system->cg.last_iteration = 1000;
    assert_int_equal(run_cg(system, REAL_DOUBLE), STOPPED_AT_GOAL);
    assert_near(equations_error(system, &system->side.candidate), 0, 1e-9);
    const int64_t iterations = system->side.iterations;
    assert_int_equal(run_cg(system, REAL_DOUBLE), STOPPED_AT_GOAL);
    assert_int_equal(system->side.iterations, iterations);
}

TEST(conjugate_gradients_say_when_the_matrix_is_not_definite) {
    for (int watches = 0; watches < 2; watches++) {
        dense_system *system = make_system(test, 10);
        for (int i = 0; i < SIZE; i++)
            system->kernel[i][i] -= 0.5;
        system->cg.least_eigenvalue = watches ? -0.05 : -INFINITY;
        assert_int_equal(run_cg(system, REAL_DOUBLE),
                         watches ? STOPPED_INDEFINITE : STOPPED_BROKE_DOWN);
    }
}

static plssvm_status improve(void *shared, real_type type, const bool *open) {
    dense_system *system = shared;
    assert_true(open[0]);
    system->rounds[type == REAL_DOUBLE]++;
    system->cg.goal = 1e-12 * system->side.candidate.error;
    system->cg.last_iteration = system->side.iterations + 300;
    run_cg(system, type);
    return PLSSVM_OK;
}

static plssvm_status check(void *shared, real_type type, const bool *open) {
    (void)type, (void)open;
    dense_system *system = shared;
    double image[SIZE];
    multiply(system, REAL_DOUBLE, system->side.candidate.alpha, image);
    take_true_residual(&system->side, image);
    return PLSSVM_OK;
}

static refinement refined(dense_system *system, double tolerance, bool may_use_double) {
    bool open = true;
    refinement job = {&system->side,
                      1,
                      &open,
                      tolerance,
                      .type = REAL_FLOAT,
                      .may_use_double = may_use_double,
                      .improve = improve,
                      .check = check,
                      .shared = system};
    assert_int_equal(refine(&job), PLSSVM_OK);
    assert_false(open);
    job.open = NULL;
    return job;
}

/* Rounding K to float leaves about 1e-7 C of a residual in each round. */
TEST(refinement_reaches_the_accuracy_of_double_with_a_matrix_in_float) {
    dense_system *system = make_system(test, 100);
    const refinement job = refined(system, 1e-12, true);
    assert_int_equal(job.type, REAL_FLOAT);
    assert_in_range(system->rounds[0], 2, 4);
    assert_int_equal(system->side.refinements, system->rounds[0] - 1);
    assert_near(equations_error(system, &system->side.best), 0, 1e-10);
}

TEST(refinement_goes_on_in_double_where_float_gains_nothing_or_says_what_it_reached) {
    dense_system *system = make_system(test, 1e9);
    refinement job = refined(system, 1e-4, true);
    assert_int_equal(job.type, REAL_DOUBLE);
    assert_int_equal(system->rounds[0], 1);
    assert_near(job.stalled_at, 0, 0);
    assert_near(equations_error(system, &system->side.best), 0, 1e-3);

    system = make_system(test, 1e9);
    job = refined(system, 1e-4, false);
    assert_int_equal(system->rounds[1], 0);
    assert_true(job.stalled_at > 0.01);
}
