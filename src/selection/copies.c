#include "selection/copies.h"

#include "core/columns.h"
#include "core/random.h"
#include "core/sort.h"
#include "core/vector.h"

/* Where shuffling would give a row this many like it, the table is nearly full, and any number of
 * repeats is natural. */
static const double FULL_TABLE = 0.2;

/* Features that depend on each other repeat more often than shuffled ones: on a9a, this many times.
 * Repeats that are less probable than this even so are copies. */
static const double DEPENDENCE = 10;
static const double IMPROBABLE = 0.01;

enum { MOST_COUNTERS = 1 << 24, ROWS_PER_CHECK = 1 << 12 };

typedef struct hashed_row {
    uint64_t hash; /* of its features */
    int64_t row;
} hashed_row;

/* The indicator columns of one category are one feature, which the first of them stands for. */
typedef struct column_facts {
    double values[2]; /* the first two that occur, other than 0 */
    bool more_values;
    int64_t entries;
    int64_t previous; /* the nearest earlier indicator that is ever on with it, plus 1 */
    int64_t feature;
    int64_t present; /* the rows in which that feature has a value */
} column_facts;

typedef struct survey {
    const train_params *params;
    const csr *rows;
    hashed_row *sorted;
    int64_t count;
    int64_t *distinct; /* the first row of each run of equal hashes */
    int64_t distinct_count;

    column_list columns;
    column_facts *facts;
    uint32_t *counters; /* how often each value occurs in each column, by their hash */
    int64_t counter_count;
    double log_of_empty; /* the logarithm of the rows that chance would leave without any value */
    pool pool;
} survey;

/* Without a precomputed kernel's serial number. */
static span entries_of(const survey *job, int64_t row) {
    const int64_t first = job->rows->starts[row];
    const int64_t count = job->rows->starts[row + 1] - first;
    const bool serial = kernel_is_precomputed(job->params->options.kernel) && count > 0 &&
                        job->rows->indices[first] == 0;
    return (span){first + serial, count - serial};
}

static uint64_t entry_hash(const csr *rows, int64_t at) {
    uint64_t bits;
    memcpy(&bits, &rows->values[at], sizeof bits);
    return random_stream_of(bits, (uint64_t)rows->indices[at]).state;
}

static int compare_hashed(const void *a, const void *b) {
    const hashed_row *left = a;
    const hashed_row *right = b;
    if (left->hash != right->hash)
        return left->hash < right->hash ? -1 : 1;
    return compare_integers(&left->row, &right->row);
}

static plssvm_status sort_by_features(survey *job) {
    job->sorted = TAKE(&job->pool, hashed_row, job->rows->rows);
    job->distinct = TAKE(&job->pool, int64_t, job->rows->rows);
    TRY(job->pool.status);
    for (int64_t row = 0; row < job->rows->rows; row++) {
        const span entries = entries_of(job, row);
        uint64_t hash = 0;
        for (int64_t at = entries.first; at < entries.first + entries.count; at++)
            hash += job->rows->values[at] != 0 ? entry_hash(job->rows, at) : 0;
        if (job->params->weights[row] > 0)
            job->sorted[job->count++] = (hashed_row){hash, row};
        if (row % ROWS_PER_CHECK == 0)
            TRY(monitor_check(job->pool.monitor));
    }
    TRY(sort_items(job->pool.monitor, job->sorted, job->count, sizeof *job->sorted,
                   compare_hashed));
    for (int64_t i = 0; i < job->count; i++)
        if (i == 0 || job->sorted[i].hash != job->sorted[i - 1].hash)
            job->distinct[job->distinct_count++] = job->sorted[i].row;
    return PLSSVM_OK;
}

static column_facts *facts_at(const survey *job, int64_t at) {
    return &job->facts[column_of(&job->columns, job->rows->indices[at])];
}

static uint32_t *counter_at(const survey *job, int64_t at) {
    return &job->counters[entry_hash(job->rows, at) & (uint64_t)(job->counter_count - 1)];
}

static void count_values(survey *job, span entries) {
    for (int64_t at = entries.first; at < entries.first + entries.count; at++) {
        const double value = job->rows->values[at];
        if (value == 0)
            continue;
        column_facts *column = facts_at(job, at);
        double *slot = &column->values[column->values[0] != 0 && column->values[0] != value];
        column->more_values |= *slot != 0 && *slot != value;
        *slot = value;
        column->entries++;
        ++*counter_at(job, at);
    }
}

/* It has two values, as 0 and 1, or -1 and 1 after scaling. It is on where it is positive. */
static bool is_indicator(const survey *job, const column_facts *column) {
    if (column->values[1] == 0)
        return column->values[0] > 0;
    return !column->more_values && column->entries == job->distinct_count &&
           (column->values[0] > 0) != (column->values[1] > 0);
}

static bool has_value(const survey *job, int64_t at) {
    const double value = job->rows->values[at];
    return value > 0 || (value < 0 && !is_indicator(job, facts_at(job, at)));
}

static void note_neighbours(survey *job, span entries) {
    for (int64_t at = entries.first, last = 0; at < entries.first + entries.count; at++) {
        if (!has_value(job, at))
            continue;
        column_facts *column = facts_at(job, at);
        column->present++;
        column->previous = larger(column->previous, last);
        last = column - job->facts + 1;
    }
}

/* Neighbouring indicators are of one category for as long as no two are on together. */
static void join_indicators(survey *job) {
    for (int64_t index = 0, first = 0; index < job->columns.count; index++) {
        column_facts *column = &job->facts[index];
        const bool joins = index > 0 && is_indicator(job, column) &&
                           is_indicator(job, column - 1) && column->previous <= first;
        column->feature = first = joins ? first : index;
        if (joins)
            job->facts[first].present += column->present;
    }
}

/* The rows that lack a feature; or if none does, any number, since it then cancels. */
static double rows_without(const survey *job, int64_t feature) {
    return (double)larger(job->distinct_count - job->facts[feature].present, 1);
}

static plssvm_status for_each_distinct(survey *job, void (*visit)(survey *job, span entries)) {
    for (int64_t i = 0; i < job->distinct_count; i++) {
        visit(job, entries_of(job, job->distinct[i]));
        if (i % ROWS_PER_CHECK == 0)
            TRY(monitor_check(job->pool.monitor));
    }
    return PLSSVM_OK;
}

/* Only distinct rows count, so that copies do not make their own values seem common. */
static plssvm_status survey_features(survey *job) {
    TRY(columns_of_rows(&job->pool, job->rows, &job->columns));
    job->counter_count = 1;
    while (job->counter_count < smaller(16 * csr_nonzeros(job->rows), MOST_COUNTERS))
        job->counter_count *= 2;
    job->counters = TAKE(&job->pool, uint32_t, job->counter_count);
    job->facts = TAKE(&job->pool, column_facts, job->columns.count);
    TRY(job->pool.status);
    TRY(for_each_distinct(job, count_values));
    TRY(for_each_distinct(job, note_neighbours));
    join_indicators(job);
    job->log_of_empty = log((double)job->distinct_count);
    for (int64_t index = 0; index < job->columns.count; index++)
        if (job->facts[index].feature == index)
            job->log_of_empty += log(rows_without(job, index) / (double)job->distinct_count);
    return PLSSVM_OK;
}

/* How many rows like this one there would be if each feature were shuffled on its own. */
static double expected_rows(const survey *job, int64_t row) {
    const span entries = entries_of(job, row);
    double logarithm = job->log_of_empty;
    for (int64_t at = entries.first; at < entries.first + entries.count; at++)
        if (has_value(job, at))
            logarithm += log(*counter_at(job, at) / rows_without(job, facts_at(job, at)->feature));
    return exp(logarithm);
}

/* Rows with the same features. */
typedef struct run {
    int64_t count;
    bool may_be_copies;
    bool improbable;
    int64_t *tally; /* of its class */
} run;

static run run_at(const survey *job, int64_t first, int64_t *tallies) {
    const double *labels = job->params->dataset->labels;
    const hashed_row *rows = job->sorted + first;
    const bool classes = job->params->options.task == PLSSVM_TASK_CLASSIFICATION;
    int64_t count = 0;
    bool differ = false;
    for (; first + count < job->count && rows[count].hash == rows->hash; count++)
        differ |= labels[rows[count].row] != labels[rows->row];
    const double expected = count > 1 ? expected_rows(job, rows->row) : 0;
    double probability = 1; /* the leading term of a Poisson distribution's for so many more rows */
    for (int64_t more = 1; more < count; more++)
        probability *= DEPENDENCE * expected / (double)more;
    return (run){count, count > 1 && !differ && expected < FULL_TABLE, probability < IMPROBABLE,
                 tallies + (classes ? (uint32_t)(int32_t)labels[rows->row] % MAX_CLASSES : 0)};
}

/* Gives each group the number of its first row. A few repeats of a row may be chance, but not where
 * most of a class's rows have them: that class was oversampled. */
static plssvm_status assign_groups(survey *job, int64_t *groups) {
    int64_t *tallies =
        TAKE(&job->pool, int64_t, MAX_CLASSES); /* rows that repeat, less the others */
    TRY(job->pool.status);
    for (int pass = 0; pass < 2; pass++)
        for (int64_t first = 0, runs = 0; first < job->count; runs++) {
            const run run = run_at(job, first, tallies);
            if (pass == 0)
                *run.tally += run.may_be_copies ? 1 : -1;
            else if (run.may_be_copies && (run.improbable || *run.tally > 0))
                for (int64_t i = first; i < first + run.count; i++)
                    groups[job->sorted[i].row] = job->sorted[first].row;
            first += run.count;
            if (runs % ROWS_PER_CHECK == 0)
                TRY(monitor_check(job->pool.monitor));
        }
    return PLSSVM_OK;
}

plssvm_status group_copies(const train_params *params) {
    const csr *rows = &params->dataset->rows;
    survey job = {params, rows, .pool = {.monitor = &params->context->monitor}};
    plssvm_status status;
    TRY_OR_CLEAN(sort_by_features(&job));
    if (job.distinct_count == job.count)
        goto cleanup;
    TRY_OR_CLEAN(survey_features(&job));
    status = assign_groups(&job, params->row_groups);
cleanup:
    pool_free(&job.pool);
    return status;
}
