#include "io/row_reader.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A thread's share of a window: large enough to repay the barriers, and small enough that its text
 * and its rows are still in the cache when they are copied. */
#ifndef PLSSVM_SHARE_BYTES /* a fuzzer's short inputs need short windows to reach their ends */
#define PLSSVM_SHARE_BYTES (1 << 20)
#endif
enum { SHARE_BYTES = PLSSVM_SHARE_BYTES, SMALLEST_SHARE = 1 << 16 };

/* A file of this size usually makes a job that is worth starting a GPU for. */
enum { LARGE_FILE_BYTES = 4 << 20 };

typedef struct share {
    row_parser parser;
    text lines;
    int64_t first_row; /* where its rows go in the table */
    int64_t first_entry;
} share;

plssvm_status row_reader_open(plssvm_context *context, const char *path, text_source *source) {
    monitor_phase(&context->monitor, PLSSVM_PHASE_READING);
    return text_source_open(&context->monitor, path,
                            (int64_t)SHARE_BYTES * context->options.threads, source);
}

plssvm_status row_reader_open_memory(plssvm_context *context, const char *name, const void *bytes,
                                     int64_t size, text_source *source) {
    monitor_phase(&context->monitor, PLSSVM_PHASE_READING);
    return text_source_open_memory(&context->monitor, name, bytes, size,
                                   (int64_t)SHARE_BYTES * context->options.threads, source);
}

void expect_work_if_large(plssvm_context *context, int64_t bytes) {
    if (bytes >= LARGE_FILE_BYTES)
        context_expect_work(context);
}

static void cut(text window, share *shares, int count) {
    char *begin = window.begin;
    for (int i = 0; i < count; i++) {
        char *end = end_of_share(window, begin, i, count);
        shares[i].lines = (text){begin, end};
        begin = end;
    }
}

/* Keeps the earliest place that any share has noted. Its line then counts from the file's start.
 */
static void keep_first(place *first, const place *noted, int64_t first_line) {
    if (first->line > 0 || noted->line == 0)
        return;
    *first = *noted;
    first->line += first_line - 1;
}

/* The first line by which both kinds of row have appeared, or INT64_MAX. */
static int64_t line_of_both(const place *one, const place *other) {
    return one->line > 0 && other->line > 0 ? larger(one->line, other->line) : INT64_MAX;
}

/* Labels must be all numbers, all words, or all absent, at least up to the line of a fault. */
static plssvm_status refuse_mixed_labels(const text_source *source, const row_table *table,
                                         int64_t end) {
    const int64_t missing = smaller(line_of_both(&table->unlabelled, &table->numbered),
                                    line_of_both(&table->unlabelled, &table->worded));
    const int64_t mixed = line_of_both(&table->worded, &table->numbered);
    if (smaller(missing, mixed) >= end)
        return PLSSVM_OK;
    if (missing < mixed)
        return refuse_at(source, &table->unlabelled,
                         "the label is missing, and other rows have one");
    char cause[192];
    snprintf(cause, sizeof cause,
             "the label is not a number, and that of line %" PRId64 " is one; %s",
             table->numbered.line,
             worded(source->monitor, "to take both for text, see --use_strings_as_labels",
                    "labels must be all numbers or all words"));
    return refuse_at(source, &table->worded, cause);
}

static plssvm_status number_words(const text_source *source, const share *share,
                                  name_table *names) {
    const row_table *parsed = &share->parser.table;
    for (int64_t row = 0; row < parsed->rows.rows; row++) {
        const text word = token_next(share->lines.begin + (int64_t)parsed->leading[row]);
        int64_t number = names_find(names, word.begin, text_length(word));
        if (number < 0 && names->count == MAX_CLASSES)
            return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                        "%s: '%s': the labels are text, and there are more than the limit of %d",
                        source->name, text_quote(word).letters, MAX_CLASSES);
        if (number < 0) {
            number = names->count;
            TRY(names_add(source->monitor, names, word.begin, text_length(word)));
        }
        parsed->leading[row] = (double)number;
    }
    return PLSSVM_OK;
}

/* Goes through the parsed shares in order, and reserves space in the table for their rows. */
static plssvm_status account(text_source *source, share *shares, int count, row_table *table) {
    int64_t rows = table->rows.rows;
    int64_t entries = csr_nonzeros(&table->rows);
    for (share *share = shares; share < shares + count; share++) {
        const row_table *parsed = &share->parser.table;
        place fault = {0};
        keep_first(&fault, &share->parser.fault, source->line);
        keep_first(&table->unlabelled, &parsed->unlabelled, source->line);
        keep_first(&table->odd_label, &parsed->odd_label, source->line);
        keep_first(&table->numbered, &parsed->numbered, source->line);
        keep_first(&table->worded, &parsed->worded, source->line);
        keep_first(&table->comma_label, &parsed->comma_label, source->line);
        table->comma_values |= parsed->comma_values;
        table->index_zero |= parsed->index_zero;
        TRY(refuse_mixed_labels(source, table, fault.line > 0 ? fault.line : INT64_MAX));
        if (fault.line > 0)
            return refuse_at(source, &fault, share->parser.cause);
        if (parsed->worded.line > 0)
            TRY(number_words(source, share, &table->names));

        if (parsed->rows.rows > 0)
            table->last_line = source->line + parsed->last_line - 1;
        source->line += share->parser.lines;
        share->first_row = rows;
        share->first_entry = entries;
        rows += parsed->rows.rows;
        entries += csr_nonzeros(&parsed->rows);
    }
    if (rows > MAX_ROWS)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s has more than the limit of %d rows",
                    source->name, MAX_ROWS);
    TRY(row_table_reserve(source->monitor, table, shares->parser.format.leading, rows, entries));
    table->rows.rows = rows;
    return PLSSVM_OK;
}

static void copy_rows(const share *share, row_table *table) {
    const csr *parsed = &share->parser.table.rows;
    const size_t entries = (size_t)csr_nonzeros(parsed);
    const int64_t leading = share->parser.format.leading;
    for (int64_t row = 1; row <= parsed->rows; row++)
        table->rows.starts[share->first_row + row] = share->first_entry + parsed->starts[row];
    memcpy(table->rows.indices + share->first_entry, parsed->indices, entries * sizeof(int32_t));
    memcpy(table->rows.values + share->first_entry, parsed->values, entries * sizeof(double));
    memcpy(table->widths + share->first_row, share->parser.table.widths,
           (size_t)parsed->rows * sizeof(int32_t));
    memcpy(table->leading + share->first_row * leading, share->parser.table.leading,
           (size_t)(parsed->rows * leading) * sizeof(double));
}

typedef struct window_job {
    share *shares;
    row_table *table;
} window_job;

static void parse_shares(void *shared, span shares) {
    const window_job *job = shared;
    for (int64_t i = shares.first; i < shares.first + shares.count; i++)
        row_parser_run(&job->shares[i].parser, job->shares[i].lines);
}

static void copy_shares(void *shared, span shares) {
    const window_job *job = shared;
    for (int64_t i = shares.first; i < shares.first + shares.count; i++)
        copy_rows(&job->shares[i], job->table);
}

static plssvm_status read_window(text_source *source, share *shares, int threads,
                                 row_table *table) {
    const int64_t bytes = source->window.end - source->window.begin;
    const int count = bytes < SMALLEST_SHARE ? 1 : threads;
    cut(source->window, shares, count);
    source->window.begin = source->window.end;

    window_job job = {shares, table};
    TRY(parallel_pass(source->monitor, count, count, bytes, parse_shares, &job));
    TRY(account(source, shares, count, table));
    return parallel_pass(source->monitor, count, count, bytes, copy_shares, &job);
}

plssvm_status row_reader_read(plssvm_context *context, text_source *source, row_format format,
                              row_quota quota, row_table *table) {
    const int threads = context->options.threads;
    pool pool = {.monitor = source->monitor};
    share *shares = TAKE(&pool, share, threads);
    TRY(pool.status);
    for (int i = 0; i < threads; i++)
        shares[i].parser = (row_parser){
            .monitor = source->monitor, .c_locale = context->c_locale, .format = format};

    plssvm_status status;
    TRY_OR_CLEAN(row_table_reserve(source->monitor, table, format.leading, 0, 0));
    for (int64_t bytes = 0;
         table->rows.rows < quota.rows && csr_nonzeros(&table->rows) < quota.nonzeros;) {
        TRY_OR_CLEAN(table->rows.rows > 0 ? text_source_fill_ready(source)
                                          : text_source_fill(source));
        if (text_is_empty(source->window))
            break;
        bytes += source->window.end - source->window.begin;
        expect_work_if_large(context, larger(bytes, source->file.size));
        TRY_OR_CLEAN(read_window(source, shares, threads, table));
    }
cleanup:
    for (int i = 0; i < threads; i++)
        row_table_free(&shares[i].parser.table);
    pool_free(&pool);
    return status;
}
