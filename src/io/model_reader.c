/* Models from LIBSVM's and PLSSVM's model files. Header lines may come in any order. */
#include "io/model_appendix.h"
#include "io/name_token.h"
#include "io/number.h"
#include "io/row_reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From DEGREE on the values are counts, and from GAMMA on, any numbers. */
enum key {
    SVM_TYPE,
    KERNEL_TYPE,
    LABEL,
    DEGREE,
    NR_CLASS,
    TOTAL_SV,
    NR_SV,
    PREPARATION,
    TARGETS,
    GAMMA,
    COEF0,
    RHO,
    PROB_A,
    PROB_B,
    MARKS,
    KEYS
};

static const char *const KEY_NAMES[KEYS] = {
    "svm_type", "kernel_type", "label",      "degree",  "nr_class",
    "total_sv", "nr_sv",       APPENDIX_KEY, "targets", "gamma",
    "coef0",    "rho",         "probA",      "probB",   "prob_density_marks",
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
    name_table names; /* the labels, as they are spelled */
    bool named;       /* one of them is not as LIBSVM writes an integer */
    place repeated;   /* the first that came twice */
} header;

static plssvm_status read_type(const header *header, text token, double *value) {
    static const struct {
        const char *name;
        plssvm_task task;
    } types[] = {
        {"c_svc", PLSSVM_TASK_CLASSIFICATION},   {"nu_svc", PLSSVM_TASK_CLASSIFICATION},
        {"epsilon_svr", PLSSVM_TASK_REGRESSION}, {"nu_svr", PLSSVM_TASK_REGRESSION},
        {"c_svr", PLSSVM_TASK_REGRESSION},       {"one_class", PLSSVM_TASK_NOVELTY},
        {"multilabel", PLSSVM_TASK_MULTILABEL},
    };
    for (int i = 0; i < LENGTH(types); i++)
        if (text_equals(token, types[i].name)) {
            *value = types[i].task;
            return PLSSVM_OK;
        }
    return refuse_token(header->source, token, "this type of model is not supported");
}

static plssvm_status read_label(header *header, text token, double *value) {
    if (names_find(&header->names, token.begin, text_length(token)) >= 0) {
        if (header->repeated.line == 0)
            header->repeated = (place){header->source->line, text_quote(token)};
        return PLSSVM_OK;
    }
    if (header->names.count == MAX_CLASSES)
        return refuse_token(header->source, token, TOO_MANY_CLASSES);
    char plain[NUMBER_SIZE] = "";
    if (!number_read(token.begin, token.end, header->c_locale, value) && is_class_label(*value))
        snprintf(plain, sizeof plain, "%d", (int)*value);
    header->named |= !text_equals(token, plain);
    return names_add(header->source->monitor, &header->names, token.begin, text_length(token));
}

static plssvm_status read_value(header *header, enum key key, text token, double *value) {
    if (key == SVM_TYPE)
        return read_type(header, token, value);
    if (key == LABEL)
        return read_label(header, token, value);
    if (key == KERNEL_TYPE) {
        for (plssvm_kernel kernel = 0; plssvm_kernel_name(kernel); kernel++)
            if (text_equals(token, plssvm_kernel_name(kernel))) {
                *value = kernel;
                return PLSSVM_OK;
            }
        return refuse_token(header->source, token, "this kernel is not supported");
    }
    if (number_read(token.begin, token.end, header->c_locale, value))
        return refuse_token(header->source, token, "the value is not a finite number");
    if (key <= GAMMA && *value < 0)
        return refuse_token(header->source, token, "the value is negative");
    if (key < GAMMA && !is_class_label(*value))
        return refuse_token(header->source, token, "the value is not a 32-bit integer");
    return PLSSVM_OK;
}

static plssvm_status read_field(header *header, text name) {
    enum key key = 0;
    while (key < KEYS && !text_equals(name, KEY_NAMES[key]))
        key++;
    if (key == KEYS)
        return refuse_token(header->source, name,
                            header->fields[SVM_TYPE].line ? "this header line is not supported"
                            : text_equals(name, "plssvm_network")
                                ? "this is not a model file, but a network for nn-predict"
                                : "this is not a model file, which would begin with svm_type");
    field *field = &header->fields[key];
    if (field->line > 0)
        return refuse_token(header->source, name, "this header line comes twice");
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
    for (text name;; text_source_skip(source)) {
        TRY(first_token(source, &name));
        if (text_is_empty(name))
            return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                        "%s is cut short, or is not a model file: it has no SV line", source->name);
        if (text_equals(name, "SV") && !text_is_empty(token_next(name.end)))
            return refuse_token(source, token_next(name.end),
                                "the vectors must begin on the next line");
        if (text_equals(name, "SV"))
            break;
        TRY(read_field(header, name));
    }
    text_source_skip(source);
    /* A linear model's line holds a weight for every feature that any row had. */
    const field *kernel = &header->fields[KERNEL_TYPE];
    if (kernel->count == 1 && kernel_is_linear((plssvm_kernel)kernel->values[0]))
        source->longest_line = larger(source->longest_line, source->file.size);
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
    if (kernel_has_gamma(info->kernel))
        TRY(take(header, GAMMA, 1, &info->gamma));
    if (kernel_has_coef0(info->kernel))
        TRY(take(header, COEF0, 1, &info->coef0));
    if (kernel_has_degree(info->kernel))
        TRY(take(header, DEGREE, 1, &degree));
    info->degree = (int64_t)degree;
    return PLSSVM_OK;
}

static plssvm_status refuse_field(const header *header, enum key key, const char *cause) {
    return FAIL(header->source->monitor, PLSSVM_ERROR_DATA, "%s: line %" PRId64 ": '%s': %s",
                header->source->name, header->fields[key].line, KEY_NAMES[key], cause);
}

static plssvm_status take_names(const header *header, name_table *names) {
    for (int64_t index = 0; index < header->names.count; index++) {
        char *spelled = header->names.names[index];
        text name = {spelled, spelled + strlen(spelled)};
        if (header->fields[PREPARATION].line > 0 &&
            (!name_unescape(&name) || text_is_empty(name) ||
             names_find(names, name.begin, text_length(name)) >= 0))
            return refuse_field(header, LABEL, "a label is damaged");
        TRY(names_add(header->source->monitor, names, name.begin, text_length(name)));
    }
    return PLSSVM_OK;
}

static plssvm_status take_classes(const header *header, plssvm_model *model) {
    const int64_t classes = model->info.classes;
    if (header->repeated.line > 0)
        return refuse_at(header->source, &header->repeated, "this label comes twice");
    TRY(take(header, LABEL, classes, model->labels));
    if (header->named) {
        TRY(take_names(header, &model->names));
        model->info.names = (const char *const *)model->names.names;
        for (int64_t group = 0; group < classes; group++)
            model->labels[group] = (double)group;
    }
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

static plssvm_status take_probabilities(const header *header, plssvm_model *model) {
    plssvm_model_info *info = &model->info;
    const field *fields = header->fields;
    info->probabilities = fields[PROB_A].line || fields[PROB_B].line || fields[MARKS].line;
    if (!info->probabilities)
        return PLSSVM_OK;
    if (info->task == PLSSVM_TASK_NOVELTY)
        return take(header, MARKS, DENSITY_MARKS, model->marks);
    if (info->task == PLSSVM_TASK_MULTILABEL)
        return refuse_field(header, SVM_TYPE, "such a model has no probabilities");
    if (info->task == PLSSVM_TASK_REGRESSION) {
        TRY(take(header, PROB_A, 1, &info->error_scale));
        return info->error_scale >= 0
                   ? PLSSVM_OK
                   : refuse_field(header, PROB_A, "the scale of the errors is negative");
    }
    TRY(model_add_probabilities(header->source->monitor, model));
    TRY(take(header, PROB_A, info->scores, model->slopes));
    return take(header, PROB_B, info->scores, model->offsets);
}

/* One-vs-all has a rho and a coefficient for each class. With three classes, so many rhos could be
 * those of the pairs too, and only a vector tells. */
static plssvm_status find_multiclass(const header *header, int64_t classes,
                                     plssvm_scheme *multiclass) {
    text token;
    TRY(first_token(header->source, &token));
    const bool rho_tells = text_is_empty(token) && classes != 1 && classes != 3;
    int64_t coefficients = 0;
    for (; !text_is_empty(token) && !memchr(token.begin, ':', text_length(token));
         token = token_next(token.end))
        coefficients++;
    const bool for_each =
        header->fields[RHO].count == classes && (rho_tells || coefficients == classes);
    *multiclass = for_each ? PLSSVM_SCHEME_ONE_VS_ALL : PLSSVM_SCHEME_ONE_VS_ONE;
    return PLSSVM_OK;
}

/* Pairs grow as the square of nr_class, so they are allocated only if the file lists them all. */
static plssvm_status require_pairs(const header *header, int64_t classes,
                                   plssvm_scheme multiclass) {
    return multiclass == PLSSVM_SCHEME_ONE_VS_ONE
               ? take(header, RHO, classes * (classes - 1) / 2, NULL)
               : PLSSVM_OK;
}

static plssvm_status create_for_targets(const header *header, plssvm_task task,
                                        plssvm_model **model) {
    double targets = 1;
    if (header->fields[TARGETS].line > 0 || task == PLSSVM_TASK_MULTILABEL) {
        TRY(take(header, TARGETS, 1, &targets));
        if (targets < 2 || targets > MAX_TARGETS)
            return refuse_field(header, TARGETS, "there must be from 2 to 65536");
    }
    TRY(take(header, RHO, (int64_t)targets, NULL));
    return model_for_targets(header->source->monitor, task, (int64_t)targets, model);
}

static plssvm_status model_from_header(const header *header, plssvm_model **model) {
    double task = 0;
    double classes = 0;
    double vectors = 0;
    TRY(take(header, SVM_TYPE, 1, &task));
    TRY(take(header, NR_CLASS, 1, &classes));
    TRY(take(header, TOTAL_SV, 1, &vectors));
    const bool classifies = task == PLSSVM_TASK_CLASSIFICATION;
    if (classifies ? classes < 1 || classes > MAX_CLASSES : classes != 2)
        return FAIL(header->source->monitor, PLSSVM_ERROR_DATA,
                    "%s: nr_class is %.0f; it must be from 1 to %d, and 2 for regression",
                    header->source->name, classes, MAX_CLASSES);
    plssvm_scheme multiclass = PLSSVM_SCHEME_ONE_VS_ONE;
    if (classifies)
        TRY(find_multiclass(header, (int64_t)classes, &multiclass));
    if (classifies || task == PLSSVM_TASK_NOVELTY)
        TRY(require_pairs(header, (int64_t)classes, multiclass));

    TRY(classifies || task == PLSSVM_TASK_NOVELTY
            ? model_create(header->source->monitor, (int64_t)classes, multiclass, model)
            : create_for_targets(header, (plssvm_task)task, model));
    plssvm_model_info *info = &(*model)->info;
    info->task = (plssvm_task)task;
    info->vectors = (*model)->groups[0].count = (int64_t)vectors;
    if (info->task == PLSSVM_TASK_NOVELTY) {
        (*model)->labels[0] = 1;
        (*model)->labels[1] = -1;
        (*model)->groups[1].first = info->vectors;
    }
    TRY(take_kernel(header, info));
    TRY(take(header, RHO, info->scores, (*model)->rho));
    TRY(take_probabilities(header, *model));
    /* R's e1071 writes label and nr_sv for the other types too, where they mean nothing. */
    return classifies ? take_classes(header, *model) : PLSSVM_OK;
}

/* Whether the kernel is defined at a vector. */
static bool suits_kernel(const plssvm_model *model, int64_t row) {
    const csr *vectors = &model->vectors;
    const int64_t first = vectors->starts[row];
    if (kernel_is_precomputed(model->info.kernel))
        return vectors->starts[row + 1] == first + 1 && vectors->indices[first] == 0 &&
               is_class_label(vectors->values[first]) && vectors->values[first] >= 1;
    const bool nonnegative = kernel_describe(model->info.kernel)->traits & NONNEGATIVE;
    for (int64_t entry = first; nonnegative && entry < vectors->starts[row + 1]; entry++)
        if (vectors->values[entry] < 0)
            return false;
    return true;
}

static plssvm_status read_vectors(plssvm_context *context, text_source *source,
                                  plssvm_model *model) {
    row_table table = {0};
    const plssvm_status status =
        row_reader_read(context, source, (row_format){.leading = model->width}, ALL_ROWS, &table);
    model->vectors = table.rows;
    model->coefficients = table.leading;
    free(table.widths);
    TRY(status);
    if (table.rows.rows != model->info.vectors)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s is damaged or cut short: it has %" PRId64
                    " vectors, but total_sv is %" PRId64,
                    source->name, table.rows.rows, model->info.vectors);
    for (int64_t row = 0; row < model->vectors.rows; row++)
        if (!suits_kernel(model, row))
            return FAIL(source->monitor, PLSSVM_ERROR_DATA, "%s is damaged: vector %" PRId64 " %s",
                        source->name, row + 1,
                        kernel_is_precomputed(model->info.kernel) ? "is not 0:serial"
                                                                  : "has a negative feature");
    if (source->unterminated)
        monitor_warn(source->monitor, "%s: the last row may be cut short, since it has no line end",
                     source->name);
    return PLSSVM_OK;
}

/* Reads a source whose opening had this status, and closes it. */
static plssvm_status read_model(plssvm_context *context, plssvm_status opened, text_source *source,
                                plssvm_model **model) {
    header header = {.source = source, .c_locale = context->c_locale};
    plssvm_status status;
    TRY_OR_CLEAN(opened);
    source->stop_at = APPENDIX_START;
    TRY_OR_CLEAN(read_header(&header));
    TRY_OR_CLEAN(model_from_header(&header, model));
    TRY_OR_CLEAN(read_vectors(context, source, *model));
    TRY_OR_CLEAN(model_read_appendix(source, context->c_locale, header.fields[PREPARATION].line > 0,
                                     *model));
cleanup:
    if (status != PLSSVM_OK) {
        plssvm_model_free(*model);
        *model = NULL;
    }
    for (enum key key = 0; key < KEYS; key++)
        free(header.fields[key].values);
    names_free(&header.names);
    text_source_close(source);
    return status;
}

plssvm_status plssvm_model_load(plssvm_context *context, const char *path, plssvm_model **model) {
    CLEAR_RESULT(model);
    BEGIN_CALL(context, path && model);
    text_source source;
    return read_model(context, row_reader_open(context, path, &source), &source, model);
}

plssvm_status plssvm_model_from_bytes(plssvm_context *context, const void *bytes, size_t size,
                                      plssvm_model **model) {
    CLEAR_RESULT(model);
    BEGIN_CALL(context, bytes && model);
    if (size > INT64_MAX)
        return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT, "size is %zu, which no memory has",
                    size);
    text_source source;
    const plssvm_status opened =
        row_reader_open_memory(context, "the model in memory", bytes, (int64_t)size, &source);
    return read_model(context, opened, &source, model);
}
