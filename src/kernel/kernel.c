#include "kernel/kernel.h"

#include "kernel/feature_space.h"

#include <float.h>

/* Gamma may be zero while the distance is infinite. */
static double scaled(const feature_space *space, double distance) {
    return space->gamma > 0 ? fmin(space->gamma * distance, FARTHEST) : 0;
}

static double decay_value(const feature_space *space, double distance) {
    return exp(-scaled(space, distance));
}

static double exponential_value(const feature_space *space, double squares) {
    return exp(-sqrt(scaled(space, squares)));
}

static double matern32_value(const feature_space *space, double squares) {
    const double z = sqrt(3 * scaled(space, squares));
    return (1 + z) * exp(-z);
}

static double matern52_value(const feature_space *space, double squares) {
    const double z = sqrt(5 * scaled(space, squares));
    return (1 + z + z * z / 3) * exp(-z);
}

static double power_value(const feature_space *space, double product) {
    return pow(space->gamma * product + space->coef0, space->degree);
}

static double tanh_value(const feature_space *space, double product) {
    return tanh(space->gamma * product + space->coef0);
}

/* A radial entry is large only where both rows have about the same norm, so the row's decides. */
static kernel_bounds radial_bounds(const feature_space *space, double norm, double of_sum) {
    (void)space;
    return (kernel_bounds){1, 2 + of_sum * norm, 1};
}

/* As a function of r^2, a Matern kernel of order 3/2 or more has a slope of at most 3/2. */
static kernel_bounds matern_bounds(const feature_space *space, double norm, double of_sum) {
    (void)space;
    return (kernel_bounds){1, 4 + 1.5 * of_sum * norm, 1};
}

/* An error in r^2 is divided by 2 r, and a dot product is used only if r^2 > 2 NEAR_SHARE norm. */
static kernel_bounds cusp_bounds(const feature_space *space, double norm, double of_sum) {
    (void)space;
    return (kernel_bounds){1, 4 + of_sum * sqrt(norm / (8 * NEAR_SHARE)), 1};
}

static kernel_bounds power_bounds(const feature_space *space, double norm, double of_sum) {
    const double diagonal = pow(norm + fabs(space->coef0), space->degree);
    return (kernel_bounds){diagonal, (1 + of_sum * space->degree / 2) * sqrt(diagonal),
                           sqrt(diagonal)};
}

static kernel_bounds tanh_bounds(const feature_space *space, double norm, double of_sum) {
    const double length = sqrt(1 + norm + fabs(space->coef0));
    return (kernel_bounds){1, (2 + of_sum) * length, length};
}

enum { OF_DISTANCE = HAS_GAMMA | DEFINITE | RADIAL };

/* clang-format off */
static const kernel_descriptor KERNELS[] = {
    [PLSSVM_KERNEL_LINEAR] = {"linear", DEFINITE,
        KERNEL_POWER, METRIC_SQUARES, 0, power_value, power_bounds},
    [PLSSVM_KERNEL_POLYNOMIAL] = {"polynomial", HAS_GAMMA | HAS_COEF0 | HAS_DEGREE | DEFINITE,
        KERNEL_POWER, METRIC_SQUARES, 0, power_value, power_bounds},
    [PLSSVM_KERNEL_RBF] = {"rbf", OF_DISTANCE | SEPARABLE,
        KERNEL_EXP2_DOT, METRIC_SQUARES, PROFILE_EXP2, decay_value, radial_bounds},
    [PLSSVM_KERNEL_SIGMOID] = {"sigmoid", HAS_GAMMA | HAS_COEF0,
        KERNEL_TANH, METRIC_SQUARES, 0, tanh_value, tanh_bounds},
    [PLSSVM_KERNEL_PRECOMPUTED] = {"precomputed", 0,
        KERNEL_TABLE, METRIC_SQUARES, 0, power_value, power_bounds},
    [PLSSVM_KERNEL_LAPLACIAN] = {"laplacian", OF_DISTANCE,
        KERNEL_EXP2_DOT, METRIC_ABSOLUTE, PROFILE_EXP2, decay_value, radial_bounds},
    [PLSSVM_KERNEL_CHI_SQUARED] = {"chi_squared", OF_DISTANCE | NONNEGATIVE,
        KERNEL_EXP2_DOT, METRIC_CHI, PROFILE_EXP2, decay_value, radial_bounds},
    [PLSSVM_KERNEL_EXPONENTIAL] = {"exponential", OF_DISTANCE | CUSP,
        KERNEL_EXP2_DOT, METRIC_SQUARES, PROFILE_EXPONENTIAL, exponential_value, cusp_bounds},
    [PLSSVM_KERNEL_MATERN32] = {"matern32", OF_DISTANCE,
        KERNEL_EXP2_DOT, METRIC_SQUARES, PROFILE_MATERN32, matern32_value, matern_bounds},
    [PLSSVM_KERNEL_MATERN52] = {"matern52", OF_DISTANCE,
        KERNEL_EXP2_DOT, METRIC_SQUARES, PROFILE_MATERN52, matern52_value, matern_bounds},
};
/* clang-format on */

const kernel_descriptor *kernel_describe(plssvm_kernel kernel) {
    return &KERNELS[kernel];
}

const char *plssvm_kernel_name(plssvm_kernel kernel) {
    return (unsigned)kernel < LENGTH(KERNELS) ? KERNELS[kernel].name : NULL;
}

bool kernel_is_definite(const feature_space *space) {
    return (KERNELS[space->kernel].traits & DEFINITE) && (space->coef0 >= 0 || space->degree == 0);
}

/* The error of a dot product grows with the square root of its length. */
static kernel_bounds bounds_at(const feature_space *space, double norm) {
    return KERNELS[space->kernel].bounds(space, norm, 2 + sqrt(space->row_length) / 2);
}

double kernel_diagonal(const feature_space *space, double norm) {
    return bounds_at(space, norm).diagonal;
}

double row_rounding(const feature_space *space, double norm) {
    return bounds_at(space, norm).row_rounding;
}

double column_rounding(const feature_space *space, double norm) {
    return bounds_at(space, norm).column_rounding;
}

plssvm_status refuse_overflow(monitor *monitor, const feature_space *space, double largest_norm) {
    /* Packing squares the entries of a precomputed kernel. */
    const double limit = kernel_is_precomputed(space->kernel) ? 1e140 : DBL_MAX;
    if (space->radial || (largest_norm <= limit && isfinite(kernel_diagonal(space, largest_norm))))
        return PLSSVM_OK;
    return FAIL(monitor, PLSSVM_ERROR_NUMERICAL, "a kernel value overflows; scale the features%s",
                kernel_has_degree(space->kernel) ? ", or lower gamma or the degree" : "");
}

bool fits_float(const feature_space *space, double largest_norm) {
    const double limit = 1e30;
    return largest_norm < limit && kernel_diagonal(space, largest_norm) < limit &&
           fabs(space->coef0) < limit && space->features <= MAX_INDEX / 2;
}

plssvm_status refuse_float(monitor *monitor) {
    return FAIL(monitor, PLSSVM_ERROR_NUMERICAL,
                "the kernel overflows a float; scale the features, or use %s",
                worded(monitor, "the precision auto", "precision='auto'"));
}
