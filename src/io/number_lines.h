/* Lines that hold a few numbers and nothing else, as in weight files and range files. */
#ifndef PLSSVM_IO_NUMBER_LINES_H
#define PLSSVM_IO_NUMBER_LINES_H

#include "io/tokens.h"

#include <locale.h>

/* Reads the next line that has tokens, and leaves it as the window's first. `form` says in messages
 * what the line should be. */
plssvm_status read_number_line(text_source *source, locale_t c_locale, const char *form, int count,
                               double *values);

#endif
