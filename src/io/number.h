/* Doubles to and from decimal text, exactly, whatever the caller's locale.
 *
 * Plain decimals, which fill data and model files, take exact fast paths. An integer below 2^53 and
 * a power of ten up to 10^22 are both exact doubles, so their quotient is correctly rounded; up to
 * 19 digits, 128-bit integers do the same. Everything else goes to the C library. */
#ifndef PLSSVM_IO_NUMBER_H
#define PLSSVM_IO_NUMBER_H

#include "core/base.h"

#include <locale.h>

enum { MAX_EXACT_POWER = 22, SHORT_DIGITS = 15, LONG_DIGITS = 19, NUMBER_SIZE = 32 };

extern const double POWERS_OF_TEN[MAX_EXACT_POWER + 1];

static inline bool is_digit(char character) {
    return (unsigned char)(character - '0') < 10;
}

/* mantissa / 10^decimals, correctly rounded, for decimals up to MAX_EXACT_POWER. */
double long_decimal(uint64_t mantissa, int decimals);

/* Reads [-]digits[.digits], with at most 19 significant digits. Returns the end, or NULL if the
 * text is something else. The caller decides whether the character at the end may follow a number.
 */
static inline const char *number_read_plain(const char *text, double *value) {
    const bool negative = *text == '-';
    const char *first = text + negative;
    const char *cursor = first;
    uint64_t mantissa = 0;
    for (; is_digit(*cursor); cursor++)
        mantissa = 10 * mantissa + (uint64_t)(*cursor - '0');
    int64_t digits = cursor - first;
    int64_t decimals = 0;
    if (*cursor == '.') {
        for (cursor++; is_digit(*cursor); cursor++, decimals++)
            mantissa = 10 * mantissa + (uint64_t)(*cursor - '0');
        digits += decimals;
    }
    double magnitude;
    if (digits > 0 && digits <= SHORT_DIGITS) {
        magnitude = (double)(int64_t)mantissa / POWERS_OF_TEN[decimals];
    } else {
        int64_t significant = digits;
        for (; first < cursor && (*first == '0' || *first == '.'); first++)
            significant -= *first == '0';
        if (digits == 0 || significant > LONG_DIGITS || decimals > MAX_EXACT_POWER)
            return NULL;
        magnitude = long_decimal(mantissa, (int)decimals);
    }
    *value = negative ? -magnitude : magnitude;
    return cursor;
}

/* What number_read() says of text that does not even look like a number. */
extern const char NOT_A_NUMBER[];

/* Reads all of [begin, end) as a finite decimal number, which may have a decimal comma. Returns
 * NULL, or what is wrong with it, as words that can follow "the value" or "the label". The text is
 * changed while the function runs, and the byte at `end` must not be part of a number. */
const char *number_read(char *begin, char *end, locale_t c_locale, double *value);

/* Writes text that reads back to the same bits, and returns its end. Needs NUMBER_SIZE bytes. */
char *number_write(char *text, double value, locale_t c_locale);
char *integer_write(char *text, uint64_t value);

/* What printf() writes for %g and for %.17g. */
char *number_write_6(char *text, double value, locale_t c_locale);
char *number_write_17(char *text, double value, locale_t c_locale);

#endif
