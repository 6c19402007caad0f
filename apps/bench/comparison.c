#include "bench/comparison.h"

#include "bench/spelling.h"

#include <math.h>
#include <string.h>

double speedup_of(const run *base, const run *run, const bench_case *key) {
    const result *before = find_result(base, key);
    const result *after = find_result(run, key);
    return before && before->ok && after && after->ok ? before->seconds / after->seconds : 0;
}

/* Without a base, of the shares. */
static double geometric_mean(const run *base, const run *run, const char *workload) {
    double logs = 0;
    double count = 0;
    for (const result *own = run->results; own < run->results + run->count; own++) {
        if (workload && strcmp(own->key.workload, workload) != 0)
            continue;
        const double value = base ? speedup_of(base, run, &own->key) : own->share;
        logs += value > 0 ? log(value) : 0;
        count += value > 0;
    }
    return count > 0 ? exp(logs / count) : 0;
}

double mean_speedup(const run_list *list, int run, const char *workload) {
    return geometric_mean(list->runs, &list->runs[run], workload);
}

double mean_share(const run_list *list, int run, const char *workload) {
    return geometric_mean(NULL, &list->runs[run], workload);
}

static bool has_workload(const run *run, const char *workload) {
    for (int64_t i = 0; i < run->count; i++)
        if (strcmp(run->results[i].key.workload, workload) == 0)
            return true;
    return false;
}

const char *next_workload(const run_list *list, int64_t *cursor) {
    for (const char *name; (name = plssvm_workload_name((plssvm_workload)(*cursor)++));)
        for (int run = 0; run < list->count; run++)
            if (has_workload(&list->runs[run], name))
                return name;
    return NULL;
}

bool check_overlap(program *program, const run_list *list) {
    for (const run *run = list->runs + 1; run < list->runs + list->count; run++) {
        int64_t common = 0;
        for (int64_t i = 0; i < run->count; i++)
            common += find_result(list->runs, &run->results[i].key) != NULL;
        if (common == 0)
            return complain(program,
                            "%s and %s have no case in common; run both with the same flags",
                            list->runs[0].path, run->path);
    }
    return true;
}

/* The report's run on the same backend and device; or its only one, if both reports have one. */
static const run *counterpart(const run_list *list, const run *base, int report) {
    const run *only = NULL;
    int others = 0;
    for (const run *run = list->runs; run < list->runs + list->count; run++) {
        if (run->report == report && run->index == base->index &&
            strcmp(run->backend, base->backend) == 0)
            return run;
        only = run->report == report ? run : only;
        others += run->report == report || run->report == 0;
    }
    return others == 2 ? only : NULL;
}

static int64_t count_regressions(program *program, const run *base, const run *run, double least) {
    int64_t count = 0;
    for (const result *own = run->results; own < run->results + run->count; own++)
        if (has_failed(own))
            count += !complain(program, "%s: %s failed: %s", run->path, spell_case(&own->key).text,
                               printable(own->reason).text);
    for (const result *before = base->results; before < base->results + base->count; before++) {
        const result *after = find_result(run, &before->key);
        const double ratio = speedup_of(base, run, &before->key);
        if (!before->ok || ratio >= least || (after && has_failed(after)))
            continue;
        count++;
        if (ratio > 0)
            complain(program, "%s: %s on %s runs at %.3f of the speed in %s", run->path,
                     spell_case(&before->key).text, printable(run->name).text, ratio, base->path);
        else
            complain(program, "%s: %s on %s has no time, and has one in %s", run->path,
                     spell_case(&before->key).text, printable(run->name).text, base->path);
    }
    return count;
}

bool check_regressions(program *program, const run_list *list, double least_ratio) {
    int64_t count = 0;
    if (mean_share(list, 0, NULL) == 0)
        return complain(program, "%s has no times to hold the others to", list->runs[0].path);
    for (const run *base = list->runs; base->report == 0; base++)
        for (int report = 1; report < list->reports; report++) {
            const run *run = counterpart(list, base, report);
            count +=
                run ? count_regressions(program, base, run, least_ratio)
                    : !complain(program, "report %d lacks %s device %lld, which %s has", report + 1,
                                printable(base->backend).text, base->index, base->path);
        }
    return count == 0 || complain(program, "the check failed in %lld place%s, with --fail-below %g",
                                  (long long)count, count == 1 ? "" : "s", least_ratio);
}
