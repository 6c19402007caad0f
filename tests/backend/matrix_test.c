/* The device's matrix operations, against plain loops, at sizes around the edges of its tiles. */
#include "backends/device.h"
#include "backends/device_matrix.h"
#include "oracle.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const real_type TYPES[] = {REAL_FLOAT, REAL_DOUBLE};

/* A matrix on the device, inside a larger one, and its values on the host. */
typedef struct mirrored {
    matrix whole;
    matrix part;
    double *values;
} mirrored;

enum { MARGIN = 3 };

static mirrored make_matrix(fixture *test, device *device, real_type type, int64_t rows,
                            int64_t columns) {
    mirrored made;
    const int64_t count = (rows + MARGIN) * columns;
    assert_ok(matrix_create(device, type, rows + MARGIN, columns, &made.whole));
    made.part = matrix_part(&made.whole, (span){0, rows}, (span){0, columns});
    made.values = NEW(double, count);
    double *sent = NEW(double, count);
    for (int64_t i = 0; i < count; i++)
        sent[i] = made.values[i] = (float)noise();
    assert_ok(matrix_upload(device, &made.whole, sent));
    return made;
}

static double entry(const mirrored *a, bool transpose, int64_t i, int64_t j) {
    return transpose ? a->values[j + i * a->whole.stride] : a->values[i + j * a->whole.stride];
}

static void check_multiply(fixture *test, real_type type, const int64_t size[3], bool transpose_a,
                           bool transpose_b, double beta) {
    device *device = device_of(test);
    const int64_t m = size[0];
    const int64_t n = size[1];
    const int64_t k = size[2];
    const mirrored a = make_matrix(test, device, type, transpose_a ? k : m, transpose_a ? m : k);
    const mirrored b = make_matrix(test, device, type, transpose_b ? n : k, transpose_b ? k : n);
    const mirrored c = make_matrix(test, device, type, m, n);
    assert_ok(device->ops->multiply(device, -2, &a.part, transpose_a, &b.part, transpose_b, beta,
                                    &c.part));
    double *result = NEW(double, (m + MARGIN) * n);
    assert_ok(matrix_download(device, &c.whole, result));
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m + MARGIN; i++) {
            double expected = entry(&c, false, i, j) * (i < m ? beta : 1);
            for (int64_t step = 0; i < m && step < k; step++)
                expected -= 2 * entry(&a, transpose_a, i, step) * entry(&b, transpose_b, step, j);
            assert_near(result[i + j * (m + MARGIN)], expected, type == REAL_FLOAT ? 1e-4 : 1e-12);
        }
    device->ops->release(device, a.whole.data);
    device->ops->release(device, b.whole.data);
    device->ops->release(device, c.whole.data);
}

TEST(on_the_device_a_matrix_product_is_right_in_every_orientation_and_stays_inside_its_result) {
    static const int64_t sizes[][3] = {{1, 1, 1}, {129, 65, 17}, {30, 257, 48}};
    for (int type = 0; type < 2; type++)
        for (int size = 0; size < LENGTH(sizes); size++)
            for (int turns = 0; turns < 4; turns++)
                check_multiply(test, TYPES[type], sizes[size], turns & 1, turns & 2,
                               (turns + size) % 2 * 0.5);
}

/* Inputs that are hard on a product in half precision. Each rule gives an entry of one side from
 * its line, its step and a random number. */
typedef double hard_rule(bool of_b, int64_t line, int64_t step, double random);

static double lines_of_any_scale(bool of_b, int64_t line, int64_t step, double random) {
    (void)step;
    return line % 7 == 3 ? 0 : ldexp(random, (int)(line * (of_b ? 13 : 29) % 101) - 50);
}

static double tiny_times_huge(bool of_b, int64_t line, int64_t step, double random) {
    (void)line;
    return ldexp(2 + random, (of_b ? 1 : -1) * (step < 16 ? 80 : step < 32 ? 110 : 125));
}

static double steps_of_any_scale(bool of_b, int64_t line, int64_t step, double random) {
    (void)line;
    return ldexp(random, (of_b ? 1 : -1) * (int)(step % 16 * (step / 16 + 1)));
}

/* Each entry of the product is one value of b, which is up to 2^45 below its neighbours. */
static double selection(bool of_b, int64_t line, int64_t step, double random) {
    return of_b ? ldexp(1 + random / 3, -(int)(step % 16 * (step / 16 + 1))) : line % 40 == step;
}

static double not_finite(bool of_b, int64_t line, int64_t step, double random) {
    if (line % 50 == 5 && step == 20 + line / 50)
        return of_b ? NAN : line < 50 ? INFINITY : -INFINITY;
    return of_b && line == 9 ? 0 : of_b && line == 10 ? 1 : random;
}

static mirrored make_hard_matrix(fixture *test, hard_rule *rule, bool of_b, int64_t lines,
                                 int64_t steps) {
    const mirrored made = make_matrix(test, device_of(test), REAL_FLOAT, steps, lines);
    double *sent = NEW(double, made.whole.stride *lines);
    for (int64_t i = 0; i < made.whole.stride * lines; i++) {
        const int64_t step = i % made.whole.stride;
        sent[i] = made.values[i] =
            step < steps ? (float)rule(of_b, i / made.whole.stride, step, made.values[i]) : NAN;
    }
    assert_ok(matrix_upload(device_of(test), &made.whole, sent));
    return made;
}

static void check_hard_product(fixture *test, hard_rule *rule) {
    enum { STEPS = 40, COLUMNS = 20, CHECKED_ROWS = 300 };
    device *device = device_of(test);
    /* A real card takes its large tiles only for a result that fills it. */
    const int64_t rows = device->host_memory || strstr(device->name, "emulator") ? 140 : 40000;
    const mirrored a = make_hard_matrix(test, rule, false, rows, STEPS);
    const mirrored b = make_hard_matrix(test, rule, true, COLUMNS, STEPS);
    matrix c;
    assert_ok(matrix_create(device, REAL_FLOAT, rows, COLUMNS, &c));
    double *results[2];
    for (int turn = 0; turn < 2; turn++) {
        results[turn] = NEW(double, rows *COLUMNS);
        assert_ok(device->ops->multiply(device, 1, &a.part, true, &b.part, false, 0, &c));
        assert_ok(matrix_download(device, &c, results[turn]));
    }
    assert_memory_equal(results[0], results[1], rows * COLUMNS * sizeof(double));
    for (int64_t j = 0; j < COLUMNS; j++)
        for (int64_t i = 0; i < smaller(rows, CHECKED_ROWS); i++) {
            double expected = 0;
            double magnitudes = 0;
            for (int64_t step = 0; step < STEPS; step++) {
                expected += entry(&a, true, i, step) * entry(&b, false, step, j);
                magnitudes += fabs(entry(&a, true, i, step) * entry(&b, false, step, j));
            }
            const double found = results[0][i + j * rows];
            if (isfinite(expected))
                assert_near(found, expected, 5 * FLT_EPSILON * magnitudes);
            else
                assert_true(isnan(expected) ? isnan(found) : found == expected);
        }
    device->ops->release(device, a.whole.data);
    device->ops->release(device, b.whole.data);
    device->ops->release(device, c.data);
}

TEST(on_the_device_a_product_in_float_is_accurate_to_its_terms_whatever_their_scales) {
    check_hard_product(test, lines_of_any_scale);
    check_hard_product(test, tiny_times_huge);
    check_hard_product(test, steps_of_any_scale);
    check_hard_product(test, selection);
}

TEST(on_the_device_a_product_carries_infinities_and_nan_to_just_the_entries_that_have_them) {
    check_hard_product(test, not_finite);
}

static void check_gram(fixture *test, real_type type, real_type sums, int64_t length, int64_t size,
                       bool transpose) {
    device *device = device_of(test);
    const mirrored a =
        make_matrix(test, device, type, transpose ? size : length, transpose ? length : size);
    double *weights = NEW(double, length);
    for (int64_t i = 0; i < length; i++)
        weights[i] = 1.5 + noise();
    double *result = NEW(double, size *size);
    assert_ok(device->ops->gram(device, &a.part, transpose, weights, sums, result));
    for (int64_t j = 0; j < size; j++)
        for (int64_t i = j; i < size; i++) {
            double expected = 0;
            for (int64_t step = 0; step < length; step++)
                expected +=
                    weights[step] * entry(&a, transpose, step, i) * entry(&a, transpose, step, j);
            assert_near(result[i + j * size], expected,
                        (double)length * (sums == REAL_FLOAT ? 1e-6 : 1e-14));
        }
    device->ops->release(device, a.whole.data);
}

TEST(on_the_device_a_gram_matrix_has_the_accuracy_of_the_sums_asked_for) {
    for (int transpose = 0; transpose < 2; transpose++) {
        check_gram(test, REAL_FLOAT, REAL_FLOAT, 2300, 19, transpose);
        check_gram(test, REAL_FLOAT, REAL_DOUBLE, 1100, 67, transpose);
        check_gram(test, REAL_DOUBLE, REAL_DOUBLE, 1, 1, transpose);
    }
    check_gram(test, REAL_FLOAT, REAL_FLOAT, 21, 530, false);
    check_gram(test, REAL_DOUBLE, REAL_DOUBLE, 21, 530, true);
}

/* Even lines are large where the weights are tiny, and odd lines are not. */
static double against_weights(bool of_b, int64_t line, int64_t step, double random) {
    (void)of_b;
    const int of_step = line % 2 == 0 && step % 2 ? 36 : 0;
    return line == 7 ? 0 : ldexp(random, of_step + (int)(line % 5) * 15 - 30);
}

TEST(on_the_device_a_gram_matrix_in_float_is_accurate_to_its_diagonal_whatever_the_weights) {
    enum { STEPS = 50, SIZE = 24 };
    device *device = device_of(test);
    const mirrored a = make_hard_matrix(test, against_weights, false, SIZE, STEPS);
    double weights[STEPS];
    double expected[SIZE][SIZE] = {{0}};
    double result[SIZE][SIZE];
    for (int step = 0; step < STEPS; step++) {
        weights[step] = ldexp(1.5 + noise() / 3, step % 2 ? -72 : 0);
        for (int i = 0; i < SIZE * SIZE; i++)
            expected[i / SIZE][i % SIZE] +=
                weights[step] * entry(&a, false, step, i / SIZE) * entry(&a, false, step, i % SIZE);
    }
    assert_ok(device->ops->gram(device, &a.part, false, weights, REAL_FLOAT, &result[0][0]));
    device->ops->release(device, a.whole.data);
    for (int j = 0; j < SIZE; j++)
        for (int i = j; i < SIZE; i++)
            assert_near(result[j][i], expected[j][i],
                        5 * FLT_EPSILON * sqrt(expected[i][i] * expected[j][j]));
}

static void check_passes(fixture *test, real_type type, int64_t rows, int64_t columns) {
    device *device = device_of(test);
    const mirrored a = make_matrix(test, device, type, rows, columns);
    double *in = NEW(double, rows + columns);
    double *out = NEW(double, rows + columns);
    for (int64_t i = 0; i < rows + columns; i++)
        in[i] = noise();
    for (int transpose = 0; transpose < 2; transpose++) {
        assert_ok(device->ops->matrix_vector(device, &a.part, transpose, in, out));
        for (int64_t i = 0; i < (transpose ? columns : rows); i++) {
            double expected = 0;
            for (int64_t j = 0; j < (transpose ? rows : columns); j++)
                expected += entry(&a, transpose, i, j) * in[j];
            assert_near(out[i], expected, 1e-12);
        }
    }
    assert_ok(device->ops->row_norms(device, &a.part, out));
    for (int64_t i = 0; i < rows; i++) {
        double expected = 0;
        for (int64_t j = 0; j < columns; j++)
            expected += pow(entry(&a, false, i, j), 2);
        assert_near(out[i], expected, 1e-12);
    }
    device->ops->release(device, a.whole.data);
}

TEST(on_the_device_passes_over_a_float_matrix_still_sum_in_double) {
    for (int type = 0; type < 2; type++) {
        check_passes(test, TYPES[type], 1, 1);
        check_passes(test, TYPES[type], 2061, 37);
    }
}

TEST(on_the_device_a_column_past_four_billion_entries_is_found_by_every_operation) {
    require_huge_card(test);
    device *device = device_of(test);
    matrix a = {REAL_FLOAT, 2, 3, (INT64_C(1) << 31) + 4, NULL};
    assert_ok(buffer_create(device, (2 * a.stride + 2) * REAL_FLOAT, &a.data));
    for (int j = 0; j < 3; j++) {
        const matrix column = matrix_part(&a, (span){0, 2}, (span){j, 1});
        assert_ok(device->ops->upload(device, column.data, (float[]){(float)j + 1, 1},
                                      2 * sizeof(float)));
    }
    double out[9];
    assert_ok(device->ops->matrix_vector(device, &a, false, (double[]){1, 10, 100}, out));
    assert_near(out[0], 321, 0);
    assert_ok(device->ops->matrix_vector(device, &a, true, (double[]){10, 1}, out));
    assert_near(out[2], 31, 0);
    assert_ok(device->ops->gram(device, &a, false, (double[]){1, 1}, REAL_FLOAT, out));
    assert_near(out[8], 10, 0);
    matrix small;
    assert_ok(matrix_create(device, REAL_FLOAT, 2, 3, &small));
    assert_ok(device->ops->gather_rows(device, &a, (int64_t[]){1, 0}, &small));
    assert_ok(device->ops->multiply(device, 1, &(matrix){REAL_FLOAT, 2, 2, 2, small.data}, false,
                                    &small, false, 0, &a));
    assert_ok(device->ops->row_norms(device, &a, out));
    assert_near(out[1], 3 * 3 + 5 * 5 + 7 * 7, 0); /* (1 2) times the rows (1 1 1) and (1 2 3) */
    device->ops->release(device, small.data);
    device->ops->release(device, a.data);
}

TEST(on_the_device_gathered_rows_and_resized_buffers_keep_their_values) {
    device *device = device_of(test);
    const int64_t list[] = {299, 0, 7, 7, 150};
    for (int type = 0; type < 2; type++) {
        mirrored a = make_matrix(test, device, TYPES[type], 300, 70);
        assert_ok(device->ops->resize(device, &a.part.data, matrix_bytes(&a.whole),
                                      3 * matrix_bytes(&a.whole)));
        matrix out;
        double result[LENGTH(list) * 70];
        assert_ok(matrix_create(device, TYPES[type], LENGTH(list), 70, &out));
        assert_ok(device->ops->gather_rows(device, &a.part, list, &out));
        assert_ok(matrix_download(device, &out, result));
        for (int64_t i = 0; i < LENGTH(result); i++)
            assert_near(result[i], entry(&a, false, list[i % LENGTH(list)], i / LENGTH(list)), 0);
        device->ops->release(device, a.part.data);
        device->ops->release(device, out.data);
    }
}
