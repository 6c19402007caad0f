#include "io/model_appendix.h"

#include "io/name_token.h"

#include <float.h>

bool model_needs_appendix(const plssvm_model *model) {
    return model->info.prepares || !names_are_tokens(model->info.names, model->info.classes);
}

static void put_error_model(token_writer *writer, const plssvm_model *model) {
    const error_model *bars = &model->error_model;
    const csr *basis = &bars->basis;
    put_count_line(writer, "basis", basis->rows);
    for (int64_t row = 0; row < basis->rows; row++) {
        const int64_t end = basis->starts[row + 1];
        put_number(writer, bars->costs[row], ' ');
        put_number(writer, (double)(end - basis->starts[row]),
                   end > basis->starts[row] ? ' ' : '\n');
        for (int64_t entry = basis->starts[row]; entry < end; entry++) {
            put_number(writer, basis->indices[entry], ' ');
            put_number(writer, basis->values[entry], entry + 1 < end ? ' ' : '\n');
        }
    }
    put_token(writer, "noise", ' ');
    put_number(writer, bars->noise, '\n');
    put_count_line(writer, "errors", bars->error_count);
    for (int64_t target = 0; target < model->info.scores; target++) {
        put_number(writer, bars->amplitudes[target], bars->error_count > 0 ? ' ' : '\n');
        for (int64_t i = 0; i < bars->error_count; i++)
            put_number(writer, bars->errors[target * bars->error_count + i],
                       i + 1 < bars->error_count ? ' ' : '\n');
    }
}

/* Whether a linear model's last features have no weight, so that its vectors do not show them. */
static bool hides_features(const plssvm_model *model) {
    return kernel_is_linear(model->info.kernel) && model->info.vectors > 0 && model->schema &&
           model->schema->features > csr_last_index(&model->vectors);
}

plssvm_status model_write_appendix(plssvm_context *context, const plssvm_model *model,
                                   plssvm_output *output) {
    if (!model_needs_appendix(model) && schema_width(model->schema) == 0 &&
        !model->info.error_bars && !hides_features(model))
        return PLSSVM_OK;
    token_writer writer = begin_appendix(context, output, model->schema);
    put_word_line(&writer, "scale", plssvm_scaling_name(model->info.scaling));
    if (model_scales(model)) {
        put_count_line(&writer, "scalings", model->scaler.columns.count);
        put_scalings(&writer, &model->scaler);
    }
    if (model->info.error_bars)
        put_error_model(&writer, model);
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

static plssvm_status take_at_least(token_reader *reader, double least, double *value) {
    return peek_number(reader, value) && *value >= least ? token_advance(reader)
                                                         : token_refuse(reader, "a larger number");
}

static plssvm_status take_basis(token_reader *reader, error_model *bars) {
    monitor *monitor = reader->source->monitor;
    csr *basis = &bars->basis;
    int64_t rows = 0;
    int64_t capacities[2] = {0};
    TRY(take_count(reader, "basis", 0, LARGEST_BASIS, &rows));
    TRY(csr_allocate(monitor, rows, 0, basis));
    if (!(bars->costs = memory_resize(monitor, NULL, rows, sizeof(double))))
        return PLSSVM_ERROR_MEMORY;
    for (int64_t row = 0, entry = 0; row < rows; basis->starts[++row] = entry) {
        int64_t count = 0;
        TRY(take_at_least(reader, DBL_MIN, &bars->costs[row]));
        TRY(take_whole(reader, 0, MAX_INDEX, &count));
        for (int64_t index = -1; count > 0; count--, entry++) {
            TRY(memory_reserve(monitor, &basis->indices, &capacities[0], entry + 1,
                               sizeof(int32_t)));
            TRY(memory_reserve(monitor, &basis->values, &capacities[1], entry + 1, sizeof(double)));
            TRY(take_whole(reader, index + 1, MAX_INDEX, &index));
            TRY(take_number(reader, &basis->values[entry]));
            basis->indices[entry] = (int32_t)index;
        }
    }
    return PLSSVM_OK;
}

static plssvm_status take_error_model(token_reader *reader, plssvm_model *model) {
    monitor *monitor = reader->source->monitor;
    error_model *bars = &model->error_model;
    model->info.error_bars = true;
    TRY(take_basis(reader, bars));
    TRY(take_word(reader, "noise"));
    TRY(take_at_least(reader, DBL_MIN, &bars->noise));
    TRY(take_count(reader, "errors", 0, MAX_ROWS, &bars->error_count));
    if (!(bars->amplitudes = memory_resize(monitor, NULL, model->info.scores, sizeof(double))))
        return PLSSVM_ERROR_MEMORY;
    for (int64_t target = 0, at = 0, capacity = 0; target < model->info.scores; target++) {
        TRY(take_at_least(reader, 0, &bars->amplitudes[target]));
        for (int64_t i = 0; i < bars->error_count; i++, at++) {
            TRY(memory_reserve(monitor, &bars->errors, &capacity, at + 1, sizeof(double)));
            TRY(take_at_least(reader, i > 0 ? bars->errors[at - 1] : 0, &bars->errors[at]));
        }
    }
    return PLSSVM_OK;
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
    if (text_equals(reader.token, "basis") && model->info.task == PLSSVM_TASK_REGRESSION)
        TRY(take_error_model(&reader, model));
    const int64_t labels = schema_count(model->schema, ROLE_LABEL);
    if (labels > 0 && labels != (model->info.classes > 0 ? 1 : model->info.scores))
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s is damaged: its columns do not fit its targets", source->name);
    model_note_preparation(model);
    return token_reader_finish(&reader);
}
