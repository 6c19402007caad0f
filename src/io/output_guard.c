/* Tells a data file, which an output must not replace by mistake, from the results of earlier runs.
 * It is less strict than the reader, so that a data file with an error in it is kept too. */
#include "context/context.h"
#include "io/number.h"
#include "io/output.h"
#include "io/row_parser.h"
#include "table/arff.h"
#include "table/csv_sample.h"

#include <string.h>
#include <strings.h>

enum { WINDOW_BYTES = 1 << 16 };

static bool is_entry(text token, locale_t c_locale) {
    char *colon = memchr(token.begin, ':', text_length(token));
    int32_t index;
    double value;
    if (!colon || index_read((text){token.begin, colon}, &index))
        return false;
    const text number =
        colon + 1 < token.end ? (text){colon + 1, token.end} : token_next(token.end);
    return number_read(number.begin, number.end, c_locale, &value) != NOT_A_NUMBER;
}

/* A row's first entry follows its label and its qid, if it has those. */
static bool begins_row(text first, locale_t c_locale) {
    return is_entry(first, c_locale) || is_entry(token_next(skip_query_id(first.end)), c_locale);
}

/* Whether lines begin as a file of ours does that may hold commas. */
static bool is_result(text lines) {
    static const char *const beginnings[] = {"{",
                                             "<!DOCTYPE html>",
                                             "<svg ",
                                             "svm_type ",
                                             "plssvm_network ",
                                             "labels ",
                                             "prediction,\"probability ",
                                             "prediction,\"score ",
                                             "prediction,lower,upper",
                                             "prediction,deviation",
                                             "\"prediction ",
                                             "name,report,backend,device,workload,"};
    for (int i = 0; !text_is_empty(lines) && i < LENGTH(beginnings); i++)
        if (strncmp(lines.begin, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    return !text_is_empty(lines) &&
           strncmp(lines.begin, "prediction\n", strlen("prediction\n")) == 0;
}

static text line_at(char *begin) {
    return (text){begin, begin + strcspn(begin, "\r\n")};
}

static bool recurs(text line, text lines) {
    for (char *other = lines.begin; other < lines.end; other = next_line(other, lines.end))
        if (other != line.begin && strncmp(other, line.begin, text_length(line)) == 0 &&
            is_line_end(other[text_length(line)]))
            return true;
    return false;
}

/* Predictions of classes such as `Smith, John` look like a table. But most of their lines recur,
 * even the first, and their commas are those of prose, or are not in every line. */
static bool is_list_of_classes(text lines) {
    enum { LOOKED_AT = 200 };
    int count = 0;
    int recurring = 0;
    int with_commas = 0;
    bool prose = true;
    for (char *begin = lines.begin; begin < lines.end && count < LOOKED_AT;
         begin = next_line(begin, lines.end)) {
        const text line = line_at(begin);
        if (text_is_empty(line) || begin + strcspn(begin, "\t;|\r\n") < line.end)
            return false;
        count++;
        recurring += recurs(line, lines);
        with_commas += memchr(begin, ',', text_length(line)) != NULL;
        for (const char *cursor = begin; cursor < line.end; cursor++)
            prose &= *cursor != ',' || (cursor[1] == ' ' && !is_digit(cursor[2]));
    }
    return 2 * recurring > count && recurs(line_at(lines.begin), lines) &&
           (prose || with_commas < count);
}

/* Whether a name stands above lines that each hold a number, or none. */
static bool is_column_of_numbers(text lines, locale_t c_locale) {
    int numbers = 0;
    for (char *begin = lines.begin; begin < lines.end; begin = next_line(begin, lines.end)) {
        const text line = line_at(begin);
        const bool is_number = spell_number(line, c_locale, &(double){0}) != FORM_TEXT;
        if (begin == lines.begin ? is_number || recurs(line, lines)
                                 : !is_number && !spells_missing(line))
            return false;
        numbers += is_number;
    }
    return numbers > 0;
}

/* Predictions in a file named .csv have our header, so other lines there are data. */
static bool is_table(const text_source *source, locale_t c_locale) {
    const text lines = source->window;
    const char *ending = strrchr(source->name, '.');
    if (text_is_empty(lines) || is_result(lines))
        return false;
    if (ending && strcasecmp(ending, ".csv") == 0)
        return next_line(lines.begin, lines.end) < lines.end;
    return looks_like_table(lines, (table_hints){0}, c_locale)
               ? !is_list_of_classes(lines)
               : is_column_of_numbers(lines, c_locale);
}

/* A model's vectors look like rows, so the search ends with its header. */
static plssvm_status find_data(text_source *source, locale_t c_locale, bool *found) {
    TRY(text_source_fill(source));
    *found = is_table(source, c_locale);
    if (*found)
        return PLSSVM_OK;
    bool has_model_type = false;
    for (text first;; text_source_skip(source)) {
        TRY(first_token(source, &first));
        *found =
            !text_is_empty(first) && (arff_begins_header(first) || begins_row(first, c_locale));
        if (*found || text_is_empty(first) || (has_model_type && text_equals(first, "SV")))
            return PLSSVM_OK;
        has_model_type |= text_equals(first, "svm_type");
    }
}

plssvm_status plssvm_output_spare_data(plssvm_context *context, const char *path) {
    BEGIN_CALL(context, path);
    monitor *monitor = &context->monitor;
    if (!output_would_replace(path))
        return PLSSVM_OK;
    monitor_phase(monitor, PLSSVM_PHASE_READING);
    text_source source;
    bool found = false;
    plssvm_status status =
        text_source_open(monitor, strcmp(path, "-") == 0 ? "./-" : path, WINDOW_BYTES, &source);
    if (status == PLSSVM_OK)
        status = find_data(&source, context->c_locale, &found);
    text_source_close(&source);
    if (status != PLSSVM_ERROR_DATA && status != PLSSVM_ERROR_FILE)
        return found ? FAIL(monitor, PLSSVM_ERROR_DATA, "%s is a data file", path) : status;
    monitor_recover(monitor);
    return FAIL(monitor, PLSSVM_ERROR_DATA, "%s cannot be read as text, and may be a data file",
                path);
}
