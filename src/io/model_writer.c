/* Models to LIBSVM model files. */
#include "io/line_writer.h"
#include "io/model_appendix.h"
#include "io/name_token.h"

#include <stdlib.h>
#include <string.h>

typedef struct printer {
    char *end;
    locale_t c_locale;
} printer;

static void print_word(printer *printer, const char *before, const char *word) {
    printer->end = stpcpy(stpcpy(printer->end, before), word);
}

static void print_number(printer *printer, const char *before, double value) {
    printer->end = number_write(stpcpy(printer->end, before), value, printer->c_locale);
}

static void print_list(printer *printer, const char *key, const double *values, int64_t count) {
    print_word(printer, "\n", key);
    for (int64_t i = 0; i < count; i++)
        print_number(printer, " ", values[i]);
}

static void print_kernel(printer *printer, const plssvm_model_info *info) {
    print_word(printer, "\nkernel_type ", plssvm_kernel_name(info->kernel));
    if (kernel_has_degree(info->kernel))
        print_number(printer, "\ndegree ", (double)info->degree);
    if (kernel_has_gamma(info->kernel))
        print_number(printer, "\ngamma ", info->gamma);
    if (kernel_has_coef0(info->kernel))
        print_number(printer, "\ncoef0 ", info->coef0);
}

static void print_classes(printer *printer, const plssvm_model *model) {
    const plssvm_model_info *info = &model->info;
    const bool escapes = model_needs_appendix(model);
    print_list(printer, "label", info->labels, info->names ? 0 : info->classes);
    for (int64_t group = 0; info->names && group < info->classes; group++)
        printer->end = escapes ? name_escape(stpcpy(printer->end, " "), info->names[group])
                               : stpcpy(stpcpy(printer->end, " "), info->names[group]);
    if (info->probabilities) {
        print_list(printer, "probA", model->slopes, info->scores);
        print_list(printer, "probB", model->offsets, info->scores);
    }
    for (int64_t group = 0; group < info->classes; group++)
        print_number(printer, group ? " " : "\nnr_sv ", (double)model->groups[group].count);
}

static int64_t header_bytes(const void *content, int64_t line) {
    enum { OTHER_ENTRIES = 16 + DENSITY_MARKS };
    (void)line;
    const plssvm_model_info *info = plssvm_model_describe(content);
    int64_t bytes =
        (OTHER_ENTRIES + (1 + 2 * info->probabilities) * info->scores + 2 * info->classes) *
        ENTRY_SIZE;
    for (int64_t group = 0; info->names && group < info->classes; group++)
        bytes += escaped_size(info->names[group]);
    return bytes;
}

static char *print_header(const void *content, int64_t line, char *text, locale_t c_locale) {
    static const char *const types[] = {"c_svc", "epsilon_svr", "one_class", "multilabel"};
    (void)line;
    const plssvm_model *model = content;
    const plssvm_model_info *info = &model->info;
    printer printer = {text, c_locale};
    print_word(&printer, "svm_type ", types[info->task]);
    if (model_needs_appendix(model))
        print_number(&printer, "\n" APPENDIX_KEY " ", APPENDIX_VERSION);
    print_kernel(&printer, info);
    print_number(&printer, "\nnr_class ", info->classes ? (double)info->classes : 2);
    if (info->scheme == PLSSVM_SCHEME_TARGETS)
        print_number(&printer, "\ntargets ", (double)info->scores);
    print_number(&printer, "\ntotal_sv ", (double)info->vectors);
    print_list(&printer, "rho", info->rho, info->scores);
    if (info->task == PLSSVM_TASK_CLASSIFICATION)
        print_classes(&printer, model);
    else if (info->probabilities && info->task == PLSSVM_TASK_REGRESSION)
        print_list(&printer, "probA", &info->error_scale, 1);
    else if (info->probabilities)
        print_list(&printer, "prob_density_marks", model->marks, DENSITY_MARKS);
    return stpcpy(printer.end, "\nSV\n");
}

static int64_t vector_bytes(const void *content, int64_t row) {
    const plssvm_model *model = content;
    return (model->width + model->vectors.starts[row + 1] - model->vectors.starts[row] + 1) *
           ENTRY_SIZE;
}

static char *print_vector(const void *content, int64_t row, char *text, locale_t c_locale) {
    const plssvm_model *model = content;
    const csr *vectors = &model->vectors;
    if (model->width == 0 && vectors->starts[row] == vectors->starts[row + 1])
        return stpcpy(text, "1:0 \n"); /* a blank line would be no vector */
    for (int64_t column = 0; column < model->width; column++) {
        text = number_write(text, model->coefficients[row * model->width + column], c_locale);
        *text++ = ' ';
    }
    for (int64_t entry = vectors->starts[row]; entry < vectors->starts[row + 1]; entry++) {
        text = integer_write(text, (uint64_t)vectors->indices[entry]);
        *text++ = ':';
        text = number_write(text, vectors->values[entry], c_locale);
        *text++ = ' ';
    }
    *text++ = '\n';
    return text;
}

static plssvm_status write_model(plssvm_context *context, const void *content,
                                 plssvm_output *output) {
    plssvm_model model = *(const plssvm_model *)content;
    /* Three classes make three pairs, so only a vector's coefficients show that the scores are not
     * those of pairs. A model without vectors gets one that adds nothing. */
    int64_t starts[2] = {0};
    double coefficients[3] = {0};
    span groups[3] = {{0, 1}, {1, 0}, {1, 0}};
    if (model.info.scheme == PLSSVM_SCHEME_ONE_VS_ALL && model.info.classes == 3 &&
        model.info.vectors == 0) {
        model.info.vectors = 1;
        model.vectors = (csr){.rows = 1, .starts = starts};
        model.coefficients = coefficients;
        model.groups = groups;
    }
    TRY(write_file(context, &(line_source){&model, 1, header_bytes, print_header},
                   &(line_source){&model, model.vectors.rows, vector_bytes, print_vector}, output));
    return model_write_appendix(context, &model, output);
}

plssvm_status plssvm_model_write(plssvm_context *context, const plssvm_model *model,
                                 plssvm_output *output) {
    BEGIN_CALL(context, model && output);
    return write_model(context, model, output);
}

plssvm_status plssvm_model_save(plssvm_context *context, const plssvm_model *model,
                                const char *path) {
    BEGIN_CALL(context, model && path);
    return save_file(context, write_model, model, path);
}

plssvm_status plssvm_model_to_bytes(plssvm_context *context, const plssvm_model *model,
                                    char **bytes, size_t *size) {
    CLEAR_RESULT(bytes);
    BEGIN_CALL(context, model && bytes && size);
    return save_bytes(context, write_model, model, bytes, size);
}

void plssvm_bytes_free(char *bytes) {
    free(bytes);
}

/* Makes a shallow copy of the model that has other labels. */
static plssvm_status relabel(plssvm_context *context, const plssvm_model *model,
                             const char *const *labels, plssvm_model *renamed) {
    if (model->info.task != PLSSVM_TASK_CLASSIFICATION)
        return FAIL(&context->monitor, PLSSVM_ERROR_ARGUMENT, "only a classifier has labels");
    for (int64_t index = 0; index < model->info.classes; index++) {
        bool usable = labels[index] && labels[index][0];
        for (int64_t other = 0; usable && other < index; other++)
            usable = strcmp(labels[index], labels[other]) != 0;
        if (!usable)
            return FAIL(&context->monitor, PLSSVM_ERROR_DATA,
                        "a model file cannot hold the label '%s': it is empty, or comes twice",
                        name_quote(labels[index] ? labels[index] : "").letters);
    }
    *renamed = *model;
    renamed->info.names = labels;
    return PLSSVM_OK;
}

plssvm_status plssvm_model_save_as(plssvm_context *context, const plssvm_model *model,
                                   const char *const *labels, const char *path) {
    BEGIN_CALL(context, model && labels && path);
    plssvm_model renamed;
    TRY(relabel(context, model, labels, &renamed));
    return save_file(context, write_model, &renamed, path);
}

plssvm_status plssvm_model_to_bytes_as(plssvm_context *context, const plssvm_model *model,
                                       const char *const *labels, char **bytes, size_t *size) {
    CLEAR_RESULT(bytes);
    BEGIN_CALL(context, model && labels && bytes && size);
    plssvm_model renamed;
    TRY(relabel(context, model, labels, &renamed));
    return save_bytes(context, write_model, &renamed, bytes, size);
}
