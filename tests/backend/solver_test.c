/* The preconditioners alone, and a solver that is used several times. */
#include "backend/training.h"
#include "core/vector.h"
#include "precondition/preconditioner.h"
#include "precondition/sampled_factor.h"
#include "solve/solver.h"

#include <math.h>

typedef struct scene {
    table table;
    plssvm_train_options options;
    plssvm_dataset *dataset;
    int64_t *rows;
    double *costs;
    kernel_matrix kernel;
} scene;

static scene *start_scene(fixture *test, table table, plssvm_kernel kind, double gamma,
                          double cost) {
    scene *scene = NEW(struct scene, 1);
    *scene = (struct scene){table, options_for(&table, kind, gamma, cost), dataset_of(test, &table),
                            NEW(int64_t, table.rows), .costs = NEW(double, table.rows)};
    for (int64_t row = 0; row < table.rows; row++) {
        scene->rows[row] = row;
        scene->costs[row] = cost;
    }
    scene->kernel = (kernel_matrix){device_of(test), .dataset = scene->dataset,
                                    .order = scene->rows, .size = table.rows};
    assert_ok(kernel_matrix_start(&scene->kernel, KERNEL_PARAMS(&scene->options), 1e-14));
    assert_ok(kernel_matrix_pack(&scene->kernel, REAL_DOUBLE));
    return scene;
}

static void end_scene(scene *scene) {
    kernel_matrix_free(&scene->kernel);
    plssvm_dataset_free(scene->dataset);
}

/* (K + D) x by the definitions, at the rows that have a cost. */
static double *times_system(fixture *test, const scene *scene, const double *x) {
    const int64_t size = scene->table.rows;
    const double *kernel = kernel_table(test, &scene->options, &scene->table, &scene->table).values;
    double *image = NEW(double, size);
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; scene->costs[i] > 0 && j < size; j++)
            image[i] += (kernel[i * size + j] + (i == j) / scene->costs[i]) * x[j];
    return image;
}

/* How far the preconditioner is from undoing K + D, for a vector that sums to zero. */
static double error_of_inverse(fixture *test, const scene *scene, const preconditioner *inverse) {
    const int64_t size = scene->table.rows;
    double *x = NEW(double, size);
    for (int64_t i = 0; i < size; i += 2)
        x[i + 1] = -(x[i] = scene->costs[i] * scene->costs[i + 1] > 0 ? noise() : 0);
    double *found = NEW(double, size);
    assert_ok(preconditioner_apply(inverse, times_system(test, scene, x), found));
    double worst = 0;
    for (int64_t i = 0; i < size; i++)
        worst = fmax(worst, fabs(found[i] - x[i]));
    return worst;
}

static void start_inverse(const scene *scene, const uint8_t *partition, double bytes,
                          preconditioner *inverse) {
    const rank_budget budget = {1e12, 1e12, 0, bytes, .vectors = 1};
    *inverse = (preconditioner){&scene->kernel, REAL_DOUBLE,  scene->table.rows,
                                scene->rows,    scene->costs, .partition = partition};
    assert_int_equal(preconditioner_start(inverse, &budget, 1e6, &(double){0}), PLSSVM_OK);
}

/* A polynomial of degree 3 in two features has ten monomials. */
TEST(a_pivoted_cholesky_preconditioner_inverts_a_kernel_of_low_rank_for_any_costs) {
    scene *scene =
        start_scene(test, make_table(test, SMALL, 2, 0, 1), PLSSVM_KERNEL_POLYNOMIAL, 1, 10);
    preconditioner inverse;
    start_inverse(scene, NULL, 1e9, &inverse);
    assert_in_range(preconditioner_rank(&inverse), 10, 12);
    assert_near(error_of_inverse(test, scene, &inverse), 0, 1e-8);
    for (int64_t row = 0; row < SMALL; row++)
        scene->costs[row] = (double)(row % 5);
    assert_ok(preconditioner_update(&inverse));
    assert_near(error_of_inverse(test, scene, &inverse), 0, 1e-8);
    preconditioner_free(&inverse);

    start_inverse(scene, NULL, 0, &inverse);
    assert_int_equal(preconditioner_rank(&inverse), 0);
    assert_true(error_of_inverse(test, scene, &inverse) > 0.1);
    preconditioner_free(&inverse);
    end_scene(scene);
}

TEST(a_partitioned_preconditioner_inverts_parts_that_the_kernel_does_not_couple) {
    enum { ROWS = 2048 };
    const table table = make_table(test, ROWS, 2, 0, 1);
    uint8_t *partition = NEW(uint8_t, ROWS);
    for (int64_t row = 0; row < ROWS; row++) {
        partition[row] = row % 3 == 0;
        table.values[2 * row] = 20 * partition[row];
    }
    scene *scene = start_scene(test, table, PLSSVM_KERNEL_RBF, 0.1, 1);
    preconditioner inverse;
    start_inverse(scene, partition, 1e9, &inverse);
    assert_int_equal(inverse.part_count, 2);
    assert_near(error_of_inverse(test, scene, &inverse), 0, 1e-5);
    preconditioner_free(&inverse);
    end_scene(scene);
}

/* x . y - 1 for the four corners of a square has the eigenvalues 4, 4, -4 and 0, and |K| is
 * x . y + 1. Each corner comes many times. */
TEST(a_sampled_factor_has_the_magnitudes_of_the_eigenvalues) {
    const table table = make_table(test, 32, 2, 0, 1);
    for (int64_t i = 0; i < 2 * table.rows; i++)
        table.values[i] = (i / 2 >> (3 + i % 2)) & 1 ? 1 : -1;
    scene *scene = start_scene(test, table, PLSSVM_KERNEL_POLYNOMIAL, 1, 1);
    kernel_matrix_free(&scene->kernel);
    scene->kernel = (kernel_matrix){device_of(test), .dataset = scene->dataset,
                                    .order = scene->rows, .size = table.rows};
    assert_ok(kernel_matrix_start(&scene->kernel,
                                  (kernel_params){PLSSVM_KERNEL_POLYNOMIAL, 1, 1, -1}, 0));
    assert_ok(kernel_matrix_pack(&scene->kernel, REAL_DOUBLE));
    factor factor = {&scene->kernel, REAL_DOUBLE,  table.rows,
                     scene->rows,    scene->costs, .residual_diagonal = NEW(double, table.rows)};
    factor_start(&factor);
    assert_ok(factor_sample(&factor, 8));
    assert_int_equal(factor.columns.columns, 3);
    double entries[3][32];
    assert_ok(distributed_matrix_gather(&factor.columns, scene->rows, table.rows, &entries[0][0]));
    for (int64_t i = 0; i < table.rows; i++)
        for (int64_t j = 0; j < table.rows; j++) {
            const double *x = table.values + 2 * i;
            const double *y = table.values + 2 * j;
            assert_near(entries[0][i] * entries[0][j] + entries[1][i] * entries[1][j] +
                            entries[2][i] * entries[2][j],
                        x[0] * y[0] + x[1] * y[1] + 1, 1e-10);
        }
    factor_free(&factor);
    end_scene(scene);
}

/* Checks the equations at the active rows, and the scores at all. */
static void assert_solves(fixture *test, const scene *scene, solver *solver) {
    const int64_t size = scene->table.rows;
    assert_ok(solver_solve(solver, &(target_matrix){scene->table.labels, .rows = size}, 1e-8, 0));
    double *alpha = NEW(double, size);
    double *scores = NEW(double, size);
    double *image = NEW(double, size);
    const double bias = solver_solution(solver, 0, alpha);
    solver_scores(solver, 0, scores);
    assert_ok(solver_multiply(solver, alpha, image));
    const double *kernel = kernel_table(test, &scene->options, &scene->table, &scene->table).values;
    for (int64_t row = 0; row < size; row++) {
        const double score = dot(size, kernel + row * size, alpha) + bias;
        assert_near(scores[row], score, 1e-9);
        assert_near(image[row] + bias, score, 1e-9);
        if (scene->costs[row] > 0)
            assert_near(score + alpha[row] / scene->costs[row], scene->table.labels[row], 1e-6);
        else
            assert_near(alpha[row], 0, 0);
    }
    assert_near(sum(size, alpha), 0, 1e-9);
}

TEST(a_solver_keeps_its_product_and_factor_for_new_costs_targets_and_active_rows) {
    for (int iterates = 0; iterates < 2; iterates++) {
        scene *scene = start_scene(test, make_table(test, iterates ? 150 : SMALL, 6, 0, 1),
                                   PLSSVM_KERNEL_RBF, 0.5, 10);
        const span all = {0, scene->table.rows};
        const system_list list = {&all, 1, 1};
        linear_system system = {0};
        next_system(&list, &system);
        const solver_settings settings = {.precision = PLSSVM_PRECISION_DOUBLE,
                                          .memory = 1 << 24,
                                          .largest_direct = SMALL,
                                          .systems_at_once = 1,
                                          .for_newton = true};
        solver_statistics statistics = {0};
        solver *solver;
        assert_ok(
            solver_create(&scene->kernel, &list, &system, 1, &settings, &statistics, &solver));
        solver_set_costs(solver, scene->costs);
        assert_solves(test, scene, solver);
        assert_string_equal(statistics.report.strategy,
                            iterates ? "conjugate gradients" : "cholesky");
        const double planned = statistics.tile_entries;
        for (int64_t row = 0; row < all.count; row++)
            scene->costs[row] = (double)(row % 4) * 5;
        scene->table.labels[3] += 1;
        scene->table.labels[0] = 1e200; /* of an inactive row */
        solver_set_costs(solver, scene->costs);
        assert_solves(test, scene, solver);
        assert_near(statistics.tile_entries, planned, 0);
        solver_free(solver);
        end_scene(scene);
    }
}
