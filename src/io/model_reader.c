/* Models from LIBSVM model files. Header lines may come in any order. */
#include "core/dataset.h"
#include "core/model.h"
#include "io/number.h"
#include "io/row_reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum key {
    SVM_TYPE,
    KERNEL_TYPE,
    DEGREE,
    GAMMA,
    COEF0,
    NR_CLASS,
    TOTAL_SV,
    RHO,
    LABEL,
    NR_SV,
    KEYS
};

static const char *const KEY_NAMES[KEYS] = {
    "svm_type", "kernel_type", "degree", "gamma", "coef0",
    "nr_class", "total_sv",    "rho",    "label", "nr_sv",
};

/* A header line's numbers. The names of a type or a kernel become their enumerators. */
typedef struct field {
    int64_t line; /* 0 if the header lacks it */
    double *values;
    int64_t count;
    int64_t capacity;
} field;

typedef struct header {
    text_source *source;
    locale_t c_locale;
    field fields[KEYS];
} header;

static plssvm_status refuse_token(const header *header, text token, const char *cause) {
    const place place = {header->source->line, text_quote(token)};
    return refuse_at(header->source, &place, cause);
}

static plssvm_status read_value(const header *header, enum key key, text token, double *value) {
    if (key == SVM_TYPE) {
        if (text_equals(token, "c_svc") || text_equals(token, "nu_svc"))
            *value = PLSSVM_TASK_CLASSIFICATION;
        else if (text_equals(token, "epsilon_svr") || text_equals(token, "nu_svr"))
            *value = PLSSVM_TASK_REGRESSION;
        else
            return refuse_token(header, token, "this type of model is not supported");
        return PLSSVM_OK;
    }
    if (key == KERNEL_TYPE) {
        for (plssvm_kernel kernel = 0; plssvm_kernel_name(kernel); kernel++)
            if (text_equals(token, plssvm_kernel_name(kernel))) {
                *value = kernel;
                return PLSSVM_OK;
            }
        return refuse_token(header, token, "this kernel is not supported");
    }
    if (number_read(token.begin, token.end, header->c_locale, value))
        return refuse_token(header, token, "the value is not a finite number");
    if (key != COEF0 && key != RHO && key != LABEL && *value < 0)
        return refuse_token(header, token, "the value is negative");
    if (key != GAMMA && key != COEF0 && key != RHO && !is_class_label(*value))
        return refuse_token(header, token, "the value is not a 32-bit integer");
    return PLSSVM_OK;
}

static plssvm_status read_field(header *header, text name) {
    enum key key = 0;
    while (key < KEYS && !text_equals(name, KEY_NAMES[key]))
        key++;
    if (text_equals(name, "probA"))
        return refuse_token(header, name, "this version does not read models with probabilities");
    if (key == KEYS)
        return refuse_token(header, name,
                            header->fields[SVM_TYPE].line
                                ? "this header line is not supported"
                                : "this is not a model file, which would begin with svm_type");
    field *field = &header->fields[key];
    if (field->line > 0)
        return refuse_token(header, name, "this header line comes twice");
    field->line = header->source->line;
    for (text token = token_next(name.end); !text_is_empty(token); token = token_next(token.end)) {
        TRY(memory_reserve(header->source->monitor, &field->values, &field->capacity,
                           field->count + 1, sizeof(double)));
        TRY(read_value(header, key, token, &field->values[field->count++]));
    }
    return PLSSVM_OK;
}

static plssvm_status read_header(header *header) {
    text_source *source = header->source;
    for (;; text_source_skip(source)) {
        TRY(text_source_fill(source));
        if (text_is_empty(source->window))
            return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                        "%s is cut short, or is not a model file: it has no SV line", source->name);
        const text name = token_next(source->window.begin);
        if (text_equals(name, "SV"))
            break;
        if (!text_is_empty(name))
            TRY(read_field(header, name));
    }
    text_source_skip(source);
    return PLSSVM_OK;
}

/* Copies out a field that must have `count` values. */
static plssvm_status take(const header *header, enum key key, int64_t count, double *values) {
    const field *field = &header->fields[key];
    const text_source *source = header->source;
    if (field->line == 0)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s: the header has no %s line",
                    source->name, KEY_NAMES[key]);
    if (field->count != count)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s: line %" PRId64 ": '%s': it has %" PRId64 " values, and needs %" PRId64,
                    source->name, field->line, KEY_NAMES[key], field->count, count);
    for (int64_t i = 0; values && i < count; i++)
        values[i] = field->values[i];
    return PLSSVM_OK;
}

static plssvm_status take_kernel(const header *header, plssvm_model_info *info) {
    double kernel = 0;
    double degree = 0;
    TRY(take(header, KERNEL_TYPE, 1, &kernel));
    info->kernel = (plssvm_kernel)kernel;
    if (info->kernel != PLSSVM_KERNEL_LINEAR)
        TRY(take(header, GAMMA, 1, &info->gamma));
    if (info->kernel == PLSSVM_KERNEL_POLYNOMIAL) {
        TRY(take(header, DEGREE, 1, &degree));
        TRY(take(header, COEF0, 1, &info->coef0));
    }
    info->degree = (int64_t)degree;
    return PLSSVM_OK;
}

static plssvm_status take_classes(const header *header, plssvm_model *model) {
    const int64_t classes = model->info.classes;
    TRY(take(header, LABEL, classes, model->labels));
    TRY(take(header, NR_SV, classes, NULL));
    int64_t first = 0;
    for (int64_t group = 0; group < header->fields[NR_SV].count; group++) {
        model->groups[group] = (span){first, (int64_t)header->fields[NR_SV].values[group]};
        first += model->groups[group].count;
    }
    if (first != model->info.vectors)
        return FAIL(header->source->monitor, PLSSVM_ERROR_DATA,
                    "%s: nr_sv adds up to %" PRId64 ", but total_sv is %" PRId64,
                    header->source->name, first, model->info.vectors);
    return PLSSVM_OK;
}

static plssvm_status model_from_header(const header *header, plssvm_model **model) {
    double task = 0;
    double classes = 0;
    double vectors = 0;
    TRY(take(header, SVM_TYPE, 1, &task));
    TRY(take(header, NR_CLASS, 1, &classes));
    TRY(take(header, TOTAL_SV, 1, &vectors));
    const bool regression = task == PLSSVM_TASK_REGRESSION;
    if (regression ? classes != 2 : classes < 1 || classes > MAX_CLASSES)
        return FAIL(header->source->monitor, PLSSVM_ERROR_DATA,
                    "%s: nr_class is %.0f; it must be from 1 to %d, and 2 for regression",
                    header->source->name, classes, MAX_CLASSES);

    TRY(model_create(header->source->monitor, regression ? 0 : (int64_t)classes, model));
    plssvm_model_info *info = &(*model)->info;
    info->vectors = (*model)->groups[0].count = (int64_t)vectors;
    TRY(take_kernel(header, info));
    TRY(take(header, RHO, info->scores, (*model)->rho));
    return regression ? PLSSVM_OK : take_classes(header, *model);
}

static plssvm_status read_vectors(plssvm_context *context, text_source *source,
                                  plssvm_model *model) {
    row_table table = {0};
    const plssvm_status status =
        row_reader_read(context, source, (row_format){.leading = model->width}, &table);
    model->vectors = table.rows;
    model->coefficients = table.leading;
    TRY(status);
    if (table.rows.rows != model->info.vectors)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s is damaged or cut short: it has %" PRId64
                    " vectors, but total_sv is %" PRId64,
                    source->name, table.rows.rows, model->info.vectors);
    if (source->unterminated)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s seems cut short: its last line has no line end", source->name);
    return PLSSVM_OK;
}

plssvm_status plssvm_model_load(plssvm_context *context, const char *path, plssvm_model **model) {
    CLEAR_RESULT(model);
    BEGIN_CALL(context, path && model);
    text_source source;
    header header = {.source = &source, .c_locale = context->c_locale};
    plssvm_status status;
    TRY_OR_CLEAN(row_reader_open(context, path, &source));
    TRY_OR_CLEAN(read_header(&header));
    TRY_OR_CLEAN(model_from_header(&header, model));
    TRY_OR_CLEAN(read_vectors(context, &source, *model));
cleanup:
    if (status != PLSSVM_OK) {
        plssvm_model_free(*model);
        *model = NULL;
    }
    for (enum key key = 0; key < KEYS; key++)
        free(header.fields[key].values);
    text_source_close(&source);
    return status;
}
