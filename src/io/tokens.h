/* The tokens of a line, as people type and export them.
 *
 * Blanks, no-break spaces, byte-order marks and semicolons separate tokens. So does a comma, unless
 * it could be a decimal comma. `#` starts a comment, except within a word such as C#. Text is
 * bytes, and every line has an end. */
#ifndef PLSSVM_IO_TOKENS_H
#define PLSSVM_IO_TOKENS_H

#include "io/text_source.h"

#include <string.h>

/* The next token at or after `cursor`. It is empty at a comment or at the line's end. */
text token_next(char *cursor);

static inline bool text_is_empty(text token) {
    return token.begin == token.end;
}

/* The bytes of the blank that begins here, or 0. */
size_t blank_length(const char *cursor);

/* The first byte at or after `cursor` that is no blank. */
char *skip_blanks(char *cursor);

bool text_equals(text token, const char *word);
bool text_equals_in_any_case(text token, const char *word);
bool text_holds_letter(text token);

static inline size_t text_length(text token) {
    return (size_t)(token.end - token.begin);
}

/* Only for functions that do not write to it. */
static inline text text_of(const char *string) {
    return (text){(char *)string, (char *)string + strlen(string)};
}

/* A token as a message shows it: cut short, and without control characters. */
typedef struct quotation {
    char letters[48];
} quotation;

quotation text_quote(text token);

/* A token and its line, counted from 1; line 0 is nowhere. */
typedef struct place {
    int64_t line;
    quotation token;
} place;

/* Fails with file, line, token and cause. */
plssvm_status refuse_at(const text_source *source, const place *place, const char *cause);

/* The same for a token of the window's first line. */
plssvm_status refuse_token(const text_source *source, text token, const char *cause);

/* Steps past lines without tokens, and gives the next line's first, which is empty at the end. */
plssvm_status first_token(text_source *source, text *token);

#endif
