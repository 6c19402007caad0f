#include "core/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 2 * MAX_CLASSES };

static int16_t *slot_of(const name_table *table, const char *name, size_t length) {
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 16777619U;
    for (;; hash++) {
        int16_t *slot = &table->slots[hash % SLOTS];
        const char *held = *slot ? table->names[*slot - 1] : NULL;
        if (!held || (strncmp(held, name, length) == 0 && held[length] == '\0'))
            return slot;
    }
}

int64_t names_find(const name_table *table, const char *name, size_t length) {
    return table->count > 0 ? *slot_of(table, name, length) - 1 : -1;
}

plssvm_status names_add(monitor *monitor, name_table *table, const char *name, size_t length) {
    if (!table->names)
        table->names = calloc(MAX_CLASSES, sizeof(char *));
    if (!table->slots)
        table->slots = calloc(SLOTS, sizeof(int16_t));
    char *copy = table->names && table->slots ? strndup(name, length) : NULL;
    if (!copy)
        return OUT_OF_MEMORY(monitor, length + 1);
    int16_t *slot = slot_of(table, name, length);
    table->names[table->count++] = copy;
    *slot = (int16_t)table->count;
    return PLSSVM_OK;
}

plssvm_status names_copy(monitor *monitor, const name_table *from, name_table *to) {
    for (int64_t i = 0; i < from->count; i++)
        TRY(names_add(monitor, to, from->names[i], strlen(from->names[i])));
    return PLSSVM_OK;
}

double name_value(const char *name, locale_t c_locale) {
    char *end;
    const double value = strtod_l(name, &end, c_locale);
    return end > name && *end == '\0' ? value : NAN;
}

void names_free(name_table *table) {
    for (int64_t i = 0; i < table->count; i++)
        free(table->names[i]);
    free(table->names);
    free(table->slots);
    *table = (name_table){0};
}
