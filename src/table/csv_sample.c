#include "table/csv_sample.h"

#include "io/number.h"
#include "io/row_parser.h"
#include "table/arff.h"

#include <stdlib.h>

/* Of those that fit equally well, the first is taken: commas may be decimal. */
static const char SEPARATORS[] = "\t;,|";

/* Unlike a time of day, or one with the next cell after it. */
static bool is_entry(text token, locale_t c_locale) {
    char *colon = memchr(token.begin, ':', text_length(token));
    if (!colon || index_read((text){token.begin, colon}, &(int32_t){0}))
        return false;
    const text value = {colon + 1, token.end};
    return number_read(value.begin, value.end, c_locale, &(double){0}) != NOT_A_NUMBER ||
           (!memchr(value.begin, ':', text_length(value)) &&
            !memchr(value.begin, ',', text_length(value)));
}

static bool is_date(text token, locale_t c_locale) {
    char cell[sizeof "31-Dec-2024"] = "";
    if (text_length(token) >= sizeof cell)
        return false;
    memcpy(cell, token.begin, text_length(token));
    const date_readings date = spell_date(cell, c_locale);
    return !isnan(date.day_first) || !isnan(date.month_first);
}

/* Whether most of its first tokens are entries, apart from a label that is no date. */
static bool is_libsvm_row(text first, locale_t c_locale) {
    enum { LOOKED_AT = 8 };
    int entries = is_entry(first, c_locale);
    if (!entries && is_date(first, c_locale))
        return false;
    int tokens = entries;
    for (text token = token_next(skip_query_id(first.end));
         !text_is_empty(token) && tokens < LOOKED_AT; token = token_next(token.end), tokens++)
        entries += is_entry(token, c_locale);
    return 2 * entries > tokens;
}

/* A label may be followed by a separator, and a comment may hold any. */
static bool has_cells(const char *line, text first) {
    const char *separator = line + strcspn(line, "\t;,|\r\n");
    if (is_line_end(*separator))
        return false;
    return separator < first.end || !text_is_empty(token_next(first.end));
}

/* Whether each colon of a line is in a time of day, such as 8:30. Sets `*padded` if there is one
 * such as 08:30 or 8:05, since an entry's numbers do not begin with a zero. */
static bool has_only_times(const char *line, bool *padded) {
    for (const char *colon = line; *(colon += strcspn(colon, ":\r\n")) == ':'; colon++) {
        const char *hour = colon;
        while (hour > line && is_digit(hour[-1]))
            hour--;
        if (colon == hour || colon - hour > 2 || strspn(colon + 1, "0123456789") != 2 ||
            colon[1] > '5' || colon[3] == '.')
            return false;
        *padded |= (colon - hour == 2 && *hour == '0') || colon[1] == '0';
    }
    return true;
}

/* Whether a line that could be LIBSVM's could be a table's too. */
static bool could_be_cells(const char *line, table_hints hints, bool *padded) {
    const bool separated = !is_line_end(line[strcspn(line, "\t;,|\r\n")]);
    return (separated || hints.one_column) &&
           ((hints.expected && *line == '"') || has_only_times(line, padded));
}

bool looks_like_table(text lines, table_hints hints, locale_t c_locale) {
    enum { LOOKED_AT = 20 };
    const bool one_column = hints.one_column;
    int cells = 0;
    int numbers = 0; /* a line such as 1,5 may be a label with a decimal comma */
    int rows = 0;
    int doubtful = 0; /* of those rows */
    bool padded = false;
    for (char *line = lines.begin; line < lines.end && cells + numbers + rows < LOOKED_AT;
         line = next_line(line, lines.end)) {
        const text first = token_next(line);
        if (arff_begins_header(first))
            return false;
        if (text_is_empty(first) || *first.begin == '%')
            continue;
        if (is_libsvm_row(first, c_locale)) {
            rows++;
            doubtful += could_be_cells(line, hints, &padded);
        } else if (memchr(first.begin, ',', text_length(first)) &&
                   text_is_empty(token_next(first.end)) &&
                   number_read(first.begin, first.end, c_locale, &(double){0}) != NOT_A_NUMBER) {
            numbers++;
        } else {
            cells += one_column || has_cells(line, first);
        }
    }
    if (rows > 0 && doubtful == rows && (hints.expected || padded || (cells > 0 && !one_column)))
        return true;
    return rows == 0 ? cells + numbers > 0 : cells > rows && !one_column;
}

typedef struct sampler {
    monitor *monitor;
    csv_sample *sample;
    sampled_record record;
    int64_t lines;
} sampler;

static void take_field(void *bytes, size_t length, void *shared) {
    sampler *job = shared;
    csv_sample *sample = job->sample;
    const text field = csv_field(bytes, length);
    length = text_length(field);
    if (memory_reserve(job->monitor, &sample->text, &sample->capacities[0],
                       sample->text_size + (int64_t)length + 1, 1) ||
        memory_reserve(job->monitor, &sample->offsets, &sample->capacities[1],
                       sample->field_count + 1, sizeof(int64_t)))
        return;
    sample->offsets[sample->field_count++] = sample->text_size;
    *(char *)mempcpy(sample->text + sample->text_size, field.begin, length) = '\0';
    sample->text_size += (int64_t)length + 1;
    job->record.fields++;
    job->record.filled += length > 0;
    job->record.extent = length > 0 ? job->record.fields : job->record.extent;
}

static void end_record(int terminator, void *shared) {
    (void)terminator;
    sampler *job = shared;
    job->record.lines = job->lines;
    if (job->record.filled > 0)
        job->sample->records[job->sample->count++] = job->record;
    job->record = (sampled_record){job->sample->field_count, .lines_before = job->lines};
}

static void find_usual_fields(csv_sample *sample) {
    for (int64_t i = 0; i < sample->count; i++) {
        const int64_t fields = sample->records[i].fields;
        int64_t count = 0;
        for (int64_t other = 0; other < sample->count; other++)
            count += sample->records[other].fields == fields;
        if (count >= sample->usual_count) { /* of equals the later, since titles come first */
            sample->usual_fields = fields;
            sample->usual_count = count;
        }
    }
}

static plssvm_status split(monitor *monitor, text lines, csv_sample *sample) {
    enum { ENOUGH_BYTES = 1 << 17, FEWEST_RECORDS = 12 };
    struct csv_parser parser;
    TRY(csv_start(monitor, sample->separator, &parser));
    sampler job = {monitor, .sample = sample};
    for (char *line = lines.begin, *end;
         line < lines.end && sample->count < SAMPLED_RECORDS &&
         (line - lines.begin < ENOUGH_BYTES || sample->count < FEWEST_RECORDS) &&
         !monitor_status(monitor);
         line = end) {
        end = next_line(line, lines.end);
        if (job.lines++ == job.record.lines_before)
            job.record.begins_quoted = *line == '"';
        if (csv_parse(&parser, line, (size_t)(end - line), take_field, end_record, &job) !=
            (size_t)(end - line))
            (void)OUT_OF_MEMORY(monitor, csv_get_buffer_size(&parser));
    }
    csv_free(&parser);
    find_usual_fields(sample);
    return monitor_status(monitor);
}

/* The share of the records that agree on a number of fields, if that is more than one. */
static double fitness(const csv_sample *sample) {
    return sample->usual_fields > 1 ? (double)sample->usual_count / (double)sample->count : 0;
}

plssvm_status csv_sample_take(monitor *monitor, text lines, csv_sample *sample) {
    double best = 0;
    sample->separator = ',';
    for (const char *separator = SEPARATORS; *separator && best < 1; separator++) {
        if (!memchr(lines.begin, *separator, text_length(lines)))
            continue;
        csv_sample trial = {.separator = *separator};
        const plssvm_status status = split(monitor, lines, &trial);
        if (fitness(&trial) > best) {
            best = fitness(&trial);
            sample->separator = *separator;
        }
        csv_sample_free(&trial);
        TRY(status);
    }
    return split(monitor, lines, sample);
}

void csv_sample_free(csv_sample *sample) {
    free(sample->text);
    free(sample->offsets);
}
