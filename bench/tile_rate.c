/* The rate of the CPU's fused RBF tile, beside the BLAS's sgemm on the same number of threads.
 * Usage: tile-rate [features ...] */
#include "core/blas.h"
#include "core/context.h"
#include "timed_product.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 12288, GEMM_SIZE = 4096 };

static double time_sgemm(const device_rows *rows, float *out) {
    const double began = omp_get_wtime();
    const int size = GEMM_SIZE;
    const int stride = (int)rows->stride;
    sgemm_("T", "N", &size, &size, &(int){(int)rows->features}, &(float){1}, rows->values, &stride,
           (float *)rows->values + GEMM_SIZE * rows->stride, &stride, &(float){0}, out, &size, 1,
           1);
    return omp_get_wtime() - began;
}

/* The three take turns, so that a busy machine slows all alike. */
static plssvm_status race(timed_product *recomputed, timed_product *stored, float *gemm_out) {
    double seconds[3][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        TRY(timed_product_run(recomputed, &seconds[0][round]));
        TRY(timed_product_run(stored, &seconds[1][round]));
        seconds[2][round] = time_sgemm(&stored->rows, gemm_out);
    }
    const double billions = 1e-9 * timed_product_entries(stored);
    const double per_entry = 2 * (double)stored->rows.features;
    const double tile = billions * per_entry / median(seconds[0]);
    const double gemm = 1e-9 * GEMM_SIZE * GEMM_SIZE * per_entry / median(seconds[2]);
    printf("| %ld | %.2f | %.2f | %.0f | %.0f | %.0f%% |\n", (long)stored->rows.features,
           billions / median(seconds[0]), billions / median(seconds[1]), tile, gemm,
           100 * tile / gemm);
    return PLSSVM_OK;
}

static plssvm_status measure(device *cpu, int64_t features) {
    pool pool = {.monitor = cpu->monitor};
    float *gemm_out = TAKE(&pool, float, (int64_t)GEMM_SIZE *GEMM_SIZE);
    timed_product recomputed = {0};
    timed_product stored = {0};
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    TRY_OR_CLEAN(timed_product_create(cpu, ROWS, features, false, &recomputed));
    TRY_OR_CLEAN(timed_product_create(cpu, ROWS, features, true, &stored));
    status = race(&recomputed, &stored, gemm_out);
cleanup:
    timed_product_free(&recomputed);
    timed_product_free(&stored);
    pool_free(&pool);
    return status;
}

int main(int count, char **words) {
    plssvm_context *context;
    plssvm_status status = plssvm_context_create(NULL, &context);
    puts("| Features | Recomputed, G entries/s | Stored | Tile, GFLOP/s | sgemm | Tile / sgemm |\n"
         "|---|---|---|---|---|---|");
    for (int i = 1; status == PLSSVM_OK && i < count; i++)
        status = measure(context->host, larger(strtol(words[i], NULL, 10), 1));
    if (status != PLSSVM_OK)
        fprintf(stderr, "tile-rate: %s\n", plssvm_last_error(context));
    plssvm_context_free(context);
    return status != PLSSVM_OK;
}
