/* How rows are prepared for a model: its schema and its scaler, as tokens. docs/files.md gives the
 * format. Model files and range files have them in an appendix of comments. */
#ifndef PLSSVM_IO_PREPARATION_H
#define PLSSVM_IO_PREPARATION_H

#include "data/scaler.h"
#include "io/token_file.h"

#define APPENDIX_KEY "plssvm_preparation"
#define APPENDIX_START "# " APPENDIX_KEY " "
enum { APPENDIX_VERSION = 1 };

void put_schema(token_writer *writer, const plssvm_schema *schema);

/* Release the schema after a failure too. */
plssvm_status take_schema(token_reader *reader, plssvm_schema **schema);

/* A line for each feature: its index, centre and gain. */
void put_scalings(token_writer *writer, const scaler *scaler);
void put_scaling(token_writer *writer, scaling scaling);

/* Starts and completes the scaler. */
plssvm_status take_scalings(token_reader *reader, int64_t count, bool consecutive, scaler *scaler);
plssvm_status take_scaling(token_reader *reader, scaling *scaling);

/* Begins an appendix, up to the end of its schema. */
token_writer begin_appendix(plssvm_context *context, plssvm_output *output,
                            const plssvm_schema *schema);

/* Reads as much of it, from a source that has stopped at APPENDIX_START. */
plssvm_status open_appendix(text_source *source, locale_t c_locale, token_reader *reader,
                            plssvm_schema **schema);

#endif
