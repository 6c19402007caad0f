#include "table/csv_head.h"

#include <inttypes.h>

typedef struct head {
    text_source *source;
    const plssvm_reader_options *options;
    locale_t c_locale;
    csv_sample sample;
    int64_t first; /* the record after the titles */
    int64_t width;
    bool short_header; /* it has one cell less than the rows */
    int64_t shift;     /* 1 if that is the cell above the row names, as R writes it */
} head;

typedef enum cell_kind { KIND_MISSING, KIND_NUMBER, KIND_TEXT } cell_kind;

/* A date is a number here, whose value may be NaN. */
static cell_kind kind_of(const head *job, const char *cell, double *value) {
    if (spells_missing(text_of(cell)) || spells_no_number(text_of(cell)))
        return KIND_MISSING;
    if (spell_number(text_of(cell), job->c_locale, value) != FORM_TEXT)
        return KIND_NUMBER;
    const date_readings date = spell_date(cell, job->c_locale);
    *value = fmax(date.day_first, date.month_first);
    return isnan(*value) ? KIND_TEXT : KIND_NUMBER;
}

static int64_t count_kind(const head *job, int64_t record, cell_kind kind) {
    int64_t count = 0;
    for (int64_t column = 0; column < job->sample.records[record].fields; column++)
        count += kind_of(job, sampled_field(&job->sample, record, column), &(double){0}) == kind;
    return count;
}

/* Whether the next record of full width, among the first few, could be a header. */
static bool header_follows(const head *job, int64_t record) {
    enum { MOST_TITLES = 10 };
    const csv_sample *sample = &job->sample;
    for (int64_t next = record + 1; next < smaller(sample->count, MOST_TITLES + 1); next++)
        if (2 * sample->records[next].filled > sample->usual_fields)
            return count_kind(job, next, KIND_NUMBER) == 0 &&
                   count_kind(job, sample->count - 1, KIND_NUMBER) +
                           (sample->records[record].fields != sample->usual_fields - 1) >
                       0;
    return false;
}

/* Whether a record is as wide as the rows, and holds a category that the schema knows. */
static bool has_known_category(const head *job, int64_t record) {
    const plssvm_schema *schema = job->options->schema;
    if (job->sample.records[record].fields != job->sample.usual_fields)
        return false;
    for (int64_t index = 0; index < schema_width(schema); index++) {
        const name_table *known = &schema->columns[index].categories;
        for (int64_t column = 0; known->count > 0 && column < job->sample.usual_fields; column++) {
            const char *cell = sampled_field(&job->sample, record, column);
            if (*cell && names_find(known, cell, strlen(cell)) >= 0)
                return true;
        }
    }
    return false;
}

/* A spreadsheet gives a title as many separators as the rows have. R's header may have one less. */
static bool is_title(const head *job, int64_t record) {
    const sampled_record *at = &job->sample.records[record];
    const int64_t usual = job->sample.usual_fields;
    if (record + 1 == job->sample.count || count_kind(job, record, KIND_TEXT) == 0)
        return false;
    if (at->fields < usual - 1)
        return true;
    const bool begins_filled = *sampled_field(&job->sample, record, 0) != '\0';
    const bool mostly_empty = 2 * at->filled <= usual && (begins_filled || usual > 2);
    return (at->fields != usual || mostly_empty) && header_follows(job, record) &&
           !has_known_category(job, record);
}

/* How the first record's cells compare with those below them. */
typedef struct evidence {
    int64_t words_over_numbers;
    int64_t unique_words; /* above words that all recur */
    int64_t recurring_words;
    int64_t copies; /* of the whole record, if it has no numbers */
    int64_t numbers;
    bool numbers_ascend;
    bool fractions_below;
    int64_t counting; /* its first cells that are 0, 1, 2, ..., as pandas names columns */
} evidence;

static bool equals_first(const head *job, int64_t record) {
    for (int64_t column = 0; column < job->width; column++)
        if (strcmp(sampled_field(&job->sample, record, column),
                   sampled_field(&job->sample, job->first, column)) != 0)
            return false;
    return true;
}

static int64_t occurrences(const head *job, int64_t column, const char *word) {
    int64_t count = 0;
    for (int64_t record = job->first + 1; record < job->sample.count; record++)
        count += strcmp(sampled_field(&job->sample, record, column), word) == 0;
    return count;
}

/* Whether the first cells below the header all differ, and are quoted, text or counts. */
static bool could_be_row_names(const head *job) {
    const csv_sample *sample = &job->sample;
    /* Under one name, 1,5 may be a number. */
    const bool counts = sample->separator != ',' || sample->records[job->first].fields > 1;
    for (int64_t record = job->first + 1; record < sample->count; record++) {
        const char *cell = sampled_field(sample, record, 0);
        const bool is_count = counts && strspn(cell, "0123456789") == strlen(cell);
        const bool is_word = spell_number(text_of(cell), job->c_locale, &(double){0}) == FORM_TEXT;
        if (spells_missing(text_of(cell)) || occurrences(job, 0, cell) > 1 ||
            !(sample->records[record].begins_quoted || is_count || is_word))
            return false;
    }
    return job->first + 1 < sample->count;
}

static void weigh_word(const head *job, int64_t column, const char *word, evidence *found) {
    int64_t kinds[KIND_TEXT + 1] = {0};
    bool all_recur = true;
    for (int64_t record = job->first + 1; record < job->sample.count; record++) {
        const char *cell = sampled_field(&job->sample, record, column);
        const cell_kind kind = kind_of(job, cell, &(double){0});
        kinds[kind]++;
        all_recur = all_recur && (kind != KIND_TEXT || occurrences(job, column, cell) > 1);
    }
    /* Files that were joined repeat their header, and that is then all the text among numbers. */
    const int64_t repeats = occurrences(job, column, word);
    const bool only_in_copies = repeats == found->copies && repeats == kinds[KIND_TEXT];
    if ((only_in_copies && kinds[KIND_NUMBER] > 0) ||
        (repeats == 0 && kinds[KIND_NUMBER] > kinds[KIND_TEXT]))
        found->words_over_numbers++;
    else if (repeats > 0)
        found->recurring_words++;
    else
        found->unique_words += all_recur && kinds[KIND_TEXT] > 0;
}

static evidence gather_evidence(const head *job) {
    const csv_sample *sample = &job->sample;
    evidence found = {.numbers_ascend = true};
    if (count_kind(job, job->first, KIND_NUMBER) == 0)
        for (int64_t record = job->first + 1; record < sample->count; record++)
            found.copies += equals_first(job, record);
    double previous = -INFINITY;
    for (int64_t column = 0; column < job->width; column++) {
        const char *cell = sampled_field(sample, job->first, column);
        double value = 0;
        const cell_kind kind = kind_of(job, cell, &value);
        if (kind == KIND_TEXT)
            weigh_word(job, column, cell, &found);
        if (kind != KIND_NUMBER)
            continue;
        found.counting +=
            value == (double)found.numbers++ && strspn(cell, "0123456789") == strlen(cell);
        found.numbers_ascend &= value > previous;
        found.fractions_below |= job->first + 1 < sample->count &&
                                 strpbrk(sampled_field(sample, job->first + 1, column), ".,");
        previous = value;
    }
    return found;
}

static plssvm_header weigh_evidence(const head *job) {
    enum { COUNT_OVER_FRACTIONS = 2, COUNT_OVER_ANY = 5 };
    const evidence found = gather_evidence(job);
    const plssvm_schema *schema = job->options->schema;
    if (found.words_over_numbers > 0)
        return found.numbers_ascend || found.words_over_numbers >= found.numbers
                   ? PLSSVM_HEADER_PRESENT
                   : PLSSVM_HEADER_AUTO;
    if (found.recurring_words > 0 || (found.numbers == 0 && has_known_category(job, job->first)))
        return PLSSVM_HEADER_ABSENT;
    if (found.counting == found.numbers &&
        found.counting >= (found.fractions_below ? COUNT_OVER_FRACTIONS : COUNT_OVER_ANY))
        return PLSSVM_HEADER_PRESENT;
    if (found.counting == found.numbers && found.counting >= COUNT_OVER_FRACTIONS &&
        !*sampled_field(&job->sample, job->first, 0) && could_be_row_names(job))
        return PLSSVM_HEADER_PRESENT; /* pandas leaves the cell above its index empty */
    if (found.numbers > 0)
        return found.unique_words > 0 && found.numbers_ascend && !schema ? PLSSVM_HEADER_AUTO
                                                                         : PLSSVM_HEADER_ABSENT;
    const bool only_categories = schema_width(schema) > 0 && schema_count(schema, ROLE_NUMBER) == 0;
    return count_kind(job, job->first, KIND_TEXT) == 0 ||
                   (only_categories && found.unique_words == 0)
               ? PLSSVM_HEADER_ABSENT
               : PLSSVM_HEADER_PRESENT;
}

static bool is_asked_for(const head *job, const char *name) {
    const plssvm_reader_options *options = job->options;
    return (options->label && strcmp(options->label, name) == 0) ||
           (options->schema && options->schema->named &&
            names_find(&options->schema->names, name, strlen(name)) >= 0);
}

/* NumPy puts "# " before a header, without quotes. But "# of rooms" is a name. */
static const char *name_at(const head *job, int64_t record, int64_t column) {
    const char *name = sampled_field(&job->sample, record, column);
    if (strncmp(name, "# ", 2) != 0 || is_asked_for(job, name))
        return name;
    const bool from_numpy = column == 0 && !job->sample.records[record].begins_quoted &&
                            strncmp(name, "# of ", strlen("# of ")) != 0;
    return from_numpy || is_asked_for(job, name + 2) ? name + 2 : name;
}

/* Whether a record has the label's name, or most of the names that the schema needs. */
static bool has_known_names(const head *job, int64_t record) {
    const plssvm_schema *schema = job->options->schema;
    const char *label = job->options->label;
    int64_t known = 0;
    for (int64_t column = 0; column < job->sample.records[record].fields; column++) {
        const char *name = name_at(job, record, column);
        if (label && strcmp(name, label) == 0 && strcmp(label, "none") != 0 &&
            kind_of(job, name, &(double){0}) == KIND_TEXT && job->sample.records[record].filled > 1)
            return true;
        const int64_t index =
            schema && schema->named ? names_find(&schema->names, name, strlen(name)) : -1;
        known += index >= 0 && gives_features(&schema->columns[index]);
    }
    /* A row may well hold some of the numbers that are names. */
    const int64_t needed = schema_feature_columns(schema);
    return known > 0 && (count_kind(job, record, KIND_NUMBER) > 0 ? known >= needed && known > 1
                                                                  : 2 * known > needed);
}

/* A separator at the end of every line makes no column, unless a model may expect one there. */
static void find_width(head *job, bool has_header) {
    const csv_sample *sample = &job->sample;
    const sampled_record *first = &sample->records[job->first];
    int64_t extent = first->extent;
    for (int64_t record = job->first; record < sample->count; record++)
        if (sample->records[record].fields == sample->usual_fields)
            extent = larger(extent, sample->records[record].extent);
    job->short_header = has_header && first->fields == extent - 1;
    job->shift = job->short_header && could_be_row_names(job);
    job->width = has_header             ? first->extent + job->shift
                 : job->options->schema ? sample->usual_fields
                                        : extent;
    if (has_header && first->fields >= extent)
        job->width = extent;
}

/* If the rows have one more cell than the header, and it is always empty, either each ends in a
 * separator, or each begins with its name. */
static plssvm_status refuse_doubtful_width(const head *job) {
    const sampled_record *first = &job->sample.records[job->first];
    if (job->short_header || job->sample.usual_fields != first->fields + 1 ||
        !could_be_row_names(job))
        return PLSSVM_OK;
    return FAIL(job->source->monitor, PLSSVM_ERROR_DATA,
                "%s: line %" PRId64 " is ambiguous: the rows below have one more cell, so either "
                "they begin with row names and their last column is empty, or they end in a "
                "separator; add a separator at the header's start, or at its end",
                job->source->name, job->source->line + first->lines - 1);
}

static plssvm_status refuse_second_header(const head *job) {
    if (job->width < 2 || count_kind(job, job->first, KIND_TEXT) == 0)
        return PLSSVM_OK;
    for (int64_t record = job->first + 1; record < job->sample.count; record++)
        if (equals_first(job, record))
            return FAIL(job->source->monitor, PLSSVM_ERROR_DATA,
                        "%s: line %" PRId64 " repeats the header; remove it", job->source->name,
                        job->source->line + job->sample.records[record].lines - 1);
    return PLSSVM_OK;
}

static plssvm_status name_columns(const head *job, table_layout *layout) {
    static const char *const row_names[] = {"", "Unnamed: 0", "...1"};
    const char *first = name_at(job, job->first, -job->shift);
    for (int i = 0; layout->named && i < LENGTH(row_names); i++)
        layout->has_row_names |= strcmp(first, row_names[i]) == 0;
    for (int64_t column = 0; column < job->width; column++) {
        const char *name = layout->named ? name_at(job, job->first, column - job->shift) : "";
        name = layout->named && column == 0 && !*name ? "(unnamed)" : name;
        TRY(layout_add(job->source->monitor, layout, name, strlen(name)));
    }
    return PLSSVM_OK;
}

static plssvm_status skip_lines(const head *job, int64_t count) {
    text_source *source = job->source;
    for (bool quoted = false; count > 0; count--) {
        TRY(csv_check_quotes(source, source->window.begin, source->line, job->sample.separator,
                             &quoted));
        text_source_skip(source);
    }
    return PLSSVM_OK;
}

static plssvm_status read_head(head *job, table_layout *layout) {
    text_source *source = job->source;
    const csv_sample *sample = &job->sample;
    TRY(csv_sample_take(source->monitor, source->window, &job->sample));
    if (sample->count == 0)
        return refuse_token(source, text_source_peek(source),
                            "a quote here or below is never closed, or no cell is filled");
    while (!has_known_names(job, job->first) && is_title(job, job->first))
        job->first++;
    const char *title = sampled_field(sample, 0, 0);
    if (job->first > (strncmp(title, "sep=", 4) == 0)) /* Excel's note of the separator */
        monitor_warn(source->monitor,
                     "%s: all up to line %" PRId64 " is taken for a title, and skipped",
                     source->name, source->line + sample->records[job->first - 1].lines - 1);

    const sampled_record *first = &sample->records[job->first];
    find_width(job, true);
    plssvm_header header = job->options->header;
    if (header == PLSSVM_HEADER_AUTO)
        header =
            has_known_names(job, job->first) ||
                    (job->short_header && count_kind(job, job->first, KIND_TEXT) == first->fields)
                ? PLSSVM_HEADER_PRESENT
                : weigh_evidence(job);
    if (header == PLSSVM_HEADER_AUTO)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s: line %" PRId64 " is ambiguous: it may be a header with numbers for names, "
                    "or a row with a stray word; %s",
                    source->name, source->line + first->lines - 1,
                    worded(source->monitor, "say which with --header 1 or --header 0",
                           "remove the line, or give every column a word for its name"));
    layout->separator = sample->separator;
    layout->named = header == PLSSVM_HEADER_PRESENT;
    find_width(job, layout->named);
    if (layout->named) {
        TRY(refuse_doubtful_width(job));
        TRY(refuse_second_header(job));
    }
    layout->keeps_empty_rows =
        schema_width(job->options->schema) > 0 && !job->options->for_training;
    if (layout->named || job->first > 0 || !layout->keeps_empty_rows)
        TRY(skip_lines(job, layout->named ? first->lines : first->lines_before));
    return name_columns(job, layout);
}

plssvm_status csv_read_head(text_source *source, const plssvm_reader_options *options,
                            locale_t c_locale, table_layout *layout) {
    static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    if (strncmp(source->window.begin, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        source->window.begin += strlen(BYTE_ORDER_MARK);
    head job = {source, options, .c_locale = c_locale};
    const plssvm_status status = read_head(&job, layout);
    csv_sample_free(&job.sample);
    return status;
}
