#include "table/inference.h"

#include "core/sort.h"
#include "io/name_token.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS_PER_CHECK = 1 << 14 };

typedef struct column_facts {
    const double *values; /* of its words */
    column_survey survey;
    const char *left_out; /* what it holds, if that is why */
    bool *met;            /* for categories: by word, from MISSING_WORD on */
    int64_t stored;       /* cells that a pass has met */
} column_facts;

typedef struct inference {
    const cell_table *table;
    row_list rows;
    locale_t c_locale;
    plssvm_column_use use;
    plssvm_schema *schema;
    column_facts *facts;
    pool pool;
} inference;

typedef plssvm_status cell_visitor(inference *job, int64_t column, double cell, int64_t count);

/* Visits each stored cell, and then for each column all that are not stored. */
static inline plssvm_status visit_cells(inference *job, cell_visitor *visit) {
    const csr *cells = &job->table->cells;
    for (int64_t i = 0; i < job->rows.count; i++) {
        const int64_t row = listed_row(job->rows, i);
        for (int64_t entry = cells->starts[row]; entry < cells->starts[row + 1]; entry++) {
            job->facts[cells->indices[entry]].stored++;
            TRY(visit(job, cells->indices[entry], cells->values[entry], 1));
        }
        if (i % ROWS_PER_CHECK == 0)
            TRY(monitor_check(job->pool.monitor));
    }
    for (int64_t column = 0; column < layout_width(job->table->layout); column++) {
        const int64_t absent = job->rows.count - job->facts[column].stored;
        job->facts[column].stored = 0;
        if (absent > 0)
            TRY(visit(job, column, absent_cell(job->table, column), absent));
    }
    return PLSSVM_OK;
}

static plssvm_status survey_cell(inference *job, int64_t column, double cell, int64_t count) {
    column_facts *facts = &job->facts[column];
    survey_add(&facts->survey, cell_value(facts->values, cell), count);
    return PLSSVM_OK;
}

static plssvm_status collect_category(inference *job, int64_t column, double cell, int64_t count) {
    bool *met = job->facts[column].met;
    if (!met || (isnan(cell) && met[word_of(cell)]))
        return PLSSVM_OK;
    if (isnan(cell))
        met[word_of(cell)] = true;
    char buffer[NUMBER_SIZE + 1];
    const char *name = category_name(job->table, column, cell, job->c_locale, buffer);
    return names_intern(job->pool.monitor, &job->schema->columns[column].categories, name,
                        strlen(name), &count);
}

/* As in id, PassengerId, user_id or row number. */
static bool is_called_identifier(const char *name) {
    static const char *const words[] = {"id",  "index", "no", "no.",        "nr",
                                        "row", "rowid", "#",  "row number", "rownames"};
    const text whole = text_of(name);
    for (int i = 0; i < LENGTH(words); i++)
        if (text_equals_in_any_case(whole, words[i]))
            return true;
    if (text_length(whole) < 3 || !text_equals_in_any_case((text){whole.end - 2, whole.end}, "id"))
        return false;
    const char before = whole.end[-3];
    return strchr(" _-.", before) || (whole.end[-2] == 'I' && before >= 'a' && before <= 'z');
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Whether a column is named like an identifier, and nearly all its whole numbers differ. Numbers
 * alone cannot tell: 1, 2, 3, ... may be the days of a series. A failure stays in the monitor. */
static bool holds_identifying_numbers(inference *job, int64_t column) {
    enum { ROWS_PER_REPEAT = 10 };
    const table_layout *layout = job->table->layout;
    const column_facts *facts = &job->facts[column];
    if (layout->format != FORMAT_CSV || !is_called_identifier(layout->names.names[column]) ||
        facts->survey.has_fractions)
        return false;
    double *numbers = TAKE(&job->pool, double, job->rows.count);
    int64_t count = 0;
    for (int64_t i = 0; numbers && i < job->rows.count; i++) {
        numbers[count] =
            cell_value(facts->values, cell_at(job->table, listed_row(job->rows, i), column));
        count += !isnan(numbers[count]);
    }
    if (!numbers || sort_items(job->pool.monitor, numbers, count, sizeof *numbers, compare_numbers))
        return false;
    int64_t repeats = 0;
    for (int64_t i = 1; i < count; i++)
        repeats += numbers[i] == numbers[i - 1];
    return ROWS_PER_REPEAT * repeats <= count;
}

/* A category that hardly recurs teaches nothing about new rows. */
static bool hardly_recurs(const inference *job, int64_t column) {
    enum { FEWEST_TO_TELL = 4, MANY_KINDS = 20 };
    const column_survey *survey = &job->facts[column].survey;
    const int64_t filled = survey->numbers + survey->texts;
    const int64_t kinds = job->table->columns[column].words.count +
                          (survey->distinct > FEW_NUMBERS ? survey->numbers : survey->distinct);
    if (job->table->layout->columns[column].type == TYPE_NOMINAL)
        return false;
    return kinds > MANY_KINDS
               ? 2 * kinds > filled
               : kinds >= filled && filled == job->rows.count && filled >= FEWEST_TO_TELL;
}

/* Where a word's leading number ends, unless it has none, or is a code such as 007A or 12-AB. */
static const char *unit_of(const char *word) {
    if (!is_digit(word[*word == '-']) || (word[0] == '0' && is_digit(word[1])))
        return NULL;
    const char *unit = word + 1 + strspn(word + 1, "0123456789.,");
    return *unit == '-' || *unit == '_' ? NULL : unit;
}

/* Whether a column holds numbers, and no words but limits such as <0.01. */
static bool holds_limits(const inference *job, int64_t column) {
    const name_table *words = &job->table->columns[column].words;
    const column_facts *facts = &job->facts[column];
    for (int64_t word = 0; word < words->count; word++)
        if (facts->values[word] == TEXT_VALUE && !strchr("<>", *words->names[word]) &&
            strncmp(words->names[word], "\xe2\x89", 2) != 0) /* such as less than or equal */
            return false;
    return facts->survey.numbers > 0;
}

/* Measurements such as 12.5 mm would look like identifiers, and be lost. */
static plssvm_status refuse_units(const inference *job, int64_t column) {
    const name_table *words = &job->table->columns[column].words;
    const char *unit = words->count > 1 ? unit_of(words->names[0]) : NULL;
    for (int64_t word = 1; unit && word < words->count; word++)
        if (!unit_of(words->names[word]) || strcmp(unit_of(words->names[word]), unit) != 0)
            return PLSSVM_OK;
    for (int64_t row = 0; unit && *unit && row < job->table->cells.rows; row++) {
        const double cell = cell_at(job->table, row, column);
        if (isnan(cell) && word_of(cell) == 0)
            return refuse_cell(
                job->pool.monitor, job->table, column, place_of_word(job->table, row, column),
                "the column's numbers have a unit; remove that, or --ignore the column");
    }
    return PLSSVM_OK;
}

static plssvm_status start_categories(inference *job, int64_t column) {
    const cell_table *table = job->table;
    const bool contrast = table->sparse && table->layout->columns[column].type == TYPE_NOMINAL;
    bool *met = TAKE(&job->pool, bool, table->columns[column].words.count + 1);
    TRY(job->pool.status);
    job->facts[column].met = met - MISSING_WORD;
    job->schema->columns[column].role = contrast ? ROLE_CONTRAST : ROLE_CATEGORY;
    return contrast ? collect_category(job, column, absent_cell(table, column), 0) : PLSSVM_OK;
}

static plssvm_status choose_role(inference *job, int64_t column) {
    const cell_table *table = job->table;
    const column_type type = table->layout->columns[column].type;
    column_facts *facts = &job->facts[column];
    const column_survey *survey = &facts->survey;
    schema_column *chosen = &job->schema->columns[column];
    if (table->columns[column].target > 0) {
        chosen->role = ROLE_LABEL;
    } else if (is_passed_over(table->layout, column)) {
        facts->left_out = column == table->layout->groups          ? "the groups"
                          : table->layout->columns[column].ignored ? NULL
                                                                   : "row names";
    } else if (type != TYPE_NOMINAL && survey->missing == job->rows.count) {
        facts->left_out = job->use ? NULL : "empty";
        chosen->role = job->use ? ROLE_NUMBER : ROLE_IGNORED;
        chosen->fill = 0;
    } else if (is_text_column(table, column, facts->values, survey)) {
        if (!hardly_recurs(job, column))
            return start_categories(job, column);
        TRY(refuse_units(job, column));
        if (holds_limits(job, column))
            TRY(require_numbers(job->pool.monitor, table, column, facts->values, job->rows, true,
                                job->c_locale));
        facts->left_out = "identifiers or free text";
    } else if (survey->texts == 0 && holds_identifying_numbers(job, column)) {
        facts->left_out = "identifiers";
    } else {
        if (survey->texts > 0 || !isfinite(survey->low))
            TRY(require_numbers(job->pool.monitor, table, column, facts->values, job->rows, true,
                                job->c_locale));
        chosen->role = ROLE_NUMBER;
        chosen->notation |= notation_of_marks(table, column, survey->has_fractions);
        chosen->fill = job->use ? 0 : (double)(survey->sum / survey->numbers);
    }
    return PLSSVM_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* So that the features do not depend on the order of the rows. */
static plssvm_status sort_categories(monitor *monitor, schema_column *column) {
    const int64_t first = column->role == ROLE_CONTRAST;
    name_table unsorted = column->categories;
    column->categories = (name_table){0};
    plssvm_status status = sort_items(monitor, unsorted.names + first, unsorted.count - first,
                                      sizeof(char *), compare_names);
    if (status == PLSSVM_OK)
        status = names_copy(monitor, &unsorted, &column->categories);
    names_free(&unsorted);
    return status;
}

/* Typed by hand, Male and male are likely one category, but a and A may be two. */
static plssvm_status warn_of_case(monitor *monitor, const table_layout *layout, int64_t column,
                                  const name_table *names) {
    name_table folded = {0};
    plssvm_status status = PLSSVM_OK;
    for (int64_t i = 0; layout->format == FORMAT_CSV && i < names->count; i++) {
        quotation name = name_quote(names->names[i]);
        if (strlen(names->names[i]) < 2 || strcmp(name.letters, names->names[i]) != 0)
            continue;
        for (char *letter = name.letters; *letter; letter++)
            *letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter | 0x20 : *letter);
        const int64_t count = folded.count;
        TRY_OR_CLEAN(
            names_intern(monitor, &folded, name.letters, strlen(name.letters), &(int64_t){0}));
        if (folded.count > count)
            continue;
        monitor_warn(
            monitor,
            "%s: column '%s' has '%s' in other capitals too, and the two count as different",
            layout->file, name_quote(layout->names.names[column]).letters, names->names[i]);
        break;
    }
cleanup:
    names_free(&folded);
    return status;
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static char *list_left_out(const inference *job, char *text) {
    enum { SHOWN = 8 };
    int64_t count = 0;
    for (int64_t column = 0; column < schema_width(job->schema); column++)
        if (job->facts[column].left_out && count++ < SHOWN)
            text += sprintf(text, "%s'%s' (%s)", count == 1 ? "; left out: " : ", ",
                            name_quote(job->schema->names.names[column]).letters,
                            job->facts[column].left_out);
    return count > SHOWN ? text + sprintf(text, " and %" PRId64 " more", count - SHOWN) : text;
}

static void summarize(const inference *job, char *text) {
    const plssvm_schema *schema = job->schema;
    const int64_t numbers = schema_count(schema, ROLE_NUMBER);
    const int64_t categories = schema_category_columns(schema);
    int64_t filled = 0;
    for (int64_t column = 0; column < schema_width(schema); column++)
        filled +=
            schema->columns[column].role == ROLE_NUMBER ? job->facts[column].survey.missing : 0;
    text = stpcpy(text, schema->named ? "" : "no header; ");
    if (job->table->label == NO_LABEL)
        text = stpcpy(text, "no label");
    else
        text += sprintf(text, "the label is %s'%s'", schema->named ? "" : "column ",
                        name_quote(schema->names.names[job->table->label]).letters);
    if (job->table->targets > 1)
        text += sprintf(text, " and %" PRId64 " more", job->table->targets - 1);
    text += sprintf(text, "; %" PRId64 " column%s of numbers", numbers, plural(numbers));
    if (filled > 0)
        text += sprintf(text, " (%" PRId64 " empty cell%s filled in)", filled, plural(filled));
    if (categories > 0)
        text += sprintf(text, ", and %" PRId64 " of categories (%" PRId64 " indicator%s)",
                        categories, schema->features - numbers, plural(schema->features - numbers));
    list_left_out(job, text);
}

static plssvm_status infer(inference *job, plssvm_dataset *dataset) {
    monitor *monitor = job->pool.monitor;
    const table_layout *layout = job->table->layout;
    const int64_t width = layout_width(layout);
    TRY(schema_create(monitor, 0, &dataset->schema));
    plssvm_schema *schema = job->schema = dataset->schema;
    schema->named = layout->named;
    schema->open_ended = job->use == PLSSVM_COLUMNS_OPEN_ENDED;
    job->facts = TAKE(&job->pool, column_facts, width);
    dataset->summary = memory_resize(monitor, NULL, MESSAGE_SIZE, 1);
    TRY(monitor_status(monitor));
    for (int64_t column = 0; column < width; column++) {
        const char *name = layout->names.names[column];
        TRY(schema_add(monitor, schema, name, strlen(name)));
        TRY(evaluate_words_as(&job->pool, job->table, column, job->c_locale,
                              &schema->columns[column].notation, &job->facts[column].values));
    }
    TRY(visit_cells(job, survey_cell));
    for (int64_t column = 0; column < width; column++) {
        TRY(choose_role(job, column));
        const int64_t missing = job->facts[column].survey.missing;
        dataset->fills_cells |= !job->use && missing > 0 &&
                                (schema->columns[column].role == ROLE_NUMBER ||
                                 (missing == job->rows.count && !is_passed_over(layout, column)));
    }
    TRY(monitor_status(monitor));
    if (schema_category_columns(schema) > 0)
        TRY(visit_cells(job, collect_category));
    for (int64_t column = 0; column < width; column++)
        if (schema->columns[column].role > ROLE_NUMBER) {
            TRY(sort_categories(monitor, &schema->columns[column]));
            TRY(warn_of_case(monitor, layout, column, &schema->columns[column].categories));
        } else if (column == job->table->label) {
            TRY(warn_of_case(monitor, layout, column, &dataset->names));
        }
    TRY(schema_complete(monitor, schema));
    summarize(job, dataset->summary);
    if (schema_feature_columns(schema) == 0 && (width > 1 || layout->format == FORMAT_CSV))
        return FAIL(monitor, PLSSVM_ERROR_DATA, "%s has no column to learn from: %s", layout->file,
                    dataset->summary);
    return PLSSVM_OK;
}

plssvm_status infer_schema(monitor *monitor, locale_t c_locale, plssvm_column_use use,
                           plssvm_dataset *dataset) {
    inference job = {dataset->cells, rows_of_table(dataset), c_locale, use,
                     .pool = {.monitor = monitor}};
    const plssvm_status status = infer(&job, dataset);
    pool_free(&job.pool);
    return status;
}
