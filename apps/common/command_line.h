/* Flags from a table, which is also the help text.
 *
 * As in LIBSVM, a flag's value is the next word whatever it looks like, and a repeated flag's last
 * value wins. A long flag also takes `--name=value`. Names are never abbreviated, so that a new
 * flag cannot change what an old command means. */
#ifndef PLSSVM_APPS_COMMAND_LINE_H
#define PLSSVM_APPS_COMMAND_LINE_H

#include "common/program.h"

/* A flag as it was typed. */
typedef struct argument {
    program *program;
    const char *name;
    const char *value;
    const char *second_value;
} argument;

typedef struct flag {
    const char *names; /* separated by ", " */
    const char *value; /* what the help calls it, or with a space, both; NULL if it takes none */
    const char *help;  /* NULL hides the flag */
    bool (*set)(const argument *argument,
                void *settings); /* prints why, and is false, if it cannot */
} flag;

typedef struct command {
    const char *purpose; /* in a few words, for the manual's index */
    const char *usage;
    const char *summary;
    const flag *flags;        /* the program's own, up to one without names */
    const flag *shared_flags; /* more, which another program has too; or NULL */
    bool computes;            /* it takes the flags of memory, backend and precision */
    bool reads_rows;          /* and those of tables */
    int fewest_files;
    int most_files;
} command;

typedef enum parse_result { PARSE_RUN, PARSE_DONE, PARSE_FAILED } parse_result;

/* Flags that all programs share go into `program`; PARSE_DONE follows --help and --version. `files`
 * has room for the most. */
parse_result parse_command_line(program *program, const command *command, char **words,
                                void *settings, const char **files);

bool is_number(const char *text, double *value);

/* These print what the flag needs, and return false, if its value is anything else. */
bool refuse_value(const argument *argument, const char *needed);
bool read_number(const argument *argument, double *value);
bool read_positive(const argument *argument, double *value);
bool read_integer(const argument *argument, int64_t lowest, int64_t highest, int64_t *value);
bool read_seed(const argument *argument, uint64_t *seed);
bool read_class_weight(const argument *argument, plssvm_class_weight *weight); /* -wLABEL W */

/* Calls `take` for each item of a list with commas. */
bool read_list(const argument *list, bool (*take)(const argument *item, void *target),
               void *target);

/* `choices` is "first|second|...", and `*index` counts from 0. */
bool read_choice(const argument *argument, const char *choices, int *index);

#endif
