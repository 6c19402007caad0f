#include "table/spelling.h"

#include "io/number.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

bool spells_missing(text cell) {
    static const char *const words[] = {"?",   "NA",  "N/A", "n/a",  "#N/A", "<NA>", "NaN",
                                        "nan", "NAN", "NaT", "NULL", "null", "\\N"};
    for (int i = 0; text_length(cell) <= strlen("NULL") && i < LENGTH(words); i++)
        if (*cell.begin == *words[i] && text_equals(cell, words[i]))
            return true;
    return text_is_empty(cell);
}

bool spells_no_number(text cell) {
    static const char *const words[] = {
        "na",      "n/a", "n.a.", "nan", "-nan",         "null",        "none", "nil",
        "missing", ".",   "-",    "--",  "\xe2\x80\x93", "\xe2\x80\x94"}; /* the two dashes */
    for (int i = 0; i < LENGTH(words); i++)
        if (text_equals_in_any_case(cell, words[i]))
            return true;
    return false;
}

/* The bytes of whichever of the words the text begins with, or 0. */
static size_t match(text rest, const char *const *words, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (*rest.begin == *words[i] && text_length(rest) >= strlen(words[i]) &&
            memcmp(rest.begin, words[i], strlen(words[i])) == 0)
            return strlen(words[i]);
    return 0;
}

enum { LONGEST_NUMBER = 400 }; /* a double that is written out has 309 digits before its point */

/* A number without its currency and percent sign. Any kind of blank between digits is a space. */
typedef struct bare_number {
    char letters[LONGEST_NUMBER + 2];
    int64_t length;
    bool percent;
} bare_number;

static bool strip_signs(text cell, bare_number *bare) {
    static const char *const currencies[] = {"$", "\xe2\x82\xac", "\xc2\xa3", "\xc2\xa5"};
    static const char *const blanks[] = {" ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"};
    bare->length = 0;
    bare->percent = cell.end[-1] == '%';
    cell.end -= bare->percent;
    for (bool after_digit = false; cell.begin < cell.end && bare->length < LONGEST_NUMBER;) {
        const bool digit = is_digit(*cell.begin);
        const size_t blank = digit ? 0 : match(cell, blanks, LENGTH(blanks));
        const size_t sign = digit ? 0 : match(cell, currencies, LENGTH(currencies));
        if (blank + sign == 0)
            bare->letters[bare->length++] = *cell.begin++;
        cell.begin += blank + sign;
        if (blank + sign > 0 && after_digit && cell.begin < cell.end && is_digit(*cell.begin))
            bare->letters[bare->length++] = blank ? ' ' : '$';
        after_digit = digit;
    }
    bare->letters[bare->length] = '\0';
    return cell.begin == cell.end;
}

/* Accounts spell -5 as (5) or as 5-. */
static void move_minus(bare_number *bare) {
    char *last = bare->letters + larger(bare->length - 1, 0);
    if (*last == '-' && is_digit(bare->letters[0]))
        memmove(bare->letters + 1, bare->letters, (size_t)bare->length - 1);
    else if (*last == ')' && bare->letters[0] == '(' && is_digit(bare->letters[1]))
        *last = '\0';
    else
        return;
    bare->letters[0] = '-';
}

/* Removes the separators of thousands, and makes the decimal mark a point. */
static number_form drop_separators(bare_number *bare) {
    char *first = bare->letters + strcspn(bare->letters, "0123456789.,");
    char *read = first + strspn(first, "0123456789");
    char *write = read;
    const char separator = (char)(read > first && read - first <= 3 && *first != '0' ? *read : 0);
    int groups = 0;
    for (; separator && strchr("., ", separator) && *read == separator &&
           strspn(read + 1, "0123456789") == 3;
         read += 4)
        groups++;
    const bool doubtful = groups == 1 && separator != ' ' && !*read;
    const bool grouped =
        groups > 1 || (groups == 1 && (separator == ' ' || *read == '.' || *read == ','));
    read = write;
    for (; grouped && groups > 0; groups--, read += 4, write += 3)
        memmove(write, read + 1, 3);
    memmove(write, read, strlen(read) + 1);
    const char mark = *write;
    if (grouped && mark == separator)
        return FORM_TEXT;
    if (mark == ',')
        *write = '.';
    if (doubtful)
        return mark == ',' ? FORM_COMMA_OR_THOUSANDS : FORM_POINT_OR_THOUSANDS;
    return mark == ',' || (grouped && separator == '.')   ? FORM_COMMA
           : mark == '.' || (grouped && separator == ',') ? FORM_POINT
                                                          : FORM_WHOLE;
}

number_form spell_number(text cell, locale_t c_locale, double *value) {
    bare_number bare;
    const bool is_word =
        (unsigned char)((*cell.begin | 0x20) - 'a') < 26 && (*cell.begin | 0x20) != 'i';
    if (text_is_empty(cell) || is_word || !strip_signs(cell, &bare))
        return FORM_TEXT;
    move_minus(&bare);
    const number_form form = drop_separators(&bare);
    const text number = text_of(bare.letters);
    if (form == FORM_TEXT || text_is_empty(number) || strchr(bare.letters, ','))
        return FORM_TEXT;
    const char *fault = number_read(number.begin, number.end, c_locale, value);
    if (fault)
        return fault == NOT_A_NUMBER || spells_no_number(number) ? FORM_TEXT : FORM_INFINITE;
    if (bare.percent && !strpbrk(bare.letters, "eE")) { /* a division would round twice */
        char shifted[sizeof bare.letters + sizeof "e-2"];
        number_read(shifted, shifted + sprintf(shifted, "%se-2", bare.letters), c_locale, value);
    } else if (bare.percent) {
        *value /= 100;
    }
    return form;
}

static const double SECONDS_A_DAY = 86400;

/* Finishes a date whose `rest` may hold a second's fraction and a zone. */
static double days_of(struct tm parts, const char *rest, locale_t c_locale) {
    enum { FIRST_YEAR = 1000 - 1900 }; /* %Y would take the 1 of 1-2-3 */
    double fraction = 0;
    if (rest && *rest == '.' && is_digit(rest[1]))
        rest = number_read_plain(rest, &fraction);
    if (rest && *rest)
        rest = strcmp(rest, " UTC") == 0 ? "" : strptime_l(rest, " %z", &parts, c_locale);
    if (!rest || *rest || parts.tm_year < FIRST_YEAR)
        return NAN;
    const double offset = (double)parts.tm_gmtoff;
    return ((double)timegm(&parts) + fraction - offset) / SECONDS_A_DAY;
}

static const struct tm START_OF_1970 = {.tm_mday = 1, .tm_year = 70};

double read_date(const char *cell, const char *format, locale_t c_locale) {
    struct tm parts = START_OF_1970;
    const char *rest = strptime_l(cell, format, &parts, c_locale);
    return days_of(parts, rest, c_locale);
}

/* Tries each format of a day, with or without a time. */
static double read_any_date(const char *cell, const char *const *formats, int64_t count,
                            locale_t c_locale) {
    static const char *const times[] = {"",       " %H:%M:%S",    "T%H:%M:%S", " %H:%M",
                                        "T%H:%M", " %I:%M:%S %p", " %I:%M %p"};
    for (int64_t i = 0; i < count; i++) {
        struct tm day = START_OF_1970;
        const char *rest = strptime_l(cell, formats[i], &day, c_locale);
        for (int64_t j = 0; rest && !is_digit(*rest) && j < LENGTH(times); j++) {
            struct tm parts = day;
            const char *end = strptime_l(rest, times[j], &parts, c_locale);
            const double days = days_of(parts, end, c_locale);
            if (!isnan(days))
                return days;
        }
    }
    return NAN;
}

date_readings spell_date(const char *cell, locale_t c_locale) {
    static const char *const certain[] = {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y",
                                          "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y"};
    static const char *const day_first[] = {"%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"};
    static const char *const month_first[] = {"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"};
    if (!is_digit(*cell) && !strchr(cell, ','))
        return (date_readings){NAN, NAN};
    const double days = read_any_date(cell, certain, LENGTH(certain), c_locale);
    if (!isnan(days))
        return (date_readings){days, days};
    return (date_readings){read_any_date(cell, day_first, LENGTH(day_first), c_locale),
                           read_any_date(cell, month_first, LENGTH(month_first), c_locale)};
}
