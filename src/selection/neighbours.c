#include "selection/neighbours.h"

#include "core/parallel.h"
#include "core/random.h"

typedef struct neighbour_search {
    const train_params *params;
    kernel_metric metric;
    neighbourhood *found;
} neighbour_search;

int64_t rows_taking_part(const train_params *params) {
    int64_t count = 0;
    for (int64_t row = 0; row < params->dataset->rows.rows; row++)
        count += params->weights[row] > 0;
    return count;
}

static void insert(neighbourhood *near, int64_t row, double distance) {
    int64_t at = near->count < NEIGHBOURS ? near->count++ : NEIGHBOURS - 1;
    for (; at > 0 && near->distances[at - 1] > distance; at--) {
        near->distances[at] = near->distances[at - 1];
        near->rows[at] = near->rows[at - 1];
    }
    near->distances[at] = distance;
    near->rows[at] = row;
}

static plssvm_status search(void *shared, int64_t index, int thread) {
    (void)thread;
    const neighbour_search *job = shared;
    const train_params *params = job->params;
    const csr *rows = &params->dataset->rows;
    neighbourhood *near = &job->found[index];
    const sparse_row probe = row_of(rows, near->probe);
    for (int64_t row = 0; row < rows->rows; row++) {
        if (params->weights[row] == 0 || params->row_groups[row] == params->row_groups[near->probe])
            continue;
        const double distance = row_distance(job->metric, probe, row_of(rows, row));
        if (distance > 0 &&
            (near->count < NEIGHBOURS || distance < near->distances[NEIGHBOURS - 1]))
            insert(near, row, distance);
    }
    return monitor_check(&params->context->monitor);
}

plssvm_status find_neighbours(const train_params *params, kernel_metric metric, int64_t probes,
                              neighbourhood *found) {
    enum { STREAM = 0x6e656172 }; /* any that the solver does not use */
    random_stream random = random_stream_of(params->options.seed, STREAM);
    for (int64_t row = 0, left = rows_taking_part(params), drawn = 0; drawn < probes; row++)
        if (params->weights[row] > 0 &&
            random_uniform(&random) * (double)left-- < (double)(probes - drawn))
            found[drawn++] = (neighbourhood){.probe = row};
    return parallel_for(&params->context->monitor, params->context->options.threads, probes, search,
                        &(neighbour_search){params, metric, found});
}
