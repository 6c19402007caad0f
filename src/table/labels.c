#include "table/labels.h"

#include "io/name_token.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct label_job {
    label_reading *reading;
    const cell_table *table;
    int64_t column;
    const name_table *words;
    const double *values; /* of the words */
    pool pool;
} label_job;

/* Whether each of ARFF's classes spells a different whole number. 01 and 1 are two classes. */
static bool are_whole_numbers(const label_job *job) {
    const name_table *words = job->words;
    for (int64_t word = 0; word < words->count; word++) {
        const text name = text_of(words->names[word]);
        double number;
        if (number_read(name.begin, name.end, job->reading->c_locale, &number) ||
            !is_class_label(number) || number != job->values[word])
            return false;
        for (int64_t other = 0; other < word; other++)
            if (job->values[other] == number)
                return false;
    }
    return true;
}

static bool has_leading_zero(const name_table *words) {
    for (int64_t word = 0; word < words->count; word++)
        if (words->names[word][0] == '0' && is_digit(words->names[word][1]))
            return true;
    return false;
}

/* Whether a few classes would be lost or changed as numbers: None, $100, 100% or a date. */
static bool are_names_like_numbers(const label_job *job, const column_survey *survey) {
    enum { ROWS_PER_CLASS = 10 };
    const int64_t classes = job->words->count;
    if (survey->texts > 0 || classes > MAX_CLASSES ||
        classes > larger(FEW_NUMBERS, survey->numbers / ROWS_PER_CLASS))
        return false;
    for (int64_t word = 0; word < classes; word++) {
        const text name = text_of(job->words->names[word]);
        double number;
        if (isnan(job->values[word])
                ? !survey->has_fractions && text_equals_in_any_case(name, "none")
                : number_read(name.begin, name.end, job->reading->c_locale, &number) ==
                      NOT_A_NUMBER)
            return true;
    }
    return false;
}

static bool are_text(const label_job *job) {
    const cell_table *table = job->table;
    const plssvm_label_kind kind = job->reading->kind;
    if (kind == PLSSVM_LABELS_TEXT)
        return true;
    if (table->layout->columns[job->column].type == TYPE_NOMINAL)
        return job->words->count > MAX_CLASSES || !are_whole_numbers(job);
    column_survey survey = {0};
    for (int64_t row = 0; row < table->cells.rows; row++)
        survey_add(&survey, cell_value(job->values, cell_at(table, row, job->column)), 1);
    if (kind == PLSSVM_LABELS_QUANTITIES)
        return survey.numbers == 0 && survey.texts > 0 && !job->reading->only_scored;
    return is_text_column(table, job->column, job->values, &survey) ||
           are_names_like_numbers(job, &survey) ||
           (survey.texts == 0 && !survey.has_fractions && job->words->count <= MAX_CLASSES &&
            has_leading_zero(job->words));
}

/* Fails at a label that is no number, unless the labels are only scored. Then it warns, once. */
static plssvm_status excuse(const label_job *job, plssvm_status status) {
    monitor *monitor = job->pool.monitor;
    if (status != PLSSVM_ERROR_DATA || !job->reading->only_scored)
        return status;
    if (!job->reading->warned)
        monitor_warn(monitor, "%s; rows with such labels are predicted, but not scored",
                     monitor->message);
    job->reading->warned = true;
    monitor_recover(monitor);
    return PLSSVM_OK;
}

static plssvm_status number_class(const label_job *job, const char *name, double *label) {
    monitor *monitor = job->pool.monitor;
    const table_layout *layout = job->table->layout;
    int64_t number;
    TRY(names_intern(monitor, &job->reading->names, name, strlen(name), &number));
    *label = (double)number;
    return number < MAX_CLASSES
               ? PLSSVM_OK
               : FAIL(monitor, PLSSVM_ERROR_DATA,
                      "%s: the labels, in column '%s', are text, and " TOO_MANY_CLASSES,
                      layout->file, name_quote(layout->names.names[job->column]).letters);
}

/* As it was typed, if it is a word. */
static const char *spelled_cell(const cell_table *table, int64_t column, double cell,
                                locale_t c_locale, char buffer[NUMBER_SIZE + 1]) {
    return isnan(cell) && word_of(cell) != MISSING_WORD
               ? table->columns[column].words.names[word_of(cell)]
               : category_name(table, column, cell, c_locale, buffer);
}

/* A missing label is NaN. */
static plssvm_status read_text(const label_job *job, plssvm_dataset *dataset) {
    const cell_table *table = job->table;
    const name_table *declared = &table->layout->columns[job->column].values;
    for (int64_t value = 0; value < declared->count; value++)
        TRY(number_class(job, declared->names[value], &(double){0}));
    for (int64_t row = 0; row < table->cells.rows; row++) {
        char buffer[NUMBER_SIZE + 1];
        const double cell = cell_at(table, row, job->column);
        const char *name = spelled_cell(table, job->column, cell, job->reading->c_locale, buffer);
        dataset->labels[row] = NAN;
        if (*name)
            TRY(number_class(job, name, &dataset->labels[row]));
    }
    return names_copy(job->pool.monitor, &job->reading->names, &dataset->names);
}

/* One of several labels may be a word that says whether it applies. */
static plssvm_status evaluate_flags(label_job *job) {
    static const char *const words[] = {"no", "yes", "false", "true"};
    double *values = TAKE(&job->pool, double, job->words->count + 1);
    TRY(job->pool.status);
    memcpy(values++, job->values + MISSING_WORD, (size_t)(job->words->count + 1) * sizeof *values);
    for (int64_t word = 0; word < job->words->count; word++)
        for (int i = 0; i < LENGTH(words); i++)
            if (text_equals_in_any_case(text_of(job->words->names[word]), words[i]))
                values[word] = i % 2;
    job->values = values;
    return PLSSVM_OK;
}

static plssvm_status read_numbers(const label_job *job, plssvm_dataset *dataset) {
    const cell_table *table = job->table;
    double *labels = dataset->labels + (table->columns[job->column].target - 1) * table->cells.rows;
    TRY(excuse(job,
               require_numbers(job->pool.monitor, table, job->column, job->values,
                               (row_list){NULL, table->cells.rows}, true, job->reading->c_locale)));
    const plssvm_status points = check_points(job->pool.monitor, table, job->column, 0);
    TRY(excuse(job, points));
    for (int64_t row = 0; row < table->cells.rows; row++) {
        const double value = cell_value(job->values, cell_at(table, row, job->column));
        const double label = isfinite(value) && points == PLSSVM_OK ? value : NAN;
        labels[row] = label;
        if (!dataset->odd_label[0] && !isnan(label) && !is_class_label(label))
            snprintf(dataset->odd_label, sizeof dataset->odd_label,
                     "line %" PRId64 ", column '%s': '%.15g'", table->lines[row],
                     name_quote(table->layout->names.names[job->column]).letters, label);
    }
    return PLSSVM_OK;
}

static plssvm_status drop_unlabelled(monitor *monitor, int64_t labelled, plssvm_dataset *dataset) {
    dataset->kept_rows = memory_resize(monitor, NULL, labelled, sizeof(int64_t));
    if (!dataset->kept_rows)
        return PLSSVM_ERROR_MEMORY;
    int64_t first_line = 0;
    for (int64_t row = 0, kept = 0; row < dataset->rows.rows; row++) {
        if (isnan(dataset->labels[row])) {
            first_line = first_line ? first_line : dataset->cells->lines[row];
            continue;
        }
        dataset->kept_rows[kept++] = row;
    }
    for (int64_t i = 0; i < labelled * dataset->targets; i++)
        dataset->labels[i] = label_at(dataset, dataset->kept_rows[i % labelled], i / labelled);
    const int64_t dropped = dataset->rows.rows - labelled;
    monitor_warn(monitor, "%s: %" PRId64 " %s left out, %s line %" PRId64, dataset->name, dropped,
                 dropped == 1 ? "row without a label is" : "rows without a label are",
                 dropped == 1 ? "at" : "the first at", first_line);
    dataset->rows.rows = labelled;
    return PLSSVM_OK;
}

static plssvm_status weigh_unlabelled(monitor *monitor, plssvm_dataset *dataset) {
    dataset->weights = memory_resize(monitor, NULL, dataset->rows.rows, sizeof(double));
    for (int64_t row = 0; dataset->weights && row < dataset->rows.rows; row++) {
        dataset->weights[row] = !isnan(dataset->labels[row]);
        for (int64_t target = 0; dataset->weights[row] == 0 && target < dataset->targets; target++)
            dataset->labels[row + target * dataset->rows.rows] = 0;
    }
    dataset->lacks_labels = true;
    return dataset->weights ? PLSSVM_OK : PLSSVM_ERROR_MEMORY;
}

static plssvm_status read_column(label_job *job, int64_t column, plssvm_dataset *dataset) {
    job->column = column;
    job->words = &job->table->columns[column].words;
    TRY(evaluate_words(&job->pool, job->table, column, job->reading->c_locale, &job->values));
    if (dataset->targets > 1)
        TRY(evaluate_flags(job));
    return dataset->targets == 1 && are_text(job) ? read_text(job, dataset)
                                                  : read_numbers(job, dataset);
}

/* A row that lacks any of its labels lacks the first. */
static plssvm_status read_columns(label_job *job, plssvm_dataset *dataset) {
    monitor *monitor = job->pool.monitor;
    const int64_t rows = dataset->rows.rows;
    dataset->targets = job->table->targets;
    dataset->labels = memory_resize(monitor, NULL, rows * dataset->targets, sizeof(double));
    if (!dataset->labels)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t column = 0; column < layout_width(job->table->layout); column++)
        if (job->table->columns[column].target > 0)
            TRY(read_column(job, column, dataset));
    for (int64_t i = rows; i < rows * dataset->targets; i++)
        dataset->labels[i % rows] = isnan(dataset->labels[i]) ? NAN : dataset->labels[i % rows];
    int64_t labelled = 0;
    for (int64_t row = 0; row < rows; row++)
        labelled += !isnan(dataset->labels[row]);
    if (labelled == 0) {
        free(dataset->labels);
        dataset->labels = NULL;
        names_free(&dataset->names);
    }
    if (labelled == 0 || labelled == rows)
        return PLSSVM_OK;
    return job->reading->drops_rows ? drop_unlabelled(monitor, labelled, dataset)
                                    : weigh_unlabelled(monitor, dataset);
}

plssvm_status read_labels(monitor *monitor, label_reading *reading, plssvm_dataset *dataset) {
    const cell_table *table = dataset->cells;
    dataset->rows.rows = table->cells.rows;
    if (table->label == NO_LABEL)
        return PLSSVM_OK;
    label_job job = {reading, table, .pool = {.monitor = monitor}};
    const plssvm_status status = read_columns(&job, dataset);
    pool_free(&job.pool);
    return status;
}

plssvm_status read_groups(monitor *monitor, locale_t c_locale, plssvm_dataset *dataset) {
    const cell_table *table = dataset->cells;
    const int64_t column = table->layout->groups;
    dataset->groups = memory_resize(monitor, NULL, dataset->rows.rows, sizeof(int64_t));
    name_table names = {0};
    plssvm_status status = dataset->groups ? PLSSVM_OK : PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; status == PLSSVM_OK && i < dataset->rows.rows; i++) {
        char buffer[NUMBER_SIZE + 1];
        const double cell = cell_at(table, listed_row(rows_of_table(dataset), i), column);
        const char *name = spelled_cell(table, column, cell, c_locale, buffer);
        dataset->groups[i] = -1 - i;
        if (*name)
            status = names_intern(monitor, &names, name, strlen(name), &dataset->groups[i]);
    }
    names_free(&names);
    return status;
}
