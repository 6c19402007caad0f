/* How people and spreadsheets spell numbers, dates and missing values in a cell. */
#ifndef PLSSVM_TABLE_SPELLING_H
#define PLSSVM_TABLE_SPELLING_H

#include "io/tokens.h"

#include <locale.h>

/* Whether a cell is empty, or says so in a way that no category would, such as NA. */
bool spells_missing(text cell);

/* Whether it would mean that among numbers, as None does. */
bool spells_no_number(text cell);

typedef enum number_form {
    FORM_TEXT,     /* no number */
    FORM_INFINITE, /* not finite, or too large */
    FORM_WHOLE,    /* nothing shows which mark is decimal */
    FORM_POINT,
    FORM_COMMA,
    FORM_POINT_OR_THOUSANDS, /* as in 1.234; the value is that of a decimal mark */
    FORM_COMMA_OR_THOUSANDS,
} number_form;

/* Reads a number, which may have separators of thousands, a currency's sign, a percent sign, or
 * brackets for its minus. */
number_form spell_number(text cell, locale_t c_locale, double *value);

/* The form of a number that number_read_plain() has read. */
static inline number_form plain_form(text cell) {
    const char *first = cell.begin + (*cell.begin == '-');
    const char *point = memchr(first, '.', (size_t)(cell.end - first));
    if (!point)
        return FORM_WHOLE;
    const bool doubtful = cell.end - point == 4 && (point[1] | 0x20) != 'e' &&
                          (point[2] | 0x20) != 'e' && point > first && point - first <= 3 &&
                          *first != '0';
    return doubtful ? FORM_POINT_OR_THOUSANDS : FORM_POINT;
}

/* Whether a short number has a fraction with a spare zero. As a category, 1.10 is not 1.1. */
static inline bool has_spare_zero(text cell) {
    enum { LONGEST = 5 }; /* so that a column of measurements has few such words */
    const size_t length = text_length(cell);
    if (length == 0 || length > LONGEST || cell.begin[length - 1] != '0')
        return false;
    const char *point = memchr(cell.begin, '.', text_length(cell));
    return point && point + 1 + strspn(point + 1, "0") < cell.end;
}

/* A date is its days since the start of 1970, or NaN. 01/02/2024 has one for each order. */
typedef struct date_readings {
    double day_first;
    double month_first;
} date_readings;

date_readings spell_date(const char *cell, locale_t c_locale);

/* The same in one format of strptime(), after which may come a second's fraction and a zone. */
double read_date(const char *cell, const char *format, locale_t c_locale);

#endif
