/* The tokens of a line, as people type and export them.
 *
 * Blanks, no-break spaces, byte-order marks and semicolons separate tokens. So does a comma, unless
 * it could be a decimal comma. `#` starts a comment. Text is bytes, and every line has an end. */
#ifndef PLSSVM_IO_TOKENS_H
#define PLSSVM_IO_TOKENS_H

#include "io/text_source.h"

/* The next token at or after `cursor`. It is empty at a comment or at the line's end. */
text token_next(char *cursor);

static inline bool text_is_empty(text token) {
    return token.begin == token.end;
}

bool text_equals(text token, const char *word);

/* A token as a message shows it: cut short, and without control characters. */
typedef struct quotation {
    char letters[48];
} quotation;

quotation text_quote(text token);

#endif
