/* Models to LIBSVM model files. Threads print pieces of the vectors, which are written in order. */
#include "core/context.h"
#include "core/model.h"
#include "io/number.h"
#include "io/output.h"

#include <stdlib.h>
#include <string.h>

/* The numbers in a thread's piece: about a megabyte of text. */
enum { PIECE_NUMBERS = 1 << 16, ENTRY_SIZE = NUMBER_SIZE + sizeof "2147483647: " };

typedef struct printer {
    locale_t c_locale;
    char *begin;
    char *end;
    int64_t capacity;
    span rows;
} printer;

static plssvm_status start_text(monitor *monitor, printer *printer, int64_t numbers) {
    TRY(memory_reserve(monitor, &printer->begin, &printer->capacity, numbers * ENTRY_SIZE, 1));
    printer->end = printer->begin;
    return PLSSVM_OK;
}

static plssvm_status write_text(monitor *monitor, const printer *printer, plssvm_output *output) {
    return output_write(monitor, output, printer->begin, (size_t)(printer->end - printer->begin));
}

static void print_word(printer *printer, const char *word) {
    printer->end = stpcpy(printer->end, word);
}

static void print_number(printer *printer, const char *before, double value) {
    print_word(printer, before);
    printer->end = number_write(printer->end, value, printer->c_locale);
}

static void print_header(printer *printer, const plssvm_model *model) {
    const plssvm_model_info *info = &model->info;
    print_word(printer, info->classes ? "svm_type c_svc" : "svm_type epsilon_svr");
    print_word(printer, "\nkernel_type ");
    print_word(printer, plssvm_kernel_name(info->kernel));
    if (info->kernel == PLSSVM_KERNEL_POLYNOMIAL)
        print_number(printer, "\ndegree ", (double)info->degree);
    if (info->kernel != PLSSVM_KERNEL_LINEAR)
        print_number(printer, "\ngamma ", info->gamma);
    if (info->kernel == PLSSVM_KERNEL_POLYNOMIAL)
        print_number(printer, "\ncoef0 ", info->coef0);
    print_number(printer, "\nnr_class ", info->classes ? (double)info->classes : 2);
    print_number(printer, "\ntotal_sv ", (double)info->vectors);
    print_word(printer, "\nrho");
    for (int64_t score = 0; score < info->scores; score++)
        print_number(printer, " ", info->rho[score]);
    for (int64_t group = 0; group < info->classes; group++)
        print_number(printer, group ? " " : "\nlabel ", info->labels[group]);
    for (int64_t group = 0; group < info->classes; group++)
        print_number(printer, group ? " " : "\nnr_sv ", (double)model->groups[group].count);
    print_word(printer, "\nSV\n");
}

static void print_vectors(printer *printer, const plssvm_model *model) {
    const csr *vectors = &model->vectors;
    char *cursor = printer->end;
    for (int64_t row = printer->rows.first; row < printer->rows.first + printer->rows.count;
         row++) {
        for (int64_t column = 0; column < model->width; column++) {
            cursor = number_write(cursor, model->coefficients[row * model->width + column],
                                  printer->c_locale);
            *cursor++ = ' ';
        }
        for (int64_t entry = vectors->starts[row]; entry < vectors->starts[row + 1]; entry++) {
            cursor = integer_write(cursor, (uint64_t)vectors->indices[entry]);
            *cursor++ = ':';
            cursor = number_write(cursor, vectors->values[entry], printer->c_locale);
            *cursor++ = ' ';
        }
        *cursor++ = '\n';
    }
    printer->end = cursor;
}

/* Gives a printer the next rows from `*row` on. */
static plssvm_status assign_piece(monitor *monitor, const plssvm_model *model, int64_t *row,
                                  printer *printer) {
    const int64_t *starts = model->vectors.starts;
    int64_t numbers = 0;
    printer->rows.first = *row;
    for (; *row < model->vectors.rows && numbers < PIECE_NUMBERS; ++*row)
        numbers += model->width + starts[*row + 1] - starts[*row] + 1;
    printer->rows.count = *row - printer->rows.first;
    return start_text(monitor, printer, numbers);
}

static plssvm_status write_model(monitor *monitor, const plssvm_model *model, printer *printers,
                                 int threads, plssvm_output *output) {
    enum { HEADER_LINES = 12 };
    TRY(start_text(monitor, printers, HEADER_LINES + model->info.scores + 2 * model->info.classes));
    print_header(printers, model);
    TRY(write_text(monitor, printers, output));

    for (int64_t row = 0; row < model->vectors.rows;) {
        int count = 0;
        while (count < threads && row < model->vectors.rows)
            TRY(assign_piece(monitor, model, &row, &printers[count++]));
#pragma omp parallel for num_threads(count)
        for (int i = 0; i < count; i++)
            print_vectors(&printers[i], model);
        for (int i = 0; i < count; i++)
            TRY(write_text(monitor, &printers[i], output));
        TRY(monitor_poll(monitor, (double)row / (double)model->vectors.rows));
    }
    return output_commit(monitor, output);
}

plssvm_status plssvm_model_save(plssvm_context *context, const plssvm_model *model,
                                const char *path) {
    BEGIN_CALL(context, model && path);
    monitor *monitor = &context->monitor;
    monitor_phase(monitor, PLSSVM_PHASE_WRITING);
    const int threads = context->options.threads;
    pool pool = {.monitor = monitor};
    printer *printers = TAKE(&pool, printer, threads);
    TRY(pool.status);
    for (int i = 0; i < threads; i++)
        printers[i].c_locale = context->c_locale;

    plssvm_output *output = NULL;
    plssvm_status status;
    TRY_OR_CLEAN(output_open(monitor, path, &output));
    TRY_OR_CLEAN(write_model(monitor, model, printers, threads, output));
cleanup:
    plssvm_output_free(output);
    for (int i = 0; i < threads; i++)
        free(printers[i].begin);
    pool_free(&pool);
    return status;
}
