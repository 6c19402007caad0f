/* The title that people put above their numbers. */
#ifndef PLSSVM_IO_TITLE_H
#define PLSSVM_IO_TITLE_H

#include "io/tokens.h"

#include <locale.h>

/* Steps past the first line, with a warning, if it is one. ARFF's first lines are none. */
plssvm_status skip_title(text_source *source, locale_t c_locale);

#endif
