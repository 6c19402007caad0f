/* The names of classes, numbered in the order in which they are added. */
#ifndef PLSSVM_CORE_NAMES_H
#define PLSSVM_CORE_NAMES_H

#include "core/monitor.h"

#include <locale.h>

#define TOO_MANY_CLASSES "there are more than the limit of 4096 classes"
_Static_assert(MAX_CLASSES == 4096, "the message must say so");

/* Start from {0}. */
typedef struct name_table {
    int64_t count;
    char **names;
    int16_t *slots; /* an open-addressed hash table of number + 1, never more than half full */
} name_table;

/* A name's number, or -1. */
int64_t names_find(const name_table *table, const char *name, size_t length);

/* Adds a name that the table lacks. It must have fewer than MAX_CLASSES. */
plssvm_status names_add(monitor *monitor, name_table *table, const char *name, size_t length);

/* Fills an empty table. */
plssvm_status names_copy(monitor *monitor, const name_table *from, name_table *to);

/* The number that a name spells, or NaN. */
double name_value(const char *name, locale_t c_locale);

void names_free(name_table *table);

#endif
