#include "nn/batches.h"

#include "backends/device_matrix.h"
#include "core/vector.h"

#include <stdlib.h>

/* A word, and its place among a batch's inputs. */
typedef struct occurrence {
    int64_t word;
    int64_t place;
} occurrence;

static int64_t words_in(const examples *examples, int64_t columns) {
    return examples->network->words ? columns * examples->network->info.inputs : 0;
}

/* At worst each word is a different one, and has three entries. */
static int64_t entries_for(const examples *examples, int64_t count, int64_t steps) {
    const int64_t words = words_in(examples, steps);
    return count * (steps + 1 + rows_for(examples, steps) + (words ? 3 * words + 2 : 0));
}

int64_t list_entries(const examples *examples, int64_t count) {
    return entries_for(examples, count, examples->longest);
}

plssvm_status batch_list_allocate(pool *pool, int64_t round_examples, batch_list *list) {
    const examples *examples = list->store->examples;
    const int64_t entries = list_entries(examples, round_examples);
    list->on_host = TAKE(pool, int64_t, entries);
    list->occurrences =
        TAKE(pool, occurrence, words_in(examples, list->batch_size * examples->longest));
    TRY(pool->status);
    return buffer_create(list->store->device, entries * (int64_t)sizeof(int64_t), &list->on_device);
}

static int64_t padded_length(const examples *examples, int64_t example) {
    return example == BLANK_EXAMPLE ? 1 : length_of(examples, example);
}

bool next_batch(const batch_list *list, cursor *at) {
    const examples *examples = list->store->examples;
    at->batch += at->examples;
    at->examples = smaller(list->batch_size, at->end - at->batch);
    at->steps = 1;
    for (int64_t i = 0; i < at->examples; i++)
        at->steps = larger(at->steps, padded_length(examples, at->batch[i]));
    at->listed =
        (span){at->listed.first + at->listed.count, entries_for(examples, at->examples, at->steps)};
    at->results =
        (span){at->results.first + at->results.count, at->examples * rows_for(examples, at->steps)};
    return at->examples > 0;
}

/* Where the parts of a batch begin in the list. */
typedef struct offsets {
    int64_t inputs;
    int64_t lengths;
    int64_t targets;
    int64_t words;
} offsets;

static offsets offsets_of(const cursor *at) {
    const int64_t lengths = at->listed.first + at->examples * at->steps;
    return (offsets){at->listed.first, lengths, lengths + at->examples,
                     lengths + at->examples + at->results.count};
}

/* An example's entries are `stride` apart, and those past its columns are -1. */
static void list_columns(span columns, int64_t padded, int64_t stride, int64_t *entries) {
    for (int64_t step = 0; step < padded; step++)
        entries[step * stride] = step < columns.count ? columns.first + step : -1;
}

static void list_examples(const batch_list *list, const cursor *at) {
    const store *store = list->store;
    const offsets offsets = offsets_of(at);
    for (int64_t i = 0; i < at->examples; i++) {
        const int64_t example = at->batch[i];
        const int64_t length = padded_length(store->examples, example);
        span inputs = {0};
        span targets = {0};
        if (example != BLANK_EXAMPLE) {
            inputs = (span){input_column(store, example), length};
            targets = (span){target_column(store, example), rows_for(store->examples, length)};
        }
        list->on_host[offsets.lengths + i] = length;
        list_columns(inputs, at->steps, at->examples, list->on_host + offsets.inputs + i);
        list_columns(targets, at->results.count / at->examples, at->examples,
                     list->on_host + offsets.targets + i);
    }
}

static int compare_occurrences(const void *a, const void *b) {
    const occurrence *left = a;
    const occurrence *right = b;
    return left->word != right->word ? compare_integers(&left->word, &right->word)
                                     : compare_integers(&left->place, &right->place);
}

static void list_words(const batch_list *list, const cursor *at) {
    const int64_t *columns = list->on_host + offsets_of(at).inputs;
    const int64_t width = list->store->inputs.rows;
    occurrence *sorted = list->occurrences;
    int64_t count = 0;
    for (int64_t column = 0; column < at->examples * at->steps; column++)
        for (int64_t i = 0; columns[column] >= 0 && i < width; i++)
            sorted[count++] =
                (occurrence){list->store->words[columns[column] * width + i], column * width + i};
    qsort(sorted, (size_t)count, sizeof *sorted, compare_occurrences);
    int64_t *entries = list->on_host + offsets_of(at).words;
    int64_t different = 0;
    for (int64_t i = 0; i < count; i++)
        different += i == 0 || sorted[i].word != sorted[i - 1].word;
    *entries++ = different;
    int64_t *starts = entries + different;
    const int64_t first_place = 2 * different + 1;
    for (int64_t i = 0, word = 0; i < count; i++) {
        if (i == 0 || sorted[i].word != sorted[i - 1].word) {
            entries[word] = sorted[i].word;
            starts[word++] = first_place + i;
        }
        entries[first_place + i] = sorted[i].place;
    }
    starts[different] = first_place + count;
}

plssvm_status batch_list_send(batch_list *list, cursor at, bool learns) {
    device *device = list->store->device;
    while (next_batch(list, &at)) {
        list_examples(list, &at);
        if (learns && list->store->words)
            list_words(list, &at);
    }
    return device->ops->upload(device, list->on_device, list->on_host,
                               at.listed.first * (int64_t)sizeof(int64_t));
}

batch listed_batch(const batch_list *list, const cursor *at) {
    const int64_t *entries = list->on_device;
    const offsets offsets = offsets_of(at);
    batch made = {.examples = at->examples,
                  .steps = at->steps,
                  .input_list = entries + offsets.inputs,
                  .target_list = entries + offsets.targets,
                  .lengths = entries + offsets.lengths};
    if (list->store->words)
        made.words = (word_list){entries + offsets.words + 1, list->on_host[offsets.words]};
    return made;
}

row_role listed_role(const batch_list *list, const cursor *at, int64_t row) {
    const int64_t stored = list->on_host[offsets_of(at).targets + row];
    return stored < 0 ? (row_role){0} : list->store->roles[stored];
}
