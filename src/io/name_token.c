#include "io/name_token.h"

static const char HEXADECIMAL[] = "0123456789ABCDEF";

/* How many bytes from here on could end a token. */
static int64_t break_length(const char *cursor) {
    const bool plain = (unsigned char)*cursor >= ' ' && !strchr(",#:\x7f", *cursor);
    return plain ? (int64_t)blank_length(cursor) : *cursor != '\0';
}

bool names_are_tokens(const char *const *names, int64_t count) {
    for (int64_t i = 0; names && i < count; i++)
        for (const char *cursor = names[i]; *cursor; cursor++)
            if (break_length(cursor) > 0)
                return false;
    return true;
}

char *name_escape(char *text, const char *name) {
    if (!*name)
        *text++ = '%';
    for (; *name; name++) {
        if (*name != '%' && break_length(name) == 0) {
            *text++ = *name;
            continue;
        }
        *text++ = '%';
        *text++ = HEXADECIMAL[(unsigned char)*name / 16];
        *text++ = HEXADECIMAL[(unsigned char)*name % 16];
    }
    *text = '\0';
    return text;
}

bool name_unescape(text *token) {
    char *end = token->begin;
    const char *cursor = text_equals(*token, "%") ? token->end : token->begin;
    for (; cursor < token->end; cursor++) {
        if (*cursor != '%') {
            *end++ = *cursor;
            continue;
        }
        const char *high = token->end - cursor > 2 ? strchr(HEXADECIMAL, cursor[1]) : NULL;
        const char *low = high ? strchr(HEXADECIMAL, cursor[2]) : NULL;
        if (!low || (high == HEXADECIMAL && low == HEXADECIMAL))
            return false;
        *end++ = (char)(16 * (high - HEXADECIMAL) + (low - HEXADECIMAL));
        cursor += 2;
    }
    token->end = end;
    return true;
}

void name_underscore(char *name) {
    for (; *name; name++)
        memset(name, '_', (size_t)break_length(name));
}

/* The next byte as name_underscore() would leave it. `pending` counts the rest of a wide blank. */
static char underscored(const char *cursor, int64_t *pending) {
    *pending = larger(*pending - 1, break_length(cursor));
    return (char)(*pending > 0 ? '_' : *cursor);
}

bool names_equal_underscored(const char *first, const char *second) {
    int64_t pending[2] = {0};
    for (; underscored(first, &pending[0]) == underscored(second, &pending[1]); first++, second++)
        if (!*first)
            return true;
    return false;
}
