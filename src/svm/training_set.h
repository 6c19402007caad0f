/* A training's input, ready for the solvers: the rows sorted by class, their costs and targets,
 * their kernel matrix on a device, and the systems to solve. */
#ifndef PLSSVM_SVM_TRAINING_SET_H
#define PLSSVM_SVM_TRAINING_SET_H

#include "core/sampling.h"
#include "data/classes.h"
#include "solve/schedule.h"
#include "svm/options.h"

/* It must not move. With only one class, it has just the classes and the matrix's device. */
typedef struct training_set {
    const train_params *params;
    row_classes classes;
    double *costs; /* C times each row's weight, by row of K */

    target_matrix targets;
    target_matrix
        scaled_targets;   /* a regression's as from centre_targets(); for classes the same */
    double *target_means; /* by column of the targets; for classes 0 */
    double *target_units; /* likewise; for classes 1 */

    span all_rows;
    system_list systems;
    int64_t scores; /* of the model, one for each right side */
    int64_t width;  /* of its coefficients: one for each other class, or else for each score */

    kernel_matrix kernel;
    solver_settings settings;
    pool pool;
} training_set;

/* `group` is the devices that may share the work, or NULL. Free the set after a failure too. */
plssvm_status training_set_create(const train_params *params, device_group *group,
                                  training_set *set);
void training_set_free(training_set *set);

/* Finds the rows' coefficients for each score, with the options' loss. */
plssvm_status training_set_solve(training_set *set, solver_statistics *statistics,
                                 solution_sink take, void *shared);

static inline strata classes_as_strata(const training_set *set) {
    return (strata){set->classes.ranges, set->classes.range_count, set->costs};
}

/* A bound on what rounding K to double adds to any system's relative residual. */
static inline double rounding_in_double(const training_set *set) {
    const row_subset all = {1, .ranges = {set->all_rows}, .size = set->all_rows.count};
    return DOUBLE_ROUNDOFF * system_rounding(&set->kernel, &all, set->costs);
}

/* Whether the options ask for fewer landmarks than there are rows, of a kernel that keeps rows. */
static inline bool asks_for_landmarks(const plssvm_train_options *options, int64_t rows) {
    return options->landmarks > 0 && options->landmarks < rows &&
           !kernel_is_linear(options->kernel);
}

#endif
