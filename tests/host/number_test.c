/* Decimal text, against the C library. */
#include "io/number.h"
#include "oracle.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check_both_ways(fixture *test, double value) {
    char text[NUMBER_SIZE];
    *number_write(text, value, test->context->c_locale) = '\0';
    const double back = strtod(text, NULL);
    assert_memory_equal(&back, &value, sizeof value);

    char printed[NUMBER_SIZE];
    *number_write_6(text, value, test->context->c_locale) = '\0';
    snprintf(printed, sizeof printed, "%g", value);
    assert_string_equal(text, printed);
    *number_write_17(text, value, test->context->c_locale) = '\0';
    snprintf(printed, sizeof printed, "%.17g", value);
    assert_string_equal(text, printed);

    static const char *const formats[] = {"%.17g", "%.15g", "%.19g", "%.4g", "%.20f", "%.18e"};
    for (int i = 0; i < LENGTH(formats); i++) {
        char spelled[400];
        const int length = snprintf(spelled, sizeof spelled, formats[i], value);
        const double expected = strtod(spelled, NULL);
        double read = 0;
        const char *fault = number_read(spelled, spelled + length, test->context->c_locale, &read);
        assert_int_equal(fault == NULL, isfinite(expected));
        assert_memory_equal(&read, &expected, sizeof read);
    }
}

TEST(numbers_read_as_strtod_reads_them_and_print_back_to_the_same_bits) {
    static const double edges[] = {0,    1,         0.1,      1e-6,     1e-7,         1e14,  1e15,
                                   1e22, 0x1p53,    0x1p64,   DBL_MIN,  DBL_TRUE_MIN, 1e308, 1e-4,
                                   1e5,  0.9999995, 99999.95, 1.015625, 9.999995};
    for (int i = 0; i < LENGTH(edges); i++) {
        check_both_ways(test, -edges[i]);
        check_both_ways(test, nextafter(edges[i], INFINITY));
        check_both_ways(test, nextafter(edges[i], -INFINITY));
    }
    check_both_ways(test, DBL_MAX);
    seed_noise(1);
    for (int i = 0; i < 50000; i++) {
        check_both_ways(test, noise() * pow(10, 20 * noise()));
        check_both_ways(test, round(1e7 * noise()) / POWERS_OF_TEN[i % 14]);
    }
}

TEST(a_decimal_halfway_between_two_doubles_rounds_to_even) {
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"9007199254740993", 0x1p53},
                 {"9007199254740995", 0x1p53 + 4},
                 {"9007199254740993.001", 0x1p53 + 2},
                 {"4503599627370496.5", 0x1p52}};
    for (int i = 0; i < LENGTH(cases); i++) {
        double value = 0;
        assert_non_null(number_read_plain(cases[i].text, &value));
        assert_near(value, cases[i].value, 0);
    }
}

TEST(short_decimals_are_written_as_they_were_typed) {
    static const char *const typed[] = {
        "0", "-1", "0.5", "0.003922", "-12.75", "1234567890123", "0.00000012"};
    for (int i = 0; i < LENGTH(typed); i++) {
        char text[NUMBER_SIZE];
        *number_write(text, strtod(typed[i], NULL), test->context->c_locale) = '\0';
        assert_string_equal(text, typed[i]);
    }
}
