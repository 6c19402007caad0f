#include "io/number_lines.h"

#include "io/number.h"

#include <stdio.h>

plssvm_status read_number_line(text_source *source, locale_t c_locale, const char *form, int count,
                               double *values) {
    char cause[256];
    text token;
    TRY(first_token(source, &token));
    if (text_is_empty(token))
        return FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s is cut short: %s should follow",
                    source->name, form);
    int found = 0;
    for (; found < count && !text_is_empty(token); found++, token = token_next(token.end)) {
        const char *fault = number_read(token.begin, token.end, c_locale, &values[found]);
        if (fault) {
            snprintf(cause, sizeof cause, "the value %s", fault);
            return refuse_token(source, token, cause);
        }
    }
    if (found == count && text_is_empty(token))
        return PLSSVM_OK;
    snprintf(cause, sizeof cause, "the line must hold %s", form);
    return refuse_token(source, text_source_peek(source), cause);
}
