#include "svm/landmarks.h"

#include "core/symmetric.h"
#include "core/vector.h"
#include "kernel/verify_kernel.h"
#include "solve/indefinite.h"
#include "solve/ridge.h"
#include "svm/landmark_choice.h"

#include <inttypes.h>

/* Of kernel values at a time. Each piece ends with a square of sums on its way to the host, which a
 * GPU needs more rows to repay. */
enum { HOST_PIECE_BYTES = 64 << 20, GPU_PIECE_BYTES = 1 << 30, FEWEST_PIECE_ROWS = 256 };

/* The squares as large as K_LL that a fit takes: two of sums, and those of the penalty. */
enum { FLIPPED_FIT_SQUARES = 3 + EIGEN_SQUARES };

/* Float's entries are of no use where an exponent is this far off. */
static const double HOPELESS_EXPONENT = 1e-3;

typedef struct landmark_fit {
    training_set *set;
    solver_statistics *statistics;
    expansion *result;
    real_type type;
    landmark_list landmarks;
    packing packing;       /* in double, and only on the first device */
    device_rows in_double; /* the landmarks, for the penalty, if K's rows are in float */

    /* Of one system. */
    int64_t *positions; /* of its landmarks in the list */
    int64_t *rows;      /* of K, likewise */
    int64_t *piece_rows;
    int64_t piece_size;
    distributed_matrix values;
    moments of_system;
    moments of_piece; /* and then its scatter is the space for the factor */
    double *penalty;
    double *weights;
    double done; /* rows, over all the systems */
    pool pool;
} landmark_fit;

int64_t landmarks_for_flipping(const training_set *set) {
    /* For each system. More gained nothing for the sigmoid on a9a or abalone, but a precomputed
     * kernel need not be as smooth. With memory for fewer than the fewest, the job is refused. */
    enum { USUAL = 1024, PRECOMPUTED = 2048, FEWEST = 64 };
    const int64_t of_system =
        smaller(kernel_is_formed(set->kernel.space.kernel) ? USUAL : PRECOMPUTED,
                larger(side_that_fits(&set->settings, 2 * FLIPPED_FIT_SQUARES), FEWEST));
    if (set->systems.class_count <= 2)
        return smaller(of_system, set->classes.rows);
    int64_t count = 0;
    for (int64_t c = 0; c < set->classes.count; c++)
        count += smaller(set->classes.ranges[c].count, of_system / 2);
    return count;
}

static plssvm_status reserve(const landmark_fit *job, double bytes) {
    count_memory(job->statistics, (int64_t)fmin(bytes, 0x1p62));
    return require_working_memory(job->pool.monitor, &job->set->settings,
                                  (int64_t)fmin(bytes, 0x1p62));
}

static double bytes_for_choosing(const training_set *set, int64_t landmarks, real_type type) {
    const double count = (double)landmarks;
    return SAMPLE_PER_LANDMARK * count * count * 1.5 * (double)type +
           sizeof(double) * count * (2 * count + (double)set->classes.range_count);
}

static plssvm_status choose_in(landmark_fit *job, int64_t count, real_type type) {
    training_set *set = job->set;
    job->type = type;
    job->statistics->report.precision =
        type == REAL_FLOAT ? PLSSVM_PRECISION_FLOAT : PLSSVM_PRECISION_DOUBLE;
    /* A kernel that need not be definite has no Cholesky factor to choose by. */
    const bool at_random = !kernel_is_definite(&set->kernel.space);
    TRY(reserve(job, at_random ? 0 : bytes_for_choosing(set, count, type)));
    TRY(kernel_matrix_pack(&set->kernel, type));
    return at_random ? add_random_landmarks(set, count, &job->landmarks)
                     : choose_landmarks(set, type, count, &job->landmarks);
}

/* Where float tells too few rows apart, double may tell more. */
static plssvm_status choose(landmark_fit *job, int64_t count) {
    const training_set *set = job->set;
    const kernel_matrix *kernel = &set->kernel;
    const plssvm_precision precision =
        kernel_is_definite(&kernel->space) ? set->settings.precision : PLSSVM_PRECISION_DOUBLE;
    if (set->systems.class_count > 2 && count < set->classes.count)
        return FAIL(kernel->monitor, PLSSVM_ERROR_ARGUMENT,
                    "%" PRId64 " landmarks cannot serve the pairs of %" PRId64 " classes, which "
                    "need at least one each; ask for more%s",
                    count, set->classes.count,
                    worded(kernel->monitor, ", or train one-vs-all (--one-vs-all)", ""));
    job->landmarks.rows = TAKE(&job->pool, int64_t, count);
    TRY(job->pool.status);
    monitor_phase(kernel->monitor, PLSSVM_PHASE_PRECONDITIONING);
    if (precision == PLSSVM_PRECISION_FLOAT)
        return fits_float(&kernel->space, kernel->largest_norm) ? choose_in(job, count, REAL_FLOAT)
                                                                : refuse_float(kernel->monitor);
    if (precision == PLSSVM_PRECISION_AUTO && float_serves(kernel, HOPELESS_EXPONENT)) {
        TRY(choose_in(job, count, REAL_FLOAT));
        if (!job->landmarks.exhausted ||
            bytes_for_choosing(set, count, REAL_DOUBLE) > (double)set->settings.memory)
            return PLSSVM_OK;
    }
    return choose_in(job, count, REAL_DOUBLE);
}

static plssvm_status gather_landmarks(landmark_fit *job) {
    const training_set *set = job->set;
    const landmark_list *list = &job->landmarks;
    expansion *result = job->result;
    TRY(expansion_create(set, list->count, result));
    ranges_by_class(set, list->rows, list->count, result->ranges);
    TRY(expansion_set_support(set, list->rows, list->count, result));
    TRY(kernel_matrix_select(&set->kernel, list->rows, list->count, &result->vectors));
    if (job->type == REAL_DOUBLE)
        return PLSSVM_OK;
    job->packing = set->kernel.in_double.packing;
    job->packing.group = NULL;
    return pack_rows(&job->packing, &result->vectors, NULL, list->count, &job->in_double);
}

static plssvm_status take_workspace(landmark_fit *job) {
    const training_set *set = job->set;
    device *device = set->kernel.device;
    int64_t most = 1;
    for (linear_system system = {0}; next_system(&set->systems, &system);)
        most = larger(most, vectors_of_system(set, job->result, &system).size);
    if (!kernel_is_definite(&set->kernel.space))
        TRY(reserve(job, FLIPPED_FIT_SQUARES * sizeof(double) * (double)most * (double)most));
    const int64_t bytes =
        smaller(device->host_memory ? HOST_PIECE_BYTES : GPU_PIECE_BYTES, set->settings.memory / 4);
    job->values = (distributed_matrix){group_for_rows(set->kernel.group, device, set->classes.rows),
                                       device, job->type, .transposed = true};
    job->piece_size = smaller(larger(bytes / (most * job->type), FEWEST_PIECE_ROWS) *
                                  group_size(job->values.group),
                              set->classes.rows);
    job->piece_rows = TAKE(&job->pool, int64_t, job->piece_size);
    job->positions = TAKE(&job->pool, int64_t, most);
    job->rows = TAKE(&job->pool, int64_t, most);
    job->of_system = moments_take(&job->pool, most, set->systems.columns);
    job->of_piece = moments_take(&job->pool, most, set->systems.columns);
    job->penalty = TAKE(&job->pool, double, most *most);
    job->weights = TAKE(&job->pool, double, 2 * most);
    return job->pool.status;
}

static plssvm_status add_rows(landmark_fit *job, const linear_system *system, span rows) {
    const training_set *set = job->set;
    const kernel_part part = kernel_matrix_part(&set->kernel, job->type, job->piece_rows, job->rows,
                                                job->of_system.size);
    const double all = (double)set->classes.rows * (double)larger(set->systems.class_count - 1, 1);
    for (int64_t index = 0; index < divide_up(rows.count, job->piece_size); index++) {
        const span piece = piece_of(rows.count, job->piece_size, index);
        const int64_t first = rows.first + piece.first;
        for (int64_t i = 0; i < piece.count; i++)
            job->piece_rows[i] = first + i;
        TRY(distributed_matrix_form(&job->values, piece.count, &part));
        const ridge_rows given = {job->piece_rows, set->costs + first, &set->scaled_targets,
                                  system->columns.first};
        TRY(moments_of_matrix(&set->kernel, given, &job->values, job->rows, REAL_DOUBLE,
                              &job->of_piece));
        moments_merge(&job->of_system, &job->of_piece);
        job->done += (double)piece.count;
        TRY(monitor_poll(job->pool.monitor, job->done / all));
    }
    return PLSSVM_OK;
}

static plssvm_status form_penalty(const landmark_fit *job, int64_t size) {
    const kernel_matrix *kernel = &job->set->kernel;
    TRY(job->type == REAL_DOUBLE ? kernel_matrix_square(kernel, size, job->rows, job->penalty)
                                 : packing_kernel_square(&job->packing, &job->in_double, size,
                                                         job->positions, job->penalty));
    TRY(verify_kernel_square(kernel, size, job->rows, job->penalty));
    return kernel_is_definite(&kernel->space)
               ? PLSSVM_OK
               : symmetric_magnitude(kernel->monitor, kernel->device->threads, size, job->penalty);
}

static plssvm_status solve_system(landmark_fit *job, const linear_system *system) {
    const training_set *set = job->set;
    const row_subset vectors = vectors_of_system(set, job->result, system);
    for (int64_t i = 0; i < vectors.size; i++) {
        job->positions[i] = subset_row(&vectors, i);
        job->rows[i] = job->landmarks.rows[job->positions[i]];
    }
    moments *sums = &job->of_system;
    moments_clear(sums, vectors.size);
    for (int i = 0; i < system->rows.count; i++)
        TRY(add_rows(job, system, system->rows.ranges[i]));
    TRY(form_penalty(job, vectors.size));
    TRY(factorize_landmark_equations(set, sums, job->penalty, 2 * DOUBLE_ROUNDOFF,
                                     job->of_piece.scatter));
    plssvm_train_report *report = &job->statistics->report;
    for (int64_t column = 0; column < system->columns.count; column++) {
        ridge_solve(sums, job->of_piece.scatter, column, job->weights);
        report->residual = fmax(report->residual, ridge_residual(sums, column, job->weights,
                                                                 job->weights + vectors.size));
        const double bias = set->target_means[column] +
                            set->target_units[column] * ridge_bias(sums, column, job->weights);
        scale_vector(vectors.size, set->target_units[column], job->weights);
        note_iterations(job->statistics, system->number + column, 1);
        TRY(expansion_store(set, job->result, system, column, job->weights, bias));
    }
    return PLSSVM_OK;
}

plssvm_status fit_landmarks(training_set *set, int64_t count, solver_statistics *statistics,
                            expansion *result) {
    landmark_fit job = {set, statistics, result, .pool = {.monitor = set->pool.monitor}};
    plssvm_status status;
    TRY_OR_CLEAN(choose(&job, count));
    monitor_phase(job.pool.monitor, PLSSVM_PHASE_SOLVING);
    TRY_OR_CLEAN(gather_landmarks(&job));
    TRY_OR_CLEAN(take_workspace(&job));
    for (linear_system system = {0}; next_system(&set->systems, &system);)
        TRY_OR_CLEAN(solve_system(&job, &system));
    statistics->report.landmarks = job.landmarks.count;
    statistics->report.strategy = "landmarks";
    statistics->report.verified = "landmark sums";
cleanup:
    distributed_matrix_free(&job.values);
    packing_free_rows(&job.packing, &job.in_double);
    pool_free(&job.pool);
    return status;
}
