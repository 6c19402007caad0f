#include "solve/newton.h"

#include "core/sort.h"
#include "core/vector.h"
#include "solve/indefinite.h"
#include "solve/solver.h"

/* A step's equations are solved to this share of the iterate's error, which is the forcing term of
 * an inexact Newton method; but to no less than this share of the tolerance. */
static const double FORCING = 0.2;
static const double LEAST_GOAL = 0.7;

/* Each step that keeps the active rows solves more closely. If so many in a row have not reached
 * the tolerance, rounding is in the way. */
enum { MOST_REPEATS = 12 };

typedef struct newton {
    const loss_rows *rows;
    const solver_settings *settings;
    solver_statistics *statistics;
    solver *solver;
    scored_model *solution; /* of the last step's equations */
    scored_model iterate;   /* whose objective falls with each step; its bias is not kept */
    double *costs;          /* 0 for the inactive rows */
    double *change;
    double *image;
    double *residual;
    pool pool;
} newton;

/* Without an active row the loss is linear in the bias, and Newton's method cannot place that. */
static void shift_if_none_is_active(const newton *job) {
    const loss_rows *rows = job->rows;
    double *scores = job->iterate.scores;
    for (int64_t i = 0; i < rows->size; i++)
        if (loss_depth(rows->loss, rows->targets[i], scores[i]) > 0)
            return;
    const double shift = rows->loss.kind == PLSSVM_LOSS_HUBER ? best_shift(rows, scores) : 0;
    for (int64_t i = 0; i < rows->size; i++)
        scores[i] += shift;
}

/* The solver needs an active row. If none is even then, the nearest is taken for one: a step still
 * goes downhill if it overestimates the curvature. Returns whether the choice has changed. */
static bool choose_active_rows(const newton *job) {
    const loss_rows *rows = job->rows;
    int64_t nearest = 0;
    double deepest = -INFINITY;
    double *costs = job->change;
    shift_if_none_is_active(job);
    for (int64_t i = 0; i < rows->size; i++) {
        const double depth = loss_depth(rows->loss, rows->targets[i], job->iterate.scores[i]);
        costs[i] = depth > 0 ? rows->costs[i] : 0;
        nearest = depth > deepest ? i : nearest;
        deepest = depth > deepest ? depth : deepest;
    }
    costs[nearest] = rows->costs[nearest];
    bool changed = false;
    for (int64_t i = 0; i < rows->size; i++)
        changed |= costs[i] != job->costs[i];
    copy_vector(rows->size, costs, job->costs);
    if (changed)
        solver_set_costs(job->solver, job->costs);
    return changed;
}

static plssvm_status refuse_indefinite(monitor *monitor, loss_function loss) {
    return FAIL(monitor, PLSSVM_ERROR_DATA,
                "the %s loss needs a definite kernel, and this one has negative eigenvalues that "
                "matter at this cost; if its values were rounded, give more digits or lower %s",
                plssvm_loss_name(loss.kind), cost_name(monitor));
}

static double psi_of_iterate(const newton *job, int64_t i) {
    return loss_psi(job->rows->loss, job->rows->targets[i], job->iterate.scores[i]);
}

/* Gives the inactive rows their coefficients. The active ones share what keeps the sum at zero. */
static plssvm_status fix_inactive_rows(const newton *job) {
    const int64_t size = job->rows->size;
    double *alpha = job->solution->alpha;
    bool changed = false;
    for (int64_t i = 0; i < size; i++) {
        const double fixed =
            job->costs[i] > 0 ? alpha[i] : job->rows->costs[i] * psi_of_iterate(job, i);
        job->change[i] = fixed - alpha[i];
        changed |= fixed != alpha[i];
        alpha[i] = fixed;
    }
    if (!changed)
        return PLSSVM_OK;
    const double share = -sum(size, alpha) / sum(size, job->costs);
    add_scaled(size, share, job->costs, alpha);
    add_scaled(size, share, job->costs, job->change);
    TRY(solver_multiply(job->solver, job->change, job->image));
    add_scaled(size, 1, job->image, job->solution->scores);
    return PLSSVM_OK;
}

/* Around the iterate, an active row's psi is psi(iterate) - (score - the iterate's score). Solves
 * for the alpha that is cost times that, to an error of `goal`. */
static plssvm_status solve_active_rows(const newton *job, double goal) {
    const int64_t size = job->rows->size;
    scored_model *solution = job->solution;
    for (int64_t i = 0; i < size; i++)
        job->residual[i] = job->costs[i] == 0 ? 0
                                              : psi_of_iterate(job, i) +
                                                    (job->iterate.scores[i] - solution->scores[i]) -
                                                    solution->alpha[i] / job->costs[i];
    const double mean = dot(size, job->costs, job->residual) / sum(size, job->costs);
    solution->bias += mean;
    for (int64_t i = 0; i < size; i++) {
        solution->scores[i] += mean;
        job->residual[i] -= job->costs[i] > 0 ? mean : 0;
    }
    const double error = loss_relative_norm(job->rows, job->residual);
    if (!(error > goal && isfinite(error)))
        return PLSSVM_OK;
    plssvm_train_report *report = &job->statistics->report;
    const plssvm_train_report before = *report;
    report->iterations = 0;
    TRY(solver_solve(job->solver, &(target_matrix){job->residual, .rows = size}, goal / error,
                     larger(job->settings->max_iterations - before.iterations, 0)));
    report->iterations += before.iterations;
    report->refinements = before.refinements;
    if (job->statistics->indefinite)
        return refuse_indefinite(job->pool.monitor, job->rows->loss);
    solution->bias += solver_solution(job->solver, 0, job->change);
    solver_scores(job->solver, 0, job->image);
    add_scaled(size, 1, job->change, solution->alpha);
    add_scaled(size, 1, job->image, solution->scores);
    return PLSSVM_OK;
}

static plssvm_status take_step(const newton *job, double goal) {
    job->statistics->report.newton_steps++;
    TRY(fix_inactive_rows(job));
    TRY(solve_active_rows(job, goal));
    return monitor_check(job->pool.monitor);
}

static bool is_at_limit(const newton *job) {
    const int64_t limit = job->settings->max_iterations;
    return limit > 0 && job->statistics->report.iterations >= limit;
}

static void move_iterate(const newton *job) {
    const scored_model *to = job->solution;
    const scored_model *iterate = &job->iterate;
    const double share = line_search(job->rows, iterate, to);
    for (int64_t i = 0; i < job->rows->size; i++) {
        iterate->alpha[i] += share * (to->alpha[i] - iterate->alpha[i]);
        iterate->scores[i] += share * (to->scores[i] - iterate->scores[i]);
    }
}

/* While a model misses most rows by far more than Huber's threshold, few are active, and steps are
 * short. So the first steps take a wider threshold, which follows the median miss down. */
static plssvm_status narrow_the_threshold(newton job) {
    /* With these, diamonds takes a tenth of the iterations that it takes without this. */
    const double MEDIANS =
        4; /* 2.7 standard deviations of normal misses, so nearly all are active */
    const double FIRST_FORCING = 0.05;
    loss_rows wider = *job.rows;
    const double threshold = wider.loss.width;
    job.rows = &wider;
    for (wider.loss.width = INFINITY; !is_at_limit(&job);) {
        for (int64_t i = 0; i < wider.size; i++)
            job.residual[i] = fabs(wider.targets[i] - job.iterate.scores[i]);
        double median;
        TRY(find_median(job.pool.monitor, wider.size, job.residual, &median));
        if (!(median > threshold && MEDIANS * median < wider.loss.width / 2))
            break;
        wider.loss.width = MEDIANS * median;
        choose_active_rows(&job);
        TRY(take_step(&job, FIRST_FORCING * optimality_error(&wider, &job.iterate)));
        move_iterate(&job);
    }
    return PLSSVM_OK;
}

static plssvm_status take_steps(const newton *job, newton_stop *stop) {
    const double tolerance = job->settings->tolerance;
    double accuracy = tolerance; /* less, once wrong signs have hidden under that */
    double goal = INFINITY;
    int repeats = 0;
    for (int step = 0; step < MOST_NEWTON_STEPS && repeats < MOST_REPEATS && !is_at_limit(job);
         step++) {
        repeats = choose_active_rows(job) ? 0 : repeats + 1;
        const double error = optimality_error(job->rows, &job->iterate);
        monitor_show(job->pool.monitor, job->statistics->report.iterations, error);
        goal = fmin(fmax(FORCING * error, LEAST_GOAL * accuracy),
                    repeats > 0 ? FORCING * goal : INFINITY);
        TRY(take_step(job, goal));
        /* The iterate is a mixture of solutions, and has coefficients where this one has none. */
        if (optimality_error(job->rows, job->solution) <= tolerance) {
            double needed;
            *stop = NEWTON_CONVERGED;
            if (signs_are_right(job->rows, job->solution, tolerance, &needed))
                return PLSSVM_OK;
            accuracy = fmin(accuracy, needed / 3);
        }
        move_iterate(job);
    }
    *stop = is_at_limit(job)          ? NEWTON_AT_LIMIT
            : repeats == MOST_REPEATS ? NEWTON_STALLED
                                      : NEWTON_OUT_OF_STEPS;
    return PLSSVM_OK;
}

plssvm_status newton_solve(kernel_matrix *kernel, const loss_rows *rows,
                           const solver_settings *settings, solver_statistics *statistics,
                           scored_model *model, newton_stop *stop) {
    const int64_t size = rows->size;
    newton job = {rows, settings, statistics, .solution = model,
                  .pool = {.monitor = kernel->monitor}};
    double **vectors[] = {&job.iterate.alpha, &job.iterate.scores, &job.costs,
                          &job.change,        &job.image,          &job.residual};
    for (int64_t i = 0; i < LENGTH(vectors); i++)
        *vectors[i] = TAKE(&job.pool, double, size);
    const system_list list = {&(span){0, size}, 1, 1};
    linear_system system = {0};
    next_system(&list, &system);
    solver_settings for_steps = *settings;
    for_steps.for_newton = true;
    for_steps.acceptable = INFINITY;
    plssvm_status status;
    TRY_OR_CLEAN(job.pool.status);
    if (!kernel_is_definite(&kernel->space)) {
        bool definite;
        TRY_OR_CLEAN(kernel_matrix_pack(kernel, REAL_DOUBLE));
        TRY_OR_CLEAN(seems_definite(kernel, settings, &system, rows->costs, &definite));
        TRY_OR_CLEAN(definite ? PLSSVM_OK : refuse_indefinite(kernel->monitor, rows->loss));
    }
    TRY_OR_CLEAN(solver_create(kernel, &list, &system, 1, &for_steps, statistics, &job.solver));
    copy_vector(size, model->alpha, job.iterate.alpha);
    copy_vector(size, model->scores, job.iterate.scores);
    if (rows->loss.kind == PLSSVM_LOSS_HUBER && dot(size, model->alpha, model->alpha) == 0)
        TRY_OR_CLEAN(narrow_the_threshold(job));
    status = take_steps(&job, stop);
cleanup:
    solver_free(job.solver);
    pool_free(&job.pool);
    return status;
}
