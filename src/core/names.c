#include "core/names.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint32_t hash_of(const char *name, size_t length) {
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 16777619U;
    return hash ^ hash >> 15;
}

/* The name's slot; or if it has none or is NULL, the free one that it would take. */
static name_slot *slot_of(const name_table *table, uint32_t hash, const char *name, size_t length) {
    for (uint32_t probe = hash;; probe++) {
        name_slot *slot = &table->slots[probe & (2 * table->capacity - 1)];
        if (slot->number == 0)
            return slot;
        const char *held = name && slot->hash == hash ? table->names[slot->number - 1] : NULL;
        if (held && strncmp(held, name, length) == 0 && held[length] == '\0')
            return slot;
    }
}

int64_t names_find(const name_table *table, const char *name, size_t length) {
    return table->count > 0 ? slot_of(table, hash_of(name, length), name, length)->number - 1 : -1;
}

static plssvm_status grow(monitor *monitor, name_table *table) {
    enum { FIRST_CAPACITY = 4, MOST_NAMES = 1 << 30 };
    const name_table old = *table;
    const int64_t capacity = larger(2 * old.capacity, FIRST_CAPACITY);
    if (capacity > MOST_NAMES)
        return FAIL(monitor, PLSSVM_ERROR_DATA, "there are more than the limit of %d names",
                    MOST_NAMES);
    char **names = memory_resize(monitor, old.names, capacity, sizeof *names);
    if (!names)
        return PLSSVM_ERROR_MEMORY;
    table->names = names;
    name_slot *slots = memory_resize(monitor, NULL, 2 * capacity, sizeof *slots);
    if (!slots)
        return PLSSVM_ERROR_MEMORY;
    table->slots = memset(slots, 0, (size_t)(2 * capacity) * sizeof *slots);
    table->capacity = capacity;
    for (int64_t i = 0; i < 2 * old.capacity; i++)
        if (old.slots[i].number > 0)
            *slot_of(table, old.slots[i].hash, NULL, 0) = old.slots[i];
    free(old.slots);
    return PLSSVM_OK;
}

plssvm_status names_add(monitor *monitor, name_table *table, const char *name, size_t length) {
    if (table->count == table->capacity)
        TRY(grow(monitor, table));
    char *copy = strndup(name, length);
    if (!copy)
        return OUT_OF_MEMORY(monitor, length + 1);
    const uint32_t hash = hash_of(name, length);
    table->names[table->count++] = copy;
    *slot_of(table, hash, NULL, 0) = (name_slot){hash, (int32_t)table->count};
    return PLSSVM_OK;
}

plssvm_status names_intern(monitor *monitor, name_table *table, const char *name, size_t length,
                           int64_t *number) {
    *number = names_find(table, name, length);
    if (*number >= 0)
        return PLSSVM_OK;
    *number = table->count;
    return names_add(monitor, table, name, length);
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
