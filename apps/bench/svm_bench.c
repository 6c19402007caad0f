/* svm-bench: measures each device against its own ceilings, and compares the reports. */
#include "bench/charts.h"
#include "bench/check.h"
#include "bench/comparison.h"
#include "bench/page.h"
#include "bench/spelling.h"
#include "bench/suite.h"
#include "bench/tables.h"

static const command BENCH_COMMAND = {
    .purpose = "measure and compare CPUs and GPUs",
    .usage = "[options]\n       svm-bench --check [options]\n"
             "       svm-bench --compare [options] report.json ...",
    .summary =
        "Runs a fixed suite on each device, checks every answer, and gives each time as a share\n"
        "of the device's own ceiling. It needs no data. A LIST has commas between its items.",
    .flags = BENCH_FLAGS,
    .most_files = MAX_RUNS,
};

/* --check has its own cases, and its table is its only output. */
static bool has_flags_of_suite(const program *program, const bench_settings *settings) {
    bool found = settings->data_path || settings->name || settings->repeats > 0 ||
                 settings->rows.count > 0 || settings->features.count > 0 || settings->workloads ||
                 settings->kernels || settings->precisions || program->options.memory_limit > 0;
    for (int i = 0; i < OUTPUTS; i++)
        found |= settings->outputs[i] != NULL;
    return found;
}

static bool check_settings(program *program, const bench_settings *settings, const char **files) {
    if (settings->compares && settings->measuring_flag)
        return complain(program, "--compare measures nothing, so it takes no %s",
                        settings->measuring_flag);
    if (settings->checks && (files[0] || has_flags_of_suite(program, settings)))
        return complain(
            program,
            "--check takes only --quick, --backend, --device, --tile, --simd and --threads");
    if (settings->checks && program->ranks > 1)
        return complain(program, "--check runs in one process, so start it without a launcher");
    if (settings->compares != (files[0] != NULL))
        return settings->compares
                   ? complain(program, "--compare needs the reports that --json wrote")
                   : complain(program, "%s needs a flag: --compare for reports, or --data for rows",
                              files[0]);
    if (settings->fail_below > 0 && (!files[0] || !files[1]))
        return complain(program, "--fail-below needs --compare, with at least two reports");
    if (settings->data_path && (settings->rows.count > 0 || settings->features.count > 0))
        return complain(program, "--data has its own size, so it takes no --rows or --features");
    return true;
}

/* No output may be an input, or another output. */
static bool check_reports(program *program, const bench_settings *settings, const char **files) {
    const char *used[MAX_RUNS + OUTPUTS + 1] = {settings->data_path};
    int count = settings->data_path != NULL;
    int printed = 0;
    while (*files)
        used[count++] = *files++;
    for (int i = 0; i < OUTPUTS; i++) {
        if (!settings->outputs[i])
            continue;
        if (!check_output(program, settings->outputs[i], used))
            return false;
        printed += STREAM_BESIDE(settings->outputs[i]) != stdout;
        used[count++] = settings->outputs[i];
    }
    return printed < 2 || complain(program, "only one file can go to standard output");
}

static FILE *table_stream(const program *program, const bench_settings *settings) {
    for (int i = 0; !program->quiet && i < OUTPUTS; i++)
        if (STREAM_BESIDE(settings->outputs[i]) != stdout)
            return stderr;
    return program->quiet ? NULL : stdout;
}

static void print_output(FILE *out, int kind, const run_list *list) {
    if (kind == JSON_OUTPUT) {
        json_dumpf(list->roots[0], out, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
        fputc('\n', out);
    } else if (kind == CSV_OUTPUT) {
        print_csv(out, list);
    } else if (kind == HTML_OUTPUT) {
        print_page(out, list);
    } else {
        draw_overview(out, list, true);
    }
}

static bool write_outputs(program *program, const bench_settings *settings, const run_list *list) {
    for (int kind = 0; kind < OUTPUTS; kind++) {
        if (!settings->outputs[kind])
            continue;
        memory_text text;
        if (memory_text_open(&text))
            print_output(text.stream, kind, list);
        const bool written = memory_text_close(program, &text, settings->outputs[kind]) &&
                             write_output(program, settings->outputs[kind], text.bytes, text.size);
        memory_text_free(&text);
        if (!written)
            return false;
    }
    return commit_outputs(program);
}

static bool check_answers(program *program, const run_list *list) {
    bool right = true;
    for (const run *run = list->runs; run < list->runs + list->count; run++)
        for (const result *measured = run->results; measured < run->results + run->count;
             measured++)
            if (has_failed(measured))
                right = complain(program, "%s on %s failed: %s", spell_case(&measured->key).text,
                                 run->device, measured->reason);
    return right;
}

static bool measure(program *program, const bench_settings *settings, run_list *list) {
    bool whole;
    json_t *root = run_suite(program, settings, table_stream(program, settings), &whole);
    return root && add_report(program, root, "this run", list) &&
           write_outputs(program, settings, list) && check_answers(program, list) && whole;
}

static bool compare(program *program, const bench_settings *settings, const char **files,
                    run_list *list) {
    for (; *files; files++)
        if (!load_report(program, *files, list))
            return false;
    if (!check_overlap(program, list))
        return false;
    FILE *table = table_stream(program, settings);
    if (table) {
        print_comparison(table, list);
        fflush(table);
    }
    return write_outputs(program, settings, list) &&
           (settings->fail_below == 0 || check_regressions(program, list, settings->fail_below));
}

int main(int count, char **words) {
    (void)count;
    program program = program_named("svm-bench");
    bench_settings settings = {0};
    const char *files[MAX_RUNS + 1] = {0};
    const parse_result parsed =
        parse_command_line(&program, &BENCH_COMMAND, words, &settings, files);
    if (parsed != PARSE_RUN)
        return program_finish(&program, parsed == PARSE_DONE);
    /* No GPU starts before it is timed. */
    settings.device_count = program.options.device_count;
    program.options.device_count = 0;
    program.options.backend = PLSSVM_BACKEND_OPENMP;
    run_list list = {0};
    const bool success = check_settings(&program, &settings, files) && program_start(&program) &&
                         check_reports(&program, &settings, files) &&
                         (settings.checks     ? run_check(&program, &settings)
                          : settings.compares ? compare(&program, &settings, files, &list)
                                              : measure(&program, &settings, &list));
    run_list_free(&list);
    return program_finish(&program, success);
}
