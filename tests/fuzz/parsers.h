/* One check for each parser, which libFuzzer and the replay of the corpus both call.
 *
 * A check gives the bytes to its parser as a file, and returns whether they were accepted. It
 * aborts if a refusal names no cause, or if what was accepted breaks a promise. */
#ifndef PLSSVM_TESTS_FUZZ_PARSERS_H
#define PLSSVM_TESTS_FUZZ_PARSERS_H

#include <stdbool.h>
#include <stddef.h>

bool check_data(const char *bytes, size_t size);
bool check_arff(const char *bytes, size_t size);
bool check_model(const char *bytes, size_t size);
bool check_range(const char *bytes, size_t size);
bool check_network(const char *bytes, size_t size);
bool check_vectors(const char *bytes, size_t size);
bool check_report(const char *bytes, size_t size);

typedef struct parser {
    const char *name;
    bool (*check)(const char *bytes, size_t size);
} parser;

/* It ends in an entry without a name. */
static const parser PARSERS[] = {
    {"data", check_data},       {"arff", check_arff},
    {"model", check_model},     {"range", check_range},
    {"network", check_network}, {"vectors", check_vectors},
    {"report", check_report},   {NULL, NULL},
};

#endif
