/* Names that may hold any byte, in files where each must be one token.
 *
 * Our own files escape the bytes that could end a token, and `%`, as `%` and two hexadecimal
 * digits; the empty name is `%` alone. LIBSVM's data files have no escapes, so there those bytes
 * become underscores. */
#ifndef PLSSVM_IO_NAME_TOKEN_H
#define PLSSVM_IO_NAME_TOKEN_H

#include "io/tokens.h"

/* Whether each of the names is a token as it is. */
bool names_are_tokens(const char *const *names, int64_t count);

static inline int64_t escaped_size(const char *name) {
    return 3 * (int64_t)strlen(name) + 2;
}

/* Writes at most escaped_size() bytes, of which the last is zero, and returns where that is. */
char *name_escape(char *text, const char *name);

/* Undoes that in place, and shortens the token. Returns false if an escape is malformed. */
bool name_unescape(text *token);

void name_underscore(char *name);
bool names_equal_underscored(const char *first, const char *second);

static inline quotation name_quote(const char *name) {
    return text_quote(text_of(name));
}

#endif
