#include "common/command_line.h"

#include "common/help.h"
#include "common/shared_flags.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool refuse_value(const argument *argument, const char *needed) {
    return complain(argument->program, "%s needs %s, not '%s'", argument->name, needed,
                    argument->value);
}

bool is_number(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

bool read_number(const argument *argument, double *value) {
    return is_number(argument->value, value) || refuse_value(argument, "a number");
}

bool read_positive(const argument *argument, double *value) {
    return (is_number(argument->value, value) && *value > 0) ||
           refuse_value(argument, "a positive number");
}

bool read_integer(const argument *argument, int64_t lowest, int64_t highest, int64_t *value) {
    double number;
    if (is_number(argument->value, &number) && number == floor(number) &&
        number >= (double)lowest && number <= (double)highest) {
        *value = (int64_t)number;
        return true;
    }
    char needed[96];
    snprintf(needed, sizeof needed, "a whole number from %" PRId64 " to %" PRId64, lowest, highest);
    return refuse_value(argument, needed);
}

bool read_seed(const argument *argument, uint64_t *seed) {
    int64_t value = 0;
    const bool valid = read_integer(argument, 0, (INT64_C(1) << 53) - 1, &value);
    *seed = (uint64_t)value;
    return valid;
}

bool read_class_weight(const argument *argument, plssvm_class_weight *weight) {
    weight->name = argument->name + strlen("-w");
    if (!weight->name[0])
        return complain(argument->program, "-w needs its class, with no space: -w1 2, or -w-1 2");
    return (is_number(argument->value, &weight->weight) && weight->weight >= 0) ||
           refuse_value(argument, "a number that is not negative");
}

bool read_list(const argument *list, bool (*take)(const argument *item, void *target),
               void *target) {
    const char *rest = list->value;
    do {
        char word[64];
        rest += strspn(rest, " ");
        size_t length = strcspn(rest, ",");
        while (length > 0 && rest[length - 1] == ' ')
            length--;
        snprintf(word, sizeof word, "%.*s", (int)length, rest);
        if (!take(&(argument){list->program, list->name, word, NULL}, target))
            return false;
        rest += strcspn(rest, ",");
    } while (*rest++);
    return true;
}

/* The place of a word in a list, or -1. */
static int find_word(const char *list, const char *separators, const char *word, size_t length) {
    for (int index = 0; *list; index++) {
        const size_t item_length = strcspn(list, separators);
        if (item_length == length && memcmp(list, word, length) == 0)
            return index;
        list += item_length + strspn(list + item_length, separators);
    }
    return -1;
}

bool read_choice(const argument *argument, const char *choices, int *index) {
    *index = find_word(choices, "|", argument->value, strlen(argument->value));
    return *index >= 0 || refuse_value(argument, choices);
}

static const flag *find_flag(const flag *flags, const char *name) {
    for (; flags->names; flags++)
        if (find_word(flags->names, ", ", name, strlen(name)) >= 0)
            return flags;
    return NULL;
}

/* Handles the flag at `**words`, and leaves `*words` at the last word that it used. */
static parse_result take_flag(program *program, const command *command, char ***words,
                              void *settings) {
    char *name = **words;
    char *value = name[1] == '-' ? strchr(name, '=') : NULL;
    if (value)
        *value++ = '\0';
    /* LIBSVM's -w carries a label in its name. */
    const char *key = strncmp(name, "-w", 2) == 0 ? "-w" : name;
    const flag *flag = find_flag(command->flags, key);
    if (!flag && command->shared_flags)
        flag = find_flag(command->shared_flags, key);
    if (!flag && command->computes)
        flag = find_flag(COMPUTING_FLAGS, name);
    if (!flag && command->reads_rows)
        flag = find_flag(TABLE_FLAGS, name);
    if (!flag)
        flag = find_flag(COMMON_FLAGS, name);
    if (flag && flag->value && !value)
        value = *++*words;
    const bool takes_two = flag && flag->value && strchr(flag->value, ' ');
    const char *second = takes_two && value ? *++*words : NULL;
    const char *fault = !flag                                 ? "is not an option"
                        : takes_two && !second                ? "needs two values"
                        : flag->value && !value               ? "needs a value"
                        : flag->help && !flag->value && value ? "takes no value"
                                                              : NULL;
    if (fault) {
        complain(program, "%s %s; see %s --help", name, fault, program->name);
        return PARSE_FAILED;
    }
    if (flag->set)
        return flag->set(&(argument){program, name, value, second}, settings) ? PARSE_RUN
                                                                              : PARSE_FAILED;
    if (strcmp(name, "--help") == 0)
        print_help(program, command);
    else if (strcmp(name, "--manual") == 0)
        print_manual(program, command);
    else
        print_version(program);
    return PARSE_DONE;
}

parse_result parse_command_line(program *program, const command *command, char **words,
                                void *settings, const char **files) {
    int count = 0;
    bool only_files = false;
    for (words++; *words; words++) {
        if (!only_files && strcmp(*words, "--") == 0) {
            only_files = true;
        } else if (!only_files && (*words)[0] == '-' && (*words)[1] != '\0') {
            const parse_result result = take_flag(program, command, &words, settings);
            if (result != PARSE_RUN)
                return result;
        } else if (count++ < command->most_files) {
            files[count - 1] = *words;
        }
    }
    if (count >= command->fewest_files && count <= command->most_files)
        return PARSE_RUN;
    complain(program, "too %s file names\nUsage: %s %s\nSee %s --help",
             count < command->fewest_files ? "few" : "many", program->name, command->usage,
             program->name);
    return PARSE_FAILED;
}
