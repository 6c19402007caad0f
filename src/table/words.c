#include "table/words.h"

/* Spreadsheets separate cells by semicolons where their decimal mark is a comma. */
static bool has_semicolons(const cell_table *table) {
    return table->layout->separator == ';';
}

/* A column's own numbers say what its decimal mark is, or else the file's and those of training.
 * Points in training say nothing of a file that has changed to semicolons. */
static decimal_marks marks_for(const cell_table *table, int64_t column, unsigned trained) {
    decimal_marks marks = table->columns[column].marks;
    if (marks.point || marks.comma)
        return marks;
    marks = table->marks;
    if (trained & NOTATION_POINT && !marks.comma)
        marks.point |= !has_semicolons(table) || trained & NOTATION_SEMICOLONS;
    marks.comma |= (trained & NOTATION_COMMA) != 0;
    return marks;
}

unsigned notation_of_marks(const cell_table *table, int64_t column, bool has_fractions) {
    decimal_marks marks = marks_for(table, column, 0);
    if (!marks.point && !marks.comma && has_fractions)
        marks = (decimal_marks){!has_semicolons(table), has_semicolons(table)};
    return (marks.point ? NOTATION_POINT : 0) | (marks.comma ? NOTATION_COMMA : 0) |
           (has_semicolons(table) ? NOTATION_SEMICOLONS : 0);
}

/* Of a number such as 1,234 that was read with a decimal comma. */
static double settle_comma(const cell_table *table, int64_t column, unsigned trained,
                           const char *word, double value) {
    const decimal_marks marks = marks_for(table, column, trained);
    const bool semicolons = has_semicolons(table);
    if (!marks.point && (marks.comma || semicolons))
        return value;
    return marks.point && !marks.comma && !semicolons && !strchr(word, '%') ? round(1000 * value)
                                                                            : FAULTY_VALUE;
}

/* Dates whose order is in doubt stay faulty until the column's other dates tell it, or else
 * those of training. */
typedef struct date_order {
    bool day_first;
    bool month_first;
    bool in_doubt;
} date_order;

static double evaluate(const cell_table *table, int64_t column, const char *word, locale_t c_locale,
                       unsigned trained, date_order *order) {
    double value;
    const number_form form = spell_number(text_of(word), c_locale, &value);
    if (form == FORM_COMMA_OR_THOUSANDS)
        return settle_comma(table, column, trained, word, value);
    if (form != FORM_TEXT)
        return form == FORM_INFINITE ? FAULTY_VALUE : value;
    if (spells_no_number(text_of(word)))
        return NAN;
    const date_readings date = spell_date(word, c_locale);
    if (isnan(date.day_first) && isnan(date.month_first))
        return TEXT_VALUE;
    order->day_first |= isnan(date.month_first);
    order->month_first |= isnan(date.day_first);
    if (isnan(date.day_first) || isnan(date.month_first) || date.day_first == date.month_first)
        return fmax(date.day_first, date.month_first);
    order->in_doubt = true;
    const bool told = order->day_first || order->month_first;
    const bool day_first = told ? order->day_first : trained & NOTATION_DAY_FIRST;
    const bool month_first = told ? order->month_first : trained & NOTATION_MONTH_FIRST;
    if (day_first == month_first)
        return FAULTY_VALUE;
    return day_first ? date.day_first : date.month_first;
}

plssvm_status evaluate_words_as(pool *pool, const cell_table *table, int64_t column,
                                locale_t c_locale, unsigned *notation, const double **result) {
    enum { WORDS_PER_CHECK = 1 << 14 };
    static const double ONLY_MISSING[] = {NAN};
    const name_table *words = &table->columns[column].words;
    *result = ONLY_MISSING - MISSING_WORD;
    if (words->count == 0)
        return PLSSVM_OK;
    double *values = TAKE(pool, double, words->count + 1);
    TRY(pool->status);
    *values++ = NAN;
    date_order order = {0};
    for (int pass = 0; pass < 1 + order.in_doubt; pass++)
        for (int64_t word = 0; word < words->count; word++) {
            values[word] = evaluate(table, column, words->names[word], c_locale, *notation, &order);
            if ((word + 1) % WORDS_PER_CHECK == 0)
                TRY(monitor_check(pool->monitor));
        }
    if (order.day_first || order.month_first)
        *notation &= ~(unsigned)(NOTATION_DAY_FIRST | NOTATION_MONTH_FIRST);
    *notation |=
        (order.day_first ? NOTATION_DAY_FIRST : 0) | (order.month_first ? NOTATION_MONTH_FIRST : 0);
    *result = values;
    return PLSSVM_OK;
}

#define AMBIGUOUS(mark)                                                                            \
    "the number is ambiguous: its " mark " may be decimal, or separate thousands; save the file "  \
    "with one decimal mark, and without such separators"

static const char *fault_of(const char *word, locale_t c_locale) {
    const number_form form = spell_number(text_of(word), c_locale, &(double){0});
    return form == FORM_INFINITE ? "the value is not finite"
           : form == FORM_TEXT   ? "the date is ambiguous: either its day or its month may come "
                                   "first; write dates as in 2024-12-31"
                                 : AMBIGUOUS("comma");
}

plssvm_status require_numbers(monitor *monitor, const cell_table *table, int64_t column,
                              const double *values, row_list rows, bool may_lack,
                              locale_t c_locale) {
    for (int64_t i = 0; i < rows.count; i++) {
        const int64_t row = listed_row(rows, i);
        const double cell = cell_at(table, row, column);
        const double value = cell_value(values, cell);
        if (isfinite(value) || (isnan(value) && may_lack))
            continue;
        return refuse_cell(
            monitor, table, column, place_of_word(table, row, column),
            isnan(value) ? "the value is missing, and only a model of a table can fill it in"
            : value == TEXT_VALUE
                ? "the value is not a number, and this is a column of numbers"
                : fault_of(table->columns[column].words.names[word_of(cell)], c_locale));
    }
    return PLSSVM_OK;
}

plssvm_status check_points(monitor *monitor, const cell_table *table, int64_t column,
                           unsigned trained) {
    const place doubtful = table->columns[column].doubtful_point;
    const decimal_marks marks = marks_for(table, column, trained);
    return doubtful.line > 0 && !marks.point && (marks.comma || has_semicolons(table))
               ? refuse_cell(monitor, table, column, doubtful, AMBIGUOUS("point"))
               : PLSSVM_OK;
}

const char *category_name(const cell_table *table, int64_t column, double cell, locale_t c_locale,
                          char buffer[NUMBER_SIZE + 1]) {
    if (isnan(cell)) {
        if (word_of(cell) == MISSING_WORD)
            return "";
        const char *word = table->columns[column].words.names[word_of(cell)];
        const number_form form = spell_number(text_of(word), c_locale, &cell);
        if (form < FORM_WHOLE || form == FORM_COMMA_OR_THOUSANDS || has_spare_zero(text_of(word)) ||
            (table->layout->format == FORMAT_ARFF && strspn(word, "-.0123456789") < strlen(word)))
            return word;
    }
    *number_write(buffer, cell + 0.0, c_locale) = '\0'; /* which makes no negative zero */
    return buffer;
}

void survey_add(column_survey *survey, double value, int64_t count) {
    if (count == 0 || isnan(value) || value == TEXT_VALUE) {
        *(isnan(value) ? &survey->missing : &survey->texts) += count;
        return;
    }
    survey->low = survey->numbers == 0 || value < survey->low ? value : survey->low;
    survey->high = survey->numbers == 0 || value > survey->high ? value : survey->high;
    survey->numbers += count;
    survey->sum += (long double)value * count;
    survey->has_fractions = survey->has_fractions || value != floor(value);
    if (survey->distinct > FEW_NUMBERS)
        return;
    for (int i = 0; i < survey->distinct; i++)
        if (survey->first_numbers[i] == value)
            return;
    survey->first_numbers[survey->distinct++] = value;
}

/* Among a few numbers, words that recur are categories too, as in 1, 2, 3+. Among many, a few kinds
 * of word are mistakes or marks such as "unknown", and many kinds are codes such as A17. */
bool is_text_column(const cell_table *table, int64_t column, const double *values,
                    const column_survey *survey) {
    enum { RECURRENCE = 3, RARE_AMONG_FEW = 50, FEW_KINDS = 3, RARE_AMONG_MANY = 10 };
    const column_type type = table->layout->columns[column].type;
    if (type != TYPE_ANY)
        return type >= TYPE_NOMINAL;
    const int64_t texts = survey->texts;
    const int64_t all = texts + survey->numbers;
    int64_t kinds = 0;
    for (int64_t word = 0; word < table->columns[column].words.count; word++)
        kinds += values[word] == TEXT_VALUE;
    if (texts == 0 || survey->distinct > FEW_NUMBERS)
        return kinds > FEW_KINDS && RARE_AMONG_MANY * texts >= all;
    return texts > survey->numbers ||
           (texts >= RECURRENCE * kinds && RARE_AMONG_FEW * texts >= all);
}
