#include "table/encode.h"

#include "io/name_token.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ROWS_PER_CHECK = 1 << 14 };

/* In place of an indicator's index: a contrast's first category has none, as an unknown one. */
enum { NO_FEATURE = 0, UNKNOWN = -1 };

/* What a column's words become, from MISSING_WORD on. */
typedef struct column_code {
    const double *values; /* for numbers */
    int32_t *features;    /* for categories */
    bool implied;         /* a cell that is not stored must be looked at too */
} column_code;

typedef struct encoder {
    const cell_table *table;
    row_list rows;
    schema_column *targets; /* they pass the order of dates on to the next piece */
    locale_t c_locale;
    bool *warned;
    column_code *codes;
    int32_t *implied; /* such columns */
    int64_t implied_count;
    csr *spent; /* the cells, if their arrays may be taken over */
    csr *out;
    int64_t entry;      /* the next of `out` */
    int32_t last_index; /* of the row so far */
    pool pool;
} encoder;

/* R and spreadsheets write TRUE where pandas writes True. Returns the category, or -1. */
static int64_t find_truth_value(const name_table *categories, const char *name) {
    static const char *const spellings[2][3] = {{"FALSE", "False", "false"},
                                                {"TRUE", "True", "true"}};
    for (int truth = 0; truth < LENGTH(spellings); truth++) {
        if (strcmp(name, truth ? "1" : "0") != 0 &&
            !text_equals_in_any_case(text_of(name), spellings[truth][2]))
            continue;
        for (int i = 0; i < LENGTH(spellings[truth]); i++) {
            const char *spelling = spellings[truth][i];
            const int64_t category = names_find(categories, spelling, strlen(spelling));
            if (category >= 0)
                return category;
        }
    }
    return -1;
}

static int32_t feature_of_category(const encoder *job, int64_t column, double cell) {
    const schema_column *target = &job->targets[column];
    char buffer[NUMBER_SIZE + 1];
    const char *name = category_name(job->table, column, cell, job->c_locale, buffer);
    int64_t category = names_find(&target->categories, name, strlen(name));
    if (category < 0)
        category = find_truth_value(&target->categories, name);
    const int64_t skipped = target->role == ROLE_CONTRAST;
    return category < 0         ? UNKNOWN
           : category < skipped ? NO_FEATURE
                                : (int32_t)(target->first_feature + category - skipped);
}

static plssvm_status prepare_column(encoder *job, int64_t column) {
    const cell_table *table = job->table;
    const double absent = absent_cell(table, column);
    column_code *code = &job->codes[column];
    if (job->targets[column].role == ROLE_NUMBER) {
        unsigned *notation = &job->targets[column].notation;
        TRY(check_points(job->pool.monitor, table, column, *notation));
        TRY(evaluate_words_as(&job->pool, table, column, job->c_locale, notation, &code->values));
        code->implied = isnan(absent);
    } else {
        const int64_t words = table->columns[column].words.count;
        int32_t *features = TAKE(&job->pool, int32_t, words + 1);
        TRY(job->pool.status);
        code->features = features - MISSING_WORD;
        for (int64_t word = MISSING_WORD; word < words; word++)
            code->features[word] = feature_of_category(job, column, word_cell(word));
        code->implied = feature_of_category(job, column, absent) != NO_FEATURE;
    }
    if (code->implied)
        job->implied[job->implied_count++] = (int32_t)column;
    return PLSSVM_OK;
}

static void warn_of_unknown(const encoder *job, int64_t row, int64_t column, double cell) {
    const table_layout *layout = job->table->layout;
    char buffer[NUMBER_SIZE + 1];
    *job->warned = true;
    monitor_warn(
        job->pool.monitor,
        "%s: line %" PRId64 ", column '%s': training saw no '%s'; this and any other new "
        "category count as none of the known ones",
        layout->file, job->table->lines[row], name_quote(layout->names.names[column]).letters,
        name_quote(category_name(job->table, column, cell, job->c_locale, buffer)).letters);
}

static inline plssvm_status encode_cell(encoder *job, int64_t row, int64_t column, double cell) {
    const schema_column *target = &job->targets[column];
    int32_t feature = gives_features(target) ? (int32_t)target->first_feature : NO_FEATURE;
    double value = 1;
    bool filled = false;
    if (target->role == ROLE_NUMBER) {
        value = cell_value(job->codes[column].values, cell);
        filled = isnan(value);
        value = filled ? target->fill : value;
        if (!isfinite(value))
            return require_numbers(job->pool.monitor, job->table, column, job->codes[column].values,
                                   (row_list){&row, 1}, false, job->c_locale);
    } else if (gives_features(target)) {
        feature = isnan(cell) ? job->codes[column].features[word_of(cell)]
                              : feature_of_category(job, column, cell);
        if (feature == UNKNOWN && !*job->warned)
            warn_of_unknown(job, row, column, cell);
    }
    if (feature > NO_FEATURE && value != 0) {
        job->out->indices[job->entry] = feature;
        job->out->values[job->entry++] = value;
        job->last_index = !filled && feature > job->last_index ? feature : job->last_index;
    }
    return PLSSVM_OK;
}

static plssvm_status encode_row(encoder *job, int64_t row) {
    const csr *cells = &job->table->cells;
    const int64_t end = cells->starts[row + 1];
    const int64_t first = job->entry;
    for (int64_t entry = cells->starts[row], next = 0; entry < end || next < job->implied_count;) {
        const int64_t stored = entry < end ? cells->indices[entry] : INT64_MAX;
        const int64_t implied = next < job->implied_count ? job->implied[next] : INT64_MAX;
        next += implied <= stored;
        TRY(stored <= implied ? encode_cell(job, row, stored, cells->values[entry++])
                              : encode_cell(job, row, implied, absent_cell(job->table, implied)));
    }
    int64_t count = job->entry - first; /* the table's columns may be in any order */
    csr_tidy_row(job->out->indices + first, job->out->values + first, false, &count);
    return PLSSVM_OK;
}

/* Whether each feature comes from a stored cell, which it can then overwrite. */
static bool fits_in_place(const encoder *job) {
    const csr *cells = &job->table->cells;
    int64_t stored = 0;
    for (int64_t entry = 0; job->implied_count > 0 && entry < csr_nonzeros(cells); entry++)
        stored += job->codes[cells->indices[entry]].implied;
    return stored == cells->rows * job->implied_count;
}

static plssvm_status allocate_features(const encoder *job) {
    const int64_t rows = job->rows.count;
    const int64_t most = smaller(csr_nonzeros(&job->table->cells) + rows * job->implied_count,
                                 rows * layout_width(job->table->layout));
    const bool in_place = job->spent && fits_in_place(job);
    TRY(csr_allocate(job->pool.monitor, rows, in_place ? 0 : most, job->out));
    if (in_place) {
        free(job->out->indices);
        free(job->out->values);
        job->out->indices = job->spent->indices;
        job->out->values = job->spent->values;
    }
    return PLSSVM_OK;
}

static plssvm_status encode(encoder *job) {
    monitor *monitor = job->pool.monitor;
    const int64_t width = layout_width(job->table->layout);
    const int64_t rows = job->rows.count;
    job->codes = TAKE(&job->pool, column_code, width);
    job->implied = TAKE(&job->pool, int32_t, width);
    TRY(job->pool.status);
    for (int64_t column = 0; column < width; column++)
        if (gives_features(&job->targets[column]))
            TRY(prepare_column(job, column));
    TRY(allocate_features(job));
    if (!(job->out->last_indices = memory_resize(monitor, NULL, rows, sizeof(int32_t))))
        return PLSSVM_ERROR_MEMORY;
    for (int64_t i = 0; i < rows; job->out->starts[++i] = job->entry) {
        job->last_index = -1;
        TRY(encode_row(job, listed_row(job->rows, i)));
        job->out->last_indices[i] = job->last_index;
        if (i % ROWS_PER_CHECK == 0)
            TRY(monitor_check(monitor));
    }
    return PLSSVM_OK;
}

plssvm_status encode_cells(monitor *monitor, locale_t c_locale, const cell_table *table,
                           row_list rows, const column_match *match, bool *warned, csr *features) {
    encoder job = {table,
                   rows,
                   match->targets,
                   c_locale,
                   warned,
                   .out = features,
                   .pool = {.monitor = monitor}};
    const plssvm_status status = encode(&job);
    pool_free(&job.pool);
    return status;
}

plssvm_status encode_cells_in_place(monitor *monitor, locale_t c_locale, cell_table *table,
                                    row_list rows, const column_match *match, csr *features) {
    csr *cells = &table->cells;
    encoder job = {table,         rows,           match->targets,  c_locale,
                   &(bool){true}, .spent = cells, .out = features, .pool = {.monitor = monitor}};
    const plssvm_status status = encode(&job);
    pool_free(&job.pool);
    const int64_t count = cells->rows;
    if (features->values == cells->values)
        *cells = (csr){.starts = cells->starts};
    csr_free(cells);
    cells->rows = count;
    return status;
}
