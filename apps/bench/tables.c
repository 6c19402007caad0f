#include "bench/tables.h"

#include "bench/comparison.h"
#include "bench/spelling.h"
#include "common/csv_text.h"

#define CASE_HEADING "Workload   Kernel     Precision     Rows Features"
enum { CASE_WIDTH = sizeof CASE_HEADING - 1, SPEEDUP_WIDTH = 19 };

static void print_case(FILE *out, const bench_case *key) {
    fprintf(out, "%-10s %-10s %-9s %8lld %8lld", printable(key->workload).text,
            key->kernel[0] ? printable(key->kernel).text : "-", printable(key->precision).text,
            key->rows, key->features);
}

static void print_device(FILE *out, const run *run) {
    fprintf(out, "%s: %s, %lld thread%s; started in %s\n", printable(run->name).text,
            printable(run->device).text, run->threads, run->threads == 1 ? "" : "s",
            spell_seconds(run->startup_seconds).text);
}

void print_run_heading(FILE *out, const run *run) {
    print_device(out, run);
    fprintf(out, "Ceilings: %s\n\n" CASE_HEADING " %9s %6s %13s  Share of the ceiling\n",
            spell_ceilings(&run->ceilings).text, "Time", "Spread", "Rate");
}

void print_result(FILE *out, const result *result) {
    print_case(out, &result->key);
    if (result->ok)
        fprintf(out, " %9s %6s %13s  %5s %s\n", spell_seconds(result->seconds).text,
                spell_margin(result).text, spell_rate(result).text, spell_share(result->share).text,
                result->memory_bound ? "memory" : "arithmetic");
    else
        fprintf(out, " %9s: %s\n", result->status, result->reason);
}

static void print_speedup(FILE *out, int run, const char *time, estimate ratio) {
    fprintf(out, " %10s", time);
    if (run > 0)
        fprintf(out, " %*s", SPEEDUP_WIDTH,
                ratio.value > 0 ? spell_speedup_briefly(ratio).text : "-");
}

static void print_means(FILE *out, const run_list *list, const char *workload) {
    fprintf(out, "%-*s", CASE_WIDTH, workload ? workload : "all");
    for (int run = 0; run < list->count; run++)
        print_speedup(out, run, "", mean_speedup(list, run, workload));
    fputc('\n', out);
}

void print_comparison(FILE *out, const run_list *list) {
    for (int run = 0; run < list->count; run++) {
        fprintf(out, "%c  %s  ", letter_of(run), printable(list->runs[run].path).text);
        print_device(out, &list->runs[run]);
        fprintf(out, "   %s\n", spell_ceilings(&list->runs[run].ceilings).text);
    }
    fputs("\n" CASE_HEADING, out);
    fprintf(out, " %10c", letter_of(0));
    for (int run = 1; run < list->count; run++)
        fprintf(out, " %10c %*c/A", letter_of(run), SPEEDUP_WIDTH - 2, letter_of(run));
    fputc('\n', out);
    int64_t cursor = 0;
    for (const bench_case *key; (key = next_case(list, &cursor));) {
        print_case(out, key);
        for (int run = 0; run < list->count; run++) {
            const result *measured = find_result(&list->runs[run], key);
            print_speedup(out, run,
                          !measured      ? "-"
                          : measured->ok ? spell_seconds(measured->seconds).text
                                         : printable(measured->status).text,
                          speedup_of(list->runs, &list->runs[run], key));
        }
        fputc('\n', out);
    }
    if (list->count == 1)
        return;
    fputs("\nSpeed-ups over A, as geometric means:\n", out);
    cursor = 0;
    for (const char *workload; (workload = next_workload(list, &cursor));)
        print_means(out, list, workload);
    print_means(out, list, NULL);
    fputs("\nA speed-up has its spread in brackets, and ~ means no measurable difference.\n"
          "The spread leaves out how a machine changes from one report to the next.\n",
          out);
}

static void print_speedup_fields(FILE *out, estimate ratio) {
    if (ratio.value == 0)
        fputs(",,,\n", out);
    else if (!has_spread(ratio))
        fprintf(out, "%.4g,,,unknown\n", ratio.value);
    else
        fprintf(out, "%.4g,%.4g,%.4g,%s\n", ratio.value, low_end(ratio), high_end(ratio),
                !is_difference(ratio) ? "none"
                : ratio.value > 1     ? "faster"
                                      : "slower");
}

static void print_record(FILE *out, const run_list *list, const run *run, const result *result) {
    const bench_case *key = &result->key;
    const char *const fields[] = {run->name,      run->path,      run->backend,
                                  run->device,    key->workload,  key->kernel,
                                  key->precision, result->status, result->reason};
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++) {
        print_csv_text(out, fields[i]);
        fputc(',', out);
    }
    fprintf(out, "%c,%lld,%lld,%lld,%lld,", letter_of((int)(run - list->runs)), run->index,
            run->threads, key->rows, key->features);
    if (result->ok)
        fprintf(out, "%.6g,%.3g,%.6g,%.6g,%s,%.4g,", result->seconds, result->spread,
                result->operations / result->seconds, result->bytes / result->seconds,
                result->memory_bound ? "memory" : "arithmetic", result->share);
    else
        fputs(",,,,,,", out);
    print_speedup_fields(out, speedup_of(list->runs, run, key));
}

void print_csv(FILE *out, const run_list *list) {
    fputs("name,report,backend,device,workload,kernel,precision,status,reason,letter,index,threads,"
          "rows,features,seconds,spread,"
          "operations_per_second,bytes_per_second,bound,share,speedup,"
          "speedup_low,speedup_high,difference\n",
          out);
    for (const run *run = list->runs; run < list->runs + list->count; run++)
        for (int64_t i = 0; i < run->count; i++)
            print_record(out, list, run, &run->results[i]);
}
