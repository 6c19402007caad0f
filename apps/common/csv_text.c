#include "common/csv_text.h"

#include <string.h>

void print_doubling_quotes(FILE *out, const char *text) {
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
}

void print_csv_text(FILE *out, const char *text) {
    const char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@\t\r\n", first) ? "\"'" : "\"", out);
    print_doubling_quotes(out, text);
    fputc('"', out);
}
