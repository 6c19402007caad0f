/* What a column's words are worth if it is read as numbers, and what they are called as categories.
 */
#ifndef PLSSVM_TABLE_WORDS_H
#define PLSSVM_TABLE_WORDS_H

#include "io/number.h"
#include "table/cells.h"

/* Beside numbers and dates, a word's value may be one of these, or NaN for a missing one. */
#define TEXT_VALUE INFINITY
#define FAULTY_VALUE (-INFINITY) /* a number or a date that is ambiguous, or not finite */

/* One value for each of a column's words, from MISSING_WORD on. They live in the pool. `*notation`
 * is that of training, or 0, and takes on any order that the column's dates show. */
plssvm_status evaluate_words_as(pool *pool, const cell_table *table, int64_t column,
                                locale_t c_locale, unsigned *notation, const double **values);

static inline plssvm_status evaluate_words(pool *pool, const cell_table *table, int64_t column,
                                           locale_t c_locale, const double **values) {
    return evaluate_words_as(pool, table, column, c_locale, &(unsigned){0}, values);
}

/* The flags of a column's notation, apart from those for dates. */
unsigned notation_of_marks(const cell_table *table, int64_t column, bool has_fractions);

static inline double cell_value(const double *values, double cell) {
    return isnan(cell) ? values[word_of(cell)] : cell;
}

/* Fails at the first of the rows whose cell is text or faulty; or missing, unless it `may_lack`. */
plssvm_status require_numbers(monitor *monitor, const cell_table *table, int64_t column,
                              const double *values, row_list rows, bool may_lack,
                              locale_t c_locale);

/* Fails if a column of numbers has a point that may separate thousands. `trained` is its
 * notation in training, or 0. */
plssvm_status check_points(monitor *monitor, const cell_table *table, int64_t column,
                           unsigned trained);

/* A cell's name as a category, which may be kept in `buffer`. A number has one spelling, so 1.0 is
 * the category 1, but 1.10 stays as it is. A missing cell's is empty. */
const char *category_name(const cell_table *table, int64_t column, double cell, locale_t c_locale,
                          char buffer[NUMBER_SIZE + 1]);

/* What a column holds. Start from {0}. */
enum { FEW_NUMBERS = 12 };
typedef struct column_survey {
    int64_t numbers;
    int64_t missing;
    int64_t texts;
    long double sum;
    double low;
    double high;
    bool has_fractions;
    int distinct; /* numbers, counted up to FEW_NUMBERS + 1 */
    double first_numbers[FEW_NUMBERS + 1];
} column_survey;

/* Counts so many cells of one value. */
void survey_add(column_survey *survey, double value, int64_t count);

/* Whether a column is text, and not numbers, perhaps with stray words. */
bool is_text_column(const cell_table *table, int64_t column, const double *values,
                    const column_survey *survey);

#endif
