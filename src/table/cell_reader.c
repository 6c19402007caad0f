/* Each thread reads a share of a window into a table of its own, as if no cell had a line end in
 * it. If any of them fails, for that reason or another, one thread reads the window again. */
#include "table/cell_reader.h"

#include "core/parallel.h"
#include "table/arff.h"

#include <stdlib.h>

static plssvm_status read_row(text_source *source, struct csv_parser *parser, locale_t c_locale,
                              cell_table *table) {
    TRY(table->layout->format == FORMAT_ARFF ? arff_read_line(source, c_locale, table)
                                             : csv_read_record(source, parser, c_locale, table));
    return table->cells.rows <= MAX_ROWS
               ? PLSSVM_OK
               : FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s has more than the limit of %d rows",
                      source->name, MAX_ROWS);
}

plssvm_status read_cells(text_source *source, struct csv_parser *parser, locale_t c_locale,
                         row_quota quota, cell_table *table) {
    const csr *cells = &table->cells;
    while (cells->rows < quota.rows && (cells->rows == 0 || csr_nonzeros(cells) < quota.nonzeros)) {
        TRY(cells->rows > 0 ? text_source_fill_ready(source) : text_source_fill(source));
        if (text_is_empty(source->window))
            break;
        TRY(read_row(source, parser, c_locale, table));
    }
    return PLSSVM_OK;
}

typedef struct share {
    monitor monitor; /* its failures are not the call's */
    text_source source;
    struct csv_parser parser;
    cell_table *table;

    int64_t *first_words; /* by column, within the next */
    int64_t *words;       /* each of its words' numbers in the whole table */
    int64_t word_capacity;
    int64_t first_row; /* where its rows go there */
    int64_t first_entry;
    int64_t lines_before;
} share;

typedef struct window_job {
    plssvm_context *context;
    cell_table *table;
    share *shares;
    int count;
    pool pool;
} window_job;

static plssvm_status read_share(const window_job *job, share *part) {
    const cell_table *whole = job->table;
    if (!part->table)
        TRY(cells_create(&part->monitor, whole->layout, &part->table));
    part->table->cells.rows = 0;
    for (int64_t index = 0; index < layout_width(whole->layout); index++) {
        cell_column *column = &part->table->columns[index];
        if (whole->layout->columns[index].type != TYPE_NOMINAL)
            names_free(&column->words);
        column->verbatim = whole->columns[index].verbatim;
        column->marks = whole->columns[index].marks;
        column->doubtful_point.line = 0;
    }
    TRY(csv_start(&part->monitor, whole->layout->separator, &part->parser));
    const plssvm_status status =
        read_cells(&part->source, &part->parser, job->context->c_locale, ALL_ROWS, part->table);
    csv_free(&part->parser);
    return status;
}

static void read_shares(void *shared, span shares) {
    const window_job *job = shared;
    for (int64_t i = shares.first; i < shares.first + shares.count; i++)
        read_share(job, &job->shares[i]);
}

static void add_marks(decimal_marks *to, decimal_marks from) {
    to->point |= from.point;
    to->comma |= from.comma;
}

/* Gives the whole table a share's words, and what it has found out about the columns. */
static plssvm_status merge_columns(monitor *monitor, share *part, cell_table *whole) {
    int64_t words = 0;
    for (int64_t index = 0; index < layout_width(whole->layout); index++) {
        const cell_column *from = &part->table->columns[index];
        cell_column *to = &whole->columns[index];
        part->first_words[index] = words;
        TRY(memory_reserve(monitor, &part->words, &part->word_capacity, words + from->words.count,
                           sizeof *part->words));
        for (int64_t i = 0; i < from->words.count; i++)
            TRY(names_intern(monitor, &to->words, from->words.names[i],
                             strlen(from->words.names[i]), &part->words[words++]));
        add_marks(&to->marks, from->marks);
        if (to->doubtful_point.line == 0 && from->doubtful_point.line > 0)
            to->doubtful_point =
                (place){part->lines_before + from->doubtful_point.line, from->doubtful_point.token};
    }
    add_marks(&whole->marks, part->table->marks);
    whole->sparse |= part->table->sparse;
    return PLSSVM_OK;
}

static void copy_shares(void *shared, span shares) {
    const window_job *job = shared;
    const csr to = job->table->cells;
    for (const share *part = job->shares + shares.first;
         part < job->shares + shares.first + shares.count; part++) {
        const csr from = part->table->cells;
        for (int64_t row = 0; row < from.rows; row++) {
            to.starts[part->first_row + row + 1] = part->first_entry + from.starts[row + 1];
            job->table->lines[part->first_row + row] = part->lines_before + part->table->lines[row];
        }
        for (int64_t entry = 0; entry < cells_stored(part->table); entry++) {
            const double cell = from.values[entry];
            const int32_t column = to.indices[part->first_entry + entry] = from.indices[entry];
            to.values[part->first_entry + entry] =
                isnan(cell) && word_of(cell) != MISSING_WORD
                    ? word_cell(part->words[part->first_words[column] + word_of(cell)])
                    : cell;
        }
    }
}

/* Reads the window, unless a share fails. */
static plssvm_status read_window(window_job *job, text_source *source) {
    cell_table *table = job->table;
    const int64_t bytes = (int64_t)text_length(source->window);
    char *begin = source->window.begin;
    for (int i = 0; i < job->count; i++) {
        share *part = &job->shares[i];
        char *end = end_of_share(source->window, begin, i, job->count);
        part->monitor = (monitor){0};
        part->source = (text_source){
            &part->monitor, source->name, {begin, end}, .line = 1, .file.ended = true};
        begin = end;
    }
    TRY(parallel_pass(source->monitor, job->count, job->count, bytes, read_shares, job));
    int64_t rows = table->cells.rows;
    for (int i = 0; i < job->count; i++) {
        if (monitor_status(&job->shares[i].monitor) == PLSSVM_ERROR_MEMORY)
            return FAIL(source->monitor, PLSSVM_ERROR_MEMORY, "%s", job->shares[i].monitor.message);
        if (monitor_status(&job->shares[i].monitor) ||
            (rows += job->shares[i].table->cells.rows) > MAX_ROWS)
            return PLSSVM_OK;
    }
    int64_t entries = cells_stored(table);
    for (share *part = job->shares; part < job->shares + job->count; part++) {
        part->first_row = part == job->shares ? table->cells.rows
                                              : part[-1].first_row + part[-1].table->cells.rows;
        part->first_entry = entries;
        part->lines_before = source->line - 1;
        entries += cells_stored(part->table);
        source->line += part->source.line - 1;
        TRY(merge_columns(source->monitor, part, table));
    }
    TRY(cells_reserve(source->monitor, table, rows, entries));
    table->cells.rows = rows;
    source->window.begin = source->window.end;
    return parallel_pass(source->monitor, job->count, job->count, bytes, copy_shares, job);
}

/* ARFF's escapes are undone in place, so a window with one could not be read again. */
static bool repays_threads(const window_job *job, text window) {
    enum { SMALLEST_WINDOW = 1 << 16, BYTES_PER_COLUMN = 64 };
    const table_layout *layout = job->table->layout;
    return job->count > 1 &&
           (int64_t)text_length(window) >=
               larger(SMALLEST_WINDOW, BYTES_PER_COLUMN * layout_width(layout)) &&
           !(layout->format == FORMAT_ARFF && memchr(window.begin, '\\', text_length(window)));
}

static plssvm_status read_windows(window_job *job, text_source *source, struct csv_parser *parser) {
    for (;;) {
        TRY(text_source_fill(source));
        if (text_is_empty(source->window))
            return PLSSVM_OK;
        if (repays_threads(job, source->window)) {
            for (int i = 0; i < job->count && !job->shares[i].first_words; i++)
                job->shares[i].first_words =
                    TAKE(&job->pool, int64_t, layout_width(job->table->layout));
            TRY(job->pool.status);
            TRY(read_window(job, source));
        }
        while (!text_is_empty(source->window))
            TRY(read_row(source, parser, job->context->c_locale, job->table));
    }
}

plssvm_status read_all_cells(plssvm_context *context, text_source *source,
                             struct csv_parser *parser, cell_table *table) {
    window_job job = {context, table, .count = context->options.threads,
                      .pool = {.monitor = source->monitor}};
    job.shares = TAKE(&job.pool, share, job.count);
    TRY(job.pool.status);
    const plssvm_status status = read_windows(&job, source, parser);
    for (int i = 0; i < job.count; i++) {
        cells_free(job.shares[i].table);
        free(job.shares[i].words);
    }
    pool_free(&job.pool);
    return status;
}
