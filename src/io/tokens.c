#include "io/tokens.h"

#include "io/number.h"

#include <inttypes.h>
#include <string.h>

static bool ends_tokens(char character) {
    return is_line_end(character) || character == '#';
}

/* strncmp() stops at the first difference, so it never reads past the line's end. */
static bool starts_with(const char *cursor, const char *prefix) {
    return *cursor == *prefix && strncmp(cursor, prefix, strlen(prefix)) == 0;
}

size_t blank_length(const char *cursor) {
    static const char *const wide_blanks[] = {"\xc2\xa0", "\xe2\x80\xaf", "\xef\xbb\xbf"};
    if (*cursor == ' ' || *cursor == '\t' || *cursor == ';' || *cursor == '\v' || *cursor == '\f')
        return 1;
    for (int i = 0; (unsigned char)*cursor >= 0x80 && i < LENGTH(wide_blanks); i++)
        if (starts_with(cursor, wide_blanks[i]))
            return strlen(wide_blanks[i]);
    return 0;
}

/* Whether what follows a comma is another feature, or nothing, and so not the rest of a number. */
static bool comma_separates(const char *after) {
    if (ends_tokens(*after) || *after == ',' || blank_length(after) || starts_with(after, "qid:"))
        return true;
    while (is_digit(*after))
        after++;
    return *after == ':';
}

static size_t separator_length(const char *cursor) {
    return *cursor == ',' ? comma_separates(cursor + 1) : blank_length(cursor);
}

/* Whether a token is a word up to its end, given that it is one up to `known`, if that is past its
 * beginning. To look at all of it again for each `#` would take quadratic time. */
static bool is_word(text token, const char *known) {
    return (known > token.begin || text_holds_letter(token)) &&
           !memchr(known, ':', (size_t)(token.end - known));
}

text token_next(char *cursor) {
    for (size_t length; (length = separator_length(cursor)) > 0;)
        cursor += length;
    text token = {cursor, cursor};
    for (const char *known = cursor; separator_length(token.end) == 0; token.end++) {
        if (!ends_tokens(*token.end))
            continue;
        if (*token.end != '#' || !is_word(token, known))
            break;
        known = token.end;
    }
    return token;
}

char *skip_blanks(char *cursor) {
    for (size_t length; (length = blank_length(cursor)) > 0;)
        cursor += length;
    return cursor;
}

bool text_holds_letter(text token) {
    for (const char *cursor = token.begin; cursor < token.end; cursor++)
        if ((unsigned char)((*cursor | 0x20) - 'a') < 26 || (unsigned char)*cursor >= 0x80)
            return true;
    return false;
}

/* `word` is in small letters. strncasecmp() would follow the caller's locale. */
bool text_equals_in_any_case(text token, const char *word) {
    const char *cursor = token.begin;
    for (; cursor < token.end && *word; cursor++, word++)
        if ((*cursor >= 'A' && *cursor <= 'Z' ? *cursor | 0x20 : *cursor) != *word)
            return false;
    return cursor == token.end && !*word;
}

bool text_equals(text token, const char *word) {
    const size_t length = strlen(word);
    return (size_t)(token.end - token.begin) == length && memcmp(token.begin, word, length) == 0;
}

quotation text_quote(text token) {
    static const char ellipsis[] = "...";
    quotation quote = {{0}};
    int64_t length = smaller(token.end - token.begin, sizeof quote.letters - sizeof ellipsis);
    const bool cut = length < token.end - token.begin;
    while (cut && length > 0 && (token.begin[length] & 0xc0) == 0x80) /* inside a UTF-8 letter */
        length--;
    for (int64_t i = 0; i < length; i++) {
        quote.letters[i] = token.begin[i];
        if ((unsigned char)quote.letters[i] < ' ' || quote.letters[i] == '\x7f')
            quote.letters[i] = '?';
    }
    if (cut)
        memcpy(quote.letters + length, ellipsis, sizeof ellipsis);
    return quote;
}

plssvm_status refuse_at(const text_source *source, const place *place, const char *cause) {
    return FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s: line %" PRId64 ": '%s': %s", source->name,
                place->line, place->token.letters, cause);
}

plssvm_status refuse_token(const text_source *source, text token, const char *cause) {
    return refuse_at(source, &(place){source->line, text_quote(token)}, cause);
}

plssvm_status first_token(text_source *source, text *token) {
    for (;; text_source_skip(source)) {
        TRY(text_source_fill(source));
        *token = text_is_empty(source->window) ? source->window : token_next(source->window.begin);
        if (text_is_empty(source->window) || !text_is_empty(*token))
            return PLSSVM_OK;
    }
}
