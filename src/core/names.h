/* The names of classes, columns or categories, numbered in the order in which they are added. */
#ifndef PLSSVM_CORE_NAMES_H
#define PLSSVM_CORE_NAMES_H

#include "core/monitor.h"

#include <locale.h>

#define TOO_MANY_CLASSES "there are more than the limit of 4096 classes"
_Static_assert(MAX_CLASSES == 4096, "the message must say so");

typedef struct name_slot {
    uint32_t hash;
    int32_t number; /* from 1; 0 if the slot is free */
} name_slot;

/* Start from {0}. */
typedef struct name_table {
    int64_t count;
    char **names;
    int64_t capacity; /* of `names`; a power of two */
    name_slot *slots; /* an open-addressed hash table of twice that capacity */
} name_table;

/* A name's number, or -1. */
int64_t names_find(const name_table *table, const char *name, size_t length);

/* Adds a name that the table lacks. This may move `names`. */
plssvm_status names_add(monitor *monitor, name_table *table, const char *name, size_t length);

/* A name's number, after adding it if the table lacks it. */
plssvm_status names_intern(monitor *monitor, name_table *table, const char *name, size_t length,
                           int64_t *number);

/* Fills an empty table. */
plssvm_status names_copy(monitor *monitor, const name_table *from, name_table *to);

/* The number that a name spells, or NaN. */
double name_value(const char *name, locale_t c_locale);

void names_free(name_table *table);

#endif
