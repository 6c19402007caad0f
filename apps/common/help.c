#include "common/help.h"

#include "common/shared_flags.h"

#include <string.h>

static void print_flags(const flag *flags) {
    for (const flag *flag = flags; flag->names; flag++) {
        char form[64];
        snprintf(form, sizeof form, "%s %s", flag->names, flag->value ? flag->value : "");
        if (flag->help)
            printf(strlen(form) > 22 ? "  %s\n%25s%s\n" : "  %-22s %.0s%s\n", form, "", flag->help);
    }
}

void print_help(const program *program, const command *command) {
    printf("Usage: %s %s\n\n%s\n\nOptions, with their defaults:\n", program->name, command->usage,
           command->summary);
    if (command->shared_flags)
        print_flags(command->shared_flags);
    print_flags(command->flags);
    if (command->reads_rows)
        print_flags(TABLE_FLAGS);
    if (command->computes)
        print_flags(COMPUTING_FLAGS);
    print_flags(COMMON_FLAGS);
}

void print_version(const program *program) {
    printf("%s (plssvm_c) %s\n", program->name, plssvm_version());
    for (plssvm_backend backend = PLSSVM_BACKEND_OPENMP; backend <= PLSSVM_BACKEND_HIP; backend++) {
        char name[320];
        int32_t device = 0;
        for (; plssvm_device_name(backend, device, name, sizeof name); device++)
            printf("%s: device %d: %s\n", plssvm_backend_name(backend), device, name);
        if (device == 0 && plssvm_backend_built(backend))
            printf("%s: built, but no device found\n", plssvm_backend_name(backend));
    }
}

/* Text for roff, in which a blank line begins a paragraph. */
static void print_roff(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++)
        if (*text == '\n')
            fputs(text[1] == '\n' ? "\n.PP" : "\n\\&", stdout);
        else if (*text == '-')
            fputs("\\-", stdout);
        else
            printf(*text == '\\' ? "\\e" : "%c", *text);
}

static void print_manual_flags(const flag *flags) {
    for (const flag *flag = flags; flag->names; flag++) {
        if (!flag->help)
            continue;
        fputs("\n.TP\n\\fB", stdout);
        print_roff(flag->names);
        fputs("\\fR \\fI", stdout);
        print_roff(flag->value ? flag->value : "");
        fputs("\\fR\n", stdout);
        print_roff(flag->help);
    }
}

void print_manual(const program *program, const command *command) {
    printf(".TH %s 1 \"\" \"plssvm_c %s\"\n.ad l\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n.B %s\n",
           program->name, plssvm_version(), program->name, command->purpose, program->name);
    print_roff(command->usage);
    fputs("\n.SH DESCRIPTION\n", stdout);
    print_roff(command->summary);
    fputs("\n.SH OPTIONS\nDefaults are in brackets.", stdout);
    if (command->shared_flags)
        print_manual_flags(command->shared_flags);
    print_manual_flags(command->flags);
    if (command->reads_rows)
        print_manual_flags(TABLE_FLAGS);
    if (command->computes)
        print_manual_flags(COMPUTING_FLAGS);
    print_manual_flags(COMMON_FLAGS);
    puts("\n.SH EXIT STATUS\n0, or 1 with a message on standard error.\n.SH SEE ALSO\n"
         "svm\\-train(1), svm\\-predict(1), svm\\-scale(1), svm\\-tune(1), svm\\-bench(1), "
         "nn\\-train(1), "
         "nn\\-predict(1)\n"
         ".PP\nThe whole manual is in share/doc/plssvm_c, beside the folder of the programs.");
}
