#include "svm/train_report.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Keys are only ever added. The version changes if one has to change its meaning. */
enum { REPORT_VERSION = 1 };

void print_summary(FILE *stream, const train_run *run) {
    const plssvm_train_report *report = plssvm_model_report(run->model);
    fprintf(stream, "Trained on %s: %" PRId64 " rows, ", report->device, run->rows);
    if (run->options->loss == PLSSVM_LOSS_HUBER)
        fprintf(stream, "Huber threshold %.3g, ", report->huber_threshold);
    else if (run->options->loss != PLSSVM_LOSS_SQUARED)
        fprintf(stream, "%" PRId64 " kept, ", report->rows_kept);
    if (report->newton_steps > 0)
        fprintf(stream, "%" PRId64 " Newton step%s, ", report->newton_steps,
                report->newton_steps == 1 ? "" : "s");
    if (report->landmarks > 0)
        fprintf(stream, "approximated by %" PRId64 " landmarks, ", report->landmarks);
    else
        fprintf(stream, "%" PRId64 " iteration%s, residual %.2g%s, ", report->iterations,
                report->iterations == 1 ? "" : "s", report->residual,
                report->residual_sampled ? " (sampled)" : "");
    if (report->verified_rows > 0)
        fprintf(stream, "%" PRId64 " rows checked on the CPU, ", report->verified_rows);
    fprintf(stream, "%.2f s\n", run->seconds_total);
}

static json_t *describe_problem(const train_run *run) {
    const plssvm_model_info *info = plssvm_model_describe(run->model);
    return json_pack("{sI sI sI sI ss sb sb ss si sf sf sf sf sI ss}", "rows",
                     (json_int_t)run->rows, "features", (json_int_t)run->features, "nonzeros",
                     (json_int_t)run->nonzeros, "classes", (json_int_t)info->classes, "task",
                     info->classes ? "classification" : "regression", "one_vs_all",
                     info->scheme == PLSSVM_SCHEME_ONE_VS_ALL, "probabilities",
                     (int)info->probabilities, "kernel", plssvm_kernel_name(info->kernel), "degree",
                     (int)info->degree, "gamma", info->gamma, "coef0", info->coef0, "cost",
                     run->options->cost, "tolerance", run->options->tolerance, "seed",
                     (json_int_t)run->options->seed, "scale", plssvm_scaling_name(info->scaling));
}

static json_t *describe_solve(const plssvm_train_report *report) {
    return json_pack("{ss ss si sI ss ss ss sI sf sI sI sf ss sb sI sI sI sI}", "backend",
                     plssvm_backend_name(report->backend), "device", report->device, "threads",
                     (int)report->threads, "systems", (json_int_t)report->systems, "strategy",
                     report->strategy, "layout", report->layout, "precision",
                     report->precision == PLSSVM_PRECISION_DOUBLE ? "double" : "float", "rank",
                     (json_int_t)report->rank, "stored_fraction", report->stored_fraction,
                     "iterations", (json_int_t)report->iterations, "refinements",
                     (json_int_t)report->refinements, "residual", report->residual,
                     "residual_check", report->residual_sampled ? "sampled" : "full", "converged",
                     (int)report->converged, "landmarks", (json_int_t)report->landmarks, "devices",
                     (json_int_t)report->devices, "stored_bytes", (json_int_t)report->stored_bytes,
                     "most_stored_bytes", (json_int_t)report->most_stored_bytes);
}

static json_t *describe_loss(const plssvm_train_options *options,
                             const plssvm_train_report *report) {
    return json_pack("{ss sf sf sI sI}", "loss", plssvm_loss_name(options->loss), "epsilon",
                     options->loss == PLSSVM_LOSS_EPSILON ? options->epsilon : 0, "huber_threshold",
                     report->huber_threshold, "rows_kept", (json_int_t)report->rows_kept,
                     "newton_steps", (json_int_t)report->newton_steps);
}

static json_t *describe_verification(const plssvm_train_report *report) {
    return json_pack("{ss sI sf}", "verified", report->verified, "verified_rows",
                     (json_int_t)report->verified_rows, "seconds_verifying",
                     report->seconds_verifying);
}

static json_t *describe_costs(const train_run *run, const plssvm_train_report *report) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return json_pack("{s{sf sf sf sf sf sf sf} sI sI}", "seconds", "reading", run->seconds_reading,
                     "preparing", report->seconds_preparing, "preconditioning",
                     report->seconds_preconditioning, "solving", report->seconds_solving,
                     "checking", report->seconds_checking, "writing", run->seconds_writing, "total",
                     run->seconds_total, "working_bytes", (json_int_t)report->working_bytes,
                     "peak_memory_bytes", (json_int_t)usage.ru_maxrss * 1024);
}

bool write_report(program *program, const char *path, const train_run *run) {
    const plssvm_train_report *report = plssvm_model_report(run->model);
    json_t *root =
        json_pack("{si ss}", "report_version", REPORT_VERSION, "library_version", plssvm_version());
    const bool built = json_object_update_new(root, describe_problem(run)) == 0 &&
                       json_object_update_new(root, describe_solve(report)) == 0 &&
                       json_object_update_new(root, describe_loss(run->options, report)) == 0 &&
                       json_object_update_new(root, describe_verification(report)) == 0 &&
                       json_object_update_new(root, describe_costs(run, report)) == 0;
    char *text = built ? json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) : NULL;
    json_decref(root);
    if (!text)
        return complain(program, "out of memory while writing %s", path);
    const size_t length = strlen(text);
    text[length] = '\n';
    const bool written = write_output(program, path, text, length + 1);
    free(text);
    return written;
}
