/* What a model file holds beyond LIBSVM's format. docs/files.md gives the format. */
#ifndef PLSSVM_IO_MODEL_APPENDIX_H
#define PLSSVM_IO_MODEL_APPENDIX_H

#include "data/model.h"
#include "io/preparation.h"

/* A header with APPENDIX_KEY, which LIBSVM refuses, needs the appendix and escapes its labels. */
bool model_needs_appendix(const plssvm_model *model);

/* Writes nothing if there is nothing to add. */
plssvm_status model_write_appendix(plssvm_context *context, const plssvm_model *model,
                                   plssvm_output *output);

/* Reads on after the vectors, and gives the model a schema even if there is no appendix. */
plssvm_status model_read_appendix(text_source *source, locale_t c_locale, bool needed,
                                  plssvm_model *model);

#endif
