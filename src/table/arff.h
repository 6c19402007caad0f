/* Weka's ARFF, in dense or sparse rows. */
#ifndef PLSSVM_TABLE_ARFF_H
#define PLSSVM_TABLE_ARFF_H

#include "table/cells.h"

/* Whether a line with this first token can open the header. */
bool arff_begins_header(text first);

/* Steps past ARFF's comments, and says whether its header follows. */
plssvm_status arff_detect(text_source *source, bool *found);

/* Reads on to the first row. */
plssvm_status arff_read_header(text_source *source, table_layout *layout);

/* Adds the row of the source's first line, if it has one, and steps past it. */
plssvm_status arff_read_line(text_source *source, locale_t c_locale, cell_table *table);

#endif
