/* The rate of the CPU's fused RBF tile, beside the BLAS's sgemm on the same number of threads.
 * Usage: tile-rate [features ...] */
#include "backends/device.h"
#include "core/blas.h"
#include "core/context.h"
#include "core/memory.h"
#include "core/random.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 12288, GEMM_SIZE = 4096, ROUNDS = 9 };

static void fill(device_rows *rows) {
    random_stream random = {1};
    for (int64_t row = 0; row < rows->count; row++)
        for (int64_t feature = 0; feature < rows->features; feature++) {
            const float value =
                (float)((random_uniform(&random) - 0.5) * 4 / sqrt((double)rows->features));
            ((float *)rows->values)[row * rows->stride + feature] = value;
            ((float *)rows->offsets)[row] -= value * value / 2;
        }
}

static double time_sgemm(const device_rows *rows, float *out) {
    const double began = omp_get_wtime();
    const int size = GEMM_SIZE;
    const int stride = (int)rows->stride;
    sgemm_("T", "N", &size, &size, &(int){(int)rows->features}, &(float){1}, rows->values, &stride,
           (float *)rows->values + GEMM_SIZE * rows->stride, &stride, &(float){0}, out, &size, 1,
           1);
    return omp_get_wtime() - began;
}

static double time_product(device *cpu, kernel_product *product, double *vectors) {
    const double began = omp_get_wtime();
    if (cpu->ops->product_apply(product, NULL, vectors, vectors + ROWS) != PLSSVM_OK)
        return NAN;
    return omp_get_wtime() - began;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double seconds[ROUNDS]) {
    qsort(seconds, ROUNDS, sizeof(double), compare);
    return seconds[ROUNDS / 2];
}

/* The three take turns, so that a busy machine slows all alike. */
static void race(device *cpu, const device_rows *rows, kernel_product *products[2], double *vectors,
                 float *gemm_out) {
    double seconds[3][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        seconds[0][round] = time_product(cpu, products[0], vectors);
        seconds[1][round] = time_product(cpu, products[1], vectors);
        seconds[2][round] = time_sgemm(rows, gemm_out);
    }
    const double billions = 1e-9 * ROWS * (ROWS + 1) / 2;
    const double per_entry = 2 * (double)rows->features;
    const double tile = billions * per_entry / median(seconds[0]);
    const double gemm = 1e-9 * GEMM_SIZE * GEMM_SIZE * per_entry / median(seconds[2]);
    printf("| %ld | %.2f | %.2f | %.0f | %.0f | %.0f%% |\n", (long)rows->features,
           billions / median(seconds[0]), billions / median(seconds[1]), tile, gemm,
           100 * tile / gemm);
}

static plssvm_status measure(device *cpu, int64_t features) {
    pool pool = {.monitor = cpu->monitor};
    device_rows rows = {.type = REAL_FLOAT,
                        .count = ROWS,
                        .features = features,
                        .stride = round_up(features, ROW_ALIGNMENT)};
    rows.values = TAKE(&pool, float, rows.stride *ROWS);
    rows.offsets = TAKE(&pool, float, ROWS);
    double *vectors = TAKE(&pool, double, 2 * (int64_t)ROWS);
    float *gemm_out = TAKE(&pool, float, (int64_t)GEMM_SIZE *GEMM_SIZE);
    const product_plan plan = {
        .kernel = {.form = KERNEL_EXP2_DOT},
        .left = &rows,
        .right = &rows,
        .symmetric = true,
        .blocks = &(product_block){{0, ROWS}, {0, ROWS}, {0, 1}},
        .block_count = 1,
        .terms = &(product_term){0},
        .term_count = 1,
        .in_length = ROWS,
        .out_length = ROWS,
    };
    kernel_product *products[2] = {0};
    plssvm_status status;
    TRY_OR_CLEAN(pool.status);
    fill(&rows);
    for (int row = 0; row < ROWS; row++)
        vectors[row] = sin(row);
    for (int i = 0; i < 2; i++)
        TRY_OR_CLEAN(cpu->ops->product_create(cpu, &plan, &products[i]));
    cpu->ops->product_store(products[1], &(int64_t){INT64_MAX}, &(double){0});
    race(cpu, &rows, products, vectors, gemm_out);
cleanup:
    for (int i = 0; i < 2; i++)
        cpu->ops->product_free(products[i]);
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
