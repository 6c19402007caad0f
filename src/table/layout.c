#include "table/layout.h"

#include "core/memory.h"
#include "io/name_token.h"
#include "io/row_parser.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

plssvm_status layout_create(monitor *monitor, data_format format, const char *file,
                            table_layout **layout) {
    *layout = malloc(sizeof **layout);
    if (!*layout)
        return OUT_OF_MEMORY(monitor, sizeof **layout);
    **layout = (table_layout){format, .named = true, .chosen_label = LABEL_NOT_CHOSEN, .groups = -1,
                              .users = 1};
    snprintf((*layout)->file, sizeof(*layout)->file, "%s", file);
    return PLSSVM_OK;
}

table_layout *layout_retain(table_layout *layout) {
    __atomic_add_fetch(&layout->users, 1, __ATOMIC_RELAXED);
    return layout;
}

void layout_release(table_layout *layout) {
    if (!layout || __atomic_sub_fetch(&layout->users, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    for (int64_t column = 0; column < layout_width(layout); column++) {
        names_free(&layout->columns[column].values);
        free(layout->columns[column].date_format);
    }
    names_free(&layout->names);
    free(layout->columns);
    free(layout);
}

/* The first count from 2 on that is free, given that all before it are taken. */
static int64_t free_count(const name_table *names, char *name, size_t length) {
    int64_t taken = 1;
    int64_t vacant = names->count + 2;
    while (vacant - taken > 1) {
        const int64_t middle = taken + (vacant - taken) / 2;
        const size_t more = (size_t)sprintf(name + length, " (%" PRId64 ")", middle);
        *(names_find(names, name, length + more) >= 0 ? &taken : &vacant) = middle;
    }
    return vacant;
}

plssvm_status layout_add(monitor *monitor, table_layout *layout, const char *name, size_t length) {
    enum { SUFFIX_SIZE = 64 };
    const int64_t width = layout_width(layout);
    TRY(memory_reserve(monitor, &layout->columns, &layout->capacity, width + 1,
                       sizeof *layout->columns));
    layout->columns[width] = (layout_column){0};
    char *unique = memory_resize(monitor, NULL, (int64_t)length + SUFFIX_SIZE, 1);
    if (!unique)
        return PLSSVM_ERROR_MEMORY;
    memcpy(unique, name, length);
    const size_t stem = length > 0 ? length : (size_t)sprintf(unique, "%" PRId64, width + 1);
    length = stem;
    for (int64_t count = 0; names_find(&layout->names, unique, length) >= 0;) {
        count = count ? count + 1 : free_count(&layout->names, unique, stem);
        length = stem + (size_t)sprintf(unique + stem, " (%" PRId64 ")", count);
    }
    const plssvm_status status = names_add(monitor, &layout->names, unique, length);
    free(unique);
    return status;
}

void append_names(monitor *monitor, const name_table *names) {
    enum { SHOWN = 12 };
    for (int64_t i = 0; i < smaller(names->count, SHOWN); i++)
        monitor_append(monitor, "%s'%s'", i > 0 ? ", " : "", name_quote(names->names[i]).letters);
    if (names->count > SHOWN)
        monitor_append(monitor, " and %" PRId64 " more", names->count - SHOWN);
}

/* By its name, or else its number; or -1. */
static int64_t find_column(const table_layout *layout, text word) {
    while (word.begin < word.end && *word.begin == ' ')
        word.begin++;
    const int64_t named = names_find(&layout->names, word.begin, text_length(word));
    int32_t number;
    if (named >= 0 || index_read(word, &number))
        return named;
    return number <= layout_width(layout) ? number - 1 : -1;
}

static plssvm_status refuse_column(monitor *monitor, const table_layout *layout, text word) {
    monitor_record(monitor, PLSSVM_ERROR_ARGUMENT, "%s has no column '%s'; %s ", layout->file,
                   text_quote(word).letters,
                   layout->named ? "it has" : "it seems to have no header, so they are");
    append_names(monitor, &layout->names);
    return PLSSVM_ERROR_ARGUMENT;
}

/* Takes the next column from a list. A name may hold commas, so the longest match counts. */
static plssvm_status take_column(monitor *monitor, const table_layout *layout, const char **list,
                                 int64_t *column) {
    enum { MOST_COMMAS = 16 };
    const text first = {(char *)*list, strchrnul(*list, ',')};
    *column = -1;
    text word = first;
    for (int commas = 0; commas <= MOST_COMMAS; commas++, word.end = strchrnul(word.end + 1, ',')) {
        if (find_column(layout, word) >= 0) {
            *column = find_column(layout, word);
            *list = word.end + (*word.end == ',');
        }
        if (!*word.end)
            break;
    }
    return *column >= 0 ? PLSSVM_OK : refuse_column(monitor, layout, first);
}

static plssvm_status choose_labels(monitor *monitor, table_layout *layout, const char *list) {
    layout->chosen_label = NO_LABEL;
    if (strcmp(list, "none") == 0 && find_column(layout, text_of(list)) < 0)
        return PLSSVM_OK;
    int64_t count = 0;
    do {
        int64_t column;
        TRY(take_column(monitor, layout, &list, &column));
        layout->columns[column].chosen = true;
        layout->chosen_label = count++ == 0 ? column : smaller(layout->chosen_label, column);
    } while (*list);
    layout->has_row_names &= layout->chosen_label != 0;
    return count <= MAX_TARGETS ? PLSSVM_OK
                                : FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                                       "there are more than the limit of %d labels", MAX_TARGETS);
}

plssvm_status layout_choose(monitor *monitor, table_layout *layout,
                            const plssvm_reader_options *options) {
    if (options->label)
        TRY(choose_labels(monitor, layout, options->label));
    for (const char *list = options->ignored; list && *list;) {
        int64_t column;
        TRY(take_column(monitor, layout, &list, &column));
        layout->columns[column].ignored = true;
    }
    if (options->groups && (layout->groups = find_column(layout, text_of(options->groups))) < 0)
        return refuse_column(monitor, layout, text_of(options->groups));
    for (int64_t column = 0; column < layout_width(layout); column++)
        if (layout->columns[column].chosen && is_passed_over(layout, column))
            return FAIL(monitor, PLSSVM_ERROR_ARGUMENT,
                        "'%s' is a label, so it cannot be ignored, or name the groups",
                        name_quote(layout->names.names[column]).letters);
    return PLSSVM_OK;
}

int64_t layout_training_label(const table_layout *layout) {
    if (layout->chosen_label != LABEL_NOT_CHOSEN)
        return layout->chosen_label;
    int64_t last = NO_LABEL;
    for (int64_t column = 0; column < layout_width(layout); column++) {
        if (is_passed_over(layout, column))
            continue;
        if (layout->format == FORMAT_ARFF &&
            text_equals_in_any_case(text_of(layout->names.names[column]), "class"))
            return column;
        last = column;
    }
    return last;
}
