/* The public matrices, against plain loops. Each is a view into a larger one, which must stay as it
 * is around it. */
#include "oracle.h"

#include <math.h>
#include <string.h>

enum { MARGIN = 2 };

typedef struct framed {
    plssvm_matrix *whole;
    plssvm_matrix *view;
    int64_t stride;
    int64_t columns;
    double *expected; /* of the whole */
} framed;

static framed make_framed(fixture *test, plssvm_precision precision, int64_t rows,
                          int64_t columns) {
    framed made = {.stride = rows + MARGIN + 1, .columns = columns + MARGIN + 1};
    made.expected = NEW(double, made.stride *made.columns);
    for (int64_t i = 0; i < made.stride * made.columns; i++)
        made.expected[i] = (float)noise();
    plssvm_context *context = test->context;
    assert_ok(plssvm_matrix_create(context, precision, made.stride, made.columns, &made.whole));
    assert_ok(plssvm_matrix_upload(context, made.whole, made.expected, made.stride));
    assert_ok(plssvm_matrix_view(context, made.whole, MARGIN, rows, MARGIN, columns, &made.view));
    return made;
}

static double *at(const framed *a, bool transpose, int64_t i, int64_t j) {
    return a->expected + MARGIN + (transpose ? j : i) + (MARGIN + (transpose ? i : j)) * a->stride;
}

static void assert_as_expected(fixture *test, const framed *a, double allowed) {
    double *found = NEW(double, a->stride * a->columns);
    assert_ok(plssvm_matrix_download(test->context, a->whole, found, a->stride));
    for (int64_t i = 0; i < a->stride * a->columns; i++)
        if (!isnan(a->expected[i]) || !isnan(found[i]))
            assert_near(found[i], a->expected[i], allowed);
}

static void free_framed(const framed *a) {
    plssvm_matrix_free(a->whole);
    plssvm_matrix_free(a->view);
}

static void check_product(fixture *test, plssvm_precision precision, const int64_t size[3],
                          bool transpose_a, bool transpose_b, double beta) {
    const framed a =
        make_framed(test, precision, size[transpose_a ? 2 : 0], size[transpose_a ? 0 : 2]);
    const framed b =
        make_framed(test, precision, size[transpose_b ? 1 : 2], size[transpose_b ? 2 : 1]);
    const framed c = make_framed(test, precision, size[0], size[1]);
    if (beta == 0)
        assert_ok(plssvm_matrix_fill(test->context, c.view, NAN));
    assert_ok(plssvm_matrix_multiply(test->context, -2, a.view, transpose_a, b.view, transpose_b,
                                     beta, c.view));
    for (int64_t j = 0; j < size[1]; j++)
        for (int64_t i = 0; i < size[0]; i++) {
            double sum = 0;
            for (int64_t step = 0; step < size[2]; step++)
                sum += *at(&a, transpose_a, i, step) * *at(&b, transpose_b, step, j);
            *at(&c, false, i, j) = beta * *at(&c, false, i, j) - 2 * sum;
        }
    assert_as_expected(test, &c, precision == PLSSVM_PRECISION_FLOAT ? 1e-4 : 1e-12);
    free_framed(&a);
    free_framed(&b);
    free_framed(&c);
}

TEST(on_the_device_products_of_views_are_right_around_every_edge) {
    static const int64_t sizes[][3] = {{1, 1, 1},    {0, 3, 2},     {3, 2, 0},  {16, 8, 32},
                                       {33, 31, 65}, {63, 33, 270}, {97, 9, 3}, {131, 17, 260},
                                       {5, 530, 7},  {48, 140, 9}};
    for (int i = 0; i < LENGTH(sizes); i++)
        for (int form = 0; form < 8; form++)
            check_product(test, form & 4 ? PLSSVM_PRECISION_DOUBLE : PLSSVM_PRECISION_FLOAT,
                          sizes[i], form & 1, form & 2, (form + i) % 3 ? 0.5 : 0);
}

/* The emulator has so few processors that the sizes above do this. */
TEST(on_the_device_a_product_that_fills_a_card_takes_the_large_tiles) {
    if (strstr(device_of(test)->name, "emulator"))
        skip();
    for (int form = 0; form < 8; form++)
        check_product(test, form & 4 ? PLSSVM_PRECISION_DOUBLE : PLSSVM_PRECISION_FLOAT,
                      (int64_t[]){device_of(test)->host_memory ? 200 : 1700, 1600, 9}, form & 1,
                      form & 2, 0.5);
}

enum { ROWS = 37, COLUMNS = 230 };

static double clipped(double x, bool diagonal) {
    return (void)diagonal, isnan(x) ? x : fmin(fmax(x, -0.25), 0.5);
}

static double mended(double x, bool diagonal) {
    return (void)diagonal, isnan(x) ? 7 : x;
}

static double diagonal_of(double x, bool diagonal) {
    return diagonal ? x : 0;
}

static void assert_each_became(fixture *test, const framed *a, double (*rule)(double, bool)) {
    for (int64_t j = 0; j < COLUMNS; j++)
        for (int64_t i = 0; i < ROWS; i++)
            *at(a, false, i, j) = rule(*at(a, false, i, j), i == j);
    assert_as_expected(test, a, 0);
}

TEST(on_the_device_clipping_mending_and_diagonalizing_keep_to_their_view) {
    for (plssvm_precision type = PLSSVM_PRECISION_FLOAT; type <= PLSSVM_PRECISION_DOUBLE; type++) {
        const framed a = make_framed(test, type, ROWS, COLUMNS);
        *at(&a, false, 3, 3) = *at(&a, false, ROWS - 1, 5) = NAN;
        *at(&a, false, 0, 9) = -INFINITY;
        assert_ok(plssvm_matrix_upload(test->context, a.view, at(&a, false, 0, 0), a.stride));
        assert_ok(plssvm_matrix_clip(test->context, a.view, -0.25, 0.5));
        assert_each_became(test, &a, clipped);
        assert_ok(plssvm_matrix_replace_nan(test->context, a.view, 7));
        assert_each_became(test, &a, mended);
        assert_ok(plssvm_matrix_diagonalize(test->context, a.view));
        assert_each_became(test, &a, diagonal_of);
        free_framed(&a);
    }
}

TEST(a_view_of_a_view_outlives_its_matrix_and_misuse_is_refused) {
    plssvm_context *context = test->context;
    const framed a = make_framed(test, PLSSVM_PRECISION_DOUBLE, 2, 2);
    const framed b = make_framed(test, PLSSVM_PRECISION_FLOAT, 2, 2);
    plssvm_matrix *row;
    assert_fails(plssvm_matrix_view(context, a.view, 1, 2, 0, 1, &row), PLSSVM_ERROR_ARGUMENT,
                 "within the 2 x 2");
    assert_fails(plssvm_matrix_create(context, 0, INT32_MAX, INT32_MAX, &row), PLSSVM_ERROR_MEMORY,
                 "out of memory");
    assert_ok(plssvm_matrix_view(context, a.view, 1, 1, 0, 2, &row));
    assert_fails(plssvm_matrix_multiply(context, 1, row, false, row, false, 0, a.view),
                 PLSSVM_ERROR_ARGUMENT, "1 x 2 times 1 x 2 is not 2 x 2");
    assert_fails(plssvm_matrix_multiply(context, 1, row, true, row, false, 0, a.view),
                 PLSSVM_ERROR_ARGUMENT, "overwrite one of its factors");
    assert_fails(plssvm_matrix_multiply(context, 1, row, true, row, false, 0, b.view),
                 PLSSVM_ERROR_ARGUMENT, "differ in precision");
    assert_fails(plssvm_matrix_clip(context, row, 1, 0), PLSSVM_ERROR_ARGUMENT, "no range");
    free_framed(&a);
    free_framed(&b);
    double found[3] = {0};
    assert_ok(plssvm_matrix_download(context, row, found, 2));
    assert_true(found[0] == *at(&a, false, 1, 0) && found[1] == 0 &&
                found[2] == *at(&a, false, 1, 1));
    plssvm_matrix_free(row);
}
