/* Every kind of file reads back to the bits that were written, whatever finite doubles it holds. */
#include "data/model.h"
#include "data/ranges.h"
#include "networks.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#define FIXTURES SOURCE_FOLDER "/tests/fixtures/0.1/"

enum { ROUNDS = 20 };

#define assert_same(found, expected, count)                                                        \
    assert_memory_equal(found, expected, (size_t)(count) * sizeof *(expected))

/* Not zero: an extreme, a subnormal, a short decimal or its neighbour, or any bits at all. */
static double any_double(void) {
    static const double extremes[] = {DBL_MAX, DBL_MIN, DBL_TRUE_MIN, DBL_MIN - DBL_TRUE_MIN,
                                      0x1p53,  0x1p63,  1e22,         1e23};
    const double sign = noise();
    const double share = fabs(noise());
    const double decimal = (1 + floor(1e6 * share)) / 1000;
    switch ((int)(6 * fabs(noise()))) {
    case 0:
        return copysign(extremes[(int)(share * LENGTH(extremes))], sign);
    case 1:
        return copysign(fmax(share * DBL_MIN, DBL_TRUE_MIN), sign);
    case 2:
        return copysign(decimal, sign);
    case 3:
        return nextafter(decimal, sign * DBL_MAX);
    default:
        return copysign(ldexp(1 + share, (int)(1023 * noise())), sign);
    }
}

static void fill(double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i] = any_double();
}

/* Where a zero is written, its sign is too. */
static void fill_with_zeros(double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i] = noise() < -0.8 ? copysign(0, noise()) : any_double();
}

TEST(data_of_any_doubles_reads_back_to_the_same_bits) {
    enum { ROWS = 300, LONGEST = 12, GAP = INT32_MAX / LONGEST };
    int64_t *starts[] = {NEW(int64_t, ROWS + 1), NEW(int64_t, ROWS + 1)};
    int32_t *indices[] = {NEW(int32_t, ROWS * (int64_t)LONGEST),
                          NEW(int32_t, ROWS * (int64_t)LONGEST)};
    double *values[] = {NEW(double, ROWS *(int64_t)LONGEST), NEW(double, ROWS *(int64_t)LONGEST)};
    double *labels = NEW(double, ROWS);
    seed_noise(1);
    int64_t count = 0;
    for (int64_t row = 0; row < ROWS; starts[0][++row] = count)
        for (int32_t i = 0, length = (int32_t)(LONGEST * fabs(noise())); i < length; i++)
            indices[0][count++] = row % 2 ? i : i * GAP + (int32_t)(GAP * fabs(noise()));
    fill(values[0], count);
    fill_with_zeros(labels, ROWS);
    for (int labelled = 0; labelled < 2; labelled++) {
        plssvm_dataset *dataset;
        plssvm_output *output;
        assert_ok(plssvm_dataset_from_csr(test->context, ROWS, INT32_MAX, starts[0], indices[0],
                                          values[0], labelled ? labels : NULL, &dataset));
        assert_ok(plssvm_output_open(test->context, "data", &output));
        assert_ok(plssvm_dataset_print(test->context, dataset, true, output));
        assert_ok(plssvm_output_commit(test->context, output));
        plssvm_output_free(output);
        plssvm_dataset_free(dataset);

        assert_ok(plssvm_dataset_read(test->context, "data", &dataset));
        assert_int_equal(plssvm_dataset_rows(dataset), ROWS);
        assert_int_equal(plssvm_dataset_nonzeros(dataset), count);
        assert_ok(
            plssvm_dataset_to_csr(test->context, dataset, 1, starts[1], indices[1], values[1]));
        assert_same(starts[1], starts[0], ROWS + 1);
        assert_same(indices[1], indices[0], count);
        assert_same(values[1], values[0], count);
        assert_int_equal(plssvm_dataset_labels(dataset) != NULL, labelled);
        if (labelled)
            assert_same(plssvm_dataset_labels(dataset), labels, ROWS);
        plssvm_dataset_free(dataset);
    }
}

static void scramble_model(plssvm_model *model) {
    plssvm_model_info *info = &model->info;
    info->gamma = kernel_has_gamma(info->kernel) ? fabs(any_double()) : 0;
    info->coef0 = kernel_has_coef0(info->kernel) ? any_double() : 0;
    fill_with_zeros(model->rho, info->scores);
    fill_with_zeros(model->coefficients, info->vectors * model->width);
    if (info->kernel != PLSSVM_KERNEL_PRECOMPUTED)
        fill(model->vectors.values, csr_nonzeros(&model->vectors));
    for (int64_t i = 0;
         info->kernel == PLSSVM_KERNEL_CHI_SQUARED && i < csr_nonzeros(&model->vectors); i++)
        model->vectors.values[i] = fabs(model->vectors.values[i]);
    if (info->task == PLSSVM_TASK_NOVELTY) {
        info->probabilities = true;
        fill(model->marks, DENSITY_MARKS);
    } else if (info->probabilities && info->task == PLSSVM_TASK_REGRESSION) {
        info->error_scale = fabs(any_double());
    } else if (info->probabilities) {
        fill(model->slopes, info->scores);
        fill(model->offsets, info->scores);
    }
}

static void assert_same_model(const plssvm_model *found, const plssvm_model *model) {
    const plssvm_model_info *info = &model->info;
    assert_int_equal(found->info.kernel, info->kernel);
    assert_int_equal(found->info.scheme, info->scheme);
    assert_int_equal(found->info.vectors, info->vectors);
    assert_same(&found->info.gamma, &info->gamma, 1);
    assert_same(&found->info.coef0, &info->coef0, 1);
    assert_same(&found->info.error_scale, &info->error_scale, 1);
    assert_same(found->rho, model->rho, info->scores);
    assert_same(found->marks, model->marks, DENSITY_MARKS);
    assert_same(found->coefficients, model->coefficients, info->vectors * model->width);
    assert_same(found->vectors.starts, model->vectors.starts, info->vectors + 1);
    assert_same(found->vectors.indices, model->vectors.indices, csr_nonzeros(&model->vectors));
    assert_same(found->vectors.values, model->vectors.values, csr_nonzeros(&model->vectors));
    if (info->probabilities && info->task == PLSSVM_TASK_CLASSIFICATION) {
        assert_same(found->slopes, model->slopes, info->scores);
        assert_same(found->offsets, model->offsets, info->scores);
    }
}

TEST(every_kind_of_model_with_any_doubles_loads_to_the_same_bits) {
    static const char *const names[] = {"rbf",        "polynomial",    "linear",      "regression",
                                        "one-class",  "probabilities", "error-scale", "sigmoid",
                                        "one-vs-all", "text-labels",   "precomputed"};
    static const plssvm_kernel radial[] = {PLSSVM_KERNEL_RBF, PLSSVM_KERNEL_LAPLACIAN,
                                           PLSSVM_KERNEL_CHI_SQUARED};
    seed_noise(2);
    for (int i = 0; i < LENGTH(names); i++) {
        plssvm_model *model;
        assert_ok(plssvm_model_load(test->context, formatted(test, FIXTURES "%s.model", names[i]),
                                    &model));
        for (int round = 0; round < ROUNDS; round++) {
            plssvm_model *found;
            if (i == 0)
                model->info.kernel = radial[round % LENGTH(radial)];
            scramble_model(model);
            remove("model"); /* replacing a file waits for the disk */
            assert_ok(plssvm_model_save(test->context, model, "model"));
            assert_ok(plssvm_model_load(test->context, "model", &found));
            assert_same_model(found, model);
            plssvm_model_free(found);
        }
        plssvm_model_free(model);
    }
}

/* Scaling multiplies its width by that of another interval, which must not overflow. */
static interval any_interval(interval other) {
    for (;;) {
        const interval drawn = {any_double(), any_double()};
        if (drawn.low < drawn.high && isfinite((drawn.high - drawn.low) * (other.high - other.low)))
            return drawn;
    }
}

TEST(ranges_of_any_doubles_load_to_the_same_bits) {
    enum { FEATURES = 30 };
    seed_noise(3);
    for (int round = 0; round < ROUNDS; round++) {
        const interval bounds[] = {any_interval((interval){0, 1}), any_interval((interval){0, 1})};
        const interval labels = any_interval(bounds[1]);
        interval extremes[FEATURES];
        double values[2 * FEATURES];
        for (int i = 0; i < FEATURES; i++) {
            extremes[i] = any_interval(bounds[0]);
            values[i] = extremes[i].low;
            values[FEATURES + i] = extremes[i].high;
        }
        const plssvm_scale_options options = {sizeof options, bounds[0].low, bounds[0].high,
                                              bounds[1].low, bounds[1].high};
        plssvm_dataset *dataset = dataset_of(
            test, &(table){2, FEATURES, 0, values, (double[]){labels.low, labels.high}, NULL});
        plssvm_ranges *ranges;
        assert_ok(plssvm_ranges_measure(test->context, dataset, &options, &ranges));
        remove("ranges");
        assert_ok(plssvm_ranges_save(test->context, ranges, "ranges"));
        plssvm_ranges_free(ranges);
        plssvm_dataset_free(dataset);

        assert_ok(plssvm_ranges_load(test->context, "ranges", &ranges));
        assert_int_equal(ranges->features.columns.count, FEATURES);
        assert_same(ranges->features.extremes, extremes, FEATURES);
        assert_same(&ranges->features.bounds, &bounds[0], 1);
        assert_same(&ranges->label_bounds, &bounds[1], 1);
        assert_same(&ranges->label_extremes, &labels, 1);
        plssvm_ranges_free(ranges);
    }
}

TEST(networks_of_any_doubles_load_to_the_same_bits) {
    static const char *const names[] = {"arrays", "regression", "sequences"};
    seed_noise(4);
    for (int round = 0; round < ROUNDS; round++) {
        const char *path = formatted(test, FIXTURES "%s.network", names[round % LENGTH(names)]);
        plssvm_nn *found;
        plssvm_nn_free(test->network);
        assert_ok(plssvm_nn_load(test->context, path, &test->network));
        const int64_t count = plssvm_nn_describe(test->network)->parameters;
        fill_with_zeros(plssvm_nn_parameters(test->network), count);
        remove("network");
        assert_ok(plssvm_nn_save(test->context, test->network, "network"));
        assert_ok(plssvm_nn_load(test->context, "network", &found));
        assert_int_equal(plssvm_nn_describe(found)->parameters, count);
        assert_same(plssvm_nn_parameters(found), plssvm_nn_parameters(test->network), count);
        plssvm_nn_free(found);
    }
}
