#include "io/title.h"

#include "io/number.h"

#include <inttypes.h>
#include <string.h>

static bool holds_feature(text token) {
    for (const char *cursor = token.begin + 1; cursor < token.end; cursor++)
        if (*cursor == ':' && is_digit(cursor[-1]) && cursor + 1 < token.end)
            return true;
    return false;
}

/* After a number, even a malformed feature shows that a row was meant. */
static bool is_title(text line, locale_t c_locale, int fewest_tokens) {
    int64_t tokens = 0;
    bool has_word = false;
    bool labelled = false;
    for (text token = token_next(line.begin); !text_is_empty(token);
         token = token_next(token.end)) {
        double number;
        const char *fault = number_read(token.begin, token.end, c_locale, &number);
        if (holds_feature(token) ||
            (labelled && memchr(token.begin + 1, ':', text_length(token) - 1) &&
             token.end[-1] != ':'))
            return false;
        labelled |= tokens == 0 && !fault;
        has_word |= fault == NOT_A_NUMBER && text_holds_letter(token);
        tokens++;
    }
    return tokens >= fewest_tokens && has_word;
}

plssvm_status skip_title(text_source *source, locale_t c_locale, int fewest_tokens) {
    text first;
    TRY(first_token(source, &first));
    if (text_is_empty(first) || *first.begin == '%' || *first.begin == '@')
        return PLSSVM_OK;
    const text line = text_source_peek(source);
    if (is_title(line, c_locale, fewest_tokens)) {
        monitor_warn(source->monitor,
                     "%s: line %" PRId64 ": '%s' is taken for a title, and skipped", source->name,
                     source->line, text_quote(line).letters);
        text_source_skip(source);
    }
    return PLSSVM_OK;
}
