#include "io/model_appendix.h"

#include "io/name_token.h"

bool model_needs_appendix(const plssvm_model *model) {
    return model->info.prepares || !names_are_tokens(model->info.names, model->info.classes);
}

plssvm_status model_write_appendix(plssvm_context *context, const plssvm_model *model,
                                   plssvm_output *output) {
    if (!model_needs_appendix(model) && schema_width(model->schema) == 0)
        return PLSSVM_OK;
    token_writer writer = begin_appendix(context, output, model->schema);
    put_word_line(&writer, "scale", plssvm_scaling_name(model->info.scaling));
    if (model_scales(model)) {
        put_count_line(&writer, "scalings", model->scaler.columns.count);
        put_scalings(&writer, &model->scaler);
    }
    return token_writer_finish(&writer);
}

static plssvm_status take_scaler(token_reader *reader, plssvm_model *model) {
    plssvm_scaling *kind = &model->info.scaling;
    TRY(take_word(reader, "scale"));
    for (*kind = PLSSVM_SCALING_NONE; !text_equals(reader->token, plssvm_scaling_name(*kind));)
        if (!plssvm_scaling_name(++*kind) || kernel_is_precomputed(model->info.kernel))
            return token_refuse(reader, "a scaling that suits the kernel");
    TRY(token_advance(reader));
    if (!model_scales(model))
        return PLSSVM_OK;
    int64_t count = 0;
    TRY(take_count(reader, "scalings", 0, MAX_INDEX, &count));
    model->scaler.nonnegative = kernel_describe(model->info.kernel)->traits & NONNEGATIVE;
    return take_scalings(reader, count, false, &model->scaler);
}

plssvm_status model_read_appendix(text_source *source, locale_t c_locale, bool needed,
                                  plssvm_model *model) {
    if (!source->stopped && needed)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s is damaged or cut short: its preparation should follow the vectors, in "
                    "lines that begin with #",
                    source->name);
    if (!source->stopped)
        return schema_create(source->monitor, csr_last_index(&model->vectors), &model->schema);
    token_reader reader;
    TRY(open_appendix(source, c_locale, &reader, &model->schema));
    TRY(take_scaler(&reader, model));
    model_note_preparation(model);
    return token_reader_finish(&reader);
}
